"""Walks down decay trees. Object i has the daughters values[offsets[i]:offsets[i + 1]]."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.analysis.candidates import MOST_GENERATIONS


@kernel
def fill_depths(offsets: np.ndarray, values: np.ndarray, depth: np.ndarray) -> bool:
    """From 0 for roots and -1 for others, to the longest way from a root. False if too long."""
    for generation in range(MOST_GENERATIONS):
        is_last = True
        for mother in range(len(depth)):
            if depth[mother] == generation:
                for daughter in values[offsets[mother] : offsets[mother + 1]]:
                    depth[daughter], is_last = generation + 1, False
        if is_last:
            return True
    return False


@kernel
def final_descendants(
    offsets: np.ndarray, values: np.ndarray, roots: np.ndarray, ends: np.ndarray, found: np.ndarray
) -> None:
    """Those of root i end at ends[i + 1] in `found`, which takes as many as it has room for.

    The trees must have passed `fill_depths`.
    """
    place, stop, count = (
        np.empty(MOST_GENERATIONS, np.int64),
        np.empty(MOST_GENERATIONS, np.int64),
        0,
    )
    for index in range(len(roots)):
        member, depth = roots[index], -1
        while True:
            if offsets[member] < offsets[member + 1]:
                depth += 1
                place[depth], stop[depth] = offsets[member], offsets[member + 1]
            else:
                if count < len(found):
                    found[count] = member
                count += 1
            while depth >= 0 and place[depth] == stop[depth]:
                depth -= 1
            if depth < 0:
                break
            member = values[place[depth]]
            place[depth] += 1
        ends[index + 1] = count
