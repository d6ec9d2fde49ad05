"""ZVTOP, and what it shares with ZVMST."""

from typing import TYPE_CHECKING

import billfish as bf
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.finder import VertexFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class TopologicalFinder(VertexFinder):
    """A finder that looks for maxima of the vertex function V."""

    ip_weight: float = bf.parameter(3.0, "The IP counts as this many tracks.", ge=0)
    axis_weight_per_gev: float = bf.parameter(
        0.06, "K in the weight exp(-K angle²) about the jet axis, per GeV of jet energy.", ge=0
    )
    core_radius: float = bf.parameter(0.005, "No axis weight within this radius, mm.", ge=0)
    core_offset: float = bf.parameter(0.01, "How far behind the IP a vertex may be, mm.", gt=0)
    pair_chi2_cut: float = bf.parameter(10.0, "Largest χ² of each member of a pair.", gt=0, lt=50)
    trim_chi2_cut: float = bf.parameter(8.0, "Largest χ² of a track in a final vertex.", gt=0)
    resolver_cut: float = bf.parameter(
        0.7, "Two maxima are distinct if V dips below this share of the lower.", gt=0, le=1
    )


class ZVTOP(TopologicalFinder):
    """Find each jet's secondary vertices with the topological finder ZVRES."""

    propagate_errors: bool = bf.parameter(
        True, "Carry track errors to each point. LCFIVertex uses those at the perigee."
    )

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.pairs import TopologySettings
        from billfish_processors.vertexing.zvres import find_vertices

        jets.helices["propagate_errors"] = self.propagate_errors
        find_vertices(jets, kernel_settings(TopologySettings, self), found)
