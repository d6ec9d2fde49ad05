"""The charge dipole of SLD, which tells b from anti-b in the decay of a neutral B.

A b quark's hadron decays mostly to a D that is positive or neutral, and leaves the rest negative.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.attachment import AttachmentSettings, attach_tracks
from billfish_processors.flavour.chains import DecayChains
from billfish_processors.maths.vectors import difference, length
from billfish_processors.tracks.helix import track_chi2
from billfish_processors.vertexing.table import position_of


class DipoleSettings(NamedTuple):
    attachment: AttachmentSettings
    min_separation: float
    max_separation: float
    max_d_mass: float


@kernel
def charge_dipoles(
    chains: DecayChains, origins: np.ndarray, settings: DipoleSettings, dipoles: np.ndarray
) -> None:
    """Set each jet's dipole, if any, taking its innermost vertex for B and its outermost for D."""
    members = np.empty(len(chains.helices), np.int64)
    for jet in range(len(dipoles)):
        first, last = chains.vertex_offsets[jet], chains.vertex_offsets[jet + 1] - 1
        if last <= first or chains.vertices[last].mass > settings.max_d_mass:
            continue
        inner, outer = position_of(chains.vertices[first]), position_of(chains.vertices[last])
        start, separation = chains.offsets[jet], length(difference(outer, inner))
        tracks, origin = chains.helices[start : chains.offsets[jet + 1]], position_of(origins[jet])
        in_vertex, total, outer_charge = chains.in_vertex[start:], 0.0, 0.0
        for place in range(
            attach_tracks(tracks, in_vertex, origin, outer, settings.attachment, members)
        ):
            track = tracks[members[place]]
            total += track.charge
            outer_charge += track.charge * (track_chi2(track, outer) < track_chi2(track, inner))
        apart = settings.min_separation <= separation <= settings.max_separation
        if apart and total == 0.0 and outer_charge != 0.0:
            dipoles[jet] = math.copysign(separation, outer_charge)
