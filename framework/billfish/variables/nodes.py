"""The tree that an expression is parsed into, with its aliases already expanded."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from billfish.errors import BillfishError

if TYPE_CHECKING:
    from billfish.variables.functions import Function

#: Characters shown on each side of the place that an error points at.
_CONTEXT = 40


class ExpressionError(BillfishError):
    """A mistake in a cut or variable."""


@dataclass(frozen=True)
class Place:
    """A position in the text of an expression, or of one of its aliases."""

    text: str
    position: int
    alias: str | None = None

    def error(self, cause: str) -> ExpressionError:
        start = max(self.position - _CONTEXT, 0)
        excerpt = self.text[start : self.position + _CONTEXT]
        shown = "".join(c if c.isprintable() else " " for c in excerpt)
        where = "" if self.alias is None else f"in the alias {self.alias!r}: "
        return ExpressionError(f"{where}{cause}\n    {shown}\n    {' ' * (self.position - start)}^")


@dataclass(frozen=True)
class Node:
    place: Place


@dataclass(frozen=True)
class Number(Node):
    value: float


@dataclass(frozen=True)
class Name(Node):
    name: str


@dataclass(frozen=True)
class Element(Node):
    """`name[index]`: one number of a wide column, or one object of a link to many."""

    name: str
    index: int


@dataclass(frozen=True)
class Follow(Node):
    """`link.value`, or a processor's return value under a key, which is spelt as `text`."""

    link: Node
    value: Node
    text: str


@dataclass(frozen=True)
class Call(Node):
    function: "Function"
    arguments: tuple[Node | int | str, ...]


@dataclass(frozen=True)
class Unary(Node):
    operator: str
    operand: Node


@dataclass(frozen=True)
class Chain(Node):
    """Operands joined by operators of one precedence. It is flat, so a long sum is not deep."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]
