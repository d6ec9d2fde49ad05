"""LCFIPlus's variables of a jet's secondary vertices."""

import math
from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.corrected_mass import (
    CorrectedMassSettings,
    corrected_mass,
    momentum_across,
)
from billfish_processors.flavour.lcfiplus.names import VERTEX_VARIABLES
from billfish_processors.maths import masses
from billfish_processors.maths.counting import ZERO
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
from billfish_processors.tracks.helix import closest_point
from billfish_processors.vertexing.fit import NO_PRIOR, FitStatus, fit_vertex
from billfish_processors.vertexing.table import VertexRow, covariance_of, position_of

RECORD = np.dtype([(name, np.float64) for name in VERTEX_VARIABLES])
Variables = Any  # an element of a RECORD array

_CORRECTION = CorrectedMassSettings(2.0, 2.0, math.inf, True)


class JetVertices(NamedTuple):
    """Jet i has helices[offsets[i]:offsets[i + 1]], and its vertices likewise, nearest first."""

    helices: np.ndarray
    offsets: np.ndarray
    #: Each track's row in `vertices`, or -1.
    owner: np.ndarray
    vertices: np.ndarray
    vertex_offsets: np.ndarray


class _Decay(NamedTuple):
    momentum: Vector
    energy: float
    tracks: float


_NOTHING = _Decay(ZERO_VECTOR, 0.0, 0.0)


@kernel
def describe_vertices(
    jets: JetVertices, primaries: np.ndarray, energies: np.ndarray, table: np.ndarray
) -> None:
    """Fill `table`, of zeroed RECORDs."""
    for jet in range(len(table)):
        start, stop = jets.offsets[jet], jets.offsets[jet + 1]
        first, last = jets.vertex_offsets[jet], jets.vertex_offsets[jet + 1]
        if last > first:
            tracks, owner = jets.helices[start:stop], jets.owner[start:stop] - first
            vertices = jets.vertices[first:last]
            _describe_chain(tracks, owner, vertices, primaries[jet], energies[jet], table[jet])
            table[jet]["1vtxprob"] = _common_probability(tracks, owner, position_of(vertices[0]))


@kernel
def _describe_chain(
    tracks: np.ndarray,
    owner: np.ndarray,
    vertices: np.ndarray,
    ip: VertexRow,
    energy: float,
    out: Variables,
) -> None:
    together, everything, inner = _NOTHING, _NOTHING, vertices[0]
    for index in range(len(vertices)):
        vertex, decay = vertices[index], _decay_at(tracks, owner, index, vertices[index])
        everything = _plus(everything, decay)
        if decay.tracks < 2:
            continue
        together = _plus(together, decay)
        out.nvtx += 1.0
        out.vtxprob += (1.0 - out.vtxprob) * vertex.probability
        hop = _hop(ip, vertex, decay, energy)
        size = length(decay.momentum) / energy, _mass(decay), decay.tracks
        if out.nvtx == 1.0:
            inner = vertex
            out.vtxlen1_jete, out.vtxsig1_jete, out.vtxdirang1_jete = hop
            out.vtxmom1_jete, out.vtxmass1, out.vtxmult1 = size
        elif out.nvtx == 2.0:
            out.vtxlen2_jete, out.vtxsig2_jete, out.vtxdirang2_jete = hop
            out.vtxmom2_jete, out.vtxmass2, out.vtxmult2 = size
            hop = _hop(inner, vertex, decay, energy)
            out.vtxlen12_jete, out.vtxsig12_jete, out.vtxdirang12_jete = hop
    out.nvtxall, out.vtxmassall = len(vertices), _mass(everything)
    if len(vertices) > 1:
        out.vtxlen12all_jete = _hop(vertices[0], vertices[1], everything, energy)[0]
    if out.nvtx:
        out.vtxmom_jete = length(together.momentum) / energy
        out.vtxmass, out.vtxmult = _mass(together), together.tracks
        flight = difference(position_of(inner), position_of(ip))
        covariance = plus_matrix(covariance_of(inner), covariance_of(ip), 1.0)
        out.vtxmasspc = corrected_mass(
            together.momentum, out.vtxmass, flight, covariance, _CORRECTION
        )


@kernel
def _decay_at(tracks: np.ndarray, owner: np.ndarray, index: int, vertex: VertexRow) -> _Decay:
    total = _NOTHING
    for track in range(len(tracks)):
        if owner[track] == index:
            momentum = closest_point(tracks[track], position_of(vertex))[1]
            total = _plus(total, _Decay(momentum, energy_of(momentum, masses.PION), 1.0))
    return total


@kernel
def _plus(a: _Decay, b: _Decay) -> _Decay:
    return _Decay(moved(a.momentum, b.momentum, 1.0), a.energy + b.energy, a.tracks + b.tracks)


@kernel
def _mass(decay: _Decay) -> float:
    return invariant_mass(decay.momentum, decay.energy)


@kernel
def _hop(start: VertexRow, end: VertexRow, decay: _Decay, energy: float) -> Vector:
    """Its length and significance over the jet energy, and its angle to the decay times that."""
    hop = difference(position_of(end), position_of(start))
    covariance = plus_matrix(covariance_of(start), covariance_of(end), 1.0)
    significance = length_over_error(hop, covariance)
    angle = math.atan2(momentum_across(decay.momentum, hop), dot(decay.momentum, unit(hop)))
    return length(hop) / energy, significance / energy, angle * energy


@kernel
def _common_probability(tracks: np.ndarray, owner: np.ndarray, start: Vector) -> float:
    members, count = np.empty(len(tracks), np.int64), ZERO
    for track in range(len(tracks)):
        if owner[track] >= 0:
            members[count] = track
            count += 1
    fit = fit_vertex(tracks, members, np.ones(len(tracks)), count, start, NO_PRIOR)
    if count < 2 or fit.status == FitStatus.SINGULAR:
        return 0.0
    return chi2_probability(fit.chi2, 2 * count - 3)
