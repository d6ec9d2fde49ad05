"""How much of which process stands behind each input of a job, read from its provenance."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from billfish.errors import BillfishError

#: Files of one process may each hold an estimate of its cross-section. They agree within this
#: share, or within this many of their errors.
_SHARE, _ERRORS = 0.02, 5
#: What a file may say of its sample that does not make it another process.
_BESIDE = ("cross_section", "cross_section_error", "detector", "beam_spot")


class Origin(NamedTuple):
    """Events that no billfish job had selected yet: another program's file, or a generator's."""

    name: str
    sample: Mapping[str, Any]
    sum_of_weights: float

    @property
    def label(self) -> dict[str, Any]:
        """What tells its process from others."""
        return {key: value for key, value in self.sample.items() if key not in _BESIDE}


@dataclass(frozen=True)
class Process:
    #: What its files say of it, such as process, energy and polarisation.
    label: dict[str, Any]
    #: In fb.
    cross_section: float
    #: Of all its events that were read, before any cut or skim.
    sum_of_weights: float
    #: What its weights are multiplied by.
    scale: float


def origins(record: Mapping[str, Any], outer: Mapping[str, Any] | None = None) -> Iterator[Origin]:
    """Behind one of a provenance's `inputs`. Part of a skim stands for that part of its origins."""
    if "left_out" in record or (record["entries"] and not record["events_read"]):
        return
    sample = record["sample"] or outer or {}
    if "made_from" not in record:
        if record["events_read"]:
            yield Origin(record["name"], sample, record["sum_of_weights"])
        return
    share = record["events_read"] / record["entries"] if record["entries"] else 1.0
    earlier = record["made_from"]
    for each in earlier:
        for origin in origins(each, sample if len(earlier) == 1 else None):
            yield origin._replace(name=record["name"], sum_of_weights=share * origin.sum_of_weights)


def process_of(found: Sequence[Origin], luminosity: float, cross_section: float | None) -> Process:
    """`found` share their label. A given `cross_section` replaces theirs."""
    total = sum(origin.sum_of_weights for origin in found)
    if not 0 < total < math.inf:
        raise BillfishError(f"{found[0].name}: the weights of its process sum to {total:g}.")
    if cross_section is None:
        cross_section = _stated_cross_section(found)
    return Process(found[0].label, cross_section, total, luminosity * cross_section / total)


def _stated_cross_section(found: Sequence[Origin]) -> float:
    for origin in found:
        stated = origin.sample.get("cross_section")
        if not (isinstance(stated, int | float) and 0 < stated < math.inf):
            what = "no cross-section" if stated is None else f"the cross-section {stated}"
            raise BillfishError(
                f"{origin.name} states {what}, so it cannot be normalised. "
                "Give cross_section= in fb, or luminosity=None for data."
            )
    ordered = sorted(found, key=lambda origin: origin.sample["cross_section"])
    low, high = (ordered[end].sample["cross_section"] for end in (0, -1))
    error = math.hypot(*(ordered[end].sample.get("cross_section_error") or 0 for end in (0, -1)))
    if high - low > _SHARE * high and not high - low <= _ERRORS * error:
        raise BillfishError(
            f"{ordered[0].name} and {ordered[-1].name} name no different processes, but state "
            f"{low:g} and {high:g} fb. Make a Sample of each, or if they are one process, "
            "give cross_section= in fb."
        )
    sizes = [abs(origin.sum_of_weights) for origin in found]
    stated_values = [origin.sample["cross_section"] for origin in found]
    return float(np.average(stated_values, weights=sizes))
