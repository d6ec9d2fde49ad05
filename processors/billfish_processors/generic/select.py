"""Select."""

import numpy as np

import billfish as bf
from billfish_processors.generic.base import ExpressionProcessor


class Select(ExpressionProcessor):
    """Make a subset of the objects that pass a cut, and return how many each event has."""

    collection: bf.Reads = bf.reads(..., None, "The objects to choose from, of any type.")
    selected: bf.Writes = bf.writes(
        ..., None, "Those that pass. They share their ExtraInfo.", subset_of="collection"
    )
    cut: str = bf.parameter(..., "A cut on each object, such as 1.2 < M < 1.5.")

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("cut", self.cut, self.collection)]

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        passing = self._passing(batch)
        self.counts["objects passed"] += int(passing.sum())
        self.counts["objects failed"] += int(np.sum(~passing))
        batch[self.selected] = selected = batch[self.collection].select(passing)
        return selected.counts
