"""Labelled candidates of one stage, thinned with weights to those that teach most."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish_processors.analysis.matching.kernels import match_composites
from billfish_processors.analysis.matching.names import is_signal
from billfish_processors.analysis.matching.truth import Truth
from billfish_processors.upsilon.fei.classifiers import Classifiers
from billfish_processors.upsilon.fei.processor import FeiInputs
from billfish_processors.upsilon.fei.stages import Trial

#: One event in this many is held out.
HOLD_OUT = 6
#: mm. A track that starts farther from the beam spot is no daughter of a B or D.
_PROMPT = 10.0
#: Wrong candidates less likely than this all have the same small chance to be kept.
_UNLIKELY = 2e-5


class Examples(NamedTuple):
    features: np.ndarray
    channel: np.ndarray
    mass: np.ndarray
    is_true: np.ndarray
    held_out: np.ndarray
    weight: np.ndarray

    def take(self, rows: np.ndarray) -> "Examples":
        return Examples(*(column[rows] for column in self))

    @staticmethod
    def concatenate(parts: "list[Examples]") -> "Examples":
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))


class Reservoir:
    """The `size` rows of highest importance over a uniform random number.

    Each then stands for those like it that were dropped, without bias: priority sampling.
    """

    def __init__(self, size: int) -> None:
        self._size, self._threshold = size, 0.0
        self._parts: list[tuple[Examples, np.ndarray, np.ndarray]] = []

    def offer(self, rows: Examples, importance: np.ndarray, random: np.random.Generator) -> None:
        """A row of importance 0 is not for this reservoir."""
        priority = importance / (1.0 - random.random(len(importance)))
        kept = np.flatnonzero(priority > self._threshold)
        self._parts.append((rows.take(kept), importance[kept], priority[kept]))
        if sum(len(part[1]) for part in self._parts) > 1.5 * self._size:
            self._shrink()

    def drawn(self) -> Examples:
        self._shrink()
        rows, importance, _ = self._parts[0]
        return rows._replace(weight=rows.weight * np.maximum(self._threshold / importance, 1.0))

    def _shrink(self) -> None:
        importance, priority = (np.concatenate([p[i] for p in self._parts]) for i in (1, 2))
        if len(priority) > self._size:
            self._threshold = np.partition(priority, -self._size - 1)[-self._size - 1]
        kept = np.flatnonzero(priority > self._threshold)
        rows = Examples.concatenate([part[0] for part in self._parts]).take(kept)
        self._parts = [(rows, importance[kept], priority[kept])]


class Collector(FeiInputs):
    """Runs the stages that are trained, and draws examples of the next."""

    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle)
    links: bf.Reads = bf.reads("TruthLinks", bf.Relation)

    def prepare(
        self,
        trained: Mapping[str, Classifiers],
        pilots: Mapping[str, Classifiers | None],
        rows: int,
        seed: int,
    ) -> None:
        """`pilots` names the particles to draw, each with its rough classifier, if any."""
        self._trained, self._pilots = trained, pilots
        self._random, self._events = np.random.default_rng(seed), 0
        #: For each particle, its wrong candidates and its true ones.
        self._reservoirs = {name: (Reservoir(rows), Reservoir(rows // 2)) for name in pilots}

    def begin(self) -> None:
        super().begin()
        for name, classifiers in self._trained.items():
            self._stages.use(name, classifiers)

    def process_batch(self, batch: bf.Batch) -> None:
        if not (np.isfinite(batch.weight) & (batch.weight >= 0)).all():
            raise bf.BillfishError(
                f"{batch.file.name}: an event's weight is negative or not finite."
            )
        self._events += len(batch)
        self._start(batch)
        for name in self._channels.particles:
            if name in self._trained:
                self._stages.add(name, self._trained[name])
        self._truth = Truth(batch[self.mc_particles], batch[self.links])
        self._matches = np.empty((2, 0), np.int64)
        for name, pilot in self._pilots.items():
            for trial in self._stages.trials(name):
                self._offer(name, pilot, trial, batch)

    def drawn(self) -> dict[str, Examples]:
        """Each particle's examples. It lets go of its memory, since it may outlive its job."""
        if not self._events:
            raise bf.BillfishError("The FEI's training inputs have no events.")
        pairs = self._reservoirs.items()
        del self._reservoirs, self._stages
        return {name: Examples.concatenate([each.drawn() for each in pair]) for name, pair in pairs}

    def _offer(self, name: str, pilot: Classifiers | None, trial: Trial, batch: bf.Batch) -> None:
        records, events = trial.records, trial.records["event"]
        is_true, weight = self._labels(trial), batch.weight[events]
        held_out = batch.entry[events] % HOLD_OUT == 0
        rows = Examples(
            trial.features, records["channel"], records["mass"], is_true, held_out, weight
        )
        chance = pilot.probabilities(trial.features, records["channel"]) if pilot else 1.0
        wrong, true = self._reservoirs[name]
        wrong.offer(rows, ~is_true * (weight * (chance + _UNLIKELY)) ** 0.75, self._random)
        true.offer(rows, is_true * weight**0.75, self._random)

    def _labels(self, trial: Trial) -> np.ndarray:
        pool, known = self._stages.pool, self._matches.shape[1]
        table = pool.with_scratch(len(trial.records))
        found = np.hstack([self._matches, np.zeros((2, len(table) - known), np.int64)])
        sources = np.concatenate([*(kept.sources for kept in pool.lists.values()), trial.sources])
        if len(final := known + np.flatnonzero(sources[known:] >= 0)):
            particles = self._stages.inputs.particles
            found[:, final] = self._truth.match_final(
                particles, sources[final], table["pdg"][final]
            )
        match_composites(table, known, self._truth.tree, found[0], found[1])
        self._matches, (matches, errors) = found[:, : pool.size], found[:, pool.size :]
        is_true = is_signal(errors) == 1
        tracks = np.flatnonzero(is_true & (trial.sources >= 0) & (trial.records["charge"] != 0))
        start = self._truth.particles["vertex"][matches[tracks]]
        start = start - self._stages.inputs.spots[trial.records["event"][tracks]]
        is_true[tracks] = ~(np.linalg.norm(start, axis=1) > _PROMPT)
        return is_true
