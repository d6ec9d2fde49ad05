"""The adaptive fit of several vertices that compete for tracks.

A track's weight in vertex k is exp(-χ²ₖ / 2T), over the sum of that term for every vertex, for
the cut, and for a rival point that stays where it is.
"""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.vectors import difference
from billfish_processors.vertexing.fit import (
    FitStatus,
    Prior,
    newton_step,
)
from billfish_processors.vertexing.fitters.lines import (
    FINE_RANGE,
    LINE_WIDTH,
    line_chi2s,
    linearise,
    out_of_range,
    weighted_sum,
    with_assignment_errors,
)
from billfish_processors.vertexing.fitters.outcome import Fitted, conclude, nothing_fitted
from billfish_processors.vertexing.fitters.scheme import Scheme, cooled, point_at, prior_at

#: Steps at T = 1. Vertices that share many tracks draw apart slowly.
_MAX_STEPS = 100
_NOWHERE = (math.nan, math.nan, math.nan)


def fit_competing(
    helices: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    start_offsets: np.ndarray,
    priors: np.ndarray,
    scheme: Scheme,
    rival_chi2: np.ndarray | None = None,
) -> Fitted:
    """Group i has a vertex for each of starts[start_offsets[i]:start_offsets[i + 1]].

    All of them have priors[i]. A track is owned by the vertex where it weighs most.
    """
    fitted = nothing_fitted(len(starts), len(helices))
    rivals = np.full(len(helices), np.inf) if rival_chi2 is None else rival_chi2
    _fit_groups(helices, offsets, starts.copy(), start_offsets, priors, scheme, rivals, fitted)
    return fitted


@kernel
def _fit_groups(
    helices: np.ndarray,
    offsets: np.ndarray,
    points: np.ndarray,
    point_offsets: np.ndarray,
    priors: np.ndarray,
    scheme: Scheme,
    rivals: np.ndarray,
    fitted: Fitted,
) -> None:
    for group in range(len(priors)):
        first, stop = offsets[group], offsets[group + 1]
        low, high = point_offsets[group], point_offsets[group + 1]
        weights = np.empty((high - low, stop - first))
        vertices, status = fitted.vertices[low:high], fitted.status[low:high]
        tracks, own, prior = helices[first:stop], points[low:high], prior_at(priors, group)
        _compete(tracks, own, prior, scheme, rivals[first:stop], weights, vertices, status)
        for row in range(low, high):
            for track in range(first, stop if fitted.status[row] == FitStatus.OK.value else first):
                weight = weights[row - low, track - first]
                if weight > fitted.weights[track]:
                    fitted.owner[track], fitted.weights[track] = row, weight


@kernel
def _compete(
    tracks: np.ndarray,
    points: np.ndarray,
    prior: Prior,
    scheme: Scheme,
    rivals: np.ndarray,
    weights: np.ndarray,
    vertices: np.ndarray,
    status: np.ndarray,
) -> None:
    count, members = len(tracks), np.arange(len(tracks))
    lines, anchors = np.empty((len(points), count, LINE_WIDTH)), np.empty((len(points), 3))
    temperature, step, settled = scheme.temperature, 0, False
    for k in range(len(points)):
        anchors[k, 0], anchors[k, 1], anchors[k, 2] = _NOWHERE
    while True:
        for k in range(len(points)):
            point = point_at(points, k)
            if out_of_range(difference(point, point_at(anchors, k)), FINE_RANGE):
                anchors[k, 0], anchors[k, 1], anchors[k, 2] = point
                linearise(tracks, members, count, point, lines[k])
            line_chi2s(
                lines[k], members, count, difference(point, point_at(anchors, k)), weights[k]
            )
        _share_tracks(scheme.chi2_cut, temperature, rivals, weights)
        last, settled = settled or step == _MAX_STEPS, temperature == 1.0
        for k in range(len(points)):
            point, anchor = point_at(points, k), point_at(anchors, k)
            total = weighted_sum(lines[k], members, count, weights[k], anchor, point, prior)
            fit = newton_step(total, point)
            # A vertex that has lost its tracks becomes NaN, and takes no more.
            lost = fit.status == FitStatus.SINGULAR
            points[k, 0], points[k, 1], points[k, 2] = _NOWHERE if lost else fit.position
            settled &= fit.status != FitStatus.NOT_CONVERGED
            if last:
                fit = with_assignment_errors(fit, lines[k], anchor, members, count, weights[k])
                status[k] = conclude(vertices[k], fit, prior, members, count, weights[k])
        if last:
            return
        temperature, step = cooled(temperature, scheme), step + (temperature == 1.0)


@kernel
def _share_tracks(cut: float, temperature: float, rivals: np.ndarray, weights: np.ndarray) -> None:
    """Turn each track's χ² at each vertex into its weight there."""
    rate = 0.5 / temperature
    for track in range(len(rivals)):
        # Terms are relative to the largest, so that none overflows.
        least = min(cut, rivals[track])
        for k in range(len(weights)):
            if weights[k, track] < least:
                least = weights[k, track]
        total = math.exp(rate * (least - cut)) + math.exp(rate * (least - rivals[track]))
        for k in range(len(weights)):
            excess = rate * (weights[k, track] - least)
            weights[k, track] = math.exp(-excess) if excess < 30.0 else 0.0
            total += weights[k, track]
        for k in range(len(weights)):
            weights[k, track] /= total
