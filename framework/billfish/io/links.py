"""Ways in which readers put links and subsets together."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from billfish.store.collection import Collection, Subset, union
from billfish.store.jagged import keep_items, offsets_from_counts
from billfish.store.link import Link

#: A collection, rows of it, and for each of those the row that it is reached from.
Part = tuple[Collection, np.ndarray, np.ndarray]


def to_one(parts: Sequence[Part], size: int) -> Link:
    """The link to one object from each of `size` rows, null for those that no part names."""
    target, rows, sources = _joined(parts)
    found = np.full(size, -1)
    found[sources] = rows
    return Link(target, found)


def to_many(parts: Sequence[Part], size: int) -> Link:
    """The link from each of `size` rows to what the parts give for it, in their order."""
    target, rows, sources = _joined(parts)
    offsets = offsets_from_counts(np.bincount(sources, minlength=size))
    return Link(target, rows[np.argsort(sources, kind="stable")], offsets)


def grouped(link: Link, offsets: np.ndarray) -> Link:
    """A link to one object a row, as lists with these offsets and without its nulls."""
    found = link.rows >= 0
    if found.all():
        return Link(link.target, link.rows, offsets)
    return Link(link.target, link.rows[found], keep_items(offsets, found))


def as_subset(
    members: Link, own: Collection | None, present: np.ndarray, parameters: Mapping[str, list[Any]]
) -> Subset:
    """The subset that holds in each event what that event's row of `members` leads to.

    A name may be a subset in some events and hold objects of its `own` in the others.
    """
    if own is not None:
        parts = [
            (members.target, members.rows, members.sources),
            (own, np.arange(len(own)), own.event_index),
        ]
        members = to_many(parts, own.n_events)
    assert members.offsets is not None
    owners, owner_index, owner_rows = members.target.ownership
    rows, index = owner_rows[members.rows], owner_index[members.rows]
    return Subset(owners, members.offsets, rows, index, present=present, parameters=parameters)


def _joined(parts: Sequence[Part]) -> Part:
    """The parts as one. Where none has any rows, the first one's collection is the target."""
    parts = [part for part in parts if len(part[1])] or parts[:1]
    if len(parts) == 1:
        return parts[0]
    targets = list(dict.fromkeys(part[0] for part in parts))
    target = targets[0] if len(targets) == 1 else union(targets)
    rows = np.concatenate([target.rows_of(each)[rows] for each, rows, _ in parts])
    return target, rows, np.concatenate([part[2] for part in parts])
