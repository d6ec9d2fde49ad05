"""The tracks of a jet's decay chain: those near the line from the IP to its outermost vertex."""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.chains import DecayChains
from billfish_processors.maths.vectors import (
    Vector,
    difference,
    dot,
    length,
    moved,
    unit,
)
from billfish_processors.tracks.helix import Helix, closest_point, track_chi2
from billfish_processors.vertexing.table import position_of


class AttachmentSettings(NamedTuple):
    all_vertex_tracks: bool
    min_fraction: float
    max_fraction: float
    max_miss: float
    min_ip_chi2: float


@kernel
def attach_tracks(
    tracks: np.ndarray,
    in_vertex: np.ndarray,
    origin: Vector,
    seed: Vector,
    settings: AttachmentSettings,
    members: np.ndarray,
) -> int:
    """List in `members` the tracks attached to the axis from `origin` to `seed`, and count them."""
    count, flight = 0, length(difference(seed, origin))
    for track in range(len(tracks)):
        attached = settings.all_vertex_tracks and in_vertex[track]
        if not attached and track_chi2(tracks[track], origin) >= settings.min_ip_chi2:
            along, miss = _closest_to_axis(tracks[track], origin, seed)
            in_range = settings.min_fraction * flight < along < settings.max_fraction * flight
            attached = in_range and miss < settings.max_miss
        if attached:
            members[count] = track
            count += 1
    return count


@kernel
def _closest_to_axis(helix: Helix, origin: Vector, seed: Vector) -> tuple[float, float]:
    """How far along the axis the track comes closest to it, and how close, in mm."""
    axis, point = unit(difference(seed, origin)), seed
    along, miss = 0.0, 0.0
    # Each round takes the track for its tangent at the last round's closest point.
    for _ in range(6):
        on_track, momentum = closest_point(helix, point)
        direction, offset = unit(momentum), difference(on_track, origin)
        cosine, ahead = dot(direction, axis), dot(offset, axis)
        step = (cosine * ahead - dot(offset, direction)) / max(1.0 - cosine * cosine, 1e-12)
        point, along = moved(on_track, direction, step), ahead + step * cosine
        miss = length(moved(difference(point, origin), axis, -along))
        if abs(step) < 0.01:
            break
    return along, miss


@kernel
def attached_charges(
    chains: DecayChains, origins: np.ndarray, settings: AttachmentSettings, charges: np.ndarray
) -> None:
    """Add the charge of each jet's attached tracks to `charges`."""
    members = np.empty(len(chains.helices), np.int64)
    for jet in range(len(charges)):
        start, outermost = chains.offsets[jet], chains.vertex_offsets[jet + 1] - 1
        if outermost >= chains.vertex_offsets[jet]:
            tracks = chains.helices[start : chains.offsets[jet + 1]]
            origin, seed = position_of(origins[jet]), position_of(chains.vertices[outermost])
            count = attach_tracks(tracks, chains.in_vertex[start:], origin, seed, settings, members)
            for place in range(count):
                charges[jet] += tracks[members[place]].charge
