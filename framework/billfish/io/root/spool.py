"""The rows of a flat table, held back until every column is known: a TTree's are fixed."""

from collections.abc import Callable, Iterator, Mapping
from typing import IO

import numpy as np

Columns = dict[str, np.ndarray]

#: Rows leave memory in pieces of about this size, each of which becomes a basket a branch.
_PIECE_BYTES = 4 << 20
_BYTES_PER_ARRAY = 200


class Spool:
    """A table whose columns may come and go. Where one is missing, it reads as NaN."""

    def __init__(self, temporary_file: Callable[[], IO[bytes]]) -> None:
        self._temporary_file = temporary_file
        self._file: IO[bytes] | None = None
        self._spilled: list[list[str]] = []
        self._pending: list[Columns] = []
        self._pending_bytes = 0
        #: For each column: no rows of its type, and how many rows have given it.
        self._samples: Columns = {}
        self._given: dict[str, int] = {}
        self._rows = 0

    def add(self, columns: Mapping[str, np.ndarray]) -> None:
        rows = _length(columns)
        for name, values in columns.items():
            if not self._given.get(name):
                self._samples[name] = values[:0].copy()
            elif rows and _row_type(values) != _row_type(self._samples[name]):
                self._samples[name] = np.concatenate([self._samples[name], values[:0]])
            self._given[name] = self._given.get(name, 0) + rows
        self._rows += rows
        if rows:
            # The caller may reuse its arrays.
            self._pending.append({name: values.copy() for name, values in columns.items()})
            self._pending_bytes += sum(v.nbytes + _BYTES_PER_ARRAY for v in columns.values())
        if self._pending_bytes >= _PIECE_BYTES:
            self._spill()

    @property
    def types(self) -> dict[str, np.dtype]:
        """The type of one row of each column."""
        return {
            name: np.dtype((self._dtype(name), sample.shape[1:]))
            for name, sample in self._samples.items()
        }

    def pieces(self) -> Iterator[Columns]:
        """All rows in order, each piece with every column."""
        if self._file:
            self._file.seek(0)
            for names in self._spilled:
                yield self._joined([{name: np.load(self._file) for name in names}])
        if self._pending:
            yield self._joined(self._pending)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _dtype(self, name: str) -> np.dtype:
        dtype = self._samples[name].dtype
        return dtype if self._given[name] == self._rows else np.dtype(np.float64)

    def _joined(self, pieces: list[Columns]) -> Columns:
        return {
            name: np.concatenate(
                [
                    piece[name] if name in piece else _missing(_length(piece), sample)
                    for piece in pieces
                ]
            )
            for name, sample in self._samples.items()
        }

    def _spill(self) -> None:
        self._file = self._file or self._temporary_file()
        piece = self._joined(self._pending)
        for values in piece.values():
            # Given a real file, numpy would report a full disk without its cause.
            np.lib.format.write_array_header_1_0(
                self._file, np.lib.format.header_data_from_array_1_0(values)
            )
            self._file.write(values.tobytes("A"))
        self._spilled.append(list(piece))
        self._pending, self._pending_bytes = [], 0


def _length(columns: Mapping[str, np.ndarray]) -> int:
    return len(next(iter(columns.values()), ()))


def _row_type(values: np.ndarray) -> tuple[np.dtype, tuple[int, ...]]:
    return values.dtype, values.shape[1:]


def _missing(rows: int, sample: np.ndarray) -> np.ndarray:
    return np.full((rows, *sample.shape[1:]), np.nan)
