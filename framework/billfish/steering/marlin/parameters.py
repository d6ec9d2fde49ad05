"""The parameters of a Marlin processor, read by Marlin's rules. It knows which were never read."""

import math
import re
from collections.abc import Callable
from typing import TypeVar

from billfish.steering.marlin.notes import Notes
from billfish.steering.nodes import Place

Value = TypeVar("Value")

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


class Parameters:
    """A value that cannot be read is listed as not mapped, and reads as None."""

    def __init__(self, owner: str, notes: Notes) -> None:
        self.owner = owner
        self._notes = notes
        self._words: dict[str, list[str]] = {}
        self._places: dict[str, Place] = {}
        self._read: set[str] = set()

    def append(self, key: str, value: str, place: Place) -> None:
        """An empty value counts as unset, and a repeated key adds to its list."""
        if words := value.split():
            self._words.setdefault(key, []).extend(words)
            self._places.setdefault(key, place)

    def clear(self, key: str) -> None:
        self._words.pop(key, None)
        self._places.pop(key, None)

    def __contains__(self, key: str) -> bool:
        return key in self._words

    def words(self, key: str, default: str = "") -> list[str]:
        self._read.add(key)
        return self._words.get(key, default.split())

    def text(self, key: str, default: str = "") -> str:
        return next(iter(self.words(key, default)), "")

    def flag(self, key: str, default: bool) -> bool:
        word = self.text(key, str(default))
        if word.lower() not in _BOOLEANS:
            self.leave_out(key, f"neither true nor false; as in Marlin, it is {default}")
        return _BOOLEANS.get(word.lower(), default)

    def number(self, key: str, default: float | None = None) -> float | None:
        return self._first(key, _finite) if key in self else default

    def integer(self, key: str, default: int | None = None) -> int | None:
        return self._first(key, _c_integer) if key in self else default

    def numbers(self, key: str, size: int, default: str = "") -> list[float] | None:
        words = self.words(key, default)
        if words and len(words) != size:
            self.leave_out(key, f"it needs {size} numbers")
            return None
        return self._converted(key, words, _finite) or None

    def all_numbers(self, key: str) -> list[float] | None:
        return self._converted(key, self.words(key), _finite)

    def integers(self, key: str, default: str = "") -> list[int] | None:
        return self._converted(key, self.words(key, default), _c_integer)

    def ignore(self, *prefixes: str) -> None:
        """Mark parameters that have no effect on the result."""
        self._read.update(key for key in self._words if key.startswith(prefixes))

    def leave_out(self, key: str, reason: str) -> None:
        if key in self:
            self._notes.leave_out(self._places[key], f"{self._described(key)}: {reason}.")
            self._read.add(key)

    def leave_out_group(self, prefix: str, reason: str) -> None:
        """One note for all unread parameters whose names begin alike."""
        if keys := [key for key in self._words if key.startswith(prefix) and key not in self._read]:
            names = ", ".join(key.removeprefix(prefix) for key in keys)
            what = f"{self.owner}.{prefix}{{{names}}}: {reason}."
            self._notes.leave_out(self._places[keys[0]], what)
            self._read.update(keys)

    def remark(self, key: str, remark: str) -> None:
        if key in self:
            self._notes.remark(self._places[key], f"{self._described(key)}: {remark}.")

    def leave_out_unread(self) -> None:
        for key in [key for key in self._words if key not in self._read]:
            self.leave_out(key, "billfish has no such parameter")

    def _described(self, key: str) -> str:
        value = " ".join(self._words[key])
        return f"{self.owner}.{key} = {value if len(value) <= 60 else value[:57] + '...'}"

    def _first(self, key: str, convert: Callable[[str], Value]) -> Value | None:
        found = self._converted(key, [self.text(key)], convert)
        return found[0] if found else None

    def _converted(
        self, key: str, words: list[str], convert: Callable[[str], Value]
    ) -> list[Value] | None:
        try:
            return [convert(word) for word in words]
        except ValueError:
            letter = " (a letter O for a zero?)" if re.search(r"\d[Oo]", " ".join(words)) else ""
            self.leave_out(key, f"not a number{letter}, so billfish's default stands in")
            return None


def _finite(word: str) -> float:
    if not math.isfinite(number := float(word)):
        raise ValueError(word)
    return number


def _c_integer(word: str) -> int:
    if abs(number := int(word, 8 if re.fullmatch(r"[-+]?0\d+", word) else 0)) >= 2**62:
        raise ValueError(word)
    return number
