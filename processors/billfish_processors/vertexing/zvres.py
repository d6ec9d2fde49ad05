"""ZVRES: a jet's vertices are the resolved maxima of the vertex function.

Track indices count within the jet, and the index after the last track stands for the IP.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.maths.vectors import ZERO_VECTOR, difference, inverse, length, moved, unit
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import perigee_momentum
from billfish_processors.vertexing.fit import (
    NO_PRIOR,
    FitStatus,
    Prior,
    fit_vertex,
    worst_member,
)
from billfish_processors.vertexing.search import Found, Jets
from billfish_processors.vertexing.table import covariance_of, position_of, store_fit
from billfish_processors.vertexing.vertex_function import (
    FIRST_TUBE,
    IP_TUBE,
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


class ZvresSettings(NamedTuple):
    ip_weight: float
    axis_weight_per_gev: float
    core_radius: float
    core_offset: float
    pair_chi2_cut: float
    trim_chi2_cut: float
    resolver_cut: float


@kernel
def find_vertices(jets: Jets, settings: ZvresSettings, found: Found) -> None:
    for jet in range(len(jets.primaries)):
        start, first_row = jets.offsets[jet], found.offsets[jet]
        tracks = jets.helices[start : jets.offsets[jet + 1]]
        found.offsets[jet + 1] = first_row
        ip_weight, regular = inverse(covariance_of(jets.primaries[jet]))
        if len(tracks) < 2 or not regular:
            continue
        momentum = ZERO_VECTOR
        for track in range(len(tracks)):
            momentum = moved(momentum, perigee_momentum(tracks[track]), 1.0)
        shape = Shape(
            Prior(position_of(jets.primaries[jet]), ip_weight),
            settings.ip_weight,
            unit(momentum),
            settings.axis_weight_per_gev * jets.momenta[jet, 3],
            settings.core_radius,
            settings.core_offset,
        )
        # A row for every pair, one for the bare IP and two of scratch.
        probes = np.empty((len(tracks) * (len(tracks) + 1) // 2 + 3, FIRST_TUBE + len(tracks)))
        pairs = _fit_pairs(tracks, shape, settings.pair_chi2_cut, probes)
        _thin_pairs(tracks, shape, settings.resolver_cut, probes, pairs)
        peaks, holds = _cluster(tracks, shape, settings.resolver_cut, probes, pairs)
        _assign_tracks(tracks, shape.ip, settings.trim_chi2_cut, probes, peaks, holds)
        found.offsets[jet + 1] += _store_secondaries(
            tracks, shape.ip, probes, peaks, holds, found.vertices, first_row, found.owner[start:]
        )


@kernel
def _fit_pairs(tracks: np.ndarray, shape: Shape, chi2_cut: float, probes: np.ndarray) -> np.ndarray:
    """The pairs, of two tracks or of a track and the IP, that meet. probes[i] is pair i's point."""
    ip, count = len(tracks), 0
    pairs = np.empty((len(probes), 2), np.int64)
    members, weights = np.empty(2, np.int64), np.ones(len(tracks))
    lowest_tube = math.exp(-0.5 * chi2_cut)
    for first in range(ip):
        for second in range(first + 1, ip + 1):
            members[0], members[1] = first, second
            size, start, prior, column = 1, shape.ip.position, shape.ip, IP_TUBE
            if second < ip:
                start = crossing(tracks[first], tracks[second])[0]
                size, prior, column = 2, NO_PRIOR, FIRST_TUBE + second
            fit = fit_vertex(tracks, members, weights, size, start, prior)
            if fit.status != FitStatus.OK or fit.chi2 > 2.0 * chi2_cut:
                continue
            value = probe(tracks, shape, fit.position, probes, count)
            meet = min(probes[count, FIRST_TUBE + first], probes[count, column]) >= lowest_tube
            # A point where V is 0 is resolved from nothing, and would join all clusters into one.
            if meet and value > (0.0 if second == ip else _MIN_PAIR_VALUE):
                pairs[count, 0], pairs[count, 1] = first, second
                count += 1
    return pairs[:count]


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
        count, kept = 0, 0
        for pair in range(len(pairs)):
            if pairs[pair, 0] == track or pairs[pair, 1] == track:
                mine[count] = pair
                count += 1
        sort_by_falling(mine, count, values)
        for place in range(count):
            pair, earlier = mine[place], 0
            stays = values[pair] >= _MIN_SHARE * values[mine[0]]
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
    peaks, values, count = np.empty(len(pairs), np.int64), np.empty(len(pairs)), 0
    for pair in range(len(pairs)):
        if max(pairs[pair, 0], pairs[pair, 1]) >= 0:
            peaks[count], values[pair] = pair, probes[pair, VALUE]
            count += 1
    sort_by_falling(peaks, count, values)
    holds, found = np.zeros((len(pairs), len(tracks) + 1), np.bool_), 0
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
) -> None:
    """Trim each cluster to a good fit, then give shared tracks to the highest that survives."""
    members, weights = np.empty(len(tracks), np.int64), np.ones(len(tracks))
    taken = np.zeros(len(tracks), np.bool_)
    for cluster in peaks:
        primary = holds[cluster, len(tracks)]
        fewest, prior = (1, ip) if primary else (2, NO_PRIOR)
        count, point = (
            _list_members(holds, cluster, members),
            probe_position(probes, cluster),
        )
        while count >= fewest:
            fit = fit_vertex(tracks, members, weights, count, point, prior)
            if fit.status == FitStatus.SINGULAR:
                count = 0
                break
            worst, chi2 = worst_member(tracks, members, count, fit.position)
            if chi2 <= chi2_cut:
                break
            count, point = count - 1, fit.position
            members[worst] = members[count]
        free = 0
        for place in range(count):
            free += not taken[members[place]]
        for track in range(len(tracks)):
            holds[cluster, track] = False
        for place in range(count if free >= fewest else 0):
            holds[cluster, members[place]] = not taken[members[place]]
            taken[members[place]] = True


@kernel
def _store_secondaries(
    tracks: np.ndarray,
    ip: Prior,
    probes: np.ndarray,
    peaks: np.ndarray,
    holds: np.ndarray,
    vertices: np.ndarray,
    first_row: int,
    owner: np.ndarray,
) -> int:
    """Fit the secondaries, write them from `first_row` on by distance, and count them."""
    members, weights = np.empty(len(tracks), np.int64), np.ones(len(tracks))
    order, nearness, found = np.empty(len(peaks), np.int64), np.empty(len(holds)), 0
    for cluster in peaks:
        count = _list_members(holds, cluster, members)
        if count < 2 or holds[cluster, len(tracks)]:
            continue
        fit = fit_vertex(tracks, members, weights, count, probe_position(probes, cluster), NO_PRIOR)
        if fit.status == FitStatus.OK:
            probes[cluster, 0], probes[cluster, 1], probes[cluster, 2] = fit.position
            order[found], nearness[cluster] = (
                cluster,
                -length(difference(fit.position, ip.position)),
            )
            found += 1
    sort_by_falling(order, found, nearness)
    for rank in range(found):
        cluster = order[rank]
        count, point = (
            _list_members(holds, cluster, members),
            probe_position(probes, cluster),
        )
        fit = fit_vertex(tracks, members, weights, count, point, NO_PRIOR)
        store_fit(vertices[first_row + rank], fit, 2.0 * count - 3.0, tracks, members, count)
        for place in range(count):
            owner[members[place]] = first_row + rank
    return found


@kernel
def _list_members(holds: np.ndarray, cluster: int, members: np.ndarray) -> int:
    count = 0
    for track in range(len(members)):
        if holds[cluster, track]:
            members[count] = track
            count += 1
    return count
