"""Where each track truly comes from."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.variables.matching import best_matches
from billfish_processors.flavour.quark_content import heavy_quark

_TAU = 15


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
    from billfish_processors.diagnostics.ancestry import flying_ancestors

    match = best_matches(tracks, truth_links)
    kind, parent = np.full(len(tracks), int(Origin.UNMATCHED)), np.full(len(tracks), -1)
    matched = (match.rows >= 0).nonzero()[0]
    # Without a match the target may have no type, and a rehearsal must still reach the kernel.
    truth = match.target if len(matched) else bf.Collection.absent(bf.MCParticle, 0)
    if len(truth):
        point = truth["vertex"].take(match.rows, axis=0)
        point[match.rows < 0] = np.nan
    else:
        point = np.full((len(tracks), 3), np.nan)
    parent[matched] = flown = flying_ancestors(truth, match.rows[matched])
    pdg = truth["pdg"][flown]
    quark = heavy_quark(pdg)
    kind[matched] = np.select(
        [flown < 0, quark == 5, (quark == 4) | (abs(pdg) == _TAU)],
        [Origin.PRIMARY, Origin.B, Origin.D],
        Origin.OTHER,
    )
    return TrackOrigins(kind, parent, point)
