"""IPFit."""

from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
import pydantic

import billfish as bf

if TYPE_CHECKING:
    from billfish_processors.vertexing.primary import PrimarySettings

Width = Annotated[float, pydantic.Field(ge=1e-6, le=1e4)]
Coordinate = pydantic.FiniteFloat


class BeamSpot(bf.Parameters):
    """Where collisions happen."""

    position: tuple[Coordinate, Coordinate, Coordinate] = bf.parameter(
        (0.0, 0.0, 0.0), "Its centre in x, y and z, mm."
    )
    size: tuple[Width, Width, Width] = bf.parameter(..., "Its Gaussian widths in x, y and z, mm.")


class IPFit(bf.KernelProcessor):
    """Fit the collision point of each event.

    An event whose tracks give no fit gets the beam spot, or else the origin with errors of 1 mm,
    and ip_fitted = 0.
    """

    tracks: bf.Reads = bf.reads("SelectedTracks", bf.Track, "The tracks to fit.")
    primary_vertex: bf.Writes = bf.writes("PrimaryVertex", bf.Vertex, "One vertex an event.")
    fitter: Literal["adaptive", "kalman", "none"] = bf.parameter(
        "adaptive",
        "adaptive weights outliers down; kalman drops the worst track until the fit is probable; "
        "none gives the beam spot itself.",
    )
    beam_spot: BeamSpot | None = bf.parameter(None, "A constraint; by default there is none.")
    min_probability: float = bf.parameter(0.01, "kalman: lowest χ² probability.", ge=0, lt=1)
    chi2_cut: float = bf.parameter(8.0, "adaptive: the track χ² whose weight is 1/2.", gt=0)

    sets_on_event = {
        "ip_x": "The collision point's x, mm.",
        "ip_y": "Its y, mm.",
        "ip_z": "Its z, mm.",
        "ip_x_error": "The error of ip_x, mm.",
        "ip_y_error": "The error of ip_y, mm.",
        "ip_z_error": "The error of ip_z, mm.",
        "ip_fitted": "1 if tracks gave the point, 0 if it is merely the beam spot or the origin.",
    }

    def begin(self) -> None:
        if self.fitter == "none" and self.beam_spot is None:
            raise bf.BillfishError(f"{self.name}: 'fitter: none' needs a beam_spot")
        super().begin()

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_event
        from billfish_processors.vertexing.primary import fit_primaries
        from billfish_processors.vertexing.table import VERTEX, membership_link, vertex_collection

        tracks = batch[self.tracks]
        usable = tracks_by_event(tracks, batch, self.counts)
        table, owner = np.empty(len(batch), VERTEX), np.full(len(usable.rows), -1)
        fit_primaries(usable.helices, usable.offsets, self._settings(), table, owner)
        members = membership_link(tracks, usable.rows, owner, len(batch))
        batch[self.primary_vertex] = vertex_collection(
            table,
            np.arange(len(batch) + 1),
            {"tracks": members},
            {"is_primary": np.ones(len(batch), bool)},
        )
        if self.fitter == "none":
            return
        for axis, diagonal in zip("xyz", (0, 2, 5), strict=True):
            batch.extra_info[f"ip_{axis}"] = table[axis]
            batch.extra_info[f"ip_{axis}_error"] = np.sqrt(table["covariance"][:, diagonal])
        batch.extra_info["ip_fitted"] = members.counts > 0
        self.counts["events without a fitted collision point"] += int(np.sum(members.counts == 0))

    def _settings(self) -> "PrimarySettings":
        from billfish_processors.vertexing import primary
        from billfish_processors.vertexing.fit import NO_PRIOR, Prior

        prior, (x, y, z) = NO_PRIOR, (1.0, 1.0, 1.0)
        if self.beam_spot is not None:
            x, y, z = (width**2 for width in self.beam_spot.size)
            prior = Prior(self.beam_spot.position, (1 / x, 0.0, 1 / y, 0.0, 0.0, 1 / z))
        codes = {
            "adaptive": primary.ADAPTIVE,
            "kalman": primary.KALMAN,
            "none": primary.BEAM_SPOT_ONLY,
        }
        return primary.PrimarySettings(
            codes[self.fitter], prior, (x, 0.0, y, 0.0, 0.0, z), self.min_probability, self.chi2_cut
        )
