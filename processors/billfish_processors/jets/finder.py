"""JetFinder."""

from typing import Any, Literal

import numpy as np

import billfish as bf
from billfish.store.jagged import counts_from_offsets, list_indices, offsets_from_counts

_FOUR_MOMENTUM = ("px", "py", "pz", "energy")
_Y_KEYS = {
    f"y{n}{n + 1}": f"The y at which {n + 1} jets become {n}; 0 with fewer particles."
    for n in range(1, 10)
}
_BEAM_KEY = "beam_jet_energy"
_KEYS = {
    "njets": "The number of jets.",
    "too_few_jets": "1 if there were fewer particles than jets asked for.",
    **_Y_KEYS,
    _BEAM_KEY: "With beam jets: the energy that went to them, GeV.",
}


class JetFinder(bf.KernelProcessor):
    """Cluster each event into a fixed number of jets, down to a y-cut, or into anti-kT jets.

    Anti-kT jets come by falling pT, and all others by falling energy. An event with too few
    particles gets one jet for each, and too_few_jets = 1.
    """

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The particles to cluster.")
    without: list[bf.Reads] = bf.reads([], bf.Particle, "Subsets of them that stay out of jets.")
    jets: bf.Writes = bf.writes("Jets", bf.Particle, "The jets; their daughters are the particles.")
    algorithm: Literal["durham", "valencia", "kt", "anti_kt"] = bf.parameter(
        "durham", "anti_kt is for protons, and sets none of the event's keys."
    )
    njets: int = bf.parameter(2, "Jets an event, unless y_cut is given.", ge=1, le=10_000)
    y_cut: float | None = bf.parameter(
        None, "In place of njets: join until the next step's y exceeds this.", gt=0, le=1e6
    )
    min_jets: int = bf.parameter(1, "With y_cut: stop at this many jets.", ge=1, le=10_000)
    beam_jets: bool = bf.parameter(False, "Reject what is nearer to a beam than to all else.")
    alpha: float = bf.parameter(
        1.0, "For durham: the beam distance is 2 α² E² (1 - |cos θ|).", gt=0, le=1e3
    )
    beta: float = bf.parameter(1.0, "For valencia: distances go with E^2β.", ge=0, le=4)
    gamma: float = bf.parameter(1.0, "For valencia: the beam's goes with sin^2γ θ.", ge=0, le=4)
    radius: float = bf.parameter(0.5, "For valencia, kt and anti_kt: R.", ge=1e-3, le=10)
    min_pt: float = bf.parameter(30.0, "For anti_kt: the lowest pT of a jet, GeV.", ge=0)
    max_eta: float = bf.parameter(10.0, "For anti_kt: the largest |η| of a jet.", gt=0, le=100)
    existing: bf.Reads | None = bf.reads(
        None, bf.Particle, "Take these jets of the input as they are, and cluster nothing."
    )
    prefix: str = bf.parameter("", "Begins the event's keys, to tell several finders apart.")

    sets_on_event = _KEYS

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        is_exclusive = self.existing is None and self.algorithm != "anti_kt"
        if not is_exclusive and (self.y_cut is not None or self.beam_jets):
            other = "anti_kt" if self.existing is None else "existing"
            raise bf.BillfishError(f"{self.name}: y_cut and beam_jets do not go with {other}.")
        vars(self)["sets_on_event"] = {
            self.prefix + key: meaning
            for key, meaning in _KEYS.items()
            if is_exclusive and (self.beam_jets or key != _BEAM_KEY)
        }

    def process_batch(self, batch: bf.Batch) -> None:
        if self.existing is not None:
            batch[self.jets] = batch[self.existing]
            return
        particles = batch[self.particles]
        momenta = particles.stack(*_FOUR_MOMENTUM)
        # Far above any real energy, and low enough that its powers stay finite.
        used = abs(momenta) @ np.ones(4) < 1e30
        self.counts["particles left out for a momentum that is not finite"] += int((~used).sum())
        for name in self.without:
            aside = particles.rows_of(batch[name])
            used[aside[aside >= 0]] = False
            self.counts[f"objects of {name} that are not in {self.particles}"] += int(
                np.sum(aside < 0)
            )
        rows = used.nonzero()[0]
        momenta, offsets = momenta.take(rows, axis=0), rows.searchsorted(particles.offsets)
        if self.algorithm == "anti_kt":
            from billfish_processors.jets.anti_kt import anti_kt_jets

            jet, jet_offsets = anti_kt_jets(
                momenta, offsets, self.radius, self.min_pt, self.max_eta
            )
        else:
            jet, jet_offsets = self._exclusive_jets(momenta, offsets, batch)
        if (jet < 0).any():
            rows, momenta, jet = rows[jet >= 0], momenta[jet >= 0], jet[jet >= 0]
        batch[self.jets] = _summed(particles, rows, momenta, jet, jet_offsets)

    def _exclusive_jets(
        self, momenta: np.ndarray, offsets: np.ndarray, batch: bf.Batch
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each particle's jet as a row of the whole batch or -1, and the jets' offsets by event."""
        from billfish_processors.jets import exclusive

        kind = getattr(exclusive, self.algorithm.upper())
        radius = 1.0 if kind == exclusive.DURHAM else self.radius
        shape = map(float, (radius, self.alpha, self.beta, self.gamma))
        measure = exclusive.Measure(kind, self.beam_jets, *shape)
        found = exclusive.Clustered(
            np.empty(len(momenta), np.int64),
            np.zeros(len(batch), np.int64),
            np.zeros((len(batch), len(_Y_KEYS))),
        )
        njets = self.njets if self.y_cut is None else self.min_jets
        exclusive.cluster_events(momenta, offsets, measure, njets, self.y_cut or np.inf, found)

        too_few = found.njets < njets
        self.counts["events with fewer jets than asked for"] += int(too_few.sum())
        keys = {"njets": found.njets, "too_few_jets": too_few}
        keys |= zip(_Y_KEYS, found.y.T, strict=True)
        if self.beam_jets:
            lost = found.jet == exclusive.BEAM
            keys[_BEAM_KEY] = np.bincount(list_indices(offsets), momenta[:, 3] * lost, len(batch))
        for key, values in keys.items():
            batch.extra_info[self.prefix + key] = values
        jet_offsets = offsets_from_counts(found.njets)
        return _by_falling_energy(found.jet, momenta[:, 3], offsets, jet_offsets), jet_offsets


def _by_falling_energy(
    jet: np.ndarray, energy: np.ndarray, offsets: np.ndarray, jet_offsets: np.ndarray
) -> np.ndarray:
    """From each particle's jet within its event to the jet's row in the batch; -1 stays."""
    first = jet_offsets[:-1].repeat(counts_from_offsets(offsets))
    row = np.where(jet < 0, jet_offsets[-1], jet + first)
    energies = np.bincount(row, energy, jet_offsets[-1] + 1)[:-1]
    order = np.lexsort((-energies, list_indices(jet_offsets)))
    return np.append(np.argsort(order), -1)[row]


def _summed(
    particles: bf.Collection,
    rows: np.ndarray,
    momenta: np.ndarray,
    jet: np.ndarray,
    jet_offsets: np.ndarray,
) -> bf.Collection:
    total = jet_offsets[-1]
    columns = {
        name: np.bincount(jet, momenta[:, i], total) for i, name in enumerate(_FOUR_MOMENTUM)
    }
    mass2 = columns["energy"] ** 2 - sum(columns[name] ** 2 for name in _FOUR_MOMENTUM[:3])
    columns["mass"] = np.sqrt(np.maximum(mass2, 0))
    columns["charge"] = np.bincount(jet, particles["charge"][rows], total)
    members = rows[np.argsort(jet, kind="stable")]
    daughters = bf.Link(particles, members, offsets_from_counts(np.bincount(jet, None, total)))
    return bf.Collection(bf.Particle, jet_offsets, columns, {"daughters": daughters})
