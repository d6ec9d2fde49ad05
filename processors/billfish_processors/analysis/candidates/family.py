"""Candidates with all their descendants, whichever collections hold them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import billfish as bf
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts, pick_lists
from billfish_processors.analysis.candidates.model import MOMENTUM, Candidate

MOST_GENERATIONS = 20
_NONE = np.empty(0, np.int64)


class Numbering:
    """One number for each object, through whichever subset it is reached."""

    def __init__(self) -> None:
        self.starts: dict[bf.Collection, int] = {}
        self.size = 0

    def of(self, collection: bf.Collection) -> np.ndarray:
        owners, owner_index, rows = collection.ownership
        for owner in owners:
            if len(owner) and owner not in self.starts:
                self.starts[owner] = self.size
                self.size += len(owner)
        return np.array([self.starts.get(owner, 0) for owner in owners])[owner_index] + rows


class Part(NamedTuple):
    """The members of a family that one collection owns, and their rows there."""

    owner: bf.Collection
    members: np.ndarray
    rows: np.ndarray


class Family:
    """The candidates of some lists and their descendants, numbered with daughters first."""

    def __init__(self, lists: Sequence[bf.Collection]) -> None:
        self._numbering = Numbering()
        roots = np.concatenate([self._numbering.of(each) for each in lists])
        daughters = self._all_daughters()
        depth = _depths(roots, daughters)
        numbers = np.argsort(-depth, kind="stable")[: np.count_nonzero(depth >= 0)]
        self._member = np.full(len(depth), -1)
        self._member[numbers] = np.arange(len(numbers))
        #: Generation i is the members generations[i]:generations[i + 1], from the youngest.
        self.generations = offsets_from_counts(np.bincount(depth[numbers])[::-1])
        own = daughters.take(numbers)
        self.daughters = Jagged(own.offsets, self._member[own.values])
        self.is_final = np.diff(own.offsets) == 0
        self.parts = []
        for owner, start in self._numbering.starts.items():
            members = self._member[start : start + len(owner)]
            if len(rows := np.flatnonzero(members >= 0)):
                self.parts.append(Part(owner, members[rows], rows))

    def __len__(self) -> int:
        return len(self.daughters)

    def members(self, listed: bf.Collection) -> np.ndarray:
        """The member that each candidate of one of its lists is."""
        return self._member[self._numbering.of(listed)]

    def column(self, name: str) -> np.ndarray:
        """A column of `Candidate`. Plain particles have its default."""
        field = Candidate.fields[name]
        assert isinstance(field, bf.Column)
        default = np.nan if field.dtype.kind == "f" else 0
        values = np.full((len(self), *field.shape), default, field.dtype)
        for owner, members, rows in self.parts:
            if name in owner.stored_columns:
                values[members] = owner[name].take(rows, axis=0)
        return values

    @cached_property
    def events(self) -> np.ndarray:
        """Each member's event in the batch."""
        events = np.empty(len(self), np.int64)
        for owner, members, rows in self.parts:
            events[members] = owner.event_index[rows]
        return events

    def set(self, key: str, values: ArrayLike) -> None:
        """Set an ExtraInfo key on every member."""
        for owner, members, rows in self.parts:
            owner.extra_info.set(key, np.asarray(values)[members], rows)

    def final_parts(self) -> Iterator[Part]:
        """The members without daughters, as the particles that they were made from."""
        for owner, members, rows in self.parts:
            members, rows = members[self.is_final[members]], rows[self.is_final[members]]
            made = np.zeros(len(rows), bool)
            if "source" in owner.stored_links:
                source = owner.link("source")
                made = source.rows[rows] >= 0
                if made.any():
                    yield Part(source.target, members[made], source.rows[rows[made]])
            if not made.all():
                yield Part(owner, members[~made], rows[~made])

    def final_members(self, candidates: np.ndarray) -> Jagged:
        """For each of these members, its descendants without daughters, in the decay's order."""
        offsets, found = np.arange(len(candidates) + 1), candidates
        # A member without daughters stands for itself in the next generation.
        counts = np.diff(self.daughters.offsets)
        places = self.daughters.offsets[:-1][self.is_final]
        onward = Jagged(
            offsets_from_counts(np.maximum(counts, 1)),
            np.insert(self.daughters.values, places, np.flatnonzero(self.is_final)),
        )
        while not self.is_final[found].all():
            below = onward.take(found)
            offsets, found = below.offsets[offsets], below.values
        return Jagged(offsets, found)

    def _all_daughters(self) -> Jagged:
        """The daughters of all that the lists' owners hold. Following links numbers more owners."""
        lists = [Jagged(np.zeros(1, np.int64), _NONE)]
        while len(lists) <= len(self._numbering.starts):
            link = list(self._numbering.starts)[len(lists) - 1].link("daughters")
            assert link.offsets is not None
            lists.append(Jagged(link.offsets, self._numbering.of(link.target)[link.rows]))
        return Jagged.concatenate(lists)


def _depths(roots: np.ndarray, daughters: Jagged) -> np.ndarray:
    """The longest way to each object from a root, or -1 if there is none."""
    depth = np.full(len(daughters), -1)
    for generation in range(MOST_GENERATIONS):
        depth[roots] = generation
        mothers = np.flatnonzero(depth == generation)
        roots = daughters.values[pick_lists(daughters.offsets, mothers)[1]]
        if not len(roots):
            return depth
    raise bf.BillfishError(
        f"a candidate has more than {MOST_GENERATIONS} generations of daughters, or is its own."
    )


class FinalState(NamedTuple):
    """The tracks and photons of candidate i are the items offsets[i]:offsets[i + 1]."""

    offsets: np.ndarray
    #: Each one's row among the particles, or -1.
    rows: np.ndarray
    #: (px, py, pz, energy) under the candidate's hypothesis, and that hypothesis.
    momenta: np.ndarray
    pdg: np.ndarray

    @property
    def candidates(self) -> np.ndarray:
        """For each item, the row of its candidate."""
        return list_indices(self.offsets)


def final_state(candidates: bf.Collection, particles: bf.Collection) -> FinalState:
    """What each candidate is made of, at any depth, as rows of `particles`."""
    family = Family([candidates])
    final = family.final_members(family.members(candidates))
    rows = np.full(len(family), -1)
    for owner, members, own_rows in family.final_parts():
        rows[members] = particles.rows_of(owner)[own_rows]
    momenta = np.column_stack([family.column(name)[final.values] for name in MOMENTUM])
    pdg = family.column("pdg")[final.values]
    return FinalState(final.offsets, rows[final.values], momenta, pdg)
