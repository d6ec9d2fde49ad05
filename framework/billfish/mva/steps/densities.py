"""The kernel of the likelihood step."""

from typing import Any

import numpy as np

from billfish.kernels import kernel

_index: Any = np.uint64
_ONE = _index(1)


@kernel
def add_log_shares(
    numbers: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
    first_groups: np.ndarray,
    starts: np.ndarray,
    centres: np.ndarray,
    log_shares: np.ndarray,
    scores: np.ndarray,
    has_value: np.ndarray,
) -> None:
    """Add each number's interpolated log-shares to its row of `scores`, unless its place is -1.

    Group g has the bins starts[g]:starts[g + 1]. Beyond their centres the densities are flat.
    """
    for line in range(len(numbers)):
        for item in range(len(rows)):
            number, group = numbers[line, item], first_groups[line] + places[item]
            if places[item] < 0 or number != number or starts[group] == starts[group + 1]:
                continue
            # Unsigned indices spare numba's test for negative ones.
            low, end, row = _index(starts[group]), _index(starts[group + 1]), _index(rows[item])
            count = end - low
            while count > _ONE:
                half = count >> _ONE
                low += half * _index(centres[low + half] <= number)
                count -= half
            high = min(low + _ONE, end - _ONE)
            between = (centres[low] < number) & (number < centres[high])
            part = (number - centres[low]) / (centres[high] - centres[low]) if between else 0.0
            for index in range(scores.shape[1]):
                step = log_shares[high, index] - log_shares[low, index]
                scores[row, index] += log_shares[low, index] + part * step
            has_value[row] = True


def load_kernel() -> None:
    """Compile or load it, by a call without numbers."""
    table, none = np.zeros((0, 0)), np.zeros(0, np.int64)
    add_log_shares(table, none, none, none, none, np.zeros(0), table, table, np.zeros(0, bool))
