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
    """Fills with each processor and kernel that the loop calls, though no `begin` did."""
    late, calls = set(), []
    begin, run, call = Step.begin, Step.run, CPUDispatcher.__call__
    rehearsed = set()

    def noting_call(kernel, *arguments):
        if kernel.__module__.startswith("billfish_processors"):
            calls.append(f"{kernel.__module__}.{kernel.__name__}")
        return call(kernel, *arguments)

    def noting_begin(step):
        calls.clear()
        begin(step)
        rehearsed.update(calls)

    def noting_run(step, *arguments):
        calls.clear()
        run(step, *arguments)
        late.update((step.processor.name, name) for name in set(calls) - rehearsed)

    monkeypatch.setattr(CPUDispatcher, "__call__", noting_call)
    monkeypatch.setattr(Step, "begin", noting_begin)
    monkeypatch.setattr(Step, "run", noting_run)
    return late


@pytest.mark.parametrize("steering", ["flavour-tag", {"processors": DECAYS}], ids=["jets", "lists"])
def test_begin_reaches_every_kernel(steering, unrehearsed):
    bf.run(steering, Z_DECAYS, max_events=10)
    assert not unrehearsed


def test_mode_selector_reaches_every_kernel(tmp_path, unrehearsed):
    bf.run("simulate-upsilon", None, tmp_path / "events.root", max_events=1000)
    unrehearsed.clear()
    bf.run("mode-selector", tmp_path / "events.root")
    assert not unrehearsed
