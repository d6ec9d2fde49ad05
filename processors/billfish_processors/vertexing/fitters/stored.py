"""An event's fitted vertices as a collection of the store."""

import numpy as np

import billfish as bf
from billfish_processors.tracks.packing import TrackGroups
from billfish_processors.vertexing.fitters.momenta import momentum_columns
from billfish_processors.vertexing.fitters.outcome import Fitted
from billfish_processors.vertexing.table import membership_link, vertex_collection


def fitted_collection(
    fitted: Fitted, offsets: np.ndarray, tracks: bf.Collection, usable: TrackGroups, *, refit: bool
) -> bf.Collection:
    """Each vertex links to the tracks that belong to it. An event's first is its primary."""
    owner, total = fitted.members(), len(fitted.vertices)
    link = membership_link(tracks, usable.rows, owner, total, fitted.weights)
    refitted = np.full(total, refit)
    columns = momentum_columns(usable.helices, owner, fitted.weights, fitted.vertices, refitted)
    is_first = np.zeros(total + 1, bool)
    is_first[offsets] = True
    first = {"is_primary": is_first[:-1]}
    return vertex_collection(fitted.vertices, offsets, {"tracks": link}, {**columns, **first})
