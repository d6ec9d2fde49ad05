"""Floors of the steps whose least arithmetic can be counted."""

import numba
import numpy as np
import onnx
from meter import best_cost

import billfish as bf
from billfish.mva.model import Model


@numba.njit(fastmath=True)
def _distances(x, y, z, squares, offsets):
    total = 0.0
    for event in range(len(offsets) - 1):
        for i in range(offsets[event], offsets[event + 1]):
            for j in range(offsets[event], offsets[event + 1]):
                cosine = x[i] * x[j] + y[i] * y[j] + z[i] * z[j]
                total += min(squares[i], squares[j]) * (1.0 - cosine)
    return total


def durham_seconds(particles: bf.Collection) -> float:
    """N² distances an event: one for each pair, and one from each merged pair to the rest."""
    directions = (particles[axis] / particles["p"] for axis in ("px", "py", "pz"))
    arguments = *directions, particles["energy"] ** 2, particles.offsets
    return best_cost(lambda: _distances(*arguments)).seconds / particles.n_events


def network_seconds(model: Model) -> float:
    """A row's multiplications by the weights, at the rate of a large matrix product."""
    tensors = onnx.load_from_string(model.onnx).graph.initializer
    weights = sum(np.prod(tensor.dims) for tensor in tensors if len(tensor.dims) == 2)
    square = np.ones((512, 512), np.float32)
    return weights * best_cost(lambda: square @ square).seconds / 512**3
