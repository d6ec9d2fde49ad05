"""What Marlin would run for a steering file: its processors in order, and its globals."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from billfish.errors import suggestion
from billfish.steering.marlin.expansion import Expansion
from billfish.steering.marlin.lenient_xml import Element
from billfish.steering.marlin.notes import Notes
from billfish.steering.marlin.parameters import Parameters
from billfish.steering.nodes import Place, Text

#: Values from the command line: by "constant", "global" or a processor's name, then by key.
Overrides = Mapping[str, Mapping[str, str]]
#: Finding the nearest name takes time in proportion to the number of names.
_NOTES_WITH_HINTS = 10


@dataclass
class MarlinProcessor:
    name: str
    type: str
    place: Place
    parameters: Parameters
    #: Those of the <if> around it, and its own. All must hold.
    conditions: tuple[Text, ...]


class MarlinJob:
    def __init__(self, path: Path, overrides: Overrides, notes: Notes) -> None:
        self._overrides = overrides
        self._notes = notes
        self._expansion = Expansion(path, overrides.get("constant", {}), notes)
        self.constants = self._expansion.constants
        root = self._expansion.root
        #: Each definition, followed by the group that it is in.
        self._definitions: dict[str, list[Element]] = {}
        self._groups: dict[str, list[str]] = {}
        self._collect_definitions(root)
        self.globals = self._parameters("global", root.find("global"))
        self.processors: dict[str, MarlinProcessor] = {}
        for name, place, conditions in self._listed(_execute(root), ()):
            self._add(name, place, conditions)

    def _collect_definitions(self, root: Element) -> None:
        for element in root.find("processor"):
            self._define(element)
        for group in root.find("group"):
            if (name := group.attribute("name")) in self._groups:
                raise group.place.error(f"the group {name!r} is defined twice.")
            shared = Element("group", group.place, children=group.find("parameter"))
            self._groups[name] = [self._define(each, shared) for each in group.find("processor")]

    def _define(self, element: Element, *group: Element) -> str:
        name = element.attribute("name")
        if name in self._definitions:
            first = self._definitions[name][0].place
            raise element.place.error(f"the processor {name!r} is defined twice; first at {first}.")
        self._definitions[name] = [element, *group]
        return name

    def _listed(
        self, section: Element, outer: tuple[Text, ...]
    ) -> Iterator[tuple[str, Place, tuple[Text, ...]]]:
        for element in section.children:
            place, conditions = element.place, outer
            if element.tag not in ("if", "processor", "group"):
                self._notes.remark(place, f"<{element.tag}> is ignored here, as by Marlin.")
                continue
            if element.tag == "if" or element.attributes.get("condition", "").strip():
                condition = self._expansion.filled(element.attribute("condition"), place)
                conditions = (*outer, Text(condition, place))
            if element.tag == "if":
                yield from self._listed(element, conditions)
                continue
            name = self._expansion.filled(element.attribute("name"), place)
            members = [name] if element.tag == "processor" else self._members(name, place)
            yield from ((member, place, conditions) for member in members)

    def _members(self, group: str, place: Place) -> list[str]:
        if group not in self._groups:
            self._undefined("group", group, self._groups, place)
        return self._groups.get(group, [])

    def _add(self, name: str, place: Place, conditions: tuple[Text, ...]) -> None:
        if name in self.processors:
            raise place.error(f"the processor {name!r} is listed twice.")
        if name not in self._definitions:
            self._undefined("processor", name, self._definitions, place)
            return
        own = self._definitions[name][0]
        parameters = self._parameters(name, self._definitions[name])
        self._expansion.budget.spend(place, sum(map(len, conditions)))
        self.processors[name] = MarlinProcessor(
            name, own.attribute("type"), own.place, parameters, conditions
        )

    def _undefined(self, kind: str, name: str, known: Iterable[str], place: Place) -> None:
        hint = suggestion(name, known) if len(self._notes.unmapped) < _NOTES_WITH_HINTS else ""
        self._notes.leave_out(place, f"no {kind} {name!r} is defined. {hint}".rstrip())

    def _parameters(self, owner: str, holders: list[Element]) -> Parameters:
        parameters = Parameters(owner, self._notes)
        for element in (each for holder in holders for each in holder.find("parameter")):
            value = self._expansion.filled(element.value, element.place)
            self._expansion.budget.spend(element.place, len(value))
            parameters.append(element.attribute("name"), value, element.place)
        for key, value in self._overrides.get(owner, {}).items():
            parameters.clear(key)
            parameters.append(key, value, Place("command line"))
        return parameters


def _execute(root: Element) -> Element:
    sections = root.find("execute")
    if len(sections) != 1:
        place = sections[1].place if sections else root.place
        raise place.error("a Marlin job needs exactly one <execute>, which orders its processors.")
    return sections[0]
