"""The reader of LCIO files."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.field import checked_field, inferred_field
from billfish.io.input_path import InputPath
from billfish.io.lcio import layouts
from billfish.io.lcio.blocks import Blocks, Fields
from billfish.io.lcio.conventions import sample_of
from billfish.io.lcio.decoder import Decoder
from billfish.io.lcio.index import FileIndex
from billfish.io.lcio.parameters import parameters_of
from billfish.io.lcio.survey import Survey
from billfish.io.parameters import prefixed
from billfish.store.batch import Batch, InputFile
from billfish.store.jagged import Jagged
from billfish.store.lazy import Deferred
from billfish.store.types import Particle

Parameters = dict[str, Callable[[], Jagged]]


class LcioReader(Reader):
    format = "LCIO"

    def __init__(self, path: InputPath, index: int, magnetic_field: float | None) -> None:
        self._path = path
        self._index = FileIndex(path)
        self._survey = Survey(self._index)
        self.collections = self._index.types
        self.aliases = self._survey.aliases
        self.provenance = {}
        self.run, self.event, self.size = self._index.run, self._index.event, self._index.size
        self.experiment = np.zeros(len(self.event), np.int64)
        self._inferred_field = cache(self._infer_field)
        self.file = InputFile(index, str(path), self._required_field, self._sample())
        if magnetic_field is not None:
            found = self._inferred_field()
            self.file.field_source = checked_field(str(path), magnetic_field, found)

    def load_kernels(self) -> None:
        self._index.headers(range(0))

    def read(self, entries: range) -> Batch:
        decoder = Decoder(self._survey, entries)
        window = slice(entries.start, entries.stop)
        batch = Batch(
            self.event[window],
            decoder.all_collections(),
            run=self.run.item(entries.start) if entries else 0,
            entry=np.arange(entries.start, entries.stop),
            weight=self._index.weight[window],
            file=self.file,
            aliases=self.aliases,
        )
        batch.parameters = Deferred(partial(self._parameters, decoder, entries))
        return batch

    def close(self) -> None:
        """No file stays open between reads."""

    def _infer_field(self) -> float | None:
        name = self.aliases.get("Particles", "")
        if self.collections.get(name) is not Particle or "Tracks" not in self.aliases:
            return None
        return inferred_field(decoder.collection(name) for decoder in self._survey.samples(name))

    def _required_field(self) -> float:
        if (found := self._inferred_field()) is None:
            raise BillfishError(
                f"{self._path}: the magnetic field is unknown, as no charged particle in the file "
                "has a track. Give it in tesla with the steering key magnetic_field."
            )
        return found

    def _sample(self) -> dict[str, Any]:
        stored = parameters_of(self._index.headers(range(min(1, len(self)))))
        return sample_of({key: values().values.tolist() for key, values in stored.items()})

    def _parameters(self, decoder: Decoder, entries: range) -> Parameters:
        headers = self._index.headers(entries)
        header: Parameters = {
            "time": lambda: _one_each(headers.values("time_stamp")),
            "detector": partial(_text, headers, "detector"),
        }
        found = parameters_of(headers) | prefixed("event header", header)
        found |= prefixed("run header", self._run_parameters(entries))
        for name in self.collections:
            found |= prefixed(name, decoder.parameters(name))
        return found

    def _run_parameters(self, entries: range) -> Parameters:
        """For each event, what the last run header before it holds."""
        latest = self._index.run_header[entries.start : entries.stop]
        needed = np.unique(latest[latest >= 0])
        if not len(needed):
            return {}
        blocks = Blocks(self._path, self._index.run_records[needed])
        runs = blocks.parse_headers("RunHeader", layouts.RUN_HEADER)
        stored: Parameters = {
            **parameters_of(runs),
            "detector": partial(_text, runs, "detector"),
            "description": partial(_text, runs, "description"),
            "subdetectors": lambda: Jagged(runs.offsets("subdetectors"), runs.texts("subdetector")),
        }
        rows = np.where(latest >= 0, np.searchsorted(needed, latest), len(needed))

        def spread(values: Callable[[], Jagged]) -> Jagged:
            lists = values()
            with_empty = np.append(lists.offsets, lists.offsets[-1])
            return Jagged(with_empty, lists.values).take(rows)

        return {key: partial(spread, values) for key, values in stored.items()}


def _one_each(values: np.ndarray) -> Jagged:
    return Jagged(np.arange(len(values) + 1), values)


def _text(fields: Fields, name: str) -> Jagged:
    return _one_each(fields.texts(name))
