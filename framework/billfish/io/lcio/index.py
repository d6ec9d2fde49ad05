"""What an LCIO file holds and where, from one pass over its record and event headers."""

import logging
from collections.abc import Iterator

import numpy as np

from billfish.io.batches import split_by_size
from billfish.io.input_path import InputPath
from billfish.io.lcio import layouts
from billfish.io.lcio.blocks import Blocks, Fields
from billfish.io.lcio.parameters import parameters_of
from billfish.io.lcio.records import index_records
from billfish.store.jagged import list_indices
from billfish.store.record import Record

_log = logging.getLogger(__name__)
_SUBSET_SUFFIX = "_References"
_BYTES_AT_ONCE = 4 << 20


class FileIndex:
    """The records of a file, the numbers and weight of each event, and the collections' types."""

    def __init__(self, path: InputPath) -> None:
        self.path = path
        self.run_records, self._header_records, self._event_records = index_records(path)
        n_events = len(self._event_records)
        self.size = self._event_records["size"] + self._header_records["size"]
        #: For each entry, the last run header before it, or -1.
        self.run_header = (
            np.searchsorted(self.run_records["start"], self._header_records["start"]) - 1
        )
        self.run, self.event = np.zeros((2, n_events), np.int64)
        self.weight = np.ones(n_events)
        #: For each collection, the first entry that has it.
        self.first_entry: dict[str, int] = {}
        #: The collections that own their objects in some event.
        self.owning: set[str] = set()
        self._lcio_types: dict[str, str] = {}
        for entries in split_by_size(
            self._header_records["size"], range(n_events), n_events, _BYTES_AT_ONCE
        ):
            self._scan(entries)
        self.types = self._readable_types()

    def __len__(self) -> int:
        return len(self.event)

    def headers(self, entries: range) -> Fields:
        blocks = Blocks(self.path, self._header_records[entries.start : entries.stop])
        return blocks.parse_headers("EventHeader", layouts.EVENT_HEADER)

    def events(self, entries: range) -> Blocks:
        return Blocks(self.path, self._event_records[entries.start : entries.stop])

    def pieces_from(self, start: int) -> Iterator[range]:
        """The entries from `start` on, a few at first, for questions that early events answer."""
        count = 8
        while start < len(self):
            piece = next(split_by_size(self.size, range(start, len(self)), count, _BYTES_AT_ONCE))
            yield piece
            start, count = piece.stop, min(4 * count, len(self))

    def _scan(self, entries: range) -> None:
        headers = self.headers(entries)
        self.run[entries] = headers.values("run")
        self.event[entries] = headers.values("event")
        if stored := parameters_of(headers).get("_weight"):
            weights = stored()
            if weights.values.dtype != object:
                given = np.flatnonzero(np.diff(weights.offsets))
                values = weights.values[weights.offsets[given]]
                # LCIO reads a weight of 0 as unset.
                self.weight[entries.start + given] = np.where(values == 0, 1, values)
        self._note_collections(headers, entries.start)

    def _note_collections(self, headers: Fields, first_entry: int) -> None:
        names, name_index = headers.blocks.distinct_texts(headers.positions("name"))
        types, type_index = headers.blocks.distinct_texts(headers.positions("type"))
        records = list_indices(headers.offsets("collections"))
        for row in np.sort(np.unique(name_index * len(types) + type_index, return_index=True)[1]):
            name, stated = names[name_index[row]], types[type_index[row]]
            lcio_type = stated.removesuffix(_SUBSET_SUFFIX)
            if lcio_type == stated:
                self.owning.add(name)
            self.first_entry.setdefault(name, first_entry + records.item(row))
            if (earlier := self._lcio_types.setdefault(name, lcio_type)) != lcio_type:
                raise headers.blocks.damaged(
                    records[row], f"{name!r} holds {lcio_type} here, but {earlier} before"
                )

    def _readable_types(self) -> dict[str, type[Record]]:
        found = sorted(self._lcio_types.items())
        if unread := [f"{name} ({kind})" for name, kind in found if kind not in layouts.TYPES]:
            _log.warning(
                "%s: leaving out collections of types that billfish does not read: %s",
                self.path,
                ", ".join(map(repr, unread)),
            )
        return {name: layouts.TYPES[kind][0] for name, kind in found if kind in layouts.TYPES}
