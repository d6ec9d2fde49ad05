"""The collections of some events, each made when it is first used."""

from collections.abc import Callable
from functools import partial

import numpy as np

from billfish.io.edm4hep.branches import Branches
from billfish.io.edm4hep.layout import HEADER, NUMBERS, SUBSET, TYPES, Stored
from billfish.io.edm4hep.objects import BUILDERS, Builder
from billfish.io.edm4hep.survey import TARGETS, Survey
from billfish.io.links import Part, as_subset, grouped, to_one
from billfish.io.stopwatch import decodes
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, list_indices
from billfish.store.link import Link
from billfish.store.record import Record


class Decoder(Branches):
    def __init__(self, survey: Survey, entries: range) -> None:
        super().__init__(survey.table, entries)
        self.survey = survey
        self.builders: dict[str, Builder] = {}
        self._collections: dict[str, Collection] = {}
        #: Those of all the file's events, by which a writer sees what processors have changed.
        self.weights = np.empty(0)

    @property
    def can_be_copied(self) -> bool:
        """Whether podio wrote the file, which then says what C++ types its branches hold."""
        return self.survey.table.holds_objects

    @property
    def left_out(self) -> list[str]:
        """The collections that a batch does not show, and that go with no other."""
        attached = {name for keys in self.survey.attached.values() for name in keys.values()}
        return [
            name
            for name in self.survey.stored
            if name not in self.survey.types and name not in attached and name != HEADER
        ]

    def owners_of(self, names: list[str]) -> set[str]:
        """The collections that the subsets among these point into."""
        subsets = [self.survey.stored[n] for n in names if self.survey.stored[n].kind == SUBSET]
        if len(names) == len(self.survey.types):
            return set()
        ids = [self.references(each.sides["members"])[0].values for each in subsets]
        return {self.survey.names.get(n, "") for each in ids for n in np.unique(each).tolist()}

    def all_collections(self) -> dict[str, Callable[[], Collection]]:
        return {name: partial(self.collection, name) for name in self.survey.types}

    @decodes
    def collection(self, name: str) -> Collection:
        if name not in self._collections:
            self._collections[name] = made = self._made(self.survey.stored[name])
            made.name = name
        return self._collections[name]

    def one(self, stored: Stored, member: str) -> Link:
        """A relation to one object."""
        offsets = self.offsets(stored)
        if member not in stored.sides:
            return Link(self._resolved(member, None, slice(0)).target, np.full(offsets[-1], -1))
        side = stored.sides[member]
        if len(unlike := np.flatnonzero(self.references(side)[0].offsets != offsets)):
            raise self.damaged(f"the branch {side!r}, whose length is wrong", unlike[0] - 1)
        return self._resolved(member, side, slice(None))

    def many(self, stored: Stored, member: str) -> Link:
        offsets, items = self.spans(stored, member)
        return grouped(self._resolved(member, stored.sides.get(member), items), offsets)

    def leads_into(self, stored: Stored, member: str, name: str) -> bool:
        """Whether a relation has anything in that collection, without making any."""
        if member not in stored.sides:
            return False
        numbers = [number for number, each in self.survey.names.items() if each == name]
        return bool(np.isin(numbers, self.references(stored.sides[member])[0].values).any())

    def _made(self, stored: Stored) -> Collection:
        n_events = len(self.entries)
        if stored.kind == SUBSET:
            members = self._resolved("members", stored.sides["members"], slice(None))
            if members.target.type is Record:
                members.target = Collection.absent(self.survey.types[stored.name], n_events)
            lists = grouped(members, self.offsets(stored))
            return as_subset(lists, None, np.ones(n_events, bool), {})
        if stored.kind == NUMBERS:
            values = Jagged(self.offsets(stored), self.numbers(stored.name))
            return Collection(TYPES[NUMBERS], np.arange(n_events + 1), {"values": values})
        self.builders[stored.name] = builder = BUILDERS[stored.kind](self, stored)
        return builder.build()

    def _resolved(self, member: str, side: str | None, items: np.ndarray | slice) -> Link:
        """What these items of a side branch lead to. Those outside the file lead nowhere."""
        kind = TARGETS.get(member)
        nothing = Collection.absent(TYPES.get(kind or "", Record), len(self.entries))
        if side is None:
            return Link(nothing, np.empty(0))
        ids, stored_positions = self.references(side)
        numbers, positions = ids.values[items], stored_positions.values[items]
        events = list_indices(ids.offsets)[items]
        is_set = positions >= 0
        is_uniform = bool(len(numbers) and is_set.all() and (numbers == numbers[0]).all())
        parts: list[Part] = [(nothing, np.empty(0, int), np.empty(0, int))]
        for number in (numbers[:1] if is_uniform else np.unique(numbers[is_set])).tolist():
            found = self.survey.stored.get(self.survey.names.get(number, ""))
            if not found or found.kind not in BUILDERS or (kind or found.kind) != found.kind:
                continue
            target = self.collection(found.name)
            mine = slice(None) if is_uniform else np.flatnonzero(is_set & (numbers == number))
            rows = target.offsets[events[mine]] + positions[mine]
            if (beyond := rows >= target.offsets[1:][events[mine]]).any():
                what = f"the branch {side!r}, which points past the end of {found.name}"
                raise self.damaged(what, events[mine][beyond.argmax()])
            if isinstance(mine, slice):
                return Link(target, rows)
            parts.append((target, rows, mine))
        return to_one(parts, len(numbers))
