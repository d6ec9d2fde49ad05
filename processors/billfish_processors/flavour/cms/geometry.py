"""Angles and components of vectors, as hadron colliders measure them."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.maths.vectors import Vector, dot, length


@inline_kernel
def vector_of(row: np.ndarray) -> Vector:
    return row[0], row[1], row[2]


@inline_kernel
def along(vector: Vector, axis: Vector) -> float:
    """0 along an axis of no length."""
    return dot(vector, axis) / max(length(axis), 1e-30)


@inline_kernel
def across(vector: Vector, axis: Vector) -> float:
    return math.sqrt(max(dot(vector, vector) - along(vector, axis) ** 2, 0.0))


@inline_kernel
def transverse(vector: Vector) -> float:
    return math.sqrt(vector[0] ** 2 + vector[1] ** 2)


@inline_kernel
def eta(vector: Vector) -> float:
    """Pseudorapidity, which stays finite along the beam."""
    return math.asinh(vector[2] / max(transverse(vector), 1e-30))


@inline_kernel
def turn(a: Vector, b: Vector) -> float:
    """The difference in azimuth. The sum starts at 0.0, or a null vector's -0.0 would give π."""
    return math.atan2(a[0] * b[1] - a[1] * b[0], 0.0 + a[0] * b[0] + a[1] * b[1])


@kernel
def delta_r(a: Vector, b: Vector) -> float:
    return math.sqrt(turn(a, b) ** 2 + (eta(a) - eta(b)) ** 2)
