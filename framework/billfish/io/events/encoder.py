"""From a batch to streams."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Part
from billfish.io.events.catalogue import holds_numbers
from billfish.io.events.schema import described
from billfish.io.events.streams import EVENTS, Chunk, Stream, narrowed, packed_array
from billfish.io.keep import KeepRules
from billfish.io.parameters import owner_of
from billfish.io.table_encoder import TableEncoder
from billfish.store.batch import Batch
from billfish.store.collection import Collection, Subset
from billfish.store.extra_info import ExtraInfo
from billfish.store.jagged import Jagged, keep_items
from billfish.store.link import Link

#: A batch of this many bytes is a chunk by itself, and is compressed where it is encoded.
_OWN_CHUNK_BYTES = 2 << 20


@dataclass
class EventsEncoder(TableEncoder):
    rules: KeepRules

    def encode(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None) -> Part:
        encoded = _EncodedBatch(batch, self.rules)
        arrays = encoded.arrays
        alone = sum(values.nbytes for values in arrays.values()) >= _OWN_CHUNK_BYTES
        final = [name for name in arrays if alone and not holds_numbers(name)]
        # An unknown field stays unknown, and is an error only for whoever needs it.
        field = None
        with suppress(BillfishError):
            field = batch.file.magnetic_field
        return super().encode(batch, return_values) | {
            "events": len(batch),
            "packed": {name: packed_array(arrays.pop(name)) for name in final},
            "arrays": arrays,
            "streams": encoded.streams,
            "collections": encoded.collections,
            "targets": encoded.targets,
            "fallbacks": encoded.fallbacks,
            "source": {
                "index": batch.file.index,
                "name": batch.file.name,
                "magnetic_field": field,
                "sample": batch.file.sample,
                "stretch": batch.file.stretch,
                "aliases": dict(batch.aliases),
            },
            "aliases": encoded.aliases,
        }


class _EncodedBatch:
    """One batch as `arrays`. It numbers its collections from 1; the catalogue renumbers them."""

    def __init__(self, batch: Batch, rules: KeepRules) -> None:
        self._batch = batch
        self._rules = rules
        self.streams: dict[str, tuple[str, str, tuple[int, ...], Any]] = {}
        self.collections: list[dict[str, Any]] = []
        #: For each link: the collections that it leads into, and one to name where it has no rows.
        self.targets: dict[str, list[int]] = {}
        self.fallbacks: dict[str, int] = {}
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
        self.add("size", self._sizes())
        self.aliases = {a: name for a, name in self.aliases.items() if name in self._named}

    def add(self, name: str, values: np.ndarray, parent: str = EVENTS, fill: Any = 0) -> None:
        if values.dtype.kind in "UT":
            values = values.astype(object)
        if values.dtype.kind in "fc" and fill == 0:
            fill = None
        self.streams[name] = parent, values.dtype.str, values.shape[1:], fill
        # A copy, since a view could keep the whole batch in memory.
        small = narrowed(values)
        self.arrays[name] = small.copy() if small is values else small

    def _sizes(self) -> np.ndarray:
        """The bytes that each event's objects take in memory."""
        streams = {name: Stream(*each) for name, each in self.streams.items()}
        item_bytes: Counter[str] = Counter()
        for stream in streams.values():
            item_bytes[stream.parent] += np.dtype((stream.dtype, tuple(stream.shape))).itemsize
        chunk, events = Chunk(streams, self.arrays), np.arange(len(self._batch) + 1)
        return np.sum([np.diff(chunk.bounds(p, events)) * n for p, n in item_bytes.items()], 0)

    def _number(self, collection: Collection, name: str, route: str | None) -> None:
        """One without a `route` is visible under its name; the others only through links."""
        self._queue.append(collection)
        self.collections.append(
            {
                "name": name,
                "route": route,
                "type": described(collection.type),
                "has_objects": bool(len(collection)) and not isinstance(collection, Subset),
                "parameters": dict(collection.parameters),
            }
        )
        self.numbers[collection] = len(self.collections)

    def _keeps(self, name: str) -> bool:
        return self._rules.keeps(name, *(a for a, real in self.aliases.items() if real == name))

    def _include_named(self, name: str, collection: Collection) -> None:
        if collection in self.numbers:
            collection = collection.select(np.ones(len(collection), bool))
        self._named.add(name)
        self._number(collection, name, None)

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
            self._number(owner, name, route)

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
                self.fallbacks.setdefault(name, self.numbers[owner])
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
        found = np.flatnonzero(np.bincount(items["owner"]))
        self.targets[name] = found[found > 0].tolist()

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
