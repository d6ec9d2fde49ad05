"""The slow charged and neutral pions of each event."""

from dataclasses import dataclass

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices, pick_lists
from billfish_processors.analysis.candidates.model import MOMENTUM
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.cms import in_cms
from billfish_processors.analysis.decays.species import PHOTON, species_of
from billfish_processors.analysis.fitting.mass import constrain_masses
from billfish_processors.analysis.lists.hypotheses import Hypotheses
from billfish_processors.analysis.variables.four_vectors import mass, size

#: Of an event's photons, only so many of the hardest are paired. Real events have about ten.
MOST_PHOTONS = 100
#: GeV.
_PI0_MASSES = (0.105, 0.150)
_HIGHEST_CMS_MOMENTUM = 0.5


def four_momenta(records: np.ndarray) -> np.ndarray:
    return np.column_stack([records[name] for name in MOMENTUM])


def mass_fitted_sums(first: np.ndarray, second: np.ndarray, pdg: int) -> np.ndarray:
    """The sum of each two records, fitted to the mass of `pdg`. `ndf` is 0 where that fails."""
    sums = np.zeros(len(first), CANDIDATE)
    for name in (*MOMENTUM, "covariance"):
        sums[name] = first[name] + second[name]
    sums["event"], sums["nominal_mass"] = first["event"], species_of(pdg).mass
    constrain_masses(sums)
    return sums


@dataclass(frozen=True)
class SoftPions:
    #: CANDIDATE records, in the order of their events.
    records: np.ndarray
    #: The rows among the event's particles of each one's two photons, or of its track twice.
    made_of: np.ndarray

    @classmethod
    def charged(cls, tracks: bf.Collection, particles: bf.Collection) -> "SoftPions":
        hypotheses, rows = particles.remembered(Hypotheses), particles.rows_of(tracks)
        rows = rows[hypotheses.is_measured[rows]]
        return cls(hypotheses.records(species_of(211), rows), np.column_stack([rows, rows]))

    @classmethod
    def neutral(
        cls, photons: bf.Collection, particles: bf.Collection, batch: bf.Batch
    ) -> "SoftPions":
        """Each has the momentum and χ² of its mass fit."""
        photons = _hardest(photons)
        offsets, second = pick_lists(photons.offsets, photons.event_index)
        first = list_indices(offsets)
        distinct = (first < second).nonzero()[0]
        first, second, four = first[distinct], second[distinct], photons.stack(*MOMENTUM)
        masses = mass(four.take(first, axis=0) + four.take(second, axis=0))
        near = ((_PI0_MASSES[0] < masses) & (masses < _PI0_MASSES[1])).nonzero()[0]
        pairs = particles.rows_of(photons)[np.column_stack([first[near], second[near]])]

        hypotheses = particles.remembered(Hypotheses)
        one, other = (hypotheses.records(species_of(PHOTON), rows.copy()) for rows in pairs.T)
        fitted = mass_fitted_sums(one, other, 111)
        momentum = size(in_cms(four_momenta(fitted), fitted["event"], batch))
        keep = (fitted["ndf"] > 0) & (momentum < _HIGHEST_CMS_MOMENTUM)
        return cls(fitted.compress(keep), pairs[keep])


def _hardest(photons: bf.Collection) -> bf.Collection:
    if photons.counts.max(initial=0) <= MOST_PHOTONS:
        return photons
    keep = np.empty(len(photons), bool)
    by_energy = np.lexsort((-photons["energy"], photons.event_index))
    keep[by_energy] = photons.index_in_event < MOST_PHOTONS
    return photons.select(keep)
