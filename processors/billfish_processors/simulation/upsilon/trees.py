"""Questions about decay trees, each of which is an event of `Events` that starts with its root."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from billfish.store.jagged import list_indices
from billfish_processors.simulation.event_record import Events


def parent_rows(trees: Events) -> np.ndarray:
    """Each row's parent; a root is its own."""
    return trees.offsets[list_indices(trees.offsets)] + np.maximum(trees.parents[:, 0], 0)


def nearest_marked(parents: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """For each row, its nearest ancestor that is marked, or else its root."""
    found = np.where(marked, np.arange(len(parents)), parents)
    while not np.array_equal(further := found[found], found):
        found = further
    return found[parents]


def tokens(pdg: ArrayLike) -> np.ndarray:
    """A random-looking number for each code, so that a sum of them names a set of particles."""
    mixed = np.asarray(pdg, np.int64).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return mixed ^ (mixed >> np.uint64(32))


def signature(codes: Iterable[int]) -> int:
    """Names a set of particles, whatever their order."""
    return int(tokens(list(codes)).sum())


def signatures(pdg: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """The signature of each of `count` groups of particles."""
    sums = np.zeros(count, np.uint64)
    np.add.at(sums, groups, tokens(pdg))
    return sums
