"""The reader of event files."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from billfish.io.base import Reader
from billfish.io.events.decoder import Decoder, Manifest
from billfish.io.events.layout import Layout
from billfish.io.events.pages import PageReader
from billfish.io.events.streams import Chunk, Window, stored_chunk
from billfish.io.field import checked_field
from billfish.io.input_path import InputPath
from billfish.io.root import container
from billfish.store.batch import Batch, InputFile
from billfish.store.jagged import offsets_from_counts

_INDEX = ("experiment", "run", "event", "size")


class EventsReader(Reader):
    format = "billfish events"

    def __init__(
        self, path: InputPath, layout: Layout, index: int, magnetic_field: float | None
    ) -> None:
        self.provenance = layout.provenance
        self._pages = PageReader(path, layout.bounds, layout.shifts)
        with container.damage_explained(path):
            stored = self._pages.read_json(layout.manifest)
            self._manifest = Manifest(stored)
            self._chunk_pages = [chunk["page"] for chunk in stored["chunks"]]
            self._chunk_bounds = offsets_from_counts([c["events"] for c in stored["chunks"]])
            # Consecutive reads share a chunk, whose arrays are then unpacked once.
            self._chunk = lru_cache(maxsize=1)(self._read_chunk)
            self._read_index()
        #: The inputs that the events came from, each with its own field, sample and aliases.
        self._sources = [s for s in stored["sources"] if s["events"]] or stored["sources"][:1]
        self._source_bounds = offsets_from_counts([s["events"] for s in self._sources])
        self._files = [_input_file(s, path, index, magnetic_field) for s in self._sources]
        for stretch, file in enumerate(self._files):
            file.stretch = stretch
        self.file = self._files[0] if self._files else InputFile(index, str(path), magnetic_field)
        self.aliases = self._sources[0]["aliases"] if self._sources else {}
        self.collections = {n: self._manifest.types[k] for n, k in self._manifest.visible.items()}

    def breaks(self) -> np.ndarray:
        return np.union1d(super().breaks(), self._source_bounds[1:-1])

    def load_kernels(self) -> None:
        """This format needs none."""

    def read(self, entries: range) -> Batch:
        manifest, window = self._manifest, self._window(entries)
        if not self._sources:
            return Batch([], file=self.file)
        source = int(np.searchsorted(self._source_bounds[1:-1], entries.start, "right"))
        parameters = self._sources[source]["parameters"]
        decoder = Decoder(manifest, window, parameters, self._pages.damaged)
        return Batch(
            self.event[entries.start : entries.stop],
            {name: partial(decoder.collection, n) for name, n in manifest.visible.items()},
            experiment=self.experiment.item(entries.start) if entries else 0,
            run=self.run.item(entries.start) if entries else 0,
            entry=np.arange(entries.start, entries.stop),
            weight=window["weight"],
            file=self._files[source],
            aliases=self._sources[source]["aliases"],
            parameters={n: partial(decoder.lists, f"parameter/{n}") for n in manifest.parameters},
            extra_info=decoder.extra_info("event", len(entries)),
        )

    def close(self) -> None:
        self._chunk.cache_clear()

    def _read_index(self) -> None:
        """In the small types that it is stored in, since a job holds it for the whole file."""
        parts: dict[str, list[np.ndarray]] = {name: [np.empty(0, np.int8)] for name in _INDEX}
        for number, length in enumerate(np.diff(self._chunk_bounds)):
            arrays = self._chunk(number).arrays
            for name, found in parts.items():
                found.append(arrays[name].reshape(length))
        index = (np.concatenate(parts.pop(name)) for name in _INDEX)
        self.experiment, self.run, self.event, self.size = index

    def _read_chunk(self, number: int) -> Chunk:
        entries = self._pages.read_json(self._chunk_pages[number])
        return stored_chunk(self._pages, self._manifest.streams, entries)

    def _window(self, entries: range) -> Window:
        bounds, parts = self._chunk_bounds, []
        first = int(np.searchsorted(bounds, entries.start, "right")) - 1
        for number in range(first, int(np.searchsorted(bounds[:-1], entries.stop))):
            start, stop = bounds[number : number + 2].tolist()
            events = range(max(entries.start, start) - start, min(entries.stop, stop) - start)
            parts.append((self._chunk(number), events))
        return Window(self._manifest.streams, parts)


def _input_file(
    source: Mapping[str, Any], path: InputPath, index: int, given: float | None
) -> InputFile:
    stored = source["magnetic_field"]
    field = stored if given is None else checked_field(str(path), given, stored)
    return InputFile(index, str(path), field, source["sample"])
