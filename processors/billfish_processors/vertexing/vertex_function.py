"""The vertex function V(r) of ZVTOP, which is large where several tracks meet.

D. Jackson, Nucl. Instrum. Meth. A388 (1997) 247. Each track is a Gaussian tube f = exp(-χ²/2) and
the collision point an ellipsoid; V = (Σf - Σf²/Σf) times a weight that favours the jet axis.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import (
    ZERO_MATRIX,
    ZERO_VECTOR,
    Vector,
    difference,
    dot,
    inverse,
    length,
    moved,
    outer,
    plus_matrix,
    product,
    scaled,
)
from billfish_processors.tracks.helix import tube, tube_chi2
from billfish_processors.vertexing.fit import Parabola, Prior, plus_tube, prior_parabola
from billfish_processors.vertexing.parabolas import shifted

#: Beyond this χ² a tube counts as 0.
_FAR_CHI2 = 50.0
#: Points closer than this are never resolved, mm.
_SAME_POINT = 0.01
#: Over this length tubes are straight enough to be log-concave along a line, mm.
_STRAIGHT = 1.0
_MAX_CLIMB_STEPS = 40
#: A point is on a peak's slope if V stays above this share of its own all the way there.
_ON_SLOPE = 0.8


class Shape(NamedTuple):
    """What defines one jet's V, beside its tracks."""

    ip: Prior
    ip_weight: float
    #: The unit vector along the jet, and K in the weight exp(-K angle²).
    axis: Vector
    axis_weight: float
    #: Angles are measured from a cylinder of this radius that starts this far behind the IP, mm.
    core_radius: float
    core_offset: float


# A "probe" is one row of an array that describes a point: its position, V, the axis weight, the
# IP's ellipsoid and then every tube.
VALUE, AXIS_WEIGHT, IP_TUBE, FIRST_TUBE = 3, 4, 5, 6


@inline_kernel
def probe_position(probes: np.ndarray, row: int) -> Vector:
    return probes[row, 0], probes[row, 1], probes[row, 2]


@kernel
def probe(helices: np.ndarray, shape: Shape, point: Vector, probes: np.ndarray, row: int) -> float:
    """Describe a point in probes[row], and return V there."""
    for track in range(len(helices)):
        probes[row, FIRST_TUBE + track] = _gaussian(tube_chi2(tube(helices[track], point)))
    return _complete_probe(shape, point, probes, row)


@kernel
def probe_near_ip(
    at_ip: list[Parabola], shape: Shape, point: Vector, probes: np.ndarray, row: int
) -> float:
    """`probe` from each track's χ² about the IP, which is quicker but holds only near there."""
    step = difference(point, shape.ip.position)
    for track in range(probes.shape[1] - FIRST_TUBE):
        probes[row, FIRST_TUBE + track] = _gaussian(shifted(at_ip[track], step).chi2)
    return _complete_probe(shape, point, probes, row)


@inline_kernel
def _complete_probe(shape: Shape, point: Vector, probes: np.ndarray, row: int) -> float:
    probes[row, 0], probes[row, 1], probes[row, 2] = point
    probes[row, AXIS_WEIGHT] = axis_weight(shape, point)
    probes[row, IP_TUBE] = _gaussian(prior_parabola(shape.ip, point).chi2)
    probes[row, VALUE] = _lowest_value(shape, probes, row, row)
    return probes[row, VALUE]


@kernel
def resolved(
    helices: np.ndarray, shape: Shape, cut: float, probes: np.ndarray, first: int, second: int
) -> bool:
    """Whether V falls below `cut` times the lower end at a tenth of the way between two probes.

    The last two rows of `probes` are scratch space.
    """
    start = probe_position(probes, first)
    span = difference(probe_position(probes, second), start)
    distance, level = length(span), cut * min(probes[first, VALUE], probes[second, VALUE])
    if distance < _SAME_POINT or level <= 0.0:
        return False
    straight = distance < _STRAIGHT
    if straight and _lowest_value(shape, probes, first, second) >= level:
        return False
    middle, scratch = len(probes) - 2, len(probes) - 1
    if probe(helices, shape, moved(start, span, 0.5), probes, middle) < level:
        return True
    for end, direction in ((first, -0.1), (second, 0.1)):
        inner = middle
        for tenths in range(1, 5):
            if straight and _lowest_value(shape, probes, inner, end) >= level:
                break
            point = moved(start, span, 0.5 + direction * tenths)
            if probe(helices, shape, point, probes, scratch) < level:
                return True
            inner = scratch
    return False


@kernel
def group_unresolved(
    helices: np.ndarray, shape: Shape, cut: float, probes: np.ndarray, rows: np.ndarray, count: int
) -> np.ndarray:
    """For each of rows[:count], the first place in `rows` that unresolved steps lead to."""
    leader = np.arange(count)
    for later in range(count):
        for earlier in range(later):
            first, other = min(leader[earlier], leader[later]), max(leader[earlier], leader[later])
            if first == other or resolved(helices, shape, cut, probes, rows[earlier], rows[later]):
                continue
            for member in range(other, later + 1):
                if leader[member] == other:
                    leader[member] = first
    return leader


@kernel
def climb(
    helices: np.ndarray, shape: Shape, probes: np.ndarray, row: int, peaks: np.ndarray, count: int
) -> int:
    """Move a probe to the nearby maximum of V, and return the row that holds that maximum.

    Most climbs of a jet share a few hills, so one ends as soon as it is on the slope of one of
    peaks[:count]. The last row of `probes` is scratch space.
    """
    trial = len(probes) - 1
    for _ in range(_MAX_CLIMB_STEPS):
        point, value = probe_position(probes, row), probes[row, VALUE]
        for place in range(count):
            peak = peaks[place]
            near = length(difference(probe_position(probes, peak), point)) < _STRAIGHT
            if near and value <= min(
                probes[peak, VALUE], _lowest_value(shape, probes, row, peak) / _ON_SLOPE
            ):
                return peak
        step, halvings = _uphill_step(helices, shape, probes, row), 0
        while not probe(helices, shape, moved(point, step, 1.0), probes, trial) > value:
            if halvings == 3:
                return row
            step, halvings = scaled(step, 0.5), halvings + 1
        for column in range(probes.shape[1]):
            probes[row, column] = probes[trial, column]
        if probes[row, VALUE] < 1.002 * value:
            break
    return row


@kernel
def _uphill_step(helices: np.ndarray, shape: Shape, probes: np.ndarray, row: int) -> Vector:
    """A Gauss-Newton step on ln V, of at most one standard deviation so as to jump no valley."""
    point = probe_position(probes, row)
    total, squares = _sums(shape, probes, row, row)
    overlap, share = total - squares / total, squares / (total * total)
    # -2 d(ln V) is the sum of each tube's dχ² times f (dV/df) / V.
    ip, f = prior_parabola(shape.ip, point), probes[row, IP_TUBE]
    factor = shape.ip_weight * f * (1.0 - 2.0 * f / total + share) / overlap
    bowl = Parabola(0.0, scaled(ip.slope, factor), plus_matrix(ZERO_MATRIX, ip.weight, factor))
    for track in range(len(helices)):
        f = probes[row, FIRST_TUBE + track]
        if f > 0.0:
            factor = f * (1.0 - 2.0 * f / total + share) / overlap
            bowl = plus_tube(bowl, tube(helices[track], point), factor)
    slope, weight = bowl.slope, bowl.weight
    along, sideways = _axis_frame(shape, point)
    radius = length(sideways)
    if radius > shape.core_radius:
        rise = radius - shape.core_radius
        gradient = moved(scaled(sideways, along / radius), shape.axis, -rise)
        gradient = scaled(gradient, 1.0 / (along * along + rise * rise))
        slope = moved(slope, gradient, 2.0 * shape.axis_weight * math.atan2(rise, along))
        weight = plus_matrix(weight, outer(gradient), 2.0 * shape.axis_weight)
    covariance, regular = inverse(weight)
    if not regular:
        return ZERO_VECTOR
    back = product(covariance, slope)
    return scaled(back, -1.0 / math.sqrt(max(dot(back, slope), 1.0)))


@inline_kernel
def _gaussian(chi2: float) -> float:
    return math.exp(-0.5 * chi2) if chi2 < _FAR_CHI2 else 0.0


@inline_kernel
def _axis_frame(shape: Shape, point: Vector) -> tuple[float, Vector]:
    """A point's distance along the core from its start, and its offset from the axis."""
    offset = difference(point, shape.ip.position)
    along = dot(offset, shape.axis)
    return along + shape.core_offset, moved(offset, shape.axis, -along)


@inline_kernel
def axis_weight(shape: Shape, point: Vector) -> float:
    along, sideways = _axis_frame(shape, point)
    rise = length(sideways) - shape.core_radius
    if along < 0.0:
        return 0.0
    return math.exp(-shape.axis_weight * math.atan(rise / along) ** 2) if rise > 0.0 else 1.0


@inline_kernel
def _sums(shape: Shape, probes: np.ndarray, first: int, second: int) -> tuple[float, float]:
    """Σf and Σf², taking each tube at the lower of its values in two probes."""
    f = min(probes[first, IP_TUBE], probes[second, IP_TUBE])
    total, squares = shape.ip_weight * f, shape.ip_weight * f * f
    for column in range(FIRST_TUBE, probes.shape[1]):
        f = min(probes[first, column], probes[second, column])
        total, squares = total + f, squares + f * f
    return total, squares


@inline_kernel
def _lowest_value(shape: Shape, probes: np.ndarray, first: int, second: int) -> float:
    """V from the lower of each factor at two probes; for a probe and itself, V there.

    V rises with every tube, and no straight tube dips between two points, nor does the axis
    weight. So this bounds V from below on the whole segment, and spares most samples of it.
    """
    total, squares = _sums(shape, probes, first, second)
    weight = min(probes[first, AXIS_WEIGHT], probes[second, AXIS_WEIGHT])
    return weight * (total - squares / total) if total > 0.0 else 0.0
