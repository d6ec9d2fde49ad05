"""Flat tables as Parquet files, each of which holds one."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import ArrayLike

from billfish.io.output_path import OutputPath
from billfish.io.root import container
from billfish.io.root.spool import Spool
from billfish.io.root.writer import TablesWriter

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec


class ParquetWriter(TablesWriter):
    """The first table gets the output's name, and the others go beside it, as histograms do.

    `beside` starts the output whose name has this ending in place of .parquet.
    """

    def __init__(
        self,
        path: OutputPath,
        beside: Callable[[str], OutputPath],
        tables: Mapping[str, "TableSpec"],
        aliases: Mapping[str, str],
    ) -> None:
        self._main, self._beside = path, beside
        self._paths: dict[str, OutputPath] = {}
        self._root_path = beside(".parquet.root")
        super().__init__(path, tables, aliases)
        # The base class has begun a ROOT file there.
        path.file.seek(0)
        path.file.truncate()

    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        super().add_rows(table, columns)
        if table not in self._paths:
            self._paths[table] = self._beside(f".{table}.parquet") if self._paths else self._main

    def close(self, provenance: Mapping[str, Any]) -> None:
        try:
            for name, path in (self._paths or {"": self._main}).items():
                spool = self._spools.pop(name, None) or Spool(path.temporary_file)
                with path.explained():
                    _write(path, spool, name, provenance)
            # The output itself comes last, as its presence says that the job is complete.
            for path in [*self._paths.values()][1:]:
                with path.explained():
                    path.publish()
            if self._histograms:
                rest = TablesWriter(self._root_path, {}, {})
                rest._histograms = self._histograms
                rest.close(provenance)
            with self._main.explained():
                self._main.publish()
        finally:
            self.discard()

    def discard(self) -> None:
        super().discard()
        for path in (self._main, self._root_path, *self._paths.values()):
            path.discard()


def _write(path: OutputPath, spool: Spool, name: str, provenance: Mapping[str, Any]) -> None:
    header = {"format": "tables", "version": container.VERSION, "table": name}
    notes = {container.HEADER: header, container.PROVENANCE: provenance}
    fields = {key: _arrow(np.empty(0, dtype)).type for key, dtype in spool.types.items()}
    schema = pa.schema(fields, {key: container.to_json(note) for key, note in notes.items()})
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    with pq.ParquetWriter(path.file, schema, **options) as writer:
        for piece in spool.pieces():
            writer.write_table(pa.table({key: _arrow(v) for key, v in piece.items()}, schema))
    spool.close()


def _arrow(values: np.ndarray) -> Any:
    array = pa.array(values.reshape(-1))
    for width in reversed(values.shape[1:]):
        array = pa.FixedSizeListArray.from_arrays(array, width)
    return array
