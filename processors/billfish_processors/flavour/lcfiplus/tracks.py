"""The impact parameters of a jet's tracks, and LCFIPlus's variables that need no template."""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.flavour.track_inputs import measure_impacts
from billfish_processors.maths import masses
from billfish_processors.tracks.helix import approach
from billfish_processors.vertexing.table import position_of

#: A track is displaced beyond this significance.
DISPLACED = 5.0
#: Tracks further from the IP in rφ or z are left out: few of them are of heavy hadrons. In mm.
MAX_IMPACT = 5.0
_MIN_LEADING_MOMENTUM = 1.0
_MAX_IMPACTS_FOR_MASS = (2.0, 3.0)
_LEPTONS = {"nmuon": 13, "nelectron": 11}


class Impacts(NamedTuple):
    """A row for each track. The columns of `distance` and `significance` are rφ and z."""

    jet: np.ndarray
    #: From the IP, mm.
    distance: np.ndarray
    #: Positive if the track crosses the jet downstream of the IP.
    significance: np.ndarray


@kernel
def fill_impacts(
    helices: np.ndarray,
    offsets: np.ndarray,
    momenta: np.ndarray,
    primaries: np.ndarray,
    impacts: Impacts,
) -> None:
    for jet in range(len(primaries)):
        start, ip = offsets[jet], primaries[jet]
        tracks = helices[start : offsets[jet + 1]]
        signed = measure_impacts(tracks, ip, (momenta[jet, 0], momenta[jet, 1], momenta[jet, 2]))
        for track in range(len(tracks)):
            near, row = approach(tracks[track], position_of(ip)), start + track
            impacts.distance[row, 0], impacts.distance[row, 1] = abs(near.across), abs(near.above)
            impacts.significance[row, 0] = signed.rphi[track]
            impacts.significance[row, 1] = signed.z[track]


def track_variables(
    impacts: Impacts, momenta: np.ndarray, pdg: np.ndarray, energies: np.ndarray
) -> dict[str, np.ndarray]:
    """TRACK_VARIABLES of jets of these energies, from each track's momentum and particle code."""

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(impacts.jet, values, len(energies))

    displaced = abs(impacts.significance).max(axis=1) > DISPLACED
    variables = {name: summed(displaced & (abs(pdg) == code)) for name, code in _LEPTONS.items()}
    counted = displaced & (impacts.distance < _MAX_IMPACTS_FOR_MASS).all(axis=1)
    energy = summed(counted * np.hypot(np.linalg.norm(momenta, axis=1), masses.PION))
    squared_momentum = sum(summed(counted * component) ** 2 for component in momenta.T)
    variables["trkmass"] = np.sqrt(np.maximum(energy**2 - squared_momentum, 0))
    return variables | _leading_tracks(impacts, momenta, energies)


def _leading_tracks(
    impacts: Impacts, momenta: np.ndarray, energies: np.ndarray
) -> dict[str, np.ndarray]:
    hard = np.flatnonzero(np.linalg.norm(momenta, axis=1) > _MIN_LEADING_MOMENTUM)
    order = hard[np.lexsort((-impacts.significance[hard, 0], impacts.jet[hard]))]
    rank = 1 + np.arange(len(order)) - np.searchsorted(impacts.jet[order], impacts.jet[order])
    columns = {
        "d0sig": impacts.significance[:, 0],
        "z0sig": impacts.significance[:, 1],
        "pt_jete": np.hypot(momenta[:, 0], momenta[:, 1]) / energies[impacts.jet],
    }
    return {
        f"trk{place}{name}": np.bincount(impacts.jet[rows], values[rows], len(energies))
        for place, rows in ((1, order[rank == 1]), (2, order[rank == 2]))
        for name, values in columns.items()
    }
