"""Where a fit starts when nothing is known: the crossing of two tracks that most others pass.

Tracks are picked by their dip angles, so neither their order nor a rotation about z matters.
"""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.vectors import Vector, moved
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import Helix, approach, closest_point, track_chi2
from billfish_processors.vertexing.fit import Fit, FitStatus, Prior, fit_step
from billfish_processors.vertexing.fitters.scheme import constrains, prior_at

#: A track's vote for a point is 1 / (1 + χ² / this), and a pair beyond it may meet elsewhere.
_CHI2_SCALE = 9.0
#: Pairs and voters of the first search, and of a second if that finds no more than a pair.
_EFFORTS = (7, 32)
#: The search ends at a point with the votes of half the voters, and at least this many.
_MORE_THAN_A_PAIR = 2.5


def crossing_starts(helices: np.ndarray, offsets: np.ndarray, priors: np.ndarray) -> np.ndarray:
    starts, room = np.empty((len(priors), 3)), np.diff(offsets).max(initial=0)
    _crossing_starts(helices, offsets, priors, np.empty(room), np.ones(room), starts)
    return starts


@kernel
def _crossing_starts(
    helices: np.ndarray,
    offsets: np.ndarray,
    priors: np.ndarray,
    dips: np.ndarray,
    ones: np.ndarray,
    starts: np.ndarray,
) -> None:
    members, room = np.empty(len(dips), np.int64), np.empty(_EFFORTS[1] + 2, np.int64)
    for group in range(len(starts)):
        tracks = helices[offsets[group] : offsets[group + 1]]
        order_by_dip(tracks, members, dips)
        count, prior = len(tracks), prior_at(priors, group)
        for effort in _EFFORTS:
            start, votes = crossing_start(tracks, members, count, prior, ones, room[: effort + 2])
            if votes > _MORE_THAN_A_PAIR or count * (count - 1) // 2 <= effort:
                break
        starts[group, 0], starts[group, 1], starts[group, 2] = start


@kernel
def order_by_dip(tracks: np.ndarray, members: np.ndarray, dips: np.ndarray) -> None:
    for track in range(len(tracks)):
        # The curvature breaks ties, as among tracks that all lie in one plane.
        dips[track] = tracks[track].tan_lambda + tracks[track].omega
    # Counting needs no branches, and is several times as fast as sorting.
    for track in range(len(tracks)):
        rank, dip = 0, dips[track]
        for other in range(len(tracks)):
            rank += (dips[other] < dip) | ((dips[other] == dip) & (other < track))
        members[rank] = track


@kernel
def crossing_start(
    tracks: np.ndarray,
    members: np.ndarray,
    count: int,
    prior: Prior,
    ones: np.ndarray,
    room: np.ndarray,
) -> tuple[Vector, float]:
    """The start for members[:count], which are ordered by dip, and its votes.

    Up to len(room) - 2 pairs are tried, and as many tracks vote.
    """
    pair, panel, effort = room[:2], room[2:], len(room) - 2
    size, best, most = min(count, effort), prior.position, 0.0
    for seat in range(size):
        panel[seat] = members[(2 * seat + 1) * count // (2 * size)]
    pairs, singles = min(size * (size - 1) // 2, effort), size if constrains(prior) else 0
    for trial in range(pairs + singles):
        # Pairs far apart in dip come first, since they cross most clearly.
        seat, gap = (trial, 0) if trial < singles else _seats(trial - singles, size)
        pair[0], pair[1] = panel[seat], panel[(seat + gap) % size]
        first, second, used = tracks[pair[0]], tracks[pair[1]], 2 if gap else 1
        point = crossing(first, second)[0] if gap else closest_point(first, prior.position)[0]
        fit = fit_step(tracks, pair, ones, used, point if gap else prior.position, prior)
        if gap and pairs < effort and not fit.chi2 < _CHI2_SCALE:
            # Among few pairs, none may be lost for being taken at the wrong crossing.
            other = fit_step(tracks, pair, ones, used, _mirror(first, second, point), prior)
            if _chi2(other) < _chi2(fit):
                fit = other
        if fit.status != FitStatus.SINGULAR:
            point = fit.position
        votes = 0.0
        for voter in range(size):
            votes += _CHI2_SCALE / (_CHI2_SCALE + track_chi2(tracks[panel[voter]], point))
        if votes > most:
            best, most = point, votes
            if votes > max(0.5 * size, _MORE_THAN_A_PAIR):
                break
    return best, most


@kernel
def _seats(trial: int, size: int) -> tuple[int, int]:
    """The first seat of pair number `trial`, and how many seats on the second is."""
    # In a round of even size, the pairs of opposite seats would all come up twice.
    index = trial + (size // 2 if size % 2 == 0 else 0)
    return index % size, size // 2 - index // size


@kernel
def _chi2(fit: Fit) -> float:
    return math.inf if fit.status == FitStatus.SINGULAR else fit.chi2


@kernel
def _mirror(first: Helix, second: Helix, point: Vector) -> Vector:
    """Where two circles that cross at `point` cross again, on the more curved of the helices."""
    if abs(first.omega) < abs(second.omega):
        first, second = second, first
    one, two = approach(first, point), approach(second, point)
    # Their common chord runs along this vector.
    x = second.omega * one.cos_phi - first.omega * two.cos_phi
    y = second.omega * one.sin_phi - first.omega * two.sin_phi
    reach = 2.0 * (x * one.sin_phi - y * one.cos_phi) / (first.omega * (x * x + y * y))
    return closest_point(first, moved(point, (x, y, 0.0), reach))[0]
