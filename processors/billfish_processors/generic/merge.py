"""Merge."""

import numpy as np

import billfish as bf
from billfish.store.collection import union
from billfish.store.jagged import offsets_from_counts


class Merge(bf.Processor):
    """Put the objects of several collections in one list, each once, and return their number."""

    collections: list[bf.Reads] = bf.reads(..., None, "The lists to join, in this order.")
    merged: bf.Writes = bf.writes(..., None, "All their objects. They share their ExtraInfo.")

    def __init__(self, name: str | None = None, **parameters: object) -> None:
        super().__init__(name, **parameters)
        if not self.collections:
            raise bf.BillfishError(f"{self.name}: collections needs at least one name.")

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        batch[self.merged] = whole = merged([batch[name] for name in self.collections])
        return whole.counts


def merged(parts: list[bf.Collection]) -> bf.Subset:
    """Each event's objects of the first part, then those of the next that are new, and so on."""
    whole = union(parts)
    rows = np.concatenate([whole.rows_of(part) for part in parts])
    rows = rows[np.sort(np.unique(rows, return_index=True)[1])]
    events = whole.event_index[rows]
    return whole.subset(
        rows[np.argsort(events, kind="stable")],
        offsets_from_counts(np.bincount(events, minlength=whole.n_events)),
        np.any([part.present for part in parts], axis=0),
    )
