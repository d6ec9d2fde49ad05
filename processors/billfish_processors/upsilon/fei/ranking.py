"""Keeping each event's best candidates."""

import numpy as np

from billfish.kernels import kernel, kernel_array
from billfish_processors.maths.counting import ZERO
from billfish_processors.maths.statistics import sort_by_falling


def best_rows(
    events: np.ndarray, groups: np.ndarray, scores: np.ndarray, keep: int
) -> tuple[np.ndarray, np.ndarray]:
    """The `keep` best rows of each group in each event, by falling score, and their ranks from 1.

    `events` never fall, groups count from 0, and a score of NaN leaves a row out.
    """
    events, groups = kernel_array(events, np.int64), kernel_array(groups, np.int64)
    tally = np.zeros(groups.max(initial=0) + 1, np.int64)
    return _best_rows(events, groups, kernel_array(scores), keep, tally)


@kernel
def _best_rows(
    events: np.ndarray, groups: np.ndarray, scores: np.ndarray, keep: int, tally: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    rows, ranks = np.empty(len(events), np.int64), np.empty(len(events), np.int64)
    own, size, count = np.empty(len(events), np.int64), ZERO, 0
    for row in range(len(events)):
        if scores[row] == scores[row]:
            own[size] = row
            size += 1
        if row + 1 < len(events) and events[row + 1] == events[row]:
            continue
        sort_by_falling(own, size, scores)
        for place in range(size):
            tally[groups[own[place]]] += 1
            rows[count], ranks[count] = own[place], tally[groups[own[place]]]
            count += ranks[count] <= keep
        for place in range(size):
            tally[groups[own[place]]] = 0
        size = ZERO
    return rows[:count], ranks[:count]
