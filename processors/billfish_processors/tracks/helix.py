"""The track model: an LCIO helix, and its distance from a point with errors.

With s the arc length in xy, the azimuth is phi - omega s. All formulas hold at omega = 0.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import Vector, scaled

#: One track as kernels see it. (x, y, z) is its perigee. Its momentum there, (px, py, pz) and pt,
#: serves kinematics alone, and may be its particle's rather than what omega gives.
HELIX = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "z", "cos_phi", "sin_phi", "omega")),
        *((name, np.float64) for name in ("d0", "tan_lambda", "pt", "px", "py", "pz", "charge")),
        ("covariance", np.float64, 15),
        ("vertex_hits", np.int64),
        ("propagate_errors", np.bool_),
    ],
    align=True,
)
Helix = Any  # an element of a HELIX array


class Approach(NamedTuple):
    """A helix where it passes closest to a point in xy."""

    #: The point's offset from the helix in mm: to the left of its direction, and along z.
    across: float
    above: float
    #: Arc length in xy from the perigee, mm, and the direction there.
    arc: float
    cos_phi: float
    sin_phi: float
    #: The errors of `across` and `above` that the track's covariance gives, mm².
    var_across: float
    cov_across_above: float
    var_above: float


class Tube(NamedTuple):
    """A track's χ² near a point r0: the sum of weight (residual + slope · (r - r0))² over 1, 2."""

    residual1: float
    weight1: float
    slope1: Vector
    residual2: float
    weight2: float
    slope2: Vector


@inline_kernel
def approach(helix: Helix, point: Vector) -> Approach:
    omega, t = helix.omega, helix.tan_lambda
    x, y = point[0] - helix.x, point[1] - helix.y
    along = x * helix.cos_phi + y * helix.sin_phi
    left = y * helix.cos_phi - x * helix.sin_phi
    # (a, b) runs from the circle's centre to the point, in units of the radius.
    a, b = omega * along, 1.0 + omega * left
    k = math.sqrt(a * a + b * b)
    over_k = 1.0 / k
    sin_turn, cos_turn, chord = a * over_k, b * over_k, along * over_k
    sin2 = sin_turn * sin_turn
    if sin2 < 0.01 and b > 0.0:
        # Series of (arc - chord) / omega and (1 - cos_turn) / omega², good to 1e-9.
        series = 1 / 6 + sin2 * (3 / 40 + sin2 * (5 / 112 + sin2 * (35 / 1152)))
        lag = chord * chord * sin_turn * series
        sag = chord * chord * (0.5 + sin2 * (1 / 8 + sin2 * (1 / 16 + sin2 * (5 / 128))))
    else:
        lag = (math.atan2(a, b) / omega - chord) / omega
        sag = (1.0 - cos_turn) / (omega * omega)
    arc = chord + omega * lag

    v = helix.covariance
    var_across, covariance, var_above = v[0], v[6], v[9]
    if helix.propagate_errors:
        # Derivatives of -across by (d0, phi, omega), and of -above by those, z0 and tan_lambda.
        # A change of phi turns the track about its reference point, which is d0 to its right.
        lever, climb = left + helix.d0, t * over_k
        p0, p1, p2 = cos_turn, cos_turn * along - sin_turn * lever, -sag
        q0, q1, q2 = climb * sin_turn, climb * (cos_turn * lever + sin_turn * along), -t * lag
        vp0 = v[0] * p0 + v[1] * p1 + v[3] * p2
        vp1 = v[1] * p0 + v[2] * p1 + v[4] * p2
        vp2 = v[3] * p0 + v[4] * p1 + v[5] * p2
        # Covariances of z0 + arc tan_lambda with d0, phi and omega.
        z0, z1, z2 = v[6] + arc * v[10], v[7] + arc * v[11], v[8] + arc * v[12]
        var_across = p0 * vp0 + p1 * vp1 + p2 * vp2
        covariance = q0 * vp0 + q1 * vp1 + q2 * vp2 + p0 * z0 + p1 * z1 + p2 * z2
        var_above = (
            v[9]
            + arc * (2.0 * v[13] + arc * v[14])
            + q0 * (v[0] * q0 + 2.0 * (v[1] * q1 + v[3] * q2 + z0))
            + q1 * (v[2] * q1 + 2.0 * (v[4] * q2 + z1))
            + q2 * (v[5] * q2 + 2.0 * z2)
        )
    return Approach(
        (2.0 * left + omega * (along * along + left * left)) / (1.0 + k),
        point[2] - helix.z - arc * t,
        arc,
        helix.cos_phi * cos_turn + helix.sin_phi * sin_turn,
        helix.sin_phi * cos_turn - helix.cos_phi * sin_turn,
        var_across,
        covariance,
        var_above,
    )


@inline_kernel
def tube(helix: Helix, point: Vector) -> Tube:
    """The helix linearised at a point, as two independent residuals."""
    near = approach(helix, point)
    weight = 1.0 / near.var_across
    shear = near.cov_across_above * weight
    t, cos_phi, sin_phi = helix.tan_lambda, near.cos_phi, near.sin_phi
    return Tube(
        near.across,
        weight,
        (-sin_phi, cos_phi, 0.0),
        near.above - shear * near.across,
        1.0 / (near.var_above - shear * near.cov_across_above),
        (shear * sin_phi - t * cos_phi, -shear * cos_phi - t * sin_phi, 1.0),
    )


@inline_kernel
def tube_chi2(near: Tube) -> float:
    return near.weight1 * near.residual1**2 + near.weight2 * near.residual2**2


@kernel
def track_chi2(helix: Helix, point: Vector) -> float:
    """How far the track misses a point, with two degrees of freedom."""
    return tube_chi2(tube(helix, point))


@kernel
def closest_point(helix: Helix, point: Vector) -> tuple[Vector, Vector]:
    """Where the helix is closest to a point in xy, and its momentum there."""
    near = approach(helix, point)
    on_track = (
        point[0] + near.across * near.sin_phi,
        point[1] - near.across * near.cos_phi,
        point[2] - near.above,
    )
    return on_track, scaled((near.cos_phi, near.sin_phi, helix.tan_lambda), helix.pt)


@inline_kernel
def perigee_momentum(helix: Helix) -> Vector:
    return helix.px, helix.py, helix.pz
