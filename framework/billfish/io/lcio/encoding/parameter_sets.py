"""The parameters of a header or a collection in each event, by the sections that LCIO has."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.encoding.packing import Values
from billfish.io.lcio.layouts import PARAMETER_SECTIONS
from billfish.io.lcio.parameters import section_lists
from billfish.io.parameters import owner_of
from billfish.store.jagged import Jagged, keep_items, list_indices, offsets_from_counts

_SECTIONS = {"b": "int", "i": "int", "u": "int", "f": "float"}
_TYPES = {"int": np.int64, "float": np.float64, "double": np.float64, "text": object}


class _Entries(NamedTuple):
    events: np.ndarray
    keys: np.ndarray
    lists: Jagged


def in_every_event(parameters: Mapping[str, list[Any]], n_events: int) -> dict[str, Jagged]:
    found = {}
    for key, values in parameters.items():
        is_text = any(isinstance(value, str) for value in values)
        column = np.array(values, object if is_text else None)
        found[key] = Jagged(len(column) * np.arange(n_events + 1), np.tile(column, n_events))
    return found


def parameter_values(
    parameters: Mapping[str, Jagged], n_events: int, stored: Fields | None = None
) -> Values:
    """The sections that hold the `stored` parameters, and `parameters` in place of namesakes."""
    sections = {
        section: [_stored_entries(stored, section, parameters)] if stored else []
        for section in PARAMETER_SECTIONS
    }
    for key, given in parameters.items():
        for section, lists in _by_section(given).items():
            events = np.flatnonzero(np.diff(lists.offsets))
            keys = np.full(len(events), key, object)
            filled = Jagged(np.append(lists.offsets[events], lists.offsets[-1]), lists.values)
            sections[section].append(_Entries(events, keys, filled))
    values: Values = {}
    for section, parts in sections.items():
        if parts:
            values |= _section_values(section, parts, n_events)
    return values


def _stored_entries(fields: Fields, section: str, replaced: Mapping[str, Jagged]) -> _Entries:
    keys, index = fields.blocks.distinct_texts(fields.positions(f"{section}_key"))
    rows = np.flatnonzero(np.array([key not in replaced for key in keys], bool)[index])
    events = list_indices(fields.record_offsets(f"{section}_section"))
    lists = section_lists(fields, section, rows)
    return _Entries(events[rows], np.array(keys, object)[index[rows]], lists)


def _by_section(lists: Jagged) -> dict[str, Jagged]:
    """Values of several types, which one name can have in LCIO, go each to their own section."""
    if lists.values.dtype.kind in "iu" and (lists.values != lists.values.astype(np.int32)).any():
        return {"float": lists}
    if lists.values.dtype != object:
        return {_SECTIONS.get(lists.values.dtype.kind, "text"): lists}
    types = list(map(type, lists.values))
    sections = {kind: _SECTIONS.get(np.dtype(kind).kind, "text") for kind in set(types)}
    if set(sections) == {str}:
        return {"text": lists}
    each = np.array([sections[kind] for kind in types])
    return {
        section: Jagged(keep_items(lists.offsets, each == section), lists.values[each == section])
        for section in set(sections.values())
    }


def _section_values(section: str, parts: list[_Entries], n_events: int) -> Values:
    events = np.concatenate([part.events for part in parts])
    order = np.argsort(events, kind="stable")
    lists = Jagged.concatenate([part.lists for part in parts]).take(order)
    items = lists.values.astype(_TYPES[section])
    values: Values = {
        f"{section}_section": offsets_from_counts(np.bincount(events, minlength=n_events)),
        f"{section}_key": np.concatenate([part.keys for part in parts])[order],
    }
    if section == "text":
        return values | {"text_values": lists.offsets, "text_value": items}
    return values | {f"{section}_values": Jagged(lists.offsets, items)}


def owned_by(owner: str, parameters: Mapping[str, Jagged]) -> dict[str, Jagged]:
    """Those of a batch's parameters that belong to a collection or header, by their bare names."""
    return {
        key.removeprefix(f"{owner}/"): parameters[key]
        for key in parameters
        if owner_of(key) == owner
    }
