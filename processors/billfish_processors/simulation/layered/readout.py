"""From the cells to clusters and towers, with the sampling fluctuations and the noise."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.leptons.types import (
    CELL_ETA,
    CELL_PHI,
    MAX_ETA,
    MIDDLE_WINDOW,
    STRIP_WINDOW,
    STRIPS_PER_CELL,
)
from billfish_processors.maths.counting import ZERO
from billfish_processors.simulation.layered.cells import (
    BACK,
    COVERAGE,
    HADRONIC,
    MIDDLE,
    OUTER,
    ROWS,
    SECTORS,
    STRIPS,
    TRUE_EM,
    cell_index,
)

CLUSTER = np.dtype(
    [(name, np.float64) for name in ("energy", "et", "eta", "phi", "hadronic_energy", "true_em")]
    + [("strips", np.float64, STRIP_WINDOW), ("middle", np.float64, MIDDLE_WINDOW**2)]
)
TOWER_ROWS, TOWER_SECTORS = int(ROWS[HADRONIC]), int(SECTORS[HADRONIC])
#: No two seeds lie within two rows and three sectors of each other.
MOST_CLUSTERS = int(ROWS[MIDDLE] * SECTORS[MIDDLE]) // 12

#: For each layer, a cell's noise in GeV, and σ(E) / √E. A hadron's lumps fluctuate as well.
_NOISE = np.array([0.015, 0.03, 0.025, 0.03, 0.03])
_SAMPLING = np.array([0.1, 0.1, 0.1, 0.2, 0.2])
#: The share of an electron's energy that its window holds.
_CONTAINED = 0.95
#: A tower's noise and its threshold in ET, GeV.
_TOWER_NOISE, _TOWER_THRESHOLD = 0.15, 0.25
#: Seeds are sought a little beyond the acceptance.
_FIRST_ROW = int((COVERAGE - MAX_ETA) / CELL_ETA) - 4


@kernel
def find_clusters(cells: np.ndarray, min_et: float, clusters: np.ndarray, count: int) -> int:
    """Add a cluster for each local maximum of the middle layer. Returns the new count."""
    for row in range(_FIRST_ROW, ROWS[MIDDLE] - _FIRST_ROW):
        eta = (row + 0.5) * CELL_ETA - COVERAGE
        cosh = math.cosh(eta)
        for sector in range(SECTORS[MIDDLE]):
            is_hot = cells[cell_index(MIDDLE, row, sector)] > 0.08 * min_et * cosh
            if is_hot and _seed_energy(cells, row, sector) > 0.25 * min_et * cosh:
                cluster = clusters[count]
                cluster["eta"], cluster["phi"] = eta, (sector + 0.5) * CELL_PHI - math.pi
                _read_window(cells, row, sector, cluster)
                cluster["et"] = cluster["energy"] / cosh
                count += cluster["et"] > min_et
    return count


@kernel
def _seed_energy(cells: np.ndarray, row: int, sector: int) -> float:
    """The energy of the 5 × 7 middle cells about this one if it is their hottest, or else 0."""
    seed, total = cell_index(MIDDLE, row, sector), 0.0
    for up in range(-2, 3):
        for around in range(-3, 4):
            other = cell_index(MIDDLE, row + up, sector + around)
            if other != seed and cells[other] >= cells[seed]:
                return 0.0
            total += cells[other]
    return total


@kernel
def _read_window(cells: np.ndarray, row: int, sector: int, cluster: np.void) -> None:
    half, energy, true_em = MIDDLE_WINDOW // 2, 0.0, 0.0
    for up in range(-half, half + 1):
        for around in range(-half, half + 1):
            signal = _signal(cells, MIDDLE, row + up, sector + around)
            cluster["middle"][(up + half) * MIDDLE_WINDOW + around + half] = signal
            if abs(up) <= 1:
                energy += signal
                true_em += cells[cell_index(TRUE_EM, row + up, sector + around)]
    # In the coarser layers, the two cells whose common edge is nearest to the seed.
    wide_row, wide_sector, back_row = (row - 2) // 4, (sector - 2) // 4, (row - 1) // 2
    first = row * STRIPS_PER_CELL - (STRIP_WINDOW - STRIPS_PER_CELL) // 2
    for strip in range(STRIP_WINDOW):
        signal = _signal(cells, STRIPS, first + strip, wide_sector)
        signal += _signal(cells, STRIPS, first + strip, wide_sector + 1)
        cluster["strips"][strip] = signal
        if abs(strip + 0.5 - STRIP_WINDOW / 2) < 1.5 * STRIPS_PER_CELL:
            energy += signal
    cluster["hadronic_energy"] = 0.0
    for up in range(2):
        for around in range(-half, half + 1):
            energy += _signal(cells, BACK, back_row + up, sector + around)
        for around in range(2):
            signal = _signal(cells, HADRONIC, wide_row + up, wide_sector + around)
            cluster["hadronic_energy"] += signal
    cluster["energy"], cluster["true_em"] = energy / _CONTAINED, true_em


@kernel
def _signal(cells: np.ndarray, layer: int, row: int, sector: int) -> float:
    energy = cells[cell_index(layer, row, sector)]
    variance = _NOISE[layer] ** 2 + _SAMPLING[layer] ** 2 * max(energy, 0.0)
    return energy + math.sqrt(variance) * np.random.standard_normal()


@kernel
def read_towers(cells: np.ndarray, towers: np.ndarray) -> None:
    """Fill `towers`, which start at 0, with their ET. Those below the threshold stay 0."""
    for layer in range(OUTER + 1):
        rows, sectors = ROWS[layer] // TOWER_ROWS, SECTORS[layer] // TOWER_SECTORS
        for row in range(ROWS[layer]):
            first, sums = cell_index(layer, row, ZERO), towers[row // rows]
            for tower in range(TOWER_SECTORS):
                for sector in range(tower * sectors, (tower + 1) * sectors):
                    sums[tower] += cells[first + sector]
    for row in range(TOWER_ROWS):
        cosh = math.cosh(((row + 0.5) / TOWER_ROWS * 2 - 1) * COVERAGE)
        for tower in range(TOWER_SECTORS):
            energy = towers[row, tower]
            if energy != 0:
                variance = _TOWER_NOISE**2 + _SAMPLING[MIDDLE] ** 2 * max(energy, 0.0)
                et = (energy + math.sqrt(variance) * np.random.standard_normal()) / cosh
                towers[row, tower] = et if et > _TOWER_THRESHOLD else 0.0
