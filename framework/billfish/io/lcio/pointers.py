"""LCIO pointers, which are labels valid within one event, turned into rows."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from billfish.io.links import Part, to_one
from billfish.store.collection import Collection
from billfish.store.link import Link

#: The tag of the objects that nothing points to. A null pointer is 0.
NO_TAG = 0xFFFFFFFF


class Tagged:
    """A collection, with the tag that pointers know each of its objects by."""

    def __init__(self, collection: Collection, tags: np.ndarray) -> None:
        self.collection = collection
        self._tags = tags

    def find(self, events: np.ndarray, pointers: np.ndarray) -> np.ndarray:
        """The row that each pointer of these events leads to, or -1."""
        keys, rows = self._sorted
        wanted = events << 32 | pointers
        found = np.searchsorted(keys[:-1], wanted)
        return np.where(keys[found] == wanted, rows[found], -1)

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        """The keys in order and their rows, then one that matches nothing."""
        keys = self.collection.event_index << 32 | self._tags
        rows = np.flatnonzero(is_label(self._tags))
        rows = rows[np.argsort(keys[rows], kind="stable")]
        return np.append(keys[rows], -1), np.append(rows, -1)


def resolve(
    events: np.ndarray, pointers: np.ndarray, candidates: Iterable[Tagged], fallback: Collection
) -> Link:
    """A link with a row for each pointer, and -1 for one that leads to none of the candidates.

    Candidates are drawn only until every pointer is placed. If none is, the target is the first
    candidate that has the type of `fallback`, or else `fallback` itself.
    """
    pending = np.flatnonzero(is_label(pointers))
    parts: list[Part] = []
    for index, candidate in enumerate(candidates):
        if index == 0 and candidate.collection.type is fallback.type:
            fallback = candidate.collection
        found = candidate.find(events[pending], pointers[pending])
        parts.append((candidate.collection, found[found >= 0], pending[found >= 0]))
        if not len(pending := pending[found < 0]):
            break
    return to_one([(fallback, pending[:0], pending[:0]), *parts], len(pointers))


def is_label(words: np.ndarray) -> np.ndarray:
    return (words != 0) & (words != NO_TAG)
