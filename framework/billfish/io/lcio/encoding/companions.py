"""The collections that go with another, for what LCIO keeps apart or has no field for."""

import numpy as np

from billfish.io.lcio import own_forms
from billfish.io.lcio.encoding.results import Results, as_lists
from billfish.store.collection import Collection
from billfish.store.jagged import keep_items, offsets_from_counts
from billfish.store.link import Link
from billfish.store.types import FloatVector, Particle, Relation

#: The type that LCFIPlus gives the particle of a vertex.
_VERTEX_TYPE = 3


def vertex_particles(vertices: Collection, particles: Collection) -> Collection:
    """For each vertex, a particle with its tracks, and with their particles as constituents."""
    tracks, size = vertices.link("tracks"), len(vertices)
    holders = particles.backlink("tracks", tracks.target).nth(0).rows[tracks.rows]
    # A V0 is one particle with two tracks.
    first = np.sort(np.unique(tracks.sources << 32 | holders + 1, return_index=True)[1])
    first = first[holders[first] >= 0]
    rows, sources = holders[first], tracks.sources[first]
    sums = {
        name: np.bincount(sources, particles[name][rows], size)
        for name in ("px", "py", "pz", "energy", "charge")
    }
    squared = sums["px"] ** 2 + sums["py"] ** 2 + sums["pz"] ** 2
    summed_mass = np.sqrt(np.maximum(sums["energy"] ** 2 - squared, 0))
    mass = np.where(np.isnan(vertices["mass"]), summed_mass, vertices["mass"])
    columns = sums | {
        "mass": mass,
        "energy": np.sqrt(squared + mass**2),
        "pdg": np.full(size, _VERTEX_TYPE),
        "reference_point": vertices.stack("x", "y", "z"),
    }
    daughters = Link(particles, rows, offsets_from_counts(np.bincount(sources, minlength=size)))
    links = {"tracks": tracks, "daughters": daughters}
    return Collection(Particle, vertices.offsets, columns, links, present=vertices.present)


def jet_relation(vertices: Collection) -> Collection:
    """From each jet to each vertex that was found in it."""
    jet = vertices.link("jet")
    rows = np.flatnonzero(jet.rows >= 0)
    return Collection(
        Relation,
        keep_items(vertices.offsets, jet.rows >= 0),
        {"weight": np.ones(len(rows))},
        {"source": jet.take(rows), "target": Link(vertices, rows)},
        present=vertices.present,
    )


def result_vectors(offsets: np.ndarray, present: np.ndarray, results: Results) -> Collection:
    """A vector of results for each object, in the objects' order."""
    keys = {own_forms.EXTRA_INFO_KEYS: list(results)}
    columns = {"values": as_lists(results)}
    return Collection(FloatVector, offsets, columns, present=present, parameters=keys)
