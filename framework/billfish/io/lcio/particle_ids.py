"""Named values that go with objects, such as a jet's stored b tag, as ExtraInfo."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from billfish.io.lcio import own_forms
from billfish.store.collection import Collection
from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import Jagged
from billfish.store.link import Link

ALGORITHM_NUMBERS, ALGORITHM_NAMES = "PIDAlgorithmTypeID", "PIDAlgorithmTypeName"
NAMES_PREFIX = "ParameterNames_"

Parameters = Mapping[str, Callable[[], Jagged]]


def named_results(ids: Link, parameters: Parameters, with_own: bool = True) -> dict[str, Masked]:
    """`<algorithm>_<result>` for the objects that `ids` starts from; our own go by `<result>`."""
    results, sources = OwnExtraInfo(len(ids)), ids.sources
    events_of_ids, numbers = ids.target.event_index[ids.rows], ids.target["algorithm"][ids.rows]
    for (number, algorithm, names), events in _events_by_meaning(parameters).items():
        is_own = algorithm == own_forms.ALGORITHM
        if is_own and not with_own:
            continue
        chosen = np.flatnonzero(np.isin(events_of_ids, events) & (numbers == number))
        # Where an algorithm gave several hypotheses for one object, its first counts.
        objects, first = np.unique(sources[chosen], return_index=True)
        keys = [str(name) if is_own else f"{algorithm}_{name}" for name in names]
        lists = ids.target["parameters"].take(ids.rows[chosen[first]])
        _set_from_lists(results, objects, keys, lists, nan_is_missing=is_own)
    return results.arrays


def parallel_results(offsets: np.ndarray, vectors: Collection, keys: Jagged) -> dict[str, Masked]:
    """From a vector for each object, in the events where they match; `keys` are each event's."""
    results = OwnExtraInfo(offsets.item(-1))
    events_by_keys: dict[tuple[str, ...], list[int]] = {}
    for event in np.flatnonzero(vectors.counts == np.diff(offsets)).tolist():
        events_by_keys.setdefault(tuple(map(str, keys.row(event))), []).append(event)
    for names, events in events_by_keys.items():
        rows = np.flatnonzero(np.isin(vectors.event_index, events))
        objects = offsets[vectors.event_index[rows]] + vectors.index_in_event[rows]
        _set_from_lists(results, objects, names, vectors["values"].take(rows), nan_is_missing=True)
    return results.arrays


def _set_from_lists(
    results: OwnExtraInfo,
    objects: np.ndarray,
    keys: Sequence[str],
    lists: Jagged,
    nan_is_missing: bool,
) -> None:
    counts = np.diff(lists.offsets)
    for place, key in enumerate(keys[: counts.max(initial=0)]):
        stored = counts > place
        values, rows = lists.values[lists.offsets[:-1][stored] + place], objects[stored]
        given = ~np.isnan(values) if nan_is_missing else slice(None)
        results.set(key, values[given], rows[given])


def _events_by_meaning(parameters: Parameters) -> dict[tuple[int, str, tuple[str, ...]], list[int]]:
    """For an algorithm's number, name and results, the events that say so: each has its own."""
    if ALGORITHM_NUMBERS not in parameters or ALGORITHM_NAMES not in parameters:
        return {}
    numbers = parameters[ALGORITHM_NUMBERS]().tolist()
    algorithms = parameters[ALGORITHM_NAMES]().tolist()
    names = {
        key.removeprefix(NAMES_PREFIX): values().tolist()
        for key, values in parameters.items()
        if key.startswith(NAMES_PREFIX)
    }
    found: dict[tuple[int, str, tuple[str, ...]], list[int]] = {}
    for event, lists in enumerate(zip(numbers, algorithms, strict=True)):
        for number, algorithm in zip(*lists, strict=False):
            if algorithm in names:
                meaning = number, algorithm, tuple(names[algorithm][event])
                found.setdefault(meaning, []).append(event)
    return found
