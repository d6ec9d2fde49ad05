"""How well SignalProbability and BplusScore choose tags, from the tables of a job."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.report.samples import Sample
from billfish.report.statistics import Scores, Sums, bootstrap, rate, share
from billfish_processors.maths.ranking import first_of_each
from billfish_processors.upsilon.mode_selector import names
from billfish_processors.upsilon.mode_selector.slots import at

#: Each list's PDG code, the category of its own events, and that of its crossfeed.
SECTORS = {
    "B+": (names.BPLUS_PDG, names.BPLUS, names.B0),
    "B0": (names.B0_PDG, names.B0, names.BPLUS),
}
FEI, SELECTOR = METHODS = ("SignalProbability", "BplusScore")
#: The two are compared where they keep these shares of the correct tags that the FEI ranks first.
SHARES = (0.3, 0.5, 0.7, 0.8, 0.9)

_OF_CANDIDATES = ("file", "entry", "PDG", "SignalProbability", "Mbc", "deltaE", names.RANK)
_OF_EVENTS = ("file", "entry", *names.CATEGORY_KEYS)


class Choice(NamedTuple):
    """Each event's tag in one list. The score is NaN where no cut on it would pass."""

    score: np.ndarray
    correct: np.ndarray
    Mbc: np.ndarray
    deltaE: np.ndarray


@dataclass(frozen=True)
class Tags:
    events: Sample
    candidates: Sample

    def __post_init__(self) -> None:
        needed = {"events": _OF_EVENTS, "candidates": (*_OF_CANDIDATES, names.MODE_PROBABILITY)}
        for table, columns in needed.items():
            for name in sorted(set(columns) - getattr(self, table).columns.keys()):
                raise bf.BillfishError(
                    f"{', '.join(self.events.files)}: the table {table} has no column {name}. "
                    "This report takes the output of `billfish run mode-selector`."
                )

    @cached_property
    def category(self) -> np.ndarray:
        """NaN without truth."""
        unknown = np.full(len(self.events.weights), np.nan)
        return self.events.columns.get(names.TRUE_CATEGORY, unknown)

    @cached_property
    def has_truth(self) -> bool:
        return bool(self.b_pairs.rows) and "isSignal" in self.candidates.columns

    @cached_property
    def b_pairs(self) -> Sums:
        """Efficiencies count per BB event, of either type."""
        return Sums.of(self.events.weights[self.category < names.CONTINUUM])

    @cached_property
    def choices(self) -> dict[tuple[str, str], Choice]:
        """By list and method."""
        columns, found = self.candidates.columns, {}
        correct = columns.get("isSignal", np.zeros(len(self._event))) == 1
        for sector, (code, _, _) in SECTORS.items():
            own = np.flatnonzero((abs(columns["PDG"]) == code) & ~np.isnan(columns[names.RANK]))
            for method, order, score in (
                (FEI, -columns["SignalProbability"], columns["SignalProbability"]),
                (SELECTOR, columns[names.RANK], columns[names.MODE_PROBABILITY]),
            ):
                firsts = own[first_of_each(self._event[own], order[own])]
                row = np.full(len(self.category), -1)
                row[self._event[firsts]] = firsts
                kinematics = at(columns["Mbc"], row), at(columns["deltaE"], row)
                found[sector, method] = Choice(at(score, row), at(correct, row) == 1, *kinematics)
        return found

    def kinds(self, sector: str, method: str) -> dict[str, np.ndarray]:
        """The events with each kind of tag."""
        correct, (_, own, other) = self.choices[sector, method].correct, SECTORS[sector]
        return {
            "correct": correct,
            "wrong": ~correct & (self.category == own),
            "crossfeed": self.category == other,
            "continuum": self.category == names.CONTINUUM,
        }

    def scan(self, sector: str, method: str, cuts: np.ndarray) -> dict[str, np.ndarray]:
        """The efficiency, purity and crossfeed at each cut, with errors."""
        score, weights = self.choices[sector, method].score, self.events.weights
        kinds = self.kinds(sector, method)
        correct, crossfeed, tagged = (
            Scores(score[events], weights[events]).passing(cuts)
            for events in (kinds["correct"], kinds["crossfeed"], ~np.isnan(self.category))
        )
        columns = {"cut": cuts}
        for name, part, whole in (
            ("efficiency", correct, self.b_pairs),
            ("purity", correct, tagged),
            ("crossfeed", crossfeed, self.b_pairs),
        ):
            columns[name], columns[f"{name}_error"] = share(part, whole)
        return columns | {"correct_events": correct.rows, "crossfeed_events": crossfeed.rows}

    def at_equal_efficiency(self, sector: str) -> dict[str, np.ndarray]:
        """For each of SHARES, both methods' `scan` and the ratio of their crossfeed.

        Its error comes from resampling the events, and so covers the choice of the cuts.
        """
        kinds = [self.kinds(sector, method) for method in METHODS]
        tagged = ~np.isnan(self.choices[sector, FEI].Mbc)
        matter = tagged & (kinds[0]["correct"] | kinds[1]["correct"] | kinds[0]["crossfeed"])
        events = np.flatnonzero(matter)
        ratio, error = bootstrap(lambda rows: self._matched(sector, events[rows])[1], len(events))
        columns = {"share": np.array(SHARES), "ratio": ratio}
        for method, cuts in zip(METHODS, self._matched(sector, events)[0], strict=True):
            columns |= {f"{method}_{k}": v for k, v in self.scan(sector, method, cuts).items()}
        # No resampling can find an event where there is none, so that error is one event's worth.
        one_event = 1 / np.maximum(columns[f"{FEI}_crossfeed_events"], 1)
        columns["ratio_error"] = np.where(ratio == 0, np.fmax(error, one_event), error)
        return columns

    def first_ranks(self, sector: str) -> dict[str, float]:
        """How often each method's first candidate in a list is correct, and the paired gain."""
        weights, pairs = self.events.weights, self.category < names.CONTINUUM
        correct = {method: self.choices[sector, method].correct for method in METHODS}
        found = {}
        for method, events in correct.items():
            found[method], found[f"{method}_error"] = rate(events[pairs], weights[pairs])
        gain = weights * (1.0 * correct[SELECTOR] - correct[FEI]) / self.b_pairs.weight
        return found | {"gain": float(gain.sum()), "gain_error": float(np.linalg.norm(gain))}

    def _matched(self, sector: str, events: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
        """Each method's cuts, NaN where it keeps too few correct tags, and the crossfeed ratios."""
        weights, crossfeed = (
            self.events.weights,
            events[self.category[events] == SECTORS[sector][2]],
        )
        cuts, left, wanted = [], [], None
        with np.errstate(invalid="ignore", divide="ignore"):
            for method in METHODS:
                score, correct = self.choices[sector, method][:2]
                right = Scores(score[own := events[correct[events]]], weights[own])
                wanted = np.array(SHARES) * right.total.weight if wanted is None else wanted
                cuts.append(np.array([right.cut_keeping(x) for x in wanted / right.total.weight]))
                passing = Scores(score[crossfeed], weights[crossfeed]).passing(cuts[-1])
                left.append(np.where(np.isnan(cuts[-1]), np.nan, passing.weight))
            return cuts, left[1] / np.where(left[0] > 0, left[0], np.nan)

    @cached_property
    def _event(self) -> np.ndarray:
        """Each candidate's row among the events."""
        of_events, of_candidates = (
            each.columns["file"] + 1j * each.columns["entry"]
            for each in (self.events, self.candidates)
        )
        order = np.argsort(of_events, kind="stable")
        rows = order[np.searchsorted(of_events[order], of_candidates).clip(max=len(order) - 1)]
        if np.any(of_events[rows] != of_candidates) or np.any(np.diff(of_events[order]) == 0):
            raise bf.BillfishError(
                f"{', '.join(self.events.files)}: file and entry must lead from each candidate to "
                "one row of the table events. Join outputs with --merge, and cut no events out."
            )
        return rows
