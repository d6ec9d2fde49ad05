"""Tracks that are linearised once, and then serve while the vertex stays near.

A row of `lines` is a track's `Parabola` about a point called the anchor.
"""

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import (
    Vector,
    difference,
    dot,
    inverse,
    moved,
    outer,
    plus_matrix,
)
from billfish_processors.tracks.helix import tube
from billfish_processors.vertexing.fit import FLAT, Fit, Parabola, Prior, plus_tube, prior_parabola
from billfish_processors.vertexing.parabolas import plus_parabola, shifted

LINE_WIDTH = 10
#: How far in mm lines serve, while the weights are still rough and for the final answer. Over the
#: latter a 100 MeV track bends by 0.2 µm, and a track's errors change by about 1%.
ROUGH_RANGE, FINE_RANGE = 1.0, 0.2


@kernel
def linearise(
    tracks: np.ndarray, members: np.ndarray, count: int, anchor: Vector, lines: np.ndarray
) -> None:
    """Fill lines[i] from tracks[i], for each i in members[:count]."""
    for place in range(count):
        i = members[place]
        lines[i, 0], slope, weight = plus_tube(FLAT, tube(tracks[i], anchor), 1.0)
        lines[i, 1], lines[i, 2], lines[i, 3] = slope
        lines[i, 4], lines[i, 5], lines[i, 6], lines[i, 7], lines[i, 8], lines[i, 9] = weight


@inline_kernel
def out_of_range(offset: Vector, reach: float) -> bool:
    """Whether lines have to be made anew. A move along z leaves them exact."""
    return not offset[0] ** 2 + offset[1] ** 2 < reach * reach


@inline_kernel
def _line(lines: np.ndarray, i: int) -> Parabola:
    weight = (lines[i, 4], lines[i, 5], lines[i, 6], lines[i, 7], lines[i, 8], lines[i, 9])
    return Parabola(lines[i, 0], (lines[i, 1], lines[i, 2], lines[i, 3]), weight)


@kernel
def line_chi2s(
    lines: np.ndarray, members: np.ndarray, count: int, offset: Vector, chi2: np.ndarray
) -> None:
    """Each member's χ² at this offset from the anchor."""
    xx, yx, yy, zx, zy, zz = outer(offset)
    for place in range(count):
        base, slope, w = _line(lines, members[place])
        mixed = dot(slope, offset) + dot((w[1], w[3], w[4]), (yx, zx, zy))
        chi2[members[place]] = abs(base + dot((w[0], w[2], w[5]), (xx, yy, zz)) + 2.0 * mixed)


@kernel
def weighted_sum(
    lines: np.ndarray,
    members: np.ndarray,
    count: int,
    weights: np.ndarray,
    anchor: Vector,
    point: Vector,
    prior: Prior,
) -> Parabola:
    """The weighted χ² of the members, with the prior's, about `point`."""
    chi2, slope, weight = FLAT
    for place in range(count):
        line, share = _line(lines, members[place]), weights[members[place]]
        chi2, slope = chi2 + share * line.chi2, moved(slope, line.slope, share)
        weight = plus_matrix(weight, line.weight, share)
    total = shifted(Parabola(chi2, slope, weight), difference(point, anchor))
    return plus_parabola(total, prior_parabola(prior, point))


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
        line, weight = _line(lines, members[place]), weights[members[place]]
        gradient = shifted(line, offset).slope
        information = plus_matrix(information, outer(gradient), weight * (weight - 1.0))
    covariance, regular = inverse(information)
    return Fit(fit.position, covariance, fit.chi2, fit.status) if regular else fit
