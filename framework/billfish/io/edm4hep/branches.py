"""The branches of some events, with every length and range checked."""

from typing import Any

import numpy as np

from billfish.io.edm4hep.layout import NUMBERS, RENAMED, SUBSET, Stored
from billfish.io.tables.table import Damaged, Table
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts


class Branches:
    def __init__(self, table: Table, entries: range) -> None:
        self._table, self.entries = table, entries
        self._offsets: dict[str, np.ndarray] = {}

    def damaged(self, what: str, event: Any) -> Damaged:
        return self._table.damaged(what, self.entries.start + int(event))

    def jagged(self, branch: str) -> Jagged:
        """A list for each event, as long as those of the other branches of its group."""
        found = self._table.read(branch, self.entries) if branch in self._table.branches else None
        if not isinstance(found, Jagged):
            raise self.damaged(f"the branch {branch!r}, which is missing or holds no lists", 0)
        known = self._offsets.setdefault(branch.partition(".")[0], found.offsets)
        if len(unlike := np.flatnonzero(known != found.offsets)):
            raise self.damaged(f"the branch {branch!r}, whose length is wrong", unlike[0] - 1)
        return found

    def numbers(self, branch: str, width: int | None = None) -> np.ndarray:
        """A value for each object, or the first `width` of its array."""
        values: Any = self.jagged(branch).values
        if isinstance(values, Jagged):
            values = values.values.reshape(len(values), -1 if len(values) else width or 0)
        if values.ndim != 1 + bool(width) or (width and values.shape[1] < width):
            raise self.damaged(f"the branch {branch!r}, which has the wrong shape", 0)
        return values[:, :width] if width else values

    def offsets(self, stored: Stored) -> np.ndarray:
        if stored.name not in self._offsets:
            if stored.kind == SUBSET:
                return self.references(stored.sides["members"])[0].offsets
            cheap = stored.leaf("PDG", "type", "energy", *stored.leaves[:1])
            self.jagged(stored.name if stored.kind == NUMBERS or not cheap else cheap)
        return self._offsets[stored.name]

    def column(self, stored: Stored, *names: str) -> np.ndarray:
        return self.numbers(stored.leaf(*names) or f"{stored.name}.{names[0]}")

    def references(self, side: str) -> tuple[Jagged, Jagged]:
        """For each event, the numbers of the collections and the positions there."""
        ids, positions = self.jagged(f"{side}.collectionID"), self.jagged(f"{side}.index")
        return Jagged(ids.offsets, ids.values.astype(np.uint32, copy=False)), positions

    def spans(self, stored: Stored, member: str) -> tuple[np.ndarray, np.ndarray | slice]:
        """The offsets of each object's list, and where its items are in the side branch."""
        offsets = self.offsets(stored)
        if member not in stored.sides:
            return np.zeros(offsets[-1] + 1, np.int64), slice(0)
        side = stored.sides[member]
        first = next(
            (b for b in (side, f"{side}.index", f"{side}.D0") if b in self._table.branches), side
        )
        bounds = self.jagged(first).offsets
        names = [member, *(old for old, new in RENAMED.items() if new == member)]
        begin, end = (
            self.column(stored, *(f"{name}_{edge}" for name in names)).astype(np.int64)
            for edge in ("begin", "end")
        )
        shifts = np.repeat(bounds[:-1], np.diff(offsets))
        spans = np.append(0, end + shifts)
        # podio lays the lists end to end, and then each event's last ends where its branch does.
        is_packed = (spans[:-1] == begin + shifts).all() and (spans[offsets] == bounds).all()
        if is_packed and (begin <= end).all():
            return spans, slice(None)
        events = list_indices(offsets)
        wrong = (begin < 0) | (begin > end) | (spans[1:] > bounds[1:][events])
        # Lists that overlap could claim any amount of memory.
        wrong |= (np.bincount(events, end - begin, len(self.entries)) > np.diff(bounds))[events]
        if wrong.any():
            what = f"{stored.name}.{member}, which reaches past the branch {side!r}"
            raise self.damaged(what, events[wrong.argmax()])
        spans = offsets_from_counts(end - begin)
        return spans, np.repeat(begin + shifts - spans[:-1], end - begin) + np.arange(spans[-1])

    def lists(self, stored: Stored, member: str) -> Jagged:
        offsets, items = self.spans(stored, member)
        found = self.numbers(stored.sides[member]) if member in stored.sides else np.empty(0, int)
        return Jagged(offsets, found[items])
