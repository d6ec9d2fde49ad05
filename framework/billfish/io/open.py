"""`bf.open`: the events of a file, for notebooks and scripts."""

import gc
import operator
import os
import time
from collections.abc import Iterator, Mapping
from typing import Any, Self, overload

from billfish.io.base import Reader
from billfish.io.batches import plan_batches
from billfish.io.formats import open_reader
from billfish.io.options import ReadOptions
from billfish.io.tables.column_map import column_map
from billfish.store.batch import Batch
from billfish.store.event import Event
from billfish.store.record import Record

_BATCH_BYTES = 32 << 20
#: Links make reference cycles, and Python, which counts objects and not bytes, would let them pile.
#: The second is for readers so quick that collecting would take over a twentieth of their time.
_BYTES_BETWEEN_COLLECTIONS = 64 << 20, 256 << 20
#: About what a collection takes, until one has been timed, s.
_COLLECTION_SECONDS = 0.05
#: Indexing reads so many events at a time, since their neighbours are often wanted next.
_INDEXED_EVENTS = 100


class EventFile:
    """A sequence of events, read as they are needed."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._indexed: tuple[range, Batch] | None = None
        self._bytes_read = 0
        self._next_collection = time.thread_time() + 20 * _COLLECTION_SECONDS
        self.name = self._reader.file.name
        self.format = self._reader.format
        #: The type of every collection that any event has.
        self.collections: Mapping[str, type[Record]] = self._reader.collections
        #: The file's own names for Particles, Tracks, MCParticles and TruthLinks.
        self.aliases = self._reader.aliases
        #: Cross-section (fb), process, energy and polarisation, where the file gives them.
        self.sample = self._reader.file.sample
        #: The steering, version and payloads that made it; empty for other programs' files.
        self.provenance = self._reader.provenance

    @property
    def magnetic_field(self) -> float:
        """Bz in tesla."""
        return self._reader.file.magnetic_field

    @property
    def runs(self) -> dict[tuple[int, int], int]:
        """The number of events in each (experiment, run)."""
        reader, counts = self._reader, dict[tuple[int, int], int]()
        starts = [0, *reader.breaks().tolist()] if len(self) else []
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            run = reader.experiment.item(start), reader.run.item(start)
            counts[run] = counts.get(run, 0) + stop - start
        return counts

    def batches(self, size: int = 1000, start: int = 0, stop: int | None = None) -> Iterator[Batch]:
        """The entries from `start` to `stop`, in batches of at most `size` events of one run."""
        if size < 1:
            raise ValueError(f"a batch holds at least one event, not {size}")
        entries = range(len(self))[start:stop]
        return map(self._read, plan_batches(self._reader, entries, size, _BATCH_BYTES))

    def __len__(self) -> int:
        return len(self._reader)

    def __iter__(self) -> Iterator[Event]:
        return (event for batch in self.batches() for event in batch.events())

    @overload
    def __getitem__(self, entry: int) -> Event: ...

    @overload
    def __getitem__(self, entry: slice) -> list[Event]: ...

    def __getitem__(self, entry: int | slice) -> Event | list[Event]:
        if isinstance(entry, slice):
            return [self[each] for each in range(len(self))[entry]]
        if not -len(self) <= operator.index(entry) < len(self):
            raise IndexError(f"{self.name} has {len(self)} events, and so no entry {entry}")
        entry = operator.index(entry) % len(self)
        if self._indexed is None or entry not in self._indexed[0]:
            start = entry - entry % _INDEXED_EVENTS
            nearby = range(start, start + _INDEXED_EVENTS)
            pieces = plan_batches(self._reader, nearby, _INDEXED_EVENTS, _BATCH_BYTES)
            entries = next(piece for piece in pieces if entry in piece)
            self._indexed = entries, self._read(entries)
        return Event(self._indexed[1], entry - self._indexed[0].start)

    def close(self) -> None:
        self._indexed = None
        self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        names = ", ".join(self.collections) or "no collections"
        return f"<EventFile {self.name!r} ({self.format}): {len(self)} events with {names}>"

    def _read(self, entries: range) -> Batch:
        start, (fewest, most) = time.thread_time(), _BYTES_BETWEEN_COLLECTIONS
        if self._bytes_read >= (fewest if start >= self._next_collection else most):
            gc.collect()
            self._bytes_read = 0
            self._next_collection = start + 20 * (time.thread_time() - start)
        self._bytes_read += int(self._reader.size[entries.start : entries.stop].sum())
        return self._reader.read(entries)


def open(
    path: str | os.PathLike[str],
    magnetic_field: float | None = None,
    *,
    columns: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    salvage: bool = False,
) -> EventFile:
    """Open a file of events. The options are the steering keys of the same names."""
    given = None if columns is None else column_map(columns)
    return EventFile(open_reader(path, 0, ReadOptions(magnetic_field, given, salvage)))
