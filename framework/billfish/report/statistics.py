"""How well a tag separates flavours, with errors.

A score passes a cut if it is at least as high. A missing one (NaN) is lower than any other.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Sums(NamedTuple):
    """Rows added up. Their effective count is weight² / squares."""

    weight: np.ndarray
    squares: np.ndarray
    rows: np.ndarray

    @staticmethod
    def of(weights: np.ndarray) -> "Sums":
        return Sums(weights.sum(), np.square(weights).sum(), np.array(len(weights)))

    @staticmethod
    def binned(bins: np.ndarray, weights: np.ndarray, size: int) -> "Sums":
        return Sums(*(np.bincount(bins, each, size) for each in (weights, weights**2, None)))

    @property
    def effective(self) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(self.weight**2 / self.squares)


def share(part: Sums, whole: Sums) -> tuple[np.ndarray, np.ndarray]:
    """The weighted share of a subset and its error, which is binomial for equal weights.

    Where all rows or none are in it, the error is the 68% Wilson limit. Without rows both are NaN.
    """
    with np.errstate(invalid="ignore", divide="ignore"):
        value = np.where(whole.weight > 0, part.weight / whole.weight, np.nan)
        rest = np.maximum(whole.squares - part.squares, 0)
        error = np.sqrt(part.squares * (1 - value) ** 2 + rest * value**2) / whole.weight
    at_limit = ((part.rows == 0) | (part.rows == whole.rows)) & (whole.weight > 0)
    return value, np.where(at_limit, 1 / (1 + whole.effective), error)


def rate(passed: np.ndarray, weights: np.ndarray | None = None) -> tuple[float, float]:
    """The share that passed, and its error."""
    weights = np.ones(len(passed)) if weights is None else weights
    value, error = share(Sums.of(weights[np.asarray(passed, bool)]), Sums.of(weights))
    return float(value), float(error)


class Scores:
    """The weighted scores of one class, sorted so that any cut is quick to apply."""

    def __init__(self, scores: np.ndarray, weights: np.ndarray | None = None) -> None:
        scores = np.where(np.isnan(scores), -np.inf, scores)
        order = np.argsort(scores, kind="stable")
        self.values = scores[order]
        self.weights = np.ones(len(order)) if weights is None else weights[order]
        self._above = [np.append(np.cumsum(self.weights[::-1] ** n)[::-1], 0) for n in (1, 2)]
        self.total = self.passing(-np.inf)

    def passing(self, cuts: ArrayLike) -> Sums:
        first = np.searchsorted(self.values, np.asarray(cuts))
        return Sums(self._above[0][first], self._above[1][first], len(self.values) - first)

    def rates(self, cuts: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The share that passes each cut, and its error."""
        return share(self.passing(cuts), self.total)

    def cut_keeping(self, efficiency: float) -> float:
        """The highest cut that at least this share passes; NaN if missing scores prevent that."""
        enough = np.flatnonzero(self._above[0][:-1] >= (efficiency - 1e-12) * self.total.weight)
        cut = self.values[enough[-1]] if len(enough) else -np.inf
        return float(cut) if cut > -np.inf else np.nan

    def cut_rejecting(self, mistag: float) -> float:
        """The lowest cut that at most this share passes: just above a score, so ties all fail."""
        excess = np.flatnonzero(self._above[0][:-1] > (mistag + 1e-12) * self.total.weight)
        return float(np.nextafter(self.values[excess[-1]], np.inf)) if len(excess) else np.nan

    def outscored_by(self, scores: np.ndarray) -> np.ndarray:
        """The share that lies below each of these scores, ties counting half."""
        low, high = (np.searchsorted(self.values, scores, side) for side in ("left", "right"))
        return 1 - (self._above[0][low] + self._above[0][high]) / (2 * self.total.weight)


def area_with_error(signal: Scores, background: Scores) -> tuple[float, float]:
    """The AUC, and DeLong's error: the scatter of each row's rank within the other class."""
    wins = background.outscored_by(signal.values)
    losses = 1 - signal.outscored_by(background.values)
    area = np.average(wins, weights=signal.weights)
    variance = sum(
        np.sum((scores.weights * (ranks - area)) ** 2) / scores.total.weight**2
        for scores, ranks in ((signal, wins), (background, losses))
    )
    return float(area), float(np.sqrt(variance))


def auc(scores: np.ndarray, signal: np.ndarray) -> float:
    """The chance that a signal jet outscores a background one, ties counting half."""
    return float(np.mean(Scores(scores[~signal]).outscored_by(Scores(scores[signal]).values)))


def pass_rates(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The share of scores at or above each cut."""
    return Scores(scores).rates(cuts)[0]


def half_width(values: np.ndarray) -> float:
    """Half the central interval that holds 68.3%: a Gaussian core's σ, whatever the tails."""
    low, high = np.quantile(values, [0.1587, 0.8413])
    return float(high - low) / 2


def bootstrap(
    statistic: Callable[[np.ndarray], Any], size: int, rounds: int = 200, seed: int = 0
) -> tuple[Any, Any]:
    """A statistic of rows 0 to size - 1, and its spread over resamplings of them.

    A statistic that takes the difference of two taggers on the same rows gives the paired error.
    It may be an array. Resamplings in which it is NaN are left out.
    """
    random = np.random.default_rng(seed)
    drawn = np.ma.masked_invalid([statistic(random.integers(0, size, size)) for _ in range(rounds)])
    return statistic(np.arange(size)), np.ma.filled(drawn.std(axis=0, ddof=1), np.nan)[()]
