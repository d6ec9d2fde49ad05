"""Toy jets as arrays of helices, and their vertices through the array API."""

import numpy as np
from support.toy_decays import COVARIANCE, PACKED, perigee, spray

from billfish_processors.vertexing import find_vertices

AXIS = np.array([0.6, 0.64, 0.48])
IP = {"position": (0.0, 0.0, 0.0), "size": (0.003, 0.003, 0.003)}


def smeared(random, tracks):
    """Measured helices of (point, momentum, charge)."""
    exact = np.array([perigee(*track) for track in tracks])
    return exact + random.normal(size=exact.shape) @ np.linalg.cholesky(COVARIANCE).T


def chain(random, *decays, prompt=4, axis=AXIS):
    """Prompt tracks, and then those of each (point, number of tracks)."""
    sources = [((0, 0, 0), prompt), *decays]
    return smeared(random, [t for point, size in sources for t in spray(random, point, axis, size)])


def found_in(jets, finder, **arguments):
    covariances = [np.tile(PACKED, (len(jet), 1)) for jet in jets]
    defaults = {"magnetic_field": 3.5, "primary_vertex": IP}
    return find_vertices(jets, covariances, finder=finder, **defaults | arguments)
