"""TrackOriginFinder."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.flavour.deep.names import ORIGIN_KEYS
from billfish_processors.vertexing.decay_chain.finder import DecayChainFinder

if TYPE_CHECKING:
    from billfish_processors.tracks.packing import TrackGroups
    from billfish_processors.vertexing.search import Found, Jets


class TrackOriginFinder(DecayChainFinder):
    """Find DecayChainFinder's vertices, and keep what its network makes of each track's origin."""

    tracks: bf.Reads = bf.reads(
        "V0FreeTracks", bf.Track, "A jet's tracks are taken from these.", sets=ORIGIN_KEYS
    )

    def search(self, jets: "Jets") -> tuple["Found", np.ndarray]:
        # In a fixed order, the network's float32 sums round alike however the file lists tracks.
        order = np.lexsort((-jets.helices["pt"], list_indices(jets.offsets)))
        found, refitted = super().search(jets._replace(helices=jets.helices.take(order)))
        back = np.argsort(order)
        self._origins = self._origins[back]
        return found._replace(owner=found.owner[back], weights=found.weights[back]), refitted

    def process_tracks(self, batch: bf.Batch, in_jets: "TrackGroups") -> None:
        super().process_tracks(batch, in_jets)
        for key, chances in zip(ORIGIN_KEYS, self._origins.T, strict=True):
            batch[self.tracks].extra_info.set(key, chances, in_jets.rows)
