"""Compare a card with a full simulation: track errors, tails and displaced tracks.

Run as: python benchmarks/track_errors.py FILE... [--card NAME_OR_PATH] [--prompt MM]
"""

import argparse
from pathlib import Path

import numpy as np
from particle.pdgid import has_bottom, has_charm, is_hadron
from rich import print
from rich.table import Table

import billfish as bf
from billfish.io.formats import open_reader
from billfish_processors.simulation.card import load_card
from billfish_processors.simulation.detector import DetectorSimulation
from billfish_processors.simulation.generator import EventGenerator

PARAMETERS = {"d0": 0, "z0": 9, "omega": 5, "phi": 2, "tan_lambda": 14}
MOMENTUM_EDGES = (0.2, 0.5, 1, 2, 5, 15, 250)
COS_THETA_EDGES = (0, 0.4, 0.7, 0.85, 0.95, 0.99)
AZIMUTH_EDGES = (0, 20, 50, 90, 135, 180)
SIGMAS = (3, 5, 10)
#: Simulated twins of each real track, and the fewest real tracks that make a bin.
TWINS, FEWEST = 15, 10
#: A track counts as from the collision point if it was born this close to it, mm.
PROMPT = 1e-3


class Sample:
    """The tracks of a batch's particles, each with the true particle behind that particle."""

    def __init__(self, batch: bf.Batch, prompt: float = PROMPT) -> None:
        particles, links = batch["Particles"], batch["TruthLinks"]
        self.truth = links.link("target").target
        source, target = links.link("source").rows, links.link("target").rows
        # Newer files pack the share of the track into the weight's last four digits.
        order = np.argsort(links["weight"] % 10_000, kind="stable")
        order = order[source[order] >= 0]
        true_row = np.full(len(particles), -1)
        true_row[source[order]] = target[order]

        link = particles.link("tracks")
        variances = link.target["covariance"][link.rows][:, list(PARAMETERS.values())]
        valid = (variances > 0).all(axis=1) & (true_row[link.sources] >= 0)
        self.rows, self.true_rows = link.rows[valid], true_row[link.sources[valid]]
        self.tracks, self.errors = link.target, np.sqrt(variances[valid])
        self.collision = self.collision_points()[self.true("event_index")]
        flight = np.linalg.norm(self.true("vertex") - self.collision, axis=1)
        is_alone = link.counts[link.sources[valid]] == 1
        self.is_prompt = is_alone & (flight < prompt) & (self.true("charge") != 0)
        self.collision[self.is_prompt] = self.true("vertex")[self.is_prompt]
        self.has_vertex_hits = self.tracks["vertex_hits"][self.rows] != 0  # -1 if not stated

    def true(self, name: str) -> np.ndarray:
        values = self.truth.event_index if name == "event_index" else self.truth[name]
        return values[self.true_rows]

    def significances(self) -> np.ndarray:
        """|d0| and |z0| from the true collision point, in errors."""
        d0, phi, z0, slope = self.tracks.stack("d0", "phi", "z0", "tan_lambda")[self.rows].T
        x, y, z = self.collision.T
        across = d0 + x * np.sin(phi) - y * np.cos(phi)
        above = z0 + slope * (x * np.cos(phi) + y * np.sin(phi)) - z
        return np.abs(np.column_stack([across, above])) / self.errors[:, :2]

    def is_light(self) -> np.ndarray:
        """Whether no b or c hadron and no tau is among the true particle's ancestors."""
        codes, place = np.unique(self.truth["pdg"], return_inverse=True)
        heavy = np.array(
            [abs(c) == 15 or (is_hadron(c) and (has_bottom(c) or has_charm(c))) for c in codes]
        )[place]
        parent = self.truth.link("parents").nth(0).rows
        while not np.array_equal(more := heavy | (heavy[parent] & (parent >= 0)), heavy):
            heavy = more
        return ~heavy[self.true_rows]

    def collision_points(self) -> np.ndarray:
        """Where each event's most energetic quark was born, or else any generated particle.

        Delphes samples leave the beams and the hard process at the origin.
        """
        truth = self.truth
        energy = np.where(truth["generator_status"] > 0, truth["energy"], 0)
        is_moved_quark = (abs(truth["pdg"]) <= 5) & truth["vertex"].any(axis=1) & (energy > 0)
        order = np.lexsort((energy, is_moved_quark, truth.event_index))
        return self.truth["vertex"][order[self.truth.offsets[1:] - 1]]


def simulated(batch: bf.Batch, card: str) -> Sample:
    DetectorSimulation(card=card).process_batch(batch)
    return Sample(batch)


def twins_of(real: Sample, chosen: np.ndarray, card: str) -> Sample:
    """Event i * TWINS + k holds copy k of the true particle of chosen track i, at the origin."""
    names = ("pdg", "px", "py", "pz", "energy", "mass", "charge")
    columns = {name: np.repeat(real.true(name)[chosen], TWINS) for name in names}
    size = TWINS * len(chosen)
    columns.update(vertex=np.zeros((size, 3)), time=np.zeros(size), generator_status=np.ones(size))
    gun = bf.Collection(bf.MCParticle, np.arange(size + 1), columns)
    return simulated(bf.Batch(np.arange(size), {"GeneratorParticles": gun}), card)


def median_with_error(values: np.ndarray) -> str:
    resampled = np.random.default_rng(0).choice(values, (200, len(values)))
    return f"{np.median(values):.2f} ± {np.median(resampled, axis=1).std():.2f}"


def rate_with_error(passed: np.ndarray) -> str:
    error = np.sqrt(max(passed.sum(), 1) * (1 - passed.mean())) / len(passed)
    return f"{100 * passed.mean():.2f} ± {100 * error:.2f}"


def error_ratios(real: Sample, chosen: np.ndarray, twins: Sample) -> dict[str, np.ndarray]:
    """For each bin, the card's errors over the file's, with a row for each track."""
    own = twins.is_prompt
    errors = np.full((len(chosen) * TWINS, len(PARAMETERS)), np.nan)
    errors[twins.true("event_index")[own]] = twins.errors[own]
    errors = errors.reshape(len(chosen), TWINS, -1)
    found = np.isfinite(errors[:, :, 0]).any(axis=1)
    ratios = np.nanmedian(errors[found], axis=1) / real.errors[chosen[found]]

    p, cos_theta, phi = (real.true(name)[chosen[found]] for name in ("p", "cos_theta", "phi"))
    binned = {"all": ratios}
    for name, values, edges in (
        ("p", p, MOMENTUM_EDGES),
        ("cos θ", np.abs(cos_theta), COS_THETA_EDGES),
        ("p > 5, φ°", np.where(p > 5, np.degrees(phi) % 180, -1), AZIMUTH_EDGES),
    ):
        for low, high in zip(edges, edges[1:], strict=False):
            binned[f"{name} {low}-{high}"] = ratios[(values >= low) & (values < high)]
    return {label: inside for label, inside in binned.items() if len(inside) >= FEWEST}


def ratio_table(binned: dict[str, np.ndarray]) -> Table:
    table = Table("bin", "tracks", *PARAMETERS, title="Median of the card's error / the file's")
    for label, ratios in binned.items():
        table.add_row(label, str(len(ratios)), *map(median_with_error, ratios.T))
    return table


def scatter_table(real: Sample, twins: Sample) -> Table:
    """How far tracks really miss, which tells a wrong geometry from a wrongly stated error."""
    columns = [f"{name}, {unit}" for unit in ("µm", "σ") for name in ("d0", "z0")]
    table = Table("p", *columns, title="68% of prompt tracks miss by less: file / card")
    for low, high in zip(MOMENTUM_EDGES, MOMENTUM_EDGES[1:], strict=False):
        widths = []
        for sample in (real, twins):
            inside = sample.is_prompt & (sample.true("p") >= low) & (sample.true("p") < high)
            pulls = sample.significances()[inside]
            if len(pulls) >= FEWEST:
                misses = np.hstack([1000 * pulls * sample.errors[inside, :2], pulls])
                widths.append(np.percentile(misses, 68.27, axis=0))
        if len(widths) == 2:
            cells = (f"{file:.3g} / {card:.3g}" for file, card in zip(*widths, strict=True))
            table.add_row(f"{low}-{high}", *cells)
    return table


def tail_table(title: str, samples: dict[str, np.ndarray]) -> Table:
    table = Table("", "tracks", *(f"> {n} σ, %" for n in SIGMAS), title=title)
    for column, parameter in enumerate(("d0", "z0")):
        for name, values in samples.items():
            rates = (rate_with_error(values[:, column] > n) for n in SIGMAS)
            table.add_row(f"{parameter}, {name}", str(len(values)), *rates)
    return table


def spot_table(real: Sample, card: str) -> Table:
    table = Table("", "x", "y", "z", title="Widths of the beam spot, µm")
    points = real.collision_points()
    widths = 1000 * points.std(axis=0)
    errors = widths / np.sqrt(2 * len(points))
    table.add_row("file", *(f"{w:.3g} ± {e:.2g}" for w, e in zip(widths, errors, strict=True)))
    if spot := load_card(card).beam_spot:
        table.add_row("card", *(f"{1000 * width:.3g}" for width in spot.size))
    return table


def light_significances(sample: Sample) -> np.ndarray:
    """Those of the light tracks that a flavour tag would look at."""
    d0, z0 = np.abs(sample.tracks.stack("d0", "z0")[sample.rows]).T
    near = (d0 < 10) & (z0 < 20) & (sample.errors[:, 0] < 0.5)
    return sample.significances()[near & sample.has_vertex_hits & sample.is_light()]


def top_pairs(card: str) -> Sample:
    generator = EventGenerator(reaction="ttbar", energy=500, top_decays="hadronic")
    generator.begin()
    batch = bf.Batch(np.arange(1000))
    generator.process_batch(batch)
    return simulated(batch, card)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--card", default="ild")
    parser.add_argument("--prompt", type=float, default=PROMPT, help="3 takes in B and D decays.")
    arguments = parser.parse_args()
    light = light_significances(top_pairs(arguments.card)) if arguments.prompt == PROMPT else None
    for path in arguments.files:
        reader = open_reader(path)
        real = Sample(reader.read(range(len(reader))), arguments.prompt)
        chosen = np.flatnonzero(real.is_prompt)
        print(path.name, spot_table(real, arguments.card))
        twins = twins_of(real, chosen, arguments.card)
        tails = {}
        for name, sample in (("file", real), ("card", twins)):
            tails[name] = sample.significances()[sample.is_prompt]
            seen = sample.has_vertex_hits[sample.is_prompt]
            tails[f"{name}, with vertex hits"] = tails[name][seen]
        print(ratio_table(error_ratios(real, chosen, twins)))
        print(scatter_table(real, twins))
        print(tail_table("Tracks from the collision point", tails))
        if light is not None:
            displaced = {"file": light_significances(real), "card, top pairs": light}
            print(tail_table("Tracks with no b, c or tau ancestor", displaced))


if __name__ == "__main__":
    main()
