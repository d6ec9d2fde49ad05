"""The cuts that every training of contract 1 was made with."""

from typing import NamedTuple

import numpy as np

from billfish_processors.upsilon.mode_selector.names import FIRST_B0_SLOT
from billfish_processors.upsilon.mode_selector.slots import Columns


class Limit(NamedTuple):
    variable: str
    value: float
    #: An uncut sample has many candidates between the limit and this, which lies inside it.
    inner: float

    def __str__(self) -> str:
        return f"{self.variable} {'>' if self.inner > self.value else '<'} {self.value:g}"

    def depth(self, candidates: Columns) -> np.ndarray:
        """0 at the limit and 1 at `inner`."""
        return (candidates[self.variable] - self.value) / (self.inner - self.value)


LIMITS = (
    Limit("sigProb", 0.001, 0.003),
    Limit("Mbc", 5.23, 5.24),
    Limit("deltaE", -0.15, -0.12),
    Limit("deltaE", 0.1, 0.07),
    Limit("cosTBTO", 0.9, 0.8),
)
#: Belle II's skims keep J/psi K+ and J/psi K_S0 at any sigProb. A mode is input_id // 2.
_CLEAN_MODES = (25, FIRST_B0_SLOT // 2 + 23)


def violating(candidates: Columns) -> np.ndarray:
    """Which candidates fail a cut. A missing value fails none."""
    fails = np.array([limit.depth(candidates) <= 0 for limit in LIMITS])
    fails[0] &= ~np.isin(candidates["input_id"] // 2, _CLEAN_MODES)
    return np.logical_or.reduce(fails)


def near_limits(candidates: Columns) -> np.ndarray:
    """For each limit, the number of candidates that are close to it or beyond."""
    return np.array([np.sum(limit.depth(candidates) < 1) for limit in LIMITS])
