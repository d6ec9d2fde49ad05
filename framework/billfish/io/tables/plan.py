"""A column map, checked against the tables of one file."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from billfish.errors import BillfishError, suggestion
from billfish.io.tables.column_map import CollectionMap, Keys, as_mapping
from billfish.io.tables.conversions import own_columns, substitutes
from billfish.io.tables.formulas import Formula, MissingBranch, Term, nearest
from billfish.io.tables.table import Table
from billfish.io.tables.values import depth
from billfish.store.record import Column, LinkToOne, ListColumn, Record
from billfish.variables.tables import IDENTITY


def formula(text: str | None, label: str, table: Table, deepest: int) -> Formula | None:
    """None for one that is left out, or is optional and lacks a branch."""
    if text is None:
        return None
    try:
        found = Formula(text, label, table)
    except MissingBranch:
        if text.rstrip().endswith("?"):
            return None
        raise
    for term, levels in found.depths.items():
        if levels > deepest:
            name = term.branch
            raise found.error(f"takes one number, but {name!r} holds a list. Write {name}[0].")
    return found


def keyed_formulas(
    keys: Keys, label: str, table: Table, deepest: int, taken: Container[str] = ()
) -> dict[str, Formula]:
    """Each key's formula. A * finds no key that is named, or `taken` by a column."""
    named, matched = {}, dict[str, str]()
    for key, text in as_mapping(keys).items():
        if "*" in key:
            found = _matches(key, text, f"{label}.{key}", table, deepest)
            matched |= {name: branch for name, branch in found if name not in taken}
        else:
            named[key] = text
    made = {
        k: formula(text, f"{label}.{k}", table, deepest) for k, text in (matched | named).items()
    }
    return {key: each for key, each in made.items() if each}


def _matches(
    key: str, text: str, label: str, table: Table, deepest: int
) -> Iterator[tuple[str, str]]:
    before, star, after = text.removesuffix("?").partition("*")
    if not star or "*" in after:
        raise BillfishError(f"{table.path}: {label} in the column map needs branches with one *.")
    pattern, any_found = re.compile(f"{re.escape(before)}(.+){re.escape(after)}"), False
    for branch in table.branches:
        found = pattern.fullmatch(branch)
        if found and (empty := table.empty(branch)) is not None and depth(empty) <= deepest:
            any_found = True
            yield key.replace("*", found[1]), branch
    if not any_found and not text.endswith("?"):
        raise MissingBranch(
            f"{table.path}: {label} in the column map names {text!r}, and no branch of numbers "
            f"fits that. {nearest(before + after, table)}"
        )


@dataclass
class PlannedColumn:
    #: One formula for each number of a row, or one branch that holds them all.
    formulas: list[Formula]
    shape: tuple[int, ...] | None
    is_whole: bool


class PlannedCollection:
    def __init__(self, name: str, given: CollectionMap, table: Table) -> None:
        self.table, self._label = table, f"collections.{name}"
        self.type = self._type(given.type)
        planned = {key: self._column(key, text) for key, text in given.columns.items()}
        self.columns = {key: each for key, each in planned.items() if each}
        try:
            own_columns(self.type, dict.fromkeys(self.columns, float), float)
        except BillfishError as error:
            raise self.error("columns", str(error)) from None
        self.extra_info = keyed_formulas(
            given.extra_info, f"{self._label}.extra_info", table, 1, {*self.columns, *IDENTITY}
        )
        self.cut = formula(given.cut, f"{self._label}.cut", table, 1)
        self.links: dict[str, tuple[str, Formula | None]] = {}
        for key, link in given.links.items():
            self._field(key, "links", LinkToOne)
            index = formula(link.index, f"{self._label}.links.{key}", table, 2)
            if index or link.index is None:
                self.links[key] = link.to, index

    @property
    def formulas(self) -> list[Formula]:
        columns = [each for column in self.columns.values() for each in column.formulas]
        others = [*self.extra_info.values(), self.cut, *(i for _, i in self.links.values())]
        return columns + [each for each in others if each]

    @cached_property
    def counter(self) -> Term | None:
        """A branch with an item for each object; None where each row is one object."""
        whole = [each.formulas[0] for each in self.columns.values() if each.is_whole]
        lists = (t for f in self.formulas for t, n in f.depths.items() if n > (f in whole))
        return next(lists, None)

    def error(self, key: str, cause: str) -> BillfishError:
        return BillfishError(f"{self.table.path}: {self._label}.{key} in the column map: {cause}")

    def _type(self, name: str) -> type[Record]:
        kind = Record.types.get(name)
        if kind is None:
            raise self.error("type", f"no type {name!r}. {suggestion(name, Record.types)}")
        return kind

    def _field(self, name: str, key: str, *kinds: type) -> object:
        valid = {n: field for n, field in self.type.fields.items() if isinstance(field, kinds)}
        if name not in valid:
            hint = suggestion(name, [*valid, *(substitutes(self.type) if key == "columns" else ())])
            more = " Other numbers belong under extra_info." if key == "columns" else ""
            raise self.error(key, f"{self.type.__name__} has no {name!r}. {hint}{more}")
        return valid[name]

    def _column(self, name: str, text: str | list[str]) -> PlannedColumn | None:
        shape = substitutes(self.type).get(name)
        if shape is None:
            shape = getattr(self._field(name, "columns", Column, ListColumn), "shape", None)
        is_whole = isinstance(text, str) and shape != ()
        texts = [text] if isinstance(text, str) else text
        if isinstance(text, list) and (
            shape == () or not text or shape not in (None, (len(text),))
        ):
            wanted = f"{shape[0]} formulas" if shape else "one formula"
            raise self.error(f"columns.{name}", f"it takes {wanted}, not a list of {len(text)}.")
        label = f"{self._label}.columns.{name}"
        formulas = [f for each in texts if (f := formula(each, label, self.table, 1 + is_whole))]
        if len(formulas) < len(texts):
            return None
        if is_whole and not (formulas[0].is_bare and all(formulas[0].depths.values())):
            raise formulas[0].error("takes a list of formulas, or one branch that holds lists.")
        return PlannedColumn(formulas, shape, is_whole)
