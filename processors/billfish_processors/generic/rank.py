"""Rank."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.store.jagged import keep_items
from billfish.variables.tables import column_name
from billfish_processors.generic.base import ExpressionProcessor


class Rank(ExpressionProcessor):
    """Rank each event's objects from 1 by a variable. Ties keep their order, and NaN comes last."""

    collection: bf.Reads = bf.reads(..., None, "The objects to rank, of any type.")
    by: str | None = bf.parameter(None, "The variable to rank by.", min_length=1)
    order: Literal["highest", "lowest", "random"] = bf.parameter(
        "highest", "Which value has rank 1. A random order takes no variable."
    )
    cut: str = bf.parameter("", "Only objects that pass get a rank, and can be selected.")
    key: str | None = bf.parameter(
        None, "The ExtraInfo key of the rank; by default E_rank for the variable E.", min_length=1
    )
    shared_ranks: bool = bf.parameter(False, "Equal values have one rank, as in 1, 1, 2.")
    selected: bf.Writes | None = bf.writes(
        None, None, "The objects in order of rank.", subset_of="collection"
    )
    best: int | None = bf.parameter(None, "Only the ranks up to this are selected.", ge=1, lt=2**31)

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        if (self.by is None) != (self.order == "random"):
            raise bf.BillfishError(f"{self.name}: give either by, a variable, or order: random.")
        if self.best is not None and self.selected is None:
            raise bf.BillfishError(f"{self.name}: best needs selected, a name for the new list.")

    @property
    def _key(self) -> str:
        return self.key or f"{column_name(self.by or 'random')}_rank"

    def ports(self) -> list[tuple[str, str, Port]]:
        sets = {self._key: f"The rank by {self.by or 'chance'}, from 1."}
        return [
            (parameter, name, replace(port, sets=sets) if parameter == "collection" else port)
            for parameter, name, port in super().ports()
        ]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("by", self.by or "", self.collection), ("cut", self.cut, self.collection)]

    def process_batch(self, batch: bf.Batch) -> None:
        values = self._numbers("by", batch) if self.by else self._uniform(batch, self.collection)
        passing = self._passing(batch)
        objects, values = batch[self.collection].select(passing), values[passing]
        values = -values if self.order == "highest" else values
        rows = np.lexsort((values, objects.event_index))
        ranks = objects.index_in_event + 1
        if self.shared_ranks:
            ranks = _shared_ranks(values[rows], objects.offsets[objects.event_index])
        earlier, is_ranked = (part[rows] for part in objects.extra_info.masked(self._key))
        if self.key is None and (is_ranked & (earlier != ranks)).any():
            raise bf.BillfishError(
                f"{self.name}: these objects already have other ranks as {self._key!r}. "
                f"Give another key:, or key: {self._key} to replace them."
            )
        objects.extra_info.set(self._key, ranks, rows)
        if self.selected is not None:
            keep = ranks <= (self.best or len(ranks))
            batch[self.selected] = objects.subset(rows[keep], keep_items(objects.offsets, keep))


def _shared_ranks(ordered: np.ndarray, event_starts: np.ndarray) -> np.ndarray:
    previous = np.roll(ordered, 1)
    changes = np.cumsum((ordered != previous) & ~(np.isnan(ordered) & np.isnan(previous)))
    return changes - changes[event_starts] + 1
