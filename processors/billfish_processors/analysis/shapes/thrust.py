"""The exact thrust axis of a set of momenta.

The axis lies along the longest sum of the momenta with signs, and a plane through the origin parts
the two signs. That plane can be turned until it holds two momenta, so trying every pair finds it.
"""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import ZERO_VECTOR, Vector, dot, moved

#: A direction is in a plane if its cosine to the normal is within rounding of zero.
_IN_PLANE = 1e-12


@kernel
def longest_signed_sums(
    directions: np.ndarray, sizes: np.ndarray, offsets: np.ndarray, sums: np.ndarray
) -> None:
    """Fill `sums` for each group of momenta, which are unit `directions` times `sizes`."""
    for group in range(len(sums)):
        start, stop = offsets[group], offsets[group + 1]
        best, best_square = ZERO_VECTOR, 0.0
        for i in range(start, stop):
            # The first momentum is also paired with itself, in case all lie on one line.
            for j in range(i + (i > start), stop):
                off, inside, along = _partial_sums(directions, sizes, start, stop, i, j)
                for signs in range(4):
                    total = moved(off, inside, 1.0 - 2.0 * (signs & 1))
                    total = moved(total, along, 1.0 - (signs & 2))
                    if dot(total, total) > best_square:
                        best, best_square = total, dot(total, total)
        sums[group, 0], sums[group, 1], sums[group, 2] = best


@inline_kernel
def _partial_sums(
    directions: np.ndarray, sizes: np.ndarray, start: int, stop: int, i: int, j: int
) -> tuple[Vector, Vector, Vector]:
    """Signed sums of the momenta off the plane of i and j, of those in it, and of those along i.

    Keeping the three apart makes the search exact for flat events too.
    """
    pivot = _row(directions, i)
    normal = _cross(pivot, _row(directions, j))
    across = _cross(normal, pivot)
    off, inside, along = ZERO_VECTOR, ZERO_VECTOR, ZERO_VECTOR
    for k in range(start, stop):
        direction = _row(directions, k)
        height = dot(direction, normal)
        if abs(height) > _IN_PLANE:
            off = moved(off, direction, math.copysign(sizes[k], height))
            continue
        side = dot(direction, across)
        if abs(side) > _IN_PLANE:
            inside = moved(inside, direction, math.copysign(sizes[k], side))
        else:
            along = moved(along, direction, math.copysign(sizes[k], dot(direction, pivot)))
    return off, inside, along


@inline_kernel
def _row(vectors: np.ndarray, row: int) -> Vector:
    return vectors[row, 0], vectors[row, 1], vectors[row, 2]


@inline_kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
