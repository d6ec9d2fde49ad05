"""Where events come from: input files, surveyed before the first event, or a generator."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from billfish.io.base import Reader
from billfish.io.batches import plan_batches
from billfish.io.input_path import InputPath
from billfish.loop.feeds import Feed, Planned
from billfish.steering.settings import Settings
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.record import Record

#: The most that a batch for a check may hold, as its reader counts bytes.
MAX_BATCH_BYTES = 32 << 20
_EVENTS_FOR_KEYS = 100


class Source:
    """The events that a job takes from one input, and the tally of those it has read."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.collections: Mapping[str, type[Record]] = {}
        self.aliases: Mapping[str, str] = {}
        self.unread: Mapping[str, str] = {}
        self.provenance: Mapping[str, Any] = {}
        self.n_entries = 0
        self.n_planned = 0
        #: The lowest and highest planned event number of each (experiment, run).
        self.runs: dict[tuple[int, int], tuple[int, int]] = {}
        self.repeats_numbers = False
        self.events_read = 0
        self.sum_of_weights = 0.0
        self.sum_of_squared_weights = 0.0

    def plan(self) -> Iterator[Planned]:
        """Its batches, whose bounds depend only on the input and the batch size."""
        return iter(())

    def tally(self, weights: np.ndarray, file: InputFile) -> None:
        self.events_read += len(weights)
        # One by one, so that the sums do not depend on the batch size.
        self.sum_of_weights = np.append(self.sum_of_weights, weights).cumsum().item(-1)
        squares = np.append(self.sum_of_squared_weights, weights**2)
        self.sum_of_squared_weights = squares.cumsum().item(-1)
        if file.stretch == 0:
            # A generator or another processor may have filled it in.
            self.file.sample = file.sample

    @staticmethod
    def described(file: InputFile) -> dict[str, Any]:
        """A batch's file as plain data, for `file_from` in another process."""
        return vars(file) | ({"field_source": None} if callable(file.field_source) else {})

    def file_from(self, described: Mapping[str, Any]) -> InputFile:
        return InputFile(**described)


class GeneratedSource(Source):
    """Empty events, numbered from 0, for a generator to fill."""

    def __init__(self, settings: Settings, n_events: int) -> None:
        super().__init__(InputFile(field_source=settings.magnetic_field))
        self._settings = settings
        self._feed = Feed(0, None, n_events, settings.read_options)
        self._numbers = range(settings.skip_events, settings.skip_events + n_events)
        self.n_entries = self.n_planned = n_events
        if n_events:
            self.runs[settings.experiment, settings.run] = self._numbers[0], self._numbers[-1]

    def plan(self) -> Iterator[Planned]:
        settings = self._settings
        for start in range(0, len(self._numbers), settings.batch_size):
            numbers = self._numbers[start : start + settings.batch_size]
            yield Planned(self._feed, numbers, settings.experiment, settings.run)


class BadFile(Source):
    """An input that could not be read. It keeps its place, and so the others their numbers."""

    def __init__(self, name: str, index: int, cause: str) -> None:
        super().__init__(InputFile(index, name))
        self.cause = cause


class FileSource(Source):
    """A file, which is open only while it is surveyed and while it is read."""

    def __init__(
        self, path: InputPath, reader: Reader, entries: range | np.ndarray, settings: Settings
    ) -> None:
        # Not the reader's own, whose field may keep the reader alive.
        super().__init__(InputFile(reader.file.index, reader.file.name, None, reader.file.sample))
        self.feed = Feed(reader.file.index, path, len(reader), settings.read_options)
        self.collections, self.aliases = dict(reader.collections), dict(reader.aliases)
        self.unread = reader.unread
        self.provenance = {
            key: reader.provenance[key]
            for key in ("globaltags", "inputs")
            if key in reader.provenance
        }
        self.n_entries, self.n_planned = len(reader), len(entries)
        span = range(entries[0], entries[-1] + 1) if len(entries) else range(0)
        self._picked = np.asarray(entries) if len(entries) < len(span) else None
        #: For each batch: its first entry, the entry after its last, its experiment and its run.
        self._batches = np.fromiter(
            (
                (each.start, each.stop, reader.experiment[each.start], reader.run[each.start])
                for each in plan_batches(
                    reader, span, settings.batch_size, settings.batch_mib << 20
                )
            ),
            np.dtype((np.int64, 4)),
        )
        self._note_numbers(reader)
        self._keys: dict[bool, set[str]] = {}

    def plan(self) -> Iterator[Planned]:
        for row in self._batches:
            start, stop, experiment, run = row.tolist()
            if self._picked is None:
                yield Planned(self.feed, range(start, stop), experiment, run)
            elif len(picked := self._picked[slice(*np.searchsorted(self._picked, [start, stop]))]):
                entries = range(picked.item(0), picked.item(-1) + 1)
                yield Planned(self.feed, entries, experiment, run, picked)

    def keys(self, on_event: bool) -> set[str]:
        """The ExtraInfo keys of its first events, or of their objects, whatever the job skips."""
        if on_event not in self._keys:
            found = self._keys[on_event] = set()
            with self._reader() as reader:
                first = range(min(len(reader), _EVENTS_FOR_KEYS))
                for batch in map(
                    reader.read, plan_batches(reader, first, len(first), MAX_BATCH_BYTES)
                ):
                    for holder in [batch] if on_event else reachable(batch):
                        found.update(holder.extra_info)
        return self._keys[on_event]

    def file_from(self, described: Mapping[str, Any]) -> InputFile:
        file = super().file_from(described)
        if file.field_source is None and file.stretch == 0:
            file.field_source = self._magnetic_field
        return file

    def _magnetic_field(self) -> float:
        with self._reader() as reader:
            return reader.file.magnetic_field

    def _reader(self) -> contextlib.AbstractContextManager[Reader]:
        still_open = self.feed.surveyed
        if still_open is not None:
            return contextlib.nullcontext(still_open)
        return contextlib.closing(self.feed.open())

    def _note_numbers(self, reader: Reader) -> None:
        """Batch by batch, since copies of a whole file's numbers would set the job's memory."""
        rising = True
        for planned in self.plan():
            events, run = _event_numbers(reader, planned), (planned.experiment, planned.run)
            low, high = self.runs.get(run, (events.item(0), events.item(0)))
            follows = run not in self.runs or high < events[0]
            rising = rising and follows and bool((events[1:] > events[:-1]).all())
            self.runs[run] = min(low, events.min().item()), max(high, events.max().item())
        if not rising:
            of_run: dict[tuple[int, int], list[np.ndarray]] = {run: [] for run in self.runs}
            for planned in self.plan():
                of_run[planned.experiment, planned.run].append(_event_numbers(reader, planned))
            ordered = (np.sort(np.concatenate(parts)) for parts in of_run.values())
            self.repeats_numbers = any((each[1:] == each[:-1]).any() for each in ordered)


def _event_numbers(reader: Reader, planned: Planned) -> np.ndarray:
    entries, picked = planned.entries, planned.picked
    return reader.event[slice(entries.start, entries.stop) if picked is None else picked]


def reachable(batch: Batch) -> set[Collection]:
    """The owners of all objects, with those that were shadowed but are still linked."""
    found: set[Collection] = set()
    pending = [batch[name] for name in batch.names]
    while pending:
        new = set(pending.pop().ownership[0]) - found
        found |= new
        pending += [link.target for owner in new for link in owner.stored_links.values()]
    return found
