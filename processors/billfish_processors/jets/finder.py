"""JetFinder."""

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items, offsets_from_counts

_FOUR_MOMENTUM = ("px", "py", "pz", "energy")


class JetFinder(bf.KernelProcessor):
    """Cluster each event into a fixed number of Durham jets, ordered by falling energy.

    An event with fewer particles than that gets one jet for each.
    """

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The particles to cluster.")
    jets: bf.Writes = bf.writes("Jets", bf.Particle, "The jets; their daughters are the particles.")
    njets: int = bf.parameter(2, "Jets an event.", ge=1, le=10_000)
    existing: bf.Reads | None = bf.reads(
        None, bf.Particle, "Take these jets of the input as they are, and cluster nothing."
    )

    def process_batch(self, batch: bf.Batch) -> None:
        if self.existing is not None:
            batch[self.jets] = batch[self.existing]
            return
        from billfish_processors.jets.clustering import by_falling_energy, durham_jets

        particles = batch[self.particles]
        momenta = particles.stack(*_FOUR_MOMENTUM)
        # Far above any real energy, and low enough that squares stay finite.
        sound = abs(momenta) @ np.ones(4) < 1e30
        self.counts["particles left out for a momentum that is not finite"] += int(np.sum(~sound))
        rows, offsets = np.flatnonzero(sound), keep_items(particles.offsets, sound)
        momenta = momenta.take(rows, axis=0)
        jet = durham_jets(momenta, offsets, self.njets)
        jet, jet_offsets = by_falling_energy(jet, momenta[:, 3], offsets, self.njets)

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
