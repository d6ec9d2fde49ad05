"""Which rows of one or more tables belong to the same event."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from billfish.store.jagged import Jagged, list_indices, offsets_from_counts, pick_lists


@dataclass(frozen=True)
class Grouped:
    """One table's rows for each event. A stretch is consecutive rows with the same numbers."""

    stretches: Jagged
    #: The first row of each stretch, and the row after the last.
    bounds: np.ndarray

    def rows(self, events: range) -> tuple[range | np.ndarray, np.ndarray]:
        """The rows of these events, and where each event's begin among them."""
        own = self.stretches.take(np.arange(events.start, events.stop))
        offsets, rows = pick_lists(self.bounds, own.values)
        in_order = len(rows) and (np.diff(own.values) == 1).all()
        return range(rows[0], rows[-1] + 1) if in_order else rows, offsets[own.offsets]


def events_of_rows(numbers: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Grouped]]:
    """The numbers of each event, and each table's rows for it.

    `numbers` has for each table a line for each kind of number, with a value for each row.
    """
    starts = [_stretch_starts(each) for each in numbers]
    found, stretches = _events_of([each[:, own] for each, own in zip(numbers, starts, strict=True)])
    bounds = (np.append(own, each.shape[1]) for each, own in zip(numbers, starts, strict=True))
    return found, list(map(Grouped, stretches, bounds))


def _stretch_starts(numbers: np.ndarray) -> np.ndarray:
    is_first = np.ones(numbers.shape[1], bool)
    is_first[1:] = (numbers[:, 1:] != numbers[:, :-1]).any(axis=0)
    return np.flatnonzero(is_first)


def _events_of(numbers: Sequence[np.ndarray]) -> tuple[np.ndarray, list[Jagged]]:
    together = np.concatenate(numbers, axis=1)
    order = np.lexsort(together[::-1])
    starts = _stretch_starts(together[:, order])
    events = np.empty(len(order), np.int64)
    events[order] = list_indices(np.append(starts, len(order)))
    first_rows = order[starts]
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
