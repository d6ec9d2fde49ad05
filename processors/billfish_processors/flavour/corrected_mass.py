"""The pT-corrected vertex mass, which makes up for neutral decay products."""

import math
from typing import NamedTuple

from billfish.kernels import kernel
from billfish_processors.maths.vectors import (
    IDENTITY,
    Symmetric,
    Vector,
    difference,
    dot,
    inverse,
    length,
    moved,
    outer,
    plus_matrix,
    product,
    quadratic_form,
    unit,
)


class CorrectedMassSettings(NamedTuple):
    sigmas: float
    max_factor: float
    max_pt_ratio: float
    square_pt: bool


@kernel
def momentum_across(momentum: Vector, line: Vector) -> float:
    axis = unit(line)
    return length(moved(momentum, axis, -dot(momentum, axis)))


@kernel
def corrected_mass(
    momentum: Vector,
    mass: float,
    flight: Vector,
    covariance: Symmetric,
    settings: CorrectedMassSettings,
) -> float:
    across = momentum_across(momentum, flight)
    if (across * across if settings.square_pt else across) > settings.max_pt_ratio * mass * mass:
        return 0.0
    if settings.sigmas > 0.0:
        across = least_momentum_across(momentum, flight, covariance, settings.sigmas)
    return min(math.hypot(mass, across) + across, settings.max_factor * mass)


@kernel
def least_momentum_across(
    momentum: Vector, flight: Vector, covariance: Symmetric, sigmas: float
) -> float:
    """The least momentum across any line from the origin through the flight's error ellipsoid."""
    weight, regular = inverse(covariance)
    if not regular:
        return momentum_across(momentum, flight)
    pull = product(weight, flight)
    excess = dot(pull, flight) - sigmas * sigmas
    # Those lines fill the cone xᵀQx >= 0, and the answer is the momentum's distance from it.
    cone = plus_matrix(outer(pull), weight, -excess)
    if excess <= 0.0 or quadratic_form(cone, momentum) >= 0.0:
        return 0.0
    # The nearest point is (1 - λQ)⁻¹ p for the one λ that puts it on the cone while that matrix is
    # positive definite. Bisect for it.
    low, high, nearest = 0.0, 1.0 / quadratic_form(cone, unit(flight)), momentum
    while high - low > 1e-7 * high:
        middle = 0.5 * (low + high) if low > 0.0 else 0.05 * high
        resolvent, positive = inverse(plus_matrix(IDENTITY, cone, -middle))
        point = product(resolvent, momentum)
        if positive and quadratic_form(cone, point) < 0.0:
            low, nearest = middle, point
        else:
            high = middle
    return length(difference(momentum, nearest))
