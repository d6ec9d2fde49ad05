"""What all finders of secondary vertices share."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.store.jagged import list_indices
from billfish_processors.vertexing.fitters.options import FitterOptions, FitterOrNone

if TYPE_CHECKING:
    from billfish_processors.tracks.packing import TrackGroups
    from billfish_processors.vertexing.search import Found, Jets


class VertexFinder(bf.KernelProcessor):
    """Takes jets and tracks to `find`, and stores what it found in one form for FlavourTag."""

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to search.",
        sets={
            "NumVertices": "Vertices of the jet, the primary counting as one. "
            "The key follows `vertices`: with MSTVertices it is NumMSTVertices."
        },
    )
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    vertices: bf.Writes = bf.writes(
        "Vertices", bf.Vertex, "Secondary vertices, by jet and then by distance."
    )
    max_tracks: int = bf.parameter(
        200, "Of a jet with more tracks, only this many of highest pT are used.", ge=2, le=500
    )
    fitter: FitterOrNone = bf.parameter(
        "none", "The final fit of each vertex and its momenta; none keeps the finder's own."
    )
    fitter_options: FitterOptions = bf.parameter(FitterOptions(), "How that fitter weighs tracks.")

    @property
    def count_key(self) -> str:
        """Named for the collection, so that a second finder leaves the first one's count alone."""
        return f"Num{self.vertices}"

    def ports(self) -> list[tuple[str, str, Port]]:
        def renamed(port: Port) -> Port:
            keys = (self.count_key if key == "NumVertices" else key for key in port.sets)
            return replace(port, sets=dict(zip(keys, port.sets.values(), strict=True)))

        return [(parameter, name, renamed(port)) for parameter, name, port in super().ports()]

    def find(self, jets: "Jets", found: "Found") -> None:
        """Fill `found`. This sees plain arrays only, so that it also works without the store."""
        raise NotImplementedError

    def search(self, jets: "Jets") -> tuple["Found", np.ndarray]:
        """`find` and then the final fit, and whether that refitted each vertex's momenta."""
        from billfish_processors.vertexing.search import nothing_found

        found = nothing_found(jets)
        self.find(jets, found)
        if self.fitter == "none":
            return found, np.zeros(found.offsets[-1], bool)
        from billfish_processors.vertexing.fitters.final_fit import refit_found

        refitted, failures = refit_found(jets, found, self.fitter, self.fitter_options)
        self.counts["vertices left as found, since their final fit failed"] += failures
        return found, refitted

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import hardest_tracks, tracks_by_jet

        in_jets = tracks_by_jet(batch[self.jets], batch[self.tracks], batch, self.counts)
        self.process_tracks(batch, hardest_tracks(in_jets, self.max_tracks, self.counts))

    def process_tracks(self, batch: bf.Batch, in_jets: "TrackGroups") -> None:
        """Search these tracks of each jet, and store the result."""
        from billfish_processors.vertexing import search, table
        from billfish_processors.vertexing.fitters.momenta import momentum_columns

        jets, tracks = batch[self.jets], batch[self.tracks]
        searched = search.Jets(
            in_jets.helices,
            in_jets.offsets,
            jets.stack("px", "py", "pz", "energy"),
            table.primary_vertices(batch, self.primary_vertex, jets.event_index),
        )
        found, refitted = self.search(searched)
        vertices, owner, weights = found.vertices[: found.offsets[-1]], found.owner, found.weights
        links = {
            "tracks": table.membership_link(tracks, in_jets.rows, owner, len(vertices), weights),
            "jet": bf.Link(jets, list_indices(found.offsets)),
        }
        columns = momentum_columns(in_jets.helices, owner, weights, vertices, refitted)
        del columns["mass"]
        batch[self.vertices] = table.vertex_collection(
            vertices, found.offsets[jets.offsets], links, columns
        )
        jets.extra_info[self.count_key] = np.diff(found.offsets) + 1
