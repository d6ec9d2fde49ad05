"""Jet finding beside FastJet, and what setting leptons and photons aside costs and gains.

python benchmarks/jet_finding.py
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import awkward as ak
import fastjet
import numpy as np
import uproot
from flavour_tag_physics import with_error
from rivals import SAMPLES

import billfish as bf
from billfish.variables.matching import best_matches
from billfish_processors.jets.finder import JetFinder
from billfish_processors.leptons.isolated import IsolatedParticles

QUIET = ["log_level=error"]


def microseconds(call: Callable[[], object], events: int) -> float:
    """The best CPU time of several calls, for each event."""
    times = []
    for _ in range(5):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times) / events * 1e6


def speed(path: Path, njets: int) -> None:
    particles = next(bf.open(path).batches())["Particles"]
    events = particles.n_events

    def run(*processors: bf.Processor) -> None:
        batch = bf.Batch(range(events), {"Particles": particles})
        for processor in processors:
            processor.process_batch(batch)

    columns = particles.to_awkward("px", "py", "pz", "energy")
    momenta = ak.zip({"px": columns.px, "py": columns.py, "pz": columns.pz, "E": columns.energy})
    durham = fastjet.JetDefinition0Param(fastjet.ee_kt_algorithm)
    calls = {
        "FastJet": lambda: fastjet.ClusterSequence(momenta, durham).exclusive_jets(njets),
        "JetFinder": lambda: run(JetFinder(njets=njets)),
        "IsolatedParticles": lambda: run(IsolatedParticles()),
    }
    print("  µs:", ", ".join(f"{n} {microseconds(call, events):.1f}" for n, call in calls.items()))


def tags(path: Path, njets: int, folder: Path) -> None:
    for without in "[]", "[Isolated]":
        settings = [*QUIET, f"Jets.njets={njets}", f"Jets.without={without}"]
        bf.run("flavour-tag", path, folder / "tags.root", set=settings, overwrite=True)
        with uproot.open(folder / "tags.root") as file:
            jets, found = file["jets"].arrays(library="np"), file["isolated"].num_entries
        b = with_error(jets["BTag"], None, jets["TrueJetFlavour"] == 5)
        c = with_error(jets["CTag"], None, jets["TrueJetFlavour"] == 4)
        print(f"  without {without}: AUC b {b}, c {c}; {found} isolated")


def leptons(label: str, steering: str, events: int, settings: list[str], folder: Path) -> None:
    """The share of leptons above 10 GeV that are set aside, by where they come from."""
    job = bf.Steering(format="events").include(steering).add(IsolatedParticles())
    output = folder / f"{steering}.root"
    bf.run(job, output=output, max_events=events, seed=11, set=[*QUIET, *settings])
    counts = np.zeros((2, 2), int)
    for batch in bf.open(output).batches():
        particles = batch["Particles"]
        match = best_matches(particles, batch["TruthLinks"])
        pdg = np.append(abs(match.target["pdg"]), 0)
        parent = np.append(match.target.link("parents").nth(0).rows, -1)
        hard = np.isin(pdg[match.rows], (11, 13)) & (particles["energy"] > 10)
        rows = match.rows
        while (copy := hard & (pdg[parent[rows]] == pdg[rows])).any():
            rows = np.where(copy, parent[rows], rows)
        source, aside = pdg[parent[rows]], batch["Isolated"].rows_of(particles) >= 0
        heavy = np.isin(source // 100, (4, 5)) | np.isin(source // 1000, (4, 5))
        counts += [[np.sum(hard & k & aside), np.sum(hard & k)] for k in (source == 23, heavy)]
    print("{}: from the Z {} of {}; from b and c {} of {}".format(label, *counts.ravel()))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        for sample, (path, njets) in SAMPLES.items():
            print(sample)
            speed(path, njets)
            tags(path, njets, Path(name))
        zh = ["Generator.z_decays=[e, mu]", "Generator.higgs_decays=[b]"]
        leptons("ZH", "simulate-zh", 2000, zh, Path(name))
        leptons("Z", "simulate-z", 4000, ["Generator.quarks=[b, c]"], Path(name))


if __name__ == "__main__":
    main()
