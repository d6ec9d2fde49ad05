"""Each reader and writer, from opening a file to closing it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet
import pyhepmc
import uproot
from meter import Cost, best_cost
from samples import KINEMATICS, SMALL, Samples, run
from table import Row

import billfish as bf
from billfish.io.events.layout import layout_of
from billfish.io.formats import open_writer
from billfish.loop.inputs import reachable
from billfish.variables.tables import TableSpec

LARGE = 3000
_ROWS = {"event": "event", "collections": {"Particles": {"columns": {n: n for n in KINEMATICS}}}}
_LISTS = {
    "event": "event",
    "collections": {"Particles": {"columns": {n: f"P_{n}" for n in KINEMATICS}}},
}


def rows(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    yield from _readers(samples, wanted)
    yield from _writers(samples, wanted)
    for kind, suffix in {"event": ".root", "LCIO": ".slcio", "EDM4hep": ".edm4hep.root"}.items():
        if wanted(name := f"`flavour-tag` on {kind} files of 100 events"):
            yield _many_files(name, samples, suffix)


def _read_everything(path: Path, columns: Any) -> None:
    layout_of.cache_clear()
    for batch in bf.open(path, columns=columns).batches():
        for collection in reachable(batch):
            list(collection.stored_columns.values())


def _with_uproot(path: Path, tree: str, branches: list[str] | None = None) -> None:
    with uproot.open(path, array_cache=None) as file:
        for branch in file[tree].itervalues(filter_name=branches):
            if not branch.branches:
                branch.array()


def _with_pyarrow(path: Path) -> None:
    pyarrow.parquet.read_table(path, columns=["event", *KINEMATICS], use_threads=False)


def _with_pyhepmc(path: Path) -> None:
    with pyhepmc.open(path) as events:
        for event in events:
            event.numpy.particles.px  # noqa: B018


def _readers(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    def uproot_reading(*what: Any) -> tuple[str, Callable[[Path], None]]:
        return "uproot", lambda path: _with_uproot(path, *what)

    flat = uproot_reading("particles", ["event", *KINEMATICS])
    #: Each one's file of some size, its column map, and the library that reads the same.
    readers = {
        "event files": (partial(samples.events, ".root"), None, None),
        "LCIO": (partial(samples.events, ".slcio"), None, None),
        "EDM4hep": (partial(samples.events, ".edm4hep.root"), None, uproot_reading("events")),
        "ROOT tables by a column map": (partial(samples.rows, ".root"), _ROWS, flat),
        "ROOT lists by a column map": (samples.lists, _LISTS, uproot_reading("Events")),
        "Parquet by a column map": (
            partial(samples.rows, ".parquet"),
            _ROWS,
            ("pyarrow", _with_pyarrow),
        ),
        "HepMC3": (samples.hepmc, None, ("pyhepmc", _with_pyhepmc)),
        "mdst": (samples.mdst, None, uproot_reading("tree")),
    }
    for name, (file, columns, library) in readers.items():
        if wanted(step := f"Read {name}"):
            small, large = (
                best_cost(partial(_read_everything, file(size), columns)) for size in (SMALL, LARGE)
            )
            if library:
                large.bare.clear()
                large.bare[library[0]] = best_cost(partial(library[1], file(LARGE)), 2).seconds
            yield _row(step, "toy" if name == "mdst" else "Z", small, large)


def _writers(samples: Samples, wanted: Callable[[str], bool]) -> Iterator[Row]:
    tables = {"particles": TableSpec(collection="Particles", columns=KINEMATICS)}
    writers = {
        "event files": ("out.root", "events", {}),
        "LCIO": ("out.slcio", "events", {}),
        "EDM4hep": ("out.edm4hep.root", "events", {}),
        "ROOT tables": ("out.root", "tables", tables),
        "Parquet": ("out.parquet", "tables", tables),
    }

    def write(batches: list[bf.Batch], name: str, format: Any, tables: Any) -> None:
        writer = open_writer(name, format=format, tables=tables, overwrite=True)
        for batch in batches:
            writer.write(batch)
        writer.close({})

    for name, how in writers.items():
        if wanted(step := f"Write {name}"):
            # The first try decodes the columns, and is not the best.
            files = (bf.open(samples.events(".root", size)) for size in (SMALL, LARGE))
            small, large = (best_cost(partial(write, list(f.batches()), *how)) for f in files)
            yield _row(step, "Z", small, large)
    if wanted(step := "Write ROOT tables of 300 columns"):
        wide = {"wide": TableSpec(columns={f"column{n}": "entry" for n in range(300)})}
        batches = list(bf.open(samples.events(".root", SMALL)).batches())
        cost = best_cost(partial(write, batches, "out.root", "tables", wide))
        yield Row(step, "Z", cost.seconds, None, cost.floor, cost.kind)


def _many_files(name: str, samples: Samples, suffix: str) -> Row:
    def tag(inputs: list[Path]) -> None:
        layout_of.cache_clear()
        run("flavour-tag", inputs, "out.root")

    files = [samples.events(suffix, 100, skip) for skip in range(0, LARGE, 100)]
    whole = [samples.events(suffix, LARGE)]
    many, one = (best_cost(partial(tag, each), 2) for each in (files, whole))
    return Row(name, "Z", None, many.seconds / LARGE, one.seconds / LARGE, "one file")


def _row(step: str, sample: str, small: Cost, large: Cost) -> Row:
    return Row(step, sample, small.seconds, large.seconds / LARGE, large.floor / LARGE, large.kind)
