"""Each jet's tracks and secondary vertices, gathered for the kernels that describe them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.store.jagged import counts_from_offsets
from billfish_processors.tracks.packing import tracks_by_jet
from billfish_processors.vertexing.table import tracks_by_owner, vertex_table


class DecayChains(NamedTuple):
    """Jet i has helices[offsets[i]:offsets[i + 1]], and its vertices likewise, nearest first."""

    helices: np.ndarray
    offsets: np.ndarray
    #: Whether each track is in a secondary vertex.
    in_vertex: np.ndarray
    vertices: np.ndarray
    vertex_offsets: np.ndarray
    #: How many tracks each vertex has.
    vertex_sizes: np.ndarray


class JetVertices(NamedTuple):
    """Jet i has the VERTEX records table[offsets[i]:offsets[i + 1]], and a vertex its tracks."""

    table: np.ndarray
    offsets: np.ndarray
    #: Rows of the track collection, or -1.
    tracks: np.ndarray
    track_offsets: np.ndarray


def decay_chains(
    batch: bf.Batch, jets_name: str, tracks_name: str, vertices_name: str, counts: Counter[str]
) -> DecayChains:
    jets, tracks, vertices = batch[jets_name], batch[tracks_name], batch[vertices_name]
    in_jets = tracks_by_jet(jets, tracks, batch, counts)
    to_jet = vertices.link("jet")
    if len(vertices) and len(jets) and not set(jets.ownership[0]) & set(to_jet.target.ownership[0]):
        raise bf.BillfishError(
            f"{batch.file.name}: the vertices of {vertices_name} were not found in the jets of "
            f"{jets_name}. Run a vertex finder on those jets."
        )
    found = vertices_by_jet(jets, vertices, tracks)
    # One entry more than there are tracks, for members that are not among them.
    in_vertex = np.zeros(len(tracks) + 1, bool)
    in_vertex[found.tracks] = True
    return DecayChains(
        in_jets.helices,
        in_jets.offsets,
        in_vertex[in_jets.rows],
        found.table,
        found.offsets,
        counts_from_offsets(found.track_offsets),
    )


def vertices_by_jet(
    jets: bf.Collection, vertices: bf.Collection, tracks: bf.Collection
) -> JetVertices:
    """Shared by all processors that ask, so none may write to it."""
    return vertices.remembered(_by_jet, jets, tracks)


def _by_jet(vertices: bf.Collection, jets: bf.Collection, tracks: bf.Collection) -> JetVertices:
    to_jet = vertices.link("jet")
    jet = to_jet.redirected(jets, jets.rows_of(to_jet.target)).rows
    order, offsets = tracks_by_owner(jet, len(jets))
    members = vertices.link("tracks").take(order)
    assert members.offsets is not None
    rows = tracks.rows_of(members.target)[members.rows]
    return JetVertices(vertex_table(vertices).take(order), offsets, rows, members.offsets.copy())
