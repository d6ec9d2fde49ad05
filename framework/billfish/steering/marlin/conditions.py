"""Marlin's conditions as cuts. Marlin has no precedence: `A || B && C` is `[A or B] and C`."""

import re
from collections.abc import Callable, Sequence

from billfish.steering.nodes import Text, check_depth

_TOKEN = re.compile(r"&&|\|\||[!()&|]|[^\s!()&|]+")
_OPERATORS = {"&&": "and", "||": "or"}
_LITERALS = {"true": "true", "True": "true", "false": "false", "False": "false"}


def as_cut(conditions: Sequence[Text], renamed: Callable[[Text], str]) -> str | None:
    """The cut for all of them at once, or None if they always hold."""
    parts = [_Condition(each, renamed).cut() for each in conditions]
    parts = [part for part in parts if part != "true"]
    return " and ".join(map(_before_and, parts) if len(parts) > 1 else parts) or None


def _before_and(cut: str) -> str:
    """Brackets, if an `or` stands outside those that it has."""
    depth = 0
    for token in re.findall(r"[\[\]]| or ", cut):
        depth += (token == "[") - (token == "]")
        if token == " or " and not depth:
            return f"[{cut}]"
    return cut


class _Condition:
    def __init__(self, text: Text, renamed: Callable[[Text], str]) -> None:
        self._text = text
        self._renamed = renamed
        self._tokens = _TOKEN.findall(text)[::-1]

    def cut(self) -> str:
        cut = self._sequence(0)
        if self._tokens:
            raise self._error(self._tokens[-1])
        return cut

    def _sequence(self, depth: int) -> str:
        parts, previous = [self._operand(depth)], None
        while self._tokens and (operator := _OPERATORS.get(self._tokens[-1])):
            self._tokens.pop()
            if (previous, operator) == ("or", "and"):
                parts = [f"[{' '.join(parts)}]"]
                check_depth(depth := depth + 1, self._text.place)
            parts += [operator, self._operand(depth)]
            previous = operator
        return " ".join(parts)

    def _operand(self, depth: int) -> str:
        check_depth(depth, self._text.place)
        token = self._tokens.pop() if self._tokens else ""
        if token == "!":
            return f"not {self._operand(depth + 1)}"
        if token == "(":
            inner = self._sequence(depth + 1)
            if not self._tokens or self._tokens.pop() != ")":
                raise self._text.place.error(f"the condition {self._text[:80]!r} lacks a ).")
            return f"[{inner}]"
        if token in ("", ")", "&", "|", *_OPERATORS):
            raise self._error(token)
        return _LITERALS.get(token) or self._renamed(Text(token, self._text.place))

    def _error(self, token: str) -> Exception:
        found = f"has an unexpected {token!r}" if token else "ends too early"
        return self._text.place.error(f"the condition {self._text[:80]!r} {found}.")
