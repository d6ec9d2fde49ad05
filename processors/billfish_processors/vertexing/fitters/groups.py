"""One vertex for each group of tracks, by any fitter."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability
from billfish_processors.maths.vectors import Vector
from billfish_processors.vertexing.fit import Fit, FitStatus, Prior, fit_vertex, worst_member
from billfish_processors.vertexing.fitters.lines import LINE_WIDTH
from billfish_processors.vertexing.fitters.outcome import Fitted, claim, conclude, nothing_fitted
from billfish_processors.vertexing.fitters.pclms import fit_pclms
from billfish_processors.vertexing.fitters.reweighted import reweighted_fit
from billfish_processors.vertexing.fitters.scheme import (
    HUBER,
    LEAST_SQUARES,
    PCLMS,
    Scheme,
    constrains,
    point_at,
    prior_at,
)


def fit_groups(
    helices: np.ndarray, offsets: np.ndarray, starts: np.ndarray, priors: np.ndarray, scheme: Scheme
) -> Fitted:
    """Fit helices[offsets[i]:offsets[i + 1]] from starts[i], with priors[i] of `prior_rows`."""
    fitted = nothing_fitted(len(starts), len(helices))
    lines = np.empty((np.diff(offsets).max(initial=0), LINE_WIDTH))
    # PCLMS needs a first estimate, which outliers should not have drawn far.
    first = scheme._replace(method=HUBER) if scheme.method == PCLMS else scheme
    _fit_groups(helices, offsets, starts, priors, first, lines, fitted)
    if scheme.method == PCLMS:
        return fit_pclms(helices, offsets, fitted.vertices, priors, lines)
    return fitted


@kernel
def _fit_groups(
    helices: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    priors: np.ndarray,
    scheme: Scheme,
    lines: np.ndarray,
    fitted: Fitted,
) -> None:
    members = np.empty(len(lines), np.int64)
    for group in range(len(starts)):
        first, stop = offsets[group], offsets[group + 1]
        tracks, weights, count = helices[first:stop], fitted.weights[first:stop], stop - first
        start, prior = point_at(starts, group), prior_at(priors, group)
        for track in range(count):
            members[track], weights[track] = track, 1.0
        if scheme.method == LEAST_SQUARES:
            fit = _probable_fit(tracks, members, start, prior, scheme.min_probability, weights)
        else:
            fit = reweighted_fit(tracks, members, count, start, prior, scheme, lines, weights)
        fitted.status[group] = conclude(fitted.vertices[group], fit, prior, members, count, weights)
        claim(fitted, group, first, stop)


@kernel
def _probable_fit(
    tracks: np.ndarray,
    members: np.ndarray,
    start: Vector,
    prior: Prior,
    min_probability: float,
    weights: np.ndarray,
) -> Fit:
    """Least squares, dropping the worst track until the fit is probable, as LCFIVertex does."""
    count, point = len(tracks), start
    while True:
        fit = fit_vertex(tracks, members, weights, count, point, prior)
        if fit.status == FitStatus.SINGULAR or not count or min_probability == 0.0:
            return fit
        ndf = 2 * count - (0 if constrains(prior) else 3)
        if chi2_probability(fit.chi2, ndf) >= min_probability:
            return fit
        worst = worst_member(tracks, members, count, fit.position)[0]
        count, point = count - 1, fit.position
        weights[members[worst]] = 0.0
        members[worst], members[count] = members[count], members[worst]
