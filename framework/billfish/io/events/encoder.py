"""From a batch to streams, and to the catalogue that says what they are."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.events.schema import described
from billfish.io.events.streams import EVENTS, Stream, narrowed
from billfish.io.keep import KeepRules
from billfish.io.parameters import owner_of
from billfish.store.batch import Batch
from billfish.store.collection import Collection, Subset
from billfish.store.extra_info import ExtraInfo
from billfish.store.jagged import Jagged, keep_items
from billfish.store.link import Link
from billfish.store.record import Record


@dataclass
class Catalogue:
    """All that a file's batches have held so far. Collections are numbered from 1."""

    streams: dict[str, Stream] = field(default_factory=dict)
    #: For each collection: its name, whether it is `visible` under that name, and its type.
    collections: list[dict[str, Any]] = field(default_factory=list)
    #: For each link: the collections that it leads into, and one to name where it has no rows.
    targets: dict[str, list[int]] = field(default_factory=dict)
    fallbacks: dict[str, int] = field(default_factory=dict)
    _numbers: dict[str, int] = field(default_factory=dict)

    def number(self, identity: str, name: str, visible: bool, collection: Collection) -> int:
        """The number of the collection that is known from batch to batch by `identity`."""
        kind = described(collection.type)
        if identity not in self._numbers:
            self.collections.append({"name": name, "visible": visible, "type": kind})
            self._numbers[identity] = len(self.collections)
        entry = self.collections[self._numbers[identity] - 1]
        if entry["type"] == described(Record):
            entry["type"] = kind
        elif entry["type"] != kind and len(collection) and not isinstance(collection, Subset):
            raise BillfishError(
                f"the collection {name!r} holds {entry['type']['name']} in some events and a "
                f"different type, {kind['name']}, in others; one event file cannot hold both."
            )
        return self._numbers[identity]


class Encoder:
    """Encodes one batch into `arrays`."""

    def __init__(self, batch: Batch, rules: KeepRules, catalogue: Catalogue) -> None:
        self._batch = batch
        self._rules = rules
        self._catalogue = catalogue
        self.arrays: dict[str, np.ndarray] = {}
        #: The collections that are written, with their numbers.
        self.numbers: dict[Collection, int] = {}
        self._named: set[str] = set()
        self._queue: list[Collection] = []
        self.aliases = {a: name for a, name in batch.aliases.items() if a not in batch.written}

        for name in batch.names:
            if self._keeps(name):
                self._include_named(name, batch[name])
        self._include_shadowed_by_alias()
        for collection in list(self.numbers):
            if isinstance(collection, Subset):
                for owner in collection.owners:
                    self._include(owner, f"{self.numbers[collection]}/members", needed=True)
        # Following links adds to the queue.
        for collection in self._queue:
            self._add_collection(f"{self.numbers[collection]}/", collection)
        self._add_event_data()
        self.aliases = {a: name for a, name in self.aliases.items() if name in self._named}

    def add(self, name: str, values: np.ndarray, parent: str = EVENTS, fill: Any = 0) -> None:
        if values.dtype.kind in "UT":
            values = values.astype(object)
        if values.dtype.kind in "fc" and fill == 0:
            fill = None
        new = Stream(parent, values.dtype.str, values.shape[1:], fill)
        stream = self._catalogue.streams.setdefault(name, new)
        if stream.dtype != new.dtype and len(values):
            stream.dtype = np.result_type(stream.dtype, new.dtype).str
        # A copy, since a view could keep the whole batch in memory.
        small = narrowed(values)
        self.arrays[name] = small.copy() if small is values else small

    def _keeps(self, name: str) -> bool:
        return self._rules.keeps(name, *(a for a, real in self.aliases.items() if real == name))

    def _include_named(self, name: str, collection: Collection) -> None:
        if collection in self.numbers:
            collection = collection.select(np.ones(len(collection), bool))
        self._named.add(name)
        self._queue.append(collection)
        self.numbers[collection] = self._catalogue.number(f"named {name}", name, True, collection)

    def _include_shadowed_by_alias(self) -> None:
        """An alias still leads to an input that is shadowed, and so becomes its name."""
        for alias, name in list(self.aliases.items()):
            if name in self._batch.written and alias in self._batch:
                if self._keeps(name):
                    self._include_named(alias, self._batch[alias])
                del self.aliases[alias]

    def _include(self, owner: Collection, route: str, needed: bool = False) -> None:
        """Write a collection that `route` leads into, unless it is dropped and not `needed`."""
        name = owner.name
        if owner in self.numbers or (name and not needed and not self._keeps(name)):
            return
        if name and name in self._batch and self._batch[name] is owner:
            self._include_named(name, owner)
        elif len(owner):
            identity = f"{name or route} {owner.type.__name__}"
            while (number := self._catalogue.number(identity, name, False, owner)) in (
                self.numbers.values()
            ):
                identity += "+"
            self._queue.append(owner)
            self.numbers[owner] = number

    def _add_collection(self, prefix: str, collection: Collection) -> None:
        self.add(f"{prefix}present", collection.present)
        if isinstance(collection, Subset):
            members = Link(collection, np.arange(len(collection)), collection.offsets)
            self._add_link(f"{prefix}members", members, EVENTS)
            return
        rows = f"{prefix}counts"
        self.add(rows, collection.counts)
        for name in collection.stored_columns:
            self._add_column(f"{prefix}column/{name}", collection[name], rows)
        for name in collection.stored_links:
            self._add_link(f"{prefix}link/{name}", collection.link(name), rows)
        self._add_extra_info(prefix, collection.extra_info, rows)

    def _add_column(self, name: str, data: np.ndarray | Jagged, parent: str) -> None:
        if isinstance(data, Jagged):
            self.add(name, np.diff(data.offsets), parent)
            self.add(f"items/{name}", data.values[data.offsets[0] : data.offsets[-1]], name)
        else:
            self.add(name, data, parent)

    def _add_extra_info(self, prefix: str, extra_info: ExtraInfo, parent: str) -> None:
        for key in extra_info:
            values, present = extra_info.masked(key)
            self.add(f"{prefix}info/{key}", values, parent)
            self.add(f"{prefix}has/{key}", present, parent)

    def _add_link(self, name: str, link: Link, parent: str) -> None:
        """A link is a collection's number, 0 for null, and a position in that one's event."""
        owners, owner_index, owner_rows = link.target.ownership
        numbers, positions = np.zeros((2, len(link.target) + 1), np.int64)
        for index, owner in enumerate(owners):
            self._include(owner, name)
            if owner in self.numbers:
                mine = np.flatnonzero(owner_index == index)
                numbers[mine] = self.numbers[owner]
                positions[mine] = owner.index_in_event[owner_rows[mine]]
                self._catalogue.fallbacks.setdefault(name, self.numbers[owner])
        items = {"owner": numbers[link.rows], "position": positions[link.rows]}
        if link.weights is not None:
            items["weight"] = link.weights
        if link.offsets is not None:
            kept = items["owner"] > 0
            items = {key: values[kept] for key, values in items.items()}
            self.add(name, np.diff(keep_items(link.offsets, kept)), parent)
            parent = name
        for key, values in items.items():
            self.add(f"{key}/{name}", values, parent, fill=int(key == "weight"))
        known = self._catalogue.targets.get(name, [])
        found = np.flatnonzero(np.bincount(items["owner"])).tolist()
        self._catalogue.targets[name] = sorted({*known, *found} - {0})

    def _add_event_data(self) -> None:
        batch = self._batch
        self.add("experiment", np.full(len(batch), batch.experiment))
        self.add("run", np.full(len(batch), batch.run))
        self.add("event", batch.event)
        self.add("weight", batch.weight)
        self._add_extra_info("event/", batch.extra_info, EVENTS)
        for name in batch.parameters:
            owner = owner_of(name)
            if owner not in batch.inputs or (owner in self._named and owner not in batch.written):
                self._add_column(f"parameter/{name}", batch.parameters[name], EVENTS)
