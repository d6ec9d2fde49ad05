"""Where a particle is, seen from the beam spot: its fitted vertex, or its track's closest point."""

from functools import partial

import numpy as np

import billfish as bf
from billfish.variables.functions import add_functions
from billfish.variables.installed import install
from billfish.variables.scope import Scope
from billfish_processors.analysis.columns import candidate_column
from billfish_processors.analysis.variables.detector import own, through_own
from billfish_processors.analysis.variables.four_vectors import (
    cos_between,
    momenta,
    objects_of,
    of_events,
    on_laboratory,
    rows_or_nan,
    size,
)
from billfish_processors.upsilon.beams import SPOT_KEYS

#: Where each element of a symmetric 3×3 matrix is in its lower triangle.
_SQUARE = np.array([[0, 1, 3], [1, 2, 4], [3, 4, 5]])


def _spot(scope: Scope) -> np.ndarray:
    return of_events(scope, SPOT_KEYS)


def _vertex(particles: bf.Collection) -> np.ndarray:
    return candidate_column(particles, "vertex")


def _variance_along(particles: bf.Collection, directions: np.ndarray) -> np.ndarray:
    covariance = candidate_column(particles, "vertex_covariance")[:, _SQUARE]
    return np.einsum("ni,nij,nj->n", directions, covariance, directions)


def _displacement(scope: Scope) -> np.ndarray:
    objects, spot = objects_of(scope), _spot(scope)
    if not len(objects):
        return spot
    from billfish_processors.analysis.variables.closest_points import closest_points

    rows, helices = objects.remembered(_helices)
    if len(rows) == len(objects):
        return closest_points(helices, spot) - spot
    points = _vertex(objects)
    points[rows] = closest_points(helices, spot.take(rows, axis=0))
    return points - spot


def _helices(objects: bf.Collection) -> tuple[np.ndarray, np.ndarray]:
    """The rows that are or have a track, and its helix."""
    from billfish_processors.analysis.variables.closest_points import helices_of

    if issubclass(objects.type, bf.Track):
        rows = np.arange(len(objects))
        return rows, helices_of(objects, rows)
    track = own(objects, "tracks")
    rows = np.flatnonzero(track.rows >= 0)
    return rows, helices_of(track.target, track.rows[rows])


def _significance(scope: Scope) -> np.ndarray:
    offset = _vertex(objects_of(scope)) - _spot(scope)
    return size(offset) ** 2 / np.sqrt(_variance_along(objects_of(scope), offset))


def _direction(scope: Scope) -> np.ndarray:
    momentum = momenta(on_laboratory(scope))[:, :3]
    return momentum / size(momentum)[:, None]


def _flight_distance(scope: Scope) -> np.ndarray:
    return np.sum((_vertex(objects_of(scope)) - _spot(scope)) * _direction(scope), axis=1)


def _flight_distance_of_daughter(scope: Scope, i: int) -> np.ndarray:
    link = objects_of(scope).link("daughters").nth(i)
    flight = rows_or_nan(_vertex(link.target), link.rows) - _vertex(objects_of(scope))
    return np.sum(flight * rows_or_nan(_direction(scope.on(link.target)), link.rows), axis=1)


def _pointing(axes: int, scope: Scope) -> np.ndarray:
    return cos_between(_displacement(scope)[:, :axes], _direction(scope)[:, :axes])


def _track_probability(scope: Scope) -> np.ndarray:
    tracks = objects_of(scope)
    if not len(tracks):
        return np.empty(0)
    from scipy.special import chdtrc

    return np.where(tracks["ndf"] > 0, chdtrc(tracks["ndf"], tracks["chi2"]), np.nan)


install(
    bf.Particle,
    bf.Track,
    dx=lambda scope: _displacement(scope)[:, 0],
    dy=lambda scope: _displacement(scope)[:, 1],
    dz=lambda scope: _displacement(scope)[:, 2],
    dr=lambda scope: size(_displacement(scope)[:, :2]),
    distance=lambda scope: size(_displacement(scope)),
)
install(bf.Track, chiProb=_track_probability)
install(
    bf.Particle,
    chiProb=partial(through_own, "tracks", _track_probability),
    x=lambda scope: _vertex(objects_of(scope))[:, 0],
    y=lambda scope: _vertex(objects_of(scope))[:, 1],
    z=lambda scope: _vertex(objects_of(scope))[:, 2],
    significanceOfDistance=_significance,
    flightDistance=_flight_distance,
    flightDistanceErr=lambda scope: np.sqrt(_variance_along(objects_of(scope), _direction(scope))),
    cosAngleBetweenMomentumAndVertexVector=partial(_pointing, 3),
    cosAngleBetweenMomentumAndVertexVectorInXYPlane=partial(_pointing, 2),
)
add_functions("linked", flightDistanceOfDaughter=_flight_distance_of_daughter)
