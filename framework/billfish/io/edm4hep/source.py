"""An EDM4hep input, whose branches an output takes over without decoding them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np

from billfish.io.edm4hep import description, metadata
from billfish.io.edm4hep.description import Listed
from billfish.io.edm4hep.dialect import LINK_DATA, OBJECT_ID, Dialect, link_type
from billfish.io.edm4hep.layout import EVENTS, SUBSET, Layout
from billfish.io.edm4hep.survey import Survey
from billfish.io.edm4hep.trees import entries, structs
from billfish.io.edm4hep.trees.branch import Branch, taken_from, vector_branch
from billfish.io.edm4hep.trees.tree import TreeWriter
from billfish.io.input_path import InputPath
from billfish.io.tables.rntuple import RNTuple
from billfish.io.tables.root_tables import RootFile, Tree
from billfish.io.tables.values import as_lists, innermost

_STEP = 1000
_CLASSES = "the description of its classes"
_CPP_NAMES = {
    "int8_t": "char", "int16_t": "short", "int32_t": "int", "int64_t": "long",
    "uint8_t": "unsigned char", "uint16_t": "unsigned short", "uint32_t": "unsigned int",
    "uint64_t": "unsigned long",
}  # fmt: skip


class Source:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.layout = survey, survey.layout
        self.file, self.table = survey.file, survey.table
        self._stored = self.table.stored
        self.is_tree = isinstance(self.table, Tree)
        with self.table.explained(_CLASSES):
            #: The event tree's top-level branches.
            self.branches = {each.name: each for each in self._branches()}

    @classmethod
    def opened(cls, path: str, n_events: int) -> Self:
        file = RootFile(InputPath(path), salvage=True)
        table = file.table(EVENTS)
        # A salvaged file ends early.
        table.n_rows = n_events
        return cls(Survey(file, Layout(table)))

    @cached_property
    def streamers(self) -> list[Any]:
        with self.table.explained(_CLASSES):
            known = self._stored.file.streamers.values() if self.is_tree else ()
            return [each for versions in known for each in versions.values()]

    @cached_property
    def classes(self) -> dict[str, structs.Struct]:
        with self.table.explained(_CLASSES):
            return dict(self._structs())

    def dialect(self) -> Dialect:
        is_modern = any(name.endswith(".values") for name in self.table.branches)
        has_parameters = "GPIntKeys" in self.branches
        is_modern |= has_parameters and not any("covMatrix" in n for n in self.table.branches)
        return Dialect(
            dict(self.classes), is_modern, self.layout.is_numbered, is_modern and has_parameters
        )

    def podio_version(self) -> tuple[int, int, int]:
        """The latest that stores events as this file does, and describes them as we do."""
        if self.layout.is_numbered:
            return 0, 16, 6
        return (1, 2, 0) if "GPIntKeys" in self.branches else (0, 99, 0)

    def tops_of(self, name: str) -> list[str]:
        """The top-level branches of a collection."""
        sides = self.layout.collections[name].sides.values()
        return [top for top in (name, *sides) if top in self.branches]

    def listed(self, dialect: Dialect, numbers: dict[str, int]) -> list[Listed]:
        """The collections, from podio's description, or else from the branches.

        Those that have none among the `numbers` get one there.
        """
        with self.table.explained("podio's description of it"):
            stated = {each.id: each for each in self._stated()}
        for name in self.layout.collections:
            numbers.setdefault(name, dialect.new_id(name, set(numbers.values())))
        found = []
        for name, number in numbers.items():
            if name not in self.layout.collections:
                found.append(Listed(number, name))
            else:
                found.append(stated.get(number) or self._guessed(name, number, dialect))
                found[-1].name = name
        return found

    def copy_events(self, tree: TreeWriter, branch: Branch, top: str, rows: np.ndarray) -> None:
        if self.is_tree:
            self.copy_branch(tree, branch, self._stored[top], rows)
            return
        for start in range(0, len(rows), _STEP):
            with self.table.explained(f"the branch {top!r}", int(rows[start])):
                self._copy_values(tree, branch, top, rows[start : start + _STEP])
        self.table.release()

    def copy_branch(self, tree: TreeWriter, branch: Branch, stored: Any, rows: np.ndarray) -> None:
        """These entries of uproot's branch and of those below it."""
        branch.maximum = max(branch.maximum, stored.member("fMaximum"))
        bounds = stored.entry_offsets if branch.holds_data else [0]
        ends = np.searchsorted(rows, bounds).tolist()
        for number, first in enumerate(bounds[:-1]):
            mine = rows[ends[number] : ends[number + 1]] - first
            if len(mine):
                with self.table.explained(f"the branch {stored.name!r}", first):
                    is_whole = len(mine) == bounds[number + 1] - first
                    tree.copy(branch, stored, number, None if is_whole else mine)
        if branch.holds_data and ends[-1] < len(rows):
            raise self.table.damaged(f"the branch {stored.name!r}, which ends early", bounds[-1])
        for child, theirs in zip(branch.children, stored.branches, strict=True):
            self.copy_branch(tree, child, theirs, rows)

    def _copy_values(self, tree: TreeWriter, branch: Branch, top: str, rows: np.ndarray) -> None:
        if not branch.children:
            values = self.table.plain(top, range(rows[0], rows[-1] + 1))
            tree.fill(
                branch, entries.of_values(branch.class_name, [values[r] for r in rows - rows[0]])
            )
            return
        for child in branch.children:
            leaf = child.name.partition(".")[2].partition("[")[0]
            lists = as_lists(self.table.read(f"{top}.{leaf}", rows))
            numbers = innermost(lists).reshape(
                len(lists.values), child.leaf[0] if child.leaf else 1
            )
            tree.fill(child, entries.of_numbers(child, lists.offsets, numbers))
        tree.fill(branch, entries.of_numbers(branch, lists.offsets, None))

    def _structs(self) -> Iterator[tuple[str, structs.Struct]]:
        if self.is_tree:
            for each in self.streamers:
                if "::" in each.name and not each.name.startswith(("ROOT::", "vector<", "pair<")):
                    yield each.name, structs.from_streamer(each)
            return
        fields = self._stored.field_records
        members: dict[int, list[structs.Member]] = {}
        for number, field in enumerate(fields):
            array = re.fullmatch(r"array<(.*),(\d+)>", name := _cpp_name(field.type_name))
            member = (array[1], int(array[2])) if array else (name, 0)
            if field.parent_field_id != number:
                members.setdefault(field.parent_field_id, []).append(
                    structs.Member(field.field_name, *member)
                )
        for number, field in enumerate(fields):
            if field.checksum is not None:
                # A class without a version has all bits set there.
                version = field.type_version if 0 < field.type_version < 2**15 else 1
                own = tuple(members.get(number, ()))
                yield field.type_name, structs.Struct(field.type_name, version, own, field.checksum)

    def _branches(self) -> list[Branch]:
        if not isinstance(self.table, RNTuple):
            return [taken_from(each) for each in self._stored.branches]
        elements = {n: structs.element_of(_cpp_name(t)) for n, t in self.table.types.items()}
        return [vector_branch(name, each, self.classes) for name, each in elements.items()]

    def _stated(self) -> list[Listed]:
        if (name := metadata.description_tree(self.file)) is None:
            return []
        if not self.is_tree:
            return description.listed_in_rntuple(self.file.table(name))
        tree = self.file.stored(name)
        keys = [key for key in ("events___CollectionTypeInfo", "CollectionTypeInfo") if key in tree]
        return description.listed_in(taken_from(tree[keys[0]]), tree[keys[0]]) if keys else []

    def _guessed(self, name: str, number: int, dialect: Dialect) -> Listed:
        stored = self.layout.collections[name]
        if stored.kind == SUBSET and name not in self.branches:
            owner = self.survey.main_target(name, "members")
            kind = self._guessed(owner.name, 0, dialect).type if owner else ""
            kind = kind or "edm4hep::ReconstructedParticleCollection"
            return Listed(number, name, kind, True, dialect.version, f"std::vector<{OBJECT_ID}>")
        element = structs.element_of(self.branches[name].class_name)
        kind, version = f"{element.removesuffix('Data')}Collection", dialect.version
        if element == LINK_DATA:
            ends = [self.survey.main_target(name, end) for end in ("from", "to")]
            types = [self.branches[end.name].clones_name[9:-4] for end in ends if end]
            pair = types if len(types) == 2 else ("ReconstructedParticle", "MCParticle")
            kind, version = link_type(*pair), 1
        elif element in structs.NUMBERS:
            fixed = {name: short for short, name in _CPP_NAMES.items()}.get(element, element)
            kind, version = f"podio::UserDataCollection<{fixed}>", 1
        return Listed(number, name, kind, False, version, f"std::vector<{element}>")


def _cpp_name(name: str) -> str:
    """An RNTuple's name for a type, as a TTree spells it."""
    name = re.sub(r"u?int\d+_t", lambda found: _CPP_NAMES[found[0]], name.replace("std::", ""))
    return name.replace(">>", "> >")
