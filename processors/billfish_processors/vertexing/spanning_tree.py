"""ZVMST: a jet's vertices lie on the strongest pairs that connect its tracks.

The first stage is S. Hillert's (arXiv:0811.3904). The rules of the second are our own.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.counting import ZERO
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.vertexing.fit import NO_PRIOR
from billfish_processors.vertexing.pairs import TopologySettings, fit_pairs, jet_shape
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import add_groups, list_members, trim
from billfish_processors.vertexing.vertex_function import (
    FIRST_TUBE,
    VALUE,
    Shape,
    climb,
    group_unresolved,
    probe,
    probe_position,
)

#: A pair of tracks is an edge only where V exceeds this.
_MIN_PAIR_VALUE = 0.0001


class SiteSettings(NamedTuple):
    value_power: float
    leftover_ip_chi2: float
    min_significance: float


@kernel
def find_vertices(
    jets: Jets, settings: TopologySettings, rules: SiteSettings, found: Found
) -> None:
    for jet in range(len(jets.primaries)):
        found.offsets[jet + 1] = found.offsets[jet]
        shape, searchable = jet_shape(jets, jet, settings)
        if not searchable:
            continue
        tracks = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]]
        pairs, probes = fit_pairs(
            tracks, shape, settings.pair_chi2_cut, _MIN_PAIR_VALUE, len(tracks)
        )
        edges = strongest_tree(len(tracks), pairs, probes)
        # The IP takes the spare row.
        probe(tracks, shape, shape.ip.position, probes, len(pairs))
        sites = _sites(tracks, shape, settings.resolver_cut, probes, edges, len(pairs))
        group = _assign_tracks(tracks, settings, rules, probes, sites, len(pairs))
        _pair_leftovers(pairs, probes, rules.leftover_ip_chi2, group)
        add_groups(jets, jet, group, probes, rules.min_significance, found)


@kernel
def strongest_tree(size: int, pairs: np.ndarray, probes: np.ndarray) -> np.ndarray:
    """The pairs of the spanning forest with the largest summed V, by Prim's algorithm."""
    edge = np.full((size, size), -1)
    for pair in range(len(pairs)):
        edge[pairs[pair, 0], pairs[pair, 1]] = edge[pairs[pair, 1], pairs[pair, 0]] = pair
    link, strength = np.full(size, -1), np.zeros(size)
    tree, count = np.empty(size, np.int64), 0
    for _ in range(size):
        track = 0
        for other in range(size):
            if strength[other] > strength[track]:
                track = other
        if link[track] >= 0:
            tree[count] = link[track]
            count += 1
        # A strength below zero marks a track that the forest has.
        strength[track] = -1.0
        for other in range(size):
            pair = edge[track, other]
            if pair >= 0 and 0.0 <= strength[other] < probes[pair, VALUE]:
                link[other], strength[other] = pair, probes[pair, VALUE]
    return tree[:count]


@kernel
def _sites(
    tracks: np.ndarray, shape: Shape, cut: float, probes: np.ndarray, edges: np.ndarray, ip: int
) -> np.ndarray:
    """The probes at the edges' maxima of V that are resolved from the IP and from higher ones."""
    values = np.empty(ip)
    for pair in edges:
        values[pair] = probes[pair, VALUE]
    sort_by_falling(edges, len(edges), values)
    peaks, count = np.empty(len(edges) + 1, np.int64), ZERO
    for pair in edges:
        if climb(tracks, shape, probes, pair, peaks, count) == pair:
            peaks[count], values[pair] = pair, probes[pair, VALUE]
            count += 1
    sort_by_falling(peaks, count, values)
    # Where no track passes the IP, V is 0 there, which is resolved from nothing.
    peaks[count], with_ip = ip, probes[ip, VALUE] > _MIN_PAIR_VALUE
    leader = group_unresolved(tracks, shape, cut, probes, peaks, count + with_ip)
    sites = 0
    for place in range(count):
        if leader[place] == place and not (with_ip and leader[count] == place):
            peaks[sites] = peaks[place]
            sites += 1
    return peaks[:sites]


@kernel
def _assign_tracks(
    tracks: np.ndarray,
    settings: TopologySettings,
    rules: SiteSettings,
    probes: np.ndarray,
    sites: np.ndarray,
    ip: int,
) -> np.ndarray:
    """Each track's site, or -1. Sites that keep fewer than two tracks dissolve, weakest first."""
    group, members = np.full(len(tracks), -1), np.empty(len(tracks), np.int64)
    count = len(sites)
    while count:
        for track in range(len(tracks)):
            group[track] = _best_site(track, rules.value_power, probes, sites[:count], ip)
        weakest = -1
        for place in range(count):
            if list_members(group, sites[place], members) < 2:
                weakest = place
        if weakest < 0:
            break
        count -= 1
        for place in range(weakest, count):
            sites[place] = sites[place + 1]
    for place in range(count):
        site = sites[place]
        size, start = list_members(group, site, members), probe_position(probes, site)
        kept = trim(tracks, members, size, start, NO_PRIOR, settings.trim_chi2_cut)
        for dropped in range(kept, size):
            group[members[dropped]] = -1
    return group


@kernel
def _best_site(track: int, power: float, probes: np.ndarray, sites: np.ndarray, ip: int) -> int:
    """The site with the largest tube times this power of V; -1 for the IP or for none."""
    best, highest = -1, probes[ip, FIRST_TUBE + track] * probes[ip, VALUE] ** power
    for site in sites:
        score = probes[site, FIRST_TUBE + track] * probes[site, VALUE] ** power
        if score > highest:
            best, highest = site, score
    return best


@kernel
def _pair_leftovers(
    pairs: np.ndarray, probes: np.ndarray, ip_chi2: float, group: np.ndarray
) -> None:
    """Make vertices of the strongest pairs of displaced tracks that no site took.

    The tree misses such a pair when each of its tracks also crosses a bundle of prompt ones.
    """
    ip, highest_tube = len(pairs), math.exp(-0.5 * ip_chi2)
    while True:
        best, highest = -1, 0.0
        for pair in range(len(pairs)):
            first, second = pairs[pair, 0], pairs[pair, 1]
            at_ip = max(probes[ip, FIRST_TUBE + first], probes[ip, FIRST_TUBE + second])
            free = max(group[first], group[second]) < 0 and at_ip < highest_tube
            if free and probes[pair, VALUE] > highest:
                best, highest = pair, probes[pair, VALUE]
        if best < 0:
            return
        group[pairs[best, 0]] = group[pairs[best, 1]] = best
