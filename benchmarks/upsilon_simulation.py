"""The Υ(4S) simulation: widths, efficiencies, particle ID, and enriched against generic samples.

Run as: python benchmarks/upsilon_simulation.py [--collisions N] [--samples FOLDER]
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import billfish as bf
from billfish_processors.simulation.upsilon.samples import simulate_samples
from billfish_processors.simulation.upsilon.trees import nearest_marked
from billfish_processors.upsilon.beams import Beam, Beams

BEAMS = Beams(
    electrons=Beam(energy=7.004, angle=0.0415), positrons=Beam(energy=4.002, angle=-0.0415)
)
#: For each likelihood: its species and a range of momenta in GeV. The cut is on its ratio to the
#: pion's, at 9 for electrons and otherwise at 1.
IDENTIFICATION = {"kaonID": (321, 0.5, 4), "electronID": (11, 1, 3), "muonID": (13, 0.7, 4)}
COUNTED = {"π±": 211, "K±": 321, "π0": 111, "KS": 310, "D0": 421, "D+": 411, "D*+": 413, "Ds": 431}


class Matched:
    """A batch's true particles, each with the particle that it was rightly seen as, or -1."""

    def __init__(self, batch: bf.Batch) -> None:
        self.batch, self.truth, self.particles = batch, batch["MCParticles"], batch["Particles"]
        links, self.code = batch["TruthLinks"], np.abs(self.truth["pdg"])
        source, target = links.link("source").rows, links.link("target").rows
        right = (self.particles["charge"][source] != 0) | (self.code[target] == 22)
        self.seen = np.full(len(self.truth), -1)
        self.seen[target[right]] = source[right]
        parents = self.truth.link("parents").nth(0).rows
        self.parents = np.where(parents < 0, np.arange(len(parents)), parents)
        self.is_stable = self.truth["generator_status"] == 1

    def whole(self, *codes: int) -> tuple[np.ndarray, np.ndarray, dict[int, np.ndarray]]:
        """The rows of those seen whole, their measured four-momenta, and counts of their ends."""
        is_wanted = np.isin(self.code, codes)
        ends = np.flatnonzero(self.is_stable)
        owner = nearest_marked(self.parents, is_wanted)[ends]

        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(owner, values, len(self.truth))

        rows = np.flatnonzero(is_wanted & (total(self.seen[ends] < 0) == 0))
        momentum = self.particles.stack("px", "py", "pz")[self.seen[ends]]
        energy = np.sqrt(np.sum(momentum**2, axis=1) + self.truth["mass"][ends] ** 2)
        four = np.column_stack([total(each)[rows] for each in (*momentum.T, energy)])
        counts = {code: total(self.code[ends] == code)[rows] for code in (22, 211, 321)}
        return rows, four, counts | {0: total(np.ones(len(ends)))[rows]}


def mass(four: np.ndarray) -> np.ndarray:
    return np.sqrt(four[:, 3] ** 2 - np.sum(four[:, :3] ** 2, axis=1))


def peaks(matched: Matched) -> Iterator[tuple[str, np.ndarray]]:
    _, four, ends = matched.whole(111)
    yield "π0 → γγ", mass(four[(ends[22] == 2) & (ends[0] == 2)])
    _, four, ends = matched.whole(421)
    yield "D0 → Kπ", mass(four[(ends[211] == 1) & (ends[321] == 1) & (ends[0] == 2)])
    _, four, ends = matched.whole(511, 521)
    four, beam = BEAMS.to_cms(four), BEAMS.sqrt_s / 2
    mbc = np.sqrt(np.maximum(beam**2 - np.sum(four[:, :3] ** 2, axis=1), 0))
    for photons in (0, 2):
        chosen = (ends[22] == photons) & (ends[0] > 0)
        yield f"Mbc, {photons} photons", mbc[chosen]
        yield f"ΔE, {photons} photons", four[chosen, 3] - beam


def rates(matched: Matched) -> Iterator[tuple[str, np.ndarray]]:
    truth, code, seen = matched.truth, matched.code, matched.seen >= 0
    inside = matched.is_stable & (np.abs(np.degrees(truth["theta"]) - 83.5) < 66.5)
    mother, prompt = code[matched.parents], np.linalg.norm(truth["vertex"], axis=1) < 5
    yield "found: pions, pT > 0.2", seen[inside & prompt & (code == 211) & (truth["pt"] > 0.2)]
    yield "found: kaons, pT > 0.2", seen[inside & prompt & (code == 321) & (truth["pt"] > 0.2)]
    yield "found: slow pions", seen[inside & (code == 211) & (mother == 413)]
    yield "found: pions from KS", seen[inside & (code == 211) & (mother == 310)]
    yield "found: photons, E > 0.1", seen[inside & (code == 22) & (truth["energy"] > 0.1)]
    tracks = matched.particles.link("tracks")
    track = tracks.nth(0).rows[matched.seen]
    for key, (wanted, low, high) in IDENTIFICATION.items():
        info = tracks.target.extra_info
        passes = (info[key] > (9 if wanted == 11 else 1) * info["pionID"])[track]
        within = seen & (truth["p"] > low) & (truth["p"] < high)
        yield f"{key}: efficiency", passes[within & (code == wanted)]
        yield f"{key}: pion fakes", passes[within & (code == 211)]


def per_event(matched: Matched) -> Iterator[tuple[str, np.ndarray]]:
    truth, particles, size = matched.truth, matched.particles, len(matched.batch)
    for name, code in COUNTED.items():
        made = (matched.code == code) & (truth["generator_status"] > 0)
        yield name, np.bincount(truth.event_index[made], minlength=size)
    yield "tracks", np.bincount(particles.event_index, particles["charge"] != 0, size)
    yield "photons", np.bincount(particles.event_index, particles["charge"] == 0, size)
    yield "visible energy", np.bincount(particles.event_index, particles["energy"], size)
    rows, _, ends = matched.whole(511, 521)
    yield "whole B", np.bincount(truth.event_index[rows], minlength=size)
    yield "whole B, no photon", np.bincount(truth.event_index[rows], ends[22] == 0, size)
    yield "weight", matched.batch.weight


def gathered(files: Iterator[tuple[Path, None]], *measures: object) -> list[dict[str, np.ndarray]]:
    found: list[dict[str, list[np.ndarray]]] = [defaultdict(list) for _ in measures]
    for path, _ in files:
        for matched in map(Matched, bf.open(path).batches()):
            for measure, parts in zip(measures, found, strict=True):
                for name, values in measure(matched):
                    parts[name].append(values)
    return [{name: np.concatenate(each) for name, each in parts.items()} for parts in found]


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    mean = np.average(values, weights=weights)
    return mean, np.linalg.norm(weights * (values - mean)) / weights.sum()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collisions", type=int, default=200_000)
    parser.add_argument("--samples", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        given = arguments.samples or Path(scratch), 1, arguments.collisions
        files = simulate_samples(*given, "judge-bb", "BB")
        widths, shares, generic = gathered(files, peaks, rates, per_event)
        [enriched] = gathered(simulate_samples(*given, "fei", "BB", 0.9, keep=0.05), per_event)
    for name, values in widths.items():
        low, middle, high = 1000 * np.percentile(values, [15.87, 50, 84.13])
        print(f"{name}: {middle:.1f} MeV, width {(high - low) / 2:.1f}, from {len(values)}")
    for name, passed in shares.items():
        print(f"{name}: {100 * passed.mean():.2f} ± {100 * passed.std() / len(passed) ** 0.5:.2f}%")
    weights, ones = enriched.pop("weight"), generic.pop("weight")
    print(f"Enriched: {len(weights)} events, whose weights sum to {weights.sum():.0f}")
    for name, values in enriched.items():
        one, other = weighted_mean(generic[name], ones), weighted_mean(values, weights)
        pull = (other[0] - one[0]) / np.hypot(one[1], other[1])
        print(
            f"{name}: generic {one[0]:.4f} ± {one[1]:.4f}, enriched {other[0]:.4f} ± {other[1]:.4f}"
            f" ({pull:+.1f}σ), unweighted {values.mean():.4f}"
        )


if __name__ == "__main__":
    main()
