"""IPFit."""

from functools import cached_property
from pathlib import Path
from typing import Literal, cast

import numpy as np

import billfish as bf
from billfish_processors.simulation import recorded
from billfish_processors.simulation.card import ShippedCard, load_card
from billfish_processors.vertexing.fitters.options import BeamSpot, FitterOrNone, FitterParameters


class IPFit(FitterParameters, bf.KernelProcessor):
    """Fit the collision point of each event.

    An event whose tracks give no fit gets the beam spot, or else the origin with errors of 1 mm,
    and ip_fitted = 0.
    """

    tracks: bf.Reads = bf.reads("SelectedTracks", bf.Track, "The tracks to fit.")
    primary_vertex: bf.Writes = bf.writes("PrimaryVertex", bf.Vertex, "One vertex an event.")
    fitter: FitterOrNone = bf.parameter(
        "adaptive",
        "adaptive weights outliers down; kalman drops the worst track until the fit is probable; "
        "none gives the beam spot itself.",
    )
    beam_spot: BeamSpot | Literal["input"] | ShippedCard | Path | None = bf.parameter(
        "input",
        "A constraint, or the detector card that has it. input takes the one that a simulated "
        "input records, and otherwise none.",
    )
    min_probability: float = 0.01
    chi2_cut: float = 8.0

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
        if self.fitter == "none" and self.beam_spot in (None, "input"):
            raise bf.BillfishError(f"{self.name}: 'fitter: none' needs a beam_spot")
        super().begin()

    def _beam_spot(self, batch: bf.Batch) -> BeamSpot | None:
        if self.beam_spot is None or isinstance(self.beam_spot, BeamSpot):
            return self.beam_spot
        if self.beam_spot == "input":
            return recorded.beam_spot(batch.file, BeamSpot)
        return self._spot_of_card

    @cached_property
    def _spot_of_card(self) -> BeamSpot:
        if (spot := load_card(cast(Path, self.beam_spot)).beam_spot) is None:
            raise bf.BillfishError(f"{self.name}: the card {self.beam_spot} has no beam_spot.")
        return BeamSpot.model_validate(recorded.constraint(spot.position, spot.size))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import tracks_by_event
        from billfish_processors.vertexing.fit import FitStatus
        from billfish_processors.vertexing.fitters.scheme import refits_momenta
        from billfish_processors.vertexing.fitters.stored import fitted_collection
        from billfish_processors.vertexing.primary import fit_primaries

        tracks = batch[self.tracks]
        usable = tracks_by_event(tracks, batch, self.counts)
        spot = self._beam_spot(batch)
        fitted = fit_primaries(usable, self.fitter, self, spot)
        batch[self.primary_vertex] = fitted_collection(
            fitted, np.arange(len(batch) + 1), tracks, usable, refit=refits_momenta(self.fitter)
        )
        table, good = fitted.vertices, fitted.status == FitStatus.OK
        if self.fitter == "none":
            return
        for axis, diagonal in zip("xyz", (0, 2, 5), strict=True):
            batch.extra_info[f"ip_{axis}"] = table[axis]
            batch.extra_info[f"ip_{axis}_error"] = np.sqrt(table["covariance"][:, diagonal])
        batch.extra_info["ip_fitted"] = good
        self.counts["events without a fitted collision point"] += int(np.sum(~good))
