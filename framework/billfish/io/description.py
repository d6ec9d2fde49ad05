"""What a file holds and how it was made, as text for people."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from billfish.errors import BillfishError
from billfish.io.formats import is_root_file
from billfish.io.input_path import InputPath
from billfish.io.open import EventFile
from billfish.store.collection import Subset

_WIDTH = 100
_MAX_RUNS = 20


def describe(path: Path, max_events: int) -> str:
    """Objects are counted, and ExtraInfo keys sought, in the first `max_events` events."""
    holds_events, objects, provenance = _container(path)
    lines = list(_events(path, max_events)) if holds_events else [f"{path}: billfish tables"]
    lines += _section("Tables and histograms", objects)
    if provenance:
        lines += _provenance(provenance)
    # Names come from the file, and must not drive the terminal.
    return "\n".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in s) for s in lines)


def recorded_steering(path: Path) -> str:
    """The steering that made a file, as YAML that runs again."""
    steering = _container(path)[2].get("steering")
    if steering is None:
        EventFile(path).close()  # An unreadable file has a better message than this.
        raise BillfishError(
            f"{path}: this file records no steering, since no billfish job made it."
        )
    return yaml.safe_dump(steering, sort_keys=False, allow_unicode=True, width=_WIDTH)


def _container(path: Path) -> tuple[bool, list[str], dict[str, Any]]:
    """Whether a file holds events, its other objects, and its provenance."""
    source = InputPath(path)
    if not is_root_file(source):
        return True, [], {}
    from billfish.io.root import container

    with container.opened(source) as (directory, header):
        lines = []
        for name, kind in container.contents(directory).items():
            found = directory[name]
            if kind == "TTree":
                lines += _listed(f"{name}: {found.num_entries} rows", found.keys())
            else:
                lines.append(f"{name}: {kind}, {' x '.join(str(len(a)) for a in found.axes)} bins")
        return header["format"] == "events", lines, container.provenance_in(directory)


def _events(path: Path, max_events: int) -> Iterator[str]:
    with EventFile(path) as file:
        yield f"{path}: {file.format}, {len(file)} events"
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
