"""MatchMCTruth."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.analysis.candidates.family import Family
from billfish_processors.analysis.candidates.model import MOMENTUM
from billfish_processors.analysis.cms import in_cms
from billfish_processors.analysis.matching.names import MISSING_NEUTRINO, is_signal

if TYPE_CHECKING:
    from billfish_processors.analysis.matching.truth import Truth

_KEYS = {
    "mcIndex": "The place of its true particle among the event's, or -1.",
    "mcErrors": "What is wrong with it, as bits; 0 for nothing.",
    "isSignal": "1 if it is its true particle's whole decay; NaN without a match.",
    "isSignalAcceptMissingNeutrino": "The same, but for neutrinos.",
    "mostcommonBTagIndex": "The true B that most of its tracks and photons come from, or -1.",
    "mostcommonBTagPDG": "That B's PDG code.",
    "mostcommonBTagDeltaP": "The distance from that B in momentum, in the CMS, GeV.",
}


class MatchMCTruth(bf.KernelProcessor):
    """Match candidates and their descendants to true particles. Without truth it does nothing."""

    lists: list[bf.Reads] = bf.reads(..., bf.Particle, "The candidates to match.", sets=_KEYS)
    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    links: bf.Reads = bf.reads("TruthLinks", bf.Relation, "From particles to it.", optional=True)

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.analysis.candidates.tables import table_of
        from billfish_processors.analysis.matching.kernels import match_composites
        from billfish_processors.analysis.matching.truth import Truth

        if self.mc_particles not in batch or self.links not in batch or not self.lists:
            self.counts["events without truth"] += len(batch)
            return
        truth = Truth(batch[self.mc_particles], batch[self.links])
        family = Family([batch[name] for name in self.lists])
        table = table_of(family)
        matches, errors = np.zeros((2, len(table)), np.int64)
        for particles, members, rows in family.final_parts():
            pdg = table["pdg"][members]
            matches[members], errors[members] = truth.match_final(particles, rows, pdg)
        match_composites(table, 0, truth.tree, matches, errors)
        family.set("mcIndex", _places(truth.particles, matches))
        family.set("mcErrors", errors)
        family.set("isSignal", is_signal(errors))
        family.set("isSignalAcceptMissingNeutrino", is_signal(errors, MISSING_NEUTRINO))
        for name in self.lists:
            final = family.final_members(family.members(batch[name]))
            votes = bf.Jagged(final.offsets, matches[final.values])
            _describe_b(batch[name], _most_common_b(truth, votes), truth.particles, batch)


def _places(truth: bf.Collection, rows: np.ndarray) -> np.ndarray:
    """Each row's position in its event. -1 stays."""
    places, found = rows.copy(), rows >= 0
    places[found] -= truth.offsets[truth.event_index[rows[found]]]
    return places


def _most_common_b(truth: "Truth", matches: bf.Jagged) -> np.ndarray:
    """Each matched particle votes for its B, or for -1. A tie goes to the lowest."""
    matched, span = matches.values >= 0, len(truth.particles) + 1
    votes = truth.tree.b_meson[matches.values[matched]] + 1
    keys, counts = np.unique(
        list_indices(matches.offsets)[matched] * span + votes, return_counts=True
    )
    voters, votes = np.divmod(keys[np.argsort(-counts, kind="stable")], span)
    voters, first = np.unique(voters, return_index=True)
    winners = np.full(len(matches), -1)
    winners[voters] = votes[first] - 1
    return winners


def _describe_b(
    candidates: bf.Collection, winners: np.ndarray, truth: bf.Collection, batch: bf.Batch
) -> None:
    found, info = np.flatnonzero(winners >= 0), candidates.extra_info
    mesons, pdg = winners[found], np.full(len(candidates), np.nan)
    pdg[found] = truth["pdg"][mesons]
    info["mostcommonBTagIndex"], info["mostcommonBTagPDG"] = _places(truth, winners), pdg
    gap = np.column_stack([candidates[name][found] - truth[name][mesons] for name in MOMENTUM])
    distance = np.full(len(candidates), np.nan)
    gap = in_cms(gap, candidates.event_index[found], batch)
    distance[found] = np.linalg.norm(gap[:, :3], axis=1)
    info["mostcommonBTagDeltaP"] = distance
