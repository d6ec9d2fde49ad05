"""The keys of a column map, and finding one by its name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from billfish.declarations import parameter
from billfish.errors import BillfishError, suggestion
from billfish.locations import shipped_folder
from billfish.processor import Parameters

_MAX_BASES = 8

#: Formulas by key, or branches that keep their names. A * stands for any part of a name.
Keys = dict[str, str] | list[str]


class _Keys(Parameters):
    # In Python, a constant formula is written as a number.
    model_config = pydantic.ConfigDict(coerce_numbers_to_str=True)


class LinkMap(_Keys):
    """Where a link leads."""

    to: str = parameter(..., "A collection of the map.")
    index: str | None = parameter(
        None, "Positions in the event, negative for none. By default the object's own."
    )


class CollectionMap(_Keys):
    """How branches make one collection."""

    type: str = parameter("Particle", "The objects' type.")
    tree: str | None = parameter(None, "Its tree, if not the map's.")
    file: dict[str, str] = parameter(
        {}, "For a tree in a neighbouring file: what to replace in the input's name, and by what."
    )
    columns: dict[str, str | list[str]] = parameter(
        {}, "A formula for each column, or a list of them for a wide one."
    )
    extra_info: Keys = parameter({}, "The objects' ExtraInfo.")
    links: dict[str, LinkMap] = parameter({}, "The objects' links.")
    cut: str | None = parameter(None, "Only objects that pass are kept.")
    never_empty: bool = parameter(False, "Refuse a file that has events, but none of its objects.")
    optional: bool = parameter(False, "Leave the collection out where a file lacks its branches.")


class ColumnMap(_Keys):
    """How a table's branches make events. A formula that ends in ? may lack its branches."""

    description: str = parameter("", "What files it is for.")
    base: Path | str | None = parameter(None, "A map, shipped or a file, that this one extends.")
    recognised_by: list[str] = parameter([], "For a shipped map: the branches that call for it.")
    tree: str | None = parameter(None, "The TTree or RNTuple, if a file has several.")
    experiment: str | None = parameter(None, "The experiment number.")
    run: str | None = parameter(None, "The run number.")
    event: str | None = parameter(None, "The event number; by default the row's.")
    group_by: list[str] = parameter([], "Further numbers that tell the events of flat rows apart.")
    weight: str | None = parameter(None, "The event's weight.")
    magnetic_field: float | None = parameter(
        None, "Bz in tesla, unless the steering gives it.", allow_inf_nan=False
    )
    extra_info: Keys = parameter({}, "The event's ExtraInfo.")
    collections: dict[str, CollectionMap] = parameter({}, "The collections, by name.")


def as_mapping(keys: Keys) -> dict[str, str]:
    return keys if isinstance(keys, dict) else {each.removesuffix("?"): each for each in keys}


def shipped_maps() -> dict[str, Path]:
    return {p.stem: p for p in sorted((shipped_folder("steering") / "columns").glob("*.yaml"))}


def resolved(given: ColumnMap | Path | str, depth: int = 0) -> ColumnMap:
    """The map itself, with its base filled in."""
    own = given if isinstance(given, ColumnMap) else column_map(given)
    if own.base is None:
        return own
    if depth >= _MAX_BASES:
        raise BillfishError(f"{own.base}: column maps extend each other over {depth} levels deep.")
    base = resolved(own.base, depth + 1)
    collections = base.collections | {
        name: _extended(base.collections[name], each) if name in base.collections else each
        for name, each in own.collections.items()
    }
    changes = _changes(base, own) | {"collections": collections, "base": None}
    return base.model_copy(update=changes)


def _extended(base: CollectionMap, own: CollectionMap) -> CollectionMap:
    merged = {"columns": base.columns | own.columns, "links": base.links | own.links}
    # What the user names must be there.
    return base.model_copy(update=_changes(base, own) | merged | {"optional": own.optional})


def _changes(base: ColumnMap | CollectionMap, own: ColumnMap | CollectionMap) -> dict[str, object]:
    # A recorded steering spells out the defaults, which must not undo the base.
    given = {key: value for key, value in own if value != type(own).model_fields[key].default}
    return given | {"extra_info": as_mapping(base.extra_info) | as_mapping(own.extra_info)}


def column_map(given: Mapping[str, Any] | str | os.PathLike[str]) -> ColumnMap:
    """The map with these keys, in this file, or of this shipped name."""
    from billfish.steering.nodes import Budget, Place, Section, from_python
    from billfish.steering.values import validated
    from billfish.steering.yaml_text import parse_file

    if isinstance(given, Mapping):
        root = from_python(given, Place("column map in code"))
    else:
        root = parse_file(_found(Path(given)), Budget())
    if not isinstance(root, Section):
        raise BillfishError(f"{given}:1: a column map is a mapping of keys such as collections.")
    return validated(ColumnMap, ColumnMap, root, "columns")


def _found(path: Path) -> Path:
    if path.is_file():
        return path
    # Steering makes a path of a name if anything, such as a folder of data, is so called.
    name, shipped = path.name if path.is_dir() else str(path), shipped_maps()
    if name not in shipped:
        hint = suggestion(name, shipped)
        raise BillfishError(f"{name!r} is neither a file nor a shipped column map. {hint}")
    return shipped[name]
