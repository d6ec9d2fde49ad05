"""From a batch to all that LCFIPlus's variables need but the templates."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.kernels import kernel_array
from billfish.store.jagged import list_indices
from billfish_processors.flavour.lcfiplus.names import TRACK_VARIABLES, VERTEX_VARIABLES
from billfish_processors.flavour.lcfiplus.tracks import TRACK_RECORD, Impacts, describe_tracks
from billfish_processors.flavour.lcfiplus.vertices import RECORD, JetVertices, describe_vertices
from billfish_processors.tracks.packing import TrackGroups, tracks_by_jet
from billfish_processors.vertexing.table import primary_vertices, vertex_table


class Measurement(NamedTuple):
    #: VERTEX_VARIABLES, TRACK_VARIABLES and Category.
    variables: dict[str, np.ndarray]
    impacts: Impacts


def measure_jets(
    batch: bf.Batch,
    jets: bf.Collection,
    tracks: bf.Collection,
    vertices: bf.Collection,
    primary_vertex: str,
    counts: Counter[str],
) -> Measurement:
    groups = tracks_by_jet(jets, tracks, batch, counts)
    primaries = primary_vertices(batch, primary_vertex, jets.event_index)
    energies, table = kernel_array(jets["energy"]), np.zeros(len(jets), RECORD)
    describe_vertices(
        _jet_vertices(groups, tracks, vertices, primaries), primaries, energies, table
    )
    variables = {name: table[name] for name in VERTEX_VARIABLES}
    variables["Category"] = np.select(
        [table["nvtx"] == 0, table["nvtx"] > 1, table["nvtxall"] == 1], [0, 3, 1], 2
    )

    shape = len(groups.rows), 2
    impacts = Impacts(np.empty(shape[0], np.int64), np.empty(shape), np.empty(shape))
    particles, table = jets.link("daughters").target, np.zeros(len(jets), TRACK_RECORD)
    pdg = particles["pdg"][_owners(particles, tracks)[groups.rows]]
    momenta = jets.stack("px", "py", "pz", "energy")
    size = describe_tracks(groups, kernel_array(pdg, np.int64), momenta, primaries, impacts, table)
    variables |= {name: table[name] for name in TRACK_VARIABLES}
    return Measurement(variables, Impacts(*(column[:size] for column in impacts)))


def _jet_vertices(
    groups: TrackGroups, tracks: bf.Collection, vertices: bf.Collection, primaries: np.ndarray
) -> JetVertices:
    """A jet's vertices are those that hold any of its tracks."""
    owner, stride = _owners(vertices, tracks)[groups.rows], max(len(vertices), 1)
    held = np.flatnonzero(owner >= 0)
    pairs, pair_of_track = np.unique(
        list_indices(groups.offsets)[held] * stride + owner[held], return_inverse=True
    )
    jet, rows = np.divmod(pairs, stride)
    table = vertex_table(vertices, ("x", "y", "z", "probability"))[rows]
    flights = np.linalg.norm([table[axis] - primaries[axis][jet] for axis in "xyz"], axis=0)
    order = np.lexsort((flights, jet))
    owner[held] = np.argsort(order)[pair_of_track]
    offsets = np.searchsorted(jet, np.arange(len(primaries) + 1))
    return JetVertices(groups.helices, groups.offsets, owner, table[order], offsets)


def _owners(holders: bf.Collection, tracks: bf.Collection) -> np.ndarray:
    """For each of `tracks`, the row of the particle or vertex that links to it, or -1."""
    link = holders.link("tracks")
    # One entry more, which takes the links to other tracks.
    owners = np.full(len(tracks) + 1, -1)
    owners[tracks.rows_of(link.target)[link.rows]] = link.sources
    return owners[:-1]
