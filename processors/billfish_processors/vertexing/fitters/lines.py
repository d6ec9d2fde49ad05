"""Tracks that are linearised once, and then serve while the vertex stays near."""

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import Vector, difference, inverse, outer, plus_matrix
from billfish_processors.tracks.helix import Tube, tube
from billfish_processors.vertexing.fit import FLAT, LINEAR_RANGE, Fit, plus_tube

#: A row of `lines` is a `Tube` less its constants: the slopes along z are always 0 and 1.
LINE_WIDTH = 8


@kernel
def linearise(
    tracks: np.ndarray, members: np.ndarray, count: int, anchor: Vector, lines: np.ndarray
) -> None:
    """lines[i] becomes the tube of tracks[i] at `anchor`, for each i in members[:count]."""
    for place in range(count):
        i = members[place]
        near = tube(tracks[i], anchor)
        lines[i, 0], lines[i, 1] = near.residual1, near.weight1
        lines[i, 2], lines[i, 3] = near.slope1[0], near.slope1[1]
        lines[i, 4], lines[i, 5] = near.residual2, near.weight2
        lines[i, 6], lines[i, 7] = near.slope2[0], near.slope2[1]


@inline_kernel
def out_of_range(offset: Vector) -> bool:
    """Whether lines have to be made anew. A move along z leaves them exact."""
    return not offset[0] ** 2 + offset[1] ** 2 < LINEAR_RANGE**2


@inline_kernel
def line_at(lines: np.ndarray, i: int, offset: Vector) -> Tube:
    """Track i at this offset from the anchor."""
    x, y, z = offset
    return Tube(
        lines[i, 0] + lines[i, 2] * x + lines[i, 3] * y,
        lines[i, 1],
        (lines[i, 2], lines[i, 3], 0.0),
        lines[i, 4] + lines[i, 6] * x + lines[i, 7] * y + z,
        lines[i, 5],
        (lines[i, 6], lines[i, 7], 1.0),
    )


@kernel
def with_assignment_errors(
    fit: Fit,
    lines: np.ndarray,
    anchor: Vector,
    members: np.ndarray,
    count: int,
    weights: np.ndarray,
) -> Fit:
    """Widen the errors for the tracks that may or may not belong.

    The weights are a mixture's probabilities, so the true curvature of its likelihood is the fit's
    less w (1 - w) g gᵀ for each track of gradient g (Louis, J. R. Stat. Soc. B 44 (1982) 226).
    """
    information, offset = inverse(fit.covariance)[0], difference(fit.position, anchor)
    for place in range(count):
        track = members[place]
        alone = plus_tube(FLAT, line_at(lines, track, offset), 1.0)
        doubt = weights[track] * (1.0 - weights[track])
        information = plus_matrix(information, outer(alone.slope), -doubt)
    covariance, regular = inverse(information)
    return Fit(fit.position, covariance, fit.chi2, fit.status) if regular else fit
