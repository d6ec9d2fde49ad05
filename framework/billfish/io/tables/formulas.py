"""Formulas on branches, in the language of cuts."""

import difflib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.tables.table import Table
from billfish.io.tables.values import Values, depth, element
from billfish.store.batch import Batch
from billfish.variables import evaluation
from billfish.variables.nodes import Call, Chain, Element, Follow, Name, Node, Place, Unary
from billfish.variables.parser import parse
from billfish.variables.scope import Scope


class MissingBranch(BillfishError):
    """A map names a branch that the file lacks."""


@dataclass(frozen=True)
class Term:
    """A branch, or one item of each of its innermost lists."""

    branch: str
    index: int | None

    def of(self, values: Values) -> Values:
        return values if self.index is None else element(values, self.index)


class Formula:
    """Checked against a table. `label` says where in the map it stands."""

    def __init__(self, text: str, label: str, table: Table) -> None:
        self._label, self._table = label, table
        text = text.strip().removesuffix("?").strip()
        if not text:
            raise self.error("is empty.")
        try:
            self._tree = Name(Place(text, 0), text) if text in table.branches else parse(text, {})
            self.terms = list(_terms(self._tree))
        except BillfishError as error:
            raise self.error(f"cannot be understood: {error}") from None
        #: How deeply the lists of each term are nested.
        self.depths = {term: self._depth(term) for term in self.terms}

    @property
    def is_bare(self) -> bool:
        return isinstance(self._tree, Name | Element | Follow)

    def evaluate(self, size: int, numbers: Callable[[Term], np.ndarray]) -> np.ndarray:
        """`numbers` gives `size` values of a term. A bare branch keeps its type."""
        with np.errstate(all="ignore"):
            return evaluation.values(
                _Branches(Batch([]), None, {}, size=size, numbers=numbers), self._tree
            )

    def error(self, cause: str, kind: type[BillfishError] = BillfishError) -> BillfishError:
        return kind(f"{self._table.path}: {self._label} in the column map {cause}")

    def _depth(self, term: Term) -> int:
        table, name = self._table, term.branch
        if name not in table.branches:
            where = f"the tree {table.name!r}" if table.name else "the file"
            cause = f"names the branch {name!r}, which {where} lacks. {nearest(name, table)}"
            raise self.error(cause, MissingBranch)
        if (empty := table.empty(name)) is None:
            raise self.error(f"names the branch {name!r}, which does not hold plain numbers.")
        if term.index is not None and not depth(empty):
            raise self.error(f"takes an item of {name!r}, which holds no lists.")
        return depth(empty) - (term.index is not None)


def nearest(name: str, table: Table) -> str:
    by_lower_case = {branch.lower(): branch for branch in table.branches}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=3, cutoff=0.4)
    if not close:
        return "`billfish inspect` lists its branches."
    return f"The nearest are {', '.join(repr(by_lower_case[each]) for each in close)}."


@dataclass(frozen=True, kw_only=True)
class _Branches(Scope):
    size: int
    numbers: Callable[[Term], np.ndarray]

    def __len__(self) -> int:
        return self.size

    def variable(self, node: Any) -> np.ndarray:
        return self.numbers(_term(node))

    element = keyed_return_value = variable


def _term(node: Node) -> Term:
    match node:
        case Name():
            return Term(node.name, None)
        case Element():
            return Term(node.name, node.index)
        case Follow(link=Name() as outer):
            inner = _term(node.value)
            return Term(f"{outer.name}.{inner.branch}", inner.index)
    raise node.place.error("expected the name of a branch")


def _terms(node: Node) -> Iterator[Term]:
    match node:
        case Name() | Element() | Follow():
            yield _term(node)
        case Unary():
            yield from _terms(node.operand)
        case Chain():
            for operand in node.operands:
                yield from _terms(operand)
        case Call():
            if node.function.about != "events" or set(node.function.kinds) != {"expression"}:
                raise node.place.error(f"{node.function.name} is no function of numbers")
            for argument in node.arguments:
                assert isinstance(argument, Node)
                yield from _terms(argument)
