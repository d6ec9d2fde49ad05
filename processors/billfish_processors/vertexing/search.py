"""What a finder's kernel takes and fills."""

from typing import NamedTuple

import numpy as np

from billfish_processors.vertexing.table import VERTEX


class Jets(NamedTuple):
    """Jet i has the HELIX records helices[offsets[i]:offsets[i + 1]]."""

    helices: np.ndarray
    offsets: np.ndarray
    #: px, py, pz and energy of each jet.
    momenta: np.ndarray
    #: Each jet's collision point, as a VERTEX record.
    primaries: np.ndarray


class Found(NamedTuple):
    """Jet i has the VERTEX records vertices[offsets[i]:offsets[i + 1]], nearest the IP first."""

    vertices: np.ndarray
    offsets: np.ndarray
    #: For each helix, the row of its secondary vertex, or -1.
    owner: np.ndarray
    #: For each helix, its weight in that vertex's fit: 1 unless the finder says otherwise.
    weights: np.ndarray


def nothing_found(jets: Jets) -> Found:
    """Room for a vertex for each track, since no track is in two."""
    tracks = len(jets.helices)
    return Found(
        np.zeros(tracks, VERTEX), np.zeros_like(jets.offsets), np.full(tracks, -1), np.ones(tracks)
    )
