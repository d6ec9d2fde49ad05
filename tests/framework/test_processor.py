"""Declaring a processor, and testing one on hand-built events."""

from typing import ClassVar

import numpy as np
import pytest
from support.jobs import write_events

import billfish as bf


def test_annotated_attributes_are_parameters_and_are_inherited():
    class Base(bf.Processor):
        jets: bf.Reads = "Jets"
        cut: float = bf.parameter(0.8, ge=0)
        table: ClassVar[dict] = {}
        _cache: dict

    class Tighter(Base):
        cut = 0.9
        vetoes: list[bf.Reads] = ["A", "B"]
        result: bf.Writes | None = None

    processor = Tighter(result="R")
    assert list(processor.parameter_values().items())[:2] == [("jets", "Jets"), ("cut", 0.9)]
    assert [(name, port.role) for _, name, port in processor.ports()] == [
        *(("Jets", "reads"), ("A", "reads"), ("B", "reads"), ("R", "writes"))
    ]
    assert Tighter().vetoes is not Tighter().vetoes
    with pytest.raises(ValueError, match="greater than or equal"):
        Tighter(cut=-1)


def test_a_new_default_for_a_collection_keeps_its_declaration():
    class Base(bf.Processor):
        jets: bf.Reads = bf.reads("Jets", bf.Particle, sets={"Tag": ""})

    class Refined(Base):
        jets = "RefinedJets"

    ((_, name, port),) = Refined().ports()
    assert (name, port.type, list(port.sets)) == ("RefinedJets", bf.Particle, ["Tag"])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"cut": bf.parameter(1.0)}, "cut needs a type"),
        ({"__annotations__": {"name": str}}, "cannot have a parameter 'name'"),
        ({"__annotations__": {"end": float}}, "cannot have a parameter 'end'"),
        ({"__annotations__": {"state": np.ndarray}}, "underscore"),
    ],
)
def test_a_declaration_that_cannot_work_is_explained(body, message):
    with pytest.raises(bf.BillfishError, match=message):
        type("Odd", (bf.Processor,), body)()


def test_a_parameter_may_be_called_output():
    class Copy(bf.Processor):
        output: bf.Writes = "Copies"

        def process(self, event):
            event[self.output] = []

    assert bf.testing.run(Copy, [{}]).events[0].names == ["Copies"]


def test_seeds_are_uniform_and_unrelated_between_neighbours():
    seeds = bf.Processor("A").seeds(0, 1, np.arange(20_000))
    uniform = seeds / 2.0**64
    assert len(set(seeds.tolist())) == len(seeds)
    assert abs(uniform.mean() - 0.5) < 4 / np.sqrt(12 * len(seeds))
    for other in (np.roll(seeds, 1), bf.Processor("A").seeds(0, 2, np.arange(20_000))):
        assert abs(np.corrcoef(uniform, other / 2.0**64)[0, 1]) < 4 / np.sqrt(len(seeds))


def test_two_draws_in_one_event_differ():
    class Smear(bf.Processor):
        def process(self, event):
            event.extra_info.update(a=self.random(event).random(), b=self.random(event).random())

    (event,) = bf.testing.run(Smear, [{}]).events
    assert event.extra_info["a"] != event.extra_info["b"]


def test_the_test_helper_runs_all_hooks_on_linked_objects():
    class Momentum(bf.Processor):
        particles: bf.Reads = bf.reads("Particles", bf.Particle)

        def begin_run(self, run):
            self._scale = run.magnetic_field * run.number

        def process(self, event):
            if event.extra_info.get("bad"):
                event.skip()
            return sum(self._scale / t.omega for p in event[self.particles] for t in p.tracks)

    track = bf.Track.new(omega=0.5)
    events = [
        {"Particles": [bf.Particle.new(tracks=[track])], "Tracks": [track]},
        {"Particles": [], "extra_info": {"bad": 1}},
    ]
    result = bf.testing.run(Momentum, events, magnetic_field=2, run=3)
    assert (result.returned(), result.skipped) == ([12, 0], [False, True])
    with pytest.raises(bf.BillfishError, match="no collection 'Particles' in the hand-built"):
        bf.testing.run(Momentum, [{"Jets": []}])


def test_the_names_of_conveniences_are_free_for_other_uses(tmp_path):
    class Parameter(bf.Processor):
        log: str
        counts: int = 3

        def process(self, event): ...

    class Attributes(bf.Processor):
        output = "mine.json"

        def log(self, what):
            self.counts.append(what)

        def begin(self):
            self.counts = []

        def begin_run(self, run):
            self.log((self.output, run.run))

        def process(self, event): ...

    parameter, attributes = Parameter(log="calls.txt"), Attributes()
    listed = [{"type": parameter, "log_level": "debug"}, attributes]
    summary = bf.run(listed, write_events(tmp_path / "a.root"))
    assert (parameter.log, parameter.counts) == ("calls.txt", 3)
    assert attributes.counts == [("mine.json", 1)]
    assert "Read 10 events" in str(summary)


def test_a_hook_that_cannot_be_called_is_refused_at_the_start():
    class Late(bf.Processor):
        def process(self, event):
            raise AssertionError

        def end_run(self): ...

    with pytest.raises(bf.BillfishError, match=r"must be defined as end_run\(self, run\)"):
        bf.testing.run(Late, [{}])


def test_a_hook_under_another_frameworks_name_is_pointed_out(caplog):
    class Ported(bf.Processor):
        def beginRun(self): ...

        def process(self, event): ...

    bf.testing.run(Ported, [{}])
    (message,) = caplog.messages
    assert "billfish calls begin_run(self, run), not " in message


def test_setting_an_attribute_without_a_type_says_how_to_make_it_a_parameter():
    class Bare(bf.Processor):
        cut = 0.5

        def process(self, event): ...

    with pytest.raises(bf.BillfishError, match="write cut: float = 0.5"):
        bf.testing.run([{"type": Bare, "cut": 0.7}], [{}])


def test_every_exported_name_loads(tmp_path):
    assert all(getattr(bf, name) for name in bf.__all__)
    with bf.open(write_events(tmp_path / "a.root")) as file:
        assert isinstance(file, bf.EventFile)
