import numpy as np
import pytest

import billfish as bf


class Source(bf.Processor):
    generates = True
    sample: dict = {}
    weighted: bool = False

    def process_batch(self, batch):
        batch.file.sample.update(self.sample)
        batch.extra_info["x"] = batch.event % 4
        if self.weighted:
            batch.reweight(np.where(batch.event % 4 == 0, 7.0, -1.0))


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def generated(name, events, weighted=False, **sample):
    source = Source(sample=sample, weighted=weighted)
    bf.run([source], output=name, max_events=events, progress=False)
    return name


def job(inputs, output, cut="true", format="tables", **options):
    steering = bf.Steering(format=format, tables={"events": {}}).add("Filter", cut=cut)
    bf.run(steering, inputs, output, progress=False, **options)
    return output


def events_in(files, **options):
    return bf.Sample(files, 10, **options).table()["weight"].sum()


def test_files_of_one_process_share_its_cross_section_and_processes_add():
    a = [generated(f"a{n}.root", n, process="a", cross_section=3.0) for n in (40, 120)]
    b = generated("b.root", 20, process="b", cross_section=3.0)
    assert events_in(job(a, "together.root")) == pytest.approx(30)
    apart = [job(each, f"t-{each}") for each in (*a, b)]
    sample = bf.Sample("t-*.root", 10)
    assert [(p.sum_of_weights, p.scale) for p in sample.processes] == [(160, 30 / 160), (20, 1.5)]
    assert events_in(apart) == events_in(job([*a, b], "all.root")) == sample.expected == 60
    assert set(sample.table()["file"]) == {0, 1, 2}


def test_cuts_lose_events_and_reading_fewer_loses_none():
    files = [generated(f"a{n}.root", 100, cross_section=3.0) for n in range(3)]
    assert events_in(job(files, "cut.root", "eventExtraInfo(x) == 0")) == pytest.approx(7.5)
    assert events_in(job(files, "n.root", max_events=140, skip_events=20)) == pytest.approx(30)


def test_skims_of_skims_stand_for_what_went_into_them():
    files = [generated(f"a{n}.root", 200, cross_section=3.0) for n in range(2)]
    skim = job(files, "skim.root", "eventExtraInfo(x) < 2", "events", max_events=320)
    again = job(skim, "again.root", "eventExtraInfo(x) == 0", "events", max_events=80)
    assert events_in(skim) == pytest.approx(15)
    assert events_in(job(again, "t.root", max_events=10)) == pytest.approx(7.5)


def test_a_skim_that_kept_nothing_still_counts():
    files = [generated(f"a{n}.root", 100, cross_section=3.0) for n in range(2)]
    skims = [
        job(files[0], "s0.root", "false", "events"),
        job(files[1], "s1.root", "true", "events"),
    ]
    assert events_in(job(skims, "t.root")) == pytest.approx(15)


def test_weights_of_either_sign_keep_their_ratios():
    source = generated("a.root", 40, weighted=True, cross_section=3.0)
    weights = bf.Sample(job(source, "t.root"), 10).table()["weight"]
    assert (weights.sum(), weights[0] / weights[1]) == pytest.approx((30, -7))


@pytest.mark.parametrize("name", ["t.parquet", "t.edm4hep.root"])
def test_other_containers_give_the_same(name):
    tables = {"even": {"cut": "event % 2 == 0"}, "events": {}}
    steering = bf.Steering(tables=tables, magnetic_field=2)
    bf.run(steering, generated("a.root", 40, cross_section=3.0), name, progress=False)
    sample = bf.Sample(name, 10)
    assert [sample.table(n)["weight"].sum() for n in tables] == pytest.approx([15, 30])


@pytest.mark.parametrize("sample", [{}, {"cross_section": 0.0}, {"cross_section": -1.0}])
def test_without_a_cross_section_there_is_no_silent_answer(sample):
    output = job(generated("a.root", 10, **sample), "t.root")
    with pytest.raises(bf.BillfishError, match="t.root: its input .*a.root states .*cross-section"):
        bf.Sample(output, 10)
    assert events_in(output, cross_section=2) == pytest.approx(20)
    assert bf.Sample(output, None).table()["weight"].tolist() == [1] * 10


def test_estimates_of_one_cross_section_are_averaged_and_unlike_ones_refused():
    a, b, c = (generated(f"{x}.root", 10, cross_section=x) for x in (100.0, 101.0, 150.0))
    assert events_in(job([a, b], "ab.root")) == pytest.approx(1005)
    with pytest.raises(bf.BillfishError, match="100 and 150 fb"):
        bf.Sample(job([a, c], "ac.root"), 10)


def test_what_cannot_come_out_right_is_refused():
    files = [generated(f"{name}.root", 10, process=name, cross_section=3.0) for name in "ab"]
    both, mixed = job(files, "both.root"), job(files, "skim.root", format="events")
    picked = job(files[0], "picked.root", set={"pick_events": ["0:3"]})
    for call, cause in [
        (lambda: bf.Sample(job(mixed, "t.root"), 10), "several processes"),
        (lambda: bf.Sample(both, 10, cross_section=1), "different processes"),
        (lambda: bf.Sample([both, f"./{both}"], 10), "named twice"),
        (lambda: bf.Sample(picked, 10), "picked events"),
        (lambda: bf.Sample(both, -1), "luminosity must be positive"),
        (lambda: bf.Sample("none.root", 1), "no such file"),
        (lambda: bf.Sample(both, 1).table("event"), "Did you mean 'events'"),
    ]:
        with pytest.raises(bf.BillfishError, match=cause):
            call()


def test_a_real_file_gives_its_own_cross_section(shared):
    output = job(shared / "data/lcio/test_DST.slcio", "t.root", max_events=3)
    assert events_in(output) == pytest.approx(671.107, abs=0.01)
