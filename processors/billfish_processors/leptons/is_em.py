"""IsEM."""

from collections.abc import Sequence

import numpy as np

import billfish as bf
from billfish_processors.generic.mva import MVA

OUTSIDE_ACCEPTANCE = 1


class IsEM(MVA):
    """Apply a payload's cuts, and set IsEM to the bits of those that fail: 0 passes.

    Bit 0 marks a candidate that lies in none of the payload's regions.
    """

    weights: str = bf.payload("electron-cuts", "The payload that holds the cuts.")
    collection: bf.Reads = bf.reads("ElectronCandidates", None, "The candidates.")
    outputs: list[str] = bf.parameter(["IsEM"], "The payload's masks to set.", min_length=1)
    mask: int = bf.parameter(0x7FF, "The bits that count. The others are cleared.", ge=0, lt=2**53)

    def process_batch(self, batch: bf.Batch) -> None:
        extra_info = batch[self.collection].extra_info
        for key in self.outputs:
            extra_info[key] = OUTSIDE_ACCEPTANCE
        super().process_batch(batch)
        for key in self.outputs:
            extra_info[key] = extra_info[key].astype(np.int64) & self.mask

    def _required(self, features: Sequence[str]) -> set[str]:
        """None: a missing variable fails its own cut."""
        return set()
