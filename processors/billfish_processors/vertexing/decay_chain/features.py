"""The graph of a jet: its tracks, and the pairs of them that meet downstream of the IP."""

import math
from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.corrected_mass import momentum_across
from billfish_processors.maths import masses
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.maths.vectors import (
    Vector,
    difference,
    dot,
    energy_of,
    invariant_mass,
    inverse,
    length,
    moved,
    product,
    quadratic_form,
    unit,
)
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import (
    Helix,
    approach,
    closest_point,
    perigee_momentum,
    track_chi2,
    tube,
)
from billfish_processors.vertexing.decay_chain.names import PAIR_FEATURES, TRACK_FEATURES
from billfish_processors.vertexing.fit import FLAT, NO_PRIOR, Fit, FitStatus, fit_vertex, plus_tube
from billfish_processors.vertexing.search import Jets
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of
from billfish_processors.vertexing.v0 import pair_mass

TRACK = np.dtype([(name, np.float64) for name in TRACK_FEATURES])
#: `first` and `second` count tracks within the jet, and x, y and z are the pair's vertex.
PAIR = np.dtype(
    [
        *((name, np.int64) for name in ("first", "second")),
        *((name, np.float64) for name in ("x", "y", "z", *PAIR_FEATURES)),
    ]
)
Row = Any  # an element of a TRACK or PAIR array

#: Loose limits, which only spare the network the pairs that tell it nothing.
_MAX_PAIR_CHI2 = 20.0
_MIN_PAIR_GAIN = 1.0
#: A pair grows by tracks that add less χ² than this, and less by this margin than at the IP.
_MAX_GROWTH_CHI2 = 10.0
_GROWTH_MARGIN = 1.5
#: More gain than this makes a pair no stronger, or the remains of V0s would win.
_AMPLE_GAIN = 1000.0
#: Keeps the crossing of a track that runs along the axis finite, rad.
_MIN_ANGLE = 1e-4
#: GeV, from the PDG's 2024 Review of Particle Physics.
_KAON, _D0 = 0.493677, 1.86484


class Graphs(NamedTuple):
    """A TRACK row for each helix. Jet i has the PAIR rows pairs[offsets[i]:offsets[i + 1]]."""

    tracks: np.ndarray
    pairs: np.ndarray
    offsets: np.ndarray


def jet_graphs(jets: Jets) -> Graphs:
    counts = np.diff(jets.offsets)
    tracks, offsets = np.zeros(len(jets.helices), TRACK), np.zeros_like(jets.offsets)
    pairs = np.empty(np.sum(counts * (counts - 1) // 2), PAIR)
    _describe_jets(jets, tracks, pairs, offsets)
    return Graphs(tracks, pairs[: offsets[-1]], offsets)


@kernel
def jet_axis(jets: Jets, jet: int) -> Vector:
    return unit((jets.momenta[jet, 0], jets.momenta[jet, 1], jets.momenta[jet, 2]))


@kernel
def _describe_jets(jets: Jets, tracks: np.ndarray, pairs: np.ndarray, offsets: np.ndarray) -> None:
    helices, order, pt = jets.helices, np.empty(len(tracks), np.int64), np.empty(len(tracks))
    spare = np.empty(1, TRACK)[0]
    for jet in range(len(jets.primaries)):
        start, stop = jets.offsets[jet], jets.offsets[jet + 1]
        ip, axis, energy = jets.primaries[jet], jet_axis(jets, jet), 0.0
        for track in range(start, stop):
            _describe_track(helices[track], ip, axis, tracks[track])
            order[track - start], pt[track - start] = track - start, helices[track].pt
            energy += tracks[track].momentum
        energy, count = max(energy, jets.momenta[jet, 3]), stop - start
        for track in range(start, stop):
            row = tracks[track]
            row.jet_energy, row.jet_tracks, row.energy_share = energy, count, row.momentum / energy
        # The order of the input must not matter, and the best measured tracks should lead.
        sort_by_falling(order, count, pt)
        found, strongest = _describe_pairs(
            helices[start:stop], tracks[start:stop], order[:count], ip, axis, pairs[offsets[jet] :]
        )
        offsets[jet + 1] = offsets[jet] + found
        for track in range(start, stop if found else start):
            _describe_on_line(helices[track], ip, strongest, spare, tracks[track])


@kernel
def _describe_pairs(
    helices: np.ndarray,
    tracks: np.ndarray,
    order: np.ndarray,
    ip: VertexRow,
    axis: Vector,
    pairs: np.ndarray,
) -> tuple[int, Vector]:
    """Fill in one jet's pairs. Returns their number, and the vertex of the strongest when grown."""
    members, weights = np.empty(2, np.int64), np.ones(len(tracks))
    found, strongest, most = 0, position_of(ip), -1.0
    for place in range(len(order)):
        for later in range(place + 1, len(order)):
            first, second = members[0], members[1] = order[place], order[later]
            at_ip = tracks[first].ip_chi2 + tracks[second].ip_chi2
            if not at_ip > _MIN_PAIR_GAIN:
                continue
            point = crossing(helices[first], helices[second])[0]
            fit = fit_vertex(helices, members, weights, len(members), point, NO_PRIOR)
            if fit.status != FitStatus.OK or fit.chi2 > min(_MAX_PAIR_CHI2, at_ip - _MIN_PAIR_GAIN):
                continue
            pair = pairs[found]
            pair.first, pair.second, pair.gain = first, second, at_ip - fit.chi2
            if _describe_pair(helices, fit, ip, axis, tracks[first].jet_energy, pair):
                point, found = _grow_pair(helices, tracks, order, ip, axis, pair), found + 1
                # A prompt track that crosses a displaced one has much gain, but little of its own.
                gain = min(
                    pair.grown_gain, 10.0 * tracks[first].ip_chi2, 10.0 * tracks[second].ip_chi2
                )
                strength = math.sqrt(pair.grown_energy_share) * math.log1p(min(gain, _AMPLE_GAIN))
                strength /= 1.0 + 0.1 * pair.chi2 + 3.0 * pair.grown_flight_angle
                if strength > most:
                    strongest, most = point, strength
    return found, strongest


@kernel
def _describe_on_line(helix: Helix, ip: VertexRow, end: Vector, spare: Row, row: Row) -> None:
    """A b hadron and its c hadron decay near one line, which is sharper than the jet axis."""
    line = difference(end, position_of(ip))
    _describe_track(helix, ip, unit(line), spare)
    row.line_along_significance = spare.along_significance
    row.line_miss_significance, row.line_pt = spare.miss_significance, spare.pt_to_axis
    row.line_flight_share, row.line_end_chi2 = spare.flight / length(line), track_chi2(helix, end)


@kernel
def _describe_track(helix: Helix, ip: VertexRow, axis: Vector, row: Row) -> None:
    near, spread = approach(helix, position_of(ip)), covariance_of(ip)
    secant = math.hypot(1.0, helix.tan_lambda)
    sin_dip = helix.tan_lambda / secant
    # The offset, its errors and the axis, in the plane across the track.
    left = (-near.sin_phi, near.cos_phi, 0.0)
    up = (-sin_dip * near.cos_phi, -sin_dip * near.sin_phi, 1.0 / secant)
    x, y, axis_x, axis_y = -near.across, -near.above / secant, dot(axis, left), dot(axis, up)
    ip_xx, ip_yy = quadratic_form(spread, left), quadratic_form(spread, up)
    xx, yy = near.var_across + ip_xx, near.var_above / secant**2 + ip_yy
    xy = near.cov_across_above / secant + dot(left, product(spread, up))
    area = max(xx * yy - xy * xy, 1e-12 * xx * yy)
    pull_x, pull_y = (yy * x - xy * y) / area, (xx * y - xy * x) / area
    row.ip_chi2 = x * pull_x + y * pull_y
    row.impact_error, row.ip_error = math.sqrt(math.sqrt(area)), math.sqrt(0.5 * (ip_xx + ip_yy))
    row.rphi_significance, row.z_significance = abs(x) / math.sqrt(xx), abs(y) / math.sqrt(yy)

    sine = math.sqrt(axis_x**2 + axis_y**2 + _MIN_ANGLE**2)
    weight = (yy * axis_x**2 - 2.0 * xy * axis_x * axis_y + xx * axis_y**2) / area
    row.flight_error = 1.0 / math.sqrt(weight + (_MIN_ANGLE / row.impact_error) ** 2)
    row.along_significance = (axis_x * pull_x + axis_y * pull_y) * row.flight_error
    row.miss_significance = math.sqrt(max(row.ip_chi2 - row.along_significance**2, 0.0))
    row.flight = row.along_significance * row.flight_error
    row.along_impact = (x * axis_x + y * axis_y) / sine
    row.miss_impact = abs(x * axis_y - y * axis_x) / sine
    row.momentum, row.dip = helix.pt * secant, abs(helix.tan_lambda)
    row.pt_to_axis, row.charge = row.momentum * sine, helix.charge
    row.angle_to_axis = math.atan2(sine, dot(axis, unit(perigee_momentum(helix))))


@kernel
def _describe_pair(
    helices: np.ndarray, fit: Fit, ip: VertexRow, axis: Vector, jet_energy: float, pair: Row
) -> bool:
    """Fill the pair's own features, unless its tracks fly back towards the IP."""
    first, second = helices[pair.first], helices[pair.second]
    one, other = closest_point(first, fit.position)[1], closest_point(second, fit.position)[1]
    total, flight = moved(one, other, 1.0), difference(fit.position, position_of(ip))
    if not dot(total, flight) > 0.0:
        return False
    pair.x, pair.y, pair.z = fit.position
    pair.chi2, pair.charge = fit.chi2, abs(first.charge + second.charge)
    pair.flight, pair.radius = length(flight), math.hypot(flight[0], flight[1])
    pair.flight_error = math.sqrt(quadratic_form(fit.covariance, unit(flight)))
    pair.flight_angle = _angle(flight, axis)
    pair.missing_pt, pair.energy_share = momentum_across(total, flight), length(total) / jet_energy
    pair.mass = pair_mass(one, masses.PION, other, masses.PION)
    pair.off_kaon = abs(pair.mass - masses.KAON_SHORT)
    pair.off_charm = min(
        abs(pair_mass(one, _KAON, other, masses.PION) - _D0),
        abs(pair_mass(one, masses.PION, other, _KAON) - _D0),
    )
    return True


@kernel
def _grow_pair(
    helices: np.ndarray,
    tracks: np.ndarray,
    order: np.ndarray,
    ip: VertexRow,
    axis: Vector,
    pair: Row,
) -> Vector:
    """Add the other tracks in turn, all linearised at the pair's point, and give their vertex."""
    point = position = (pair.x, pair.y, pair.z)
    fitted, total = FLAT, (0.0, 0.0, 0.0)
    count, chi2, at_ip, charge, energy = 0, 0.0, 0.0, 0.0, 0.0
    for place in range(-2, len(order)):
        track = order[place] if place >= 0 else pair.first if place == -2 else pair.second
        limit = min(tracks[track].ip_chi2 - _GROWTH_MARGIN, _MAX_GROWTH_CHI2)
        if place >= 0 and (limit < 0.0 or track == pair.first or track == pair.second):
            continue
        trial = plus_tube(fitted, tube(helices[track], point), 1.0)
        if place >= 0:
            covariance, regular = inverse(trial.weight)
            back = product(covariance, trial.slope)
            least = trial.chi2 - dot(back, trial.slope)
            if not (regular and least - pair.chi2 - chi2 < limit):
                continue
            position, chi2 = difference(point, back), least - pair.chi2
        momentum = closest_point(helices[track], point)[1]
        fitted, total, count = trial, moved(total, momentum, 1.0), count + 1
        at_ip, charge = at_ip + tracks[track].ip_chi2, charge + helices[track].charge
        energy += energy_of(momentum, masses.PION)
    flight = difference(position, position_of(ip))
    pair.grown_tracks, pair.grown_charge = count, abs(charge)
    pair.grown_chi2, pair.grown_gain = chi2, at_ip - chi2 - pair.chi2
    pair.grown_flight, pair.grown_flight_angle = length(flight), _angle(flight, axis)
    pair.grown_mass = invariant_mass(total, energy)
    pair.grown_missing_pt = momentum_across(total, flight)
    pair.grown_energy_share = length(total) / tracks[pair.first].jet_energy
    return position


@kernel
def _angle(flight: Vector, axis: Vector) -> float:
    return math.atan2(momentum_across(flight, axis), dot(flight, axis))
