"""The inputs, which are made when first asked for. No tuning has seen them: their seed is new."""

import secrets
from collections.abc import Callable
from pathlib import Path

import awkward as ak
import numpy as np
import uproot

import billfish as bf

QUIET = {"log_level": "error"}
#: Events in a small batch or file.
SMALL = 10
#: Each sample's steering, its overrides and its number of events.
SIMULATED = {
    "Z": ("simulate-z", {}, 3000),
    "tt̄": ("simulate-ttbar", {}, 500),
    "pp": ("simulate-ttbar-pp", {}, 200),
    "BB̄": ("simulate-upsilon", {"Generator.events": "BB"}, 3000),
    "electrons": ("simulate-electrons", {}, 2000),
}
KINEMATICS = ["px", "py", "pz", "energy", "charge"]


def run(steering, input=None, output=None, set=None, **options) -> bf.Summary:
    overrides = QUIET | (set or {})
    return bf.run(steering, input, output, set=overrides, overwrite=True, progress=False, **options)


class Samples:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.seed = secrets.randbits(31)

    def simulated(self, name: str) -> Path:
        steering, overrides, events = SIMULATED[name]
        return self.made(
            f"{steering}.root",
            lambda path: run(steering, None, path, overrides, max_events=events, seed=self.seed),
        )

    def events(self, suffix: str, size: int, skip: int = 0) -> Path:
        """Some of the Z events, in the format that the suffix stands for."""
        job, z = {"format": "events", "processors": []}, self.simulated("Z")
        chosen = {"max_events": size, "skip_events": skip}
        return self.made(f"z-{skip}-{size}{suffix}", lambda path: run(job, z, path, **chosen))

    def rows(self, suffix: str, size: int) -> Path:
        """A flat table with a row for each of their particles."""
        tables = {"particles": {"collection": "Particles", "columns": KINEMATICS}}
        job, z = {"tables": tables, "processors": []}, self.simulated("Z")
        return self.made(f"rows-{size}{suffix}", lambda path: run(job, z, path, max_events=size))

    def lists(self, size: int) -> Path:
        """A tree with a row for each event, as NanoAOD has."""
        return self.made(f"lists-{size}.root", lambda path: _write_lists(self._z(size), path))

    def hepmc(self, size: int) -> Path:
        return self.made(f"z-{size}.hepmc3", lambda path: _write_hepmc(self._z(size), path))

    def mdst(self, size: int) -> Path:
        """One small hand-made event, over and over: only basf2 writes real ones."""
        from support.mdst_writer import event, write_mdst

        return self.made(f"mdst-{size}.root", lambda path: write_mdst(path, [event()] * size))

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self._folder / name).exists():
            make(unfinished := path.with_name(f"new-{name}"))
            unfinished.rename(path)
        return path

    def _z(self, size: int) -> list[bf.Batch]:
        return list(bf.open(self.simulated("Z")).batches(stop=size))


def _write_lists(batches: list[bf.Batch], path: Path) -> None:
    with uproot.recreate(path) as file:
        for batch in batches:
            particles = batch["Particles"]
            flat = ak.zip({name: particles[name].astype(np.float32) for name in KINEMATICS})
            branches = {"event": batch.event, "P": ak.unflatten(flat, np.diff(particles.offsets))}
            if "Events" not in file:
                file.mktree("Events", {"event": np.int64, "P": branches["P"].type.content})
            file["Events"].extend(branches)


def _write_hepmc(batches: list[bf.Batch], path: Path) -> None:
    """The true particles, each from its first parent."""
    lines = ["HepMC::Version 3.02.06", "HepMC::Asciiv3-START_EVENT_LISTING"]
    for batch in batches:
        truth = batch["MCParticles"]
        daughters, parent = truth.link("daughters"), np.full(len(truth), -1)
        parent[daughters.rows[::-1]] = daughters.sources[::-1]
        values = truth.stack("px", "py", "pz", "energy", "mass").tolist()
        pdg, status = truth["pdg"].tolist(), truth["generator_status"].tolist()
        for number, start, stop in zip(batch.event, truth.offsets, truth.offsets[1:], strict=False):
            own = parent[start:stop] - start + 1
            own[(own < 1) | (own > np.arange(stop - start))] = 0
            lines += [f"E {number} {len(set(own) - {0})} {stop - start}", "U GEV MM"]
            for place, row in enumerate(range(start, stop)):
                numbers = " ".join(f"{value:.16e}" for value in values[row])
                lines.append(f"P {place + 1} {own[place]} {pdg[row]} {numbers} {status[row]}")
    path.write_text("\n".join([*lines, "HepMC::Asciiv3-END_EVENT_LISTING\n"]))
