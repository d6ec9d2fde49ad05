"""What all finders of secondary vertices share."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class VertexFinder(bf.KernelProcessor):
    """Takes jets and tracks to `find`, and stores what it found in one form for FlavourTag."""

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to search.",
        sets={"NumVertices": "Vertices of the jet, the primary counting as one."},
    )
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    vertices: bf.Writes = bf.writes(
        "Vertices", bf.Vertex, "Secondary vertices, by jet and then by distance."
    )
    max_tracks: int = bf.parameter(
        200, "Of a jet with more tracks, only this many of highest pT are used.", ge=2, le=500
    )

    def find(self, jets: "Jets", found: "Found") -> None:
        """Fill `found`. This sees plain arrays only, so that it also works without the store."""
        raise NotImplementedError

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import hardest_tracks, tracks_by_jet
        from billfish_processors.vertexing import search, table

        jets, tracks = batch[self.jets], batch[self.tracks]
        in_jets = tracks_by_jet(jets, tracks, batch, self.counts)
        in_jets = hardest_tracks(in_jets, self.max_tracks, self.counts)
        searched = search.Jets(
            in_jets.helices,
            in_jets.offsets,
            jets.stack("px", "py", "pz", "energy"),
            table.primary_vertices(batch, self.primary_vertex, jets.event_index),
        )
        found = search.nothing_found(searched)
        self.find(searched, found)
        total = found.offsets[-1]
        links = {
            "tracks": table.membership_link(tracks, in_jets.rows, found.owner, total),
            "jet": bf.Link(jets, list_indices(found.offsets)),
        }
        batch[self.vertices] = table.vertex_collection(
            found.vertices[:total], found.offsets[jets.offsets], links
        )
        jets.extra_info["NumVertices"] = np.diff(found.offsets) + 1
