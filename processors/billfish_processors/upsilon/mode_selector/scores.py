"""From the two networks' probabilities to BplusScore and the candidates' ranks."""

from typing import NamedTuple

import numpy as np

from billfish_processors.upsilon.mode_selector.names import BAD_TAG, FIRST_B0_SLOT, SLOTS
from billfish_processors.upsilon.mode_selector.raw_features import predicts_charged
from billfish_processors.upsilon.mode_selector.slots import Slots, at

#: Events count as confident above this size of the score.
CONFIDENT_SCORE = 0.01


class Scores(NamedTuple):
    #: For each event: BplusScore, whether it comes from the fallback, and whether the likeliest
    #: mode of a predicted sector with candidates has none.
    score: np.ndarray
    fell_back: np.ndarray
    lacks_top_mode: np.ndarray
    #: For each slot: whether it is in the predicted sector, its mode's probability, and its rank.
    predicted: np.ndarray
    probability: np.ndarray
    rank: np.ndarray

    @property
    def confident(self) -> np.ndarray:
        return abs(self.score) > CONFIDENT_SCORE


def score(slots: Slots, categories: np.ndarray, classes: np.ndarray) -> Scores:
    charged = predicts_charged(categories)
    predicted = slots.charged == charged[slots.event]
    probability = classes[slots.event, slots.input_id]
    rank = _ranks(slots, np.where(predicted, probability, slots.values["sigProb"]))
    size = at(probability, slots.first_by(rank, among=predicted))
    fell_back = np.isnan(size)
    modes = classes[:, :SLOTS] * ((np.arange(SLOTS) < FIRST_B0_SLOT) == charged[:, None])
    lacks_top_mode = modes.max(axis=1) > size
    fallback = np.clip(2 * (modes.sum(axis=1) + classes[:, BAD_TAG] - 0.5), 0, 1)
    signed = np.where(charged, 1, -1) * np.where(fell_back, fallback, size)
    return Scores(signed, fell_back, lacks_top_mode, predicted, probability, rank)


def _ranks(slots: Slots, merit: np.ndarray) -> np.ndarray:
    """From 1 in each sector. The rows' order makes ties go to the lower input_id."""
    sector = 2 * slots.event + ~slots.charged
    rank = np.empty(len(sector), np.int64)
    rank[np.lexsort((-merit, sector))] = np.arange(len(sector)) - np.searchsorted(sector, sector)
    return rank + 1
