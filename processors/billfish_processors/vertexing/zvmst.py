"""ZVMST."""

from typing import TYPE_CHECKING

import billfish as bf
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.zvtop import TopologicalFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class ZVMST(TopologicalFinder):
    """Find each jet's secondary vertices from the spanning tree of its strongest track pairs."""

    ip_chi2_cut: float = bf.parameter(4.0, "A track within this χ² of the IP stays there.", ge=0)
    site_chi2_cut: float = bf.parameter(10.0, "Largest χ² of a track at its maximum.", gt=0, lt=50)
    value_power: float = bf.parameter(
        1.0, "A track goes where its tube times V to this power is largest.", ge=0, le=10
    )
    min_significance: float = bf.parameter(0.0, "Least flight of a vertex over its error.", ge=0)

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.pairs import TopologySettings
        from billfish_processors.vertexing.spanning_tree import SiteSettings, find_vertices

        find_vertices(
            jets,
            kernel_settings(TopologySettings, self),
            kernel_settings(SiteSettings, self),
            found,
        )
