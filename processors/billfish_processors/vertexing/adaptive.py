"""AdaptiveVertexFinder and AdaptiveVertexReconstructor."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.vertexing.finder import VertexFinder
from billfish_processors.vertexing.fitters.options import BeamSpot

if TYPE_CHECKING:
    from billfish_processors.tracks.packing import TrackGroups
    from billfish_processors.vertexing.fitters.outcome import Fitted
    from billfish_processors.vertexing.search import Found, Jets


class QualityFilters(bf.Parameters):
    """What a secondary vertex must pass."""

    min_flight: float = bf.parameter(0.1, "Least distance from the IP in xy, mm.", ge=0)
    max_flight: float = bf.parameter(25.0, "Largest distance from the IP in xy, mm.", gt=0)
    min_significance: float = bf.parameter(3.0, "Least such distance over its error.", ge=0)
    max_shared: float = bf.parameter(
        0.65, "Largest share of its tracks that fit the IP too.", ge=0, le=1
    )
    max_mass: float = bf.parameter(6.5, "Largest mass, GeV.", gt=0)
    kaon_window: float = bf.parameter(
        0.05, "Two tracks this close to the K0S mass are no vertex, GeV.", ge=0
    )
    max_delta_r: float = bf.parameter(0.5, "Largest ΔR between its flight and the jet.", gt=0)


class AdaptiveVertexFinder(VertexFinder):
    """Find each jet's secondary vertices by adaptive fits of the tracks that earlier fits left."""

    primary_chi2_cut: float = bf.parameter(
        3.24, "The track χ² whose weight is 1/2 in the first fit, at the IP.", gt=0, le=1e6
    )
    secondary_chi2_cut: float = bf.parameter(36.0, "The same in later fits.", gt=0, le=1e6)
    start_temperature: float = bf.parameter(256.0, "Where annealing starts.", ge=1, le=1e6)
    filters: QualityFilters = bf.parameter(QualityFilters(), "What a vertex must pass.")

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.adaptive_jets import find_in_jets

        find_in_jets(jets, self, found)


class AdaptiveVertexReconstructor(bf.KernelProcessor):
    """Find all the vertices of each event, such as those of pile-up, by repeated adaptive fits."""

    tracks: bf.Reads = bf.reads("SelectedTracks", bf.Track, "The tracks to search.")
    vertices: bf.Writes = bf.writes(
        "EventVertices", bf.Vertex, "By falling sum of pT². The first is marked as the primary."
    )
    beam_spot: BeamSpot | None = bf.parameter(None, "A constraint on every vertex.")
    chi2_cut: float = bf.parameter(9.0, "The track χ² whose weight is 1/2.", gt=0, le=1e6)
    start_temperature: float = bf.parameter(
        4.0, "Where annealing starts. Higher merges close vertices.", ge=1, le=1e6
    )

    def search(self, tracks: "TrackGroups", priors: np.ndarray) -> tuple["Fitted", np.ndarray]:
        """The vertices of each group and their offsets, on plain arrays."""
        from billfish_processors.vertexing.fitters.scheme import ADAPTIVE, Scheme
        from billfish_processors.vertexing.reconstructor import Rounds, reconstruct_collisions

        scheme = Scheme(ADAPTIVE, float(self.chi2_cut), float(self.start_temperature))
        return reconstruct_collisions(tracks.helices, tracks.offsets, Rounds(scheme, priors))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_event
        from billfish_processors.vertexing.fitters.scheme import beam_priors
        from billfish_processors.vertexing.fitters.stored import fitted_collection

        tracks = batch[self.tracks]
        usable = tracks_by_event(tracks, batch, self.counts)
        fitted, offsets = self.search(usable, beam_priors(self.beam_spot, len(batch)))
        batch[self.vertices] = fitted_collection(fitted, offsets, tracks, usable, refit=True)
