"""An RNTuple as a table. uproot unpacks its columns; its own arrays would take twice as long."""

# This uses uproot's internals; root_tables.py lists them.

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import xxhash

from billfish.io.input_path import InputPath
from billfish.io.tables.table import Table, check_size
from billfish.io.tables.values import Values
from billfish.store.jagged import Jagged

#: The roles of fields that hold plain data.
_LEAF, _COLLECTION, _RECORD = range(3)
#: A list's offsets are shared by all the members of its objects.
_CACHED_OFFSETS = 64
_CHECKSUM_BYTES = 8


@dataclass(frozen=True)
class _Field:
    type: str
    columns: tuple[int, ...]
    is_list: bool
    #: For an array of a fixed length.
    length: int


class RNTuple(Table):
    """Its branches are the fields that hold no others, such as `Jets.momentum.x`."""

    def __init__(self, path: InputPath, name: str, ntuple: Any) -> None:
        self.stored, self._records = ntuple, ntuple.field_records
        self._children: dict[int, list[int]] = {}
        for number, record in enumerate(self._records):
            parent = record.parent_field_id
            self._children.setdefault(-1 if parent == number else parent, []).append(number)
        self._columns: dict[int, list[int]] = {}
        for number, column in enumerate(ntuple.column_records):
            if not column.repr_idx:
                self._columns.setdefault(column.field_id, []).append(number)
        for alias in ntuple.alias_column_records:
            self._columns.setdefault(alias.field_id, []).append(alias.physical_id)
        tops = [self._records[number] for number in self._children.get(-1, ())]
        #: The C++ type of each top-level field.
        self.types = {record.field_name: record.type_name for record in tops}
        self._paths = dict(self._leaves(-1, "", ()))
        super().__init__(path, name, ntuple.num_entries, self._paths)
        self.holds_objects = any(record.checksum is not None for record in self._records)
        starts = [cluster.num_first_entry for cluster in ntuple.cluster_summaries]
        self._bounds = np.array([*starts, self.n_rows], np.int64)
        self._offsets = lru_cache(_CACHED_OFFSETS)(self._read_offsets)

    def bounds(self, branch: str) -> np.ndarray:
        return self._bounds

    def bytes_of(self, branches: Iterable[str]) -> int:
        columns = [each for branch in branches for each in self._paths[branch][-1].columns]
        clusters = range(len(self._bounds) - 1)
        with self.explained("its list of pages"):
            return sum(4 * self._items(column, n) for column in columns for n in clusters)

    def first_loss(self, byte: int) -> tuple[int, str]:
        for first, columns in zip(self._bounds.tolist(), self.stored.page_link_list, strict=False):
            places = (page.locator for column in columns for page in column.pages)
            if any(place.offset + place.num_bytes > byte for place in places):
                return first, "a cluster"
        return self.n_rows, "what follows it"

    def release(self) -> None:
        super().release()
        self._offsets.cache_clear()

    def _leaves(
        self, parent: int, name: str, path: tuple[_Field, ...]
    ) -> Iterator[tuple[str, tuple[_Field, ...]]]:
        is_record = parent < 0 or self._records[parent].struct_role == _RECORD
        for number in self._children.get(parent, ()):
            record = self._records[number]
            if record.struct_role not in (_LEAF, _COLLECTION, _RECORD):
                continue
            columns, is_list = (
                tuple(self._columns.get(number, ())),
                record.struct_role == _COLLECTION,
            )
            below = (*path, _Field(record.type_name, columns, is_list, record.repetition))
            # A base class has a name such as :_0, and its members count as the object's own.
            is_named = is_record and not record.field_name.startswith(":")
            full = f"{name}.{record.field_name}".removeprefix(".") if is_named else name
            if number in self._children:
                yield from self._leaves(number, full, below)
            elif columns:
                yield full, below

    def _unpack(self, branch: str, piece: int) -> Values:
        return self._values(self._paths[branch], piece, int(np.diff(self._bounds[piece:][:2])[0]))

    def _no_rows(self, branch: str) -> Values:
        return self._values(self._paths[branch], None, 0)

    def _values(self, path: tuple[_Field, ...], cluster: int | None, size: int) -> Any:
        field, *rest = path
        if field.is_list:
            offsets = self._offsets(field.columns[0], cluster, size)
            return Jagged(offsets, self._values(tuple(rest), cluster, offsets.item(-1)))
        if field.length:
            items = self._values(tuple(rest), cluster, size * field.length)
            if isinstance(items, Jagged):
                return Jagged(np.arange(size + 1) * field.length, items)  # type: ignore[arg-type]
            return items.reshape(size, field.length, *items.shape[1:])
        if rest:
            return self._values(tuple(rest), cluster, size)
        if "Cardinality" in field.type:
            return np.diff(self._offsets(field.columns[0], cluster, size))
        if field.type != "std::string":
            return self._column(field.columns[0], cluster, size)
        bounds = self._offsets(field.columns[0], cluster, size).tolist()
        text = self._column(field.columns[1], cluster, bounds[-1]).tobytes()
        pieces = (text[start:stop] for start, stop in zip(bounds, bounds[1:], strict=False))
        return np.array([piece.decode(errors="surrogateescape") for piece in pieces], object)

    def _read_offsets(self, column: int, cluster: int | None, size: int) -> np.ndarray:
        offsets = self._column(column, cluster, size + 1).astype(np.int64)
        if offsets[0] or (offsets[1:] < offsets[:-1]).any():
            raise ValueError("its lists overlap")
        return offsets

    def _column(self, column: int, cluster: int | None, size: int) -> np.ndarray:
        if cluster is None:
            return self.stored.read_cluster_range(column, 0, 0)
        # A field that was added while the file was written is zero before.
        first = self.stored.column_records[column].first_element_index
        padding = min(max(first - int(self._bounds[cluster]), 0), size)
        check_size(4 * max(self._items(column, cluster), size))
        self._check_pages(column, cluster)
        values = self.stored.read_cluster_range(column, cluster, cluster + 1, padding)
        if len(values) < size:
            raise ValueError("a column is too short")
        return values[:size]

    def _check_pages(self, column: int, cluster: int) -> None:
        """uproot does not, and Zstandard unpacks most changed bits without complaint."""
        for place in (page.locator for page in self._pages(column, cluster) if page.has_checksum):
            end = place.offset + place.num_bytes + _CHECKSUM_BYTES
            data = self.stored.file.source.chunk(place.offset, end).raw_data
            content, checksum = data[:-_CHECKSUM_BYTES], data[-_CHECKSUM_BYTES:]
            if xxhash.xxh3_64_intdigest(content) != int.from_bytes(checksum.tobytes(), "little"):
                raise ValueError(f"the page at byte {place.offset} fails its checksum")

    def _items(self, column: int, cluster: int) -> int:
        return sum(page.num_elements for page in self._pages(column, cluster))

    def _pages(self, column: int, cluster: int) -> list[Any]:
        columns = self.stored.page_link_list[cluster]
        return columns[column].pages if column < len(columns) else []
