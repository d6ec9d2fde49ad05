"""From a jet's groups of tracks to its rows of `Found`."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.vectors import (
    Vector,
    difference,
    length,
    length_over_error,
    plus_matrix,
)
from billfish_processors.vertexing.fit import (
    NO_PRIOR,
    Fit,
    FitStatus,
    Prior,
    fit_vertex,
    worst_member,
)
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of, store_fit

#: Collinear tracks cross by chance, with more than this error in mm. Hardly any decay has as much.
MAX_ERROR = 3.0


@kernel
def add_secondary(
    jets: Jets, jet: int, fit: Fit, ndf: float, members: np.ndarray, count: int, found: Found
) -> None:
    """Insert a vertex by its distance among those that the jet has so far.

    `members` count within the jet, and found.offsets[jet + 1] starts equal to found.offsets[jet].
    """
    start, stop, row = jets.offsets[jet], jets.offsets[jet + 1], found.offsets[jet + 1]
    ip, vertices, owner = position_of(jets.primaries[jet]), found.vertices, found.owner
    flight = length(difference(fit.position, ip))
    while (
        row > found.offsets[jet] and length(difference(position_of(vertices[row - 1]), ip)) > flight
    ):
        vertices[row] = vertices[row - 1]
        row -= 1
    for track in range(start, stop):
        owner[track] += owner[track] >= row
    for place in range(count):
        owner[start + members[place]] = row
    store_fit(vertices[row], fit, ndf, jets.helices[start:stop], members, count)
    found.offsets[jet + 1] += 1


@kernel
def add_groups(
    jets: Jets,
    jet: int,
    group: np.ndarray,
    points: np.ndarray,
    min_significance: float,
    found: Found,
) -> None:
    """Fit and add each group of two tracks or more whose flight has this significance.

    Track i is in group[i], or in none if that is -1. The fit of group g starts at points[g, :3].
    """
    tracks = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]]
    members, weights = np.empty(len(tracks), np.int64), np.ones(len(tracks))
    for track in range(len(tracks)):
        label = group[track]
        count = list_members(group, label, members) if label >= 0 else 0
        if count >= 2 and members[0] == track:
            start = (points[label, 0], points[label, 1], points[label, 2])
            fit = fit_vertex(tracks, members, weights, count, start, NO_PRIOR)
            significance = flight_significance(fit, jets.primaries[jet])
            if located(fit, MAX_ERROR) and significance >= min_significance:
                add_secondary(jets, jet, fit, 2.0 * count - 3.0, members, count, found)


@kernel
def trim(
    tracks: np.ndarray, members: np.ndarray, count: int, start: Vector, prior: Prior, cut: float
) -> int:
    """Move the worst track to the end of members[:count] until all fit; count those that do."""
    weights, point = np.ones(len(tracks)), start
    while count >= (1 if prior.weight[0] > 0.0 else 2):
        fit = fit_vertex(tracks, members, weights, count, point, prior)
        if fit.status == FitStatus.SINGULAR:
            break
        worst, chi2 = worst_member(tracks, members, count, fit.position)
        if chi2 <= cut:
            return count
        count, point = count - 1, fit.position
        members[worst], members[count] = members[count], members[worst]
    return 0


@kernel
def located(fit: Fit, max_error: float) -> bool:
    variance = fit.covariance[0] + fit.covariance[2] + fit.covariance[5]
    return fit.status == FitStatus.OK and variance < max_error**2


@kernel
def flight_significance(fit: Fit, ip: VertexRow) -> float:
    """The distance from the IP over its error."""
    flight = difference(fit.position, position_of(ip))
    return length_over_error(flight, plus_matrix(fit.covariance, covariance_of(ip), 1.0))


@kernel
def list_members(group: np.ndarray, label: int, members: np.ndarray) -> int:
    """List the tracks of one group in `members`, and count them."""
    count = 0
    for track in range(len(group)):
        if group[track] == label:
            members[count] = track
            count += 1
    return count


@kernel
def add_given_groups(
    jets: Jets, group: np.ndarray, points: np.ndarray, min_significance: float, found: Found
) -> None:
    """`add_groups` for every jet, with an entry of `group` for each helix."""
    for jet in range(len(jets.primaries)):
        found.offsets[jet + 1] = found.offsets[jet]
        mine = group[jets.offsets[jet] : jets.offsets[jet + 1]]
        add_groups(jets, jet, mine, points, min_significance, found)
