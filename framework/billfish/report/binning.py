"""Bins that suit a column of which nothing is known but its values."""

from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

_BINS = 40
#: This share of the values at each end may lie beyond the range, and counts in the outer bins.
_TAIL = 0.002
_MAX_TICKS = 7


class Binning(NamedTuple):
    edges: np.ndarray
    ticks: np.ndarray
    #: The axis is linear for sizes below this, and logarithmic above. None is linear throughout.
    knee: float | None = None

    def place(self, values: np.ndarray) -> np.ndarray:
        """Along the axis, from 0 to 1."""
        scaled = np.append(values, self.edges[[0, -1]])
        scaled = scaled if self.knee is None else np.arcsinh(scaled / self.knee)
        return (scaled[:-2] - scaled[-2]) / (scaled[-1] - scaled[-2])

    def bins(self, values: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges[1:-1], values, "right")


def binning_for(values: np.ndarray) -> Binning:
    """Unit bins for counts, and a logarithmic axis for long tails."""
    values = values[abs(values) < 1e100]
    low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest") if len(values) else (0, 0)
    if high - low <= _BINS and abs(high) < 1e15 and np.all(values == np.round(values)):
        return _linear(np.arange(low - 0.5, high + 1), integer=True)
    if low >= 0 and 0.5 < high <= 1:
        low, high = 0, 1
    elif high - low <= 1e-9 * abs(high):
        low, high = low - (abs(low) or 1) / 2, high + (abs(high) or 1) / 2
    elif (knee := np.quantile(abs(values[values != 0]), 0.25)) < (high - low) / 25:
        return _logarithmic(low, high, max(knee, (high - low) * 1e-5))
    return _linear(np.linspace(low, high, _BINS + 1), integer=False)


def _linear(edges: np.ndarray, integer: bool) -> Binning:
    locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=1)
    ticks = np.asarray(locator.tick_values(edges[0], edges[-1]))
    return Binning(edges, ticks[(ticks >= edges[0]) & (ticks <= edges[-1])])


def _logarithmic(low: float, high: float, knee: float) -> Binning:
    edges = knee * np.sinh(np.linspace(np.arcsinh(low / knee), np.arcsinh(high / knee), _BINS + 1))
    edges[[0, -1]] = low, high
    for step in (1, 2, 3):
        powers = 10 ** (np.ceil(np.log10(2 * knee)) + np.arange(0, 8, step))
        ticks = np.concatenate([-powers, [0], powers])
        if len(ticks := ticks[(ticks >= low) & (ticks <= high)]) <= _MAX_TICKS:
            break
    return Binning(edges, ticks, knee)
