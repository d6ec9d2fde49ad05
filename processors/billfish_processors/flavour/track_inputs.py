"""Tag inputs from the impact parameters of a jet's tracks."""

import math
from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths import masses
from billfish_processors.maths.statistics import chi2_probability, sort_by_falling
from billfish_processors.maths.vectors import (
    ZERO_VECTOR,
    Vector,
    dot,
    energy_of,
    invariant_mass,
    length,
    moved,
    quadratic_form,
    unit,
)
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import approach, perigee_momentum
from billfish_processors.vertexing.fit import NO_PRIOR, FitStatus, fit_vertex
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of
from billfish_processors.vertexing.v0 import pair_mass

Inputs = Any  # one jet's record, with a field for each of TAG_INPUTS
Resolution = tuple[float, float, float, float, float]

#: Tracks of heavy hadrons pass the jet axis within this, mm; those of V0s and material often not.
_MAX_AXIS_MISS = 0.7
#: The same for the distance from the IP, which cτ sets whatever the energy, mm.
_MAX_IMPACT = 3.0
_SIGNIFICANCE_CAP = 10.0


class JointProbabilitySettings(NamedTuple):
    resolution_rphi: Resolution
    resolution_z: Resolution
    max_impact: float
    max_significance: float


class LeadingTrackSettings(NamedTuple):
    layers: int
    min_momentum: float
    min_momentum_one_missing: float
    veto_significance: float
    veto_chi2: float
    veto_radius: float
    veto_photon_mass: float
    veto_min_kaon_mass: float
    veto_max_kaon_mass: float


class Impacts(NamedTuple):
    """For each track. Significances are positive if it crosses the jet downstream of the IP."""

    rphi: np.ndarray
    z: np.ndarray
    in_space: np.ndarray
    #: The larger of the two impact parameters, the distance in space, and the miss of the axis, mm.
    extent: np.ndarray
    distance: np.ndarray
    axis_miss: np.ndarray


@kernel
def measure_impacts(tracks: np.ndarray, ip: VertexRow, jet: Vector) -> Impacts:
    columns = np.empty((6, len(tracks)))
    impacts = Impacts(columns[0], columns[1], columns[2], columns[3], columns[4], columns[5])
    point, c, axis = position_of(ip), covariance_of(ip), unit(jet)
    # The IP's variance in z once x and y are fixed.
    var_z = c[5] - (c[2] * c[3] ** 2 - 2.0 * c[1] * c[3] * c[4] + c[0] * c[4] ** 2) / (
        c[0] * c[2] - c[1] ** 2
    )
    for track in range(len(tracks)):
        helix = tracks[track]
        near, t = approach(helix, point), helix.tan_lambda
        left = (-near.sin_phi, near.cos_phi, 0.0)
        offset = (-near.across * left[0], -near.across * left[1], -near.above)
        rphi = near.across / math.sqrt(near.var_across + quadratic_form(c, left))
        z = near.above / math.sqrt(near.var_above + var_z)
        impacts.rphi[track] = math.copysign(rphi, offset[0] * jet[0] + offset[1] * jet[1])
        impacts.z[track] = math.copysign(z, offset[2] * (jet[2] - t * math.hypot(jet[0], jet[1])))
        impacts.extent[track] = max(abs(near.across), abs(near.above))

        direction = unit((near.cos_phi, near.sin_phi, t))
        offset = moved(offset, direction, -dot(offset, direction))
        up = (-t * near.cos_phi, -t * near.sin_phi, 1.0)
        chi2 = near.across**2 / (near.var_across + quadratic_form(c, left))
        chi2 += near.above**2 / (near.var_above + quadratic_form(c, up))
        impacts.in_space[track] = math.copysign(math.sqrt(chi2), dot(offset, axis))
        impacts.distance[track] = length(offset)
        towards_axis = unit(moved(axis, direction, -dot(axis, direction)))
        impacts.axis_miss[track] = length(moved(offset, towards_axis, -dot(offset, towards_axis)))
    return impacts


@kernel
def joint_probability(
    significances: np.ndarray,
    extents: np.ndarray,
    resolution: Resolution,
    settings: JointProbabilitySettings,
) -> float:
    """The chance that prompt tracks would look at least this displaced; -1 without any."""
    floor = _tail(settings.max_significance, resolution)
    norm, log_product, count = _tail(0.0, resolution) - floor, 0.0, 0
    for track in range(len(significances)):
        significance = abs(significances[track])
        if extents[track] < settings.max_impact and significance < settings.max_significance:
            log_product += math.log(max((_tail(significance, resolution) - floor) / norm, 1e-300))
            count += 1
    # For uniform probabilities, -2 ln of their product is χ² with two degrees of freedom each.
    return chi2_probability(-2.0 * log_product, 2 * count) if count else -1.0


@kernel
def _tail(significance: float, p: Resolution) -> float:
    core = math.erfc(significance / (math.sqrt(2.0) * p[0]))
    return core + p[1] * math.exp(-p[2] * significance) + p[3] * math.exp(-p[4] * significance)


@kernel
def describe_leading_tracks(
    tracks: np.ndarray, impacts: Impacts, settings: LeadingTrackSettings, inputs: Inputs
) -> None:
    """The two well-measured tracks of largest signed rφ significance."""
    order, count = np.empty(len(tracks), np.int64), 0
    for track in range(len(tracks)):
        momentum, hits = length(perigee_momentum(tracks[track])), tracks[track].vertex_hits
        # A file without hit counts says -1, and its tracks are taken as fully measured.
        complete = (hits >= settings.layers or hits < 0) and momentum > settings.min_momentum
        nearly = hits == settings.layers - 1 and momentum > settings.min_momentum_one_missing
        if (complete or nearly) and not _in_v0(tracks, track, impacts.rphi, settings):
            order[count] = track
            count += 1
    sort_by_falling(order, count, impacts.rphi)
    inputs.D0Significance1 = inputs.Z0Significance1 = -100.0
    inputs.D0Significance2 = inputs.Z0Significance2 = -100.0
    if count > 0:
        inputs.D0Significance1, inputs.Z0Significance1 = impacts.rphi[order[0]], impacts.z[order[0]]
        inputs.Momentum1 = length(perigee_momentum(tracks[order[0]]))
    if count > 1:
        inputs.D0Significance2, inputs.Z0Significance2 = impacts.rphi[order[1]], impacts.z[order[1]]
        inputs.Momentum2 = length(perigee_momentum(tracks[order[1]]))


@kernel
def _in_v0(
    tracks: np.ndarray, track: int, significances: np.ndarray, settings: LeadingTrackSettings
) -> bool:
    if abs(significances[track]) <= settings.veto_significance:
        return False
    mine = perigee_momentum(tracks[track])
    for other in range(len(tracks)):
        displaced = abs(significances[other]) > settings.veto_significance
        if not displaced or tracks[other].charge == tracks[track].charge:
            continue
        theirs = perigee_momentum(tracks[other])
        as_pions = pair_mass(mine, masses.PION, theirs, masses.PION)
        if (
            settings.veto_min_kaon_mass < as_pions < settings.veto_max_kaon_mass
            or pair_mass(mine, masses.ELECTRON, theirs, masses.ELECTRON) < settings.veto_photon_mass
        ):
            members = np.empty(2, np.int64)
            members[0], members[1] = track, other
            start = crossing(tracks[track], tracks[other])[0]
            fit = fit_vertex(tracks, members, np.ones(len(tracks)), len(members), start, NO_PRIOR)
            inside = math.hypot(fit.position[0], fit.position[1]) < settings.veto_radius
            if fit.status != FitStatus.SINGULAR and fit.chi2 < settings.veto_chi2 and inside:
                return True
    return False


@kernel
def describe_displaced_tracks(
    tracks: np.ndarray, impacts: Impacts, jet: Vector, inputs: Inputs
) -> None:
    """Inputs from the 3D significance of the tracks that a heavy hadron could have made."""
    order, count = np.empty(len(tracks), np.int64), 0
    displaced = ZERO_VECTOR
    for track in range(len(tracks)):
        if impacts.distance[track] > _MAX_IMPACT or impacts.axis_miss[track] > _MAX_AXIS_MISS:
            continue
        order[count] = track
        count += 1
        significance, momentum = impacts.in_space[track], perigee_momentum(tracks[track])
        evidence = math.log1p(min(abs(significance), _SIGNIFICANCE_CAP) ** 2)
        if significance > 0.0:
            inputs.LifetimeSum += evidence
        else:
            inputs.NegativeSum += evidence
        if significance > 3.0:
            inputs.NumDisplaced += 1.0
            inputs.DisplacedEnergy += energy_of(momentum, masses.PION)
            displaced = moved(displaced, momentum, 1.0)
        elif abs(significance) < 2.0:
            inputs.PromptEnergy += energy_of(momentum, masses.PION)
        if length(momentum) > inputs.HardestMomentum:
            inputs.HardestMomentum, inputs.HardestSignificance = length(momentum), significance
    inputs.NumTracks = len(tracks)
    inputs.DisplacedMass = invariant_mass(displaced, inputs.DisplacedEnergy)
    sort_by_falling(order, count, impacts.in_space)
    if count > 0:
        momentum, axis = perigee_momentum(tracks[order[0]]), unit(jet)
        inputs.Significance3D1, inputs.DisplacedMomentum1 = (
            impacts.in_space[order[0]],
            length(momentum),
        )
        inputs.DisplacedPtRel1 = length(moved(momentum, axis, -dot(momentum, axis)))
        inputs.DisplacedImpact1 = impacts.distance[order[0]]
    if count > 1:
        inputs.Significance3D2 = impacts.in_space[order[1]]
        inputs.DisplacedMomentum2 = length(perigee_momentum(tracks[order[1]]))
    inputs.Significance3D3 = impacts.in_space[order[2]] if count > 2 else 0.0
    inputs.Significance3D4 = impacts.in_space[order[3]] if count > 3 else 0.0
