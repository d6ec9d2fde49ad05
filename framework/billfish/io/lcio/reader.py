"""The reader of LCIO files."""

import logging
from collections.abc import Callable, Mapping
from functools import cache, partial

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.field import checked_field, inferred_field
from billfish.io.input_path import InputPath
from billfish.io.lcio import own_forms
from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.conventions import sample_of
from billfish.io.lcio.decoder import Decoder
from billfish.io.lcio.index import FileIndex
from billfish.io.lcio.parameters import parameters_of
from billfish.io.lcio.records import Records
from billfish.io.lcio.salvage import salvaged
from billfish.io.lcio.survey import Survey
from billfish.io.merging import aliases_in_batch
from billfish.io.options import ReadOptions
from billfish.io.parameters import prefixed
from billfish.io.stopwatch import decodes
from billfish.store.batch import Batch, InputFile
from billfish.store.jagged import Jagged
from billfish.store.lazy import Deferred
from billfish.store.types import Particle

_log = logging.getLogger(__name__)

Parameters = dict[str, Callable[[], Jagged]]


class LcioReader(Reader):
    format = "LCIO"

    def __init__(self, path: InputPath, index: int, options: ReadOptions) -> None:
        self._path = path
        records = Records(path)
        if records.damage and not options.salvage:
            raise records.damage
        self._index = salvaged(records) if options.salvage else FileIndex(records)
        self._survey = Survey(self._index)
        self._note_unread()
        self.collections = self._survey.collections
        self.unread = dict.fromkeys(self._index.lcio_types.keys() - self.collections, ".slcio")
        self.aliases = self._survey.aliases
        self.provenance = records.provenance()
        self.run, self.event, self.size = self._index.run, self._index.event, self._index.size
        self.experiment = self._index.experiment
        first = parameters_of(self._index.headers(range(min(1, len(self)))))
        self._first_parameters = {key: values().values.tolist() for key, values in first.items()}
        self._inferred_field = cache(self._infer_field)
        sample = sample_of(self._first_parameters)
        self.file = InputFile(index, str(path), self._required_field, sample)
        if options.magnetic_field is not None:
            found = self._inferred_field()
            self.file.field_source = checked_field(str(path), options.magnetic_field, found)

    def load_kernels(self) -> None:
        self._index.headers(range(0))

    def read(self, entries: range) -> Batch:
        decoder = Decoder(self._survey, entries)
        window = slice(entries.start, entries.stop)
        batch = self._batch(
            entries,
            decoder.all_collections(),
            weight=self._index.weight[window],
            aliases=self._aliases_in(decoder),
        )
        batch.origin = decoder
        batch.parameters = Deferred(partial(self._parameters, decoder, entries))
        return batch

    def close(self) -> None:
        """No file stays open between reads."""

    def _aliases_in(self, decoder: Decoder) -> Mapping[str, str]:
        """Where productions are mixed, the first event lacks some main collections."""
        first, kinds = self._index.first_entry, {self.collections[n] for n in self.aliases.values()}
        if not any(first[name] and kind in kinds for name, kind in self.collections.items()):
            return self.aliases
        return aliases_in_batch(self.aliases, self.collections, decoder.collection)

    def _infer_field(self) -> float | None:
        match self._first_parameters.get(own_forms.MAGNETIC_FIELD):
            case [float(stated)] if 0 < abs(stated) < np.inf:
                return float(f"{stated:.7g}")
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

    def _note_unread(self) -> None:
        found = sorted(self._index.lcio_types.items())
        if unread := [f"{name} ({kind})" for name, kind in found if name not in self._index.types]:
            _log.warning(
                "%s: leaving out collections of types that billfish does not read, "
                "though an LCIO output keeps them: %s",
                self._path,
                ", ".join(map(repr, unread)),
            )

    @decodes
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
        runs = self._index.runs(needed)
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
