"""How well a tag separates flavours, with errors."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata


def auc(scores: np.ndarray, signal: np.ndarray) -> float:
    """The chance that a signal jet outscores a background one, ties counting half."""
    count = int(signal.sum())
    wins = rankdata(scores)[signal].sum() - count * (count + 1) / 2
    return float(wins / (count * (len(scores) - count)))


def rate(passed: np.ndarray) -> tuple[float, float]:
    """The share that passed, and its binomial error."""
    share = float(np.mean(passed))
    return share, float(np.sqrt(share * (1 - share) / len(passed)))


def pass_rates(scores: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The share of scores at or above each cut."""
    return 1 - np.searchsorted(np.sort(scores), cuts) / len(scores)


def half_width(values: np.ndarray) -> float:
    """Half the central interval that holds 68.3%: a Gaussian core's σ, whatever the tails."""
    low, high = np.quantile(values, [0.1587, 0.8413])
    return float(high - low) / 2


def bootstrap(
    statistic: Callable[[np.ndarray], float], size: int, rounds: int = 200, seed: int = 0
) -> tuple[float, float]:
    """A statistic of rows 0 to size - 1, and its spread over resamplings of them.

    A statistic that takes the difference of two taggers on the same rows gives the paired error.
    """
    random = np.random.default_rng(seed)
    spread = np.std([statistic(random.integers(0, size, size)) for _ in range(rounds)], ddof=1)
    return statistic(np.arange(size)), float(spread)
