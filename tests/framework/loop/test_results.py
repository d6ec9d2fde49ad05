"""What becomes of the collections and keys that processors make."""

import pytest
from support.jobs import table, write_events, write_steering

import billfish as bf


def test_the_format_tables_saves_the_events_extra_info_if_the_job_has_no_table(tmp_path):
    steering = write_steering(tmp_path, "format: tables\nprocessors: [mine.py:CountBJets]")
    bf.run(steering, write_events(tmp_path / "a.root", 4), tmp_path / "out.root")
    assert table(tmp_path / "out.root", "events")["nBJets"] == [0, 1, 2, 3]


@pytest.mark.parametrize("batch_size", [1, 10])
def test_array_code_reads_an_untyped_collection_in_a_batch_where_it_is_empty(tmp_path, batch_size):
    class Third(bf.Processor):
        third: bf.Writes = "Third"

        def process(self, event):
            event[self.third] = event["Jets"][2:]

    class Total(bf.KernelProcessor):
        third: bf.Reads = "Third"

        def process_batch(self, batch):
            jets = batch[self.third]
            self.counts["sum"] += (jets["energy"] * jets.extra_info["BTag"]).sum()
            self.counts["tracks"] += len(jets.link("tracks").rows)
            self.counts["events"] += len(jets.to_awkward("pt", "BTag"))

    summary = bf.run([Third, Total], write_events(tmp_path / "a.root"), batch_size=batch_size)
    assert summary.processors["Total"]["counts"] == {"sum": pytest.approx(54), "events": 10}


def test_the_summary_counts_the_values_that_a_processor_replaces(tmp_path):
    class Retag(bf.Processor):
        jets: bf.Reads = bf.reads("Jets", sets={"BTag": "", "New": ""})

        def process(self, event):
            for jet in event[self.jets]:
                jet.extra_info.update(BTag=0.9 if jet.energy < 25 else 0.1, New=1)

    counts = bf.run([Retag], write_events(tmp_path / "a.root")).processors["Retag"]["counts"]
    assert counts == {"earlier values of BTag replaced": 2}
