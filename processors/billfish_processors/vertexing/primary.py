"""Fits of the collision point, which must shed the tracks of long-lived particles."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability, sort_by_falling
from billfish_processors.maths.vectors import Symmetric, Vector, inverse, length, outer, plus_matrix
from billfish_processors.tracks.helix import closest_point, perigee_momentum, track_chi2, tube
from billfish_processors.vertexing.fit import (
    FLAT,
    Fit,
    FitStatus,
    Prior,
    fit_step,
    fit_vertex,
    plus_tube,
    worst_member,
)
from billfish_processors.vertexing.table import store_fit

ADAPTIVE, KALMAN, BEAM_SPOT_ONLY = range(3)

_HEAVY_TAIL_STEPS = 5
_MAX_ADAPTIVE_STEPS = 30
_START_TEMPERATURE = 2.0
#: Above this momentum in GeV, most tracks of a b or c event come from the heavy hadrons.
_SOFT_MOMENTUM = 2.0


class PrimarySettings(NamedTuple):
    fitter: int
    #: Of zero weight if there is no beam spot; its position then only seeds the fit.
    beam_spot: Prior
    #: The covariance of a vertex that could not be fitted.
    fallback_covariance: Symmetric
    min_probability: float
    chi2_cut: float


@kernel
def fit_primaries(
    helices: np.ndarray,
    offsets: np.ndarray,
    settings: PrimarySettings,
    vertices: np.ndarray,
    owner: np.ndarray,
) -> None:
    """Fit one vertex an event, and set `owner` to that event for the tracks that it keeps."""
    constrained = settings.beam_spot.weight[0] > 0.0
    for event in range(len(vertices)):
        tracks = helices[offsets[event] : offsets[event + 1]]
        members, weights = np.arange(len(tracks)), np.ones(len(tracks))
        unfitted = Fit(
            settings.beam_spot.position, settings.fallback_covariance, 0.0, FitStatus.SINGULAR
        )
        fit = unfitted
        if len(tracks) and settings.fitter != BEAM_SPOT_ONLY:
            start = _seed(tracks, settings.beam_spot.position)
            if settings.fitter == ADAPTIVE:
                fit = _adaptive_fit(tracks, members, weights, start, settings)
            else:
                fit = _trimmed_fit(tracks, members, weights, start, settings)
        count, ndf = 0, 0.0 if constrained else -3.0
        for track in range(len(tracks)):
            ndf += 2.0 * weights[track]
            if weights[track] > 0.5:
                members[count] = track
                count += 1
        if fit.status != FitStatus.OK or count < (1 if constrained else 2):
            fit, count, ndf = unfitted, 0, 0.0
        store_fit(vertices[event], fit, max(ndf, 0.0), tracks, members, count)
        for place in range(count):
            owner[offsets[event] + members[place]] = event


@kernel
def _seed(tracks: np.ndarray, beam: Vector) -> Vector:
    """The point of the beam line at the tracks' median z."""
    order, z = np.arange(len(tracks)), np.empty(len(tracks))
    for track in range(len(tracks)):
        z[track] = closest_point(tracks[track], beam)[0][2]
    sort_by_falling(order, len(tracks), z)
    return beam[0], beam[1], z[order[len(tracks) // 2]]


@kernel
def _trimmed_fit(
    tracks: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    start: Vector,
    settings: PrimarySettings,
) -> Fit:
    """Drop the worst track until the fit is probable, as LCFIVertex does."""
    count, point = len(tracks), start
    unconstrained = 0 if settings.beam_spot.weight[0] > 0.0 else 3
    while True:
        fit = fit_vertex(tracks, members, weights, count, point, settings.beam_spot)
        probability = chi2_probability(fit.chi2, 2 * count - unconstrained)
        if fit.status == FitStatus.SINGULAR or probability >= settings.min_probability or not count:
            return fit
        worst = worst_member(tracks, members, count, fit.position)[0]
        count, point = count - 1, fit.position
        weights[members[worst]] = 0.0
        members[worst] = members[count]


@kernel
def _adaptive_fit(
    tracks: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    start: Vector,
    settings: PrimarySettings,
) -> Fit:
    """Reweight by 1 / (1 + exp((χ² - cut) / 2T)) while the temperature T falls to 1.

    Cauchy weights come first: they never vanish, so they find a collision far from the seed. They
    favour soft tracks, or the precise ones of a B decay would draw the fit to that.
    """
    point, temperature, step = start, _START_TEMPERATURE, 0
    while True:
        for track in range(len(tracks)):
            chi2 = track_chi2(tracks[track], point)
            if step < _HEAVY_TAIL_STEPS:
                hardness = (length(perigee_momentum(tracks[track])) / _SOFT_MOMENTUM) ** 2
                weights[track] = 1.0 / ((1.0 + chi2 / settings.chi2_cut) * (1.0 + hardness))
            else:
                excess = 0.5 * (chi2 - settings.chi2_cut) / temperature
                weights[track] = 1.0 / (1.0 + math.exp(excess)) if excess < 30.0 else 0.0
        fit = fit_step(tracks, members, weights, len(tracks), point, settings.beam_spot)
        step += 1
        if fit.status == FitStatus.SINGULAR:
            return fit
        if step == _MAX_ADAPTIVE_STEPS or (temperature == 1.0 and fit.status == FitStatus.OK):
            fit = fit_vertex(tracks, members, weights, len(tracks), point, settings.beam_spot)
            return _with_assignment_errors(fit, tracks, weights)
        if step > _HEAVY_TAIL_STEPS:
            temperature = max(0.5 * temperature, 1.0)
        point = fit.position


@kernel
def _with_assignment_errors(fit: Fit, tracks: np.ndarray, weights: np.ndarray) -> Fit:
    """Widen the errors for the tracks that may or may not belong.

    The weights are a mixture's probabilities, so the true curvature of its likelihood is the fit's
    less w (1 - w) g gᵀ for each track of gradient g (Louis, J. R. Stat. Soc. B 44 (1982) 226).
    """
    information = inverse(fit.covariance)[0]
    for track in range(len(tracks)):
        alone = plus_tube(FLAT, tube(tracks[track], fit.position), 1.0)
        doubt = weights[track] * (1.0 - weights[track])
        information = plus_matrix(information, outer(alone.slope), -doubt)
    covariance, regular = inverse(information)
    return Fit(fit.position, covariance, fit.chi2, fit.status) if regular else fit
