"""The taggers that use impact parameters alone: track counting and jet probability."""

import numpy as np
from scipy.special import gammaincc

from billfish_processors.flavour.cms.tracks import JetTracks

TOO_FEW_TRACKS = -100.0
_LOWEST_LOG_PROBABILITY = -30.0
#: A b hadron's decay has about this many tracks that are well measured.
_B_TRACKS = 4


def track_counting(tracks: JetTracks, nth: int) -> np.ndarray:
    """The significance of each jet's track number `nth`, counted from 1."""
    tag, chosen = np.full(tracks.n_jets, TOO_FEW_TRACKS), tracks.rank == nth - 1
    tag[tracks.jet[chosen]] = tracks.significance[chosen]
    return tag


def jet_probability(tracks: JetTracks, probability: np.ndarray) -> np.ndarray:
    """-log10(P) / 4 of the positive tracks, given each track's chance of being prompt."""
    return _surprise(tracks, probability, tracks.significance > 0) / (4 * np.log(10))


def jet_b_probability(tracks: JetTracks, probability: np.ndarray, used: np.ndarray) -> np.ndarray:
    """-(ln P of the tracks used + ln P of the four least probable positive ones) / 4."""
    positive = tracks.significance > 0
    order = np.lexsort((np.where(positive, probability, np.inf), tracks.jet))
    least = np.zeros(len(order), bool)
    least[order[tracks.rank < _B_TRACKS]] = True
    both = _surprise(tracks, probability, used) + _surprise(tracks, probability, least & positive)
    return both / 4


def _surprise(tracks: JetTracks, probability: np.ndarray, used: np.ndarray) -> np.ndarray:
    """-ln of the chance that as many prompt tracks would have a smaller product; 0 for none."""
    count, logarithm = tracks.total(used), tracks.total(np.log(probability) * used)
    chance = gammaincc(np.maximum(count, 1), -logarithm)
    return abs(np.log(np.maximum(chance, np.exp(_LOWEST_LOG_PROBABILITY))))
