"""A Marlin file's tree with its includes spliced in, and its constants."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from billfish.errors import BillfishError, suggestion
from billfish.steering.marlin.lenient_xml import Element, parse_file
from billfish.steering.marlin.notes import Notes
from billfish.steering.nodes import Budget, Place

_REFERENCE = re.compile(r"\$\{([^{}$]*)\}")


class Expansion:
    """`given` are values for constants that outrank those of the file."""

    def __init__(self, path: Path, given: Mapping[str, str], notes: Notes) -> None:
        self.budget = Budget()
        self.constants: dict[str, str] = {}
        self._path = path
        self._given = given
        self._notes = notes
        #: For each constant, the constants that its value is made from.
        self._origins: dict[str, list[str]] = {}
        self._is_fragment = False
        self.root = self._root()
        for section in self.root.find("constants"):
            for element in self._spliced(section):
                self._define(element)
        self.root.children = [each for each in self.root.children if each.tag != "constants"]
        self._splice_below(self.root)

    def filled(self, text: str, place: Place) -> str:
        """The text with each ${Name} replaced."""

        def value(reference: re.Match[str]) -> str:
            if (name := reference[1]) not in self.constants:
                if not self._is_fragment:
                    raise place.error(f"no constant {name!r}. {suggestion(name, self.constants)}")
                self._notes.leave_out(place, f"{reference[0]}, which the including job defines.")
                return reference[0]
            self.budget.spend(place, len(self.constants[name]))
            return self.constants[name]

        return _REFERENCE.sub(value, text)

    def _root(self) -> Element:
        elements = parse_file(self._path, self.budget, self._notes)
        roots = [element for element in elements if element.tag == "marlin"]
        if len(roots) > 1:
            raise roots[1].place.error("a second <marlin> starts here; it is unclear which to use.")
        if roots:
            return roots[0]
        tags = {element.tag for element in elements}
        if tags & {"constant", "group", "processor"}:
            return self._job_around(elements)
        if tags & {"gear", "lccdd"}:
            cause = "it is a detector geometry, and billfish needs none for reconstruction"
        else:
            cause = "it has no <marlin> element"
        raise BillfishError(f"{self._path}: not a Marlin job: {cause}.")

    def _job_around(self, fragment: list[Element]) -> Element:
        """A job that runs what a file for <include> defines, in that order."""
        self._is_fragment, place = True, fragment[0].place
        self._notes.remark(
            place,
            "this is a fragment for <include>. Convert the job that includes it to get that "
            "job's order, conditions and constants.",
        )
        constants = [each for each in fragment if each.tag == "constant"]
        defined = [each for each in fragment if each.tag in ("group", "processor")]
        if not defined:
            self._notes.leave_out(place, "its constants, since no processor here uses them.")
        sections = {"constants": constants, "execute": defined}
        around = [Element(tag, place, children=list(each)) for tag, each in sections.items()]
        return Element("marlin", place, children=[*around, *defined])

    def _define(self, element: Element) -> None:
        if element.tag != "constant":
            self._notes.leave_out(element.place, f"<{element.tag}> among the constants.")
            return
        name = element.attribute("name")
        if name in self.constants:
            raise element.place.error(f"the constant {name!r} is defined twice.")
        text = self._given.get(name, element.value)
        self.constants[name] = self.filled(text, element.place)
        self._origins[name] = self._origins_of(text)[:5] or [name]

    def _origins_of(self, text: str) -> list[str]:
        names = (
            origin for name in _REFERENCE.findall(text) for origin in self._origins.get(name, ())
        )
        return list(dict.fromkeys(names))

    def _splice_below(self, element: Element) -> None:
        element.children = list(self._spliced(element))
        for child in element.children:
            self._splice_below(child)

    def _spliced(self, parent: Element) -> Iterator[Element]:
        """Lazy, since a path may use the constants of the include before it."""
        for child in parent.children:
            yield from self._included(child) if child.tag == "include" else [child]

    def _included(self, include: Element) -> list[Element]:
        reference = include.attribute("ref")
        path = self._path.parent / self.filled(reference, include.place)
        if not path.is_file():
            raise include.place.error(self._missing(path, reference))
        elements = parse_file(path, self.budget, self._notes)
        pending = list(elements)
        while pending:
            element = pending.pop()
            if element.tag == "include":
                raise element.place.error("as in Marlin, an included file cannot include another.")
            pending += element.children
        return elements

    def _missing(self, path: Path, reference: str) -> str:
        beside = [file.name for file in path.parent.glob("*.xml")]
        cause = f"the included file {path} does not exist. {suggestion(path.name, beside)}"
        if origins := self._origins_of(reference):
            values = ", ".join(f"{name} = {self.constants[name]}" for name in origins)
            cause += f" Its name comes from {values}; change that with --constant {origins[0]}=..."
        return cause
