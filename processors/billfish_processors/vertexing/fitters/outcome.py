"""What a fit of many vertices fills, and when a vertex counts as good."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability
from billfish_processors.vertexing.fit import Fit, FitStatus, Prior
from billfish_processors.vertexing.fitters.scheme import MEMBER_WEIGHT, constrains
from billfish_processors.vertexing.table import VERTEX, VertexRow

#: Parallel helices do cross somewhere, but with an error of more than this, in mm.
_LARGEST_ERROR = 50.0


class Fitted(NamedTuple):
    #: VERTEX records without masses, and NaN where `status` is not OK.
    vertices: np.ndarray
    status: np.ndarray
    #: For each helix, the row of its vertex or -1, and its weight there.
    owner: np.ndarray
    weights: np.ndarray

    def members(self) -> np.ndarray:
        """`owner`, but -1 for the tracks that were weighed down."""
        return np.where(self.weights > MEMBER_WEIGHT, self.owner, -1)


def nothing_fitted(vertices: int, tracks: int) -> Fitted:
    table, status = np.zeros(vertices, VERTEX), np.zeros(vertices, np.int64)
    return Fitted(table, status, np.full(tracks, -1), np.zeros(tracks))


def positions(vertices: np.ndarray) -> np.ndarray:
    return np.column_stack([vertices["x"], vertices["y"], vertices["z"]])


@kernel
def conclude(
    vertex: VertexRow, fit: Fit, prior: Prior, members: np.ndarray, count: int, weights: np.ndarray
) -> int:
    """Fill a row from the fit of members[:count], and give its final status."""
    belonging, ndf = 0, 0.0 if constrains(prior) else -3.0
    for place in range(count):
        ndf += 2.0 * weights[members[place]]
        belonging += weights[members[place]] > MEMBER_WEIGHT
    status, c = fit.status, fit.covariance
    if belonging < (1 if constrains(prior) else 2):
        status = FitStatus.TOO_FEW_TRACKS
    elif not (c[0] + c[2] + c[5] < _LARGEST_ERROR**2 and fit.chi2 < math.inf):
        status = FitStatus.SINGULAR
    # NaN, because a stale position would pass for a good one.
    good = status == FitStatus.OK
    flag, ndf = (0.0, max(ndf, 0.0)) if good else (math.nan, 0.0)
    vertex.x, vertex.y = fit.position[0] + flag, fit.position[1] + flag
    vertex.z, vertex.chi2, vertex.ndf = fit.position[2] + flag, fit.chi2 + flag, ndf
    for element in range(6):
        vertex.covariance[element] = c[element] + flag
    vertex.probability = chi2_probability(fit.chi2, int(ndf + 0.5)) + flag
    return status.value


@kernel
def claim(fitted: Fitted, row: int, start: int, stop: int) -> None:
    """Give the helices start:stop to a vertex, or if its fit failed, take their weights away."""
    for track in range(start, stop):
        if fitted.status[row] == FitStatus.OK.value:
            fitted.owner[track] = row
        else:
            fitted.weights[track] = 0.0
