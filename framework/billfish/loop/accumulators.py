"""State that a processor keeps across events, in forms that parts of a job can merge."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from billfish.io.base import Writer

#: Single values wait until there are this many, since numpy's cost is by the call.
_PENDING_LIMIT = 4096


class Counter:
    """A running total: `self.selected += 1`, or `self.selected.add(event.weight)`."""

    def __init__(self, value: float = 0) -> None:
        self.value = value

    def add(self, amount: float = 1) -> None:
        self.value += amount.item() if isinstance(amount, np.generic) else amount

    def __iadd__(self, amount: float) -> Self:
        self.add(amount)
        return self

    def merge(self, other: "Counter") -> None:
        self.value += other.value

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __repr__(self) -> str:
        return f"Counter({self.value})"


class Histogram:
    """A weighted histogram. Each axis is a tuple (bins, low, high), or a list or array of edges.

    A bin holds its lower edge and not its upper one. `counts` and `sumw2` begin with the underflow
    and end with the overflow on every axis. An entry with a NaN is in no bin: `nans` counts them.
    """

    def __init__(self, *axes: tuple[int, float, float] | Sequence[float] | np.ndarray) -> None:
        if not axes:
            raise ValueError("a histogram needs an axis, such as (50, 0.0, 1.0)")
        self.edges = [_edges(axis) for axis in axes]
        shape = [len(edges) + 1 for edges in self.edges]
        self._counts, self._sumw2, self._nans = np.zeros(shape), np.zeros(shape), 0
        self._pending: list[tuple[float, ...]] = []

    def fill(self, *values: ArrayLike, weight: ArrayLike = 1.0) -> None:
        """Add one entry or an array of them: a value for each axis."""
        if len(values) != len(self.edges):
            raise ValueError(f"fill needs {len(self.edges)} values, one for each axis")
        entry: tuple = (*values, weight)
        if all(isinstance(part, float | int) for part in entry):
            self._pending.append(entry)
            if len(self._pending) >= _PENDING_LIMIT:
                self._flush()
        else:
            self._flush()
            self._add(np.array([part.ravel() for part in np.broadcast_arrays(*entry)], np.float64))

    @property
    def counts(self) -> np.ndarray:
        """The sum of weights in each bin."""
        self._flush()
        return self._counts

    @property
    def sumw2(self) -> np.ndarray:
        """The sum of squared weights in each bin."""
        self._flush()
        return self._sumw2

    @property
    def nans(self) -> int:
        self._flush()
        return self._nans

    def merge(self, other: "Histogram") -> None:
        if [e.tolist() for e in self.edges] != [e.tolist() for e in other.edges]:
            raise ValueError("histograms with different bins cannot be merged")
        self._flush()
        self._counts += other.counts
        self._sumw2 += other.sumw2
        self._nans += other.nans

    def write(self, output: "Writer | None", name: str) -> None:
        """Put it in the job's output, if there is one: `write(self.output, "mass")` in `end`."""
        if output is not None:
            output.add_histogram(name, self.counts, self.edges, self.sumw2)

    def __repr__(self) -> str:
        axes = " × ".join(f"{len(e) - 1} bins from {e[0]:g} to {e[-1]:g}" for e in self.edges)
        return f"<Histogram of {axes}, sum of weights {self.counts.sum():g}>"

    def _flush(self) -> None:
        if self._pending:
            self._add(np.array(self._pending, np.float64).T)
            self._pending = []

    def _add(self, entries: np.ndarray) -> None:
        has_nan = np.isnan(entries).any(axis=0)
        self._nans += int(has_nan.sum())
        *values, weights = entries[:, ~has_nan]
        bins = tuple(
            np.searchsorted(edges, axis, "right")
            for edges, axis in zip(self.edges, values, strict=True)
        )
        # Entry by entry, so that the sums do not depend on how the entries were grouped.
        np.add.at(self._counts, bins, weights)
        np.add.at(self._sumw2, bins, weights**2)


def _edges(axis: tuple[int, float, float] | Sequence[float] | np.ndarray) -> np.ndarray:
    if isinstance(axis, tuple):
        regular = len(axis) == 3 and isinstance(axis[0], int | np.integer) and axis[0] > 0
        axis = np.linspace(axis[1], axis[2], int(axis[0]) + 1) if regular else []
    edges = np.array(axis, np.float64)
    if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise ValueError("an axis is a tuple (bins, low, high) or a list of rising edges")
    return edges


ACCUMULATORS = (Counter, Histogram)
