"""What a branch holds in some rows: numbers, or lists of them to any depth."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.store.jagged import Jagged, offsets_from_counts, pick_lists

#: An array's further axes are lists of a fixed length, and a Jagged may hold another.
Values = np.ndarray | Jagged


def depth(values: Values) -> int:
    return 1 + depth(values.values) if isinstance(values, Jagged) else values.ndim - 1


def as_lists(values: Values) -> Jagged:
    if isinstance(values, Jagged):
        return values
    rows, width, *rest = values.shape
    return Jagged(np.arange(rows + 1) * width, values.reshape(rows * width, *rest))


def cut_out(values: Any, start: int, stop: int) -> Any:
    if start == 0 and stop == len(values):
        return values
    if not isinstance(values, Jagged):
        return values[start:stop]
    offsets = values.offsets[start : stop + 1]
    return Jagged(offsets - offsets[0], cut_out(values.values, offsets[0], offsets[-1]))


def taken(values: Any, rows: np.ndarray) -> Any:
    if not isinstance(values, Jagged):
        return values[rows]
    offsets, items = pick_lists(values.offsets, rows)
    return Jagged(offsets, taken(values.values, items))


def joined(parts: Sequence[Any]) -> Any:
    if len(parts) == 1:
        return parts[0]
    if not isinstance(parts[0], Jagged):
        return np.concatenate(parts)
    counts = np.concatenate([np.diff(part.offsets) for part in parts])
    return Jagged(offsets_from_counts(counts), joined([part.values for part in parts]))


def element(values: Values, index: int) -> Any:
    """Item `index` of each innermost list, NaN where that is too short."""
    lists = as_lists(values)
    if depth(lists) > 1:
        return Jagged(lists.offsets, element(lists.values, index))
    exists = np.diff(lists.offsets) > index
    found = lists.values[lists.offsets[:-1][exists] + index]
    if exists.all():
        return found
    padded = np.full(len(lists), np.nan)
    padded[exists] = found
    return padded


def from_awkward(array: Any) -> Any:
    """Missing numbers become NaN, and missing lists empty ones."""
    import awkward as ak

    if array.ndim == 1:
        if array.fields:
            raise TypeError("it holds records")
        numbers = ak.to_numpy(array)
        if np.ma.is_masked(numbers):
            return numbers.astype(np.float64).filled(np.nan)
        return np.ma.getdata(numbers)
    counts = ak.to_numpy(ak.fill_none(ak.num(array, axis=1), 0))
    return Jagged(offsets_from_counts(counts), from_awkward(ak.flatten(array, axis=1)))


def as_python(values: Any) -> list[Any]:
    if not isinstance(values, Jagged):
        return values.tolist()
    items, bounds = as_python(values.values), values.offsets.tolist()
    return [items[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False)]


def innermost(values: Values) -> np.ndarray:
    return innermost(values.values) if isinstance(values, Jagged) else values
