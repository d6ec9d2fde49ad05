"""Each jet's tracks, neutral particles and vertices, gathered from the store."""

from collections import Counter
from typing import NamedTuple

import numpy as np

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.flavour.deep.names import ORIGIN_KEYS
from billfish_processors.maths.ranking import first_of_each
from billfish_processors.tracks.packing import tracks_by_jet
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS
from billfish_processors.vertexing.table import primary_vertices, vertex_table

#: Calorimeters and their simulations differ most below this, GeV.
MIN_NEUTRAL_MOMENTUM = 0.3
_AXES = ("px", "py", "pz")


class Tracks(NamedTuple):
    jet: np.ndarray
    helices: np.ndarray
    #: The row in the track collection, and the PDG code of its particle and of its V0.
    rows: np.ndarray
    pdg: np.ndarray
    v0_parent: np.ndarray
    #: The chance of each origin; all 0 for a track that the finder did not see.
    origins: np.ndarray
    #: The row of its vertex, or -1.
    vertex: np.ndarray


class Neutrals(NamedTuple):
    jet: np.ndarray
    momenta: np.ndarray
    pdg: np.ndarray


class Vertices(NamedTuple):
    jet: np.ndarray
    table: np.ndarray


class Constituents(NamedTuple):
    """Each list is sorted by jet, and within it in a way that the input's order cannot change."""

    #: For each jet: px, py, pz and energy, its IP as a VERTEX record, and its CHAIN_INPUTS.
    momenta: np.ndarray
    primaries: np.ndarray
    chain: dict[str, np.ndarray]
    tracks: Tracks
    neutrals: Neutrals
    vertices: Vertices


def gather(
    batch: bf.Batch, jets_name: str, tracks_name: str, vertices_name: str, primary_name: str
) -> Constituents:
    jets, tracks, vertices = batch[jets_name], batch[tracks_name], batch[vertices_name]
    to_jet = vertices.link("jet")
    vertex_jet = to_jet.redirected(jets, jets.rows_of(to_jet.target)).rows
    if np.any(vertex_jet < 0):
        raise bf.BillfishError(
            f"{batch.file.name}: the vertices of {vertices_name} were not found in the jets of "
            f"{jets_name}. Run TrackOriginFinder on those jets."
        )
    charged, particles = _tracks(batch, jets, tracks, vertices)
    return Constituents(
        jets.stack(*_AXES, "energy"),
        primary_vertices(batch, primary_name, jets.event_index),
        {key: jets.extra_info.masked(key)[0] for key in CHAIN_INPUTS},
        charged,
        _neutrals(jets, particles),
        Vertices(vertex_jet, vertex_table(vertices)),
    )


def _tracks(
    batch: bf.Batch, jets: bf.Collection, tracks: bf.Collection, vertices: bf.Collection
) -> tuple[Tracks, np.ndarray]:
    """The tracks of the jets' particles, and the row of each one's particle."""
    helices, offsets, rows = tracks_by_jet(jets, tracks, batch, Counter())
    daughters = jets.link("daughters")
    particles = daughters.target
    owned = particles.link("tracks").take(daughters.rows)
    particle = daughters.rows[_owners(tracks, owned)[rows]]
    # A charged particle with a kink has several tracks, and its best measured stands for it.
    # A neutral one with tracks is a V0, whose tracks count singly.
    alike = np.where(particles["charge"][particle] != 0, particle, -1 - np.arange(len(rows)))
    kept = first_of_each(alike, helices["covariance"][:, 0])
    jet = list_indices(offsets)
    kept = kept[np.lexsort((-helices["pt"][kept], jet[kept]))]
    rows, particle = rows[kept], particle[kept]

    def stored(key: str) -> np.ndarray:
        return np.nan_to_num(tracks.extra_info.masked(key)[0][rows])

    found = Tracks(
        jet[kept],
        helices.take(kept),
        rows,
        particles["pdg"][particle],
        stored("V0Parent"),
        np.column_stack([stored(key) for key in ORIGIN_KEYS]),
        _owners(tracks, vertices.link("tracks"))[rows],
    )
    return found, particle


def _owners(tracks: bf.Collection, link: bf.Link) -> np.ndarray:
    """For each track, the first row of `link` that leads to it, or -1."""
    owner = np.full(len(tracks) + 1, -1)
    owner[tracks.rows_of(link.target)[link.rows][::-1]] = link.sources[::-1]
    return owner[:-1]


def _neutrals(jets: bf.Collection, tracked: np.ndarray) -> Neutrals:
    """The jets' particles that have no usable track."""
    daughters = jets.link("daughters")
    momenta = daughters.target.stack(*_AXES)[daughters.rows]
    size = np.linalg.norm(momenta, axis=1)
    usable = (size > MIN_NEUTRAL_MOMENTUM) & np.isfinite(size)
    kept = np.flatnonzero(usable & ~np.isin(daughters.rows, tracked))
    jet = daughters.sources
    kept = kept[np.lexsort((-size[kept], jet[kept]))]
    return Neutrals(jet[kept], momenta[kept], daughters.target["pdg"][daughters.rows[kept]])
