"""The impact parameters of a jet's tracks, and LCFIPlus's variables that need no template."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.flavour.lcfiplus.names import TRACK_VARIABLES
from billfish_processors.flavour.track_inputs import measure_impacts
from billfish_processors.maths import masses
from billfish_processors.maths.vectors import ZERO_VECTOR, energy_of, invariant_mass, length, moved
from billfish_processors.tracks.helix import approach, perigee_momentum
from billfish_processors.tracks.packing import TrackGroups
from billfish_processors.vertexing.table import position_of

TRACK_RECORD = np.dtype([(name, np.float64) for name in TRACK_VARIABLES])

#: A track is displaced beyond this significance.
DISPLACED = 5.0
#: Tracks further from the IP in rφ or z are left out: few of them are of heavy hadrons. In mm.
MAX_IMPACT = 5.0
_MIN_LEADING_MOMENTUM = 1.0
_MAX_D0_FOR_MASS, _MAX_Z0_FOR_MASS = 2.0, 3.0
_MUON, _ELECTRON = 13, 11


class Impacts(NamedTuple):
    """A row for each track. The columns of `distance` and `significance` are rφ and z."""

    jet: np.ndarray
    #: From the IP, mm.
    distance: np.ndarray
    #: Positive if the track crosses the jet downstream of the IP.
    significance: np.ndarray


@kernel
def describe_tracks(
    groups: TrackGroups,
    pdg: np.ndarray,
    momenta: np.ndarray,
    primaries: np.ndarray,
    impacts: Impacts,
    table: np.ndarray,
) -> int:
    """Fill `table`, of zeroed TRACK_RECORD, and the `impacts` within MAX_IMPACT; count those.

    `pdg` is the code of each track's particle, and `momenta` each jet's px, py, pz and energy.
    """
    size = 0
    for jet in range(len(table)):
        start, ip, out = groups.offsets[jet], primaries[jet], table[jet]
        tracks = groups.helices[start : groups.offsets[jet + 1]]
        signed = measure_impacts(tracks, ip, (momenta[jet, 0], momenta[jet, 1], momenta[jet, 2]))
        total, energy, first, second = ZERO_VECTOR, 0.0, -1, -1
        for track in range(len(tracks)):
            near = approach(tracks[track], position_of(ip))
            d0, z0, rphi, z = abs(near.across), abs(near.above), signed.rphi[track], signed.z[track]
            if not (d0 < MAX_IMPACT and z0 < MAX_IMPACT):
                continue
            impacts.jet[size], impacts.distance[size, 0], impacts.distance[size, 1] = jet, d0, z0
            impacts.significance[size, 0], impacts.significance[size, 1] = rphi, z
            size += 1
            momentum = perigee_momentum(tracks[track])
            if max(abs(rphi), abs(z)) > DISPLACED and not math.isnan(z):
                out.nmuon += abs(pdg[start + track]) == _MUON
                out.nelectron += abs(pdg[start + track]) == _ELECTRON
                if d0 < _MAX_D0_FOR_MASS and z0 < _MAX_Z0_FOR_MASS:
                    total = moved(total, momentum, 1.0)
                    energy += energy_of(momentum, masses.PION)
            if length(momentum) > _MIN_LEADING_MOMENTUM:
                if first < 0 or _leads(rphi, signed.rphi[first]):
                    first, second = track, first
                elif second < 0 or _leads(rphi, signed.rphi[second]):
                    second = track
        out.trkmass = invariant_mass(total, energy)
        if first >= 0:
            out.trk1d0sig, out.trk1z0sig = signed.rphi[first], signed.z[first]
            out.trk1pt_jete = tracks[first].pt / momenta[jet, 3]
        if second >= 0:
            out.trk2d0sig, out.trk2z0sig = signed.rphi[second], signed.z[second]
            out.trk2pt_jete = tracks[second].pt / momenta[jet, 3]
    return size


@inline_kernel
def _leads(significance: float, other: float) -> bool:
    """NaN comes last."""
    return significance > other or (math.isnan(other) and not math.isnan(significance))
