"""Constants: `${name}` in any value stands for what `constants:` gives. `$${` is a plain `${`."""

import re
from collections.abc import Mapping
from typing import Any

from billfish.errors import suggestion
from billfish.steering.nodes import Budget, Items, Section, Text, Typed
from billfish.steering.values import as_yaml

_REFERENCE = re.compile(r"\$\$\{|\$\{([^{}$]*)(\}?)")


def defined(own: Section, outer: Mapping[str, Any], budget: Budget) -> dict[str, Any]:
    """A file's constants, each of which may use those above it. Those of `outer` win."""
    constants = dict(outer)
    for name, value in own.items():
        if isinstance(value, Section):
            raise name.place.error(f"the constant {str(name)!r} must be one value or a list.")
        if name not in outer:
            constants[name] = substituted(value, constants, budget)
        elif isinstance(value, Items) and isinstance(outer[name], Typed):
            constants[name] = as_yaml(outer[name])
    return constants


def substituted(node: Any, constants: Mapping[str, Any], budget: Budget) -> Any:
    """A copy of the tree with the constants filled in. A list constant is spliced into a list."""
    if isinstance(node, Section):
        values = {key: substituted(value, constants, budget) for key, value in node.items()}
        return Section(values, node.place)
    if isinstance(node, Items):
        items = Items([], node.place)
        for item in node:
            new = substituted(item, constants, budget)
            items += new if isinstance(item, Text) and isinstance(new, Items) else [new]
        return items
    if not isinstance(node, Text):
        return node
    budget.spend(node.place, len(node))
    return _filled(node, constants, budget) if "${" in node else node


def _filled(text: Text, constants: Mapping[str, Any], budget: Budget) -> Any:
    def value_of(reference: re.Match[str]) -> Any:
        name = reference[1]
        if name is None:
            return "${"
        if not reference[2]:
            raise text.place.error("${ has no closing }. Write $${ for the characters themselves.")
        if name not in constants:
            raise text.place.error(f"no constant {name!r}. {suggestion(name, constants)}")
        return constants[name]

    def piece(reference: re.Match[str]) -> str:
        if isinstance(value := value_of(reference), Items):
            raise text.place.error(f"{reference[0]} is a list, so it cannot be part of a text.")
        budget.spend(text.place, len(str(value)))
        return str(value)

    def moved(value: Any, depth: int = 0) -> Any:
        """The constant as if it had been written here."""
        budget.spend(text.place, len(value) if isinstance(value, Text) else 0)
        if isinstance(value, Items | Section) and depth:
            raise value.place.error("a list constant holds single values, not lists or mappings.")
        if isinstance(value, Items):
            return Items((moved(item, 1) for item in value), text.place)
        if isinstance(value, Text):
            return type(value)(value, text.place, value.plain and value != "")
        return Text(value, text.place) if isinstance(value, str) else value

    if whole := _REFERENCE.fullmatch(text):
        return moved(value_of(whole))
    return type(text)(_REFERENCE.sub(piece, text), text.place, text.plain)
