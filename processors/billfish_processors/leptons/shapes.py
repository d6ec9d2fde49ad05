"""Shower shapes from a cluster's cells. One that a layer without energy leaves undefined is NaN."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.leptons.types import (
    CELL_ETA,
    CELL_PHI,
    MIDDLE_WINDOW,
    STRIP_ETA,
    STRIP_WINDOW,
    STRIPS_PER_CELL,
)
from billfish_processors.maths.counting import ZERO

#: The rows of the kernel's result: names.POSITION, names.SHAPES, and η in the strips.
N_ROWS = 12
_SEED = MIDDLE_WINDOW // 2
#: The strips in front of the cluster's three rows of middle cells.
_FIRST_STRIP = (STRIP_WINDOW - 3 * STRIPS_PER_CELL) // 2
_END_STRIP = STRIP_WINDOW - _FIRST_STRIP
_REACH = 20
#: With a smaller share of the energy in the strips, their shapes would be noise.
_LEAST_STRIP_FRACTION = 0.005
#: Cells make a shower's squared width grow as this times its offset from their centre.
_WIDTH_GROWTH = 0.43
#: Three times the noise of a strip, which would swamp the total width, GeV.
_STRIP_THRESHOLD = 0.06


@kernel
def shower_shapes(
    rows: np.ndarray,
    energy: np.ndarray,
    eta: np.ndarray,
    phi: np.ndarray,
    strips: np.ndarray,
    middle: np.ndarray,
    hadronic_energy: np.ndarray,
    shapes: np.ndarray,
) -> None:
    """Fill a column of `shapes`, which starts as NaN, for each of the clusters in `rows`."""
    for place, row in enumerate(rows):
        up, around, shapes[3, place], shapes[4, place] = _middle_shapes(middle[row])
        shapes[0, place] = shapes[11, place] = eta[row] + up * CELL_ETA
        shapes[1, place] = phi[row] + around * CELL_PHI
        shapes[2, place] = hadronic_energy[row] / energy[row]
        own, hottest, total = strips[row], ZERO + _FIRST_STRIP, 0.0
        for strip in range(_FIRST_STRIP, _END_STRIP):
            total += own[strip]
            if own[strip] > own[hottest]:
                hottest = strip
        shapes[5, place] = total / energy[row]
        core, core_offset, shapes[9, place] = _moments(own, hottest, ZERO + 1, -math.inf)
        if total > _LEAST_STRIP_FRACTION * energy[row] and core > 0:
            second, valley = _second_maximum(own, hottest)
            shapes[6, place] = second - valley
            shapes[7, place] = second / (1 + 0.009 * energy[row] / math.cosh(eta[row]))
            shapes[8, place] = _moments(own, hottest, ZERO + _REACH, _STRIP_THRESHOLD)[2]
            shapes[10, place] = _moments(own, hottest, ZERO + 3, -math.inf)[0] / core - 1
            centre = hottest + core_offset + 0.5 - STRIP_WINDOW / 2
            shapes[11, place] = eta[row] + centre * STRIP_ETA
        else:
            shapes[9, place] = math.nan


@kernel
def _middle_shapes(cells: np.ndarray) -> tuple[float, float, float, float]:
    """The barycentre's offsets from the seed in cells, E237 / E277, and the width in η."""
    e77 = e37 = e35 = up_sum = up_squares = around_sum = 0.0
    for up in range(-_SEED, _SEED + 1):
        for around in range(-_SEED, _SEED + 1):
            energy = cells[(up + _SEED) * MIDDLE_WINDOW + around + _SEED]
            e77 += energy
            if abs(up) <= 1:
                e37 += energy
                around_sum += around * energy
                if abs(around) <= 2:
                    e35 += energy
                    up_sum += up * energy
                    up_squares += up * up * energy
    if not (e77 > 0 and e37 > 0 and e35 > 0):
        return 0.0, 0.0, math.nan, math.nan
    mean = up_sum / e35
    variance = up_squares / e35 - mean**2 - _WIDTH_GROWTH * abs(mean)
    return mean, around_sum / e37, e37 / e77, CELL_ETA * math.sqrt(max(variance, 0.0))


@kernel
def _moments(
    strips: np.ndarray, centre: int, reach: int, threshold: float
) -> tuple[float, float, float]:
    """The energy within `reach` of a strip, and its mean and RMS distance from that strip."""
    total = first = second = 0.0
    for offset in range(-reach, reach + 1):
        energy = 0.0 if strips[centre + offset] < threshold else strips[centre + offset]
        total += energy
        first += offset * energy
        second += offset * offset * energy
    if not total > 0:
        return total, math.nan, math.nan
    return total, first / total, math.sqrt(max(second / total, 0.0))


@kernel
def _second_maximum(strips: np.ndarray, hottest: int) -> tuple[float, float]:
    """The highest other local maximum, and the lowest strip on the way to it; zeros if none."""
    second = valley = 0.0
    for step in (-1, 1):
        lowest = strips[hottest + step]
        for distance in range(2, _REACH + 1):
            strip = hottest + step * distance
            energy = strips[strip]
            lowest = min(lowest, energy)
            if energy > second and energy > max(strips[strip - 1], strips[strip + 1]):
                second, valley = energy, lowest
    return second, valley
