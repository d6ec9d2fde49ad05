"""Scatter a particle, smear its hits and fit them, all to first order about its true helix.

The fit is a Kalman filter in information form (Frühwirth, NIM A262 (1987) 444) that runs from
the last hit inwards. Its state is the offset of the five perigee parameters from the helix that
the particle has at that point, so nothing needs transporting between surfaces. The filter knows
only Gaussian errors and the pion's mass: the tails come from what it does not know.
"""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.simulation.crossings import JUST_BORN
from billfish_processors.simulation.layout import FORWARD, MAIN_TRACKER, VERTEX, Tracking
from billfish_processors.simulation.particle_data import PION_MASS
from billfish_processors.simulation.trajectory import Path, turn_terms

Vector = tuple[float, float, float, float, float]

#: The filter's state is a 6x6 matrix M for which χ² = (x, -1) M (x, -1), with x the offset.
#: `work` holds M, its Cholesky factor, and a row for a vector.
WORK_SHAPE = (3, 6, 6)
#: Single scatters are drawn from this many Gaussian widths on.
_HARD_FROM = 4.0
#: The nucleus's size cuts the Coulomb tail off near this momentum transfer, GeV.
_HARDEST = 0.06
#: Molière's χc² for one radiation length, times (pβ)², GeV². It varies by 10% from Be to Cu.
_SINGLE_SCATTERS = 26e-6


@kernel
def fit_track(
    path: Path,
    momentum: float,
    mass: float,
    crossings: np.ndarray,
    tracking: Tracking,
    work: np.ndarray,
    track: np.void,
) -> int:
    """Fill `track`, and return its number of hits outside the main tracker; -1 if it has no fit."""
    state = work[0]
    for i in range(6):
        for j in range(6):
            state[i, j] = 0.0
    track["vertex_hits"] = track["forward_hits"] = 0
    points = layer_hits = 0
    for index in range(len(crossings) - 1, -1, -1):
        crossing = crossings[index]
        is_real = crossing["arc"] > path.birth + JUST_BORN
        terms = turn_terms(path.omega, crossing["arc"])
        if points and crossing["material"] > 0:
            true_mass = mass if is_real else math.nan
            _scatter(path, crossing, terms, momentum, true_mass, tracking, work)
        if _measure(path, crossing, terms, is_real, points, tracking, work):
            points += 1
            layer_hits += crossing["system"] != MAIN_TRACKER
            track["vertex_hits"] += crossing["system"] == VERTEX
            track["forward_hits"] += crossing["system"] == FORWARD
            track["innermost_radius"] = crossing["radius"]
    if points < 3 or not _factorise(work):
        return -1
    _store(path, work[1], track)
    track["ndf"] = 2 * points - 5
    return layer_hits


@kernel
def _scattering_width(crossing: np.void, momentum: float, mass: float) -> float:
    """Highland's formula for the projected angle, applied row by row as track fits do."""
    beta, material = momentum / math.sqrt(momentum**2 + mass**2), crossing["material"]
    correction = 1 + 0.038 * math.log(max(material / crossing["rows"], 1e-5) / beta**2)
    return 0.0136 / (beta * momentum) * math.sqrt(material) * correction


@kernel
def _true_angles(
    crossing: np.void, momentum: float, mass: float, tracking: Tracking
) -> tuple[float, float]:
    """A Gaussian core, and Rutherford's tail of single scatters."""
    width = tracking.scattering_scale * _scattering_width(crossing, momentum, mass)
    first, second = width * np.random.standard_normal(), width * np.random.standard_normal()
    rate = tracking.hard_scatters * tracking.scattering_scale**2 * crossing["material"]
    characteristic = _SINGLE_SCATTERS * rate * (momentum**2 + mass**2) / momentum**4
    chance = np.random.random()
    if chance * (_HARD_FROM * width) ** 2 < characteristic:
        angle = math.sqrt(characteristic / chance)
        if angle * momentum < _HARDEST:
            azimuth = 2 * math.pi * np.random.random()
            first += angle * math.cos(azimuth)
            second += angle * math.sin(azimuth)
    return first, second


@kernel
def _scatter(
    path: Path,
    crossing: np.void,
    terms: tuple[float, float, float],
    momentum: float,
    mass: float,
    tracking: Tracking,
    work: np.ndarray,
) -> None:
    """Step inwards through material. A NaN mass means that the particle was born beyond it."""
    cos, sine, sagitta = terms
    omega, t, arc = path.omega, path.tan_lambda, crossing["arc"]
    k, secant = 1 - omega * path.d0, math.sqrt(1 + t * t)
    # How the perigee parameters move with a turn in xy, and with one towards z at fixed momentum.
    sideways = (
        -sine * secant,
        cos / k * secant,
        0.0,
        t * (omega * sagitta - path.d0) / k * secant,
        0.0,
    )
    upwards = (
        -sagitta * omega * t,
        sine / k * omega * t,
        omega * t,
        t * t * (arc - sine / k) - arc * secant**2,
        secant**2,
    )
    first = second = 0.0
    if not math.isnan(mass):
        first, second = _true_angles(crossing, momentum, mass, tracking)
    variance = _scattering_width(crossing, momentum, PION_MASS) ** 2
    _add_kink(sideways, first, variance, work)
    _add_kink(upwards, second, variance, work)


@kernel
def _add_kink(shift: Vector, angle: float, variance: float, work: np.ndarray) -> None:
    """Refer the state to the helix before a kink by `angle`, and let the fit choose that angle."""
    state, pull = work[0], work[2, 0]
    for i in range(6):
        pull[i] = 0.0
        for j in range(5):
            pull[i] += state[i, j] * shift[j]
    stiffness = 0.0
    for i in range(5):
        stiffness += pull[i] * shift[i]
    state[5, 5] += angle * (2 * pull[5] + angle * stiffness)
    for i in range(5):
        state[i, 5] += angle * pull[i]
        state[5, i] = state[i, 5]
    pull[5] += angle * stiffness
    gain = variance / (1 + variance * stiffness)
    for i in range(6):
        for j in range(6):
            state[i, j] -= gain * (pull[i] * pull[j])


@kernel
def _measure(
    path: Path,
    crossing: np.void,
    terms: tuple[float, float, float],
    is_real: bool,
    points: int,
    tracking: Tracking,
    work: np.ndarray,
) -> bool:
    """Add the hit that the track is given at this crossing, if any."""
    if crossing["efficiency"] == 0:
        return False
    # Only a track that is already found can pick up another particle's hit.
    is_wrong = (
        points >= 3
        and crossing["system"] != MAIN_TRACKER
        and np.random.random() < tracking.wrong_hit_rate
        and _factorise(work)
    )
    if not is_wrong and not (is_real and np.random.random() < crossing["efficiency"]):
        return False
    along_u, along_v = _hit_derivatives(path, crossing, terms)
    if is_wrong:
        distance = tracking.search_window * math.sqrt(np.random.random())
        azimuth = 2 * math.pi * np.random.random()
        u = _near_prediction(along_u, crossing["weight_u"], distance * math.cos(azimuth), work)
        v = _near_prediction(along_v, crossing["weight_v"], distance * math.sin(azimuth), work)
    else:
        u = crossing["shift_u"] + np.random.standard_normal() / math.sqrt(crossing["weight_u"])
        v = crossing["shift_v"] + np.random.standard_normal() / math.sqrt(crossing["weight_v"])
    state, row_u, row_v = work[0], along_u + (u,), along_v + (v,)
    for i in range(6):
        for j in range(6):
            state[i, j] += crossing["weight_u"] * (row_u[i] * row_u[j])
            state[i, j] += crossing["weight_v"] * (row_v[i] * row_v[j])
    return True


@kernel
def _hit_derivatives(
    path: Path, crossing: np.void, terms: tuple[float, float, float]
) -> tuple[Vector, Vector]:
    """How a hit's two coordinates move with the perigee parameters."""
    cos, sine, sagitta = terms
    omega, t, arc = path.omega, path.tan_lambda, crossing["arc"]
    cos_psi, sin_psi = crossing["cos_psi"], crossing["sin_psi"]
    across = (cos, (1 - omega * path.d0) * sine, -sagitta, 0.0, 0.0)
    up = (
        t * omega * sine,
        t * (omega * sagitta + path.d0 * cos),
        t * (sine - arc) / omega,
        1.0,
        arc,
    )
    if crossing["is_disc"]:
        return _sum(cos_psi, across, -sin_psi / t, up), _sum(-sin_psi, across, -cos_psi / t, up)
    return _sum(1 / cos_psi, across, 0.0, up), _sum(t * sin_psi / cos_psi, across, 1.0, up)


@kernel
def _sum(a: float, x: Vector, b: float, y: Vector) -> Vector:
    return (
        a * x[0] + b * y[0],
        a * x[1] + b * y[1],
        a * x[2] + b * y[2],
        a * x[3] + b * y[3],
        a * x[4] + b * y[4],
    )


@kernel
def _factorise(work: np.ndarray) -> bool:
    """Write the Cholesky factor L of the state; False if the hits do not fix all five parameters.

    L's last row is L⁻¹ times the information vector, followed by the χ² itself.
    """
    state, factor = work[0], work[1]
    for i in range(6):
        for j in range(i + 1):
            rest = state[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            if j < i:
                factor[i, j] = rest / factor[j, j]
            elif i == 5:
                factor[i, i] = max(rest, 0.0)
            elif rest > 1e-12 * state[i, i]:
                factor[i, i] = math.sqrt(rest)
            else:
                return False
    return True


@kernel
def _near_prediction(along: Vector, weight: float, sigmas: float, work: np.ndarray) -> float:
    """The coordinate that lies `sigmas` errors from where the factorised state expects the hit."""
    factor, solved = work[1], work[2, 0]
    expected, variance = 0.0, 1 / weight
    for i in range(5):
        rest = along[i]
        for j in range(i):
            rest -= factor[i, j] * solved[j]
        solved[i] = rest / factor[i, i]
        expected += solved[i] * factor[5, i]
        variance += solved[i] ** 2
    return expected + sigmas * math.sqrt(variance)


@kernel
def _store(path: Path, factor: np.ndarray, track: np.void) -> None:
    """Invert the factor in place, and from it write the parameters, covariance and χ²."""
    for i in range(5):
        factor[i, i] = 1 / factor[i, i]
        for j in range(i):
            total = 0.0
            for k in range(j, i):
                total += factor[i, k] * factor[k, j]
            factor[i, j] = -total * factor[i, i]
    parameters, covariance = track["parameters"], track["covariance"]
    for i in range(5):
        parameters[i] = path[i]
        for k in range(i, 5):
            parameters[i] += factor[k, i] * factor[5, k]
        for j in range(i + 1):
            total = 0.0
            for k in range(i, 5):
                total += factor[k, i] * factor[k, j]
            covariance[i * (i + 1) // 2 + j] = total
    parameters[1] = (parameters[1] + math.pi) % (2 * math.pi) - math.pi
    track["chi2"] = factor[5, 5]
