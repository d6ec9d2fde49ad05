"""Strict YAML: text to a tree of `nodes`, with no implicit types, tags or duplicate keys."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from billfish.errors import BillfishError
from billfish.steering.nodes import (
    MAX_BYTES,
    Budget,
    Items,
    Place,
    Section,
    Text,
    check_depth,
    is_null,
)

#: libyaml reaches the limits ten times sooner, but PyYAML can be built without it.
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_QUOTE_HINT = (
    "Put quotes around a value that begins with one of [ { * & ! @ % > | or holds ': ' or ' #', "
    "and around ${name} inside [ ] or { }."
)


def read_text(path: Path, limit: int) -> str:
    """A text file that a user typed."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BillfishError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise BillfishError(f"{path}: larger than the limit of {limit >> 20} MiB for such a file.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BillfishError(f"{path}:{line}: not UTF-8 text. Save it as UTF-8.") from None


def parse_file(path: Path, budget: Budget) -> Any:
    if path.suffix in (".root", ".slcio"):
        raise BillfishError(f"{path}: this is data. Name the steering first, and inputs with -i.")
    text, start = read_text(path, MAX_BYTES), Place(str(path), 1, path.parent)
    if re.match(r"\s*<[^<]", text):
        raise start.error("this is XML. Turn Marlin steering into YAML with `billfish convert`.")
    return parse(text, start, budget)


def parse(text: str, start: Place, budget: Budget) -> Any:
    """The one document in `text`, or None if it is empty. Lines are kept if `start` has one."""
    builder = _Builder(text, start, budget)
    try:
        return builder.document()
    except yaml.MarkedYAMLError as error:
        cause = ", ".join(filter(None, [error.context, error.problem]))
        if error.context_mark and start.line:
            cause += f" (from line {error.context_mark.line + 1})"
        hint = "Indent with spaces." if re.search(r"(?m)^ *\t", text) else _QUOTE_HINT
        if "\N{NO-BREAK SPACE}" in text:
            hint = f"It has no-break spaces, as pasted text may; retype them. {hint}"
        raise builder.place(error.problem_mark).error(f"not valid YAML: {cause}. {hint}") from None
    except yaml.YAMLError as error:
        raise start.error(f"not valid YAML: {str(error).splitlines()[0]}.") from None


class _Builder:
    """Works on the parser's events, so that limits hold before anything large is built."""

    def __init__(self, text: str, start: Place, budget: Budget) -> None:
        self._events = yaml.parse(str(text), _PARSER)
        self._start = start
        self._budget = budget
        self._anchors: dict[str, Any] = {}

    def place(self, mark: Any) -> Place:
        return replace(self._start, line=mark.line + 1) if self._start.line else self._start

    def document(self) -> Any:
        root = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                node = self._node(next(self._events), 0)
                if not is_null(root) and not is_null(node):
                    raise self.place(event.start_mark).error("a second YAML document starts here.")
                root = node if is_null(root) else root
        return root

    def _node(self, event: Any, depth: int) -> Any:
        place = self.place(event.start_mark)
        check_depth(depth, place)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise place.error(f"no anchor &{event.anchor} ends above this line. {_QUOTE_HINT}")
            return self._copy(self._anchors[event.anchor], place, depth)
        if event.tag is not None:
            raise place.error(f"steering has no YAML tags such as {event.tag}. {_QUOTE_HINT}")
        node: Any
        if isinstance(event, yaml.ScalarEvent):
            node = Text(event.value, place, plain=not event.style)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Items([], place)
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                node.append(self._node(item, depth + 1))
        else:
            node = self._section(place, depth)
        self._budget.spend(place, len(node))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _section(self, place: Place, depth: int) -> Section:
        own: dict[str, tuple[Text, Any]] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._node(event, depth + 1)
            if not isinstance(key, Text):
                raise key.place.error(f"a key must be text. {_QUOTE_HINT}")
            if key in own:
                first = own[key][0].place
                raise key.place.error(f"the key {str(key)!r} is given twice; first at {first}.")
            own[key] = key, self._node(next(self._events), depth + 1)
        merged = own.pop("<<")[1] if "<<" in own else []
        for other in merged if isinstance(merged, list) else [merged]:
            if not isinstance(other, Section):
                raise other.place.error("<< merges a mapping, such as *anchor, or a list of them.")
            for key, value in other.items():
                own.setdefault(key, (key, value))
        return Section(dict(own.values()), place)

    def _copy(self, node: Any, place: Place, depth: int) -> Any:
        check_depth(depth, place)
        self._budget.spend(place, len(node))
        if isinstance(node, Items):
            return Items((self._copy(item, place, depth + 1) for item in node), node.place)
        if isinstance(node, Section):
            return Section(
                {k: self._copy(v, place, depth + 1) for k, v in node.items()}, node.place
            )
        return node
