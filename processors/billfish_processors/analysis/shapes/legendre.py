"""Sums of Legendre polynomials over pairs of directions, from which all moments are made."""

import numpy as np

from billfish.kernels import kernel

#: The polynomials P0 to P4.
ORDERS = 5


@kernel
def sum_over_pairs(
    first: np.ndarray,
    first_offsets: np.ndarray,
    second: np.ndarray,
    second_offsets: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add w_i w_j P_l(cos θ_ij) to sums[group, l], for each i of `first` and j of `second`.

    A row holds a unit vector, its weight for even l, and its weight for odd l.
    """
    for group in range(len(sums)):
        h0 = h1 = h2 = h3 = h4 = 0.0
        for i in range(first_offsets[group], first_offsets[group + 1]):
            for j in range(second_offsets[group], second_offsets[group + 1]):
                cos = first[i, 0] * second[j, 0] + first[i, 1] * second[j, 1]
                cos += first[i, 2] * second[j, 2]
                even, odd, square = first[i, 3] * second[j, 3], first[i, 4] * second[j, 4], cos**2
                h0 += even
                h1 += odd * cos
                h2 += even * (1.5 * square - 0.5)
                h3 += odd * cos * (2.5 * square - 1.5)
                h4 += even * (square * (4.375 * square - 3.75) + 0.375)
        for order, total in enumerate((h0, h1, h2, h3, h4)):
            sums[group, order] += total
