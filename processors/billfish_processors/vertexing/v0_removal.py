"""V0Removal."""

import numpy as np

import billfish as bf
from billfish_processors.settings import kernel_settings


class V0Removal(bf.KernelProcessor):
    """Leave out the tracks of K0S and Λ decays and of conversions, which mimic heavy flavour.

    A V0 is a pair of opposite charge that meets away from the collision point, points back to it
    and has the right mass. A mass window of 0 switches that kind off.
    """

    tracks: bf.Reads = bf.reads(
        "SelectedTracks",
        bf.Track,
        "The tracks to pair.",
        sets={"V0Parent": "22, 310 or 3122 for a track of a conversion, K0S or Λ; otherwise 0."},
    )
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    remaining: bf.Writes = bf.writes("V0FreeTracks", bf.Track, "The tracks that are in no V0.")
    max_gap: float = bf.parameter(5.0, "The two tracks come this close, mm.", gt=0)
    max_chi2: float = bf.parameter(50.0, "Largest χ² of a K0S or Λ vertex.", gt=0)
    min_track_chi2: float = bf.parameter(9.0, "Each track misses the IP by this χ².", ge=0)
    min_distance: float = bf.parameter(1.0, "Shortest flight from the IP, mm.", ge=0)
    min_conversion_radius: float = bf.parameter(9.0, "No material lies within this, mm.", ge=0)
    max_pointing_angle: float = bf.parameter(
        0.03, "Largest angle between a V0's momentum and its flight, rad.", gt=0, le=np.pi
    )
    photon_window: float = bf.parameter(0.01, "Largest mass of a conversion, GeV.", ge=0)
    kaon_window: float = bf.parameter(0.01, "Half-width about the K0S mass, GeV.", ge=0)
    lambda_window: float = bf.parameter(0.004, "Half-width about the Λ mass, GeV.", ge=0)

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_event
        from billfish_processors.vertexing.table import primary_vertices
        from billfish_processors.vertexing.v0 import V0Settings, mark_v0_tracks

        tracks = batch[self.tracks]
        usable = tracks_by_event(tracks, batch, self.counts)
        primaries = primary_vertices(batch, self.primary_vertex, np.arange(len(batch)))
        settings = kernel_settings(V0Settings, self)
        parent = np.zeros(len(usable.rows), np.int64)
        mark_v0_tracks(usable.helices, usable.offsets, primaries, settings, parent)
        tracks.extra_info.set("V0Parent", parent, usable.rows)
        keep = np.zeros(len(tracks), bool)
        keep[usable.rows] = parent == 0
        batch[self.remaining] = tracks.select(keep)
