"""The adaptive vertex reconstructor: fit, set the vertex's tracks aside, and fit the rest."""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish.store.jagged import keep_items, list_indices
from billfish_processors.tracks.helix import track_chi2
from billfish_processors.vertexing.fit import FitStatus
from billfish_processors.vertexing.fitters.lines import LINE_WIDTH
from billfish_processors.vertexing.fitters.multi_vertex import fit_competing
from billfish_processors.vertexing.fitters.outcome import (
    Fitted,
    conclude,
    nothing_fitted,
    positions,
)
from billfish_processors.vertexing.fitters.reweighted import reweighted_fit
from billfish_processors.vertexing.fitters.scheme import MEMBER_WEIGHT, Scheme, prior_at
from billfish_processors.vertexing.fitters.start import crossing_start, order_by_dip
from billfish_processors.vertexing.table import position_of, tracks_by_owner

#: Pairs tried for each start. A vertex among many others has few of the tracks.
_EFFORT = 48
#: A fit that keeps no track still rids the search of those that weigh more than this in it.
_TRACE_WEIGHT = 1e-5
#: A vertex is a splinter of a larger one if more than this share of its tracks fit that too.
_MAX_SHARED = 0.65


class Rounds(NamedTuple):
    """How some of the fits are made: the first of each group, or all the later ones."""

    scheme: Scheme
    #: A row of `prior_rows` for each group.
    priors: np.ndarray


def reconstruct(
    helices: np.ndarray, offsets: np.ndarray, rounds: Rounds, primary: Rounds | None = None
) -> tuple[Fitted, np.ndarray]:
    """Each group's vertices of two tracks or more, as they are found, and their offsets.

    With `primary`, a first fit at its prior takes away the tracks of the collision point.
    """
    fitted, found = nothing_fitted(len(helices) // 2 + 1, len(helices)), np.zeros_like(offsets)
    _reconstruct(helices, offsets, rounds, primary or rounds, primary is not None, fitted, found)
    total = found[-1]
    return fitted._replace(vertices=fitted.vertices[:total], status=fitted.status[:total]), found


def reconstruct_collisions(
    helices: np.ndarray, offsets: np.ndarray, rounds: Rounds
) -> tuple[Fitted, np.ndarray]:
    """All the vertices of each event, by falling sum of pT², and their offsets.

    The first vertices found take tracks from their neighbours, so in the end all compete anew.
    """
    fitted, found = reconstruct(helices, offsets, rounds)
    starts, first_sizes = positions(fitted.vertices), _sizes(fitted)
    cold = rounds.scheme._replace(temperature=1.0)
    while True:
        fitted = fit_competing(helices, offsets, starts, found, rounds.priors, cold)
        keep = ~_superfluous(helices, fitted, found, first_sizes, cold.chi2_cut)
        if keep.all():
            break
        starts, first_sizes, found = starts[keep], first_sizes[keep], keep_items(found, keep)
    hardness = np.bincount(fitted.members() + 1, np.nan_to_num(helices["pt"]) ** 2, len(keep) + 1)
    return chosen_vertices(fitted, np.lexsort((-hardness[1:], list_indices(found)))), found


def chosen_vertices(fitted: Fitted, rows: np.ndarray) -> Fitted:
    new_row = np.full(len(fitted.vertices) + 1, -1)
    new_row[rows] = np.arange(len(rows))
    owner = new_row[fitted.owner]
    return Fitted(fitted.vertices[rows], fitted.status[rows], owner, fitted.weights * (owner >= 0))


def _sizes(fitted: Fitted) -> np.ndarray:
    return np.bincount(fitted.members() + 1, minlength=len(fitted.vertices) + 1)[1:]


def _superfluous(
    helices: np.ndarray, fitted: Fitted, found: np.ndarray, first_sizes: np.ndarray, cut: float
) -> np.ndarray:
    """The vertices that are left without two tracks, or that split a larger one."""
    event, starved = list_indices(found), _sizes(fitted) < 2
    # Two vertices on one spot starve each other, so only the smallest go at a time.
    smallest = np.full(len(found), len(helices))
    np.minimum.at(smallest, event[starved], first_sizes[starved])
    drop = starved & (first_sizes == smallest[event])
    order, offsets = tracks_by_owner(fitted.members(), len(event))
    _mark_splinters(helices[order], offsets, fitted.vertices, found, first_sizes, cut, drop)
    return drop


@kernel
def _mark_splinters(
    helices: np.ndarray,
    offsets: np.ndarray,
    vertices: np.ndarray,
    found: np.ndarray,
    sizes: np.ndarray,
    cut: float,
    drop: np.ndarray,
) -> None:
    """Mark the vertices whose tracks mostly fit a larger one as well."""
    for event in range(len(found) - 1):
        for row in range(found[event], found[event + 1]):
            for other in range(found[event], found[event + 1]):
                if (sizes[other], row) > (sizes[row], other) and not drop[other]:
                    shared, point = 0, position_of(vertices[other])
                    for track in range(offsets[row], offsets[row + 1]):
                        shared += track_chi2(helices[track], point) < cut
                    drop[row] |= shared > _MAX_SHARED * (offsets[row + 1] - offsets[row])


@kernel
def _reconstruct(
    helices: np.ndarray,
    offsets: np.ndarray,
    rounds: Rounds,
    primary: Rounds,
    has_primary: bool,
    fitted: Fitted,
    found: np.ndarray,
) -> None:
    room, ones, row = np.empty(_EFFORT + 2, np.int64), np.ones(len(helices)), 0
    for group in range(len(offsets) - 1):
        first, stop = offsets[group], offsets[group + 1]
        tracks, owner = helices[first:stop], fitted.owner[first:stop]
        weights, count, at_primary = fitted.weights[first:stop], stop - first, has_primary
        members, lines = np.empty(count, np.int64), np.empty((count, LINE_WIDTH))
        order_by_dip(tracks, members, weights)
        while count >= 2:
            now = primary if at_primary else rounds
            prior = prior_at(now.priors, group)
            start = prior.position
            if not at_primary:
                start = crossing_start(tracks, members, count, prior, ones, room)[0]
            fit = reweighted_fit(tracks, members, count, start, prior, now.scheme, lines, weights)
            status = conclude(fitted.vertices[row], fit, prior, members, count, weights)
            left = _set_aside(members, count, weights, MEMBER_WEIGHT)
            if status == FitStatus.OK.value and count - left >= 2 and not at_primary:
                for place in range(left, count):
                    owner[members[place]] = row
                row += 1
            if left == count and not at_primary:
                left = _set_aside(members, count, weights, _TRACE_WEIGHT)
                if left == count:
                    break
            count, at_primary = left, False
        for track in range(len(tracks)):
            weights[track] = weights[track] if owner[track] >= 0 else 0.0
        found[group + 1] = row


@kernel
def _set_aside(members: np.ndarray, count: int, weights: np.ndarray, limit: float) -> int:
    """Move the tracks above a weight behind the others, which keep their order; count those."""
    left = 0
    for place in range(count):
        if not weights[members[place]] > limit:
            members[left], members[place] = members[place], members[left]
            left += 1
    return left
