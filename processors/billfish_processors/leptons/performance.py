"""Efficiencies, fake rates and working points, from the tables of electron-id."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.weightfile import Weightfile
from billfish.report.samples import Sample
from billfish.report.statistics import Scores, Sums
from billfish_processors.simulation.layered.processes import SampleName

TRUTH, CUTS = "IsTrueElectron", "IsEM"
SCORES = ("Likelihood", "BDT", "BDTIsolated")
#: The efficiencies of the working points, in the order that WorkingPoints takes them.
POINTS = {"loose": 0.9, "medium": 0.82, "tight": 0.67}
ALL = "all"
#: With fewer effective electrons, a point's efficiency would be uncertain by over 1.5%.
_FEWEST_ELECTRONS = 1000


class Group(NamedTuple):
    """The fakes of some events, and the weighted number of jets there: NaN if that is unknown."""

    fakes: np.ndarray
    jets: float


class Candidates:
    """One sample's table of electrons, with that of its events if there is one."""

    def __init__(self, table: Sample, events: Sample | None = None) -> None:
        self.table, self.columns, self.weights = table, table.columns, table.weights
        self.electrons, self.fakes = (table.among(TRUTH, [code]) for code in (1, 0))
        self.scores = [name for name in SCORES if name in self.columns]
        self._events = events if events and "TrueJets" in events.columns else None

    @property
    def unit(self) -> str:
        """What a fake rate is counted per."""
        return "jet" if self._events else "fake candidate"

    @cached_property
    def groups(self) -> dict[str, Group]:
        """All fakes, those of each simulated sample, and those of each slice of dijets."""
        found = {ALL: Group(self.fakes, self._jets())}
        for code, name in enumerate(get_args(SampleName), 1):
            found[name] = Group(
                self.fakes & self.table.among("Sample", [code]), self._jets("Sample", code)
            )
        for edge in np.unique(self.columns.get("Slice", [])):
            if edge > 0:
                rows = self.fakes & self.table.among("Slice", [edge])
                found[f"dijets from {edge:g} GeV"] = Group(rows, self._jets("Slice", edge))
        return {name: group for name, group in found.items() if group.fakes.any()}

    def ranked(self, score: str, rows: np.ndarray) -> Scores:
        return Scores(self.columns[score][rows], self.weights[rows])

    def cut(self, score: str, efficiency: float) -> float:
        return self.ranked(score, self.electrons).cut_keeping(efficiency)

    def selections(self) -> Iterator[tuple[str, str, float, np.ndarray]]:
        """The method, point, cut and passing rows of IsEM and of every score's working points."""
        if CUTS in self.columns:
            yield CUTS, "", 0.0, self.columns[CUTS] == 0
        for score in self.scores:
            for point, efficiency in POINTS.items():
                cut = self.cut(score, efficiency)
                yield score, point, cut, self.columns[score] >= cut

    def fake_rate(self, passing: Sums, group: Group) -> tuple[np.ndarray, np.ndarray]:
        """The rate of these fakes of a group, and its Poisson error; for none, that of one."""
        weights = self.weights[group.fakes]
        total = weights.sum() if self._events is None else group.jets
        error = np.where(passing.rows > 0, np.sqrt(passing.squares), weights.mean())
        return passing.weight / total, error / total

    def _jets(self, column: str | None = None, code: int = 0) -> float:
        if self._events is None:
            return np.nan
        jets = self._events.weights * self._events.columns["TrueJets"]
        return float(
            np.nansum(jets if column is None else jets[self._events.among(column, [code])])
        )


def working_points(table: Sample) -> Weightfile:
    """The payload that WorkingPoints applies."""
    candidates = Candidates(table)
    electrons = float(Sums.of(table.weights[candidates.electrons]).effective)
    if not candidates.scores or electrons < _FEWEST_ELECTRONS:
        raise BillfishError(
            f"{table.label} has {electrons:,.0f} effective true electrons, and working points need "
            f"{_FEWEST_ELECTRONS:,} with one of {', '.join(SCORES)}. --merge joins files."
        )
    made_with: dict[str, list[str]] = {}
    for name, checksum in sorted(table.payloads):
        made_with.setdefault(name, []).append(checksum)
    cuts = {
        score: np.nan_to_num([candidates.cut(score, each) for each in POINTS.values()])
        for score in candidates.scores
    }
    record = {"efficiencies": POINTS, "electrons": round(electrons), "made_with": made_with}
    return Weightfile(tables=cuts, training=record)


def gini_gain(values: np.ndarray, is_signal: np.ndarray, weights: np.ndarray) -> float:
    """The share of the Gini impurity that the best cut removes, for classes of equal weight."""
    order = np.argsort(values, kind="stable")
    signal, background = (np.cumsum((weights * each)[order]) for each in (is_signal, ~is_signal))
    ordered = np.nan_to_num(values[order], nan=np.inf)
    splits = np.flatnonzero(ordered[1:] > ordered[:-1])
    with np.errstate(invalid="ignore", divide="ignore"):
        s, b = signal[splits] / signal[-1], background[splits] / background[-1]
        left = s * b / (s + b) + (1 - s) * (1 - b) / (2 - s - b)
    return float(np.max(1 - 2 * left[np.isfinite(left)], initial=0.0))
