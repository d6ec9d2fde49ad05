"""The ghost track: a straight line from the IP that stands for the flight of a b hadron.

It is turned until the jet's tracks cross it, and widened until they all do within their errors.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import (
    IDENTITY,
    ZERO_MATRIX,
    ZERO_VECTOR,
    Symmetric,
    Vector,
    difference,
    dot,
    inverse,
    moved,
    outer,
    plus_matrix,
    product,
    quadratic_form,
    scaled,
    unit,
)
from billfish_processors.tracks.helix import Helix, tube
from billfish_processors.vertexing.fit import Prior
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of

#: The scan for a start tries rings about the jet axis, from this angle in rad, each wider by this.
_FIRST_RING, _RING_RATIO, _RINGS, _POINTS_ON_RING = 0.004, 1.5, 11, 16
_MAX_STEPS = 20


class GhostSettings(NamedTuple):
    min_width: float
    max_width: float
    width_chi2: float
    outlier_chi2: float
    jet_axis_error: float
    stray: float
    max_flight: float


class Ghost(NamedTuple):
    origin: Vector
    direction: Vector
    #: The covariance of a point on it, were its direction exact: the IP's and its own width, mm².
    spread: Symmetric


class Tangent(NamedTuple):
    """A track's χ² against a ghost's point origin + x is the sum of (miss + slope · x)²."""

    miss1: float
    slope1: Vector
    miss2: float
    slope2: Vector


class Crossing(NamedTuple):
    """Where a track comes closest to the ghost."""

    #: The signed square root of χ² there, and its gradient by the ghost's position.
    pull: float
    gradient: Vector
    #: The distance along the ghost, mm.
    flight: float


@kernel
def fit_ghost(
    tracks: np.ndarray, ip: VertexRow, axis: Vector, settings: GhostSettings, flights: np.ndarray
) -> Ghost:
    """The ghost of a jet with this unit axis. `flights` gets where each track crosses it."""
    width2 = settings.min_width**2
    ghost = Ghost(position_of(ip), axis, plus_matrix(covariance_of(ip), IDENTITY, width2))
    tangents = [Tangent(0.0, ZERO_VECTOR, 0.0, ZERO_VECTOR)] * len(tracks)
    counted = np.ones(len(tracks), np.bool_)
    for track in range(len(tracks)):
        flights[track] = 0.0
    _follow(tracks, ghost, settings.max_flight, flights, tangents)
    for turn in range(2):
        _follow(tracks, ghost, settings.max_flight, flights, tangents)
        start = ghost.direction if turn else _scan(tangents, counted, axis, settings)
        ghost = Ghost(
            ghost.origin, _descend(tangents, counted, axis, settings, start), ghost.spread
        )
        _follow(tracks, ghost, settings.max_flight, flights, tangents)
        needed = settings.min_width**2
        for track in range(len(tracks)):
            near = cross(tangents[track], ghost.direction)
            excess = near.pull**2 / settings.width_chi2 - 1.0
            mine = width2 + excess / dot(near.gradient, near.gradient)
            counted[track] = near.flight > 0.0
            if counted[track] and needed < mine <= settings.max_width**2:
                needed = mine
        width2 = needed
        ghost = Ghost(
            ghost.origin, ghost.direction, plus_matrix(covariance_of(ip), IDENTITY, width2)
        )
    return ghost


@kernel
def ghost_prior(ghost: Ghost, spread: Symmetric) -> Prior:
    """The ghost as a constraint for a vertex fit, which leaves the flight free."""
    weight = inverse(spread)[0]
    along = product(weight, ghost.direction)
    return Prior(
        ghost.origin, plus_matrix(weight, outer(along), -1.0 / dot(along, ghost.direction))
    )


@kernel
def tangent_at(helix: Helix, ghost: Ghost, flight: float) -> Tangent:
    step = scaled(ghost.direction, flight)
    near = tube(helix, moved(ghost.origin, step, 1.0))
    # The Cholesky factor of the two residuals' covariance makes them independent again.
    first = 1.0 / math.sqrt(1.0 / near.weight1 + quadratic_form(ghost.spread, near.slope1))
    miss1, slope1 = first * (near.residual1 - dot(near.slope1, step)), scaled(near.slope1, first)
    shared = dot(slope1, product(ghost.spread, near.slope2))
    second = 1.0 / near.weight2 + quadratic_form(ghost.spread, near.slope2) - shared * shared
    second = 1.0 / math.sqrt(second)
    miss2 = second * (near.residual2 - dot(near.slope2, step) - shared * miss1)
    return Tangent(miss1, slope1, miss2, scaled(moved(near.slope2, slope1, -shared), second))


@inline_kernel
def cross(tangent: Tangent, direction: Vector) -> Crossing:
    rate1, rate2 = dot(tangent.slope1, direction), dot(tangent.slope2, direction)
    # The floor keeps a track that is parallel to the ghost finite.
    over = 1.0 / math.sqrt(rate1 * rate1 + rate2 * rate2 + 1e-12)
    cosine, sine = rate1 * over, rate2 * over
    return Crossing(
        tangent.miss1 * sine - tangent.miss2 * cosine,
        moved(scaled(tangent.slope1, sine), tangent.slope2, -cosine),
        -(tangent.miss1 * cosine + tangent.miss2 * sine) * over,
    )


@inline_kernel
def direction_weight(near: Crossing, outlier_chi2: float) -> Symmetric:
    """What one track adds to the inverse covariance of the ghost's direction."""
    factor = near.flight**2 / (1.0 + near.pull**2 / outlier_chi2)
    return plus_matrix(ZERO_MATRIX, outer(near.gradient), factor)


@kernel
def _follow(
    tracks: np.ndarray,
    ghost: Ghost,
    max_flight: float,
    flights: np.ndarray,
    tangents: list[Tangent],
) -> None:
    """Linearise each track anew, where its old tangent crosses the ghost."""
    for track in range(len(tracks)):
        flights[track] = min(max(cross(tangents[track], ghost.direction).flight, 0.0), max_flight)
        tangents[track] = tangent_at(tracks[track], ghost, flights[track])


@kernel
def _cost(
    tangents: list[Tangent],
    counted: np.ndarray,
    axis: Vector,
    settings: GhostSettings,
    direction: Vector,
) -> float:
    """The tracks' χ², with Cauchy tails for those of V0s and the like, and the jet axis's."""
    total, factors = 0.0, 1.0
    for track in range(len(counted)):
        if counted[track]:
            tangent = tangents[track]
            near = cross(tangent, direction)
            chi2 = near.pull**2
            if near.flight < 0.0:
                # Mirrored about its χ² at the IP, so that a crossing behind it is no gain.
                chi2 = 2.0 * (tangent.miss1**2 + tangent.miss2**2) - chi2
            factors *= 1.0 + chi2 / settings.outlier_chi2
            if factors > 1e100:
                total, factors = total + math.log(factors), 1.0
    tilt = difference(direction, axis)
    total += math.log(factors)
    return settings.outlier_chi2 * total + dot(tilt, tilt) / settings.jet_axis_error**2


@kernel
def _scan(
    tangents: list[Tangent], counted: np.ndarray, axis: Vector, settings: GhostSettings
) -> Vector:
    """The best of a net of directions that turns with the jet about z."""
    side = unit((-axis[1], axis[0], 0.0)) if axis[0] or axis[1] else (1.0, 0.0, 0.0)
    up = (-axis[2] * side[1], axis[2] * side[0], axis[0] * side[1] - axis[1] * side[0])
    best, lowest = axis, _cost(tangents, counted, axis, settings, axis)
    for spoke in range(_POINTS_ON_RING):
        turn, angle = 2.0 * math.pi * spoke / _POINTS_ON_RING, _FIRST_RING
        outwards = moved(scaled(side, math.cos(turn)), up, math.sin(turn))
        for _ in range(_RINGS):
            direction = unit(moved(axis, outwards, angle))
            cost = _cost(tangents, counted, axis, settings, direction)
            if cost < lowest:
                best, lowest = direction, cost
            angle *= _RING_RATIO
    return best


@kernel
def _descend(
    tangents: list[Tangent],
    counted: np.ndarray,
    axis: Vector,
    settings: GhostSettings,
    direction: Vector,
) -> Vector:
    """Gauss-Newton steps to the nearest minimum of the cost."""
    lowest = _cost(tangents, counted, axis, settings, direction)
    stiffness = 1.0 / settings.jet_axis_error**2
    for _ in range(_MAX_STEPS):
        slope = scaled(moved(axis, direction, -dot(axis, direction)), -stiffness)
        weight = plus_matrix(ZERO_MATRIX, IDENTITY, stiffness)
        for track in range(len(counted)):
            near = cross(tangents[track], direction)
            if counted[track] and near.flight > 0.0:
                factor = near.flight * near.pull / (1.0 + near.pull**2 / settings.outlier_chi2)
                slope = moved(slope, near.gradient, factor)
                weight = plus_matrix(weight, direction_weight(near, settings.outlier_chi2), 1.0)
        back, share, gain = product(inverse(weight)[0], slope), 1.0, 0.0
        while share > 0.1 and not gain > 0.0:
            trial = unit(moved(direction, back, -share))
            gain, share = lowest - _cost(tangents, counted, axis, settings, trial), 0.5 * share
            if gain > 0.0:
                direction, lowest = trial, lowest - gain
        if not gain > 1e-3:
            break
    return direction
