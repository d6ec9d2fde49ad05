"""The writer of event files."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.events.encoder import Catalogue, Encoder
from billfish.io.events.pages import PageWriter
from billfish.io.events.streams import Chunk, Window, store_array
from billfish.io.keep import KeepRules
from billfish.io.output_path import OutputPath
from billfish.io.root.writer import TablesWriter
from billfish.store.batch import Batch, InputFile

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

#: Small batches are gathered into chunks of this size, so that reading does not depend on them.
_CHUNK_BYTES = 8 << 20
_BYTES_PER_ARRAY = 200


@dataclass
class _Source:
    """Consecutive events that came from one input."""

    file: InputFile
    input_aliases: Mapping[str, str]
    #: Those that lead to a collection of this file.
    aliases: dict[str, str] = field(default_factory=dict)
    parameters: dict[int, dict[str, list[Any]]] = field(default_factory=dict)
    events: int = 0


class EventsWriter(TablesWriter):
    def __init__(
        self,
        path: OutputPath,
        tables: Mapping[str, "TableSpec"],
        aliases: Mapping[str, str],
        keep: Sequence[str],
    ) -> None:
        self._rules = KeepRules(keep)
        super().__init__(path, tables, aliases)
        self._pages = PageWriter(self._root)
        self._catalogue = Catalogue()
        self._sources: list[_Source] = []
        self._chunks: list[dict[str, Any]] = []
        self._pending: list[tuple[Chunk, range]] = []
        self._pending_bytes = 0

    def write(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None = None) -> None:
        super().write(batch, return_values)
        encoder = Encoder(batch, self._rules, self._catalogue)
        encoder.add("size", self._sizes(Chunk(self._catalogue.streams, encoder.arrays), len(batch)))
        self._note_source(batch, encoder)
        if len(batch):
            chunk = Chunk(self._catalogue.streams, encoder.arrays)
            self._pending.append((chunk, range(len(batch))))
            self._pending_bytes += sum(a.nbytes + _BYTES_PER_ARRAY for a in encoder.arrays.values())
        if self._pending_bytes >= _CHUNK_BYTES:
            with self._path.explained():
                self._write_chunk()

    def _sizes(self, chunk: Chunk, n_events: int) -> np.ndarray:
        """The bytes that each event's objects take in memory."""
        item_bytes: dict[str, int] = {}
        for name in chunk.arrays:
            stream = self._catalogue.streams[name]
            size = np.dtype((stream.dtype, tuple(stream.shape))).itemsize
            item_bytes[stream.parent] = item_bytes.get(stream.parent, 0) + size
        events = np.arange(n_events + 1)
        return np.sum(
            [np.diff(chunk.bounds(p, events)) * size for p, size in item_bytes.items()], 0
        )

    def _note_source(self, batch: Batch, encoder: Encoder) -> None:
        last = self._sources[-1] if self._sources else None
        if last is None or last.file is not batch.file:
            # An unknown field stays unknown, and is an error only for whoever needs it.
            with suppress(BillfishError):
                batch.file.magnetic_field  # noqa: B018
        if last is None or (last.file, last.input_aliases) != (batch.file, batch.aliases):
            self._sources.append(_Source(batch.file, batch.aliases))
        source = self._sources[-1]
        source.events += len(batch)
        source.aliases |= encoder.aliases
        for collection, number in encoder.numbers.items():
            if collection.parameters:
                source.parameters.setdefault(number, dict(collection.parameters))

    def _write_chunk(self) -> None:
        window = Window(self._catalogue.streams, self._pending)
        names = dict.fromkeys(name for chunk, _ in self._pending for name in chunk.arrays)
        entries = {name: store_array(self._pages, window[name]) for name in names}
        self._chunks.append({"events": window.n_events, "page": self._pages.add_json(entries)})
        self._pages.flush()
        self._pending, self._pending_bytes = [], 0

    def _finish(self) -> dict[str, Any]:
        if self._pending:
            self._write_chunk()
        catalogue = self._catalogue
        manifest = {
            "streams": {name: asdict(stream) for name, stream in catalogue.streams.items()},
            "collections": catalogue.collections,
            "targets": {
                link: found or ([catalogue.fallbacks[link]] if link in catalogue.fallbacks else [])
                for link, found in catalogue.targets.items()
            },
            "sources": [_described(source) for source in self._sources],
            "chunks": self._chunks,
        }
        page = self._pages.add_json(manifest)
        self._pages.flush()
        return super()._finish() | {"format": "events", "manifest": page}


def _described(source: _Source) -> dict[str, Any]:
    found = source.file.field_source
    return {
        "name": source.file.name,
        "events": source.events,
        "magnetic_field": None if callable(found) else found,
        "sample": source.file.sample,
        "aliases": source.aliases,
        "parameters": source.parameters,
    }
