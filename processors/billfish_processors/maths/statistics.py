"""Tail probabilities and ranking."""

import math

import numpy as np

from billfish.kernels import kernel


@kernel
def chi2_probability(chi2: float, ndf: int) -> float:
    """The chance of a larger χ²; 1 without degrees of freedom."""
    if ndf < 1 or chi2 <= 0.0:
        return 1.0
    half = 0.5 * chi2
    # Q(a + 1, x) = Q(a, x) + x^a exp(-x) / Γ(a + 1), upwards from a = 1/2 or 0.
    order = 0.5 * (ndf % 2)
    total = math.erfc(math.sqrt(half)) if ndf % 2 else 0.0
    log_term = order * math.log(half) - half - math.lgamma(order + 1.0)
    for _ in range(ndf // 2):
        total += math.exp(log_term)
        order += 1.0
        log_term += math.log(half / order)
    return min(total, 1.0)


@kernel
def sort_by_falling(indices: np.ndarray, count: int, keys: np.ndarray) -> None:
    """Stably order the first `count` indices by falling keys[index].

    An insertion sort: lists are short, and numpy's sorts take seconds to compile.
    """
    for end in range(1, count):
        index, place = indices[end], end
        while place > 0 and keys[indices[place - 1]] < keys[index]:
            indices[place] = indices[place - 1]
            place -= 1
        indices[place] = index
