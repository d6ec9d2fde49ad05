"""Steering built in Python."""

import pytest
from support.jobs import write_steering

import billfish as bf
from billfish.steering.job import load_job


class Cut(bf.Processor):
    threshold: float = bf.parameter(1.0, ge=0)
    label: str = ""

    def process(self, event): ...


def test_code_and_yaml_give_the_same_job(tmp_path):
    text = """
        seed: 3
        processors:
          - include: flavour-tag
          - {type: Filter, name: TwoJets, cut: "countInList(Jets) == 2", if: event > 0}
    """
    steering = bf.Steering(seed=3).include("flavour-tag")
    steering.add("Filter", name="TwoJets", cut="countInList(Jets) == 2", if_="event > 0")
    assert load_job(steering).resolved() == load_job(write_steering(tmp_path, text)).resolved()


def test_classes_instances_and_mappings_mix_and_take_overrides():
    mine = Cut("Mine", label="kept")
    entries = [Cut, mine, {"type": Cut, "name": "Third", "threshold": 3}]
    job = load_job(entries, {"Mine.threshold": 2, "Cut.label": "2024.10"})
    assert job.steps[1].processor is mine
    assert [repr(step.processor) for step in job.steps] == [
        "Cut(name='Cut', threshold=1.0, label='2024.10')",
        "Cut(name='Mine', threshold=2.0, label='kept')",
        "Cut(name='Third', threshold=3.0, label='')",
    ]


def test_mistakes_in_code_are_explained_like_those_in_yaml():
    with pytest.raises(bf.BillfishError, match="Did you mean 'threshold'"):
        load_job(bf.Steering().add(Cut, treshold=1))
    with pytest.raises(bf.BillfishError, match="greater than or equal to 0"):
        load_job([Cut()], {"Cut.threshold": -1})
    with pytest.raises(bf.BillfishError, match="is not a bf.Processor"):
        load_job([print])
    with pytest.raises(bf.BillfishError, match="listed twice"):
        load_job([{"type": (once := Cut()), "name": "A"}, {"type": once, "name": "B"}])


@pytest.mark.parametrize("initialiser", [lambda self: None, lambda self, **parameters: None])
def test_an_initialiser_that_drops_the_parameters_is_explained(initialiser):
    with pytest.raises(bf.BillfishError, match=r"Mine.__init__ .* begin\(self\)"):
        load_job([type("Mine", (Cut,), {"__init__": initialiser})])
