"""The bits of mcErrors, as basf2 numbers them, and what follows from them."""

import numpy as np

MISSING_RADIATION = 1
MISSING_RESONANCE = 2
DECAY_IN_FLIGHT = 4
MISSING_NEUTRINO = 8
MISSING_PHOTON = 16
MISSING_MASSIVE = 32
MISSING_KLONG = 64
MISIDENTIFIED = 128
WRONG_PARTICLE = 256
NO_MATCH = 512

#: The kinds of true particle that can be missing, in the order in which they are counted.
MISSING = (
    MISSING_RADIATION,
    MISSING_RESONANCE,
    MISSING_NEUTRINO,
    MISSING_PHOTON,
    MISSING_MASSIVE,
    MISSING_KLONG,
)


def is_signal(errors: np.ndarray, forgiven: int = 0) -> np.ndarray:
    """1 or 0, and NaN without a match."""
    faults = errors & ~(MISSING_RADIATION | MISSING_RESONANCE | forgiven)
    return np.where(errors & NO_MATCH, np.nan, faults == 0)
