"""Parquet and CSV files, as tables."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath
from billfish.io.root.container import HEADER, PROVENANCE, brief
from billfish.io.tables.table import MAX_PIECE_BYTES, Reopened, Table, check_size
from billfish.io.tables.values import Values
from billfish.store.jagged import Jagged, offsets_from_counts


class ArrowFile:
    """It has one table, without a name."""

    def __init__(self, path: InputPath, is_parquet: bool) -> None:
        self.path, self.table_names = path, [""]
        self._table = ParquetTable(path) if is_parquet else CsvTable(path)
        self.header = self._note(HEADER)

    def provenance(self) -> dict[str, Any]:
        return self._note(PROVENANCE) if self.header else {}

    def _note(self, key: str) -> dict[str, Any]:
        notes = self._table.schema.metadata if isinstance(self._table, ParquetTable) else None
        with self._table.explained("its metadata"):
            return dict(json.loads((notes or {}).get(key.encode(), "{}")))

    def table(self, name: str) -> Table:
        return self._table


class ParquetTable(Table):
    """A field of a struct is the branch `outer.inner`, also where the structs are in lists."""

    def __init__(self, path: InputPath) -> None:
        import pyarrow.parquet as pq

        try:
            self._file = pq.ParquetFile(
                Reopened(path), pre_buffer=False, page_checksum_verification=True
            )
            self.schema, layout = self._file.schema_arrow, self._file.metadata
            self._groups = [layout.row_group(n) for n in range(layout.num_row_groups)]
            #: For each branch, its column's number and the names that lead to it.
            self._leaves = {
                ".".join(names): (number, names)
                for number, names in enumerate(_leaves(pa.struct(self.schema), ()))
            }
        except (pa.ArrowException, OSError, ValueError) as error:
            raise BillfishError(
                f"{path}: damaged or truncated Parquet file, in the footer before byte {path.size} "
                f"({brief(error)}). That is the index of its rows, so there is no last good event, "
                "and nothing to salvage. Copy or produce it again."
            ) from None
        self._bounds = offsets_from_counts([group.num_rows for group in self._groups])
        super().__init__(path, "", self._bounds.item(-1), self._leaves)

    def bounds(self, branch: str) -> np.ndarray:
        return self._bounds

    def bytes_of(self, branches: Iterable[str]) -> int:
        numbers = [self._leaves[branch][0] for branch in branches]
        return sum(8 * group.column(n).num_values for group in self._groups for n in numbers)

    def _unpack(self, branch: str, piece: int) -> Values:
        number, names = self._leaves[branch]
        stored = self._groups[piece].column(number)
        check_size(max(stored.total_uncompressed_size, stored.num_values))
        rows = self._file.reader.read_row_group(piece, [number], use_threads=False)
        return _values(rows.column(0).combine_chunks(), names[1:])

    def _no_rows(self, branch: str) -> Values:
        outer, *inner = self._leaves[branch][1]
        return _values(pa.nulls(0, self.schema.field(outer).type), tuple(inner))


class CsvTable(Table):
    """Numbers between commas, under a line of names."""

    def __init__(self, path: InputPath) -> None:
        from pyarrow import csv

        if path.size > MAX_PIECE_BYTES:
            raise BillfishError(f"{path}: a CSV file may have 1 GiB. Convert it to Parquet.")
        try:
            with path.open() as file:
                rows = csv.read_csv(file, csv.ReadOptions(use_threads=False))
            self._columns = dict(zip(map(str.strip, rows.column_names), rows.columns, strict=True))
        except ValueError as error:
            raise BillfishError(f"{path}: cannot be read as CSV: {error!s:.200}") from None
        if rows.num_columns == 1 and set(rows.column_names[0]) & set(";\t"):
            raise BillfishError(f"{path}:1: separate columns by commas, not semicolons or tabs.")
        if len(self._columns) < rows.num_columns:
            raise BillfishError(f"{path}:1: two columns have the same name.")
        super().__init__(path, "", rows.num_rows, self._columns)

    def bounds(self, branch: str) -> np.ndarray:
        return np.array([0, len(self._columns[branch])])

    def bytes_of(self, branches: Iterable[str]) -> int:
        return 8 * self.n_rows * len(list(branches))

    def _unpack(self, branch: str, piece: int) -> Values:
        return _values(self._columns[branch].combine_chunks(), ())

    def _no_rows(self, branch: str) -> Values:
        return _values(pa.nulls(0, self._columns[branch].type), ())


def _leaves(kind: Any, names: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if isinstance(kind, pa.BaseExtensionType):
        yield from _leaves(kind.storage_type, names)
    elif pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(field.type, (*names, field.name))
    elif kind.num_fields:
        yield from _leaves(kind.field(0).type, names)
    else:
        yield names


def _values(array: Any, names: tuple[str, ...]) -> Any:
    """Missing numbers become NaN, and missing lists empty ones."""
    if isinstance(array, pa.ExtensionArray):
        return _values(array.storage, names)
    if pa.types.is_struct(array.type):
        return _values(array.flatten()[array.type.get_field_index(names[0])], names[1:])
    if array.type.num_fields:
        counts = array.value_lengths().fill_null(0).to_numpy()
        return Jagged(offsets_from_counts(counts), _values(array.flatten(), names))
    if array.null_count or pa.types.is_null(array.type):
        array = array.cast(pa.float64(), safe=False)
    return array.to_numpy(zero_copy_only=False)
