"""From the network's probabilities to fitted vertices."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability, sort_by_falling
from billfish_processors.maths.vectors import (
    IDENTITY,
    ZERO_MATRIX,
    Vector,
    difference,
    dot,
    moved,
    outer,
    plus_matrix,
    unit,
)
from billfish_processors.vertexing.decay_chain.features import Graphs, jet_axis
from billfish_processors.vertexing.fit import (
    NO_PRIOR,
    Fit,
    FitStatus,
    Prior,
    fit_vertex,
    worst_member,
)
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import (
    add_groups,
    add_secondary,
    list_members,
)
from billfish_processors.vertexing.table import position_of

#: The order of a b or c hadron's flight, mm. It decides only where a track runs along the line.
_USUAL_FLIGHT = 1.5
#: A group counts as heavy if one of its tracks more likely is than not.
_HEAVY = 0.5


class ChainSettings(NamedTuple):
    min_link: float
    max_track_chi2: float
    merge_probability: float
    min_vertex_probability: float
    min_significance: float
    min_single_probability: float
    spread_about_axis: float
    spread_about_vertex: float


class Evidence(NamedTuple):
    #: The chance that each track is from a heavy decay, and that each pair is from the same one.
    heavy: np.ndarray
    same_decay: np.ndarray
    #: The rows of the pairs, by jet and then by falling `same_decay`.
    order: np.ndarray


class _Groups(NamedTuple):
    """Track i of a jet is in group label[i]. The other arrays have a row for each group."""

    label: np.ndarray
    sizes: np.ndarray
    points: np.ndarray
    chi2: np.ndarray
    #: The highest chance among its tracks of being from a heavy decay.
    surest: np.ndarray


@kernel
def assemble_vertices(
    jets: Jets, graphs: Graphs, evidence: Evidence, settings: ChainSettings, found: Found
) -> None:
    for jet in range(len(jets.primaries)):
        start, stop = jets.offsets[jet], jets.offsets[jet + 1]
        found.offsets[jet + 1] = found.offsets[jet]
        groups = _join_tracks(jets, jet, graphs, evidence, settings)
        _merge_unresolved(jets.helices[start:stop], settings, groups)
        group, points = groups.label, groups.points
        for track in range(len(group)):
            if groups.surest[group[track]] < settings.min_vertex_probability:
                group[track] = -1
        add_groups(jets, jet, group, points, settings.min_significance, found)
        line, spread = _flight_line(jets, jet, settings, found)
        for track in range(start, stop):
            if found.owner[track] < 0 and evidence.heavy[track] > settings.min_single_probability:
                _add_single(jets, jet, track - start, line, spread, settings, found)


@kernel
def _join_tracks(
    jets: Jets, jet: int, graphs: Graphs, evidence: Evidence, settings: ChainSettings
) -> _Groups:
    """Start from a group for each track. The likeliest pair joins its two groups first."""
    start, stop = jets.offsets[jet], jets.offsets[jet + 1]
    tracks, size = jets.helices[start:stop], stop - start
    rows = evidence.order[graphs.offsets[jet] : graphs.offsets[jet + 1]]
    heavy = evidence.heavy[start:stop].copy()
    groups = _Groups(
        np.arange(size), np.ones(size, np.int64), np.zeros((size, 3)), np.zeros(size), heavy
    )
    # Between two groups: by how much their pairs exceed min_link in all.
    surplus = np.zeros((size, size))
    for row in rows:
        one, other = graphs.pairs[row].first, graphs.pairs[row].second
        surplus[one, other] = surplus[other, one] = evidence.same_decay[row] - settings.min_link
    for row in rows:
        pair = graphs.pairs[row]
        one, other = groups.label[pair.first], groups.label[pair.second]
        if one == other or not surplus[one, other] > 0.0:
            continue
        fit, fits = _joint_fit(tracks, groups, one, other, (pair.x, pair.y, pair.z), settings)
        if not fits:
            surplus[one, other] = surplus[other, one] = -np.inf
            continue
        _unite(groups, one, other, fit)
        for third in range(size):
            surplus[one, third] = surplus[third, one] = surplus[one, third] + surplus[other, third]
    return groups


@kernel
def _merge_unresolved(tracks: np.ndarray, settings: ChainSettings, groups: _Groups) -> None:
    """Merge heavy groups that fit one point, whatever the network makes of their kinematics."""
    order, count = np.empty(len(tracks), np.int64), 0
    for group in range(len(tracks)):
        if groups.sizes[group] and groups.surest[group] > _HEAVY:
            order[count] = group
            count += 1
    sort_by_falling(order, count, groups.sizes + 0.5 * groups.surest)
    for place in range(count):
        one = order[place]
        # Two lone tracks of a chain nearly always cross somewhere, which proves nothing.
        for other in order[place + 1 : count if groups.sizes[one] > 1 else 0]:
            if not groups.sizes[other]:
                continue
            start = (groups.points[one, 0], groups.points[one, 1], groups.points[one, 2])
            fit, fits = _joint_fit(tracks, groups, one, other, start, settings)
            rise, ndf = (
                fit.chi2 - groups.chi2[one] - groups.chi2[other],
                min(groups.sizes[other], 2) + 1,
            )
            if fits and chi2_probability(rise, ndf) > settings.merge_probability:
                _unite(groups, one, other, fit)


@kernel
def _joint_fit(
    tracks: np.ndarray,
    groups: _Groups,
    one: int,
    other: int,
    start: Vector,
    settings: ChainSettings,
) -> tuple[Fit, bool]:
    """The fit of two groups' tracks, and whether all of them pass through it."""
    members = np.empty(len(tracks), np.int64)
    count = list_members(groups.label, one, members)
    count += list_members(groups.label, other, members[count:])
    fit = fit_vertex(tracks, members, np.ones(len(tracks)), count, start, NO_PRIOR)
    worst = worst_member(tracks, members, count, fit.position)[1]
    return fit, fit.status == FitStatus.OK and worst <= settings.max_track_chi2


@kernel
def _unite(groups: _Groups, one: int, other: int, fit: Fit) -> None:
    for track in range(len(groups.label)):
        if groups.label[track] == other:
            groups.label[track] = one
    groups.points[one, 0], groups.points[one, 1], groups.points[one, 2] = fit.position
    groups.sizes[one], groups.sizes[other] = groups.sizes[one] + groups.sizes[other], 0
    groups.chi2[one], groups.surest[one] = fit.chi2, max(groups.surest[one], groups.surest[other])


@kernel
def _flight_line(
    jets: Jets, jet: int, settings: ChainSettings, found: Found
) -> tuple[Vector, float]:
    """The direction of the jet's nearest vertex, or else its axis, and the spread about it, rad."""
    if found.offsets[jet + 1] == found.offsets[jet]:
        return jet_axis(jets, jet), settings.spread_about_axis
    vertex = found.vertices[found.offsets[jet]]
    flight = difference(position_of(vertex), position_of(jets.primaries[jet]))
    return unit(flight), settings.spread_about_vertex


@kernel
def _add_single(
    jets: Jets,
    jet: int,
    track: int,
    line: Vector,
    spread: float,
    settings: ChainSettings,
    found: Found,
) -> None:
    """Fit one track with a line from the IP, if it crosses that downstream."""
    tracks, ip = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]], jets.primaries[jet]
    members, weights = np.full(1, track), np.ones(len(tracks))
    reach = _USUAL_FLIGHT
    # The line's width grows with the flight, which the first fit finds.
    for _ in range(2):
        across, along = (spread * reach) ** -2, (3.0 * reach) ** -2
        weight = plus_matrix(ZERO_MATRIX, IDENTITY, across)
        prior = Prior(
            moved(position_of(ip), line, _USUAL_FLIGHT),
            plus_matrix(weight, outer(line), along - across),
        )
        fit = fit_vertex(tracks, members, weights, len(members), prior.position, prior)
        flight = dot(difference(fit.position, position_of(ip)), line)
        reach = math.hypot(flight, _USUAL_FLIGHT)
    if fit.status == FitStatus.OK and flight > 0.0 and fit.chi2 < settings.max_track_chi2:
        add_secondary(jets, jet, fit, 1.0, members, len(members), found)
