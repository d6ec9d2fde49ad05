"""The best of each group, in numpy, so that processor classes may import it."""

import numpy as np


def first_of_each(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The row that sorts first by the keys in each group, by group. Ties keep their order."""
    order = np.lexsort((*keys[::-1], groups))
    ordered, is_first = groups[order], np.ones(len(order), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return order[is_first]
