"""Carries the inputs' own branches into the output, for the events that the job keeps."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from billfish.io.base import Part
from billfish.io.edm4hep import description, metadata
from billfish.io.edm4hep.description import Listed
from billfish.io.edm4hep.inputs import Inputs
from billfish.io.edm4hep.layout import EVENTS
from billfish.io.edm4hep.metadata import EVENT_FRAMES
from billfish.io.edm4hep.source import Source
from billfish.io.edm4hep.trees import entries
from billfish.io.edm4hep.trees.branch import Branch, taken_from
from billfish.io.edm4hep.trees.tree import TreeWriter
from billfish.io.lcio.own_forms import SHADOWED_PREFIX
from billfish.io.root import container
from billfish.io.tables.root_tables import Tree


class Carrier:
    """An input is copied when the job has finished with it, so whole baskets can stay packed.

    A collection is empty in the events of the inputs that lack it.
    """

    def __init__(self, inputs: Inputs, directory: Any, events: TreeWriter) -> None:
        self.first, *others = self.sources = list(inputs.sources)
        self.dialect = self.first.dialect()
        for source in others:
            self.dialect.structs = source.classes | self.dialect.structs
        self.listed: dict[str, Listed] = {}
        numbers = dict(inputs.numbers)
        for source in self.sources:
            for each in source.listed(self.dialect, numbers):
                if not self.listed.setdefault(each.name, each).type:
                    self.listed[each.name] = each
        self._directory, self._events = directory, events
        #: The input that the job is in, its number, its kept entries and its dropped collections.
        self._source: Source | None = None
        self._number, self._entries, self._dropped = -1, list[np.ndarray](), set[str]()
        self._n_copied = 0
        #: Decided at a collection's first copy: its name, and each top-level branch unless dropped.
        self.names: dict[str, str] = {}
        self._branches: dict[str, Branch | None] = {}
        self._companion: TreeWriter | None = None

    def add(self, part: Part, own_names: Iterable[str]) -> None:
        number, path, n_events = part["source"]
        if number != self._number:
            self.copy(own_names)
            known = (each for each in self.sources if str(each.file.path) == path)
            self._source = next(known, None) or Source.opened(path, n_events)
            self._number, self._dropped = number, set(part["dropped"])
        self._entries.append(part["entry"])
        self._dropped &= set(part["dropped"])

    def copy(self, own_names: Iterable[str]) -> None:
        if (source := self._source) is None:
            return
        rows, self._entries = np.concatenate(self._entries), []
        self._lay_out(source, set(own_names))
        for top, branch in self._branches.items():
            if branch and top in source.branches:
                source.copy_events(self._events, branch, top, rows)
            elif branch:
                self._leave_empty(branch, len(rows))
        self._n_copied += len(rows)
        if EVENT_FRAMES in source.file.table_names:
            self._companion = self._copy_tree(source, EVENT_FRAMES, rows, self._companion)

    def final_list(self) -> list[Listed]:
        for name, each in self.listed.items():
            each.name = self.names.get(name, name)
            each.type *= name in self.names
        return list(self.listed.values())

    def copy_others(self, n_events: int, rewritten: Iterable[str]) -> set[str]:
        """The first input's trees of runs and settings. Returns their names."""
        if self._companion:
            self._companion.close(n_events)
        file, own = self.first.file, {EVENTS, EVENT_FRAMES, *container.RESERVED, *rewritten}
        names = {name for name in file.table_names if name not in own and self.is_podio_tree(name)}
        for name in sorted(names):
            rows = np.arange(file.table(name).n_rows)
            self._copy_tree(self.first, name, rows, None).close(len(rows))
        return names

    def is_podio_tree(self, name: str) -> bool:
        table = self.first.file.table(name)
        return isinstance(table, Tree) and table.holds_objects

    def describe(self, tree: TreeWriter, listed: list[Listed], new_categories: list[str]) -> None:
        """The input's description, in its own form, with the collections as they now are."""
        for stored in self.first.file.stored(tree.name).branches:
            branch = taken_from(stored)
            if description.role_of(branch.name)[0] != EVENTS:
                tree.branches.append(branch)
                self.first.copy_branch(tree, branch, stored, np.arange(1))
                continue
            description.fill(tree, branch, listed)
            for category in new_categories:
                name = branch.name.replace(EVENTS, category, 1)
                description.fill(tree, branch.copy(branch.name, name), [])

    def _copy_tree(
        self, source: Source, name: str, rows: np.ndarray, tree: TreeWriter | None
    ) -> TreeWriter:
        stored = source.file.stored(name)
        if tree is None:
            tree = TreeWriter(self._directory, name, stored.title)
            tree.branches = [taken_from(each) for each in stored.branches]
        for branch, theirs in zip(tree.branches, stored.branches, strict=True):
            source.copy_branch(tree, branch, theirs, rows)
        return tree

    def _lay_out(self, source: Source, own_names: set[str]) -> None:
        """Name the branches that no earlier input has."""
        tops, attached = dict[str, str | None](), source.survey.attached
        dropped = self._dropped | {n for o in self._dropped for n in attached.get(o, {}).values()}
        shadowed = own_names | {n for o in own_names for n in attached.get(o, {}).values()}
        taken = own_names | set(self.listed)
        for name in source.layout.collections:
            if any(top in self._branches for top in source.tops_of(name)):
                continue
            new = name
            while name in shadowed and new in taken:
                new = SHADOWED_PREFIX + new
            if name not in dropped:
                self.names[name] = new
            for top in source.tops_of(name):
                tops[top] = None if name in dropped else top.replace(name, new, 1)
        added = {
            top: branch.copy(top, new_top) if (new_top := tops.get(top, top)) else None
            for top, branch in source.branches.items()
            if top not in self._branches
        }
        self._branches |= added
        self._events.branches[:0] = kept = [branch for branch in added.values() if branch]
        for branch in kept:
            self._leave_empty(branch, self._n_copied)

    def _leave_empty(self, branch: Branch, n_events: int) -> None:
        for each in branch.walk() if n_events else ():
            self._events.fill(each, entries.without_objects(each, n_events))

    @property
    def description_tree(self) -> str | None:
        """Its name, if the input has one that can be carried."""
        return metadata.description_tree(self.first.file) if self.first.is_tree else None
