"""The records and settings of the cluster kernels. Importing them does not import numba."""

from typing import NamedTuple

import numpy as np

#: `lateness` is the time in units of a photon's error, to which `delay` in ns is added. `truth`
#: and `track` are rows of their records, or -1.
CLUSTER = np.dtype(
    [
        *((name, np.float64) for name in ("energy", "x", "y", "z", "hits", "core")),
        *((name, np.float64) for name in ("lateness", "delay", "track_distance")),
        *((name, np.int64) for name in ("region", "truth", "track")),
    ],
    align=True,
)
#: Electron, muon, kaon and proton: each has an axis along which it is told from the pion.
SPECIES = (11, 13, 321, 2212)


class Background(NamedTuple):
    per_event: float
    energy: float
    time_window: float


class SplitOffs(NamedTuple):
    per_shower: float
    energy: float
    distance: float


class Clusters(NamedTuple):
    """The card's model describes each value."""

    photon_efficiency: float
    leak_rate: float
    leak_size: float
    crystals: float
    passing_energy: float
    interaction_rate: float
    matching_efficiency: float
    split_offs: SplitOffs
    background: Background
