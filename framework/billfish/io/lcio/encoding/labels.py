"""New pointer tags, which collide with nothing in the input's part of an event."""

import numpy as np

from billfish.io.lcio.blocks import Blocks

#: Far above the tags that LCIO counts up from 1. As a float it is a NaN, and so rare in data.
_FIRST = 0x7F800001


class Labels:
    """A block of an unknown type hides its pointers, so every word of the input counts as taken."""

    def __init__(self, n_events: int, carried: Blocks | None) -> None:
        self._given = np.zeros(n_events, np.int64)
        taken = np.empty(0, np.int64)
        if carried is not None:
            positions = np.flatnonzero(carried.words >= _FIRST)
            events = carried.record[np.searchsorted(carried.starts, positions, "right") - 1]
            taken = np.unique(events << 32 | carried.words[positions] - _FIRST)
        self._first_taken = np.searchsorted(taken, np.arange(n_events) << 32)
        #: For each taken word: its event, and how many labels below it are free.
        self._free_below = taken - np.arange(len(taken)) + self._first_taken[taken >> 32]

    def new(self, events: np.ndarray) -> np.ndarray:
        """A label for an object in each of these events, which never fall."""
        counts = np.bincount(events, minlength=len(self._given))
        rank = np.arange(len(events)) + (self._given + counts - np.cumsum(counts))[events]
        self._given += counts
        passed = np.searchsorted(self._free_below, events << 32 | rank, "right")
        return _FIRST + rank + passed - self._first_taken[events]
