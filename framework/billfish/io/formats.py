"""The reader for an input, chosen by its content, and the writer for an output."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

from billfish.errors import BillfishError
from billfish.io.base import Reader, Writer
from billfish.io.input_path import InputPath
from billfish.io.options import ReadOptions
from billfish.io.output_path import OutputPath

if TYPE_CHECKING:
    from billfish.io.tables.root_tables import RootFile
    from billfish.io.tables.table import TableFile
    from billfish.variables.tables import TableSpec

_LCIO_MARKER = bytes.fromhex("abadcafe")
_SUFFIXES = (".edm4hep.root", ".root", ".slcio", ".parquet")
_DEFAULTS = ReadOptions()

PathLike = InputPath | str | os.PathLike[str]


def open_reader(path: PathLike, index: int = 0, options: ReadOptions = _DEFAULTS) -> Reader:
    """Open input number `index` of a job."""
    source = input_path(path)
    if _first_bytes(source)[4:] == _LCIO_MARKER:
        from billfish.io.lcio.reader import LcioReader

        return LcioReader(source, index, options)
    if is_root_file(source):
        from billfish.io.events.layout import layout_of
        from billfish.io.events.reader import EventsReader

        if pages := layout_of(source):
            return EventsReader(source, pages, index, options.magnetic_field)
    if _is_hepmc(source):
        from billfish.io.hepmc.reader import HepmcReader

        return HepmcReader(source, index, options)
    file = open_tables(source, options.salvage)
    if not options.columns and is_root_file(source):
        from billfish.io.edm4hep.reader import Edm4hepReader, edm4hep_layout
        from billfish.io.mdst.reader import MdstReader, is_mdst

        root = cast("RootFile", file)
        if layout := edm4hep_layout(root):
            return Edm4hepReader(root, layout, index, options)
        if is_mdst(root):
            return MdstReader(root, index, options)
    from billfish.io.tables.reader import TablesReader

    return TablesReader(file, index, options)


def provenance_of(path: PathLike, salvage: bool = False) -> dict[str, Any]:
    """How billfish made a file; empty if it did not."""
    source = input_path(path)
    if _first_bytes(source)[4:] == _LCIO_MARKER:
        from billfish.io.lcio.records import stored_provenance

        return stored_provenance(source)
    return {} if _is_hepmc(source) else open_tables(source, salvage).provenance()


def input_path(path: PathLike) -> InputPath:
    return path if isinstance(path, InputPath) else InputPath(path)


def open_tables(path: InputPath, salvage: bool = False) -> "TableFile":
    """The tables of a ROOT, Parquet or CSV file."""
    start = _first_bytes(path)
    if start.startswith(b"root"):
        from billfish.io.tables.root_tables import RootFile

        return RootFile(path, salvage)
    if start.startswith(b"PAR1") or (start and str(path).lower().endswith(".csv")):
        from billfish.io.tables.arrow_tables import ArrowFile

        return ArrowFile(path, is_parquet=start.startswith(b"PAR1"))
    if not start:
        raise BillfishError(f"{path}: the file is empty.")
    raise BillfishError(
        f"{path}: wrong format: it begins with {start!r}, and so is no LCIO, ROOT, Parquet or "
        "HepMC3 file."
    )


def is_root_file(path: InputPath) -> bool:
    return _first_bytes(path).startswith(b"root")


def _is_hepmc(path: InputPath) -> bool:
    """No other input comes gzipped."""
    start = _first_bytes(path)
    return start.startswith(b"\x1f\x8b") or b"HepMC" in start


def _first_bytes(path: InputPath) -> bytes:
    return path.read(0, 8)


def open_writer(
    path: str | os.PathLike[str],
    *,
    format: Literal["tables", "events"],
    tables: Mapping[str, "TableSpec"] | None = None,
    aliases: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    overwrite: bool = False,
    inputs: Sequence[Path] = (),
    is_leftover: Callable[[Path], bool] = lambda path: False,
) -> Writer:
    """Start an output. `aliases` are those of variables, and `keep` chooses collections.

    A file that goes beside the output is replaced without `overwrite` if it `is_leftover`.
    """
    name, tables, aliases = os.fspath(path), tables or {}, aliases or {}
    suffix = next((each for each in _SUFFIXES if name.lower().endswith(each)), None)
    with ExitStack() as started:

        def start(ending: str | None = None) -> OutputPath:
            given = Path(name if ending is None else name[: -len(suffix or "")] + ending)
            known = given.suffix.lower() if suffix else ".root, .edm4hep.root, .slcio or .parquet"
            replaces = overwrite or (ending is not None and is_leftover(given))
            output = OutputPath(given, replaces, inputs, known)
            started.callback(output.discard)
            return output

        output = start()
        with output.explained():
            writer: Writer
            if suffix == ".slcio":
                from billfish.io.lcio.writer import LcioWriter

                writer = LcioWriter(output, start(".slcio.root"), tables, aliases, keep)
            elif suffix == ".parquet":
                from billfish.io.tables.parquet_writer import ParquetWriter

                if format == "events":
                    raise BillfishError(f"{name}: Parquet holds only tables. Set format: tables.")
                writer = ParquetWriter(output, start, tables, aliases)
            elif suffix == ".edm4hep.root":
                from billfish.io.edm4hep.writer import Edm4hepWriter

                writer = Edm4hepWriter(output, tables, aliases, keep)
            elif format == "events":
                from billfish.io.events.writer import EventsWriter

                writer = EventsWriter(output, tables, aliases, keep)
            else:
                from billfish.io.root.writer import TablesWriter

                writer = TablesWriter(output, tables, aliases)
        started.pop_all()
    return writer
