"""What the event loop asks of a reader and of a writer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.store.batch import Batch, InputFile
from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.io.output_path import OutputPath


class Reader(ABC):
    """One open input. Opening checks its structure and indexes its events, but decodes none."""

    #: The format's name, for people.
    format: str
    file: InputFile
    #: Every collection that any event of the file has, with its type.
    collections: Mapping[str, type[Record]]
    #: The file's own names for Particles, Tracks, MCParticles and TruthLinks, where it has them.
    aliases: Mapping[str, str]
    #: Collections that only a writer copies, each with the ending of the outputs that get it.
    unread: Mapping[str, str] = {}
    #: How billfish made this file, as given to `Writer.close`; empty for other programs' files.
    provenance: Mapping[str, Any]
    #: For each entry: its experiment, run and event number, and its unpacked size in bytes.
    experiment: np.ndarray
    run: np.ndarray
    event: np.ndarray
    size: np.ndarray

    def __len__(self) -> int:
        return len(self.event)

    def breaks(self) -> np.ndarray:
        """The entries, in order, that must start a batch: conditions may change there."""
        return 1 + np.flatnonzero((np.diff(self.run) != 0) | (np.diff(self.experiment) != 0))

    @abstractmethod
    def load_kernels(self) -> None:
        """Compile or load what `read` needs, so that the loop's time is spent on events."""

    @abstractmethod
    def read(self, entries: range) -> Batch:
        """Consecutive entries with no break. Collections are decoded on first use."""

    @abstractmethod
    def close(self) -> None: ...

    def _batch(self, entries: range, collections: Mapping[str, Any], **more: Any) -> Batch:
        return Batch(
            self.event[entries.start : entries.stop],
            collections,
            experiment=self.experiment.item(entries.start) if entries else 0,
            run=self.run.item(entries.start) if entries else 0,
            entry=np.arange(entries.start, entries.stop),
            file=self.file,
            **more,
        )


#: Plain data, which can be sent and stored: numbers, text, bytes and arrays, in dicts and lists.
Part = dict[str, Any]


class Encoder(ABC):
    """The half of a writer that needs a batch. Workers get a pickled copy, so it has no state."""

    def load_kernels(self) -> None:  # noqa: B027
        """Compile or load what `encode` needs, so that the loop's time is spent on events."""

    @abstractmethod
    def encode(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None) -> Part:
        """Every event of the batch; the loop has left the skipped ones out.

        `return_values` are the processors', for the tables that name them.
        """


class Writer(ABC):
    """One output, which appears under its name only when `close` succeeds."""

    path: "OutputPath"
    encoder: Encoder

    def expect(self, reader: Reader) -> None:  # noqa: B027
        """Before the first event, for each input: refuse one that cannot share this output."""

    def write(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None = None) -> None:
        self.append(self.encoder.encode(batch, return_values))

    @abstractmethod
    def append(self, part: Part) -> None:
        """Add the next batch. One process does this for all workers, so it must be quick."""

    @abstractmethod
    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        """Add rows to a flat table. A column that some calls leave out is NaN in their rows."""

    @abstractmethod
    def add_histogram(
        self, name: str, counts: ArrayLike, edges: Sequence[ArrayLike], sumw2: ArrayLike
    ) -> None:
        """Add a histogram of one to three axes. `counts` and `sumw2` have under- and overflow."""

    @abstractmethod
    def close(self, provenance: Mapping[str, Any]) -> None:
        """Store `provenance`, which is plain JSON data, and publish the file."""

    @abstractmethod
    def discard(self) -> None:
        """Remove all that was written."""
