"""Where events come from: input files, surveyed before the first event, or a generator."""

import contextlib
import logging
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.batches import plan_batches
from billfish.io.formats import open_reader
from billfish.loop.choice import Choice
from billfish.loop.paths import input_paths
from billfish.steering.job import Job
from billfish.steering.settings import Settings
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.record import Record

#: The most that a batch may hold, as its reader counts bytes.
MAX_BATCH_BYTES = 32 << 20
_EVENTS_FOR_KEYS = 100

_log = logging.getLogger(__name__)


class Source(ABC):
    """The events that a job takes from one input, and the tally of those it has read."""

    def __init__(self, file: InputFile) -> None:
        self.file = file
        self.collections: Mapping[str, type[Record]] = {}
        self.aliases: Mapping[str, str] = {}
        self.provenance: Mapping[str, Any] = {}
        self.n_entries = 0
        self.n_planned = 0
        #: The lowest and highest planned event number of each (experiment, run).
        self.runs: dict[tuple[int, int], tuple[int, int]] = {}
        self.repeats_numbers = False
        self.events_read = 0
        self.sum_of_weights = 0.0
        self.sum_of_squared_weights = 0.0

    @abstractmethod
    def batches(self) -> Generator[Batch, None, None]:
        """Events that were not picked come as inactive ones."""

    def tally(self, weights: np.ndarray) -> None:
        self.events_read += len(weights)
        # One by one, so that the sums do not depend on the batch size.
        self.sum_of_weights = np.append(self.sum_of_weights, weights).cumsum().item(-1)
        squares = np.append(self.sum_of_squared_weights, weights**2)
        self.sum_of_squared_weights = squares.cumsum().item(-1)


class GeneratedSource(Source):
    """Empty events, numbered from 0, for a generator to fill."""

    def __init__(self, settings: Settings, n_events: int) -> None:
        super().__init__(InputFile(field_source=settings.magnetic_field))
        self._settings = settings
        self._numbers = range(settings.skip_events, settings.skip_events + n_events)
        self.n_entries = self.n_planned = n_events
        if n_events:
            self.runs[settings.experiment, settings.run] = self._numbers[0], self._numbers[-1]

    def batches(self) -> Generator[Batch, None, None]:
        experiment, run = self._settings.experiment, self._settings.run
        size = self._settings.batch_size
        for start in self._numbers[::size]:
            numbers = np.arange(start, min(start + size, self._numbers.stop))
            yield Batch(numbers, experiment=experiment, run=run, entry=numbers, file=self.file)


class BadFile(Source):
    """An input that could not be opened. It keeps its place, and so the others their numbers."""

    def __init__(self, path: Path, index: int, cause: str) -> None:
        super().__init__(InputFile(index, str(path)))
        self.cause = cause

    def batches(self) -> Generator[Batch, None, None]:
        yield from ()


class FileSource(Source):
    """A file, which is open only while it is surveyed and while it is read."""

    def __init__(self, path: Path, reader: Reader, entries: np.ndarray, settings: Settings) -> None:
        # Not the reader's own, whose field may keep the reader alive.
        super().__init__(InputFile(reader.file.index, reader.file.name, None, reader.file.sample))
        self.path = path
        self._settings = settings
        self.collections, self.aliases = dict(reader.collections), dict(reader.aliases)
        self.provenance = {
            key: reader.provenance[key]
            for key in ("globaltags", "inputs")
            if key in reader.provenance
        }
        self.n_entries, self.n_planned = len(reader), len(entries)
        self._span = range(entries[0], entries[-1] + 1) if len(entries) else range(0)
        self._picked = entries if len(entries) < len(self._span) else None
        self._note_numbers(reader, entries)
        self._keys: dict[bool, set[str]] = {}
        #: The first file to be read stays open from its survey.
        self.reader: Reader | None = None

    def batches(self) -> Generator[Batch, None, None]:
        if not self.n_planned:
            return
        with contextlib.closing(self.reader or self._open()) as reader:
            self.reader = None
            size = self._settings.batch_size
            for entries in plan_batches(reader, self._span, size, MAX_BATCH_BYTES):
                if self._picked is None:
                    yield reader.read(entries)
                    continue
                first, last = np.searchsorted(self._picked, [entries.start, entries.stop])
                if len(picked := self._picked[first:last]):
                    batch = reader.read(range(picked.item(0), picked.item(-1) + 1))
                    batch.skip(~np.isin(batch.entry, picked))
                    yield batch

    def keys(self, on_event: bool) -> set[str]:
        """The ExtraInfo keys of its first events, or of their objects, whatever the job skips."""
        if on_event not in self._keys:
            found = self._keys[on_event] = set()
            with contextlib.closing(self._open()) as reader:
                first = range(min(len(reader), _EVENTS_FOR_KEYS))
                for batch in map(
                    reader.read, plan_batches(reader, first, len(first), MAX_BATCH_BYTES)
                ):
                    for holder in [batch] if on_event else _reachable(batch):
                        found.update(holder.extra_info)
        return self._keys[on_event]

    def _open(self) -> Reader:
        reader = open_reader(self.path, self.file.index, self._settings.magnetic_field)
        if len(reader) != self.n_entries:
            reader.close()
            raise BillfishError(f"{self.path}: the file has changed since the job started.")
        return reader

    def _note_numbers(self, reader: Reader, entries: np.ndarray) -> None:
        numbers = np.column_stack([reader.experiment, reader.run, reader.event])[entries]
        numbers = numbers[np.lexsort(numbers.T[::-1])]
        steps = np.diff(numbers, axis=0) != 0
        self.repeats_numbers = not steps.any(axis=1).all()
        for rows in np.split(numbers, np.flatnonzero(steps[:, :2].any(axis=1)) + 1):
            if len(rows):
                self.runs[rows.item(0, 0), rows.item(0, 1)] = rows.item(0, 2), rows.item(-1, 2)


def open_sources(job: Job, paths: list[Path], resources: contextlib.ExitStack) -> Sequence[Source]:
    """The job's files, or its generated events. `resources` closes what is left open."""
    generators = [step.processor.name for step in job.steps if step.processor.generates]
    if paths and generators:
        raise job.root.place_of("input").error(
            f"{generators[0]} makes events, so it takes no input."
        )
    if not paths and not generators:
        raise BillfishError(f"{job.root.place.source}: no input. Give -i FILE, or the key input:.")
    return _survey(job, paths, resources) if paths else [_generated(job)]


def sources_to_check(
    job: Job, with_files: bool, resources: contextlib.ExitStack
) -> Sequence[Source]:
    """The sources for `billfish check`, which opens files only if asked."""
    if with_files:
        return open_sources(job, input_paths(job)[0], resources)
    Choice(job)  # checks the picks
    generates = any(step.processor.generates for step in job.steps)
    return [GeneratedSource(job.settings, 1)] if generates else []


def _survey(job: Job, paths: list[Path], resources: contextlib.ExitStack) -> list[Source]:
    """Open every file once, to check it and to choose its events."""
    settings, choice = job.settings, Choice(job)
    sources: list[Source] = []
    loaded: set[type] = set()
    for index, path in enumerate(paths):
        try:
            reader = open_reader(path, index, settings.magnetic_field)
        except BillfishError as error:
            if not settings.skip_bad_inputs:
                raise
            _log.warning("Leaving out %s", error)
            sources.append(BadFile(path, index, str(error)))
            continue
        with contextlib.ExitStack() as this_file:
            this_file.callback(reader.close)
            sources.append(source := FileSource(path, reader, choice.entries(reader), settings))
            if source.n_planned and not loaded:
                source.reader = reader
                this_file.pop_all()
                resources.callback(_close_unread, source)
            if source.n_planned and type(reader) not in loaded:
                loaded.add(type(reader))
                reader.load_kernels()
    if all(isinstance(source, BadFile) for source in sources):
        raise BillfishError(f"none of the {len(paths)} inputs can be read.")
    if repeated := len(paths) - len({path.resolve() for path in paths}):
        _log.warning("%d of the inputs repeat an earlier one, and are read again.", repeated)
    choice.warn_of_surprises()
    return sources


def _generated(job: Job) -> GeneratedSource:
    settings, place = job.settings, job.root.place
    if settings.max_events is None:
        raise BillfishError(f"{place.source}: say how many events to make, with -n or max_events:.")
    if settings.pick_events:
        raise job.root.place_of("pick_events").error(
            "generated events cannot be picked. Choose a range with --skip and -n."
        )
    return GeneratedSource(settings, settings.max_events)


def _reachable(batch: Batch) -> set[Collection]:
    """The owners of all objects, with those that were shadowed but are still linked."""
    found: set[Collection] = set()
    pending = [batch[name] for name in batch.names]
    while pending:
        new = set(pending.pop().ownership[0]) - found
        found |= new
        pending += [link.target for owner in new for link in owner.stored_links.values()]
    return found


def _close_unread(source: FileSource) -> None:
    if source.reader is not None:
        source.reader.close()
