"""The weighted least-squares vertex fit that every fitter and finder stands on.

Track momenta are eliminated, which leaves two residuals a track and a 3×3 system a step. That is
the Billoir fit, and what a Kalman filter gives for the same linearisation point.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import (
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
)
from billfish_processors.tracks.helix import Tube, track_chi2, tube, tube_chi2

_MAX_STEPS = 12
#: A fit has converged once a step gains less χ² than this, a move of 0.03 standard deviations.
_SMALL_GAIN = 1e-3
#: Over this distance in mm a track's direction and errors change by a part in a thousand.
LINEAR_RANGE = 0.02


class FitStatus(IntEnum):
    OK = 0
    #: The tracks fix no point: they are parallel, or there is only one.
    SINGULAR = 1
    NOT_CONVERGED = 2
    #: Fewer than two tracks belong to the vertex, or none with a beam spot.
    TOO_FEW_TRACKS = 3


class Prior(NamedTuple):
    """A known point and its inverse covariance, such as the beam spot."""

    position: Vector
    weight: Symmetric


NO_PRIOR = Prior(ZERO_VECTOR, ZERO_MATRIX)


class Fit(NamedTuple):
    position: Vector
    covariance: Symmetric
    chi2: float
    status: FitStatus


class Parabola(NamedTuple):
    """A sum of χ² terms near a point: chi2 + 2 slope · step + stepᵀ weight step."""

    chi2: float
    slope: Vector
    weight: Symmetric


FLAT = Parabola(0.0, ZERO_VECTOR, ZERO_MATRIX)


@inline_kernel
def prior_parabola(prior: Prior, point: Vector) -> Parabola:
    offset = difference(point, prior.position)
    slope = product(prior.weight, offset)
    return Parabola(dot(offset, slope), slope, prior.weight)


@inline_kernel
def plus_tube(total: Parabola, near: Tube, factor: float) -> Parabola:
    first, second = factor * near.weight1, factor * near.weight2
    slope = moved(total.slope, near.slope1, first * near.residual1)
    weight = plus_matrix(total.weight, outer(near.slope1), first)
    return Parabola(
        total.chi2 + factor * tube_chi2(near),
        moved(slope, near.slope2, second * near.residual2),
        plus_matrix(weight, outer(near.slope2), second),
    )


@kernel
def fit_step(
    helices: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    count: int,
    point: Vector,
    prior: Prior,
) -> Fit:
    """The fit of helices[members[:count]], linearised at `point`. weights[i] is helices[i]'s."""
    total = prior_parabola(prior, point)
    for place in range(count):
        track = members[place]
        total = plus_tube(total, tube(helices[track], point), weights[track])
    return newton_step(total, point)


@inline_kernel
def newton_step(total: Parabola, point: Vector) -> Fit:
    """The minimum of a parabola about `point`. It has converged if it is all but that point."""
    covariance, regular = inverse(total.weight)
    back = product(covariance, total.slope)
    gain = dot(back, total.slope)
    status = FitStatus.OK if gain < _SMALL_GAIN else FitStatus.NOT_CONVERGED
    return Fit(
        difference(point, back),
        covariance,
        max(total.chi2 - gain, 0.0),
        status if regular else FitStatus.SINGULAR,
    )


@kernel
def fit_vertex(
    helices: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    count: int,
    start: Vector,
    prior: Prior,
) -> Fit:
    """Repeat `fit_step` from `start` until the vertex stays where it is."""
    point, steps = start, 0
    while True:
        fit = fit_step(helices, members, weights, count, point, prior)
        steps += 1
        if fit.status != FitStatus.NOT_CONVERGED or steps == _MAX_STEPS:
            return fit
        step = difference(fit.position, point)
        if dot(step, step) < LINEAR_RANGE**2:
            return Fit(fit.position, fit.covariance, fit.chi2, FitStatus.OK)
        # Nearly parallel curved tracks make full steps swing about the minimum.
        point = moved(point, step, 1.0 if steps < 4 else 0.5)


@kernel
def worst_member(
    helices: np.ndarray, members: np.ndarray, count: int, point: Vector
) -> tuple[int, float]:
    """The place in `members` of the track with the largest χ² at a point, and that χ²."""
    worst, largest = 0, 0.0
    for place in range(count):
        chi2 = track_chi2(helices[members[place]], point)
        if chi2 > largest:
            worst, largest = place, chi2
    return worst, largest
