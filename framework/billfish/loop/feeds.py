"""How any process gets a planned batch: from a file, or as empty events for a generator."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.formats import open_reader
from billfish.io.input_path import InputPath
from billfish.io.options import ReadOptions
from billfish.store.batch import Batch, InputFile


@dataclass(eq=False)
class Feed:
    """One input of a job; without a `path`, the generated events."""

    index: int
    path: InputPath | None
    n_entries: int
    options: ReadOptions
    #: The reader that surveyed the file, if it is still open. It stays in that process.
    surveyed: Reader | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"surveyed": None}

    def open(self) -> Reader:
        assert self.path is not None
        if (reader := self.surveyed) is not None:
            self.surveyed = None
            return reader
        with _without_notes():
            reader = open_reader(self.path, self.index, self.options)
        if len(reader) != self.n_entries:
            reader.close()
            raise BillfishError(f"{self.path}: the file has changed since the job started.")
        return reader


@dataclass
class Planned:
    """A batch that is yet to be read."""

    feed: Feed
    entries: range
    experiment: int
    run: int
    #: Where only some of the entries are wanted: those. The others come as inactive events.
    picked: np.ndarray | None = None

    @property
    def start(self) -> str:
        return f"{self.entries.start} of {self.feed.path or 'the generated events'}"


class OpenFeed:
    """Reads planned batches, and keeps the latest one's file open."""

    def __init__(self) -> None:
        self._index: int | None = None
        self._reader: Reader | None = None
        self._generated: InputFile | None = None

    def read(self, planned: Planned) -> Batch:
        feed, entries = planned.feed, planned.entries
        if feed.path is None:
            file = self._generated or InputFile(field_source=feed.options.magnetic_field)
            self._generated, numbers = file, np.arange(entries.start, entries.stop)
            experiment, run = planned.experiment, planned.run
            return Batch(numbers, experiment=experiment, run=run, entry=numbers, file=file)
        batch = self.reader(feed).read(entries)
        if planned.picked is not None:
            batch.skip(~np.isin(batch.entry, planned.picked))
        return batch

    def reader(self, feed: Feed) -> Reader:
        if self._reader is None or self._index != feed.index:
            self.close()
            self._reader, self._index = feed.open(), feed.index
        return self._reader

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
            self._reader = None


@contextmanager
def _without_notes() -> Iterator[None]:
    """What a reader has to say of a file, it said when the file was surveyed."""
    logger = logging.getLogger("billfish.io")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)
