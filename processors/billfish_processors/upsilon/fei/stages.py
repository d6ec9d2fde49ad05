"""The FEI's work on one batch, particle by particle. Training and use share all of it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.tables import NO_MORE_SOURCES, opaque
from billfish_processors.analysis.decays.combiner import Ranking, make_candidates
from billfish_processors.analysis.decays.plan import Plan
from billfish_processors.analysis.decays.species import TRACK_SPECIES
from billfish_processors.analysis.decays.strings import Decay, ListName, parse_list_name
from billfish_processors.analysis.fitting.mass import constrain_masses
from billfish_processors.analysis.fitting.trees import bending_of
from billfish_processors.analysis.fitting.vertex import fit_vertices
from billfish_processors.upsilon.fei.channels import Channels, Stage
from billfish_processors.upsilon.fei.classifiers import Classifiers
from billfish_processors.upsilon.fei.features import describe_composites
from billfish_processors.upsilon.fei.final_state import FinalState
from billfish_processors.upsilon.fei.pool import Pool
from billfish_processors.upsilon.fei.ranking import best_rows

#: The label of the lists of tracks at any distance from the beam spot.
DISPLACED = "displaced"
#: mm. Two tracks that stay farther apart are no V0.
_MAX_GAP = 10.0
_RANKINGS = {"dM": Ranking.MASS, "dQ": Ranking.Q, "product": Ranking.PRODUCT}


class Trial(NamedTuple):
    """Candidates of whole events that passed the pre-cut. The records are the pool's scratch."""

    records: np.ndarray
    features: np.ndarray
    #: Each one's row among the particles; -1 for composites.
    sources: np.ndarray


class Stages:
    def __init__(self, channels: Channels, most_trials: int) -> None:
        self.channels, self._most_trials = channels, most_trials
        self.pool = Pool()
        self._plans = {name: _plan(s) for name, s in channels.particles.items() if s.decays}

    def use(self, name: str, classifiers: Classifiers) -> None:
        """Skip the combinations of this particle that its classifiers give no chance."""
        if plan := self._plans.get(name):
            stage, bounds = self.channels.particles[name], classifiers.bounds[plan.channels["id"]]
            plan.channels["floor"] = bounds[:, 0]
            if not stage.cuts.displaced:
                plan.channels["mass"] = np.clip(bounds[:, 1:], *stage.cuts.mass)

    def start(self, batch: bf.Batch, particles: bf.Collection, counts: Counter[str]) -> None:
        self.inputs = FinalState(batch, particles, self.channels, counts)
        self.capped = self.inputs.capped
        self.pool.restart(self.inputs.helices, bending_of(batch, self.inputs.helices))

    def add(self, name: str, classifiers: Classifiers) -> None:
        """Classify a particle's candidates, and keep the best."""
        cuts, kept = self.channels.particles[name].cuts, []
        for records, features, sources in self.trials(name):
            scores = classifiers.probabilities(features, records["channel"])
            records["probability"] = scores
            scores[scores <= cuts.probability] = np.nan
            rows, ranks = best_rows(records["event"], records["pdg"] < 0, scores, cuts.post_best)
            kept.append((records.take(rows), ranks, sources[rows]))
        records = self.pool.scratch(sum(len(part[0]) for part in kept))
        np.concatenate([opaque(part[0]) for part in kept], out=opaque(records))
        if cuts.mass_fit:
            constrain_masses(records)
        self.pool.keep(name, *(np.concatenate([part[i] for part in kept]) for i in (1, 2)))

    def trials(self, name: str) -> Iterator[Trial]:
        stage = self.channels.particles[name]
        if stage.decays:
            return self._combined(stage, self._plans[name])
        return iter([self._final(stage, displaced=False)])

    def _final(self, stage: Stage, displaced: bool) -> Trial:
        described, merit = self.inputs.choices(stage.species, displaced)
        if displaced:
            merit[merit <= stage.cuts.probability] = np.nan
        particles, rows = self.inputs.particles, described.rows
        signs = particles["charge"][rows] < 0
        best, ranks = best_rows(particles.event_index[rows], signs, merit, stage.cuts.pre_best)
        records = self.pool.scratch(len(best))
        self.inputs.fill(records, stage.species, rows[best])
        records["rank"] = ranks
        if displaced:
            records["probability"] = merit[best]
        self.pool.complete(len(records))
        return Trial(records, described.features.take(best, axis=0), rows[best])

    def _combined(self, stage: Stage, plan: Plan) -> Iterator[Trial]:
        pool, beams, spots = self.pool, self.inputs.beams, self.inputs.spots
        for name in (each.stored for each in plan.lists if each.stored not in pool.lists):
            # No classifier knows these tracks, so their identification stands for a probability.
            plain = self.channels.particles[ListName(parse_list_name(name).species).stored]
            trial = self._final(plain, displaced=True)
            pool.keep(name, trial.records["rank"].astype(np.int64), trial.sources)
        for found in plan.combinations(
            pool.table,
            NO_MORE_SOURCES,
            [pool.half(name, len(beams)) for name in plan.lists],
            beams if stage.is_tag else np.full_like(beams, np.nan),
            self._most_trials,
            self.capped,
        ):
            records = pool.scratch(len(found))
            make_candidates(pool.table, plan.channels, found, records)
            pool.complete(len(records))
            fit_vertices(pool.table, records, pool.helices, spots, _MAX_GAP)
            if stage.cuts.displaced:
                records = _cut_after_fit(records, stage)
            features = describe_composites(pool.table, records, beams, spots, stage.is_tag)
            yield Trial(records, features, np.full(len(records), -1))


def _plan(stage: Stage) -> Plan:
    if stage.cuts.displaced:
        # Until the fit, a mass from the tracks' momenta at the beam spot means little.
        return Plan([_with_displaced_tracks(decay) for decay in stage.decays])
    plan = Plan(stage.decays)
    for window in ("mass", "Q", "Mbc", "deltaE"):
        plan.channels[window] = getattr(stage.cuts, window)
    plan.channels["rank_by"] = _RANKINGS[stage.cuts.rank_by]
    plan.channels["keep"] = stage.cuts.pre_best
    return plan


def _with_displaced_tracks(decay: Decay) -> Decay:
    daughters = (
        replace(each, label=DISPLACED) if abs(each.species.pdg) in TRACK_SPECIES else each
        for each in decay.daughters
    )
    return replace(decay, daughters=tuple(daughters))


def _cut_after_fit(records: np.ndarray, stage: Stage) -> np.ndarray:
    """Move those that pass the pre-cut to the front, and give that part."""
    mass, (low, high) = records["mass"], stage.cuts.mass
    passes = (low <= mass) & (mass <= high) & ((records["ndf"] > 0) | (records["n_tracks"] < 2))
    scores = np.where(passes, -np.abs(mass - stage.species.mass), np.nan)
    groups = 2 * records["channel"] + (records["pdg"] < 0)
    rows, ranks = best_rows(records["event"], groups, scores, stage.cuts.pre_best)
    opaque(records)[: len(rows)] = opaque(records).take(rows)
    records["rank"][: len(rows)] = ranks
    return records[: len(rows)]
