"""ZVKIN's second stage: tracks that cross the ghost at the same place merge into vertices.

Track indices count within the jet. A candidate has the index of one of its tracks, and the IP's has
the index after the last track.
"""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability
from billfish_processors.maths.vectors import (
    IDENTITY,
    ZERO_MATRIX,
    ZERO_VECTOR,
    Symmetric,
    difference,
    dot,
    inverse,
    length,
    moved,
    plus_matrix,
    scaled,
    unit,
)
from billfish_processors.tracks.helix import closest_point, tube
from billfish_processors.vertexing.fit import (
    FLAT,
    NO_PRIOR,
    FitStatus,
    Parabola,
    Prior,
    fit_vertex,
    newton_step,
    plus_tube,
    prior_parabola,
)
from billfish_processors.vertexing.ghost import (
    Ghost,
    GhostSettings,
    cross,
    direction_weight,
    fit_ghost,
    ghost_prior,
    tangent_at,
)
from billfish_processors.vertexing.parabolas import plus_parabola, shifted
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import (
    MAX_ERROR,
    add_secondary,
    list_members,
    located,
)
from billfish_processors.vertexing.table import covariance_of, position_of


class MergeSettings(NamedTuple):
    min_probability: float
    max_merge_chi2: float
    min_ip_chi2: float
    min_lone_ip_chi2: float
    max_lone_miss: float
    max_lone_error: float


class Candidate(NamedTuple):
    """Linearised tracks, so that trying a union costs the same whatever its size."""

    size: int
    chi2: float
    #: Their χ² about the IP: linearised at their own vertex, and at the IP itself.
    own: Parabola
    at_ip: Parabola


@kernel
def find_vertices(jets: Jets, settings: GhostSettings, rules: MergeSettings, found: Found) -> None:
    for jet in range(len(jets.primaries)):
        found.offsets[jet + 1] = found.offsets[jet]
        tracks, ip = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]], jets.primaries[jet]
        ip_weight, regular = inverse(covariance_of(ip))
        axis = unit((jets.momenta[jet, 0], jets.momenta[jet, 1], jets.momenta[jet, 2]))
        if len(tracks) < 2 or not regular or not length(axis) > 0.5:
            continue
        flights, primary = np.empty(len(tracks)), Prior(position_of(ip), ip_weight)
        members, weights = np.empty(len(tracks), np.int64), np.ones(len(tracks))
        ghost = fit_ghost(tracks, ip, axis, settings, flights)
        group = _merge(tracks, primary, ghost, rules, flights)
        for label in range(len(tracks)):
            count = list_members(group, label, members)
            if not count:
                continue
            # Two tracks or more need no ghost, and their vertex is the one any finder would give.
            line, ndf = NO_PRIOR, 2 * count - 3
            if count == 1:
                spread = _true_spread(tracks, group, label, ghost, settings, flights)
                line, ndf = ghost_prior(ghost, spread), 1
            start = moved(ghost.origin, ghost.direction, flights[label])
            fit = fit_vertex(tracks, members, weights, count, start, line)
            flight = dot(difference(fit.position, ghost.origin), ghost.direction)
            if (
                located(fit, MAX_ERROR if count > 1 else rules.max_lone_error)
                and 0.0 < flight < settings.max_flight
                and chi2_probability(fit.chi2, ndf) > rules.min_probability
                and _displaced(tracks, members, count, primary, fit.chi2, rules)
            ):
                add_secondary(jets, jet, fit, float(ndf), members, count, found)


@kernel
def _merge(
    tracks: np.ndarray, primary: Prior, ghost: Ghost, rules: MergeSettings, flights: np.ndarray
) -> np.ndarray:
    """Join the most probable pair of candidates until none is left; give each track's candidate.

    flights[c] follows candidate c along the ghost.
    """
    ip, origin = len(tracks), ghost.origin
    line = prior_parabola(ghost_prior(ghost, ghost.spread), origin)
    group, chance = np.arange(ip), np.zeros((ip + 1, ip + 1))
    candidates = [Candidate(0, 0.0, FLAT, prior_parabola(primary, origin))] * (ip + 1)
    for track in range(ip - 1, -1, -1):
        candidates[track] = _candidate(tracks, group, track, ghost, line, flights[track])
        for other in range(track + 1, ip + 1):
            chance[track, other] = _chance(
                candidates[track], candidates[other], other == ip, line, rules
            )
    while True:
        gone, kept = _likeliest(chance)
        if not chance[gone, kept] > rules.min_probability:
            return group
        for track in range(ip):
            group[track] = kept if group[track] == gone else group[track]
        first, second = candidates[gone], candidates[kept]
        if kept == ip:
            both = plus_parabola(first.at_ip, second.at_ip)
            chi2 = newton_step(both, origin).chi2
            candidates[ip] = Candidate(first.size + second.size, chi2, FLAT, both)
        else:
            both = plus_parabola(line, plus_parabola(first.own, second.own))
            flights[kept] = dot(newton_step(both, ZERO_VECTOR).position, ghost.direction)
            candidates[kept] = _candidate(tracks, group, kept, ghost, line, flights[kept])
        for other in range(ip + 1):
            chance[min(gone, other), max(gone, other)] = 0.0
            if other != kept and (other == ip or group[other] == other):
                low, high = min(kept, other), max(kept, other)
                chance[low, high] = _chance(
                    candidates[low], candidates[high], high == ip, line, rules
                )


@kernel
def _candidate(
    tracks: np.ndarray, group: np.ndarray, label: int, ghost: Ghost, line: Parabola, flight: float
) -> Candidate:
    size, own, at_ip, step = 0, FLAT, FLAT, scaled(ghost.direction, flight)
    for track in range(len(tracks)):
        if group[track] == label:
            size += 1
            own = plus_tube(own, tube(tracks[track], moved(ghost.origin, step, 1.0)), 1.0)
            at_ip = plus_tube(at_ip, tube(tracks[track], ghost.origin), 1.0)
    own = shifted(own, scaled(step, -1.0))
    return Candidate(size, newton_step(plus_parabola(line, own), ZERO_VECTOR).chi2, own, at_ip)


@kernel
def _chance(
    first: Candidate, second: Candidate, with_ip: bool, line: Parabola, rules: MergeSettings
) -> float:
    """The χ² probability of two candidates as one: at the IP, or else on the ghost."""
    both, ndf = plus_parabola(first.at_ip, second.at_ip), 2 * (first.size + second.size)
    if not with_ip:
        both, ndf = plus_parabola(line, plus_parabola(first.own, second.own)), ndf - 1
    fit = newton_step(both, ZERO_VECTOR)
    rise = fit.chi2 - first.chi2 - second.chi2
    if fit.status != FitStatus.SINGULAR and rise < rules.max_merge_chi2:
        return chi2_probability(fit.chi2, ndf)
    return 0.0


@kernel
def _likeliest(chance: np.ndarray) -> tuple[int, int]:
    best, highest = (0, 1), 0.0
    for first in range(len(chance)):
        for second in range(first + 1, len(chance)):
            if chance[first, second] > highest:
                best, highest = (first, second), chance[first, second]
    return best


@kernel
def _true_spread(
    tracks: np.ndarray,
    group: np.ndarray,
    label: int,
    ghost: Ghost,
    settings: GhostSettings,
    flights: np.ndarray,
) -> Symmetric:
    """The ghost's covariance at one vertex, with its direction as well known as the others give."""
    weight = plus_matrix(ZERO_MATRIX, IDENTITY, 1.0 / settings.jet_axis_error**2)
    for track in range(len(tracks)):
        if group[track] != label and group[track] < len(tracks):
            near = cross(tangent_at(tracks[track], ghost, flights[group[track]]), ghost.direction)
            if near.flight > 0.0:
                weight = plus_matrix(weight, direction_weight(near, settings.outlier_chi2), 1.0)
    spread = plus_matrix(ghost.spread, IDENTITY, settings.stray**2)
    return plus_matrix(spread, inverse(weight)[0], flights[label] ** 2)


@kernel
def _displaced(
    tracks: np.ndarray,
    members: np.ndarray,
    count: int,
    primary: Prior,
    chi2: float,
    rules: MergeSettings,
) -> bool:
    """Whether the tracks fit the IP so much worse than their own vertex, of this χ²."""
    bowl = prior_parabola(primary, primary.position)
    for place in range(count):
        bowl = plus_tube(bowl, tube(tracks[members[place]], primary.position), 1.0)
    gain = newton_step(bowl, ZERO_VECTOR).chi2 - chi2
    if count > 1:
        return gain >= rules.min_ip_chi2
    point, momentum = closest_point(tracks[members[0]], primary.position)
    offset, direction = difference(point, primary.position), unit(momentum)
    miss = length(moved(offset, direction, -dot(offset, direction)))
    return gain >= rules.min_lone_ip_chi2 and miss <= rules.max_lone_miss
