"""The rows that a batch adds to the steering's tables, in any container."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from billfish.io.base import Encoder, Part
from billfish.store.batch import Batch
from billfish.variables.tables import TableSpec, table_rows


@dataclass
class TableEncoder(Encoder):
    tables: Mapping[str, TableSpec]
    aliases: Mapping[str, str]

    def encode(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None) -> Part:
        rows = {
            str(name): dict(table_rows(spec, batch, self.aliases, return_values))
            for name, spec in self.tables.items()
        }
        return {"tables": rows}
