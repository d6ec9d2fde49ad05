"""The vector of 1644 features that basf2's dense networks choose their inputs from."""

import numpy as np

from billfish.mva.preprocessing import LARGEST_INPUT
from billfish_processors.upsilon.mode_selector.names import (
    BLOCKS,
    EVENT_SHAPES,
    FIRST_EVENT_COLUMN,
    RAW_SIZE,
    SLOTS,
)
from billfish_processors.upsilon.mode_selector.slots import Slots, at

#: Stands for the input_id of the other B type, if that has no candidate.
_NO_OTHER = -10


def raw_features(slots: Slots) -> np.ndarray:
    """float32 of shape (1644, events), with 0 for an empty slot and for a missing value."""
    raw = np.zeros((RAW_SIZE, len(slots)), np.float32)
    for index, (name, block) in enumerate(BLOCKS.items()):
        stored = block.offset + block.factor * slots.values[name]
        raw[index * SLOTS + slots.input_id, slots.event] = tamed(stored)
    best = slots.likeliest()
    other = slots.likeliest(among=slots.charged != slots.charged[best][slots.event])
    of_events = [
        *(slots.events[name] for name in EVENT_SHAPES),
        slots.events["candidates"] / 10,
        slots.input_id[best] / 50,
        at(slots.input_id, other, _NO_OTHER) / 50,
        slots.events["experiment"] / 10,
    ]
    raw[FIRST_EVENT_COLUMN:] = tamed(np.array(of_events))
    return raw


def dense_inputs(slots: Slots, columns: np.ndarray, categories: np.ndarray | None) -> np.ndarray:
    """These raw features, and for the main network the categories and the predicted type."""
    chosen = raw_features(slots)[columns]
    if categories is None:
        return chosen
    return np.vstack([chosen, categories.T, predicts_charged(categories)], dtype=np.float32)


def predicts_charged(categories: np.ndarray) -> np.ndarray:
    return categories[:, 1] > categories[:, 0]


def tamed(values: np.ndarray, largest: float = LARGEST_INPUT) -> np.ndarray:
    return np.where(np.isnan(values), 0, np.clip(values, -largest, largest))
