"""DecayChainFinder."""

from typing import TYPE_CHECKING, Any

import billfish as bf
from billfish_processors.settings import kernel_settings
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS, PAYLOAD
from billfish_processors.vertexing.finder import VertexFinder

if TYPE_CHECKING:
    from billfish.conditions.run import Run
    from billfish_processors.vertexing.search import Found, Jets


class DecayChainFinder(VertexFinder):
    """Find the decay points of each jet's b and c hadrons, also those with a single track.

    A small network weighs all tracks and two-track fits of a jet together, and says which tracks
    share a decay. Least-squares fits of those tracks are the vertices.
    """

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to search.",
        sets={"NumVertices": "Vertices of the jet, the primary counting as one."} | CHAIN_INPUTS,
    )
    network: str = bf.payload(PAYLOAD, "The payload that holds the assignment network.")
    min_link: float = bf.parameter(
        0.3, "Groups of tracks join if their pairs share a decay with this mean chance.", gt=0, le=1
    )
    max_track_chi2: float = bf.parameter(12.0, "Largest χ² of a track in a vertex.", gt=0)
    merge_probability: float = bf.parameter(
        0.05, "Two vertices merge if the rise of χ² is more probable than this.", ge=0, le=1
    )
    min_vertex_probability: float = bf.parameter(
        0.95, "A vertex of several tracks has one that is this surely from b or c.", ge=0, le=1
    )
    min_significance: float = bf.parameter(2.0, "Its least flight over the error of that.", ge=0)
    min_single_probability: float = bf.parameter(
        0.6, "Any other track surer than this gets its own vertex; 1 gives none.", ge=0, le=1
    )
    spread_about_vertex: float = bf.parameter(
        0.04, "That lies this near the line to the jet's first vertex, rad.", ge=1e-3, le=1
    )
    spread_about_axis: float = bf.parameter(
        0.08, "In a jet without one, it lies this near the jet axis, rad.", ge=1e-3, le=1
    )

    _network: Any = None

    def begin_run(self, run: "Run") -> None:
        from billfish_processors.vertexing.decay_chain.network import load_network

        self._network = load_network(run.payload(self.network))

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.decay_chain.assembly import ChainSettings
        from billfish_processors.vertexing.decay_chain.network import shipped_network
        from billfish_processors.vertexing.decay_chain.search import find_chains

        network = self._network or shipped_network()
        settings = kernel_settings(ChainSettings, self)
        self._inputs, self._origins = find_chains(jets, network, settings, found)

    def process_batch(self, batch: bf.Batch) -> None:
        super().process_batch(batch)
        for name, values in zip(CHAIN_INPUTS, self._inputs.T, strict=True):
            batch[self.jets].extra_info[name] = values
