"""The first stage of ZVRES and ZVMST: a jet's vertex function, and the pairs of tracks that meet.

Track indices count within the jet, and the index after the last track stands for the IP.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.counting import ZERO
from billfish_processors.maths.vectors import (
    ZERO_VECTOR,
    difference,
    dot,
    inverse,
    length,
    moved,
    unit,
)
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import perigee_momentum, tube
from billfish_processors.vertexing.fit import (
    FLAT,
    NO_PRIOR,
    FitStatus,
    Prior,
    fit_vertex,
    newton_step,
    plus_tube,
    prior_parabola,
)
from billfish_processors.vertexing.parabolas import plus_parabola
from billfish_processors.vertexing.search import Jets
from billfish_processors.vertexing.table import covariance_of, position_of
from billfish_processors.vertexing.vertex_function import (
    FIRST_TUBE,
    IP_TUBE,
    Shape,
    axis_weight,
    probe,
    probe_near_ip,
)

#: Within this distance of the IP in mm, a track is close enough to its tangent there.
_NEAR_IP = 1.0
#: In a jet of more tracks than this, tangents also give V within this distance in mm.
_CROWDED, _VERY_NEAR_IP = 30, 0.3


class TopologySettings(NamedTuple):
    ip_weight: float
    axis_weight_per_gev: float
    core_radius: float
    core_offset: float
    pair_chi2_cut: float
    trim_chi2_cut: float
    resolver_cut: float


@kernel
def jet_shape(jets: Jets, jet: int, settings: TopologySettings) -> tuple[Shape, bool]:
    """The jet's vertex function, and whether it has the tracks and the IP to search it."""
    ip_weight, regular = inverse(covariance_of(jets.primaries[jet]))
    momentum = ZERO_VECTOR
    for track in range(jets.offsets[jet], jets.offsets[jet + 1]):
        momentum = moved(momentum, perigee_momentum(jets.helices[track]), 1.0)
    shape = Shape(
        Prior(position_of(jets.primaries[jet]), ip_weight),
        settings.ip_weight,
        unit(momentum),
        settings.axis_weight_per_gev * jets.momenta[jet, 3],
        settings.core_radius,
        settings.core_offset,
    )
    return shape, regular and jets.offsets[jet + 1] - jets.offsets[jet] >= 2


@kernel
def fit_pairs(
    tracks: np.ndarray, shape: Shape, chi2_cut: float, min_value: float, partners: int
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that meet where V exceeds `min_value`, and probes whose row i is pair i's point.

    A pair's second index is below `partners`, so one more than there are tracks admits the IP.
    The probes have three rows to spare: one for the caller, and two of scratch.
    """
    ip, count = len(tracks), ZERO
    probes = np.empty((ip * (ip + 1) // 2 + 3, FIRST_TUBE + ip))
    pairs = np.empty((len(probes), 2), np.int64)
    members, weights = np.empty(2, np.int64), np.ones(ip)
    lowest_tube, origin = math.exp(-0.5 * chi2_cut), shape.ip.position
    at_ip = [prior_parabola(shape.ip, origin)] * (ip + 1)
    for track in range(ip):
        at_ip[track] = plus_tube(FLAT, tube(tracks[track], origin), 1.0)
    for first in range(ip):
        for second in range(first + 1, partners):
            # Most pairs are prompt, and their tangents at the IP tell whether and where they meet.
            both = plus_parabola(at_ip[first], at_ip[second])
            fit = newton_step(both, origin)
            start, flight = fit.position, difference(fit.position, origin)
            if second == ip or (fit.status != FitStatus.SINGULAR and length(flight) < _NEAR_IP):
                behind = dot(flight, shape.axis) < -1.2 * shape.core_offset
                if behind or fit.chi2 > 2.5 * chi2_cut:
                    continue
            else:
                start = crossing(tracks[first], tracks[second])[0]
            members[0], members[1] = first, second
            size, prior, column, least = 2, NO_PRIOR, FIRST_TUBE + second, min_value
            if second == ip:
                # A point where V is 0 is resolved from nothing, and would join all clusters.
                size, prior, column, least = 1, shape.ip, IP_TUBE, 0.0
            fit = fit_vertex(tracks, members, weights, size, start, prior)
            if fit.status != FitStatus.OK or fit.chi2 > 2.0 * chi2_cut:
                continue
            if axis_weight(shape, fit.position) * (ip + shape.ip_weight) <= least:
                continue
            if ip > _CROWDED and length(difference(fit.position, origin)) < _VERY_NEAR_IP:
                value = probe_near_ip(at_ip, shape, fit.position, probes, count)
            else:
                value = probe(tracks, shape, fit.position, probes, count)
            meet = min(probes[count, FIRST_TUBE + first], probes[count, column]) >= lowest_tube
            if meet and value > least:
                pairs[count, 0], pairs[count, 1] = first, second
                count += 1
    return pairs[:count], probes
