"""Vertices as kernels read and write them, and their way from and into the store."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import billfish as bf
from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths import masses
from billfish_processors.maths.statistics import chi2_probability
from billfish_processors.maths.vectors import (
    ZERO_VECTOR,
    Symmetric,
    Vector,
    energy_of,
    invariant_mass,
    moved,
)
from billfish_processors.tracks.helix import closest_point
from billfish_processors.vertexing.fit import Fit

_SCALARS = ("x", "y", "z", "chi2", "ndf", "probability", "mass")
VERTEX = np.dtype([*((name, np.float64) for name in _SCALARS), ("covariance", np.float64, 6)])
VertexRow = Any  # an element of a VERTEX array


@inline_kernel
def position_of(vertex: VertexRow) -> Vector:
    return vertex.x, vertex.y, vertex.z


@inline_kernel
def covariance_of(vertex: VertexRow) -> Symmetric:
    c = vertex.covariance
    return c[0], c[1], c[2], c[3], c[4], c[5]


@kernel
def store_fit(
    vertex: VertexRow, fit: Fit, ndf: float, helices: np.ndarray, members: np.ndarray, count: int
) -> None:
    """Fill a row from the fit of helices[members[:count]], taking them for pions."""
    vertex.x, vertex.y, vertex.z = fit.position
    for element in range(6):
        vertex.covariance[element] = fit.covariance[element]
    vertex.chi2, vertex.ndf = fit.chi2, ndf
    vertex.probability = chi2_probability(fit.chi2, int(ndf + 0.5))
    total, energy = ZERO_VECTOR, 0.0
    for place in range(count):
        momentum = closest_point(helices[members[place]], fit.position)[1]
        total, energy = moved(total, momentum, 1.0), energy + energy_of(momentum, masses.PION)
    vertex.mass = invariant_mass(total, energy)


def vertex_collection(
    table: np.ndarray,
    offsets: np.ndarray,
    links: dict[str, bf.Link],
    further: Mapping[str, Any] | None = None,
) -> bf.Collection:
    """`further` columns, or functions that make them, add to the table's or replace them."""
    columns = {name: table[name].copy() for name in (*_SCALARS, "covariance")}
    columns["is_primary"] = np.zeros(len(table), bool)
    return bf.Collection(bf.Vertex, offsets, {**columns, **(further or {})}, links)


def vertex_table(vertices: bf.Collection, scalars: tuple[str, ...] = _SCALARS) -> np.ndarray:
    table = np.zeros(len(vertices), VERTEX)
    for name in (*scalars, "covariance"):
        table[name] = vertices[name]
    return table


def primary_vertices(batch: bf.Batch, name: str, events: np.ndarray) -> np.ndarray:
    """The first vertex of the named collection, for each of these positions in the batch."""
    vertices = batch[name]
    lacking = events[vertices.counts[events] == 0]
    if len(lacking):
        raise bf.BillfishError(
            f"{batch.file.name}: run {batch.run}, event {batch.event[lacking[0]]} has no vertex "
            f"in {name}. IPFit gives every event that it runs on a primary vertex."
        )
    # Reading the mass would refit the momenta of all their tracks.
    return vertices.remembered(vertex_table, ("x", "y", "z")).take(vertices.offsets[events])


def tracks_by_owner(owner: np.ndarray, n_vertices: int) -> tuple[np.ndarray, np.ndarray]:
    """The tracks that have a vertex, in the order of the vertices, and each vertex's offset."""
    order = owner.argsort(kind="stable")
    offsets = owner[order].searchsorted(np.arange(n_vertices + 1))
    return order[offsets[0] :], offsets - offsets[0]


def membership_link(
    tracks: bf.Collection,
    track_rows: np.ndarray,
    owner: np.ndarray,
    n_vertices: int,
    weights: np.ndarray | None = None,
) -> bf.Link:
    """Each vertex's tracks, where track_rows[i] belongs to vertex owner[i], or to none if -1."""
    order, offsets = tracks_by_owner(owner, n_vertices)
    return bf.Link(tracks, track_rows[order], offsets, None if weights is None else weights[order])
