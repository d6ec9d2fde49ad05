"""Weights that give a sample a chosen mix of labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def balanced(
    labels: np.ndarray, weights: np.ndarray, shares: Mapping[Any, float], limit: float
) -> np.ndarray:
    """Scale each label's weights towards its share of their sum, by a factor of `limit` at most.

    Apply it file by file, or a feature such as the energy would betray each file's mix.
    """
    scaled, total = np.array(weights), weights.sum() / (sum(shares.values()) or 1.0)
    for label, share in shares.items():
        if (own := weights[labels == label].sum()) > 0:
            scaled[labels == label] *= np.clip(share * total / own, 1 / limit, limit)
    return scaled
