"""The variables that steps work on: a number or a list for each row, with NaN for missing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.store.jagged import Jagged, list_indices

Column = np.ndarray | Jagged
#: Columns by name, all of one length.
Columns = Mapping[str, Any]
#: For each variable, whether it holds lists.
Kinds = Mapping[str, bool]


def kinds_of(features: Columns) -> dict[str, bool]:
    return {name: isinstance(column, Jagged) for name, column in features.items()}


def numbers_in(column: Column) -> np.ndarray:
    return column.values if isinstance(column, Jagged) else column


def rows_of(column: Column) -> np.ndarray:
    """For each of its numbers, the row that holds it."""
    return list_indices(column.offsets) if isinstance(column, Jagged) else np.arange(len(column))


def shaped_like(column: Column, numbers: np.ndarray) -> Column:
    return Jagged(column.offsets, numbers) if isinstance(column, Jagged) else numbers


def as_float(column: Any) -> Column:
    return shaped_like(column, np.asarray(numbers_in(column), np.float64))


def take(columns: Columns, rows: np.ndarray) -> dict[str, Column]:
    return {name: as_float(column.take(rows)) for name, column in columns.items()}


def concatenate(parts: Sequence[Any]) -> Column:
    return (
        Jagged.concatenate(list(parts)) if isinstance(parts[0], Jagged) else np.concatenate(parts)
    )


def side_by_side(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """A matrix with a line for each row, or for each item if these are lists."""
    first = columns[names[0]]
    for name in names[1:]:
        other = columns[name]
        is_list = isinstance(first, Jagged)
        if is_list != isinstance(other, Jagged) or (
            is_list and not np.array_equal(first.offsets, other.offsets)
        ):
            raise BillfishError(
                f"{names[0]!r} and {name!r} are used together, so they need equally many values "
                "in each row. Name those that belong together under inputs."
            )
    return np.column_stack([numbers_in(columns[name]) for name in names])


def checked_columns(features: Columns, kinds: Kinds, where: str) -> dict[str, Column]:
    """The features that `kinds` names, in that order, as float64."""
    columns = {}
    for name, is_list in kinds.items():
        if name not in features:
            spare = [given for given in features if given not in kinds]
            hint = f" {suggestion(name, spare)}" if spare else ""
            raise BillfishError(f"{where} needs the feature {name!r}, which is absent.{hint}")
        column = columns[name] = as_float(features[name])
        if isinstance(column, Jagged) != is_list or numbers_in(column).ndim != 1:
            wanted = "a list" if is_list else "one number"
            raise BillfishError(f"{where} needs {wanted} in each row of the feature {name!r}.")
    lengths = {len(column): name for name, column in columns.items()}
    if len(lengths) != 1:
        found = ", ".join(f"{name} has {rows} rows" for rows, name in lengths.items())
        raise BillfishError(f"{where} needs features of one length, but {found or 'has none'}.")
    return columns
