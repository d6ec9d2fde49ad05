"""TrackSelector."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish.io.lacking import WITHOUT_TRACKS
from billfish_processors.simulation.recorded import hit_cuts

if TYPE_CHECKING:
    from billfish_processors.tracks.packing import TrackGroups

#: Where each parameter's variance is in a covariance.
_VARIANCES = {"d0": 0, "phi": 2, "omega": 5, "z0": 9, "tan_lambda": 14}
#: Fewer than these could all be failed fits.
_ENOUGH_TRACKS = 20


class HitRule(bf.Parameters):
    """A track passes with enough hits in any one detector, or if a count is unknown.

    A number that is not set follows the card of a simulated input.
    """

    vertex: int | None = bf.parameter(None, "Hits in the vertex detector; the card's, or 3.", ge=0)
    forward: int | None = bf.parameter(None, "Hits in the forward discs; the card's, or 3.", ge=0)
    tracker: int | None = bf.parameter(None, "Hits in the main tracker; the card's, or 20.", ge=0)


class TrackSelector(bf.KernelProcessor):
    """Keep the tracks that are measured well enough for vertexing.

    Tracks with a NaN or a covariance that is not positive definite are always left out and counted.
    """

    tracks: bf.Reads = bf.reads("Tracks", bf.Track, "The tracks to choose from.")
    particles: bf.Reads | None = bf.reads(
        "Particles",
        bf.Particle,
        "Only the first track of each of these that is charged is kept; null admits all tracks.",
    )
    selected: bf.Writes = bf.writes("SelectedTracks", bf.Track, "The subset that passes.")
    primary_vertex: bf.Reads | None = bf.reads(
        None, bf.Vertex, "Measure d0 and z0 from this; null takes each track's reference point."
    )
    max_d0: float | None = bf.parameter(50.0, "Largest |d0|, mm.", gt=0)
    max_z0: float | None = bf.parameter(50.0, "Largest |z0|, mm.", gt=0)
    max_d0_error: float | None = bf.parameter(None, "Largest error of d0, mm.", gt=0)
    max_z0_error: float | None = bf.parameter(None, "Largest error of z0, mm.", gt=0)
    max_chi2_per_ndf: float | None = bf.parameter(None, "Largest χ²/ndf of the track fit.", gt=0)
    min_pt: float = bf.parameter(0.0, "Lowest transverse momentum, GeV.", ge=0)
    min_hits: HitRule | None = bf.parameter(None, "Hits that a track needs; null asks for none.")

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_event

        tracks = batch[self.tracks]
        usable = tracks_by_event(tracks, batch, self.counts)
        if not len(usable.rows):
            self._require_covariances(tracks, batch.file.name)
        keep = np.zeros(len(tracks), bool)
        keep[usable.rows] = usable.helices["pt"] >= self.min_pt
        d0, z0 = self._impact_parameters(tracks, usable, batch)
        keep[usable.rows] &= (abs(d0) <= (self.max_d0 or np.inf)) & (
            abs(z0) <= (self.max_z0 or np.inf)
        )
        keep &= self._is_precise(tracks) & self._has_hits(tracks, batch)
        if self.particles is not None:
            keep &= self._leads_a_particle(tracks, batch[self.particles], batch.file.name)
        batch[self.selected] = tracks.select(keep)

    def _require_covariances(self, tracks: bf.Collection, file: str) -> None:
        """Otherwise every jet would get the tag of one without tracks."""
        missing = ~(tracks["covariance"][:, list(_VARIANCES.values())] > 0).any(axis=0)
        if len(tracks) >= _ENOUGH_TRACKS and missing.any():
            names = ", ".join(np.array(list(_VARIANCES))[missing])
            raise bf.BillfishError(
                f"{file}: {self.name}: the tracks of {self.tracks} lack covariances: none has an "
                f"error on {names}. {WITHOUT_TRACKS}"
            )

    def _impact_parameters(
        self, tracks: bf.Collection, usable: "TrackGroups", batch: bf.Batch
    ) -> tuple[np.ndarray, np.ndarray]:
        """Of the usable tracks. From the perigee to the vertex, a cut can take them as straight."""
        if self.primary_vertex is None:
            return tracks["d0"][usable.rows], tracks["z0"][usable.rows]
        from billfish_processors.vertexing.table import primary_vertices

        helices = usable.helices
        vertices = primary_vertices(batch, self.primary_vertex, tracks.event_index[usable.rows])
        x, y, z = (helices[axis] - vertices[axis] for axis in "xyz")
        along = x * helices["cos_phi"] + y * helices["sin_phi"]
        return y * helices["cos_phi"] - x * helices["sin_phi"], z - along * helices["tan_lambda"]

    def _is_precise(self, tracks: bf.Collection) -> np.ndarray:
        keep = np.ones(len(tracks), bool)
        if self.max_d0_error is not None:
            keep &= tracks["covariance"][:, 0] <= self.max_d0_error**2
        if self.max_z0_error is not None:
            keep &= tracks["covariance"][:, 9] <= self.max_z0_error**2
        if self.max_chi2_per_ndf is not None:
            keep &= tracks["chi2"] <= self.max_chi2_per_ndf * tracks["ndf"]
        return keep

    def _has_hits(self, tracks: bf.Collection, batch: bf.Batch) -> np.ndarray | bool:
        if self.min_hits is None:
            return True
        cuts = hit_cuts(batch.file) | self.min_hits.model_dump(exclude_none=True)
        counts = [(tracks[f"{detector}_hits"], cuts[detector]) for detector, _ in self.min_hits]
        return np.any([(hits >= needed) | (hits < 0) for hits, needed in counts], axis=0)

    def _leads_a_particle(
        self, tracks: bf.Collection, particles: bf.Collection, file: str
    ) -> np.ndarray:
        first = particles.link("tracks").nth(0)
        linked = len(tracks) and len(first.target)
        if linked and not set(tracks.ownership[0]) & set(first.target.ownership[0]):
            raise bf.BillfishError(
                f"{file}: {self.name}: the particles of {self.particles} have their tracks in "
                f"{first.target.name or 'other collections'}, not in {self.tracks}."
            )
        charged = first.rows[particles["charge"] != 0]
        self.counts["charged particles without a track"] += int(np.sum(charged < 0))
        rows = tracks.rows_of(first.target)[charged[charged >= 0]]
        leads = np.zeros(len(tracks), bool)
        leads[rows[rows >= 0]] = True
        return leads
