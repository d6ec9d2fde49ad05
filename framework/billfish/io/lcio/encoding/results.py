"""ExtraInfo in the form that PIDHandler reads: a ParticleID with named parameters."""

from collections.abc import Mapping

import numpy as np

from billfish.io.lcio import own_forms
from billfish.io.lcio.encoding.packing import Values
from billfish.io.lcio.particle_ids import (
    ALGORITHM_NAMES,
    ALGORITHM_NUMBERS,
    NAMES_PREFIX,
    Parameters,
    named_results,
)
from billfish.io.lcio.pointers import NO_TAG
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, keep_items, list_indices, offsets_from_counts

#: A value for each object under each key; NaN where it is missing.
Results = dict[str, np.ndarray]


def own_results(owner: Collection, parameters: Parameters) -> Results:
    """The ExtraInfo that is not merely what other programs' ParticleIDs say, by sorted key."""
    results = {key: owner.extra_info.masked(key)[0] for key in sorted(owner.extra_info)}
    if "particle_ids" in owner.stored_links:
        theirs = named_results(owner.link("particle_ids"), parameters, with_own=False)
        for key, (values, _) in theirs.items():
            if key in results and np.array_equal(results[key], values, equal_nan=True):
                del results[key]
    return results


def as_lists(results: Results) -> Jagged:
    table = np.column_stack(list(results.values()))
    return Jagged(len(results) * np.arange(len(table) + 1), table.ravel())


def with_own_ids(values: Values, results: Results) -> Values:
    """Particles' fields with a last ParticleID each for the results, in place of an earlier one."""
    lists = as_lists(results)
    size = len(lists)
    holders = list_indices(values.get("particle_ids", np.zeros(1, np.int64)))
    kept = np.flatnonzero(values.get("id_algorithm", holders) != own_forms.ALGORITHM_ID)
    holders = np.append(holders[kept], np.arange(size))
    order = np.argsort(holders, kind="stable")
    new = {"particle_ids": offsets_from_counts(np.bincount(holders, minlength=size))}
    ours = {"likelihood": 0, "type_code": 0, "pdg": 0, "algorithm": own_forms.ALGORITHM_ID}
    for field, value in (ours | {"tag": NO_TAG}).items():
        theirs = values[f"id_{field}"][kept] if len(kept) else kept
        new[f"id_{field}"] = np.append(theirs, np.full(size, value))[order]
    if len(kept):
        lists = Jagged.concatenate([values["id_parameters"].take(kept), lists]).take(order)
    return values | new | {"id_parameters": lists}


def announced(results: Results, parameters: Parameters, n_events: int) -> dict[str, Jagged]:
    """The collection's parameters that change when our algorithm joins those that they list."""
    keys = np.array(list(results), object)
    names = Jagged(len(keys) * np.arange(n_events + 1), np.tile(keys, n_events))
    ours: Mapping[str, np.ndarray] = {
        ALGORITHM_NUMBERS: np.array([own_forms.ALGORITHM_ID]),
        ALGORITHM_NAMES: np.array([own_forms.ALGORITHM], object),
    }
    changed = {NAMES_PREFIX + own_forms.ALGORITHM: names}
    for key, own in ours.items():
        lists = parameters[key]() if key in parameters else Jagged(0 * names.offsets, own[:0])
        others = lists.values != own
        offsets = keep_items(lists.offsets, others)
        values = lists.values[others].astype(np.result_type(lists.values, own))
        changed[key] = Jagged(
            offsets + np.arange(n_events + 1), np.insert(values, offsets[1:], own)
        )
    return changed
