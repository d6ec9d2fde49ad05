"""PCLMS: the least median of squares along the principal axes of the tracks' nearest points."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.maths.vectors import (
    ZERO_VECTOR,
    Vector,
    difference,
    dot,
    inverse,
    moved,
    outer,
    product,
    unit,
)
from billfish_processors.tracks.helix import approach
from billfish_processors.vertexing.fit import Fit, FitStatus, Prior, prior_parabola
from billfish_processors.vertexing.fitters.lines import line_chi2s, linearise, weighted_sum
from billfish_processors.vertexing.fitters.outcome import (
    Fitted,
    claim,
    conclude,
    nothing_fitted,
    positions,
)
from billfish_processors.vertexing.fitters.reweighted import keep_nearest
from billfish_processors.vertexing.fitters.scheme import (
    full_matrices,
    point_at,
    prior_at,
)


def fit_pclms(
    helices: np.ndarray,
    offsets: np.ndarray,
    estimates: np.ndarray,
    priors: np.ndarray,
    lines: np.ndarray,
) -> Fitted:
    """Start from the VERTEX records `estimates`. Where those failed, this does."""
    anchors, points = positions(estimates), np.empty((len(helices), 3))
    scatter = np.zeros((len(anchors), 6))
    _nearest_points(helices, offsets, anchors, points, scatter)
    axes = np.linalg.eigh(full_matrices(np.nan_to_num(scatter)))[1].transpose(0, 2, 1).copy()
    fitted = nothing_fitted(len(anchors), len(helices))
    _fit_modes(helices, offsets, anchors, points, axes, priors, lines, fitted)
    return fitted


@kernel
def _nearest_points(
    helices: np.ndarray,
    offsets: np.ndarray,
    anchors: np.ndarray,
    points: np.ndarray,
    scatter: np.ndarray,
) -> None:
    """Each track's nearest point as seen from its anchor, and each group's scatter of those."""
    for group in range(len(anchors)):
        total = ZERO_VECTOR
        for track in range(offsets[group], offsets[group + 1]):
            near = approach(helices[track], point_at(anchors, group))
            gap = (near.across * near.sin_phi, -near.across * near.cos_phi, -near.above)
            direction = unit((near.cos_phi, near.sin_phi, helices[track].tan_lambda))
            gap = moved(gap, direction, -dot(gap, direction))
            points[track, 0], points[track, 1], points[track, 2] = gap
            total = moved(total, gap, 1.0)
            for element in range(6):
                scatter[group, element] += outer(gap)[element]
        for element in range(6):
            scatter[group, element] -= outer(total)[element] / (offsets[group + 1] - offsets[group])


@kernel
def _fit_modes(
    helices: np.ndarray,
    offsets: np.ndarray,
    anchors: np.ndarray,
    points: np.ndarray,
    axes: np.ndarray,
    priors: np.ndarray,
    lines: np.ndarray,
    fitted: Fitted,
) -> None:
    members, values = np.empty(len(lines), np.int64), np.empty(len(lines))
    for group in range(len(anchors)):
        first, stop = offsets[group], offsets[group + 1]
        count, weights, mode = stop - first, fitted.weights[first:stop], ZERO_VECTOR
        for axis in range(3 if count else 0):
            direction = point_at(axes[group], axis)
            for track in range(count):
                members[track] = track
                values[track] = dot(point_at(points, first + track), direction)
            mode = moved(mode, direction, _least_median(values, members, count))
        anchor, prior = point_at(anchors, group), prior_at(priors, group)
        linearise(helices[first:stop], members, count, anchor, lines)
        line_chi2s(lines, members, count, mode, weights)
        keep_nearest(members, count, 0.5, weights)
        fit = _with_errors(lines, members, count, weights, anchor, moved(anchor, mode, 1.0), prior)
        fitted.status[group] = conclude(fitted.vertices[group], fit, prior, members, count, weights)
        claim(fitted, group, first, stop)


@kernel
def _least_median(values: np.ndarray, order: np.ndarray, count: int) -> float:
    """The middle of the shortest interval that holds more than half of the values."""
    sort_by_falling(order, count, values)
    shortest, middle = math.inf, math.nan
    for place in range(count - count // 2):
        high, low = values[order[place]], values[order[place + count // 2]]
        if high - low < shortest:
            shortest, middle = high - low, 0.5 * (high + low)
    return middle


@kernel
def _with_errors(
    lines: np.ndarray,
    members: np.ndarray,
    count: int,
    weights: np.ndarray,
    anchor: Vector,
    mode: Vector,
    prior: Prior,
) -> Fit:
    """The mode, with the errors of a fit of the weighted tracks, averaged with the prior."""
    total = weighted_sum(lines, members, count, weights, anchor, mode, prior)
    covariance, regular = inverse(total.weight)
    position = difference(mode, product(covariance, prior_parabola(prior, mode).slope))
    chi2 = max(weighted_sum(lines, members, count, weights, anchor, position, prior).chi2, 0.0)
    return Fit(position, covariance, chi2, FitStatus.OK if regular else FitStatus.SINGULAR)
