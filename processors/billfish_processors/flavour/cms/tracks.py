"""The tracks of each jet, with their signed impact parameters."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish.store.jagged import list_indices, offsets_from_counts
from billfish_processors.flavour.cms import geometry
from billfish_processors.flavour.cms.parameters import TrackCuts
from billfish_processors.flavour.track_inputs import measure_impacts
from billfish_processors.tracks.packing import tracks_by_jet


@dataclass(frozen=True)
class JetTracks:
    """Tracks by jet, and within a jet by falling significance."""

    n_jets: int
    jet: np.ndarray
    #: The row in the track collection.
    row: np.ndarray
    #: Of the impact parameter in space, in rφ and in z. Positive means downstream of the IP.
    significance: np.ndarray
    significance_rphi: np.ndarray
    significance_z: np.ndarray
    #: The larger of the impact parameters in rφ and z, and the miss of the jet axis, mm.
    extent: np.ndarray
    axis_miss: np.ndarray
    #: From the IP to where the jet axis is closest to the track, mm.
    decay_length: np.ndarray
    momentum: np.ndarray
    delta_r: np.ndarray
    chi2_per_ndf: np.ndarray
    #: Infinite where the file does not say.
    hits: np.ndarray
    pixel_hits: np.ndarray

    def take(self, chosen: np.ndarray) -> "JetTracks":
        arrays = (name for name in self.__dataclass_fields__ if name != "n_jets")
        return JetTracks(self.n_jets, *(getattr(self, n).take(chosen, axis=0) for n in arrays))

    def where(self, keep: np.ndarray) -> "JetTracks":
        return self.take(np.flatnonzero(keep))

    def mirrored(self) -> "JetTracks":
        """With every sign turned, as the negative tags see them."""
        signed = ("significance", "significance_rphi", "significance_z")
        turned = replace(self, n_jets=self.n_jets, **{n: -getattr(self, n) for n in signed})
        return turned.take(self.backwards)

    @property
    def backwards(self) -> np.ndarray:
        """The order that reverses the tracks of each jet."""
        return self.offsets[self.jet + 1] - 1 - self.rank

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_from_counts(np.bincount(self.jet, minlength=self.n_jets))

    @property
    def rank(self) -> np.ndarray:
        """Each track's place in its jet, from 0."""
        return np.arange(len(self.jet)) - self.offsets[self.jet]

    def total(self, values: np.ndarray) -> np.ndarray:
        """Each jet's sum of a value, or of a row of values, of its tracks."""
        if values.ndim == 2:
            return np.column_stack([self.total(column) for column in values.T])
        return np.bincount(self.jet, values, self.n_jets).astype(np.float64)

    def passing(self, cuts: TrackCuts, max_delta_r: float) -> "JetTracks":
        return self.where(
            (self.delta_r < max_delta_r)
            & (geometry.transverse(self.momentum) >= cuts.min_pt)
            & (self.hits >= cuts.min_hits)
            & (self.axis_miss < cuts.max_axis_miss)
            & (self.decay_length < cuts.max_decay_length)
        )


def measure_tracks(
    jets: bf.Collection,
    tracks: bf.Collection,
    primaries: np.ndarray,
    batch: bf.Batch,
    counts: Counter[str],
) -> JetTracks:
    """`primaries` has the collision point of each jet."""
    groups, axes = tracks_by_jet(jets, tracks, batch, counts), jets.stack("px", "py", "pz")
    jet, rows = list_indices(groups.offsets), groups.rows
    impacts = np.empty((6, len(rows)))
    _measure(groups.helices, groups.offsets, primaries, axes, impacts)
    rphi, z, in_space, extent, distance, miss = impacts
    momentum = np.column_stack([groups.helices[name] for name in ("px", "py", "pz")])
    sine = geometry.across(momentum, axes[jet]) / geometry.lengths(momentum)
    ndf, vertex_hits = tracks["ndf"][rows], tracks["vertex_hits"][rows]
    pixel_hits = vertex_hits + np.maximum(tracks["forward_hits"][rows], 0)
    measured = JetTracks(
        n_jets=len(jets),
        jet=jet,
        row=rows,
        significance=in_space,
        significance_rphi=rphi,
        significance_z=z,
        extent=extent,
        axis_miss=miss,
        decay_length=np.sqrt(np.maximum(distance**2 - miss**2, 0.0)) / np.maximum(sine, 1e-12),
        momentum=momentum,
        delta_r=geometry.delta_r(momentum, axes[jet]),
        chi2_per_ndf=tracks["chi2"][rows] / np.where(ndf > 0, ndf, np.nan),
        hits=np.where(ndf > 0, (ndf + 5) / 2, np.inf),
        pixel_hits=np.where(vertex_hits >= 0, pixel_hits, np.inf),
    )
    order = np.lexsort((-in_space, jet))
    return measured.take(order[np.isfinite(in_space + rphi + z)[order]])


@kernel
def _measure(
    helices: np.ndarray,
    offsets: np.ndarray,
    primaries: np.ndarray,
    axes: np.ndarray,
    impacts: np.ndarray,
) -> None:
    for jet in range(len(axes)):
        start, stop = offsets[jet], offsets[jet + 1]
        axis = (axes[jet, 0], axes[jet, 1], axes[jet, 2])
        measured = measure_impacts(helices[start:stop], primaries[jet], axis)
        for quantity in range(6):
            for track in range(stop - start):
                impacts[quantity, start + track] = measured[quantity][track]
