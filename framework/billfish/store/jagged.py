"""Lists of varying length, held as one flat array and offsets into it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A contiguous read-only view, since what is in the store is written once."""
    view = np.ascontiguousarray(values, dtype).view()
    view.setflags(write=False)
    return view


def offsets_from_counts(counts: ArrayLike) -> np.ndarray:
    """Offsets such that list i spans offsets[i]:offsets[i + 1]."""
    counts = np.asarray(counts)
    offsets = np.zeros(counts.size + 1, np.int64)
    offsets[1:] = counts
    return np.add.accumulate(offsets, out=offsets)


def counts_from_offsets(offsets: np.ndarray) -> np.ndarray:
    """The length of each list. For a small batch, `np.diff` takes several times as long."""
    return offsets[1:] - offsets[:-1]


def list_indices(offsets: np.ndarray) -> np.ndarray:
    """For each item, the index of the list that holds it."""
    return np.arange(len(offsets) - 1).repeat(counts_from_offsets(offsets))


def pick_lists(offsets: np.ndarray, lists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets of the chosen lists laid end to end, and where their items were."""
    starts = offsets[lists]
    counts = offsets[lists + 1] - starts
    picked = offsets_from_counts(counts)
    return picked, (starts - picked[:-1]).repeat(counts) + np.arange(picked[-1])


def keep_items(offsets: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The offsets that remain when only the items marked in `keep` do."""
    return offsets_from_counts(keep)[offsets]


@dataclass(frozen=True)
class Jagged:
    """A column that holds a list in each row."""

    offsets: np.ndarray
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def row(self, index: int) -> list[Any]:
        return self.values[self.offsets[index] : self.offsets[index + 1]].tolist()

    def take(self, rows: np.ndarray) -> "Jagged":
        offsets, items = pick_lists(self.offsets, rows)
        return Jagged(offsets, self.values[items])

    def tolist(self) -> list[list[Any]]:
        values, bounds = self.values.tolist(), self.offsets.tolist()
        return [values[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]

    @staticmethod
    def concatenate(parts: "list[Jagged]") -> "Jagged":
        counts = np.concatenate([counts_from_offsets(part.offsets) for part in parts])
        return Jagged(offsets_from_counts(counts), np.concatenate([p.values for p in parts]))
