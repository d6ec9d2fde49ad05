"""What an LCIO file holds and where, from one pass over its record and event headers."""

from collections.abc import Iterator

import numpy as np

from billfish.io.batches import split_by_size
from billfish.io.lcio import layouts, own_forms
from billfish.io.lcio.blocks import Blocks, Fields
from billfish.io.lcio.parameters import parameters_of
from billfish.io.lcio.records import Records
from billfish.store.jagged import list_indices
from billfish.store.record import Record
from billfish.store.types import FloatVector, Particle

_BYTES_AT_ONCE = 4 << 20
#: Stands for the type of a name that changes its type from event to event, and so is not read.
_SEVERAL = "several types"

#: Some entries of a file, in rising order.
Entries = range | np.ndarray


class FileIndex:
    """The numbers and weight of each event, and the collections' types."""

    def __init__(self, records: Records) -> None:
        self.records = records
        n_events = len(records.events)
        self.size = records.events["size"] + records.headers["size"]
        #: For each entry, the last run header before it, or -1.
        self.run_header = np.searchsorted(records.runs["start"], records.headers["start"]) - 1
        self.experiment, self.run, self.event = np.zeros((3, n_events), np.int64)
        self.weight = np.ones(n_events)
        #: For each collection, the first entry that has it.
        self.first_entry: dict[str, int] = {}
        #: The collections that own their objects in some event.
        self.owning: set[str] = set()
        #: And those that are subsets in some event.
        self.subsets: set[str] = set()
        #: LCIO's name for the type of every collection, whether we read it or not.
        self.lcio_types: dict[str, str] = {}
        for entries in split_by_size(
            records.headers["size"], range(n_events), n_events, _BYTES_AT_ONCE
        ):
            self._scan(entries)
        self.types: dict[str, type[Record]] = {
            name: layouts.TYPES[kind][0]
            for name, kind in sorted(self.lcio_types.items())
            if kind in layouts.TYPES
        }
        #: For a collection, the vectors that hold its ExtraInfo and are no collection to us.
        self.extra_info = {
            owner: name
            for owner in self.types
            if self.types.get(name := owner + own_forms.EXTRA_INFO_SUFFIX) is FloatVector
        }

    def __len__(self) -> int:
        return len(self.event)

    def headers(self, entries: Entries) -> Fields:
        blocks = Blocks(self.records, self.records.headers[_as_index(entries)])
        return blocks.parse_headers("EventHeader", layouts.EVENT_HEADER)

    def events(self, entries: Entries) -> Blocks:
        return Blocks(self.records, self.records.events[_as_index(entries)])

    def runs(self, chosen: np.ndarray) -> Fields:
        blocks = Blocks(self.records, self.records.runs[chosen])
        return blocks.parse_headers("RunHeader", layouts.RUN_HEADER)

    def fields(self, blocks: Blocks, name: str) -> Fields:
        kind = self.types[name]
        # Particles had another layout before 1.3, which was never released.
        oldest = layouts.version(1, 3) if kind is Particle else layouts.version(0, 8)
        return blocks.parse(name, layouts.LAYOUTS[kind], oldest)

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
        parameters = parameters_of(headers)
        for key, column in (("_weight", self.weight), (own_forms.EXPERIMENT, self.experiment)):
            if key in parameters and np.can_cast(
                (stored := parameters[key]()).values.dtype, column.dtype
            ):
                given = np.flatnonzero(np.diff(stored.offsets))
                column[entries.start + given] = stored.values[stored.offsets[given]]
        # LCIO reads a weight of 0 as unset.
        self.weight[entries] = np.where(self.weight[entries] == 0, 1, self.weight[entries])
        self._note_collections(headers, entries.start)

    def _note_collections(self, headers: Fields, first_entry: int) -> None:
        names, name_index = headers.blocks.distinct_texts(headers.positions("name"))
        types, type_index = headers.blocks.distinct_texts(headers.positions("type"))
        records = list_indices(headers.offsets("collections"))
        for row in np.sort(np.unique(name_index * len(types) + type_index, return_index=True)[1]):
            name, stated = names[name_index[row]], types[type_index[row]]
            lcio_type = stated.removesuffix(layouts.SUBSET_SUFFIX)
            (self.owning if lcio_type == stated else self.subsets).add(name)
            self.first_entry.setdefault(name, first_entry + records.item(row))
            earlier = self.lcio_types.setdefault(name, lcio_type)
            if earlier != lcio_type:
                self.lcio_types[name] = _SEVERAL


def _as_index(entries: Entries) -> slice | np.ndarray:
    return slice(entries.start, entries.stop) if isinstance(entries, range) else entries
