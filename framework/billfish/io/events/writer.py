"""The writer of event files."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.io.base import Part
from billfish.io.events.catalogue import Catalogue
from billfish.io.events.encoder import EventsEncoder
from billfish.io.events.pages import PageWriter
from billfish.io.events.streams import Chunk, Window, packed_array, store_array
from billfish.io.keep import KeepRules
from billfish.io.output_path import OutputPath
from billfish.io.root.writer import TablesWriter

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

#: Small batches are gathered into chunks of this size, so that reading does not depend on them.
_CHUNK_BYTES = 8 << 20
_BYTES_PER_ARRAY = 200


class EventsWriter(TablesWriter):
    def __init__(
        self,
        path: OutputPath,
        tables: Mapping[str, "TableSpec"],
        aliases: Mapping[str, str],
        keep: Sequence[str],
    ) -> None:
        encoder = EventsEncoder(tables, aliases, KeepRules(keep))
        super().__init__(path, tables, aliases)
        self.encoder = encoder
        self._pages = PageWriter(self._root)
        self._catalogue = Catalogue()
        #: For each stretch of events from one input: what the manifest says of it.
        self._sources: list[dict[str, Any]] = []
        self._last_source: dict[str, Any] | None = None
        self._chunks: list[dict[str, Any]] = []
        self._pending: list[tuple[Chunk, range]] = []
        self._pending_bytes = 0

    def append(self, part: Part) -> None:
        super().append(part)
        arrays, numbers = self._catalogue.admit(part)
        self._note_source(part, numbers)
        with self.path.explained():
            if part["packed"]:
                self._write_pending()
                self._write_chunk(arrays, part["events"])
            elif part["events"]:
                chunk = Chunk(self._catalogue.streams, arrays)
                self._pending.append((chunk, range(part["events"])))
                self._pending_bytes += sum(a.nbytes + _BYTES_PER_ARRAY for a in arrays.values())
            if self._pending_bytes >= _CHUNK_BYTES:
                self._write_pending()

    def _note_source(self, part: Part, numbers: Sequence[int]) -> None:
        given = dict(part["source"])
        sample = given.pop("sample")
        if given != self._last_source:
            self._last_source = given
            self._sources.append({"name": given["name"], "events": 0})
        source = self._sources[-1]
        source |= {"magnetic_field": given["magnetic_field"], "sample": sample}
        source["events"] += part["events"]
        source.setdefault("aliases", {}).update(part["aliases"])
        parameters = source.setdefault("parameters", {})
        for number, collection in zip(numbers, part["collections"], strict=True):
            if collection["parameters"]:
                parameters.setdefault(number, collection["parameters"])

    def _write_pending(self) -> None:
        if self._pending:
            window = Window(self._catalogue.streams, self._pending)
            names = dict.fromkeys(name for chunk, _ in self._pending for name in chunk.arrays)
            self._write_chunk({name: packed_array(window[name]) for name in names}, window.n_events)
            self._pending, self._pending_bytes = [], 0

    def _write_chunk(self, arrays: Mapping[str, Any], n_events: int) -> None:
        entries = {
            name: store_array(self._pages, packed_array(a) if isinstance(a, np.ndarray) else a)
            for name, a in arrays.items()
        }
        self._chunks.append({"events": n_events, "page": self._pages.add_json(entries)})
        self._pages.flush()

    def _finish(self) -> dict[str, Any]:
        self._write_pending()
        manifest = self._catalogue.manifest() | {"sources": self._sources, "chunks": self._chunks}
        page = self._pages.add_json(manifest)
        self._pages.flush()
        return super()._finish() | {"format": "events", "manifest": page}
