"""The fit of a candidate's four-momentum to a known mass."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.analysis.candidates.records import (
    Row,
    add_to_covariance,
    covariance_with,
    four_momentum_of,
    minkowski,
    plus,
    set_four_momentum,
)

_MAX_STEPS = 10
#: GeV².
_TOLERANCE = 1e-10


@kernel
def constrain_mass(candidate: Row, mass: float) -> bool:
    """Move it to this mass at the least χ², and set `chi2` and `ndf`. A failure changes nothing."""
    measured = p = four_momentum_of(candidate)
    for _ in range(_MAX_STEPS):
        # The constraint p · p = mass², linearised at p.
        shift = covariance_with(candidate, p)
        variance = minkowski(shift, p)
        miss = minkowski(measured, p) - 0.5 * (minkowski(p, p) + mass * mass)
        if not variance > _TOLERANCE**1.5:
            return False
        p = plus(measured, shift, -miss / variance)
        if abs(minkowski(p, p) - mass * mass) < _TOLERANCE and p[3] > 0.0:
            set_four_momentum(candidate, p)
            add_to_covariance(candidate, shift, shift, -1.0 / variance)
            candidate.chi2, candidate.ndf = miss * miss / variance, 1
            return True
    return False


@kernel
def constrain_masses(records: np.ndarray) -> None:
    """Fit each to its nominal mass. Where that fails, `ndf` is 0."""
    for row in range(len(records)):
        if not constrain_mass(records[row], records[row].nominal_mass):
            records[row].ndf = 0
