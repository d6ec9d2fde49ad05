"""Candidates with all their descendants, whichever collections hold them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import billfish as bf
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts
from billfish_processors.analysis.candidates import MOST_GENERATIONS
from billfish_processors.analysis.candidates.model import MOMENTUM, blank_column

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
        if len(owners) == 1:
            return self.starts.get(owners[0], 0) + rows
        return np.array([self.starts.get(owner, 0) for owner in owners])[owner_index] + rows


class Part(NamedTuple):
    """The members of a family that one collection owns, and their rows there."""

    owner: bf.Collection
    members: np.ndarray
    rows: np.ndarray


def parts_of(collection: bf.Collection) -> list[Part]:
    """Its objects by their owners. A member is a row of `collection`."""
    owners, owner_index, rows = collection.ownership
    members = (np.flatnonzero(owner_index == index) for index in range(len(owners)))
    return [Part(owner, own, rows[own]) for owner, own in zip(owners, members, strict=True)]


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
        values = blank_column(name, len(self))
        for owner, members, rows in self.parts:
            if name in owner.stored_columns:
                values[members] = owner[name].take(rows, axis=0)
        return values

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
        from billfish_processors.analysis.candidates.walks import final_descendants

        trees, ends = self.daughters, np.zeros(len(candidates) + 1, np.int64)
        # The first walk only counts.
        final_descendants(trees.offsets, trees.values, candidates, ends, _NONE)
        found = np.empty(ends[-1], np.int64)
        final_descendants(trees.offsets, trees.values, candidates, ends, found)
        return Jagged(ends, found)

    def _all_daughters(self) -> Jagged:
        """The daughters of all that the lists' owners hold. Following links numbers more owners."""
        counts, values = [_NONE], [_NONE]
        while len(counts) <= len(self._numbering.starts):
            link = list(self._numbering.starts)[len(counts) - 1].link("daughters")
            counts.append(link.counts)
            if len(link.rows):
                values.append(self._numbering.of(link.target)[link.rows])
        return Jagged(offsets_from_counts(np.concatenate(counts)), np.concatenate(values))


def _depths(roots: np.ndarray, daughters: Jagged) -> np.ndarray:
    """The longest way to each object from a root, or -1 if there is none."""
    from billfish_processors.analysis.candidates.walks import fill_depths

    depth = np.full(len(daughters), -1, np.int8)
    depth[roots] = 0
    if not fill_depths(daughters.offsets, daughters.values, depth):
        raise bf.BillfishError(
            f"a candidate has more than {MOST_GENERATIONS} generations of daughters, or is its own."
        )
    return depth


class FinalState:
    """The tracks and photons of candidate i are the items offsets[i]:offsets[i + 1]."""

    def __init__(self, candidates: bf.Collection, particles: bf.Collection) -> None:
        self._family = family = Family([candidates])
        final = family.final_members(family.members(candidates))
        self.offsets, self._members = final.offsets, final.values
        rows = np.full(len(family), -1)
        for owner, members, own_rows in family.final_parts():
            rows[members] = particles.rows_of(owner)[own_rows]
        #: Each one's row among the particles, or -1.
        self.rows = rows[self._members]

    @cached_property
    def candidates(self) -> np.ndarray:
        """For each item, the row of its candidate."""
        return list_indices(self.offsets)

    @cached_property
    def momenta(self) -> np.ndarray:
        """(px, py, pz, energy) under the candidate's hypothesis."""
        return np.column_stack([self._family.column(name)[self._members] for name in MOMENTUM])

    @cached_property
    def pdg(self) -> np.ndarray:
        """That hypothesis."""
        return self._family.column("pdg")[self._members]


def final_state(candidates: bf.Collection, particles: bf.Collection) -> FinalState:
    """What each candidate is made of, at any depth, as rows of `particles`."""
    return candidates.remembered(FinalState, particles)
