"""The calorimeter's cells: one flat array of energies that holds every layer."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.leptons.types import CELL_ETA, STRIP_ETA

#: TRUE_EM is no real layer: it keeps the energy of the electrons and photons, for labelling.
STRIPS, MIDDLE, BACK, HADRONIC, OUTER, TRUE_EM = range(6)
#: The cells cover |η| up to this, so that an isolation cone at 2.5 fits.
COVERAGE = 3.0
ETA_SIZES = np.array([STRIP_ETA, CELL_ETA, 0.05, 0.1, 0.1, CELL_ETA])
SECTORS = np.array([64, 256, 256, 64, 64, 256])
ROWS = np.rint(2 * COVERAGE / ETA_SIZES).astype(np.int64)
_STARTS = np.append(0, np.cumsum(ROWS * SECTORS))
N_CELLS = int(_STARTS[-1])

#: A Gaussian is cut off at this many widths, and at this many cells to either side in φ.
_REACH, MOST_SECTORS = 3.0, 15
#: The Gaussian's integral, at so many steps to a width.
_TABLE_END, _STEPS = 5.0, 64
_NORMAL = np.array(
    [math.erfc(-z / math.sqrt(2)) / 2 for z in np.arange(-_TABLE_END, _TABLE_END + 1, 1 / _STEPS)]
)


@inline_kernel
def cell_index(layer: int, row: int, sector: int) -> int:
    # Every layer's number of sectors is a power of two.
    return _STARTS[layer] + row * SECTORS[layer] + (sector & (SECTORS[layer] - 1))


@kernel
def deposit(
    cells: np.ndarray, layer: int, eta: float, phi: float, width: float, energy: float
) -> None:
    """Spread `energy` over a layer's cells as a round Gaussian. `cells` ends in spare room."""
    eta_size, phi_size = ETA_SIZES[layer], 2 * math.pi / SECTORS[layer]
    # In units of cells, from the lowest corner.
    u, v = (eta + COVERAGE) / eta_size, (phi + math.pi) / phi_size
    across, around = width / eta_size, width / phi_size
    reach = min(_REACH * around, MOST_SECTORS)
    first, last = math.floor(v - reach), math.floor(v + reach)
    below = 0.0
    for sector in range(first, last + 1):
        above = normal_share((sector + 1 - v) / around) if sector < last else 1.0
        cells[N_CELLS + sector - first], below = above - below, above
    low, high = math.floor(u - _REACH * across), math.floor(u + _REACH * across)
    below = 0.0
    for row in range(low, high + 1):
        above = normal_share((row + 1 - u) / across) if row < high else 1.0
        if 0 <= row < ROWS[layer]:
            for sector in range(first, last + 1):
                share = (above - below) * cells[N_CELLS + sector - first]
                cells[cell_index(layer, row, sector)] += energy * share
        below = above


@inline_kernel
def normal_share(z: float) -> float:
    """The Gaussian's integral up to z. With erf in its place, showers take twice as long."""
    place = (min(max(z, -_TABLE_END), _TABLE_END) + _TABLE_END) * _STEPS
    below = int(place) if place > 0 else 0
    return _NORMAL[below] + (place - below) * (_NORMAL[below + 1] - _NORMAL[below])


def empty_cells() -> np.ndarray:
    return np.zeros(N_CELLS + 2 * MOST_SECTORS + 2)
