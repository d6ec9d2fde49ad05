"""What a file holds and how it was made, as text for people."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import yaml

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.events.reader import EventsReader
from billfish.io.formats import PathLike, input_path, open_reader, open_tables, provenance_of
from billfish.io.open import EventFile
from billfish.io.options import ReadOptions
from billfish.io.root.container import RESERVED
from billfish.io.tables.root_tables import RootFile
from billfish.io.tables.table import NoEvents, TableFile
from billfish.store.collection import Subset

_WIDTH = 100
_MAX_RUNS = 20


def describe(path: PathLike, max_events: int, options: ReadOptions | None = None) -> str:
    """Objects are counted, and ExtraInfo keys sought, in the first `max_events` events."""
    source, options = input_path(path), options or ReadOptions()
    try:
        reader = open_reader(source, 0, options)
    except NoEvents as error:
        file = error.file
        what = "billfish tables" if file.header else "tables, which a job reads by a column map"
        lines = [f"{source}: {what}", *_section("Tables and histograms", list(_objects(file)))]
    else:
        lines = list(_events(reader, max_events))
        if isinstance(reader, EventsReader):
            lines += _section("Tables and histograms", list(_objects(open_tables(source))))
    if provenance := provenance_of(source, options.salvage):
        lines += _provenance(provenance)
    # Names come from the file, and must not drive the terminal.
    return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in s) for s in lines)


def recorded_steering(path: PathLike) -> str:
    """The steering that made a file, as YAML that runs again."""
    steering = provenance_of(path).get("steering")
    if steering is None:
        raise BillfishError(
            f"{path}: this file records no steering, since no billfish job made it."
        )
    return yaml.safe_dump(steering, sort_keys=False, allow_unicode=True, width=_WIDTH)


def _objects(file: TableFile) -> Iterator[str]:
    for name in file.table_names:
        if name not in RESERVED:
            table = file.table(name)
            yield from _listed(f"{name or 'table'}: {table.n_rows} rows", table.branches)
    if isinstance(file, RootFile):
        for name, kind in file.classes.items():
            if re.fullmatch(r"TH[123][CSILFD]", kind):
                bins = " x ".join(str(len(axis)) for axis in file.stored(name).axes)
                yield f"{name}: {kind}, {bins} bins"


def _events(reader: Reader, max_events: int) -> Iterator[str]:
    with EventFile(reader) as file:
        yield f"{file.name}: {file.format}, {len(file)} events"
        try:
            yield f"Magnetic field: {file.magnetic_field:g} T"
        except BillfishError:
            yield "Magnetic field: unknown"
        if file.sample:
            yield f"Sample: {_pairs(file.sample)}"
        runs = [f"experiment {e}, run {r}: {n} events" for (e, r), n in file.runs.items()]
        more = [f"and {len(runs) - _MAX_RUNS} more"] if len(runs) > _MAX_RUNS else []
        yield from _section("Runs", runs[:_MAX_RUNS] + more)
        yield from _collections(file, max_events)


def _collections(file: EventFile, max_events: int) -> Iterator[str]:
    objects, events, subsets = Counter[str](), Counter[str](), set()
    keys: dict[str, dict[str, None]] = {name: {} for name in ("the event", *file.collections)}
    parameters: dict[str, None] = {}
    for batch in file.batches(stop=max_events):
        keys["the event"] |= dict.fromkeys(batch.extra_info)
        parameters |= dict.fromkeys(name for name in batch.parameters if "/" not in name)
        for name in file.collections:
            collection = batch.inputs[name]
            objects[name] += len(collection)
            events[name] += int(collection.present.sum())
            if isinstance(collection, Subset):
                subsets.add(name)
            else:
                keys[name] |= dict.fromkeys(collection.extra_info)
    rows = [["name", "type", "objects", "in events", "alias"]]
    for name, kind in file.collections.items():
        aliases = ", ".join(a for a, real in file.aliases.items() if real == name != a)
        type_name = kind.__name__ + (" (subset)" if name in subsets else "")
        rows.append([name, type_name, str(objects[name]), str(events[name]), aliases])
    part = f", in the first {max_events} events" if max_events < len(file) else ""
    yield from _section(f"Collections{part}", _aligned(rows) if file.collections else [])
    lines = [line for name, found in keys.items() if found for line in _listed(name, found)]
    yield from _section("ExtraInfo", lines)
    yield from _section("Event parameters", textwrap.wrap(", ".join(parameters), _WIDTH - 2))


def _provenance(provenance: Mapping[str, Any]) -> Iterator[str]:
    yield ""
    yield f"Made by billfish {provenance.get('version')} with seed {provenance.get('seed')}"
    yield f"Globaltags: {', '.join(provenance.get('globaltags', ())) or 'none'}"
    yield from _section("Payloads", [_pairs(each) for each in provenance.get("payloads", ())])
    yield from _section("Inputs", [_pairs(each) for each in provenance.get("inputs", ())])
    files = provenance.get("processor_files", {})
    yield from _section("Processor files", [f"{name}: sha256 {files[name]}" for name in files])
    if "steering" in provenance:
        text = yaml.safe_dump(provenance["steering"], sort_keys=False, default_flow_style=None)
        yield from _section("Steering", text.splitlines())


def _section(title: str, lines: Sequence[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []


def _listed(title: str, names: Iterable[str]) -> list[str]:
    return [title, *(f"  {line}" for line in textwrap.wrap(", ".join(names), _WIDTH - 4))]


def _pairs(mapping: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key} ({_pairs(value)})" if isinstance(value, Mapping) else f"{key} {value}"
        for key, value in mapping.items()
        if value != {}
    )


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><", widths, strict=True)
        ).rstrip()
        for row in rows
    ]
