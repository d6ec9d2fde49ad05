"""The finder's three steps, taken for a few jets at a time."""

from itertools import pairwise

import numpy as np

from billfish.store.jagged import list_indices
from billfish_processors.vertexing.decay_chain.assembly import (
    ChainSettings,
    Evidence,
    assemble_vertices,
)
from billfish_processors.vertexing.decay_chain.features import Graphs, jet_graphs
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS
from billfish_processors.vertexing.decay_chain.network import (
    Assignment,
    AssignmentNetwork,
    graph_sums,
)
from billfish_processors.vertexing.search import Found, Jets

#: Jets are taken until they have about this many pairs, which bounds memory and suits the cache.
_PAIRS_AT_ONCE = 30_000


def find_chains(
    jets: Jets, network: AssignmentNetwork, settings: ChainSettings, found: Found
) -> tuple[np.ndarray, np.ndarray]:
    """Fill `found`. Return a row of CHAIN_INPUTS for each jet, and of origins for each track."""
    piece = np.cumsum(np.diff(jets.offsets) ** 2 // 2) // _PAIRS_AT_ONCE
    bounds = [0, *(np.flatnonzero(np.diff(piece)) + 1), len(piece)]
    inputs, origins = np.empty((len(piece), len(CHAIN_INPUTS))), []
    for first, last in pairwise(bounds):
        start, stop = jets.offsets[first], jets.offsets[last]
        some = Jets(
            jets.helices[start:stop],
            jets.offsets[first : last + 1] - start,
            jets.momenta[first:last],
            jets.primaries[first:last],
        )
        graphs = jet_graphs(some)
        ends = np.column_stack([graphs.pairs["first"], graphs.pairs["second"]])
        sums = graph_sums(ends, some.offsets, graphs.offsets)
        assignment = network.assign(graphs.tracks, graphs.pairs, sums)
        theirs = found._replace(
            offsets=found.offsets[first : last + 1], owner=found.owner[start:stop]
        )
        assemble_vertices(some, graphs, _evidence(assignment, graphs), settings, theirs)
        inputs[first:last] = _chain_inputs(assignment, some.offsets)
        origins.append(assignment.origin)
    return inputs, np.concatenate(origins)


def _evidence(assignment: Assignment, graphs: Graphs) -> Evidence:
    _, bottom, cascade, charm, _ = assignment.origin.T
    order = np.lexsort((-assignment.same_decay, list_indices(graphs.offsets)))
    return Evidence(bottom + cascade + charm, assignment.same_decay, order)


def _chain_inputs(assignment: Assignment, offsets: np.ndarray) -> np.ndarray:
    none, charm, bottom = assignment.chain.T
    jet = list_indices(offsets)
    expected = (np.bincount(jet, chances, len(none)) for chances in assignment.origin.T[1:])
    return np.column_stack([np.log(charm / none), np.log(bottom / none), *expected])
