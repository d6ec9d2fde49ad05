"""TrackAssignment, and the rates that its counts give."""

from collections.abc import Mapping

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.diagnostics.origins import Origin, track_origins

#: In the order of `Origin`. Unmatched tracks count as Other.
ORIGINS = {
    "Primary": "the collision point",
    "B": "a b hadron's decay",
    "D": "a c hadron's or tau's decay",
    "Other": "anywhere else, or without a true particle",
}
PLACES = {
    "Outside": "no secondary vertex",
    "InFirst": "the nearest secondary vertex",
    "InLater": "a further one",
}
COUNTS = {
    f"{origin}Tracks{place}": f"Tracks from {source} that are in {vertex}."
    for origin, source in ORIGINS.items()
    for place, vertex in PLACES.items()
}


class TrackAssignment(bf.KernelProcessor):
    """Count each jet's tracks by their true origin and by the vertex that a finder put them in."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets.", sets=COUNTS)
    tracks: bf.Reads = bf.reads("V0FreeTracks", bf.Track, "A jet's tracks are taken from these.")
    vertices: bf.Reads = bf.reads("Vertices", bf.Vertex, "The jets' secondary vertices.")
    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation, "Particles to true particles.")

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_jet

        jets, tracks, vertices = batch[self.jets], batch[self.tracks], batch[self.vertices]
        in_jets = tracks_by_jet(jets, tracks, batch, self.counts)
        origin = np.minimum(track_origins(tracks, batch[self.truth_links]).kind, Origin.OTHER)
        later = np.ones(len(vertices), np.int64)
        later[np.unique(vertices.link("jet").rows, return_index=True)[1]] = 0
        members = vertices.link("tracks")
        # One entry more than there are tracks, for members that are not among them.
        place = np.zeros(len(tracks) + 1, np.int64)
        place[tracks.rows_of(members.target)[members.rows]] = 1 + later[members.sources]
        cell = (len(PLACES) * origin + place[:-1])[in_jets.rows]
        cell = cell * len(jets) + list_indices(in_jets.offsets)
        counts = np.bincount(cell, minlength=len(COUNTS) * len(jets))
        for name, column in zip(COUNTS, counts.reshape(len(COUNTS), len(jets)), strict=True):
            jets.extra_info[name] = column


def confusion(jets: Mapping[str, np.ndarray], chosen: np.ndarray) -> np.ndarray:
    """The chosen jets' tracks, with a row for each of ORIGINS and a column for each of PLACES."""
    totals = [jets[name][chosen].sum() for name in COUNTS]
    return np.reshape(totals, (len(ORIGINS), len(PLACES)))


def efficiency_and_purity(tracks: np.ndarray) -> tuple[float, float]:
    """From a `confusion`: B and D tracks in secondaries, over all such and over all in there."""
    heavy = tracks[[Origin.B, Origin.D]]
    return heavy[:, 1:].sum() / heavy.sum(), heavy[:, 1:].sum() / tracks[:, 1:].sum()
