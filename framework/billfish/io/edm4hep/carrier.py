"""Carries the inputs' own branches into the output, for the events that the job keeps."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Part
from billfish.io.edm4hep import description, metadata
from billfish.io.edm4hep.description import Listed
from billfish.io.edm4hep.layout import EVENTS
from billfish.io.edm4hep.source import Source
from billfish.io.edm4hep.trees.branch import Branch, taken_from
from billfish.io.edm4hep.trees.tree import TreeWriter
from billfish.io.lcio.own_forms import SHADOWED_PREFIX
from billfish.io.root import container
from billfish.io.tables.root_tables import Tree

#: Before podio had frames, this tree had an entry for each event.
_EVENT_METADATA = "evt_metadata"


class Carrier:
    """An input is copied when the job has finished with it, so whole baskets can stay packed."""

    def __init__(self, part: Part, directory: Any, events: TreeWriter) -> None:
        self.first = self._source = Source(*part["source"][1:])
        self.dialect = self.first.dialect()
        self.listed = {each.name: each for each in self.first.listed(self.dialect)}
        self._directory, self._events = directory, events
        self._number, self._entries = part["source"][0], list[np.ndarray]()
        self._dropped = set(part["dropped"])
        #: Decided at the first copy: each collection's name, and each top-level branch.
        self.names: dict[str, str] = {}
        self._branches: dict[str, Branch] = {}
        self._companion: TreeWriter | None = None

    def add(self, part: Part, own_names: Iterable[str]) -> None:
        if part["source"][0] != self._number:
            self.copy(own_names)
            self._number, self._source = part["source"][0], Source(*part["source"][1:])
            self._require_alike()
        self._entries.append(part["entry"])
        if not self._branches:
            self._dropped &= set(part["dropped"])

    def copy(self, own_names: Iterable[str]) -> None:
        source, rows = self._source, np.concatenate([np.empty(0, np.int64), *self._entries])
        self._entries = []
        if not self._branches:
            self._lay_out(set(own_names))
        for top, branch in self._branches.items():
            source.copy_events(self._events, branch, top, rows)
        if _EVENT_METADATA in source.file.table_names:
            self._companion = self._copy_tree(source, _EVENT_METADATA, rows, self._companion)

    def final_list(self) -> list[Listed]:
        for name, each in self.listed.items():
            each.name = self.names.get(name, name)
            each.type *= name in self.names
        return list(self.listed.values())

    def copy_others(self, n_events: int, rewritten: Iterable[str]) -> set[str]:
        """The first input's trees of runs and settings. Returns their names."""
        if self._companion:
            self._companion.close(n_events)
        file, own = self.first.file, {EVENTS, _EVENT_METADATA, *container.RESERVED, *rewritten}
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

    def _lay_out(self, own_names: set[str]) -> None:
        source, tops = self.first, dict[str, str | None]()
        attached = source.survey.attached
        dropped = self._dropped | {n for o in self._dropped for n in attached.get(o, {}).values()}
        shadowed = own_names | {n for o in own_names for n in attached.get(o, {}).values()}
        taken = own_names | set(source.layout.collections)
        for name in source.layout.collections:
            new = name
            while name in shadowed and new in taken:
                new = SHADOWED_PREFIX + new
            if name not in dropped:
                self.names[name] = new
            for top in source.tops_of(name):
                tops[top] = None if name in dropped else top.replace(name, new, 1)
        for top, branch in source.branches.items():
            if new_top := tops.get(top, top):
                self._branches[top] = branch.copy(top, new_top)
        self._events.branches[:0] = self._branches.values()

    def _require_alike(self) -> None:
        def outline(source: Source) -> dict[str, Any]:
            branches = {
                top: [(each.name, each.checksum, each.streamer_type) for each in branch.walk()]
                for top, branch in source.branches.items()
            }
            return branches | {f"the number of {n}": i for i, n in source.survey.names.items()}

        first, this = outline(self.first), outline(self._source)
        # Without metadata, a file shows only the numbers that its references use.
        names = (self.first.branches.keys() ^ self._source.branches.keys()) | {
            key for key in first.keys() & this.keys() if first[key] != this[key]
        }
        if names:
            raise BillfishError(
                f"{self._source.file.path} cannot share an EDM4hep output with "
                f"{self.first.file.path}, as they differ in {min(names)}. Give each its own job."
            )

    @property
    def description_tree(self) -> str | None:
        """Its name, if the input has one that can be carried."""
        return metadata.description_tree(self.first.file) if self.first.is_tree else None
