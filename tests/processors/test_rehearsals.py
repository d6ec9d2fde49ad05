"""What `begin` does not compile, every worker of a parallel job compiles for itself."""

from pathlib import Path

import pytest
from numba.core.registry import CPUDispatcher

import billfish as bf
from billfish.loop.step import Step

Z_DECAYS = Path(__file__).parents[2] / "examples" / "z-events.root"
DECAYS = [
    {"type": "FillParticleList", "decayString": "pi+"},
    {"type": "ReconstructDecay", "decayString": "K_S0:raw -> pi+ pi-"},
]


@pytest.fixture
def unrehearsed(monkeypatch):
    """Fills with each processor and kernel that the loop calls, though its `begin` did not.

    The value says whether another processor's `begin` did.
    """
    late, calls = {}, []
    begin, run, call = Step.begin, Step.run, CPUDispatcher.__call__
    rehearsed = {}

    def noting_call(kernel, *arguments):
        if kernel.__module__.startswith("billfish_processors"):
            calls.append(f"{kernel.__module__}.{kernel.__name__}")
        return call(kernel, *arguments)

    def noting_begin(step):
        calls.clear()
        begin(step)
        rehearsed[step] = set(calls)

    def noting_run(step, *arguments):
        calls.clear()
        run(step, *arguments)
        for name in set(calls) - rehearsed[step]:
            late[step.processor.name, name] = any(name in each for each in rehearsed.values())

    monkeypatch.setattr(CPUDispatcher, "__call__", noting_call)
    monkeypatch.setattr(Step, "begin", noting_begin)
    monkeypatch.setattr(Step, "run", noting_run)
    return late


@pytest.mark.parametrize("steering", ["flavour-tag", {"processors": DECAYS}], ids=["jets", "lists"])
def test_begin_reaches_every_kernel(steering, unrehearsed):
    bf.run(steering, Z_DECAYS, max_events=10)
    assert not unrehearsed


def test_the_fei_reaches_every_kernel(tmp_path, unrehearsed):
    bf.run("simulate-upsilon", None, tmp_path / "events.root", max_events=20)
    unrehearsed.clear()
    bf.run("fei", tmp_path / "events.root")
    assert not unrehearsed


def test_mode_selectors_steps_together_reach_every_kernel(tmp_path, unrehearsed):
    bf.run("simulate-upsilon", None, tmp_path / "events.root", max_events=1000)
    unrehearsed.clear()
    bf.run("mode-selector", tmp_path / "events.root")
    assert not [call for call, by_another in unrehearsed.items() if not by_another]
