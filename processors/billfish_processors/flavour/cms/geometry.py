"""Angles and sums of many vectors at once, each a row of x, y and z."""

import numpy as np

from billfish_processors.maths.masses import PION


def dots(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ni,ni->n", a, b)


def lengths(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(dots(vectors, vectors))


def along(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Each vector's component along its axis; 0 along an axis of no length."""
    return dots(vectors, axes) / np.maximum(lengths(axes), 1e-30)


def across(vectors: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(dots(vectors, vectors) - along(vectors, axes) ** 2, 0.0))


def transverse(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)


def eta(vectors: np.ndarray) -> np.ndarray:
    """Pseudorapidity, which stays finite along the beam."""
    return np.arcsinh(vectors[:, 2] / np.maximum(transverse(vectors), 1e-30))


def delta_r(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    turn = np.arctan2(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0], dots(a[:, :2], b[:, :2]))
    return np.sqrt(turn**2 + (eta(a) - eta(b)) ** 2)


def as_pions(momenta: np.ndarray) -> np.ndarray:
    """Rows of px, py, pz and energy."""
    return np.column_stack([momenta, np.sqrt(dots(momenta, momenta) + PION**2)])


def masses(four_momenta: np.ndarray) -> np.ndarray:
    momenta = four_momenta[:, :3]
    return np.sqrt(np.maximum(four_momenta[:, 3] ** 2 - dots(momenta, momenta), 0.0))
