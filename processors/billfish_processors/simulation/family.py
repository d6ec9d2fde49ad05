"""Collections of true particles that link to their own parents and daughters."""

from collections.abc import Mapping

import numpy as np

from billfish.store.collection import Collection
from billfish.store.jagged import offsets_from_counts
from billfish.store.link import Link
from billfish.store.types import MCParticle


def true_particles(
    offsets: np.ndarray, columns: Mapping[str, np.ndarray], child: np.ndarray, parent: np.ndarray
) -> Collection:
    """True particles in which row child[i] has the parent parent[i]."""

    def link(sources: np.ndarray, targets: np.ndarray) -> Link:
        counts = np.bincount(sources, minlength=len(particles))
        order = np.argsort(sources, kind="stable")
        return Link(particles, targets[order], offsets_from_counts(counts))

    links = {"parents": lambda: link(child, parent), "daughters": lambda: link(parent, child)}
    particles = Collection(MCParticle, offsets, columns, links)
    return particles
