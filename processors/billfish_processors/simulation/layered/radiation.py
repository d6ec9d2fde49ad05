"""Bremsstrahlung in the tracker: the cascade that it starts, and what it does to a track fit."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths import vectors
from billfish_processors.maths.counting import ZERO
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.crossings import JUST_BORN, cross_surfaces
from billfish_processors.simulation.layered.showers import shower
from billfish_processors.simulation.layout import Detector
from billfish_processors.simulation.trajectory import (
    Path,
    arc_at_end,
    arc_at_radius,
    path_of,
    point_at,
)

#: Rows of the stack of particles still to follow (x, y, z, px, py, pz, charge), and of the kinks
#: of the first electron (the arc from its birth, and the step in its curvature).
ROOM = 256
#: Softer particles reach the calorimeter as they are, and softer photons are not radiated, GeV.
_SOFTEST, _SOFTEST_PHOTON = 0.3, 0.02
#: Straws that raise a track's χ² by the first of these are outliers, which count as hits but are
#: not fitted. From the second on, they lie outside the road that is searched.
_WORST_EXTENSION, _LOST_EXTENSION = 25.0, 1000.0
#: Stands for the scattering that the fit allows for: the angle times the momentum, GeV.
_SCATTERING = 0.003
#: The fit gives less weight to straws that miss, as if they had this further error, mm.
_STRAW_SLACK = 0.3


@kernel
def cascade(
    true: np.void,
    surfaces: np.ndarray,
    detector: Detector,
    crossings: np.ndarray,
    stack: np.ndarray,
    kinks: np.ndarray,
    cells: np.ndarray,
) -> int:
    """Take an electron and all that it radiates into the cells. Returns its number of kinks."""
    _put(stack[0], (true["x"], true["y"], true["z"]), true["px"], true["py"], true["pz"])
    stack[0, 6] = true["charge"]
    # The first electron stays at the bottom of the stack, so it is the last to arrive.
    size, n_kinks, travelled = 1, 0, 0.0
    while size:
        top = stack[size - 1]
        px, py, pz, charge = top[3], top[4], top[5], top[6]
        energy = math.sqrt(px * px + py * py + pz * pz)
        path = path_of(top[0], top[1], top[2], px, py, pz, charge * detector.field)
        face = detector.calorimeters
        stop = min(arc_at_radius(path, face.radius), arc_at_end(path, face.half_length))
        arc, kept = math.inf, 1.0
        if energy > _SOFTEST and size < ROOM and n_kinks < ROOM:
            count = cross_surfaces(path, min(stop, math.pi / abs(path.omega)), surfaces, crossings)
            arc, kept = _next_split(path, energy, charge != 0, crossings[:count])
        if kept == 1.0:
            if math.isfinite(stop):
                x, y, z = point_at(path, stop)
                shower(cells, ZERO + (data.ELECTRON if charge else data.PHOTON), energy, x, y, z)
            size -= 1
            continue
        phi, pt, point = path.phi - path.omega * arc, math.hypot(px, py), point_at(path, arc)
        px, py, rest = pt * math.cos(phi), pt * math.sin(phi), 1 - kept
        _put(top, point, kept * px, kept * py, kept * pz)
        _put(stack[size], point, rest * px, rest * py, rest * pz)
        top[6], stack[size, 6] = (charge, 0.0) if charge else (1.0, -1.0)
        if size == 1:
            travelled += arc - path.birth
            kinks[n_kinks, 0], kinks[n_kinks, 1] = travelled, path.omega * rest / kept
            n_kinks += 1
        size += 1
    return n_kinks


@kernel
def _put(row: np.ndarray, point: vectors.Vector, px: float, py: float, pz: float) -> None:
    row[0], row[1], row[2] = point
    row[3], row[4], row[5] = px, py, pz


@kernel
def _next_split(
    path: Path, energy: float, is_electron: bool, crossings: np.ndarray
) -> tuple[float, float]:
    """The arc of the next emission or conversion and the share that goes on, which is 1 if none."""
    for crossing in crossings:
        if crossing["arc"] <= path.birth + JUST_BORN or crossing["material"] == 0:
            continue
        if is_electron:
            # Bethe and Heitler's distribution of the energy left after this thickness.
            kept = max(math.exp(-np.random.gamma(crossing["material"] / math.log(2), 1.0)), 1e-4)
            if (1 - kept) * energy > _SOFTEST_PHOTON:
                return crossing["arc"], kept
        elif np.random.exponential(9 / 7) < crossing["material"]:
            return crossing["arc"], 0.001 + 0.998 * np.random.random()
    return math.inf, 1.0


@kernel
def bend_track(
    true: np.void,
    track: np.void,
    kinks: np.ndarray,
    surfaces: np.ndarray,
    detector: Detector,
    crossings: np.ndarray,
) -> None:
    """Shift a track as a fit in xy that knows nothing of the kinks would, to first order.

    If the kinks take the electron off its course in the straws, the fit ends in the silicon.
    """
    bend = true["charge"] * detector.field
    path = path_of(true["x"], true["y"], true["z"], true["px"], true["py"], true["pz"], bend)
    count = cross_surfaces(path, math.pi / abs(path.omega), surfaces, crossings)
    layers = crossings[:count]
    angle = _SCATTERING / math.hypot(true["px"], true["py"])
    shift, chi2 = _refit(path, layers, kinks, angle, track["tracker_hits"], detector)
    inner_shift, inner_chi2 = _refit(path, layers, kinks, angle, ZERO, detector)
    if chi2 - inner_chi2 > _WORST_EXTENSION and track["innermost_radius"] < 300:
        if chi2 - inner_chi2 > _LOST_EXTENSION:
            track["ndf"] -= 2 * track["tracker_hits"]
            track["tracker_hits"] = 0
        shift, chi2 = inner_shift, inner_chi2
    for parameter in range(3):
        track["parameters"][parameter] += shift[parameter]
    track["chi2"] += chi2


@kernel
def _refit(
    path: Path, layers: np.ndarray, kinks: np.ndarray, angle: float, straws: int, detector: Detector
) -> tuple[vectors.Vector, float]:
    """The shifts of d0, φ and Ω that the kinks cause, and the χ² that remains."""
    tracker = detector.main_tracker
    normal, pull, total = vectors.ZERO_MATRIX, vectors.ZERO_VECTOR, 0.0
    # Three points stand for the straws.
    for point in range(len(layers) + (3 if straws else 0)):
        if point < len(layers):
            arc, weight = layers[point]["arc"], layers[point]["weight_u"]
        else:
            depth = (point - len(layers) + 0.5) / 3 * (tracker.outer_radius - tracker.inner_radius)
            arc = arc_at_radius(path, tracker.inner_radius + depth)
            weight = 1 / (3 * tracker.resolution[0] ** 2 / straws + _STRAW_SLACK**2)
        if weight == 0 or not path.birth + JUST_BORN < arc < math.inf:
            continue
        flown, offset = arc - path.birth, 0.0
        for kink in kinks:
            offset -= kink[1] * max(flown - kink[0], 0.0) ** 2 / 2
        # Arcs in metres keep the matrix well scaled.
        weight, slope = 1 / (1 / weight + (angle * flown) ** 2 / 3), arc / 1e3
        gradient = (1.0, slope, -slope * slope / 2)
        normal = vectors.plus_matrix(normal, vectors.outer(gradient), weight)
        pull = vectors.moved(pull, gradient, weight * offset)
        total += weight * offset**2
    covariance, is_sound = vectors.inverse(normal)
    if not is_sound:
        return vectors.ZERO_VECTOR, 0.0
    shift = vectors.product(covariance, pull)
    return (shift[0], shift[1] / 1e3, shift[2] / 1e6), max(total - vectors.dot(shift, pull), 0.0)
