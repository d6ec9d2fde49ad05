"""The writer of flat tables and histograms, which the writer of event files extends."""

import re
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import uproot
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.io.base import Part, Writer
from billfish.io.output_path import OutputPath
from billfish.io.root import container
from billfish.io.root.histograms import root_histogram
from billfish.io.root.spool import Spool
from billfish.io.table_encoder import TableEncoder
from billfish.variables.tables import IDENTITY, branch_name

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

#: ROOT reads the others as a path, a cycle number or a file's name.
_OBJECT_NAME = re.compile(r"[^/;:\s]+")


class TablesWriter(Writer):
    def __init__(
        self, path: OutputPath, tables: Mapping[str, "TableSpec"], aliases: Mapping[str, str]
    ) -> None:
        self.path = path
        self.encoder = TableEncoder(tables, aliases)
        self._spools: dict[str, Spool] = {}
        self._histograms: dict[str, Any] = {}
        for name, spec in tables.items():
            types = dict.fromkeys(IDENTITY, int) | dict.fromkeys(
                ["weight", *spec.named_columns], float
            )
            self.add_rows(name, {column: np.empty(0, kind) for column, kind in types.items()})
        # uproot's default identifier would give away this machine's network address.
        self._root = uproot.recreate(path.file, uuid_function=uuid.uuid4)

    def append(self, part: Part) -> None:
        for name, rows in part["tables"].items():
            self.add_rows(name, rows)

    def add_rows(self, table: str, columns: Mapping[str, ArrayLike]) -> None:
        arrays = {branch_name(name): np.asarray(values) for name, values in columns.items()}
        if len(arrays) < len(columns):
            raise ValueError(f"ROOT would know two columns of table {table!r} by one name")
        if len({values.shape[:1] for values in arrays.values()} | {()}) != 2 or not all(
            values.ndim and values.dtype.kind in "biuf" for values in arrays.values()
        ):
            raise ValueError(
                f"the columns of table {table!r} must be equally long lists of numbers"
            )
        if table not in self._spools:
            self._check_free(table)
            self._spools[table] = Spool(self.path.temporary_file)
        with self.path.explained():
            self._spools[table].add(arrays)

    def add_histogram(
        self, name: str, counts: ArrayLike, edges: Sequence[ArrayLike], sumw2: ArrayLike
    ) -> None:
        self._check_free(name)
        axes = [np.array(each, float) for each in edges]
        self._histograms[name] = root_histogram(
            np.array(counts, float), axes, np.array(sumw2, float)
        )

    def close(self, provenance: Mapping[str, Any]) -> None:
        try:
            with self.path.explained():
                header = self._finish() | {"version": container.VERSION}
                self._root[container.PROVENANCE] = container.to_json(provenance)
                self._root[container.HEADER] = container.to_json(header)
                self._root.close()
                self.path.publish()
        finally:
            self.discard()

    def discard(self) -> None:
        for spool in self._spools.values():
            with suppress(OSError):
                spool.close()
        self.path.discard()

    def _finish(self) -> dict[str, Any]:
        """Write all that is held back, and return the file's header."""
        for name, spool in self._spools.items():
            # Assigning a table would make an RNTuple, which only recent ROOT releases read.
            tree = self._root.mktree(name, spool.types)
            tree.compression = uproot.ZSTD(1)
            for piece in spool.pieces():
                tree.extend(piece)
        for name, histogram in self._histograms.items():
            self._root[name] = histogram
        return {"format": "tables"}

    def _check_free(self, name: str) -> None:
        if not _OBJECT_NAME.fullmatch(name):
            raise BillfishError(
                f"{self.path}: ROOT cannot name a table or histogram {name!r}; "
                "leave out spaces, slashes, colons and semicolons."
            )
        if name in (*container.RESERVED, *self._spools, *self._histograms):
            raise BillfishError(f"{self.path}: the name {name!r} is taken; choose another.")
