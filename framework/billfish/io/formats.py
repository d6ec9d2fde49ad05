"""The reader for an input, chosen by its content, and the writer for an output."""

import os

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.input_path import InputPath

_LCIO_MARKER = bytes.fromhex("abadcafe")


def open_reader(
    path: str | os.PathLike[str], index: int = 0, magnetic_field: float | None = None
) -> Reader:
    """Open input number `index` of a job. `magnetic_field` is Bz in tesla, if the user gave it."""
    source = InputPath(path)
    with source.open() as file:
        start = file.read(8)
    if start[4:] == _LCIO_MARKER:
        from billfish.io.lcio.reader import LcioReader

        return LcioReader(source, index, magnetic_field)
    if not start:
        raise BillfishError(f"{source}: the file is empty.")
    raise BillfishError(
        f"{source}: wrong format: it begins with {start!r}, and so is neither an LCIO file "
        "nor a billfish event file."
    )
