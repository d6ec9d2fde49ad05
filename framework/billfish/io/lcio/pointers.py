"""LCIO pointers, which are labels valid within one event, turned into rows."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from billfish.store.collection import Collection, Subset, union
from billfish.store.jagged import keep_items, offsets_from_counts
from billfish.store.link import Link

#: A null pointer is 0, and objects that nothing points to share the last tag.
_NOT_LABELS = (0, 0xFFFFFFFF)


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
        rows = np.flatnonzero(_is_label(self._tags))
        rows = rows[np.argsort(keys[rows], kind="stable")]
        return np.append(keys[rows], -1), np.append(rows, -1)


def resolve(
    events: np.ndarray, pointers: np.ndarray, candidates: Iterable[Tagged], fallback: Collection
) -> Link:
    """A link with a row for each pointer, and -1 for one that leads to none of the candidates.

    Candidates are drawn only until every pointer is placed. If none is, the target is the first
    candidate that has the type of `fallback`, or else `fallback` itself.
    """
    rows = np.full(len(pointers), -1)
    pending = np.flatnonzero(_is_label(pointers))
    targets: dict[Collection, np.ndarray] = {}
    for index, candidate in enumerate(candidates):
        if index == 0 and candidate.collection.type is fallback.type:
            fallback = candidate.collection
        found = candidate.find(events[pending], pointers[pending])
        if (hit := found >= 0).any():
            targets[candidate.collection] = pending[hit]
            rows[pending[hit]] = found[hit]
            pending = pending[~hit]
        if not len(pending):
            break
    if len(targets) <= 1:
        return Link(next(iter(targets), fallback), rows)
    joined = union(list(targets))
    for target, which in targets.items():
        rows[which] = joined.rows_of(target)[rows[which]]
    return Link(joined, rows)


def grouped(link: Link, offsets: np.ndarray) -> Link:
    """A link to one object a row, as lists with these offsets and without its nulls."""
    found = link.rows >= 0
    return Link(link.target, link.rows[found], keep_items(offsets, found))


def lists_by_source(target: Collection, rows: np.ndarray, sources: np.ndarray, size: int) -> Link:
    """The link in which row `sources[i]`, of `size`, leads to `rows[i]`, in the order given."""
    offsets = offsets_from_counts(np.bincount(sources, minlength=size))
    return Link(target, rows[np.argsort(sources, kind="stable")], offsets)


def as_subset(members: Link, present: np.ndarray, parameters: dict[str, list]) -> Subset:
    """The subset that holds in each event what that event's row of `members` leads to."""
    assert members.offsets is not None
    owners, owner_index, owner_rows = members.target.ownership
    rows, index = owner_rows[members.rows], owner_index[members.rows]
    return Subset(owners, members.offsets, rows, index, present=present, parameters=parameters)


def _is_label(words: np.ndarray) -> np.ndarray:
    return (words != _NOT_LABELS[0]) & (words != _NOT_LABELS[1])
