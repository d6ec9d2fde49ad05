"""From the text of an expression to its tree."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from billfish.errors import suggestion
from billfish.variables.functions import FUNCTIONS, Function
from billfish.variables.installed import load_packages
from billfish.variables.nodes import Call, Chain, Element, Follow, Name, Node, Number, Place, Unary

#: Characters in one expression or alias.
MAX_LENGTH = 10_000
#: Characters in an expression once its aliases are written out.
MAX_EXPANDED_LENGTH = 20_000
#: Levels of brackets, calls, links, signs and aliases inside one another.
MAX_NESTING = 32

CONSTANTS = {
    **dict.fromkeys(["true", "True"], 1.0),
    **dict.fromkeys(["false", "False"], 0.0),
    **dict.fromkeys(["nan", "NaN"], math.nan),
    "inf": math.inf,
    "pi": math.pi,
}
STANDARD_ALIASES = {
    "mcPDG": "matchedMC(PDG)",
    "mcE": "matchedMC(E)",
    "mcP": "matchedMC(p)",
    "mcPT": "matchedMC(pt)",
}
_SPELLINGS = {"||": "or", "&&": "and", "!": "not", "^": "**"}
_CLOSING = {"(": ")", "[": "]"}
_HINTS = {"=": "Write == to compare.", "&": "Write and.", "|": "Write or."}

_SPACE = re.compile(r"\s*")
_OR = re.compile(r"or\b|\|\|")
_AND = re.compile(r"and\b|&&")
_NOT = re.compile(r"not\b|!(?!=)")
_COMPARISON = re.compile(r"[<>=!]=|[<>]")
_SIGN = re.compile(r"[-+]")
_PRODUCT = re.compile(r"[*/%]")
_POWER = re.compile(r"\*\*|\^")
_OPENING = re.compile(r"[(\[]")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_INDEX = re.compile(r"[0-9]{1,9}(?![\w.])")
_NAME = re.compile(r"(?!(?:and|or|not)\b)[^\W\d]\w*")
_QUOTED = re.compile(r"\"[^\"]+\"|'[^']+'")
#: A name such as Upsilon(4S):all has brackets of its own.
_BARE_TEXT = re.compile(r"(?:[^,()\"']|\(\w+\))+")


def parse(text: str, aliases: Mapping[str, str]) -> Node:
    """The tree of `text`. An empty text is a cut that always passes."""
    if not text.strip():
        return Number(Place(text, 0), 1.0)
    return _Parser(text, _Expansion({**STANDARD_ALIASES, **aliases})).whole()


@dataclass
class _Expansion:
    """What the parsers of an expression and of its aliases share."""

    aliases: Mapping[str, str]
    open_aliases: list[str] = field(default_factory=list)
    length: int = 0
    depth: int = 0


class _Parser:
    """Recursive descent, from the loosest operator to the tightest."""

    def __init__(self, text: str, expansion: _Expansion, alias: str | None = None) -> None:
        self.text = text
        self.expansion = expansion
        self.alias = alias
        self.position = 0

    def whole(self) -> Node:
        self.expansion.length += len(self.text)
        if len(self.text) > MAX_LENGTH:
            raise self._here().error(f"the expression is longer than {MAX_LENGTH} characters")
        if self.expansion.length > MAX_EXPANDED_LENGTH:
            raise self._here().error(f"the aliases expand past {MAX_EXPANDED_LENGTH} characters")
        node = self._either()
        if self._here().position < len(self.text):
            raise self._expected("an operator")
        return node

    def _either(self) -> Node:
        return self._chain(_OR, self._both)

    def _both(self) -> Node:
        return self._chain(_AND, self._negation)

    def _negation(self) -> Node:
        return self._prefixed(_NOT, self._negation) or self._chain(_COMPARISON, self._sum)

    def _sum(self) -> Node:
        return self._chain(_SIGN, self._product)

    def _product(self) -> Node:
        return self._chain(_PRODUCT, self._signed)

    def _signed(self) -> Node:
        return self._prefixed(_SIGN, self._signed) or self._power()

    def _power(self) -> Node:
        base = self._path()
        if not self._take(_POWER):
            return base
        with self._deeper():
            return Chain(base.place, (base, self._signed()), ("**",))

    def _path(self) -> Node:
        place = self._here()
        head = self._atom()
        if not self._take_adjacent("."):
            return head
        with self._deeper():
            value = self._path()
        return Follow(place, head, value, self.text[place.position : self.position].strip())

    def _atom(self) -> Node:
        place = self._here()
        if number := self._take(_NUMBER):
            return Number(place, float(number))
        if bracket := self._take(_OPENING):
            with self._deeper():
                inner = self._either()
            self._require(_CLOSING[bracket])
            return inner
        if quoted := self._take(_QUOTED):
            return Name(place, quoted[1:-1])
        if name := self._take(_NAME):
            return self._named(name, place)
        raise self._expected("a variable, a number or a bracket")

    def _named(self, name: str, place: Place) -> Node:
        if self._take_adjacent("["):
            index = self._index()
            self._require("]")
            return Element(place, name, index)
        if self.text.startswith("(", _end_of_space(self.text, self.position)):
            if name not in FUNCTIONS:
                load_packages()
            if name not in FUNCTIONS:
                raise place.error(f"no function {name!r}. {suggestion(name, FUNCTIONS)}")
            with self._deeper():
                return Call(place, FUNCTIONS[name], self._arguments(FUNCTIONS[name]))
        if name in self.expansion.aliases:
            return self._alias(name, place)
        return Number(place, CONSTANTS[name]) if name in CONSTANTS else Name(place, name)

    def _alias(self, name: str, place: Place) -> Node:
        opened = self.expansion.open_aliases
        if name in opened:
            cycle = " -> ".join([*opened[opened.index(name) :], name])
            raise place.error(f"the aliases form a cycle: {cycle}")
        opened.append(name)
        with self._deeper():
            node = _Parser(self.expansion.aliases[name], self.expansion, name).whole()
        opened.pop()
        return node

    def _arguments(self, function: Function) -> tuple[Node | int | str, ...]:
        usage = f" in {function.usage}"
        self._require("(")
        arguments: list[Node | int | str] = []
        for kind in function.kinds:
            goes_on = self._comes_next(",") if arguments else not self._comes_next(")")
            if len(arguments) >= function.required and not goes_on:
                break
            if arguments:
                self._require(",", usage)
            arguments.append(self._argument(kind))
        self._require(")", usage)
        return tuple(arguments)

    def _argument(self, kind: str) -> Node | int | str:
        if kind == "expression":
            return self._either()
        return self._index() if kind == "index" else self._name_as_text()

    def _index(self) -> int:
        if digits := self._take(_INDEX):
            return int(digits)
        raise self._expected("a position, counted from 0")

    def _name_as_text(self) -> str:
        if quoted := self._take(_QUOTED):
            return quoted[1:-1]
        if bare := self._take(_BARE_TEXT):
            return bare.strip()
        raise self._expected("a name")

    def _chain(self, pattern: re.Pattern[str], operand: Callable[[], Node]) -> Node:
        operands, operators = [operand()], []
        while operator := self._take(pattern):
            operators.append(_SPELLINGS.get(operator, operator))
            operands.append(operand())
        first = operands[0]
        return Chain(first.place, tuple(operands), tuple(operators)) if operators else first

    def _prefixed(self, pattern: re.Pattern[str], operand: Callable[[], Node]) -> Node | None:
        if not (operator := self._take(pattern)):
            return None
        with self._deeper():
            return Unary(self._here(), _SPELLINGS.get(operator, operator), operand())

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.expansion.depth += 1
        if self.expansion.depth > MAX_NESTING:
            raise self._here().error(f"the expression is nested deeper than {MAX_NESTING} levels")
        yield
        self.expansion.depth -= 1

    def _here(self) -> Place:
        return Place(self.text, _end_of_space(self.text, self.position), self.alias)

    def _take(self, pattern: re.Pattern[str]) -> str | None:
        found = pattern.match(self.text, _end_of_space(self.text, self.position))
        if found is None:
            return None
        self.position = found.end()
        return found.group()

    def _take_adjacent(self, character: str) -> bool:
        found = self.text.startswith(character, self.position)
        self.position += found
        return found

    def _comes_next(self, character: str) -> bool:
        return self.text.startswith(character, self._here().position)

    def _require(self, character: str, context: str = "") -> None:
        if not self._comes_next(character):
            raise self._expected(f"{character!r}{context}")
        self.position = self._here().position + 1

    def _expected(self, what: str) -> Exception:
        place = self._here()
        found = self.text[place.position :].split(maxsplit=1)
        if not found:
            return place.error(f"expected {what}, but the expression ends")
        hint = _HINTS.get(found[0][0], "")
        return place.error(f"expected {what}, not {found[0][:20]!r}. {hint}".rstrip())


def _end_of_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
