"""The named lists of values that LCIO attaches to runs, events and collections."""

from collections.abc import Callable
from functools import partial

import numpy as np

from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.layouts import PARAMETER_SECTIONS
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts, pick_lists


def parameters_of(fields: Fields) -> dict[str, Callable[[], Jagged]]:
    """For each key, a function that gives its values in every record: none where it is unset."""
    places: dict[str, list[tuple[str, np.ndarray, np.ndarray]]] = {}
    for section in PARAMETER_SECTIONS:
        if not len(positions := fields.positions(f"{section}_key")):
            continue
        keys, key_index = fields.blocks.distinct_texts(positions)
        records = list_indices(fields.record_offsets(f"{section}_section"))
        order = np.argsort(key_index, kind="stable")
        groups = np.split(order, np.cumsum(np.bincount(key_index))[:-1])
        for key, rows in zip(keys, groups, strict=True):
            places.setdefault(key, []).append((section, rows, records[rows]))
    return {key: partial(_values, fields, found) for key, found in places.items()}


def _values(fields: Fields, places: list[tuple[str, np.ndarray, np.ndarray]]) -> Jagged:
    """A key that is set in several sections gets the values of all, in the file's order."""
    lists = Jagged.concatenate([section_lists(fields, name, rows) for name, rows, _ in places])
    records = np.concatenate([records for _, _, records in places])
    counts = np.bincount(records, np.diff(lists.offsets), fields.blocks.n_records)
    in_order = lists.take(np.argsort(records, kind="stable"))
    return Jagged(offsets_from_counts(counts.astype(np.int64)), in_order.values)


def section_lists(fields: Fields, section: str, rows: np.ndarray) -> Jagged:
    if section != "text":
        return fields.lists(f"{section}_values", rows)
    offsets, items = pick_lists(fields.offsets("text_values"), rows)
    return Jagged(offsets, fields.texts("text_value", items))
