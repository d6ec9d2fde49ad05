"""VertexCheater."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.diagnostics.origins import Origin, track_origins
from billfish_processors.vertexing.finder import VertexFinder

if TYPE_CHECKING:
    from billfish_processors.vertexing.search import Found, Jets


class VertexCheater(VertexFinder):
    """Group each jet's tracks by their true production point, and fit each group of two or more.

    This reads the truth. It shows what a finder loses to wrong track assignment.
    """

    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation, "Particles to true particles.")
    other_vertices: bool = bf.parameter(
        False, "Also fit V0s, conversions and interactions, beside b, c and tau decays."
    )
    min_significance: float = bf.parameter(
        0.0, "Least fitted flight over its error. 0 keeps vertices that no finder could see.", ge=0
    )

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.tracks.packing import hardest_tracks, tracks_by_jet

        tracks = batch[self.tracks]
        in_jets = tracks_by_jet(batch[self.jets], tracks, batch, Counter())
        rows = hardest_tracks(in_jets, self.max_tracks, Counter()).rows
        origins = track_origins(tracks, batch[self.truth_links])
        self.counts["tracks without a true particle"] += int(
            np.sum(origins.kind[rows] == Origin.UNMATCHED)
        )
        kinds = [Origin.B, Origin.D, *([Origin.OTHER] if self.other_vertices else [])]
        # A particle that radiates or scatters starts tracks at several points, so both count.
        keys = np.column_stack(
            [origins.parent, origins.point * (origins.kind == Origin.OTHER)[:, None]]
        )
        wanted = np.isin(origins.kind[rows], kinds)
        _, first, labels = np.unique(keys[rows[wanted]], True, True, axis=0)
        group = np.full(len(rows), -1)
        group[wanted] = labels
        self._truth = group, origins.point[rows[wanted][first]]
        super().process_batch(batch)
        del self._truth

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.secondaries import add_given_groups

        if not hasattr(self, "_truth"):
            raise bf.BillfishError(
                f"{self.name} needs events with truth, so it runs only in a job."
            )
        add_given_groups(jets, *self._truth, float(self.min_significance), found)
