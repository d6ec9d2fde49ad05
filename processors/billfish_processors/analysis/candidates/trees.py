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

SOURCES_PER_WORD = 64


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
def assign_sources(
    table: np.ndarray, members: np.ndarray, sources: np.ndarray, bits: np.ndarray, tally: np.ndarray
) -> np.ndarray:
    """Give row members[i] the track or cluster number sources[i], and return `more_sources`.

    `bits` comes with -1 for each source, and `tally` with 0 for each event.
    """
    highest = 0
    for index in range(len(members)):
        if bits[sources[index]] < 0:
            event = table[members[index]].event
            bits[sources[index]], highest = tally[event], max(highest, tally[event])
            tally[event] += 1
    more_sources = np.zeros((len(table), highest // SOURCES_PER_WORD), np.uint64)
    for index in range(len(members)):
        member, bit = members[index], bits[sources[index]]
        table[member].identity += np.uint64(sources[index])
        mask = np.uint64(1) << np.uint64(bit % SOURCES_PER_WORD)
        if bit < SOURCES_PER_WORD:
            table[member].sources |= mask
        else:
            more_sources[member, bit // SOURCES_PER_WORD - 1] |= mask
    return more_sources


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
