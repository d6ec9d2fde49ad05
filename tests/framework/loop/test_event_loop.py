"""The rules of the loop: batches, hooks, skips, conditions and stopping."""

import gc
import weakref

import numpy as np
import pytest
from support.jobs import table, write_events, write_steering

import billfish as bf


class Spy(bf.Processor):
    def begin(self):
        self.calls = ["begin"]
        self.seen = []

    def begin_run(self, run):
        self.calls.append(f"+{run.file.index}:{run.number}")

    def process_batch(self, batch):
        self.calls.append(batch.event.tolist())
        self.seen += batch.event.tolist()

    def end_run(self, run):
        self.calls.append(f"-{run.number}")

    def end(self):
        self.calls.append("end")


class Odd(bf.Processor):
    def process(self, event):
        return event.event % 2 == 1


class SkipThirds(bf.Processor):
    def process(self, event):
        if event.event % 3 == 0:
            event.skip()


@pytest.fixture
def ten(tmp_path):
    return write_events(tmp_path / "ten.root")


def test_batches_span_neither_files_nor_runs_and_hooks_fire_at_every_change(tmp_path):
    first = write_events(tmp_path / "a.root", 6, runs=[1, 1, 1, 2, 1, 1])
    second = write_events(tmp_path / "b.root", 1, first=6)
    spy = Spy()
    bf.run([spy], [first, second], batch_size=2)
    assert spy.calls == [
        *("begin", "+0:1", [0, 1], [2], "-1", "+0:2", [3], "-2"),
        *("+0:1", [4, 5], "-1", "+1:1", [6], "-1", "end"),
    ]


def test_a_skipped_event_reaches_no_later_processor_and_no_output(ten, tmp_path):
    before, after = Spy("Before"), Spy("After")
    steering = bf.Steering(processors=[before, SkipThirds, after], tables={"events": {}})
    summary = bf.run(steering, ten, tmp_path / "out.root", batch_size=3)
    assert before.seen == list(range(10))
    assert after.seen == table(tmp_path / "out.root", "events")["entry"] == [1, 2, 4, 5, 7, 8]
    assert (summary["events_read"], summary["events_written"]) == (10, 6)
    counted = {name: (p["events"], p["skipped"]) for name, p in summary["processors"].items()}
    assert counted == {"Before": (10, 0), "SkipThirds": (10, 4), "After": (6, 0)}


def test_conditions_use_return_values_and_cuts_and_not_gives_the_else_branch(ten):
    spies = {
        "Odd": Spy("Then"),
        "not Odd": Spy("Else"),
        "Odd and 2 < event <= 7": Spy("Both"),
        "false": Spy("Never"),
        "yes": Spy("Always"),
    }
    steering = bf.Steering().add(Odd)
    for condition, spy in spies.items():
        steering.add(spy, if_=condition)
    bf.run(steering, ten, batch_size=4)
    assert [spy.seen for spy in spies.values()] == [
        *([1, 3, 5, 7, 9], [0, 2, 4, 6, 8], [3, 5, 7], [], list(range(10)))
    ]
    assert spies["false"].calls == ["begin", "+0:1", "-1", "end"]


def test_a_processor_that_did_not_run_counts_as_false(ten):
    spy = Spy()
    bf.run(bf.Steering().add(Odd, if_="event > 5").add(spy, if_="Odd"), ten)
    assert spy.seen == [7, 9]


@pytest.mark.parametrize("per_event", [True, False])
def test_named_and_numeric_return_values(ten, per_event):
    def values(self, events):
        return {"half": events.event / 2, "late": events.event > 6}

    method = "process" if per_event else "process_batch"
    returns = {"half": "Half the number.", "late": "After event 6."}
    kind = type("Kind", (bf.Processor,), {"returns": returns, method: values})
    spy = Spy()
    bf.run(bf.Steering().add(SkipThirds).add(kind).add(spy, if_="Kind.half < 1 or Kind.late"), ten)
    assert spy.seen == [1, 7, 8]


def test_a_return_value_that_is_no_number_is_refused_only_where_it_is_used(ten):
    class Wordy(bf.Processor):
        def process(self, event):
            return "no"

    assert bf.run([Wordy], ten).events_read == 10
    for used in (Wordy("Used"), Spy("Used")):
        with pytest.raises(bf.BillfishError, match="Used, which must return one boolean or number"):
            bf.run(bf.Steering().add(used).add(Spy, if_="Used"), ten)


def test_a_groups_condition_is_evaluated_once_before_its_first_member(ten):
    class Mark(bf.Processor):
        sets_on_event = {"done": ""}

        def process(self, event):
            event.extra_info["done"] = 1

    spy = Spy()
    group = {"group": "G", "if": "not eventExtraInfo(done)", "processors": [Mark, spy]}
    bf.run([group], ten)
    assert len(spy.seen) == 10


def test_outputs_of_a_producer_that_did_not_run_exist_and_are_absent(ten, tmp_path):
    text = """
        processors:
          - type: mine.py:Hard
            if: event > 5
        tables:
          hard: {collection: HardJets, columns: [px]}
          events: {columns: [Hard]}
        format: events
    """
    for size in (1, 4, 1000):
        output = tmp_path / f"{size}.root"
        bf.run(write_steering(tmp_path, text), ten, output, batch_size=size)
        hard, events = table(output, "hard"), table(output, "events")
        assert (hard["px"], hard["Score"]) == ([6, 7, 7], [20, 20, 30])
        np.testing.assert_equal(events["nHard"], [np.nan] * 6 + [1, 2, 0, 0])
        np.testing.assert_equal(events["Hard"], events["nHard"])
        assert ["HardJets" in event for event in bf.open(output)] == [False] * 6 + [True] * 4


def test_declared_keys_are_columns_even_if_the_producer_never_runs(ten, tmp_path):
    text = """
        processors: [{type: mine.py:Hard, if: false}]
        tables: {jets: {collection: Jets}, events: {}}
    """
    bf.run(write_steering(tmp_path, text), ten, tmp_path / "out.root")
    assert np.isnan(table(tmp_path / "out.root", "jets")["Score"]).all()
    assert np.isnan(table(tmp_path / "out.root", "events")["nHard"]).all()


class Pair(bf.Record):
    gap = bf.Column("Difference in energy, GeV.")
    jets = bf.LinkToMany("The two jets.", "Particle")


class Pairing(bf.Processor):
    jets: bf.Reads = "Jets"
    pairs: bf.Writes = "Pairs"
    softest: bf.Writes = "Softest"

    def process(self, event):
        jets = event[self.jets]
        event[self.softest] = jets[:1]
        event[self.pairs] = [
            Pair.new(gap=b.energy - jets[0].energy, jets=[jets[0], b]) for b in jets[1:]
        ]
        event.extra_info["noise"] = self.random(event).normal()


def test_no_bit_depends_on_the_batch_size(ten, tmp_path):
    def content(size):
        output = tmp_path / f"{size}.root"
        tables = {"pairs": {"collection": "Pairs", "columns": ["gap"]}}
        bf.run(
            bf.Steering(processors=[SkipThirds, Pairing], tables=tables, format="events"),
            ten,
            output,
            batch_size=size,
        )
        events = [
            (
                event.event,
                event.extra_info["noise"],
                [jet.px for jet in event["Softest"]],
                [(pair.gap, [jet.energy for jet in pair.jets]) for pair in event["Pairs"]],
            )
            for event in bf.open(output)
        ]
        return events, table(output, "pairs")

    events, pairs = content(1000)
    assert events[4][::3] == (7, [(10, [10, 20]), (20, [10, 30])])
    assert pairs["gap"] == [10, 10, 20]
    for size in (1, 2, 3):
        assert content(size) == (events, pairs)


def test_random_numbers_follow_the_seed_the_name_and_the_event_alone(ten, tmp_path):
    def noise(processors, **options):
        output = tmp_path / "noise.root"
        steering = {"processors": processors, "tables": {"events": {}}}
        bf.run(steering, ten, output, overwrite=True, **options)
        return table(output, "events")["noise"]

    plain = noise([Pairing])
    assert len(set(plain)) == 10
    assert noise([Odd, Pairing], skip_events=4) == plain[4:]
    assert not set(plain) & {*noise([Pairing], seed=1), *noise([Pairing("Other")])}


def test_repeated_event_numbers_warn_only_where_random_numbers_are_drawn(ten, tmp_path, caplog):
    same, later = write_events(tmp_path / "b.root"), write_events(tmp_path / "c.root", first=10)
    bf.run([Odd], [ten, same])
    bf.run([Pairing], [ten, later])
    assert not caplog.records
    assert bf.run([Pairing], [ten, same])["messages"]["warnings"] == 1
    assert "same random numbers in Pairing" in caplog.text


@pytest.mark.parametrize("size", [1, 4, 1000])
@pytest.mark.parametrize("per_event", [True, False])
def test_stopping_ends_the_job_cleanly_after_that_event(ten, tmp_path, size, per_event):
    class OneByOne(bf.Processor):
        def process(self, event):
            if event.event >= 5:
                event.stop_job()

    class AtOnce(bf.Processor):
        def process_batch(self, batch):
            if (batch.event >= 5).any():
                batch.stop_job(np.argmax(batch.event >= 5))

    spy, output = Spy(), tmp_path / "out.root"
    processors = [SkipThirds, (OneByOne if per_event else AtOnce)("Stop"), spy]
    steering = {"processors": processors, "tables": {"events": {}}}
    summary = bf.run(steering, [ten, write_events(tmp_path / "b.root")], output, batch_size=size)
    assert spy.seen == table(output, "events")["event"] == [1, 2, 4, 5]
    assert spy.calls[-2:] == ["-1", "end"]
    assert (summary.events_read, summary.stopped_by) == (6, "Stop")
    assert [each["sum_of_weights"] for each in summary.inputs] == [6, 0]
    assert summary.processors["SkipThirds"]["skipped"] == 2


def test_totals_count_every_event_though_a_filter_empties_a_batch(tmp_path):
    class Gap(bf.Processor):
        def process_batch(self, batch):
            batch.skip((batch.event >= 25) & (batch.event < 50))

    class Tally(bf.Processor):
        passed = bf.Counter()
        numbers = bf.Histogram((4, 0, 100))

        def process(self, event):
            self.passed += 1
            self.counts["odd"] += event.event % 2
            self.counts["never"] += 0
            self.numbers.fill(event.event, weight=event.weight)

    source = write_events(tmp_path / "in.root", 101, weight=lambda numbers: 0.1 * numbers)
    results = []
    for size in (25, 7, 1000):
        tally, output = Tally(), tmp_path / f"{size}.root"
        summary = bf.run([Gap, tally], source, output, batch_size=size)
        (recorded,) = bf.open(output).provenance["inputs"]
        assert (summary.events_read, recorded["events_read"], summary.events_written) == (
            101,
            101,
            76,
        )
        assert summary.processors["Tally"]["counts"] == {"odd": 37, "passed": 76}
        results.append((recorded["sum_of_weights"], tally.numbers.counts.tolist()))
    assert results[0] == results[1] == results[2]
    assert results[0] == (pytest.approx(505), pytest.approx([0, 30, 0, 155, 217.5, 10]))


def test_a_batch_is_freed_without_waiting_for_pythons_collector(tmp_path):
    class Watch(bf.Processor):
        def begin(self):
            self.references, self.most_alive = [], 0

        def process_batch(self, batch):
            batch["Cycle"] = batch["Jets"]
            batch.cycle = batch
            self.references.append(weakref.ref(batch))
            self.most_alive = max(self.most_alive, sum(r() is not None for r in self.references))

    watch = Watch()
    gc.disable()
    try:
        bf.run([watch], write_events(tmp_path / "in.root", 400), batch_size=2)
    finally:
        gc.enable()
    assert watch.most_alive < 50
    assert gc.get_freeze_count() == 0


def test_a_generator_needs_no_input_and_writes_events(tmp_path):
    class Gun(bf.Processor):
        generates = True
        particles: bf.Writes = "Particles"

        def process(self, event):
            event[self.particles] = [bf.Particle.new(px=event.event)]

    bf.run(
        {"processors": [Gun], "run": 7}, None, tmp_path / "out.root", max_events=3, skip_events=2
    )
    found = [(e.run, e.event, e["Particles"][0].px) for e in bf.open(tmp_path / "out.root")]
    assert found == [(7, 2, 2), (7, 3, 3), (7, 4, 4)]
    with pytest.raises(bf.BillfishError, match="how many events"):
        bf.run([Gun])
    with pytest.raises(bf.BillfishError, match="Gun makes events, so it takes no input"):
        bf.run([Gun], tmp_path / "out.root")
    with pytest.raises(bf.BillfishError, match="no input"):
        bf.run([Odd], max_events=3)


def test_each_processor_has_its_own_log_level(ten, caplog):
    class Chatty(bf.Processor):
        def begin(self):
            self.log.debug("detail")
            self.log.info("news")

        def process(self, event): ...

    steering = bf.Steering().add(Chatty, name="Usual").add(Chatty, name="Loud", log_level="debug")
    bf.run(steering.add(Chatty, name="Quiet", log_level="silent"), ten)
    logged = [(record.name.rpartition(".")[2], record.message) for record in caplog.records]
    assert logged == [("Usual", "news"), ("Loud", "detail"), ("Loud", "news")]


def test_what_a_batch_processor_writes_is_verified(ten):
    class Careless(bf.Processor):
        pairs: bf.Writes = bf.writes("Pairs", Pair)
        mistake: str = ""

        def process_batch(self, batch):
            jets = batch["Jets"]
            if self.mistake == "rows":
                link = bf.Link(jets, jets.index_in_event, np.arange(len(jets) + 1))
                batch["Pairs"] = bf.Collection(Pair, jets.offsets, links={"jets": link})
            else:
                batch["Pairs" if self.mistake == "type" else "Jets"] = jets

    for mistake, message in [
        ("rows", "out of its event"),
        ("type", "declared to hold Pair"),
        ("", "shadow"),
    ]:
        with pytest.raises((ValueError, bf.BillfishError), match=message):
            bf.run([Careless(mistake=mistake)], ten)
