"""JetFinder."""

from typing import Literal

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items, offsets_from_counts

_FOUR_MOMENTUM = ("px", "py", "pz", "energy")


class JetFinder(bf.KernelProcessor):
    """Cluster each event into a fixed number of Durham jets, or into anti-kT jets.

    Durham jets come by falling energy, and an event with too few particles gets one jet for each.
    Anti-kT jets come by falling pT.
    """

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The particles to cluster.")
    jets: bf.Writes = bf.writes("Jets", bf.Particle, "The jets; their daughters are the particles.")
    algorithm: Literal["durham", "anti_kt"] = bf.parameter("durham", "For e+e-, or for protons.")
    njets: int = bf.parameter(2, "For durham: jets an event.", ge=1, le=10_000)
    radius: float = bf.parameter(0.5, "For anti_kt: R, in rapidity and azimuth.", gt=0, le=10)
    min_pt: float = bf.parameter(30.0, "For anti_kt: the lowest pT of a jet, GeV.", ge=0)
    max_eta: float = bf.parameter(10.0, "For anti_kt: the largest |η| of a jet.", gt=0, le=100)
    existing: bf.Reads | None = bf.reads(
        None, bf.Particle, "Take these jets of the input as they are, and cluster nothing."
    )

    def process_batch(self, batch: bf.Batch) -> None:
        if self.existing is not None:
            batch[self.jets] = batch[self.existing]
            return
        particles = batch[self.particles]
        momenta = particles.stack(*_FOUR_MOMENTUM)
        # Far above any real energy, and low enough that squares stay finite.
        sound = abs(momenta) @ np.ones(4) < 1e30
        self.counts["particles left out for a momentum that is not finite"] += int(np.sum(~sound))
        rows, offsets = np.flatnonzero(sound), keep_items(particles.offsets, sound)
        momenta = momenta.take(rows, axis=0)
        jet, jet_offsets = self._cluster(momenta, offsets)
        if np.any(jet < 0):
            rows, momenta, jet = rows[jet >= 0], momenta[jet >= 0], jet[jet >= 0]

        total = jet_offsets[-1]
        columns = {
            name: np.bincount(jet, momenta[:, i], total) for i, name in enumerate(_FOUR_MOMENTUM)
        }
        mass2 = columns["energy"] ** 2 - sum(columns[name] ** 2 for name in _FOUR_MOMENTUM[:3])
        columns["mass"] = np.sqrt(np.maximum(mass2, 0))
        columns["charge"] = np.bincount(jet, particles["charge"][rows], total)
        members = rows[np.argsort(jet, kind="stable")]
        daughters = bf.Link(particles, members, offsets_from_counts(np.bincount(jet, None, total)))
        batch[self.jets] = bf.Collection(
            bf.Particle, jet_offsets, columns, {"daughters": daughters}
        )

    def _cluster(self, momenta: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        from billfish_processors.jets.clustering import anti_kt_jets, by_falling_energy, durham_jets

        if self.algorithm == "anti_kt":
            return anti_kt_jets(momenta, offsets, self.radius, self.min_pt, self.max_eta)
        jet = durham_jets(momenta, offsets, self.njets)
        return by_falling_energy(jet, momenta[:, 3], offsets, self.njets)
