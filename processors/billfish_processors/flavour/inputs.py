"""All inputs of the flavour tag, for each jet of a batch."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.attachment import AttachmentSettings, attach_tracks
from billfish_processors.flavour.chains import DecayChains
from billfish_processors.flavour.corrected_mass import (
    CorrectedMassSettings,
    corrected_mass,
    momentum_across,
)
from billfish_processors.flavour.input_names import TAG_INPUTS
from billfish_processors.flavour.track_inputs import (
    Inputs,
    JointProbabilitySettings,
    LeadingTrackSettings,
    describe_displaced_tracks,
    describe_leading_tracks,
    joint_probability,
    measure_impacts,
)
from billfish_processors.maths import masses
from billfish_processors.maths.statistics import chi2_probability
from billfish_processors.maths.vectors import (
    ZERO_VECTOR,
    Vector,
    difference,
    dot,
    energy_of,
    invariant_mass,
    length,
    length_over_error,
    moved,
    plus_matrix,
    unit,
)
from billfish_processors.tracks.helix import perigee_momentum
from billfish_processors.vertexing.fit import NO_PRIOR, FitStatus, fit_vertex
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of

INPUTS = np.dtype([(name, np.float64) for name in TAG_INPUTS])


class VertexProbabilitySettings(NamedTuple):
    min_tracks: int
    max_chi2: float


class InputSettings(NamedTuple):
    joint_probability: JointProbabilitySettings
    leading_tracks: LeadingTrackSettings
    attachment: AttachmentSettings
    corrected_mass: CorrectedMassSettings
    vertex_probability: VertexProbabilitySettings


@kernel
def describe_jets(
    chains: DecayChains,
    momenta: np.ndarray,
    primaries: np.ndarray,
    origins: np.ndarray,
    settings: InputSettings,
    table: np.ndarray,
) -> None:
    """Fill `table`, of zeroed INPUTS. The attachment axis of each jet starts at its origin."""
    joint = settings.joint_probability
    for jet in range(len(table)):
        inputs, start = table[jet], chains.offsets[jet]
        tracks, in_vertex = (
            chains.helices[start : chains.offsets[jet + 1]],
            chains.in_vertex[start:],
        )
        direction = (momenta[jet, 0], momenta[jet, 1], momenta[jet, 2])
        impacts = measure_impacts(tracks, primaries[jet], direction)
        inputs.JointProbRPhi = joint_probability(
            impacts.rphi, impacts.extent, joint.resolution_rphi, joint
        )
        inputs.JointProbZ = joint_probability(impacts.z, impacts.extent, joint.resolution_z, joint)
        describe_leading_tracks(tracks, impacts, settings.leading_tracks, inputs)
        describe_displaced_tracks(tracks, impacts, direction, inputs)

        first, stop = chains.vertex_offsets[jet], chains.vertex_offsets[jet + 1]
        inputs.NumVertices = 1 + stop - first
        if stop > first:
            vertices = chains.vertices[first:stop]
            _describe_vertices(vertices, chains.vertex_sizes[first:], primaries[jet], inputs)
            flight = difference(position_of(vertices[-1]), position_of(primaries[jet]))
            _describe_vertex_tracks(tracks, in_vertex, flight, direction, inputs)
            _describe_attached_tracks(
                tracks, in_vertex, origins[jet], vertices[-1], settings, inputs
            )


@kernel
def _describe_vertices(
    vertices: np.ndarray, sizes: np.ndarray, ip: VertexRow, inputs: Inputs
) -> None:
    for index in range(len(vertices)):
        start = vertices[index - 1] if index else ip
        hop = difference(position_of(vertices[index]), position_of(start))
        covariance = plus_matrix(covariance_of(vertices[index]), covariance_of(start), 1.0)
        significance = length_over_error(hop, covariance)
        if significance > inputs.DecayLengthSignificance:
            inputs.DecayLength, inputs.DecayLengthSignificance = length(hop), significance
        inputs.NumTracksInVertices += sizes[index]
    inputs.FirstVertexMass, inputs.LastVertexMass = vertices[0].mass, vertices[-1].mass
    inputs.FirstVertexDistance = length(difference(position_of(vertices[0]), position_of(ip)))


@kernel
def _describe_vertex_tracks(
    tracks: np.ndarray, in_vertex: np.ndarray, flight: Vector, jet: Vector, inputs: Inputs
) -> None:
    total, charge = ZERO_VECTOR, 0.0
    for track in range(len(tracks)):
        if in_vertex[track]:
            momentum = perigee_momentum(tracks[track])
            total, charge = moved(total, momentum, 1.0), charge + tracks[track].charge
            inputs.VertexEnergy += energy_of(momentum, masses.PION)
    inputs.VertexMass = invariant_mass(total, inputs.VertexEnergy)
    inputs.VertexTrackCharge = abs(charge)
    inputs.MissingPt = momentum_across(total, flight)
    inputs.FlightAngle = math.atan2(momentum_across(jet, flight), dot(jet, unit(flight)))


@kernel
def _describe_attached_tracks(
    tracks: np.ndarray,
    in_vertex: np.ndarray,
    origin: VertexRow,
    outermost: VertexRow,
    settings: InputSettings,
    inputs: Inputs,
) -> None:
    members, start, seed = (
        np.empty(len(tracks), np.int64),
        position_of(origin),
        position_of(outermost),
    )
    count = attach_tracks(tracks, in_vertex, start, seed, settings.attachment, members)
    total, energy = ZERO_VECTOR, 0.0
    for place in range(count):
        momentum = perigee_momentum(tracks[members[place]])
        total, energy = moved(total, momentum, 1.0), energy + energy_of(momentum, masses.PION)
    flight = difference(seed, start)
    covariance = plus_matrix(covariance_of(origin), covariance_of(outermost), 1.0)
    inputs.NumAttached, inputs.RawMomentum = count, length(total)
    inputs.DecayLengthSeedToIP = length(flight)
    inputs.PTCorrectedMass = corrected_mass(
        total, invariant_mass(total, energy), flight, covariance, settings.corrected_mass
    )
    if count >= settings.vertex_probability.min_tracks:
        fit, ndf = (
            fit_vertex(tracks, members, np.ones(len(tracks)), count, seed, NO_PRIOR),
            2 * count - 3,
        )
        limit = settings.vertex_probability.max_chi2 * math.sqrt(ndf)
        if fit.status != FitStatus.SINGULAR and fit.chi2 < limit:
            inputs.SecondaryVertexProbability = chi2_probability(fit.chi2, ndf)
