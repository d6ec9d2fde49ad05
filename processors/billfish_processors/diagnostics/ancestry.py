"""The walk up the true record to the particle that flew."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish_processors.maths.vectors import length

#: True points closer than this are one, mm.
_SAME_POINT = 0.001
_NEUTRAL_PION = 111
#: No real ancestry is longer; this ends the walk in a record whose links form a loop.
_MAX_GENERATIONS = 200


def flying_ancestors(truth: bf.Collection, rows: np.ndarray) -> np.ndarray:
    """For these valid rows, the nearest ancestor that was born somewhere else, or -1."""
    link, ancestors = truth.link("parents"), rows.copy()
    parents = truth.rows_of(link.target)[link.rows]
    assert link.offsets is not None
    _climb(link.offsets, parents, truth["vertex"], truth["pdg"], ancestors)
    return ancestors


@kernel
def _climb(
    offsets: np.ndarray, parents: np.ndarray, born: np.ndarray, pdg: np.ndarray, rows: np.ndarray
) -> None:
    for i in range(len(rows)):
        child, rows[i] = rows[i], -1
        for _ in range(_MAX_GENERATIONS):
            first, stop = offsets[child], min(offsets[child + 1], len(parents))
            parent = parents[first] if first >= 0 and first < stop else -1
            if parent < 0:
                break
            x, y = born[child, 0] - born[parent, 0], born[child, 1] - born[parent, 1]
            flight = length((x, y, born[child, 2] - born[parent, 2]))
            # A fast π⁰ flies a few µm, but its Dalitz pair belongs to the vertex that made it.
            if not (flight < _SAME_POINT or pdg[parent] == _NEUTRAL_PION):
                rows[i] = parent
                break
            child = parent
