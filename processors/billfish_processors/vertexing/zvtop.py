"""ZVTOP."""

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.settings import kernel_settings


class ZVTOP(bf.KernelProcessor):
    """Find each jet's secondary vertices with the topological finder ZVRES."""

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
    propagate_errors: bool = bf.parameter(
        True, "Carry track errors to each point. LCFIVertex uses those at the perigee."
    )
    max_tracks: int = bf.parameter(
        200, "Of a jet with more tracks, only this many of highest pT are used.", ge=2, le=500
    )

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish.kernels import kernel_array
        from billfish_processors.tracks.packing import hardest_tracks, tracks_by_jet
        from billfish_processors.vertexing import table, zvres

        jets, tracks = batch[self.jets], batch[self.tracks]
        in_jets = tracks_by_jet(jets, tracks, batch, self.counts)
        in_jets = hardest_tracks(in_jets, self.max_tracks, self.counts)
        in_jets.helices["propagate_errors"] = self.propagate_errors
        # A vertex has two tracks or more, and no track is in two.
        found = np.empty(len(in_jets.rows) // 2, table.VERTEX)
        offsets, owner = np.zeros(len(jets) + 1, np.int64), np.full(len(in_jets.rows), -1)
        zvres.find_vertices(
            in_jets.helices,
            in_jets.offsets,
            kernel_array(jets["energy"]),
            table.primary_vertices(batch, self.primary_vertex, jets.event_index),
            kernel_settings(zvres.ZvresSettings, self),
            found,
            offsets,
            owner,
        )
        links = {
            "tracks": table.membership_link(tracks, in_jets.rows, owner, offsets[-1]),
            "jet": bf.Link(jets, list_indices(offsets)),
        }
        batch[self.vertices] = table.vertex_collection(
            found[: offsets[-1]], offsets[jets.offsets], links
        )
        jets.extra_info["NumVertices"] = np.diff(offsets) + 1
