"""From decay strings to the combiner's channels, and the combiner's results in parts."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from billfish.store.jagged import Jagged, offsets_from_counts
from billfish_processors.analysis.decays.combiner import (
    CHANNEL,
    COMBINATION,
    Lists,
    combine,
    drop_repeats,
    pick_half,
)
from billfish_processors.analysis.decays.strings import Decay, ListName

#: Combinations made at a time, unless one event has more. Their records should stay in the cache.
_PART = 1 << 13
_ALL = 1 << 62


class Plan:
    """The channels of one particle. Their windows are open until the caller narrows them."""

    def __init__(self, decays: Sequence[Decay], first_id: int = 0, conjugates: bool = True) -> None:
        #: The halves of lists that the channels use.
        self.lists: list[ListName] = []
        signed = []
        for number, decay in enumerate(decays, first_id):
            other = decay.conjugate
            alike = other.products == decay.products
            unflavoured = conjugates and alike and not decay.mother.species.self_conjugate
            signed.append((number, decay, unflavoured))
            if conjugates and not alike:
                signed.append((number, other, False))
        self.channels = np.zeros(len(signed), CHANNEL)
        for channel, (number, decay, unflavoured) in zip(self.channels, signed, strict=True):
            channel["id"], channel["unflavoured"] = number, unflavoured
            channel["group"] = 0 if decay.mother.species.self_conjugate else number
            self._describe(channel, decay)

    def _describe(self, channel: np.void, decay: Decay) -> None:
        mother, daughters = decay.mother.species, decay.daughters
        for window in ("mass", "Q", "Mbc", "deltaE"):
            channel[window] = (-math.inf, math.inf)
        channel["pdg"], channel["decay_length"] = mother.pdg, mother.decay_length
        channel["charge"] = sum(each.species.charge for each in daughters)
        channel["nominal_mass"] = mother.mass
        channel["nominal_Q"] = mother.mass - sum(each.species.mass for each in daughters)
        channel["n_daughters"], channel["forgiven"] = len(daughters), decay.forgiven
        channel["keep"] = _ALL
        for place, daughter in enumerate(daughters):
            if daughter not in self.lists:
                self.lists.append(daughter)
            channel["lists"][place] = self.lists.index(daughter)
            twins = [before for before in range(place) if daughters[before] == daughter]
            channel["twin"][place] = max(twins, default=-1)

    def combinations(
        self,
        table: np.ndarray,
        more_sources: np.ndarray,
        halves: Sequence[Jagged],
        beams: np.ndarray,
        most_trials: int,
        capped: np.ndarray,
    ) -> Iterator[np.ndarray]:
        """COMBINATION records for some whole events at a time, at least once.

        `halves` has the `half_of` each of `lists`.
        `beams` holds each event's total four-momentum, or NaN if no window needs it.
        """
        starts = offsets_from_counts([len(half.values) for half in halves])[:-1, None]
        members = np.concatenate([half.values for half in halves])
        lists = Lists(members, starts + np.array([half.offsets for half in halves]))
        event, size = 0, _PART
        while True:
            found, before = np.empty(size, COMBINATION), event
            count, event = combine(
                table, more_sources, lists, self.channels, beams, event, most_trials, found, capped
            )
            if event == before < len(capped):
                size *= 4
                continue
            yield found[: drop_repeats(table, self.channels, found[:count])]
            if event == len(capped):
                return


def half_of(table: np.ndarray, rows: np.ndarray, name: ListName, n_events: int) -> Jagged:
    """Each event's rows of one half of a list, from the list's: by event, and likeliest first."""
    members, counts = np.empty(len(rows), np.int64), np.zeros(n_events, np.int64)
    pick_half(table, rows, name.species.pdg, members, counts)
    offsets = offsets_from_counts(counts)
    return Jagged(offsets, members[: offsets[-1]])
