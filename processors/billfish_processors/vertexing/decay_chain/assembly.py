"""From the network's probabilities to fitted vertices."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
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
from billfish_processors.vertexing.fit import NO_PRIOR, FitStatus, Prior, fit_vertex, worst_member
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import (
    add_groups,
    add_secondary,
    list_members,
)
from billfish_processors.vertexing.table import position_of

#: The order of a b or c hadron's flight, mm. It decides only where a track runs along the line.
_USUAL_FLIGHT = 1.5


class ChainSettings(NamedTuple):
    min_link: float
    max_track_chi2: float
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


@kernel
def assemble_vertices(
    jets: Jets, graphs: Graphs, evidence: Evidence, settings: ChainSettings, found: Found
) -> None:
    for jet in range(len(jets.primaries)):
        start, stop = jets.offsets[jet], jets.offsets[jet + 1]
        found.offsets[jet + 1] = found.offsets[jet]
        group, points = _join_tracks(jets, jet, graphs, evidence, settings)
        surest = np.zeros(len(group))
        for track in range(len(group)):
            surest[group[track]] = max(surest[group[track]], evidence.heavy[start + track])
        for track in range(len(group)):
            if surest[group[track]] < settings.min_vertex_probability:
                group[track] = -1
        add_groups(jets, jet, group, points, settings.min_significance, found)
        line, spread = _flight_line(jets, jet, settings, found)
        for track in range(start, stop):
            if found.owner[track] < 0 and evidence.heavy[track] > settings.min_single_probability:
                _add_single(jets, jet, track - start, line, spread, settings, found)


@kernel
def _join_tracks(
    jets: Jets, jet: int, graphs: Graphs, evidence: Evidence, settings: ChainSettings
) -> tuple[np.ndarray, np.ndarray]:
    """Each track's group, and each group's point. The likeliest pair joins its groups first."""
    tracks = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]]
    size, rows = len(tracks), evidence.order[graphs.offsets[jet] : graphs.offsets[jet + 1]]
    group, points = np.arange(size), np.zeros((size, 3))
    # Between two groups: by how much their pairs exceed min_link in all.
    surplus = np.zeros((size, size))
    for row in rows:
        one, other = graphs.pairs[row].first, graphs.pairs[row].second
        surplus[one, other] = surplus[other, one] = evidence.same_decay[row] - settings.min_link
    members, weights = np.empty(size, np.int64), np.ones(size)
    for row in rows:
        pair = graphs.pairs[row]
        one, other = group[pair.first], group[pair.second]
        if one == other or not surplus[one, other] > 0.0:
            continue
        count = list_members(group, one, members)
        count += list_members(group, other, members[count:])
        fit = fit_vertex(tracks, members, weights, count, (pair.x, pair.y, pair.z), NO_PRIOR)
        worst = worst_member(tracks, members, count, fit.position)[1]
        if fit.status != FitStatus.OK or worst > settings.max_track_chi2:
            surplus[one, other] = surplus[other, one] = -np.inf
            continue
        points[one, 0], points[one, 1], points[one, 2] = fit.position
        for track in range(size):
            surplus[one, track] = surplus[track, one] = surplus[one, track] + surplus[other, track]
            if group[track] == other:
                group[track] = one
    return group, points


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
