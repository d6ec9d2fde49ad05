"""Where two helices cross: the start of a two-track fit."""

import math

from billfish.kernels import kernel
from billfish_processors.maths.vectors import Vector, difference, length, moved
from billfish_processors.tracks.helix import Helix, closest_point

#: Two circles cross twice. The far crossing wins only if its z gap is smaller by this share of
#: its extra distance, since a small gap half a turn away is usually chance.
_DISTANCE_PENALTY = 0.01


@kernel
def crossing(first: Helix, second: Helix) -> tuple[Vector, float]:
    """The midpoint where the two circles cross or come closest, and the tracks' gap there in mm.

    Tracks on the same or on concentric circles give NaN.
    """
    # The second circle is omega |r|² + 2 r · normal = 0 about its own perigee. Points of the first,
    # as a function of tau = tan(half its turning angle) / omega, make that a quadratic in tau.
    x, y = first.x - second.x, first.y - second.y
    slope_x, slope_y = second.omega * x - second.sin_phi, second.omega * y + second.cos_phi
    constant = x * (slope_x - second.sin_phi) + y * (slope_y + second.cos_phi)
    half_linear = 2.0 * (slope_x * first.cos_phi + slope_y * first.sin_phi)
    sideways = slope_y * first.cos_phi - slope_x * first.sin_phi
    quadratic = 4.0 * (second.omega - sideways * first.omega) + constant * first.omega**2
    discriminant = half_linear**2 - quadratic * constant
    if discriminant <= 0.0:
        return _meeting(first, second, -half_linear / quadratic)
    root = -half_linear - math.copysign(math.sqrt(discriminant), half_linear)
    near_tau, far_tau = constant / root, root / quadratic
    near, near_gap = _meeting(first, second, near_tau)
    penalty = 2.0 * _DISTANCE_PENALTY * (abs(far_tau) - abs(near_tau))
    if near_gap > penalty:
        far, far_gap = _meeting(first, second, far_tau)
        if far_gap + penalty < near_gap:
            return far, far_gap
    return near, near_gap


@kernel
def _meeting(first: Helix, second: Helix, tau: float) -> tuple[Vector, float]:
    along = 2.0 * tau / (1.0 + (first.omega * tau) ** 2)
    left = -first.omega * tau * along
    x = first.x + along * first.cos_phi - left * first.sin_phi
    y = first.y + along * first.sin_phi + left * first.cos_phi
    on_first = closest_point(first, (x, y, 0.0))[0]
    gap = difference(closest_point(second, on_first)[0], on_first)
    return moved(on_first, gap, 0.5), length(gap)
