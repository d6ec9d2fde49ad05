"""The tracks of each jet, with their signed impact parameters."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish_processors.flavour.cms.geometry import across, eta, transverse, turn, vector_of
from billfish_processors.flavour.cms.parameters import TrackCuts
from billfish_processors.flavour.track_inputs import measure_impacts
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.maths.vectors import length
from billfish_processors.tracks.helix import perigee_momentum
from billfish_processors.tracks.packing import TrackGroups, tracks_by_jet

_MEASURES = (
    # Of the impact parameter in space, in rφ and in z. Positive means downstream of the IP.
    *("significance", "significance_rphi", "significance_z"),
    # The larger of the impact parameters in rφ and z, and the miss of the jet axis, mm.
    *("extent", "axis_miss"),
    # From the IP to where the jet axis is closest to the track, mm.
    "decay_length",
    *("px", "py", "pz", "p", "pt", "abs_eta"),
    # Against the jet axis.
    *("pt_rel", "delta_r"),
)
#: `row` is that in the track collection. Hits are infinite where the file does not say.
TRACK = np.dtype(
    [("jet", np.int64), ("row", np.int64)]
    + [(name, np.float64) for name in (*_MEASURES, "chi2_per_ndf", "hits", "pixel_hits")]
)


class JetTracks(NamedTuple):
    """Jet i has the TRACK records table[offsets[i]:offsets[i + 1]], by falling significance."""

    table: np.ndarray
    offsets: np.ndarray

    def where(self, keep: np.ndarray) -> "JetTracks":
        kept = keep.nonzero()[0]
        return JetTracks(self.table.take(kept), kept.searchsorted(self.offsets))


def passing(tracks: np.ndarray, cuts: TrackCuts, max_delta_r: float) -> np.ndarray:
    return (
        (tracks["delta_r"] < max_delta_r)
        & (tracks["pt"] >= cuts.min_pt)
        & (tracks["hits"] >= cuts.min_hits)
        & (tracks["axis_miss"] < cuts.max_axis_miss)
        & (tracks["decay_length"] < cuts.max_decay_length)
    )


def measure_tracks(
    jets: bf.Collection,
    tracks: bf.Collection,
    primaries: np.ndarray,
    batch: bf.Batch,
    counts: Counter[str],
) -> JetTracks:
    """`primaries` has the collision point of each jet."""
    groups = tracks_by_jet(jets, tracks, batch, counts)
    measured = JetTracks(np.empty(len(groups.rows), TRACK), np.zeros_like(groups.offsets))
    quality = tracks.stack("chi2", "ndf", "vertex_hits", "forward_hits")
    _measure(groups, quality, primaries, jets.stack("px", "py", "pz"), measured)
    return measured._replace(table=measured.table[: measured.offsets[-1]])


@kernel
def _measure(
    groups: TrackGroups,
    quality: np.ndarray,
    primaries: np.ndarray,
    axes: np.ndarray,
    measured: JetTracks,
) -> None:
    order = np.empty(len(groups.rows), np.int64)
    for jet in range(len(axes)):
        start, axis = groups.offsets[jet], vector_of(axes[jet])
        helices, axis_eta = groups.helices[start : groups.offsets[jet + 1]], eta(axis)
        impacts, count = measure_impacts(helices, primaries[jet], axis), 0
        for i in range(len(helices)):
            if math.isfinite(impacts.in_space[i] + impacts.rphi[i] + impacts.z[i]):
                order[count] = i
                count += 1
        sort_by_falling(order, count, impacts.in_space)
        measured.offsets[jet + 1] = measured.offsets[jet] + count
        for rank in range(count):
            i, track = order[rank], measured.table[measured.offsets[jet] + rank]
            row, momentum = groups.rows[start + i], perigee_momentum(helices[i])
            track.jet, track.row, track.significance = jet, row, impacts.in_space[i]
            track.significance_rphi, track.significance_z = impacts.rphi[i], impacts.z[i]
            track.extent, track.axis_miss = impacts.extent[i], impacts.axis_miss[i]
            track.px, track.py, track.pz = momentum
            track.p, track.pt, own_eta = length(momentum), transverse(momentum), eta(momentum)
            track.abs_eta, track.pt_rel = abs(own_eta), across(momentum, axis)
            track.delta_r = math.sqrt(turn(momentum, axis) ** 2 + (own_eta - axis_eta) ** 2)
            aside = math.sqrt(max(impacts.distance[i] ** 2 - track.axis_miss**2, 0.0))
            track.decay_length = aside / max(track.pt_rel / track.p, 1e-12)
            ndf, vertex_hits = quality[row, 1], quality[row, 2]
            track.chi2_per_ndf = quality[row, 0] / ndf if ndf > 0 else math.nan
            track.hits = (ndf + 5) / 2 if ndf > 0 else math.inf
            pixel_hits = vertex_hits + max(quality[row, 3], 0.0)
            track.pixel_hits = pixel_hits if vertex_hits >= 0 else math.inf
