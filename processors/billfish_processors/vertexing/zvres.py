"""ZVRES: a jet's vertices are the resolved maxima of the vertex function.

Track indices count within the jet, and the index after the last track stands for the IP.
"""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.counting import ZERO
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.vertexing.fit import NO_PRIOR, Prior
from billfish_processors.vertexing.pairs import TopologySettings, fit_pairs, jet_shape
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.secondaries import add_groups, trim
from billfish_processors.vertexing.vertex_function import (
    VALUE,
    Shape,
    climb,
    group_unresolved,
    probe,
    probe_position,
    resolved,
)

#: A pair of tracks is a candidate only where V exceeds this.
_MIN_PAIR_VALUE = 0.001
#: A track leaves the candidates whose V is below this share of its best.
_MIN_SHARE = 0.1
#: It stays in this many at most. Real tracks seldom have more, and it bounds the cost by N³.
_MAX_CANDIDATES = 4


@kernel
def find_vertices(jets: Jets, settings: TopologySettings, found: Found) -> None:
    for jet in range(len(jets.primaries)):
        found.offsets[jet + 1] = found.offsets[jet]
        shape, searchable = jet_shape(jets, jet, settings)
        if not searchable:
            continue
        tracks = jets.helices[jets.offsets[jet] : jets.offsets[jet + 1]]
        pairs, probes = fit_pairs(
            tracks, shape, settings.pair_chi2_cut, _MIN_PAIR_VALUE, len(tracks) + 1
        )
        _thin_pairs(tracks, shape, settings.resolver_cut, probes, pairs)
        peaks, holds = _cluster(tracks, shape, settings.resolver_cut, probes, pairs)
        group = _assign_tracks(tracks, shape.ip, settings.trim_chi2_cut, probes, peaks, holds)
        add_groups(jets, jet, group, probes, 0.0, found)


@kernel
def _thin_pairs(
    tracks: np.ndarray, shape: Shape, cut: float, probes: np.ndarray, pairs: np.ndarray
) -> None:
    """Leave each track only in its strong, mutually resolved pairs, and the IP in its best."""
    ip = len(tracks)
    values, mine = np.empty(len(pairs)), np.empty(len(tracks), np.int64)
    for pair in range(len(pairs)):
        values[pair] = probes[pair, VALUE]
    for track in range(ip):
        count, kept = ZERO, 0
        for pair in range(len(pairs)):
            if pairs[pair, 0] == track or pairs[pair, 1] == track:
                mine[count] = pair
                count += 1
        sort_by_falling(mine, count, values)
        for place in range(count):
            pair, earlier = mine[place], 0
            stays = kept < _MAX_CANDIDATES and values[pair] >= _MIN_SHARE * values[mine[0]]
            while stays and earlier < kept:
                stays = resolved(tracks, shape, cut, probes, mine[earlier], pair)
                earlier += 1
            if stays:
                mine[kept] = pair
                kept += 1
            else:
                pairs[pair, 0 if pairs[pair, 0] == track else 1] = -1
    # A pair of the IP that lost its track would refit to the IP itself.
    bare_value = probe(tracks, shape, shape.ip.position, probes, len(pairs))
    best, best_value = -1, -math.inf
    for pair in range(len(pairs)):
        if pairs[pair, 1] == ip:
            value = values[pair] if pairs[pair, 0] >= 0 else bare_value
            if value > best_value:
                best, best_value = pair, value
            pairs[pair, 1] = -1
    if best >= 0:
        pairs[best, 1] = ip


@kernel
def _cluster(
    tracks: np.ndarray, shape: Shape, cut: float, probes: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Join the pairs whose maxima are unresolved.

    Returns the rows of the clusters' highest probes, by falling V, and the tracks each row holds.
    """
    peaks, values, count = np.empty(len(pairs), np.int64), np.empty(len(pairs)), ZERO
    for pair in range(len(pairs)):
        if max(pairs[pair, 0], pairs[pair, 1]) >= 0:
            peaks[count], values[pair] = pair, probes[pair, VALUE]
            count += 1
    sort_by_falling(peaks, count, values)
    holds, found = np.zeros((len(pairs), len(tracks) + 1), np.bool_), ZERO
    for place in range(count):
        pair = peaks[place]
        peak = climb(tracks, shape, probes, pair, peaks, found)
        if peak == pair:
            peaks[found], values[pair] = pair, probes[pair, VALUE]
            found += 1
        for side in range(2):
            if pairs[pair, side] >= 0:
                holds[peak, pairs[pair, side]] = True
    sort_by_falling(peaks, found, values)
    leader = group_unresolved(tracks, shape, cut, probes, peaks, found)
    for place in range(found):
        for track in range(len(tracks) + 1):
            holds[peaks[leader[place]], track] |= holds[peaks[place], track]
    clusters = 0
    for place in range(found):
        if leader[place] == place:
            peaks[clusters] = peaks[place]
            clusters += 1
    return peaks[:clusters], holds


@kernel
def _assign_tracks(
    tracks: np.ndarray,
    ip: Prior,
    chi2_cut: float,
    probes: np.ndarray,
    peaks: np.ndarray,
    holds: np.ndarray,
) -> np.ndarray:
    """Trim each cluster to a good fit, then give shared tracks to the highest that survives.

    Returns each track's secondary cluster, or -1.
    """
    members, group = np.empty(len(tracks), np.int64), np.full(len(tracks), -1)
    taken = np.zeros(len(tracks), np.bool_)
    for cluster in peaks:
        primary, count, free = holds[cluster, len(tracks)], ZERO, 0
        for track in range(len(tracks)):
            members[count] = track
            count += holds[cluster, track]
        fewest, prior = (1, ip) if primary else (2, NO_PRIOR)
        count = trim(tracks, members, count, probe_position(probes, cluster), prior, chi2_cut)
        for place in range(count):
            free += not taken[members[place]]
        for place in range(count if free >= fewest else 0):
            if not taken[members[place]]:
                taken[members[place]], group[members[place]] = True, -1 if primary else cluster
    return group
