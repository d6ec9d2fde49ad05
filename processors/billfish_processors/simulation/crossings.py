"""Where a path meets the detector's surfaces and runs through its main tracker."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.simulation.layout import MAIN_TRACKER, RINGS, SECTORS, MainTracker
from billfish_processors.simulation.trajectory import (
    Path,
    arc_at_end,
    arc_at_radius,
    incidence,
    point_at,
    radius_at,
)

#: Four Gauss-Legendre points carry what hundreds of evenly spread rows say about a helix.
_NODES, _SHARES = np.polynomial.legendre.leggauss(4)
TRACKER_POINTS = len(_NODES)
#: A grazing path is taken to cross at most this many times a surface's thickness.
_LONGEST_PATH = 20.0
#: A particle made in a surface does not cross it again within this arc, mm.
JUST_BORN = 1e-6


@kernel
def cross_surfaces(path: Path, stop: float, surfaces: np.ndarray, crossings: np.ndarray) -> int:
    """Fill `crossings` in order of arc up to `stop`, and return their number.

    They start at the perigee if that comes before the birth, since a track fit allows for the
    material on the way there.
    """
    start = min(path.birth, 0.0)
    count = 0
    for surface in surfaces:
        if surface["is_disc"]:
            arc = arc_at_end(path, surface["position"])
            if start < arc < stop:
                radius = radius_at(path, arc)
                if surface["low"] <= radius <= surface["high"]:
                    count = _add_surface(path, arc, radius, surface, crossings, count)
            continue
        outward = arc_at_radius(path, surface["position"])
        for arc in (-outward, outward):
            if start < arc < stop and abs(path.z0 + arc * path.tan_lambda) <= surface["high"]:
                count = _add_surface(path, arc, surface["position"], surface, crossings, count)
    return count


@kernel
def cross_main_tracker(
    path: Path, stop: float, tracker: MainTracker, crossings: np.ndarray, count: int
) -> tuple[int, int]:
    """Add the outgoing path through the main tracker. Returns the new count and the hits."""
    start = max(path.birth, 0.0)
    stop = min(stop, arc_at_end(path, tracker.half_length))
    inner = max(tracker.inner_radius, radius_at(path, start))
    outer = min(tracker.outer_radius, radius_at(path, stop))
    if tracker.rows == 0 or stop <= start or outer <= inner:
        return count, 0
    fraction = (outer - inner) / (tracker.outer_radius - tracker.inner_radius)
    rows = int(fraction * tracker.rows + 0.5)
    hits = rows - np.random.binomial(rows, 1 - tracker.efficiency)
    secant = math.sqrt(1 + path.tan_lambda**2)
    for point in range(TRACKER_POINTS):
        radius = inner + (outer - inner) * (1 + _NODES[point]) / 2
        arc, share = arc_at_radius(path, radius), _SHARES[point] / 2
        crossing = _inserted(path, arc, radius, crossings, count + point)
        drift = max(tracker.half_length - abs(path.z0 + arc * path.tan_lambda), 0.0)
        variance_u = tracker.resolution[0] ** 2 + drift * tracker.diffusion[0] ** 2 / secant
        variance_u += (tracker.pad_angle_resolution * crossing["sin_psi"]) ** 2
        variance_v = tracker.resolution[1] ** 2 + drift * tracker.diffusion[1] ** 2
        crossing["material"] = tracker.material * fraction * share * secant / crossing["cos_psi"]
        crossing["rows"] = max(rows * share, 1.0)
        crossing["weight_u"] = hits * share / variance_u
        crossing["weight_v"] = hits * share / variance_v
        crossing["efficiency"] = 1.0 if hits >= TRACKER_POINTS else 0.0
        crossing["is_disc"], crossing["system"] = 0, MAIN_TRACKER
        crossing["radius"] = inner  # of the first row, should that be the track's first hit
    return count + TRACKER_POINTS, hits if hits >= TRACKER_POINTS else 0


@kernel
def _add_surface(
    path: Path, arc: float, radius: float, surface: np.void, crossings: np.ndarray, count: int
) -> int:
    crossing = _inserted(path, arc, radius, crossings, count)
    normal = path.tan_lambda if surface["is_disc"] else crossing["cos_psi"]
    length = min(math.sqrt(1 + path.tan_lambda**2) / abs(normal), _LONGEST_PATH)
    crossing["material"], crossing["rows"] = surface["material"] * length, 1.0
    crossing["nuclear_ratio"] = surface["nuclear_ratio"]
    crossing["weight_u"] = 1 / surface["sigma_u"] ** 2
    crossing["weight_v"] = 1 / surface["sigma_v"] ** 2
    crossing["efficiency"] = surface["efficiency"]
    crossing["is_disc"], crossing["system"] = surface["is_disc"], surface["system"]
    if surface["is_misaligned"]:
        module = _module_at(path, arc, radius, surface)
        crossing["shift_u"] = surface["shift_u"][module]
        crossing["shift_v"] = surface["shift_v"][module]
    return count + 1


@kernel
def _module_at(path: Path, arc: float, radius: float, surface: np.void) -> int:
    x, y, z = point_at(path, arc)
    # From -1 to 1 along a barrel, or from the rim of the disc at -z to that of the one at +z.
    place = z / surface["high"]
    if surface["is_disc"]:
        place = math.copysign((radius - surface["low"]) / (surface["high"] - surface["low"]), z)
    ring = min(int((place + 1) / 2 * RINGS), RINGS - 1)
    return ring * SECTORS + int((math.atan2(y, x) / math.pi + 1) / 2 * SECTORS) % SECTORS


@kernel
def _inserted(path: Path, arc: float, radius: float, crossings: np.ndarray, count: int) -> np.void:
    """A new crossing at its place among the first `count`."""
    while count > 0 and crossings[count - 1]["arc"] > arc:
        crossings[count] = crossings[count - 1]
        count -= 1
    crossing = crossings[count]
    crossing["arc"], crossing["radius"] = arc, radius
    crossing["cos_psi"], crossing["sin_psi"] = incidence(path, arc, radius)
    crossing["shift_u"] = crossing["shift_v"] = 0.0
    return crossing
