"""Reweighted least squares: the adaptive fit, the M-estimators, LTS and MCD."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.maths.vectors import (
    IDENTITY,
    Symmetric,
    Vector,
    difference,
    dot,
    inverse,
    moved,
    product,
    quadratic_form,
)
from billfish_processors.tracks.helix import Helix, Tube, perigee_momentum, tube_chi2
from billfish_processors.vertexing.fit import (
    Fit,
    FitStatus,
    Prior,
    newton_step,
    plus_tube,
    prior_parabola,
)
from billfish_processors.vertexing.fitters.lines import (
    line_at,
    linearise,
    out_of_range,
    with_assignment_errors,
)
from billfish_processors.vertexing.fitters.scheme import (
    ADAPTIVE,
    HUBER,
    L1,
    LTS,
    MCD,
    TUKEY,
    Scheme,
    cooled,
)

#: In units of r = √χ²: where Huber's weight starts to fall, and where Tukey's reaches 0.
_HUBER_KNEE, _TUKEY_END = 1.5, 5.0
#: L1 weights are infinite on a track, so they level off below this r.
_L1_FLOOR = 0.05
#: After this many steps at T = 1 the weights stay as they are, for they may swing for ever.
_WEIGHING_STEPS = 24
_MAX_STEPS = 40


@kernel
def reweighted_fit(
    tracks: np.ndarray,
    members: np.ndarray,
    count: int,
    start: Vector,
    prior: Prior,
    scheme: Scheme,
    lines: np.ndarray,
    weights: np.ndarray,
) -> Fit:
    """Fit tracks[members[:count]] and set their weights. `lines` is room for all of `tracks`."""
    point, anchor, covariance = start, (math.inf, math.inf, math.inf), IDENTITY
    temperature, step = scheme.temperature, -scheme.cauchy_steps
    while True:
        if out_of_range(difference(point, anchor)):
            anchor = point
            linearise(tracks, members, count, anchor, lines)
        offset, total = difference(point, anchor), prior_parabola(prior, point)
        weighing, ranked = 0 <= step < _WEIGHING_STEPS, scheme.method >= LTS
        if weighing and ranked:
            keep_nearest(lines, offset, covariance, members, count, scheme, weights)
        for place in range(count):
            track = members[place]
            near = line_at(lines, track, offset)
            if step < 0:
                weights[track] = _cauchy_weight(tracks[track], tube_chi2(near), scheme)
            elif weighing and not ranked:
                weights[track] = _weight(tube_chi2(near), temperature, scheme)
            total = plus_tube(total, near, weights[track])
        fit = newton_step(total, point)
        settled = step >= 0 and temperature == 1.0 and fit.status == FitStatus.OK
        if settled or fit.status == FitStatus.SINGULAR or step == _MAX_STEPS:
            break
        if step >= 0 and temperature > 1.0:
            temperature = cooled(temperature, scheme)
        else:
            step += 1
        # Nearly parallel curved tracks make full steps swing about the minimum.
        share = 1.0 if step <= _WEIGHING_STEPS else 0.5
        point, covariance = moved(point, difference(fit.position, point), share), fit.covariance
    if scheme.method == ADAPTIVE:
        return with_assignment_errors(fit, lines, anchor, members, count, weights)
    if scheme.method == L1:
        return _with_capped_weights(fit, lines, anchor, members, count, prior, weights)
    return fit


@inline_kernel
def _cauchy_weight(track: Helix, chi2: float, scheme: Scheme) -> float:
    divisor = 1.0 + chi2 / scheme.chi2_cut
    if scheme.soft_momentum > 0.0:
        momentum = perigee_momentum(track)
        divisor *= 1.0 + dot(momentum, momentum) / scheme.soft_momentum**2
    return 1.0 / divisor


@inline_kernel
def _weight(chi2: float, temperature: float, scheme: Scheme) -> float:
    if scheme.method == ADAPTIVE:
        excess = (chi2 - scheme.chi2_cut) * (0.5 / temperature)
        return 1.0 / (1.0 + math.exp(excess)) if excess < 30.0 else 0.0
    if scheme.method == TUKEY:
        return max(1.0 - chi2 / _TUKEY_END**2, 0.0) ** 2
    return _HUBER_KNEE / max(math.sqrt(chi2), _HUBER_KNEE if scheme.method == HUBER else _L1_FLOOR)


@kernel
def keep_nearest(
    lines: np.ndarray,
    offset: Vector,
    covariance: Symmetric,
    members: np.ndarray,
    count: int,
    scheme: Scheme,
    weights: np.ndarray,
) -> None:
    """Weigh the nearest tracks 1 and the rest 0: by χ², or for MCD in the vertex's own errors."""
    for place in range(count):
        near = line_at(lines, members[place], offset)
        distance = _vertex_chi2(near, covariance) if scheme.method == MCD else tube_chi2(near)
        weights[members[place]] = -distance
    sort_by_falling(members, count, weights)
    kept = max(count - int(scheme.trim * count + 1e-9), count // 2 + 1)
    for place in range(count):
        weights[members[place]] = place < kept


@inline_kernel
def _vertex_chi2(near: Tube, covariance: Symmetric) -> float:
    spread = product(covariance, near.slope1)
    first, mixed = dot(near.slope1, spread), dot(near.slope2, spread)
    second = quadratic_form(covariance, near.slope2) - mixed * mixed / first
    rest = near.residual2 - near.residual1 * mixed / first
    return near.residual1**2 / first + rest * rest / second


@kernel
def _with_capped_weights(
    fit: Fit,
    lines: np.ndarray,
    anchor: Vector,
    members: np.ndarray,
    count: int,
    prior: Prior,
    weights: np.ndarray,
) -> Fit:
    """An L1 fit's errors and χ². A track that it happens to sit on is no more precise for that."""
    total, offset = prior_parabola(prior, fit.position), difference(fit.position, anchor)
    for place in range(count):
        track = members[place]
        weights[track] = min(weights[track], 1.0)
        total = plus_tube(total, line_at(lines, track, offset), weights[track])
    return Fit(fit.position, inverse(total.weight)[0], total.chi2, fit.status)
