"""Each jet's tracks and secondary vertices, gathered for the kernels that describe them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish_processors.tracks.packing import tracks_by_jet
from billfish_processors.vertexing.table import vertex_table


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
    jet = to_jet.redirected(jets, jets.rows_of(to_jet.target)).rows
    order = np.argsort(jet, kind="stable")
    offsets = np.searchsorted(jet[order], np.arange(len(jets) + 1))
    order = order[offsets[0] :]
    members = vertices.link("tracks").take(order)
    in_vertex = np.isin(in_jets.rows, tracks.rows_of(members.target)[members.rows])
    return DecayChains(
        in_jets.helices,
        in_jets.offsets,
        in_vertex,
        vertex_table(vertices).take(order),
        offsets - offsets[0],
        members.counts,
    )
