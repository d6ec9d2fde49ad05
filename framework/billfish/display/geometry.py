"""Helices and error ellipses as points to draw. Lengths are in mm."""

import math
from typing import NamedTuple

import numpy as np

from billfish.store.types import Helix

#: A track is drawn for half a turn, or for this arc in xy if that is shorter.
LONGEST_ARC = 3000.0
#: Shares of the drawn arc: dense at the start, where the view is zoomed, and even further out.
_STEPS = np.union1d(np.geomspace(1e-6, 1, 150), np.linspace(0, 1, 100))


class Ellipse(NamedTuple):
    """Semi-axes at one sigma, and the angle in radians of the major one from the horizontal."""

    major: float
    minor: float
    angle: float


def is_drawable(helix: Helix) -> bool:
    values = [helix.d0, helix.phi, helix.omega, helix.z0, helix.tan_lambda, *helix.reference_point]
    return is_sound(np.array(values))


def is_sound(values: np.ndarray) -> bool:
    """No NaN, and nothing so large that its square overflows."""
    return bool((abs(values) < 1e30).all())


def helix_points(helix: Helix, arcs: np.ndarray) -> np.ndarray:
    """Rows of x, y and z at these arc lengths in xy from the perigee."""
    half_turn = helix.omega * arcs / 2
    chord, azimuth = arcs * np.sinc(half_turn / np.pi), helix.phi - half_turn
    steps = [chord * np.cos(azimuth), chord * np.sin(azimuth), arcs * helix.tan_lambda]
    return _perigee(helix) + np.column_stack(steps)


def arc_nearest(helix: Helix, point: np.ndarray) -> float:
    """The arc, within half a turn of the perigee, at which the helix is nearest a point in xy."""
    x, y, _ = point - _perigee(helix)
    cos, sin = math.cos(helix.phi), math.sin(helix.phi)
    along, left = x * cos + y * sin, y * cos - x * sin
    if helix.omega == 0:
        return along
    return math.atan2(helix.omega * along, 1 + helix.omega * left) / helix.omega


def path_from(helix: Helix, point: np.ndarray) -> np.ndarray:
    """The track from where it passes a point. It is not moved onto the point."""
    length = math.pi / max(abs(helix.omega), math.pi / LONGEST_ARC)
    return helix_points(helix, arc_nearest(helix, point) + length * _STEPS)


def covariance_matrix(triangle: list[float]) -> np.ndarray | None:
    """A vertex's covariance as a matrix, or None if it is not positive definite."""
    matrix = np.array(triangle)[[[0, 1, 3], [1, 2, 4], [3, 4, 5]]]
    return matrix if is_sound(matrix) and np.linalg.eigvalsh(matrix)[0] > 0 else None


def error_ellipse(covariance: np.ndarray, plane: list[int]) -> Ellipse:
    """The shadow of the error ellipsoid on the plane of two axes, the horizontal one first."""
    variances, directions = np.linalg.eigh(covariance[np.ix_(plane, plane)])
    minor, major = np.sqrt(np.maximum(variances, 0))
    return Ellipse(major, minor, math.atan2(directions[1, 1], directions[0, 1]))


def _perigee(helix: Helix) -> np.ndarray:
    offset = -helix.d0 * math.sin(helix.phi), helix.d0 * math.cos(helix.phi), helix.z0
    return np.add(helix.reference_point, offset)
