"""ZVMST."""

from typing import TYPE_CHECKING

import billfish as bf
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.zvtop import TopologicalFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class ZVMST(TopologicalFinder):
    """Find each jet's secondary vertices from the spanning tree of its strongest track pairs."""

    ip_weight = 5.0
    resolver_cut = 0.5
    core_radius = 0.0
    trim_chi2_cut = 12.0
    value_power: float = bf.parameter(
        2.0, "A track goes where its tube times V to this power is largest.", ge=0, le=10
    )
    leftover_ip_chi2: float = bf.parameter(
        14.0,
        "Two tracks that no maximum took may pair up if each misses the IP by this χ².",
        ge=0,
        lt=50,
    )
    min_significance: float = bf.parameter(2.0, "Least flight of a vertex over its error.", ge=0)

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.pairs import TopologySettings
        from billfish_processors.vertexing.spanning_tree import SiteSettings, find_vertices

        find_vertices(
            jets,
            kernel_settings(TopologySettings, self),
            kernel_settings(SiteSettings, self),
            found,
        )
