"""Each jet's most significant secondary vertex, ahead of the IP or behind it."""

from dataclasses import dataclass

import numpy as np

import billfish as bf
from billfish_processors.flavour.cms import geometry
from billfish_processors.vertexing.fitters.outcome import positions
from billfish_processors.vertexing.fitters.scheme import full_matrices

NO_VERTEX = -1.0


@dataclass(frozen=True)
class JetVertices:
    """Vertices by jet, and within a jet by falling significance of their flight."""

    n_jets: int
    jet: np.ndarray
    #: From the IP, mm. It is turned round for a vertex behind the IP.
    flight: np.ndarray
    significance: np.ndarray
    significance_rphi: np.ndarray
    mass: np.ndarray
    tracks: bf.Link

    def best(self, min_tracks: int = 2) -> np.ndarray:
        """The first vertex with this many tracks, of each jet that has one."""
        large = np.flatnonzero(self.tracks.counts >= min_tracks)
        return large[np.unique(self.jet[large], return_index=True)[1]]


def measure_vertices(
    jets: bf.Collection,
    vertices: bf.Collection,
    primaries: np.ndarray,
    max_delta_r: float,
    side: int,
) -> JetVertices:
    """The vertices in a cone about the jet if `side` is 1, and about its opposite if -1."""
    to_jet = vertices.link("jet")
    jet = to_jet.redirected(jets, jets.rows_of(to_jet.target)).rows
    rows = np.flatnonzero(jet >= 0)
    jet = jet[rows]
    flight = side * (vertices.stack("x", "y", "z")[rows] - positions(primaries[jet]))
    spread = full_matrices(vertices["covariance"][rows] + primaries["covariance"][jet])
    in_space, in_plane = (_significance(flight[:, :n], spread[:, :n, :n]) for n in (3, 2))
    inside = geometry.delta_r(flight, jets.stack("px", "py", "pz")[jet]) < max_delta_r
    order = np.lexsort((-in_space, jet))
    order = order[(inside & np.isfinite(in_space + in_plane))[order]]
    return JetVertices(
        n_jets=len(jets),
        jet=jet[order],
        flight=flight[order],
        significance=in_space[order],
        significance_rphi=in_plane[order],
        mass=vertices["mass"][rows[order]],
        tracks=vertices.link("tracks").take(rows[order]),
    )


def simple_secondary_vertex(vertices: JetVertices, min_tracks: int) -> np.ndarray:
    tag, best = np.full(vertices.n_jets, NO_VERTEX), vertices.best(min_tracks)
    tag[vertices.jet[best]] = np.log1p(vertices.significance[best])
    return tag


def _significance(flight: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        error = np.sqrt(np.einsum("ni,nij,nj->n", flight, covariance, flight))
        return geometry.dots(flight, flight) / error
