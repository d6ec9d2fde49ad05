"""ZVKIN."""

from typing import TYPE_CHECKING

import billfish as bf
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.finder import VertexFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class ZVKIN(VertexFinder):
    """Find each jet's secondary vertices along a ghost track, the line of the hadron's flight.

    A decay to a single track is found where that track crosses the ghost.
    """

    min_width: float = bf.parameter(0.005, "The ghost's width at the start, mm.", ge=1e-4, le=10)
    max_width: float = bf.parameter(
        0.05, "A track that needs a wider ghost than this does not widen it, mm.", ge=0, le=10
    )
    width_chi2: float = bf.parameter(9.0, "It widens until tracks cross within this χ².", gt=0)
    outlier_chi2: float = bf.parameter(
        16.0, "Beyond this χ² a track's pull on the ghost's direction fades.", gt=0, le=1e6
    )
    jet_axis_error: float = bf.parameter(
        0.1, "How far the flight strays from the jet axis, rad; 10 sets it free.", ge=1e-4, le=10
    )
    stray: float = bf.parameter(
        0.13, "How far decays lie off any one line, mm. One-track errors include it.", ge=0, le=10
    )
    max_flight: float = bf.parameter(50.0, "Largest distance of a vertex, mm.", gt=0, le=1e4)
    min_probability: float = bf.parameter(1e-5, "Least χ² probability of a vertex.", gt=0, lt=1)
    max_merge_chi2: float = bf.parameter(25.0, "Largest rise of χ² when two merge.", gt=0)
    min_ip_chi2: float = bf.parameter(
        18.0, "A vertex's tracks have a χ² at the IP that is larger by this.", ge=0
    )
    min_lone_ip_chi2: float = bf.parameter(25.0, "The same for a one-track vertex.", ge=0)
    max_lone_miss: float = bf.parameter(
        2.0, "Such a track misses the IP by at most this, mm; 0 admits none.", ge=0
    )
    max_lone_error: float = bf.parameter(10.0, "Largest error of its vertex, mm.", gt=0, le=1e4)

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.ghost import GhostSettings
        from billfish_processors.vertexing.ghost_vertices import MergeSettings, find_vertices

        find_vertices(
            jets, kernel_settings(GhostSettings, self), kernel_settings(MergeSettings, self), found
        )
