"""Turns the lists of objects that per-event code wrote into columnar collections."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.store.collection import Collection, ColumnData, Subset, union
from billfish.store.draft import Draft, DraftLink
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts
from billfish.store.link import Link
from billfish.store.record import LinkToMany, LinkToOne, ListColumn, Record

#: The objects of each event that has the collection, by the event's position in the batch.
Written = Mapping[int, Sequence[Record]]


def assemble(written: Mapping[str, Written], n_events: int) -> dict[str, Collection]:
    """The collections that hold any object. A new object belongs to the first that lists it."""
    return _Assembly(written, n_events).collections


def presence(written: Written, n_events: int) -> np.ndarray:
    present = np.zeros(n_events, bool)
    present[list(written)] = True
    return present


class _Assembly:
    def __init__(self, written: Mapping[str, Written], n_events: int) -> None:
        self.collections: dict[str, Collection] = {}
        self._homes: dict[Any, tuple[Collection, int]] = {}
        owners = []
        for name, events in written.items():
            records = [record for index in sorted(events) for record in events[index]]
            if not records:
                continue
            offsets = offsets_from_counts([len(events.get(i, ())) for i in range(n_events)])
            present = presence(events, n_events)
            drafts: list[Any] = [r.collection for r in records if self._is_new(r)]
            if not drafts:
                self.collections[name] = self._subset(name, records, offsets, present)
            elif len(set(drafts)) == len(records):
                self.collections[name] = self._owner(name, drafts, offsets, present)
                owners.append((name, drafts))
            else:
                raise BillfishError(
                    f"{name!r} must hold either new objects, each once, or only existing ones. "
                    "Give the new ones a collection of their own, declared first."
                )
        # Links come last, since they may lead to new objects in any of the collections.
        for name, drafts in owners:
            self._add_links(name, drafts)

    def _is_new(self, record: Record) -> bool:
        return isinstance(record.collection, Draft) and record.collection not in self._homes

    def _owner(
        self, name: str, drafts: list[Draft], offsets: np.ndarray, present: np.ndarray
    ) -> Collection:
        types = {draft.type for draft in drafts}
        if len(types) > 1:
            names = " and ".join(sorted(each.__name__ for each in types))
            raise BillfishError(f"{name!r} mixes new objects of the types {names}.")
        kind = types.pop()
        columns = {
            key: _column(kind, key, drafts)
            for key in _given(drafts)
            if not isinstance(kind.fields[key], LinkToOne)
        }
        collection = Collection(kind, offsets, columns, present=present)
        for row, draft in enumerate(drafts):
            self._homes[draft] = collection, row
            if draft.extra_info:
                collection.extra_info.at(row).update(draft.extra_info)
        return collection

    def _subset(
        self, name: str, records: list[Record], offsets: np.ndarray, present: np.ndarray
    ) -> Subset:
        homes = [self._homes.get(r.collection) or (r.collection, r.row) for r in records]
        if any(isinstance(owner, Draft) for owner, _ in homes):
            raise BillfishError(f"{name} leads to a new object that is in no collection.")
        owners = {owner: index for index, owner in enumerate(dict.fromkeys(o for o, _ in homes))}
        rows, owner_index = np.array([(row, owners[owner]) for owner, row in homes]).T
        events = list_indices(offsets)
        for owner, index in owners.items():
            mine = owner_index == index
            if (owner.event_index[rows[mine]] != events[mine]).any():
                raise BillfishError(f"{name} holds an object of another event.")
        return Subset(list(owners), offsets, rows, owner_index, present=present)

    def _add_links(self, name: str, drafts: list[Draft]) -> None:
        collection = self.collections[name]
        for key in _given(drafts):
            field = collection.type.fields[key]
            links = [draft.link(key) for draft in drafts] if isinstance(field, LinkToOne) else []
            if any(link.targets for link in links):
                many = isinstance(field, LinkToMany)
                collection.stored_links[key] = self._link(f"{name}.{key}", collection, links, many)

    def _link(self, label: str, source: Collection, links: list[DraftLink], many: bool) -> Link:
        offsets = offsets_from_counts([len(link.targets) for link in links])
        targets = [target for link in links for target in link.targets]
        ends = self._subset(label, targets, offsets[source.offsets], source.present)
        target = ends.owners[0] if len(ends.owners) == 1 else union(ends.owners)
        found = target.rows_of(ends)
        if many:
            weighted = any(link.weights for link in links)
            weights = [w for link in links for w in link.weights_of(0)] if weighted else None
            return Link(target, found, offsets, weights)
        rows = np.full(len(links), -1)
        rows[np.diff(offsets) > 0] = found
        return Link(target, rows)


def _given(drafts: list[Draft]) -> list[str]:
    """The fields that any of the objects was given, in their type's order."""
    names = {name for draft in drafts for name in draft.values}
    return [name for name in drafts[0].type.fields if name in names]


def _column(kind: type[Record], name: str, drafts: list[Draft]) -> ColumnData:
    field: Any = kind.fields[name]
    left_out = Collection(kind, [0, 1]).python_values(name)[0]
    values = [draft.values.get(name, left_out) for draft in drafts]
    if isinstance(field, ListColumn):
        flat = np.array([item for each in values for item in each], field.dtype)
        return Jagged(offsets_from_counts([len(each) for each in values]), flat)
    return np.array(values, field.dtype)
