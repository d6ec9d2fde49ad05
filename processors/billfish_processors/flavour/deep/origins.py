"""TrackOriginFinder."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.flavour.deep.names import ORIGIN_KEYS
from billfish_processors.vertexing.decay_chain.finder import DecayChainFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class TrackOriginFinder(DecayChainFinder):
    """Find DecayChainFinder's vertices, and keep what its network makes of each track's origin."""

    tracks: bf.Reads = bf.reads(
        "V0FreeTracks", bf.Track, "A jet's tracks are taken from these.", sets=ORIGIN_KEYS
    )

    def search(self, jets: "Jets") -> tuple["Found", np.ndarray]:
        from billfish_processors.vertexing.decay_chain.network import shipped_network

        # In a fixed order, the network's float32 sums round alike however the file lists tracks.
        order = np.lexsort((-jets.helices["pt"], list_indices(jets.offsets)))
        back, network = np.argsort(order), self._network
        self._network = recorder = _Recorder(network or shipped_network())
        try:
            found, refitted = super().search(jets._replace(helices=jets.helices.take(order)))
        finally:
            self._network = network
        self._origins = np.concatenate(recorder.origins)[back]
        return found._replace(owner=found.owner[back], weights=found.weights[back]), refitted

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import hardest_tracks, tracks_by_jet

        super().process_batch(batch)
        tracks = batch[self.tracks]
        in_jets = tracks_by_jet(batch[self.jets], tracks, batch, Counter())
        rows = hardest_tracks(in_jets, self.max_tracks, Counter()).rows
        for key, chances in zip(ORIGIN_KEYS, self._origins.T, strict=True):
            tracks.extra_info.set(key, chances, rows)


class _Recorder:
    """An assignment network that remembers the origins it gave, so that it need run only once."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self.origins: list[np.ndarray] = []

    def assign(self, *graph: Any) -> Any:
        assignment = self._network.assign(*graph)
        self.origins.append(assignment.origin)
        return assignment
