"""The numbers of a comparison, with their errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from billfish.report.samples import Sample
from billfish.report.statistics import Scores, bootstrap
from billfish.report.taggers import MISTAG_RATES

_WITHIN_ONE_SIGMA = 0.6827
_FEWEST_TRACKS = 20
_RESAMPLINGS = 100


class Contest(NamedTuple):
    tag: str
    signal: str
    background: str


CONTESTS = (
    Contest("BTag", "b", "light"),
    Contest("BTag", "b", "c"),
    Contest("CTag", "c", "light"),
    Contest("CTag", "c", "b"),
)
MISTAGS = tuple(MISTAG_RATES.values())


@dataclass(frozen=True)
class Outcome:
    """One card's test sample, with the tags of each training."""

    label: str
    jets: Sequence[Sample]
    residuals: Sample


class Efficiencies(NamedTuple):
    """Means over the trainings. Each array has the axes (card, contest, mistag rate)."""

    value: np.ndarray
    statistical: np.ndarray
    seed: np.ndarray

    @property
    def error(self) -> np.ndarray:
        return np.hypot(self.statistical, self.seed)


def efficiencies(outcomes: Sequence[Outcome]) -> tuple[Efficiencies, Efficiencies]:
    """Those at fixed mistag rates, and their differences from the first card's.

    Resampling the events, alike for all cards, takes in the error of each cut and all that two
    jets of an event, or two cards, have in common.
    """
    numbers = np.unique(np.concatenate([each.jets[0].columns["event"] for each in outcomes]))
    ranked = [[_Ranked(jets, numbers) for jets in each.jets] for each in outcomes]

    def of_trainings(events: np.ndarray) -> np.ndarray:
        weights = np.bincount(events, minlength=len(numbers))
        return np.array([[each.efficiencies(weights) for each in card] for card in ranked])

    def means_and_differences(events: np.ndarray) -> np.ndarray:
        means = of_trainings(events).mean(axis=1)
        return np.stack([means, means - means[0]])

    values, statistical = bootstrap(means_and_differences, len(numbers), _RESAMPLINGS)
    each = of_trainings(np.arange(len(numbers)))
    # That of one training, not of their mean, since a user gets one.
    seed = each.std(axis=1, ddof=1)
    return (
        Efficiencies(values[0], statistical[0], seed),
        Efficiencies(values[1], statistical[1], np.hypot(seed, seed[0])),
    )


class _Ranked:
    """The scores of one training in rising order, so that no resampling has to sort them."""

    def __init__(self, jets: Sample, event_numbers: np.ndarray) -> None:
        events = np.searchsorted(event_numbers, jets.columns["event"])
        self._classes = {}
        for tag, *flavours in CONTESTS:
            order = np.argsort(jets.columns[tag])
            for flavour in flavours:
                rows = order[jets.flavours[flavour][order]]
                self._classes[tag, flavour] = jets.columns[tag][rows], events[rows]

    def efficiencies(self, weights: np.ndarray) -> list[np.ndarray]:
        scores = {key: Scores(each, weights[at]) for key, (each, at) in self._classes.items()}
        return [
            scores[tag, signal].rates([*map(scores[tag, other].cut_rejecting, MISTAGS)])[0]
            for tag, signal, other in CONTESTS
        ]


def resolution(misses: np.ndarray) -> tuple[float, float]:
    """What 68.3% of tracks miss by less than, and its error from that share's binomial one."""
    if len(misses) < _FEWEST_TRACKS:
        return np.nan, np.nan
    step = np.sqrt(_WITHIN_ONE_SIGMA * (1 - _WITHIN_ONE_SIGMA) / len(misses))
    low, middle, high = np.quantile(abs(misses), _WITHIN_ONE_SIGMA + step * np.array([-1, 0, 1]))
    return middle, (high - low) / 2
