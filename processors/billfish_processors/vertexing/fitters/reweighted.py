"""Reweighted least squares: the adaptive fit, the M-estimators, LTS and MCD."""

import math

import numpy as np

from billfish.kernels import kernel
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
from billfish_processors.tracks.helix import perigee_momentum, tube
from billfish_processors.vertexing.fit import Fit, FitStatus, Prior, newton_step
from billfish_processors.vertexing.fitters.lines import (
    FINE_RANGE,
    ROUGH_RANGE,
    line_chi2s,
    linearise,
    out_of_range,
    weighted_sum,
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
        cold = step >= 0 and temperature == 1.0
        if out_of_range(difference(point, anchor), FINE_RANGE if cold else ROUGH_RANGE):
            anchor = point
            linearise(tracks, members, count, anchor, lines)
        if step < _WEIGHING_STEPS:
            # `weights` holds each track's distance until that is turned into its weight.
            line_chi2s(lines, members, count, difference(point, anchor), weights)
            if step < 0:
                _cauchy_weights(tracks, members, count, scheme, weights)
            elif scheme.method < LTS:
                _smooth_weights(members, count, temperature, scheme, weights)
            else:
                if scheme.method == MCD:
                    _vertex_chi2s(tracks, members, count, point, covariance, weights)
                keep_nearest(members, count, scheme.trim, weights)
        fit = newton_step(weighted_sum(lines, members, count, weights, anchor, point, prior), point)
        settled = cold and fit.status == FitStatus.OK
        if settled or fit.status == FitStatus.SINGULAR or step == _MAX_STEPS:
            break
        if cold or step < 0:
            step += 1
        else:
            temperature = cooled(temperature, scheme)
        # Nearly parallel curved tracks make full steps swing about the minimum.
        share = 1.0 if step <= _WEIGHING_STEPS else 0.5
        point, covariance = moved(point, difference(fit.position, point), share), fit.covariance
    if scheme.method == ADAPTIVE:
        return with_assignment_errors(fit, lines, anchor, members, count, weights)
    if scheme.method == L1:
        # A track that the fit happens to sit on is no more precise for that.
        for place in range(count):
            weights[members[place]] = min(weights[members[place]], 1.0)
        total = weighted_sum(lines, members, count, weights, anchor, fit.position, prior)
        return Fit(fit.position, inverse(total.weight)[0], max(total.chi2, 0.0), fit.status)
    return fit


@kernel
def _cauchy_weights(
    tracks: np.ndarray, members: np.ndarray, count: int, scheme: Scheme, values: np.ndarray
) -> None:
    for place in range(count):
        divisor = scheme.chi2_cut + values[members[place]]
        if scheme.soft_momentum > 0.0:
            momentum = perigee_momentum(tracks[members[place]])
            divisor *= 1.0 + dot(momentum, momentum) / scheme.soft_momentum**2
        values[members[place]] = scheme.chi2_cut / divisor


@kernel
def _smooth_weights(
    members: np.ndarray, count: int, temperature: float, scheme: Scheme, values: np.ndarray
) -> None:
    rate, floor = 0.5 / temperature, _HUBER_KNEE if scheme.method == HUBER else _L1_FLOOR
    for place in range(count):
        chi2 = values[members[place]]
        if scheme.method == ADAPTIVE:
            excess = rate * (chi2 - scheme.chi2_cut)
            weight = 1.0 / (1.0 + math.exp(excess)) if excess < 30.0 else 0.0
        elif scheme.method == TUKEY:
            weight = max(1.0 - chi2 / _TUKEY_END**2, 0.0) ** 2
        else:
            weight = _HUBER_KNEE / max(math.sqrt(chi2), floor)
        values[members[place]] = weight


@kernel
def keep_nearest(members: np.ndarray, count: int, trim: float, values: np.ndarray) -> None:
    """Turn distances into weights: 0 for the furthest share `trim`, but never half, else 1."""
    sort_by_falling(members, count, values)
    dropped = min(int(trim * count + 1e-9), (count - 1) // 2)
    for place in range(count):
        values[members[place]] = place >= dropped


@kernel
def _vertex_chi2s(
    tracks: np.ndarray,
    members: np.ndarray,
    count: int,
    point: Vector,
    covariance: Symmetric,
    chi2: np.ndarray,
) -> None:
    """How far each track misses the vertex, in the vertex's errors rather than its own."""
    for place in range(count):
        near = tube(tracks[members[place]], point)
        spread = product(covariance, near.slope1)
        first, mixed = dot(near.slope1, spread), dot(near.slope2, spread)
        second = quadratic_form(covariance, near.slope2) - mixed * mixed / first
        rest = near.residual2 - near.residual1 * mixed / first
        chi2[members[place]] = near.residual1**2 / first + rest * rest / second
