"""What a fit leaves on a candidate."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import chi2_probability


@kernel
def fit_probabilities(records: np.ndarray) -> np.ndarray:
    """Each record's chiProb, which is -1 without a fit."""
    probabilities = np.empty(len(records))
    for row in range(len(records)):
        record = records[row]
        probabilities[row] = chi2_probability(record.chi2, record.ndf) if record.ndf else -1.0
    return probabilities
