"""The taggers that use impact parameters alone: track counting and jet probability."""

import math

import numpy as np

import billfish as bf
from billfish.kernels import kernel
from billfish_processors.flavour.cms.tracks import JetTracks
from billfish_processors.maths.statistics import chi2_probability, sort_by_falling

TOO_FEW_TRACKS = -100.0
_LOWEST_PROBABILITY = math.exp(-30.0)
#: A b hadron's decay has about this many tracks that are well measured.
_B_TRACKS = 4


def track_counting(significances: bf.Jagged, nth: int) -> np.ndarray:
    """The significance of each jet's track number `nth`, counted from 1."""
    tag, place = np.full(len(significances), TOO_FEW_TRACKS), significances.offsets[:-1] + nth - 1
    exists = place < significances.offsets[1:]
    tag[exists] = significances.values[place[exists]]
    return tag


def probability_tags(tracks: JetTracks, probability: np.ndarray) -> dict[str, np.ndarray]:
    """Jet probability and jet B probability, given each track's chance of being prompt."""
    tags, surprises = {}, -np.log(probability)
    for prefix, side in (("", 1.0), ("Negative", -1.0)):
        every, positive, least = of_jets = np.empty((3, len(tracks.offsets) - 1))
        _fill_surprises(tracks, surprises, side, of_jets)
        tags[f"{prefix}JetProbability"] = positive / (4 * np.log(10))
        # With both signs, a b jet's real lifetime would pass for a negative tag.
        tags[f"{prefix}JetBProbability"] = ((every if side > 0 else positive) + least) / 4
    return tags


@kernel
def _fill_surprises(
    tracks: JetTracks, surprises: np.ndarray, side: float, of_jets: np.ndarray
) -> None:
    """-ln P of each jet's tracks, of those on this side, and of the least probable of those."""
    order = np.empty(len(surprises), np.int64)
    for jet in range(len(tracks.offsets) - 1):
        start, stop = tracks.offsets[jet], tracks.offsets[jet + 1]
        every, positive, least, count = 0.0, 0.0, 0.0, 0
        for track in range(start, stop):
            every += surprises[track]
            if side * tracks.table[track].significance > 0.0:
                order[count] = track
                positive, count = positive + surprises[track], count + 1
        sort_by_falling(order, count, surprises)
        for rank in range(min(count, _B_TRACKS)):
            least += surprises[order[rank]]
        of_jets[0, jet], of_jets[1, jet] = _joint(every, stop - start), _joint(positive, count)
        of_jets[2, jet] = _joint(least, min(count, _B_TRACKS))


@kernel
def _joint(surprise: float, count: int) -> float:
    """-ln of the chance that as many prompt tracks would have a smaller product; 0 for none."""
    return abs(math.log(max(chi2_probability(2.0 * surprise, 2 * count), _LOWEST_PROBABILITY)))
