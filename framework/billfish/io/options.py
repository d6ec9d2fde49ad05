"""How a job wants its inputs read."""

from dataclasses import dataclass
from pathlib import Path

from billfish.io.tables.column_map import ColumnMap


@dataclass(frozen=True)
class ReadOptions:
    #: Bz in tesla, if the user gave it.
    magnetic_field: float | None = None
    #: For tables: a column map, its file or its shipped name. Files of events ignore it.
    columns: ColumnMap | Path | str | None = None
    #: Whether a damaged file ends, with a warning, at its last good event.
    salvage: bool = False
