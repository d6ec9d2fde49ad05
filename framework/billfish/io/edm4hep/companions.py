"""The collections that hold, as LCFIPlus's do, what an EDM4hep vertex has no member for."""

import numpy as np

from billfish.store import types
from billfish.store.collection import Collection
from billfish.store.jagged import keep_items, list_indices, offsets_from_counts
from billfish.store.link import Link

PARTICLES_SUFFIX, JETS_SUFFIX = "_RP", "_rel"


def particles_at(vertices: Collection, particles: Collection | None) -> Link:
    """From each vertex to the particles that its tracks belong to."""
    tracks = vertices.link("tracks")
    assert tracks.offsets is not None
    if particles is None or not len(tracks.rows):
        return Link(Collection.absent(types.Particle, vertices.n_events), [], 0 * tracks.offsets)
    owners = particles.backlink("tracks", tracks.target).nth(0).rows[tracks.rows]
    # A particle with two tracks there is listed once.
    keep = np.zeros(len(owners), bool)
    keep[np.unique(tracks.sources * (len(particles) + 1) + owners + 1, return_index=True)[1]] = True
    keep &= owners >= 0
    return Link(particles, owners[keep], keep_items(tracks.offsets, keep))


def decaying_particles(vertices: Collection, daughters: Link) -> Collection:
    """For each vertex, the sum of what was fitted to it."""
    size, fitted = len(vertices), vertices["track_momenta"]

    def total(name: str) -> np.ndarray:
        return np.bincount(daughters.sources, daughters.target[name][daughters.rows], size)

    owners, has_fit = list_indices(fitted.offsets)[::3], np.diff(fitted.offsets) > 0
    columns = {
        name: np.where(has_fit, np.bincount(owners, fitted.values[axis::3], size), total(name))
        for axis, name in enumerate(("px", "py", "pz"))
    }
    squares = sum(each**2 for each in (*columns.values(), vertices["mass"]))
    columns["energy"] = np.where(np.isnan(squares), total("energy"), np.sqrt(squares))
    columns |= {"mass": vertices["mass"], "charge": total("charge")}
    columns["reference_point"] = vertices.stack("x", "y", "z")
    links = {"tracks": vertices.link("tracks"), "daughters": daughters}
    return Collection(types.Particle, vertices.offsets, columns, links)


def jet_links(vertices: Collection) -> Collection:
    jets = vertices.link("jet")
    rows = np.flatnonzero(jets.rows >= 0)
    offsets = offsets_from_counts(
        np.bincount(vertices.event_index[rows], minlength=vertices.n_events)
    )
    links = {"source": Link(vertices, rows), "target": jets.take(rows)}
    return Collection(types.Relation, offsets, {"weight": np.ones(len(rows))}, links)
