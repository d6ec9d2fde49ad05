"""Groups of toy tracks as the array API takes them."""

from typing import get_args

import numpy as np
from support.toy_decays import COVARIANCE, PACKED, perigee

from billfish_processors.vertexing import fit_vertices
from billfish_processors.vertexing.fitters.options import Fitter

FITTERS = get_args(Fitter)


def measured(groups, random=None, field=3.5):
    """Parameters and covariances from equally long lists of (point, momentum, charge)."""
    tracks = np.array([[perigee(*track, field) for track in group] for group in groups])
    if random is not None:
        tracks += random.normal(size=tracks.shape) @ np.linalg.cholesky(COVARIANCE).T
    return tracks, np.tile(PACKED, (*tracks.shape[:2], 1))


def fit_with(fitter, tracks, covariance, **more):
    """`fit_vertices` with any fitter. multi_vertex starts where the adaptive fit ends."""
    if fitter == "multi_vertex":
        first = fit_vertices(tracks, covariance, **more).position
        more["starts"] = np.nan_to_num(first)[:, None]
    return fit_vertices(tracks, covariance, fitter=fitter, **more)


def pulls(values, truth, covariance):
    return (values - truth) / np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1))
