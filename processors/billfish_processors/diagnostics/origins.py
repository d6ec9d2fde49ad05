"""Where each track truly comes from."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.variables.matching import best_matches
from billfish_processors.flavour.truth import heavy_quark

#: True points closer than this are one, mm.
_SAME_POINT = 0.001
_TAU, _NEUTRAL_PION = 15, 111
#: No real ancestry is longer; this ends the walk in a record whose links form a loop.
_MAX_GENERATIONS = 200


class Origin(IntEnum):
    PRIMARY = 0
    #: The decay of a b hadron.
    B = 1
    #: The decay of a c hadron or a tau, prompt or itself from a b hadron.
    D = 2
    #: The decay of a strange or light particle, a conversion or an interaction in material.
    OTHER = 3
    #: No true particle is linked.
    UNMATCHED = 4


class TrackOrigins(NamedTuple):
    kind: np.ndarray
    #: The row of the true particle that flew to the track's start, or -1.
    parent: np.ndarray
    #: That start, mm; NaN if unmatched.
    point: np.ndarray


def track_origins(tracks: bf.Collection, truth_links: bf.Collection) -> TrackOrigins:
    match = best_matches(tracks, truth_links)
    kind, parent = np.full(len(tracks), int(Origin.UNMATCHED)), np.full(len(tracks), -1)
    point, matched = np.full((len(tracks), 3), np.nan), np.flatnonzero(match.rows >= 0)
    if len(matched):
        truth = match.target
        point[matched] = truth["vertex"].take(match.rows[matched], axis=0)
        parent[matched] = _flying_ancestors(truth, match.rows[matched])
        pdg = truth["pdg"][parent[matched]]
        quark = heavy_quark(pdg)
        kind[matched] = np.select(
            [parent[matched] < 0, quark == 5, (quark == 4) | (abs(pdg) == _TAU)],
            [Origin.PRIMARY, Origin.B, Origin.D],
            Origin.OTHER,
        )
    return TrackOrigins(kind, parent, point)


def _flying_ancestors(truth: bf.Collection, rows: np.ndarray) -> np.ndarray:
    """Each particle's nearest ancestor that was born somewhere else, or -1."""
    parents = truth.link("parents").nth(0)
    parent = parents.redirected(truth, truth.rows_of(parents.target)).rows
    ancestor, climbing = rows.copy(), np.arange(len(rows))
    for _ in range(_MAX_GENERATIONS):
        child = ancestor[climbing]
        above = ancestor[climbing] = parent[child]
        x, y, z = (truth["vertex"].take(child, axis=0) - truth["vertex"].take(above, axis=0)).T
        flight = np.sqrt(x * x + y * y + z * z)
        # A fast π⁰ flies a few µm, but its Dalitz pair belongs to the vertex that made it.
        stays = (flight < _SAME_POINT) | (truth["pdg"][above] == _NEUTRAL_PION)
        climbing = climbing[stays & (above >= 0)]
        if not len(climbing):
            break
    ancestor[climbing] = -1
    return ancestor
