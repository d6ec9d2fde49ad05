"""All candidates that the FEI has kept in one batch."""

from typing import NamedTuple

import numpy as np

from billfish.store.jagged import Jagged
from billfish_processors.analysis.candidates.records import CANDIDATE
from billfish_processors.analysis.candidates.tables import NO_MORE_SOURCES, opaque
from billfish_processors.analysis.candidates.trees import inherit
from billfish_processors.analysis.decays.plan import half_of
from billfish_processors.analysis.decays.strings import ListName
from billfish_processors.analysis.fitting.vertex import add_lines
from billfish_processors.tracks.helix import HELIX


class Kept(NamedTuple):
    """One particle's candidates: by event, and likeliest first."""

    rows: np.ndarray
    ranks: np.ndarray
    #: Each one's row among the event's particles; -1 for composites.
    sources: np.ndarray


class Pool:
    """One table, with daughters before their mothers. Its memory serves batch after batch."""

    def __init__(self) -> None:
        self._table, self._helices = np.zeros(0, CANDIDATE), np.zeros(0, HELIX)
        self.restart(self._helices, 0.0)

    def restart(self, tracks: np.ndarray, bending: float) -> None:
        """Begin a batch with the helices of its tracks."""
        self.lists: dict[str, Kept] = {}
        self._halves: dict[ListName, Jagged] = {}
        self.size, self._n_lines, self._bending = 0, len(tracks), bending
        self._helices = _with_room(self._helices, 0, len(tracks))
        opaque(self._helices)[: len(tracks)] = opaque(tracks)

    @property
    def table(self) -> np.ndarray:
        return self._table[: self.size]

    @property
    def helices(self) -> np.ndarray:
        return self._helices[: self._n_lines]

    def half(self, name: ListName, n_events: int) -> Jagged:
        """Each event's rows of one half of a list, which many particles are made from."""
        if name not in self._halves:
            self._halves[name] = half_of(self.table, self.lists[name.stored].rows, name, n_events)
        return self._halves[name]

    def scratch(self, count: int) -> np.ndarray:
        """Room for records after the table's, until the next call."""
        self._table = _with_room(self._table, self.size, count)
        return self._table[self.size : self.size + count]

    def with_scratch(self, count: int) -> np.ndarray:
        return self._table[: self.size + count]

    def complete(self, count: int) -> None:
        """Give the scratch records what they inherit from their daughters."""
        inherit(self._table, NO_MORE_SOURCES, self.size, self.size + count)

    def keep(self, name: str, ranks: np.ndarray, sources: np.ndarray) -> None:
        """Make the scratch records, one for each rank, the list `name`."""
        count = len(ranks)
        self._helices = _with_room(self._helices, self._n_lines, count)
        self._n_lines = add_lines(self.scratch(count), self._helices, self._n_lines, self._bending)
        self.lists[name] = Kept(np.arange(self.size, self.size + count), ranks, sources)
        self.size += count


def _with_room(records: np.ndarray, used: int, more: int) -> np.ndarray:
    if used + more <= len(records):
        return records
    larger = np.zeros(2 * (used + more), records.dtype)
    opaque(larger)[:used] = opaque(records)[:used]
    return larger
