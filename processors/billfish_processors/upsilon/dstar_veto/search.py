"""Pairs the D of each B candidate with the soft pions that are free to have come with it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices, pick_lists
from billfish_processors.analysis.candidates.family import final_state
from billfish_processors.analysis.candidates.model import MOMENTUM
from billfish_processors.analysis.candidates.tables import event_offsets
from billfish_processors.analysis.cms import beam_momenta
from billfish_processors.analysis.columns import candidate_column
from billfish_processors.analysis.decays.species import species_of
from billfish_processors.maths.ranking import first_of_each
from billfish_processors.upsilon.dstar_veto.pairing import TAKEN, Mesons, pair_masses
from billfish_processors.upsilon.dstar_veto.soft_pions import SoftPions


class Matches(NamedTuple):
    candidate: np.ndarray
    pion: np.ndarray
    delta: np.ndarray
    #: NaN without a fit.
    probability: np.ndarray

    def take(self, rows: np.ndarray) -> "Matches":
        return Matches(*(column[rows] for column in self))

    def best(self, badness: np.ndarray) -> "Matches":
        """One for each candidate; the first in a tie."""
        return self.take(first_of_each(self.candidate, badness))


class Search:
    """For B candidates whose first daughter is a D0 or a D+."""

    def __init__(
        self,
        candidates: bf.Collection,
        particles: bf.Collection,
        batch: bf.Batch,
        delta_window: tuple[float, float],
        mass_window: tuple[float, float],
    ) -> None:
        self._batch, self._particles = batch, particles
        self._delta_window, self._mass_window = delta_window, mass_window
        link = candidates.link("daughters")
        assert link.offsets is not None
        self._mesons = link.target.subset(link.nth(0).rows, candidates.offsets)
        # The D of a B is an anti-D, where its own daughters do not tell.
        unflavoured = candidate_column(self._mesons, "unflavoured")
        flavour = np.sign(np.where(unflavoured, -candidates["pdg"], self._mesons["pdg"]))

        daughters = link.target.subset(link.rows, link.offsets[candidates.offsets])
        used = final_state(daughters, particles)
        code = abs(daughters["pdg"])
        roles = np.where((code == 111) | (code == 211), np.arange(len(code)), TAKEN)
        self._described = Mesons(
            self._mesons.stack(*MOMENTUM),
            beam_momenta(batch)[candidates.event_index],
            flavour,
            used.offsets[link.offsets],
            used.rows,
            roles[used.candidates],
        )

    def best_matches(
        self, charged: SoftPions, neutral: SoftPions, fit_counts: Counter[str] | None
    ) -> Iterator[tuple[int, Matches]]:
        """For each decay, the D*'s PDG code and its matches. With `fit_counts` they are fitted."""
        for dstar, meson, pions in ((413, 421, charged), (423, 421, neutral), (413, 411, neutral)):
            found = self._matches(dstar, meson, pions)
            if pions is neutral:
                found = found.best(pions.records["chi2"][found.pion])
            elif fit_counts is None:
                found = found.best(abs(found.delta))
            if fit_counts is not None:
                found = self._fitted(found, dstar, pions, fit_counts)
                found = found.best(-found.probability)
            yield dstar, found

    def _matches(self, dstar: int, meson: int, pions: SoftPions) -> Matches:
        mesons, records = self._mesons, pions.records
        off_mass = mesons["mass"] - species_of(meson).mass
        own = np.flatnonzero((abs(mesons["pdg"]) == meson) & _inside(off_mass, self._mass_window))
        by_event = event_offsets(records["event"], len(self._batch))
        offsets, pion = pick_lists(by_event, mesons.event_index[own])
        candidate = own[list_indices(offsets)]

        masses = pair_masses(self._described, records, pions.made_of, candidate, pion)
        dstar_off_mass = masses - species_of(dstar).mass
        delta = dstar_off_mass - off_mass[candidate]
        keep = _inside(delta, self._delta_window) & _inside(dstar_off_mass, self._mass_window)
        return Matches(candidate, pion, delta, np.full(len(pion), np.nan)).take(keep.nonzero()[0])

    def _fitted(
        self, found: Matches, dstar: int, pions: SoftPions, counts: Counter[str]
    ) -> Matches:
        """Those whose fit succeeds."""
        from billfish_processors.upsilon.dstar_veto.fit import fit_probabilities_of

        offsets = event_offsets(self._mesons.event_index[found.candidate], len(self._batch))
        probability = fit_probabilities_of(
            dstar,
            self._mesons.subset(found.candidate, offsets),
            SoftPions(pions.records.take(found.pion), pions.made_of[found.pion]),
            self._particles,
            self._batch,
            counts,
        )
        counts["failed fits"] += int(np.sum(probability < 0))
        return found._replace(probability=probability).take(probability >= 0)


def _inside(values: np.ndarray, window: tuple[float, float]) -> np.ndarray:
    return (window[0] < values) & (values < window[1])
