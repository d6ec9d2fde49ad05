"""Steering as a tree that remembers where each part was written.

Scalars stay text until the declared type of their key converts them, so that `1e-3` can be a
number and `2024.10` a name. Steering built in code may hold any Python value as a leaf.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from billfish.errors import BillfishError, suggestion

MAX_BYTES = 1 << 20
MAX_DEPTH = 32
#: Both count the whole job, after anchors, constants and includes are expanded.
MAX_VALUES = 100_000
MAX_CHARACTERS = 8 << 20

#: A local file, or a URL.
Location = Path | str


@dataclass(frozen=True)
class Place:
    """Where something was written. Relative paths there start from `folder`."""

    source: str
    line: int | None = None
    folder: Path = Path()

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}:{self.line}"

    def path(self, written: str) -> Path:
        return self.folder / os.path.expanduser(written)

    def location(self, written: str) -> "Location":
        return str(written) if "://" in written else self.path(written)

    def error(self, cause: str) -> BillfishError:
        return BillfishError(f"{self}: {cause}")


class Text(str):
    """A scalar. `plain` is false for a quoted one, which never means null."""

    place: Place
    plain: bool

    def __new__(cls, text: str, place: Place, plain: bool = False) -> "Text":
        self = super().__new__(cls, text)
        self.place, self.plain = place, plain
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return str(self), self.place, self.plain


class Typed(Text):
    """A value from the command line: verbatim text, or YAML if its key holds a list or mapping."""


class Items(list[Any]):
    """A sequence."""

    def __init__(self, items: Iterable[Any], place: Place) -> None:
        super().__init__(items)
        self.place = place


class Section(dict[Any, Any]):
    """A mapping, whose keys are `Text`."""

    def __init__(self, items: Mapping[Any, Any], place: Place) -> None:
        super().__init__(items)
        self.place = place
        self._key_places: dict[str, Place] = {}

    def put(self, key: Text, value: Any) -> None:
        """Set a key, which then carries its new place."""
        items = [(key, value) if old == key else (old, kept) for old, kept in self.items()]
        self.clear()
        self._key_places = {}
        self.update([*items, (key, value)])

    def place_of(self, *path: str | int) -> Place:
        """The place of what `path` leads to, or of as much of it as was written."""
        node: Any = self
        place = self.place
        for part in path:
            if isinstance(node, Section) and part in node:
                place, node = node._key_place(part), node[part]
            elif isinstance(node, Items) and isinstance(part, int) and part < len(node):
                node = node[part]
                place = getattr(node, "place", place)
        return place

    def _key_place(self, key: Any) -> Place:
        if key not in self._key_places:
            self._key_places = {each: each.place for each in self}
        return self._key_places[key]

    def items_of(self, key: str) -> Items:
        """The list under `key`, put there empty if it was left out. One value is a list of one."""
        return self._part(key, Items)

    def section_of(self, key: str) -> "Section":
        """The mapping under `key`, put there empty if it was left out."""
        return self._part(key, Section)

    def _part(self, key: str, shape: "type[Items | Section]") -> Any:
        node, place = self.get(key), self.place_of(key)
        if is_null(node):
            node = shape({}, place)
        elif shape is Items and isinstance(node, Text):
            node = Items([node], place)
        if not isinstance(node, shape):
            wanted = "a list, with a dash before each entry" if shape is Items else "a mapping"
            raise place.error(f"{key}: takes {wanted}.")
        self[Text(key, place)] = node
        return node

    def reject_unknown(self, known: Iterable[str], what: str) -> None:
        names = set(known)
        for key in self:
            if key not in names:
                raise key.place.error(f"{what} {str(key)!r}. {suggestion(key, names)}")


class Patch(Section):
    """A mapping that --set began, which changes the default's keys and keeps its others."""


class Budget:
    """Refuses steering that expands beyond any real use, before it is built."""

    def __init__(self) -> None:
        self._values = self._characters = 0

    def spend(self, place: Place, characters: int = 0) -> None:
        self._values += 1
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise place.error(
                f"with its anchors, constants and includes expanded, the steering passes the limit "
                f"of {MAX_VALUES:,} values or {MAX_CHARACTERS >> 20} MiB. "
                "Long lists of inputs belong in a .txt file."
            )


def check_depth(depth: int, place: Place) -> None:
    if depth > MAX_DEPTH:
        raise place.error(f"nested more deeply than the limit of {MAX_DEPTH} levels.")


def is_null(node: Any) -> bool:
    return node is None or (
        isinstance(node, Text) and node.plain and node in ("", "~", "null", "Null", "NULL")
    )


def from_python(value: Any, place: Place, depth: int = 0) -> Any:
    """The tree of steering that was built in code. Parts read from a file keep their places."""
    check_depth(depth, place)
    if isinstance(value, Section | Items):
        place = value.place
    if isinstance(value, str | Path):
        return value if isinstance(value, Text) else Text(str(value), place)
    if isinstance(value, Mapping):
        keys = (key if isinstance(key, Text) else Text(str(key), place) for key in value)
        items = {
            key: from_python(each, place, depth + 1)
            for key, each in zip(keys, value.values(), strict=True)
        }
        return Section(items, place)
    if isinstance(value, list | tuple):
        return Items((from_python(item, place, depth + 1) for item in value), place)
    return value
