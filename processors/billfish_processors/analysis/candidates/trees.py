"""What a candidate takes from its daughters."""

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates.records import (
    Row,
    four_momentum_of,
    plus,
    scrambled,
    set_four_momentum,
)


@inline_kernel
def sum_daughters(table: np.ndarray, mother: Row) -> None:
    """Set its four-momentum and covariance."""
    total = (0.0, 0.0, 0.0, 0.0)
    for element in range(10):
        mother.covariance[element] = 0.0
    for place in range(mother.n_daughters):
        daughter = table[mother.daughters[place]]
        total = plus(total, four_momentum_of(daughter), 1.0)
        for element in range(10):
            mother.covariance[element] += daughter.covariance[element]
    set_four_momentum(mother, total)


@kernel
def inherit(table: np.ndarray, more_sources: np.ndarray, start: int, stop: int) -> None:
    """Give rows start:stop their daughters' sources and counts, and an identity.

    A row without daughters comes with the number of its track or cluster as its identity.
    `more_sources` continues `sources` for events with more than 64, and may have no columns.
    """
    for row in range(start, stop):
        mother = table[row]
        identity = mother.identity
        if mother.n_daughters:
            mother.sources, identity = np.uint64(0), np.uint64(0)
        mother.n_tracks = mother.n_daughters == 0 and mother.charge != 0.0
        mother.n_photons = mother.n_daughters == 0 and mother.charge == 0.0
        for place in range(mother.n_daughters):
            daughter = table[mother.daughters[place]]
            mother.sources |= daughter.sources
            mother.n_tracks += daughter.n_tracks
            mother.n_photons += daughter.n_photons
            identity += daughter.identity
            for word in range(more_sources.shape[1]):
                more_sources[row, word] |= more_sources[mother.daughters[place], word]
        mother.identity = scrambled(identity + scrambled(np.uint64(mother.pdg)))
