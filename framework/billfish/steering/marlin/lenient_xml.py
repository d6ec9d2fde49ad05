"""XML as Marlin's users write it, which a conforming parser often refuses.

Bare ampersands, `--` inside comments, unquoted attributes and several top-level elements are all
accepted. Entities of a document type are never expanded.
"""

import re
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

from billfish.errors import BillfishError
from billfish.steering.marlin.notes import Notes
from billfish.steering.nodes import MAX_CHARACTERS, Budget, Place, check_depth

_SKIPPED = re.compile(r"<!--.*?-->|<--[^>]*>|<\?[^>]*>|<!DOCTYPE(?:[^\[>]|\[[^\]]*\])*+>", re.S)
_TEXT = re.compile(r"[^<]+")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.S)
_START = re.compile(r"<([^\W\d][\w.:-]*)")
_ATTRIBUTE = re.compile(
    r"""\s*+([\w.:-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|((?:[^\s"'<>/]|/(?!>))++))"""
)
_START_END = re.compile(r"\s*(/?)>")
_END = re.compile(r"</\s*([\w.:-]+)\s*>")
_ENTITY = re.compile(r"&(?:(amp|lt|gt|quot|apos)|#([0-9]{1,7})|#x([0-9a-fA-F]{1,6}));")
_NAMED_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'"}
#: A comment that holds the start of another may have been left open by mistake.
_COMMENT_START = "<!--"


@dataclass
class Element:
    tag: str
    place: Place
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element"] = field(default_factory=list)
    #: The pieces of text between its children and comments.
    texts: list[str] = field(default_factory=list)

    def attribute(self, name: str) -> str:
        if not (value := self.attributes.get(name, "").strip()):
            raise self.place.error(f"<{self.tag}> needs a {name}.")
        return value

    @property
    def value(self) -> str:
        value = self.attributes.get("value", " ".join(self.texts)).strip()
        if "\N{REPLACEMENT CHARACTER}" in value:
            raise self.place.error("this value is not UTF-8 text. Save the file as UTF-8.")
        return value

    def find(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]


def parse_file(path: Path, budget: Budget, notes: Notes) -> list[Element]:
    """The top-level elements."""
    try:
        # Old files have comments in Latin-1, which do no harm.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise BillfishError(f"{path}: cannot be read: {error.strerror}.") from None
    start = Place(str(path), 1)
    if "\0" in text:
        raise start.error("not UTF-8 text. If it is a Marlin steering, save it as UTF-8.")
    budget.spend(start, len(text))
    parser = _Parser(text, start, budget)
    try:
        return parser.elements()
    except BillfishError as error:
        if parser.suspect is None:
            raise
        return _with_comment_closed(text, *parser.suspect, budget, notes, error)


def _with_comment_closed(
    text: str, position: int, place: Place, budget: Budget, notes: Notes, error: BillfishError
) -> list[Element]:
    """Read a comment as ending with its first line, if that is a whole tag and mends the file."""
    first_line = text[position:].partition("\n")[0].rstrip()
    end = position + len(first_line)
    parser = _Parser(f"{text[:end]}-->{text[end:]}", replace(place, line=1), budget)
    try:
        elements = parser.elements() if first_line.endswith(">") else None
    except BillfishError:
        elements = None
    if elements is None or parser.has_stray_comment_end:
        raise BillfishError(
            f"{error} The comment that opens on line {place.line} holds another <!--: "
            "it was left open, or comments are nested, so it is unclear what it hides."
        ) from None
    notes.remark(place, "this comment is never closed; it was read as ending with its line.")
    return elements


class _Parser:
    def __init__(self, text: str, start: Place, budget: Budget) -> None:
        self._text = text
        self._position = 0
        self._place = start
        self._budget = budget
        self._open = [Element("", start)]
        #: The latest comment that may have been left open.
        self.suspect: tuple[int, Place] | None = None
        self.has_stray_comment_end = False

    def elements(self) -> list[Element]:
        while self._position < len(self._text):
            self._next()
        if len(self._open) > 1:
            raise self._open[-1].place.error(f"<{self._open[-1].tag}> is never closed.")
        return self._open[0].children

    def _next(self) -> None:
        place = self._place
        if found := self._take(_TEXT):
            self._open[-1].texts.append(_decoded(found[0]))
            self.has_stray_comment_end |= "-->" in found[0]
        elif found := self._take(_SKIPPED):
            if _COMMENT_START in found[0][1:]:
                self.suspect = found.start(), place
        elif found := self._take(_CDATA):
            self._open[-1].texts.append(found[1])
        elif found := self._take(_START):
            self._start(Element(found[1], place))
        elif found := self._take(_END):
            self._end(found[1], place)
        elif self._text.startswith(_COMMENT_START, self._position):
            raise place.error("this comment is never closed with -->.")
        else:
            raise place.error("a < that opens no tag. In a value, write &lt;.")

    def _start(self, element: Element) -> None:
        while found := self._take(_ATTRIBUTE):
            if found[1] in element.attributes:
                raise element.place.error(f"<{element.tag}> has two {found[1]} attributes.")
            element.attributes[found[1]] = _decoded(found[2] or found[3] or found[4] or "")
        if not (ending := self._take(_START_END)):
            raise element.place.error(f"<{element.tag}> lacks a quote or its closing >.")
        self._open[-1].children.append(element)
        if not ending[1]:
            self._open.append(element)
            check_depth(len(self._open) - 1, element.place)

    def _end(self, tag: str, place: Place) -> None:
        innermost = self._open[-1]
        if not innermost.tag:
            raise place.error(f"</{tag}> closes nothing.")
        if innermost.tag != tag:
            line = innermost.place.line
            raise place.error(f"</{tag}> comes while <{innermost.tag}> of line {line} is open.")
        self._open.pop()

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._position):
            self._position = found.end()
            self._budget.spend(self._place)
            if lines := found[0].count("\n"):
                self._place = replace(self._place, line=(self._place.line or 1) + lines)
        return found


def _decoded(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        if entity[1]:
            return _NAMED_ENTITIES[entity[1]]
        code = int(entity[2]) if entity[2] else int(entity[3], 16)
        return chr(code) if code <= sys.maxunicode else entity[0]

    return _ENTITY.sub(character, text)
