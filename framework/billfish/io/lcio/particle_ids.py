"""The named results of ParticleIDs, such as a jet's stored b tag, as ExtraInfo."""

from collections.abc import Callable, Mapping

import numpy as np

from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import Jagged
from billfish.store.link import Link

_NAMES_PREFIX = "ParameterNames_"


def named_results(ids: Link, parameters: Mapping[str, Callable[[], Jagged]]) -> dict[str, Masked]:
    """`<algorithm>_<result>` for the objects that `ids` starts from."""
    results = OwnExtraInfo(len(ids))
    values, sources = ids.target["parameters"], ids.sources
    for (number, keys), events in _events_by_meaning(parameters).items():
        in_events = np.zeros(ids.target.n_events, bool)
        in_events[events] = True
        rows = np.flatnonzero(
            in_events[ids.target.event_index] & (ids.target["algorithm"] == number)
        )
        # Where an algorithm gave several hypotheses for one object, its first counts.
        rows = rows[np.unique(sources[rows], return_index=True)[1]]
        starts = values.offsets[rows]
        counts = values.offsets[rows + 1] - starts
        for place, key in enumerate(keys):
            if (stored := counts > place).any():
                results.set(key, values.values[starts[stored] + place], sources[rows[stored]])
    return results.arrays


def _events_by_meaning(
    parameters: Mapping[str, Callable[[], Jagged]],
) -> dict[tuple[int, tuple[str, ...]], list[int]]:
    """For each algorithm number with its keys, the events where it means that: each has its own."""
    if "PIDAlgorithmTypeID" not in parameters or "PIDAlgorithmTypeName" not in parameters:
        return {}
    numbers = parameters["PIDAlgorithmTypeID"]().tolist()
    algorithms = parameters["PIDAlgorithmTypeName"]().tolist()
    names = {
        key.removeprefix(_NAMES_PREFIX): values().tolist()
        for key, values in parameters.items()
        if key.startswith(_NAMES_PREFIX)
    }
    found: dict[tuple[int, str, tuple[str, ...]], list[int]] = {}
    for event, lists in enumerate(zip(numbers, algorithms, strict=True)):
        for number, algorithm in zip(*lists, strict=False):
            if algorithm in names:
                meaning = number, algorithm, tuple(names[algorithm][event])
                found.setdefault(meaning, []).append(event)
    return {
        (number, tuple(f"{algorithm}_{result}" for result in results)): events
        for (number, algorithm, results), events in found.items()
    }
