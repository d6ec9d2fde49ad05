"""The inputs of the combined secondary vertex tag, in its three categories."""

import math
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish_processors.flavour.chains import JetVertices
from billfish_processors.flavour.cms.geometry import (
    across,
    along,
    delta_r,
    eta,
    transverse,
    vector_of,
)
from billfish_processors.flavour.cms.tracks import JetTracks
from billfish_processors.maths.masses import PION
from billfish_processors.maths.vectors import ZERO_VECTOR, energy_of, invariant_mass, moved

Features = dict[str, np.ndarray | bf.Jagged]

RECO_VERTEX, PSEUDO_VERTEX, NO_VERTEX = range(3)
#: Two tracks beyond this signed rφ significance make a pseudo-vertex.
_DISPLACED = 2.0
#: The tracks of a charm decay seldom weigh more, GeV.
_CHARM_MASS = 1.5
#: Keeps the rapidity of a track with an absurd momentum finite.
_FASTEST = 1 - 1e-12
_OF_ALL = ("VertexCategory", "JetPt", "JetAbsEta")
_OF_EITHER = ("VertexMass", "VertexTracks", "VertexEnergyShare", "VertexDeltaR")
_SCALARS = (*_OF_ALL, "CharmSignificance", *_OF_EITHER, "FlightSignificance")
_INPUTS = np.dtype([(name, np.float64) for name in _SCALARS])


class _Lists(NamedTuple):
    offsets: np.ndarray
    values: np.ndarray


def combined_inputs(
    axes: np.ndarray,
    tracks: JetTracks,
    selected: np.ndarray,
    vertices: JetVertices,
    best: np.ndarray,
    side: float,
) -> Features:
    """A vertex input is NaN, or an empty list, in the categories that lack it.

    `selected` marks the tracks that pass the cuts, and `best` has each jet's BEST_VERTEX. With a
    `side` of -1 every sign is turned, as the negative tags see them.
    """
    table = np.full(len(axes) * len(_SCALARS), np.nan).view(_INPUTS)
    lists = [_Lists(np.zeros_like(tracks.offsets), np.empty(len(selected))) for _ in range(2)]
    _describe_tracks(tracks, selected, side, table, lists[0])
    _describe_vertices(axes, tracks, selected, vertices, best, side, table, lists[1])
    significances, rapidities = (bf.Jagged(ends, values[: ends[-1]]) for ends, values in lists)
    return {
        **{name: table[name] for name in _OF_ALL},
        "TrackSignificance": significances,
        **{name: table[name] for name in ("CharmSignificance", *_OF_EITHER)},
        "TrackRapidity": rapidities,
        "FlightSignificance": table["FlightSignificance"],
    }


@kernel
def _describe_tracks(
    tracks: JetTracks, selected: np.ndarray, side: float, table: np.ndarray, significances: _Lists
) -> None:
    """CharmSignificance is that of the track which lifts the mass so far above charm's; else -1."""
    size = 0
    for jet in range(len(table)):
        start, stop = tracks.offsets[jet], tracks.offsets[jet + 1]
        total, energy, is_heavy, table[jet].CharmSignificance = ZERO_VECTOR, 0.0, False, -1.0
        for rank in range(stop - start):
            i = start + rank if side > 0.0 else stop - 1 - rank
            if not selected[i]:
                continue
            track = tracks.table[i]
            significances.values[size] = side * track.significance
            size += 1
            momentum = (track.px, track.py, track.pz)
            total, energy = moved(total, momentum, 1.0), energy + energy_of(momentum, PION)
            if not is_heavy and invariant_mass(total, energy) > _CHARM_MASS:
                is_heavy, table[jet].CharmSignificance = True, side * track.significance
        significances.offsets[jet + 1] = size


@kernel
def _describe_vertices(
    axes: np.ndarray,
    tracks: JetTracks,
    selected: np.ndarray,
    vertices: JetVertices,
    best: np.ndarray,
    side: float,
    table: np.ndarray,
    rapidities: _Lists,
) -> None:
    for jet in range(len(table)):
        inputs, axis, vertex = table[jet], vector_of(axes[jet]), best[jet].row
        inputs.JetPt, inputs.JetAbsEta = transverse(axis), abs(eta(axis))
        first = rapidities.offsets[jet + 1] = rapidities.offsets[jet]
        total, energy, charged_energy, count = ZERO_VECTOR, 0.0, 0.0, 0
        for i in range(tracks.offsets[jet], tracks.offsets[jet + 1]):
            track = tracks.table[i]
            momentum = (track.px, track.py, track.pz)
            own_energy = energy_of(momentum, PION)
            charged_energy += own_energy
            is_member = vertex < 0 and selected[i] and side * track.significance_rphi > _DISPLACED
            if vertex >= 0:
                for j in range(vertices.track_offsets[vertex], vertices.track_offsets[vertex + 1]):
                    is_member |= vertices.tracks[j] == track.row
            if is_member:
                speed = min(max(along(momentum, axis) / own_energy, -_FASTEST), _FASTEST)
                rapidities.values[first + count] = math.atanh(speed)
                total, energy, count = moved(total, momentum, 1.0), energy + own_energy, count + 1
        if vertex >= 0:
            direction = vector_of(best[jet].flight)
            missing = across(total, direction)
            inputs.VertexMass = math.hypot(vertices.table[vertex].mass, missing) + missing
            inputs.VertexCategory = RECO_VERTEX
            inputs.FlightSignificance = best[jet].significance_rphi
        elif count >= 2:
            direction = total
            inputs.VertexCategory, inputs.VertexMass = PSEUDO_VERTEX, invariant_mass(total, energy)
        else:
            inputs.VertexCategory = NO_VERTEX
            continue
        inputs.VertexTracks, inputs.VertexDeltaR = count, delta_r(direction, axis)
        inputs.VertexEnergyShare = energy / max(charged_energy, 1e-30)
        rapidities.offsets[jet + 1] += count
