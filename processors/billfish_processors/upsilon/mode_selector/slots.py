"""The filled slots of events: one candidate for each decay mode and sign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from billfish.store.jagged import list_indices, offsets_from_counts, pick_lists
from billfish_processors.maths.ranking import first_of_each
from billfish_processors.upsilon.mode_selector.names import (
    B0_MODES,
    B0_PDG,
    BPLUS_MODES,
    FIRST_B0_SLOT,
    SLOTS,
)

Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Slots:
    """Events that have candidates, with a row for each filled slot, in the order of input_id.

    `values` describe each slot's representative: its inputs, its `input_id`, and its `row` among
    the batch's candidates. `events` has the event shapes, `candidates` (their number before
    deduplication) and the event's `position` in the batch.
    """

    offsets: np.ndarray
    values: Columns
    events: Columns

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def event(self) -> np.ndarray:
        return list_indices(self.offsets)

    @property
    def input_id(self) -> np.ndarray:
        return self.values["input_id"]

    @cached_property
    def charged(self) -> np.ndarray:
        return self.input_id < FIRST_B0_SLOT

    def first_by(self, *keys: np.ndarray, among: np.ndarray | None = None) -> np.ndarray:
        """For each event the row that sorts first, or -1. NaN sorts last."""
        rows = np.arange(len(self.event)) if among is None else np.flatnonzero(among)
        firsts = first_of_each(self.event[rows], *(key[rows] for key in keys))
        found = np.full(len(self), -1)
        found[self.event[rows[firsts]]] = rows[firsts]
        return found

    def likeliest(self, among: np.ndarray | None = None) -> np.ndarray:
        """For each event the row of the highest sigProb, or -1. Of equals, the first candidate."""
        return self.first_by(-self.values["sigProb"], self.values["row"], among=among)

    def take(self, events: np.ndarray) -> "Slots":
        offsets, rows = pick_lists(self.offsets, events)
        return Slots(offsets, taken(self.values, rows), taken(self.events, events))

    @staticmethod
    def concatenate(parts: "Sequence[Slots]") -> "Slots":
        def joined(tables: list[Columns]) -> Columns:
            return {name: np.concatenate([each[name] for each in tables]) for name in tables[0]}

        return Slots(
            offsets_from_counts(np.concatenate([np.diff(part.offsets) for part in parts])),
            joined([part.values for part in parts]),
            joined([part.events for part in parts]),
        )


def input_ids(pdg: np.ndarray, mode: np.ndarray) -> np.ndarray:
    """The slot of each B+ or B0 candidate, or -1 where its decayModeID has none."""
    neutral = abs(pdg) == B0_PDG
    known = (mode >= 0) & (mode < np.where(neutral, B0_MODES, BPLUS_MODES)) & (mode == mode.round())
    return np.where(known, FIRST_B0_SLOT * neutral + 2 * mode + (pdg > 0), -1).astype(np.int64)


def fill_slots(position: np.ndarray, candidates: Columns, events: Columns) -> Slots:
    """`position` is each candidate's row in `events`. The first of the highest sigProb stays."""
    kept = first_of_each(position * SLOTS + candidates["input_id"], -candidates["sigProb"])
    filled, sizes = np.unique(position[kept], return_counts=True)
    own = {"position": filled, "candidates": np.bincount(position)[filled]}
    return Slots(offsets_from_counts(sizes), taken(candidates, kept), taken(events, filled) | own)


def taken(columns: Columns, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {name: column[rows] for name, column in columns.items()}


def at(column: np.ndarray, rows: np.ndarray, fill: float = np.nan) -> np.ndarray:
    """`fill` where a row is -1."""
    return np.append(column, fill)[rows]
