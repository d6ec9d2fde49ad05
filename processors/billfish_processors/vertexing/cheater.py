"""VertexCheater."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.diagnostics.origins import Origin, track_origins
from billfish_processors.vertexing.finder import VertexFinder

if TYPE_CHECKING:
    from billfish_processors.tracks.packing import TrackGroups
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

    def process_tracks(self, batch: bf.Batch, in_jets: "TrackGroups") -> None:
        origins = track_origins(batch[self.tracks], batch[self.truth_links])
        kind = origins.kind[in_jets.rows]
        self.counts["tracks without a true particle"] += int(np.sum(kind == Origin.UNMATCHED))
        last = Origin.OTHER if self.other_vertices else Origin.D
        wanted = ((kind >= Origin.B) & (kind <= last)).nonzero()[0]
        rows = in_jets.rows[wanted]
        points = origins.point.take(rows, axis=0)
        # A particle that radiates or scatters starts tracks at several points, so both count.
        keys = np.vstack([points.T * (kind[wanted] == Origin.OTHER), origins.parent[rows]])
        order = np.lexsort(keys)
        is_first = np.diff(keys.take(order, axis=1), prepend=np.nan).any(axis=0)
        group = np.full(len(kind), -1)
        group[wanted[order]] = is_first.cumsum() - 1
        self._truth = group, points[order[is_first]]
        super().process_tracks(batch, in_jets)
        del self._truth

    def find(self, jets: "Jets", found: "Found") -> None:
        from billfish_processors.vertexing.secondaries import add_given_groups

        if not hasattr(self, "_truth"):
            raise bf.BillfishError(
                f"{self.name} needs events with truth, so it runs only in a job."
            )
        add_given_groups(jets, *self._truth, float(self.min_significance), found)
