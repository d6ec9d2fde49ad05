"""The reader of EDM4hep files."""

import logging
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.edm4hep.branches import Branches
from billfish.io.edm4hep.decoder import Decoder
from billfish.io.edm4hep.layout import EVENTS, FIELD, OTHER, Layout
from billfish.io.edm4hep.metadata import frame_parameters
from billfish.io.edm4hep.survey import Survey
from billfish.io.field import agree, checked_field, inferred_field
from billfish.io.lcio.conventions import sample_of
from billfish.io.merging import aliases_in_batch
from billfish.io.options import ReadOptions
from billfish.io.tables.objects import lazy_extra_info
from billfish.io.tables.root_tables import RootFile
from billfish.io.tables.table import Damaged
from billfish.io.tables.values import element
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, offsets_from_counts
from billfish.store.lazy import Deferred

_FB_PER_PB = 1000
#: Searches through a file take so many events at a time.
_STEP = 100

_log = logging.getLogger(__name__)


def edm4hep_layout(file: RootFile) -> Layout | None:
    layout = Layout(file.table(EVENTS)) if EVENTS in file.table_names else None
    return layout if layout and layout.is_edm4hep else None


class Edm4hepReader(Reader):
    format = "EDM4hep"

    def __init__(self, file: RootFile, layout: Layout, index: int, options: ReadOptions) -> None:
        self._path, self._table = file.path, file.table(EVENTS)
        self._header = next(iter(layout.named("EventHeader")), None)
        self.survey = self._salvaged(file, layout) if options.salvage else Survey(file, layout)
        self.collections, self.aliases = self.survey.types, self.survey.aliases
        if self._table.holds_objects:
            self.unread = dict.fromkeys(
                layout.collections.keys() - self.collections, ".edm4hep.root"
            )
        self.provenance = file.provenance()
        self._index_events()
        self._found_field = cache(self._find_field)
        self.file = InputFile(index, str(file.path), self._required_field, self._sample())
        if (given := options.magnetic_field) is not None:
            self.file.field_source = checked_field(str(file.path), given, self._found_field())
        if left_out := layout.named(OTHER):
            _note_left_out(tuple(left_out))

    def load_kernels(self) -> None:
        """This format needs none."""

    def read(self, entries: range) -> Batch:
        decoder, window = Decoder(self.survey, entries), slice(entries.start, entries.stop)
        decoder.weights = self._weight
        keys = self.survey.attached.get(self._header or "", {})
        makers = {key: partial(_first_of_each, decoder, name) for key, name in keys.items()}
        batch = self._batch(
            entries,
            decoder.all_collections(),
            weight=self._weight[window],
            aliases=aliases_in_batch(self.aliases, self.collections, decoder.collection),
            extra_info=lazy_extra_info(
                len(entries), {k: m for k, m in makers.items() if k not in ("experiment", "weight")}
            ),
        )
        batch.parameters = Deferred(partial(self._parameters, entries))
        batch.origin = decoder
        return batch

    def close(self) -> None:
        self._table.release()

    def _salvaged(self, file: RootFile, layout: Layout) -> Survey:
        """Decode everything, and end the file before the first event that fails."""
        done, damage = 0, None
        while True:
            try:
                survey = Survey(file, layout)
                for entries in self._steps(done):
                    _decode_whole(Decoder(survey, entries))
                    frame_parameters(self._table, entries)
                    done = entries.stop
            except Damaged as found:
                if not 0 < found.first_row < self._table.n_rows:
                    raise
                damage, self._table.n_rows = found, found.first_row
            else:
                self._table.note_salvage(damage)
                return survey

    def _steps(self, start: int = 0) -> Iterator[range]:
        stop = self._table.n_rows
        return (range(first, min(first + _STEP, stop)) for first in range(start, stop, _STEP))

    def _index_events(self) -> None:
        n_events = self._table.n_rows
        whole = Branches(self._table, range(n_events))
        attached = self.survey.attached.get(self._header or "", {})

        def numbers(branch: str | None, default: Any) -> np.ndarray:
            if branch is None or branch not in self._table.branches:
                return default
            lists = whole.jagged(branch)
            given = np.diff(lists.offsets) > 0
            default[given] = lists.values[lists.offsets[:-1][given]]
            return default

        self.event = numbers(f"{self._header}.eventNumber", np.arange(n_events))
        # Some generators leave the number unset.
        if n_events > 1 and (self.event == self.event[0]).all() and self.event[0] <= 0:
            self.event = np.arange(n_events)
        self.run = numbers(f"{self._header}.runNumber", np.zeros(n_events, np.int64))
        self.experiment = numbers(attached.get("experiment"), np.zeros(n_events, np.int64))
        stored = numbers(f"{self._header}.weight", np.ones(n_events))
        # Converters leave 0 for no weight. billfish repeats a weight that really is 0.
        self._weight = numbers(attached.get("weight"), np.where(stored == 0, 1.0, stored))
        tops = {
            top
            for name in self.aliases.values()
            for top in (name, *self.survey.stored[name].sides.values())
        }
        usual = (branch for branch in self._table.branches if branch.partition(".")[0] in tops)
        self.size = np.broadcast_to(self._table.bytes_of(usual) // max(n_events, 1), n_events)

    def _find_field(self) -> float | None:
        """The stored field, unless the tracks contradict it."""
        found = None
        if "Particles" in self.aliases and "Tracks" in self.aliases:
            name = self.aliases["Particles"]
            found = inferred_field(Decoder(self.survey, e).collection(name) for e in self._steps())
        if FIELD in self.collections and len(stored := self.survey.first.numbers(FIELD)):
            field = float(f"{stored[0]:.7g}")
            if np.isfinite(field) and (found is None or agree(found, field)):
                return field
        return found

    def _required_field(self) -> float:
        if (found := self._found_field()) is None:
            raise BillfishError(
                f"{self._path}: the magnetic field is unknown, as the file has no {FIELD} and no "
                "charged particle with a track. Give it in tesla with the steering key "
                "magnetic_field."
            )
        return found

    def _sample(self) -> dict[str, Any]:
        first = frame_parameters(self._table, range(min(1, len(self))))
        sample = sample_of(first[0] if first else {})
        for name in self.survey.layout.named("GeneratorEventParameters")[:1]:
            # The last event has the generator's best estimate.
            last = Branches(self._table, range(len(self))[-1:])
            for key, member in (("", "crossSections"), ("_error", "crossSectionErrors")):
                values = last.lists(self.survey.stored[name], member).values
                if len(values) and np.isfinite(values[0]):
                    sample[f"cross_section{key}"] = _FB_PER_PB * float(values[0])
        return sample

    def _parameters(self, entries: range) -> dict[str, Jagged]:
        frames, found = frame_parameters(self._table, entries), {}
        for key in dict.fromkeys(key for frame in frames for key in frame):
            lists = [frame.get(key, []) for frame in frames]
            flat = [value for each in lists for value in each]
            values = np.array(flat, object if any(isinstance(v, str) for v in flat) else None)
            found[key] = Jagged(offsets_from_counts([len(each) for each in lists]), values)
        return found


@cache
def _note_left_out(names: tuple[str, ...]) -> None:
    shown = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
    _log.info("EDM4hep hits and collections of unknown types are not read: %s.", shown)


def _first_of_each(decoder: Decoder, branch: str) -> np.ndarray:
    return element(decoder.jagged(branch), 0)


def _decode_whole(decoder: Decoder) -> None:
    pending: list[Collection] = [make() for make in decoder.all_collections().values()]
    for collection in pending:
        list(collection.stored_columns.values())
        list(collection.extra_info)
        for link in collection.stored_links.values():
            list(link.target.stored_columns.values())
    for name in decoder.survey.layout.named("EventHeader"):
        for leaf in decoder.survey.stored[name].leaves:
            decoder.jagged(f"{name}.{leaf}")
