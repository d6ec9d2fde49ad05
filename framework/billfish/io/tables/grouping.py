"""Which rows of one or more tables belong to the same event."""

from collections.abc import Sequence

import numpy as np

from billfish.store.jagged import Jagged, offsets_from_counts


def events_of_rows(numbers: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Jagged]]:
    """The numbers of each event, and each table's rows for it.

    `numbers` has for each table a line for each kind of number, with a value for each row.
    """
    together = np.concatenate(numbers, axis=1)
    order = np.lexsort(together[::-1])
    is_first = np.ones(len(order), bool)
    is_first[1:] = (np.diff(together[:, order], axis=1) != 0).any(axis=0)
    events = np.empty(len(order), np.int64)
    events[order] = np.cumsum(is_first) - 1
    first_rows = order[is_first]
    bounds = offsets_from_counts([each.shape[1] for each in numbers])
    per_table = np.split(events, bounds[1:-1])
    # Numbers that rise in every table are already in the order in which they were written.
    if any((np.diff(each) < 0).any() for each in per_table):
        sequence = _as_written(first_rows, per_table, bounds)
        first_rows, position = first_rows[sequence], np.argsort(sequence)
        per_table = [position[each] for each in per_table]
    rows = [
        Jagged(
            offsets_from_counts(np.bincount(each, minlength=len(first_rows))),
            np.argsort(each, kind="stable"),
        )
        for each in per_table
    ]
    return together[:, first_rows], rows


def _as_written(
    first_rows: np.ndarray, per_table: Sequence[np.ndarray], bounds: np.ndarray
) -> np.ndarray:
    """The first table's order. An event that it lacks follows the shared one before it."""
    place = np.where(first_rows < bounds[1], first_rows, -1)
    for events, start in zip(per_table[1:], bounds[1:], strict=False):
        is_new = first_rows[events] == start + np.arange(len(events))
        place[events[is_new]] = np.maximum.accumulate(place[events])[is_new]
    return np.lexsort((first_rows, place))
