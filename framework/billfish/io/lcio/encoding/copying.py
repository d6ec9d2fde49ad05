"""The one kernel of the writer."""

import numpy as np

from billfish.kernels import kernel


@kernel
def copy_spans(
    source: np.ndarray, starts: np.ndarray, lengths: np.ndarray, to: np.ndarray, places: np.ndarray
) -> None:
    """Copy the lengths[i] words at source[starts[i]] to to[places[i]]."""
    for span in range(len(starts)):
        # Unsigned indices spare numba its test for counting from the end, so that it vectorises.
        start, place = np.uint64(starts[span]), np.uint64(places[span])
        for word in range(np.uint64(lengths[span])):
            to[place + word] = source[start + word]
