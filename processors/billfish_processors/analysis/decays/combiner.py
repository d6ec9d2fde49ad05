"""The combinatorics of ReconstructDecay and of the FEI."""

import math
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.analysis.candidates.records import (
    FourVector,
    four_momentum_of,
    minkowski,
    plus,
    scrambled,
)
from billfish_processors.analysis.candidates.trees import sum_daughters
from billfish_processors.maths.counting import ZERO


class Ranking(IntEnum):
    """What decides which of a channel's combinations are kept."""

    NONE = 0
    MASS = 1
    Q = 2
    PRODUCT = 3


#: One channel of a particle or of its conjugate. Windows are (low, high).
CHANNEL = np.dtype(
    [
        *((name, np.float64, 2) for name in ("mass", "Q", "Mbc", "deltaE")),
        *((name, np.float64) for name in ("nominal_mass", "nominal_Q", "decay_length", "charge")),
        # The lowest product of the daughters' probabilities.
        ("floor", np.float64),
        # For each daughter: its list, and the last daughter before it from that list, or -1.
        ("lists", np.int64, MOST_DAUGHTERS),
        ("twin", np.int64, MOST_DAUGHTERS),
        *((name, np.int64) for name in ("n_daughters", "pdg", "id", "forgiven", "rank_by", "keep")),
        # Channels of one group give no two candidates with the same daughters.
        ("group", np.uint64),
        ("unflavoured", np.bool_),
    ],
    align=True,
)
COMBINATION = np.dtype(
    [
        ("score", np.float64),
        ("daughters", np.int32, MOST_DAUGHTERS),
        # channel is a row among the CHANNEL records.
        *((name, np.int32) for name in ("event", "channel", "rank")),
        ("unflavoured", np.bool_),
    ],
    align=True,
)
Channel = Any  # an element of a CHANNEL array

#: GeV. Rounding must not let a bound on the mass cut what the window itself would keep.
_MARGIN = 1e-6
#: The state of one depth of the search. The sums are over the daughters before it.
_LEVEL = np.dtype(
    [
        *((name, np.float64) for name in ("px", "py", "pz", "energy", "masses", "product")),
        # What the daughters after it leave room for.
        *((name, np.float64) for name in ("most_mass2", "best_rest")),
        ("sources", np.uint64),
        *((name, np.int64) for name in ("place", "start", "stop")),
    ]
)


class Lists(NamedTuple):
    """List i has the rows members[offsets[i, e]:offsets[i, e + 1]] in event e, likeliest first."""

    members: np.ndarray
    offsets: np.ndarray


@kernel
def pick_half(
    table: np.ndarray, rows: np.ndarray, pdg: int, members: np.ndarray, counts: np.ndarray
) -> None:
    """Put the rows that can stand for `pdg` first in `members`, and count them in each event."""
    size = 0
    for row in rows:
        each = table[row]
        fits = (each.pdg == pdg) | (each.unflavoured & (each.pdg == -pdg))
        members[size] = row
        size += fits
        counts[each.event] += fits


@kernel
def combine(
    table: np.ndarray,
    more_sources: np.ndarray,
    lists: Lists,
    channels: np.ndarray,
    beams: np.ndarray,
    first_event: int,
    most_trials: int,
    found: np.ndarray,
    capped: np.ndarray,
) -> tuple[int, int]:
    """Fill `found` with whole events. Returns how many it holds, and the event to go on with.

    An event that needs more than `most_trials` keeps what it has by then, and is marked `capped`.
    """
    levels, count = np.empty(MOST_DAUGHTERS, _LEVEL), ZERO
    lightest = np.empty(len(lists.offsets))
    for event in range(first_event, len(capped)):
        for listed in range(len(lightest)):
            lightest[listed] = math.inf
            for place in range(lists.offsets[listed, event], lists.offsets[listed, event + 1]):
                lightest[listed] = min(lightest[listed], table[lists.members[place]].mass - _MARGIN)
        beam = (beams[event, 0], beams[event, 1], beams[event, 2], beams[event, 3])
        end, trials = count, most_trials
        for index in range(len(channels)):
            channel = channels[index]
            if trials < 0 or not _prepare(table, lists, lightest, channel, event, beam, levels):
                continue
            start = end
            end, trials = _search(
                table, more_sources, lists.members, channel, beam, levels, trials, found, end
            )
            if end < 0:
                return count, event
            for row in range(start, end):
                found[row].event, found[row].channel = event, index
                found[row].rank, found[row].unflavoured = row - start + 1, channel.unflavoured
        count = end
        capped[event] |= trials < 0
    return count, len(capped)


@inline_kernel
def _prepare(
    table: np.ndarray,
    lists: Lists,
    lightest: np.ndarray,
    channel: Channel,
    event: int,
    beam: FourVector,
    levels: np.ndarray,
) -> bool:
    """Set each depth's range and bounds. False if a list is empty."""
    # A NaN beam sets no bound. No mass exceeds the energy in the centre-of-mass frame.
    most_energy = 0.5 * math.sqrt(minkowski(beam, beam)) + channel.deltaE[1]
    room, best = most_energy if most_energy < channel.mass[1] else channel.mass[1], 1.0
    for depth in range(channel.n_daughters - 1, -1, -1):
        level, listed = levels[depth], channel.lists[depth]
        level.start, level.stop = lists.offsets[listed, event], lists.offsets[listed, event + 1]
        if level.start == level.stop or room < 0.0:
            return False
        level.most_mass2, level.best_rest = room * room, best
        room -= lightest[listed]
        best *= table[lists.members[level.start]].probability
    first = levels[0]
    first.px = first.py = first.pz = first.energy = first.masses = 0.0
    first.product, first.sources, first.place = 1.0, np.uint64(0), first.start
    return best >= channel.floor


@kernel
def _search(
    table: np.ndarray,
    more_sources: np.ndarray,
    members: np.ndarray,
    channel: Channel,
    beam: FourVector,
    levels: np.ndarray,
    trials: int,
    found: np.ndarray,
    start: int,
) -> tuple[int, int]:
    """A depth-first search. Returns the new end of `found`, or -1 if full, and the trials left."""
    depth, end, floor, last = 0, start, channel.floor, channel.n_daughters - 1
    while depth >= 0:
        level = levels[depth]
        if level.place >= level.stop:
            depth -= 1
            continue
        daughter = table[members[level.place]]
        level.place += 1
        product = level.product * daughter.probability
        if product * level.best_rest < floor:
            depth -= 1
            continue
        trials -= 1
        if trials < 0:
            break
        p = plus((level.px, level.py, level.pz, level.energy), four_momentum_of(daughter), 1.0)
        if (level.sources & daughter.sources != 0) | (minkowski(p, p) > level.most_mass2):
            continue
        if depth < last:
            depth += 1
            deeper, twin = levels[depth], channel.twin[depth]
            deeper.px, deeper.py, deeper.pz, deeper.energy = p
            deeper.masses, deeper.product = level.masses + daughter.mass, product
            deeper.sources = level.sources | daughter.sources
            deeper.place = deeper.start if twin < 0 else levels[twin].place
            continue
        score = _score(channel, p, level.masses + daughter.mass, product, beam)
        if math.isnan(score) or _share_more_sources(more_sources, members, levels, last):
            continue
        if end - start < channel.keep:
            if end == len(found):
                return -1, trials
            end += 1
        elif score <= found[end - 1].score:
            continue
        _insert(found, start, end, score, members, levels, last)
        if channel.rank_by == Ranking.PRODUCT and end - start == channel.keep:
            floor = found[end - 1].score
    return end, trials


@inline_kernel
def _score(
    channel: Channel, p: FourVector, masses: float, product: float, beam: FourVector
) -> float:
    """Higher is better, and NaN is outside a window."""
    mass2 = max(minkowski(p, p), 0.0)
    mass = math.sqrt(mass2)
    if not (mass >= channel.mass[0] and channel.Q[0] <= mass - masses <= channel.Q[1]):
        return math.nan
    if not math.isnan(beam[3]):
        half = 0.5 * math.sqrt(minkowski(beam, beam))
        energy = 0.5 * minkowski(p, beam) / half
        if not channel.deltaE[0] < energy - half < channel.deltaE[1]:
            return math.nan
        if not channel.Mbc[0] < math.sqrt(max(half**2 - energy**2 + mass2, 0.0)) < channel.Mbc[1]:
            return math.nan
    if channel.rank_by == Ranking.MASS:
        return -abs(mass - channel.nominal_mass)
    if channel.rank_by == Ranking.Q:
        return -abs(mass - masses - channel.nominal_Q)
    return product if channel.rank_by == Ranking.PRODUCT else 0.0


@inline_kernel
def _share_more_sources(
    more_sources: np.ndarray, members: np.ndarray, levels: np.ndarray, last: int
) -> bool:
    shared = np.uint64(0)
    for word in range(more_sources.shape[1]):
        used = np.uint64(0)
        for depth in range(last + 1):
            own = more_sources[members[levels[depth].place - 1], word]
            shared, used = shared | (used & own), used | own
    return bool(shared != 0)


@inline_kernel
def _insert(
    found: np.ndarray,
    start: int,
    end: int,
    score: float,
    members: np.ndarray,
    levels: np.ndarray,
    last: int,
) -> None:
    """Put the current combination in its place by score, at the cost of found[end - 1]."""
    place = end - 1
    while place > start and found[place - 1].score < score:
        found[place] = found[place - 1]
        place -= 1
    found[place].score = score
    for depth in range(last + 1):
        found[place].daughters[depth] = members[levels[depth].place - 1]


@kernel
def drop_repeats(table: np.ndarray, channels: np.ndarray, found: np.ndarray) -> int:
    """Keep the first of a group's combinations of the same daughters, and return their number.

    One that was found for the particle and for its conjugate becomes unflavoured.
    """
    count, start, size = 0, 0, 2
    while size < 2 * len(found):
        size *= 2
    keys, slots = np.empty(size, np.uint64), np.empty(size, np.int64)
    while start < len(found):
        stop, size = start, 2
        while stop < len(found) and found[stop].event == found[start].event:
            stop += 1
        while size < 2 * (stop - start):
            size *= 2
        for slot in range(size):
            slots[slot] = -1
        for row in range(start, stop):
            channel = channels[found[row].channel]
            key = channel.group
            for place in range(channel.n_daughters):
                key += table[found[row].daughters[place]].identity
            slot = int(np.int64(scrambled(key) & np.uint64(size - 1)))
            while slots[slot] >= 0 and keys[slot] != key:
                slot = (slot + 1) & (size - 1)
            if slots[slot] < 0:
                keys[slot], slots[slot], found[count] = key, count, found[row]
                count += 1
            elif channels[found[slots[slot]].channel].pdg != channel.pdg:
                found[slots[slot]].unflavoured = True
        start = stop
    return count


@kernel
def make_candidates(
    table: np.ndarray, channels: np.ndarray, found: np.ndarray, records: np.ndarray
) -> None:
    """Fill a record for each combination. Its probability is the product of its daughters'."""
    for row in range(len(found)):
        made, combination = records[row], found[row]
        channel = channels[combination.channel]
        made.event, made.rank = combination.event, min(combination.rank, 32767)
        made.unflavoured, made.channel = combination.unflavoured, channel.id
        made.pdg = abs(channel.pdg) if combination.unflavoured else channel.pdg
        made.nominal_mass, made.decay_length = channel.nominal_mass, channel.decay_length
        made.forgiven, made.n_daughters = channel.forgiven, channel.n_daughters
        made.charge, made.probability, made.ndf, made.line = channel.charge, 1.0, 0, -1
        for place in range(channel.n_daughters):
            made.daughters[place] = combination.daughters[place]
            made.probability *= table[combination.daughters[place]].probability
        for element in range(6):
            made.vertex[element // 2] = made.vertex_covariance[element] = math.nan
        sum_daughters(table, made)
