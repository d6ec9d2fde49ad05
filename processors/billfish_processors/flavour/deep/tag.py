"""DeepTag."""

from typing import TYPE_CHECKING, Any

import billfish as bf
from billfish_processors.flavour.deep.names import ORIGIN_KEYS, PAYLOAD, TAGS
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS

if TYPE_CHECKING:
    from billfish.conditions.run import Run


class DeepTag(bf.KernelProcessor):
    """Tag each jet as b, c, s, light or gluon, and give the sign of its quark's charge.

    A network weighs all of the jet's tracks, neutral particles and vertices. TrackOriginFinder
    must have run on the same jets.
    """

    jets: bf.Reads = bf.reads(
        "Jets", bf.Particle, "The jets to tag.", needs=tuple(CHAIN_INPUTS), sets=TAGS
    )
    tracks: bf.Reads = bf.reads(
        "Tracks",
        bf.Track,
        "All tracks, also those of V0s and those that no selection kept.",
        needs=tuple(ORIGIN_KEYS),
    )
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex, "The jets' secondary vertices.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    weights: str = bf.payload(PAYLOAD, "The payload that holds the network.")

    # The rehearsal comes before any run, so it has no network.
    _network: Any = None

    def begin_run(self, run: "Run") -> None:
        from billfish_processors.flavour.deep.network import load_network

        self._network = load_network(run.payload(self.weights))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.deep.constituents import gather
        from billfish_processors.flavour.deep.features import describe

        jets = describe(gather(batch, self.jets, self.tracks, self.vertices, self.primary_vertex))
        if self._network is not None:
            for key, values in self._network.tags(jets).items():
                batch[self.jets].extra_info[key] = values
