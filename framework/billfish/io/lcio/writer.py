"""The writer of LCIO files."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.io.base import Part, Reader, Writer
from billfish.io.keep import KeepRules
from billfish.io.lcio.encoding import container
from billfish.io.lcio.encoding.encoder import LcioEncoder
from billfish.io.merging import Merge
from billfish.io.output_path import OutputPath

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

_log = logging.getLogger(__name__)


class LcioWriter(Writer):
    """Events go to `path`. LCIO cannot hold tables and histograms, so any go to `beside`."""

    def __init__(
        self,
        path: OutputPath,
        beside: OutputPath,
        tables: Mapping[str, "TableSpec"],
        aliases: Mapping[str, str],
        keep: Sequence[str],
    ) -> None:
        self.path = path
        self._beside, self._specs = beside, tables
        self.encoder = LcioEncoder(tables, aliases, KeepRules(keep))
        self._merge = Merge(str(path))
        self._entries = [np.empty(0, container.ENTRY)]
        self._run_headers: set[tuple[int, int]] = set()
        self._notes: set[str] = set()

    def expect(self, reader: Reader) -> None:
        self._merge.admit(reader)

    def append(self, part: Part) -> None:
        if not part:
            return
        if part["tables"]:
            self._tables.append(part)
        for note in part["notes"]:
            if note not in self._notes:
                self._notes.add(note)
                _log.warning("%s: %s", self.path, note)
        written = 0
        with self.path.explained():
            for before, identity, run, record in part["run_headers"]:
                if tuple(identity) not in self._run_headers:
                    self._run_headers.add(tuple(identity))
                    self._write_events(part, written, before)
                    self._write(record, run, np.array([-1]), np.array([0]))
                    written = before
            self._write_events(part, written, len(part["events"]))

    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        self._tables.add_rows(table, columns)

    def add_histogram(
        self, name: str, counts: ArrayLike, edges: Sequence[ArrayLike], sumw2: ArrayLike
    ) -> None:
        self._tables.add_histogram(name, counts, edges, sumw2)

    def close(self, provenance: Mapping[str, Any]) -> None:
        try:
            with self.path.explained():
                file, entries = self.path.file, np.concatenate(self._entries, dtype=container.ENTRY)
                file.write(container.provenance_record(provenance))
                if len(entries):
                    file.write(container.random_access_records(entries, file.tell()))
                if self._specs or "_tables" in vars(self):
                    self._tables.close(provenance)
                    _log.info("%s: its tables and histograms are in %s.", self.path, self._beside)
                self.path.publish()
        finally:
            self.discard()

    def discard(self) -> None:
        if "_tables" in vars(self):
            self._tables.discard()
        self._beside.discard()
        self.path.discard()

    @cached_property
    def _tables(self) -> Writer:
        from billfish.io.root.writer import TablesWriter

        with self._beside.explained():
            return TablesWriter(self._beside, self._specs, {})

    def _write_events(self, part: Part, start: int, stop: int) -> None:
        offsets = part["offsets"][start : stop + 1]
        data = memoryview(part["records"])[offsets[0] : offsets[-1]]
        self._write(data, part["run"], part["events"][start:stop], offsets[:-1] - offsets[0])

    def _write(
        self, data: bytes | memoryview, run: int, events: np.ndarray, positions: np.ndarray
    ) -> None:
        entries = np.empty(len(events), container.ENTRY)
        entries["run"], entries["event"] = run, events
        entries["position"] = self.path.file.tell() + positions
        self._entries.append(entries)
        self.path.file.write(data)
