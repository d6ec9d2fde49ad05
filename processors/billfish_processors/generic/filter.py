"""Filter."""

import numpy as np

import billfish as bf
from billfish_processors.generic.base import ExpressionProcessor


class Filter(ExpressionProcessor):
    """Drop the events that fail a cut, and return whether each passed."""

    cut: str = bf.parameter(..., "A cut on events, such as countInList(Jets, E > 20) >= 2.")
    skip: bool = bf.parameter(True, "If false, every event stays, and `if:` can use the result.")

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("cut", self.cut, None)]

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        passing = self._passing(batch)
        self.counts["events passed"] += int(passing.sum())
        self.counts["events failed"] += int(np.sum(~passing))
        if self.skip:
            batch.skip(~passing)
        return passing
