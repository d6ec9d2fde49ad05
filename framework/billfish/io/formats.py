"""The reader for an input, chosen by its content, and the writer for an output."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from billfish.errors import BillfishError
from billfish.io.base import Reader, Writer
from billfish.io.input_path import InputPath
from billfish.io.output_path import OutputPath

if TYPE_CHECKING:
    from billfish.variables.tables import TableSpec

_LCIO_MARKER = bytes.fromhex("abadcafe")


def open_reader(
    path: str | os.PathLike[str], index: int = 0, magnetic_field: float | None = None
) -> Reader:
    """Open input number `index` of a job. `magnetic_field` is Bz in tesla, if the user gave it."""
    source = InputPath(path)
    start = _first_bytes(source)
    if start[4:] == _LCIO_MARKER:
        from billfish.io.lcio.reader import LcioReader

        return LcioReader(source, index, magnetic_field)
    if is_root_file(source):
        from billfish.io.events.reader import EventsReader

        return EventsReader(source, index, magnetic_field)
    if not start:
        raise BillfishError(f"{source}: the file is empty.")
    raise BillfishError(
        f"{source}: wrong format: it begins with {start!r}, and so is neither an LCIO file "
        "nor a billfish event file."
    )


def is_root_file(path: InputPath) -> bool:
    return _first_bytes(path).startswith(b"root")


def _first_bytes(path: InputPath) -> bytes:
    with path.open() as file:
        return file.read(8)


def open_writer(
    path: str | os.PathLike[str],
    *,
    format: Literal["tables", "events"],
    tables: Mapping[str, "TableSpec"] | None = None,
    aliases: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
) -> Writer:
    """Start an output. `aliases` are those of variables, and `keep` chooses collections."""
    from billfish.io.events.writer import EventsWriter
    from billfish.io.root.writer import TablesWriter

    output = OutputPath(Path(path), overwrite, inputs, suffix=".root")
    try:
        with output.explained():
            if format == "events":
                return EventsWriter(output, tables or {}, aliases or {}, keep)
            return TablesWriter(output, tables or {}, aliases or {})
    except BaseException:
        output.discard()
        raise
