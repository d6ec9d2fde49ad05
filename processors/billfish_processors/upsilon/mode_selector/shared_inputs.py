"""What the networks that share weights across slots are fed.

An event has four groups of slots: B-, B+, anti-B0 and B0. No input says which sign a slot has, only
which others have the same, so an event and its charge conjugate get the same scores.
"""

from functools import lru_cache

import numpy as np

from billfish_processors.upsilon.mode_selector.names import (
    EVENT_SHAPES,
    FURTHER_INPUTS,
    VETO_DELTAS,
)
from billfish_processors.upsilon.mode_selector.raw_features import predicts_charged, tamed
from billfish_processors.upsilon.mode_selector.slots import Slots

GROUPS = 4
#: A group's number, XOR one of these, is the group of the opposite sign, type, or both.
RIVALS = {"opposite_sign": 1, "other_type": 2, "other_type_and_sign": 3}
#: Stands for any smaller probability and for a missing one, so that logarithms are bounded.
_LEAST = 3e-4
#: Inputs are of order 1, and are clipped to this size.
_LARGEST = 8.0
#: A typical value and spread of each event shape.
_SHAPE_SCALES = dict(
    zip(
        EVENT_SHAPES,
        [(0.4, 0.2), (0.75, 0.08), (0.4, 0.4), (0.1, 0.06), (0.2, 0.15)]
        + [(0.8, 0.12), (0.0, 0.08), (0.3, 0.15)],
        strict=True,
    )
)


def shared_inputs(slots: Slots, categories: np.ndarray | None = None) -> dict[str, np.ndarray]:
    """The graph's inputs. The main network also takes the category network's probabilities."""
    group, probability, best, of_slots = _for_both_networks(slots)
    every_group, events = np.arange(len(best)), _of_events(slots, categories)
    return {
        "slots": of_slots,
        "groups": _matrix(_of_groups(probability, best, group, categories)),
        "events": _matrix(events),
        "shares": _matrix([np.sqrt(probability / best[group])]),
        "mode_of_slot": slots.input_id // 2,
        "group_of_slot": group,
        "event_of_group": every_group // GROUPS,
    } | {name: every_group ^ bits for name, bits in RIVALS.items()}


def predicted_places(slots: Slots, categories: np.ndarray) -> tuple[np.ndarray, ...]:
    """The row, event and class of each slot in the predicted sector."""
    rows = np.flatnonzero(slots.charged == predicts_charged(categories)[slots.event])
    return rows, slots.event[rows], slots.input_id[rows]


@lru_cache(maxsize=1)
def _for_both_networks(slots: Slots) -> tuple[np.ndarray, ...]:
    """Each slot's group and bounded sigProb, each group's highest, and the slots' inputs."""
    group = GROUPS * slots.event + 2 * slots.charged + slots.input_id % 2
    probability = np.fmin(np.fmax(slots.values["sigProb"], _LEAST), 1)
    best = np.full(GROUPS * len(slots), _LEAST)
    np.maximum.at(best, group, probability)
    columns = [*_standing(probability, best, group), *_of_slots(slots), *_context(slots)]
    return group, probability, best, _matrix(columns)


def _standing(probability: np.ndarray, best: np.ndarray, group: np.ndarray) -> list[np.ndarray]:
    """A slot's sigProb, alone and against the best of each group."""
    ratios = [np.log(probability / best[group ^ bits]) / 3 for bits in range(GROUPS)]
    return [
        2 * probability,
        _log(probability),
        _log(1 - probability) - 1.5,
        *ratios,
        probability == best[group],
    ]


def _of_slots(slots: Slots) -> list[np.ndarray]:
    values, columns = slots.values, [slots.charged]
    for name in ("chiProb", "Bdaughter_sigProb", "Bdaughter2_sigProb", "Bdaughter_chiProb"):
        columns += [2 * np.clip(values[name], 0, 1) - 1, _log(values[name])]
    for name in VETO_DELTAS:
        delta = values[name]
        columns += [np.isfinite(delta), delta / 0.01, _peak(delta, 0.001), _peak(delta, 0.003)]
    delta_e = values["deltaE"]
    return [*columns, delta_e / 0.06, _peak(delta_e, 0.025), 3 * values["cosTBTO"] - 1.5]


def _context(slots: Slots) -> list[np.ndarray]:
    known, values = slots.values["has_context"], slots.values
    with np.errstate(over="ignore"):
        scaled = [(values[key] - centre) / width for key, (centre, width) in FURTHER_INPUTS.items()]
    return [~known, *np.where(known, np.arcsinh(scaled), 0)]


def _of_groups(
    probability: np.ndarray, best: np.ndarray, group: np.ndarray, categories: np.ndarray | None
) -> list[np.ndarray]:
    charged = np.arange(len(best)) % GROUPS >= 2
    total, count = (np.bincount(group, each, len(best)) for each in (probability, None))
    columns = [2.0 * charged - 1, _log(best), _log(total), np.log1p(count)]
    if categories is not None:
        columns.append(charged == predicts_charged(categories).repeat(GROUPS))
    return columns


def _of_events(slots: Slots, categories: np.ndarray | None) -> list[np.ndarray]:
    events = slots.events
    columns = [(events[name] - mean) / spread for name, (mean, spread) in _SHAPE_SCALES.items()]
    columns += [np.log(events["candidates"]) - 1, np.log1p(abs(events["experiment"])) / 3]
    if categories is not None:
        neutral, charged, continuum = np.log(np.maximum(categories, _LEAST)).T
        either = np.maximum(neutral, charged)
        columns += [abs(charged - neutral), (continuum - either) / 2, predicts_charged(categories)]
    return columns


def _log(probability: np.ndarray) -> np.ndarray:
    return np.log(np.fmax(probability, _LEAST)) / 2.5 + 1.5


def _peak(values: np.ndarray, width: float) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 2 / (1 + (values / width) ** 2)


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(tamed(np.array(columns, np.float64), _LARGEST).T, np.float32)
