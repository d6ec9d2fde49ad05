"""State that a processor keeps across events, in forms that parts of a job can merge."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from billfish.io.base import Writer

#: Single values wait until there are this many, since numpy's cost is by the call.
_PENDING_LIMIT = 4096


class Accumulator(ABC):
    """In a worker it only notes what is added, and the main process adds that in input order.

    Sums of weights are then rounded alike for any number of workers.
    """

    _additions: list[Any] | None = None
    #: Whether a worker has looked at its content, which there is not the job's.
    was_read = False

    def take_additions(self) -> list[Any]:
        """What was added since the last call. From the first call on, it only takes notes."""
        additions, self._additions, self.was_read = self._additions or [], [], False
        return additions

    def apply(self, additions: Sequence[Any]) -> None:
        for addition in additions:
            self._apply(addition)

    @abstractmethod
    def clear(self) -> None: ...

    @abstractmethod
    def snapshot(self) -> Any:
        """Its content as plain data, for `restore`."""

    @abstractmethod
    def restore(self, snapshot: Any) -> None: ...

    @abstractmethod
    def _apply(self, addition: Any) -> None: ...

    def _note(self, addition: Any) -> None:
        if self._additions is None:
            self._apply(addition)
        else:
            self._additions.append(addition)


class Counter(Accumulator):
    """A running total: `self.selected += 1`, or `self.selected.add(event.weight)`."""

    def __init__(self, value: float = 0) -> None:
        self._value = value

    @property
    def value(self) -> float:
        self.was_read = True
        return self._value

    @value.setter
    def value(self, value: float) -> None:
        self._value, self.was_read = value, True

    def add(self, amount: float = 1) -> None:
        self._note(amount.item() if isinstance(amount, np.generic) else amount)

    def __iadd__(self, amount: float) -> Self:
        self.add(amount)
        return self

    def merge(self, other: "Counter") -> None:
        self.add(other.value)

    def clear(self) -> None:
        self._value = 0

    def snapshot(self) -> float:
        return self._value

    def restore(self, snapshot: float) -> None:
        self._value = snapshot

    def __int__(self) -> int:
        return int(self.value)

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, specification: str) -> str:
        return format(self.value, specification)

    def __repr__(self) -> str:
        return f"Counter({self.value})"

    def _apply(self, addition: float) -> None:
        self._value += addition


class Histogram(Accumulator):
    """A weighted histogram. Each axis is a tuple (bins, low, high), or a list or array of edges.

    A bin holds its lower edge and not its upper one. `counts` and `sumw2` begin with the underflow
    and end with the overflow on every axis. An entry with a NaN is in no bin: `nans` counts them.
    """

    def __init__(self, *axes: tuple[int, float, float] | Sequence[float] | np.ndarray) -> None:
        if not axes:
            raise ValueError("a histogram needs an axis, such as (50, 0.0, 1.0)")
        self.edges = [_edges(axis) for axis in axes]
        self.clear()

    def clear(self) -> None:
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
        self._read()
        return self._counts

    @property
    def sumw2(self) -> np.ndarray:
        """The sum of squared weights in each bin."""
        self._read()
        return self._sumw2

    @property
    def nans(self) -> int:
        self._read()
        return self._nans

    def merge(self, other: "Histogram") -> None:
        if [e.tolist() for e in self.edges] != [e.tolist() for e in other.edges]:
            raise ValueError("histograms with different bins cannot be merged")
        self._read()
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

    def take_additions(self) -> list[Any]:
        self._flush()
        return super().take_additions()

    def snapshot(self) -> tuple[list[np.ndarray], np.ndarray, np.ndarray, int]:
        return self.edges, self.counts, self.sumw2, self.nans

    def restore(self, snapshot: tuple[list[np.ndarray], np.ndarray, np.ndarray, int]) -> None:
        self.edges, self._counts, self._sumw2, self._nans = snapshot
        self._pending = []

    def _read(self) -> None:
        self._flush()
        self.was_read = True

    def _flush(self) -> None:
        if self._pending:
            pending, self._pending = self._pending, []
            self._add(np.array(pending, np.float64).T)

    def _add(self, entries: np.ndarray) -> None:
        has_nan = np.isnan(entries).any(axis=0)
        *values, weights = entries[:, ~has_nan]
        bins = tuple(
            np.searchsorted(edges, axis, "right")
            for edges, axis in zip(self.edges, values, strict=True)
        )
        self._note((np.ravel_multi_index(bins, self._counts.shape), weights, int(has_nan.sum())))

    def _apply(self, addition: tuple[np.ndarray, np.ndarray, int]) -> None:
        self._flush()
        bins, weights, nans = addition
        self._nans += nans
        # Entry by entry, so that the sums do not depend on how the entries were grouped.
        np.add.at(self._counts.reshape(-1), bins, weights)
        np.add.at(self._sumw2.reshape(-1), bins, weights**2)


def _edges(axis: tuple[int, float, float] | Sequence[float] | np.ndarray) -> np.ndarray:
    if isinstance(axis, tuple):
        regular = len(axis) == 3 and isinstance(axis[0], int | np.integer) and axis[0] > 0
        axis = np.linspace(axis[1], axis[2], int(axis[0]) + 1) if regular else []
    edges = np.array(axis, np.float64)
    if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
        raise ValueError("an axis is a tuple (bins, low, high) or a list of rising edges")
    return edges


ACCUMULATORS = (Counter, Histogram)
