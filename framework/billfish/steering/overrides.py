"""`--set Name.parameter=value`, and the same for groups, constants and top-level keys."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from billfish.errors import suggestion
from billfish.steering.constants import substituted
from billfish.steering.nodes import Patch, Place, Section, Text, Typed, from_python, is_null
from billfish.steering.settings import Settings
from billfish.steering.splice import Splice
from billfish.steering.values import as_yaml

_QUOTED = re.compile(r"\"[^\"]*\"|'[^']*'")


@dataclass(frozen=True)
class Override:
    path: tuple[Text, ...]
    value: Any
    place: Place

    @property
    def is_constant(self) -> bool:
        return len(self.path) == 2 and self.path[0] == "constants"


def parse_overrides(given: Iterable[str] | Mapping[str, Any]) -> list[Override]:
    """From texts such as "Jets.njets=6", or from a mapping of such keys to Python values."""
    if isinstance(given, Mapping):
        return [_override(key, value) for key, value in given.items()]
    overrides = []
    for text in [given] if isinstance(given, str) else given:
        key, equals, value = text.partition("=")
        if not equals:
            raise Place(f"--set {text}").error("write it as Name.parameter=value or key=value.")
        overrides.append(_override(key.strip(), value.strip()))
    return overrides


def given_constants(overrides: Iterable[Override]) -> dict[Text, Any]:
    return {override.path[1]: override.value for override in overrides if override.is_constant}


def apply_override(override: Override, splice: Splice) -> None:
    head, *rest = override.path
    named = {entry.name: entry.keys for entry in (*splice.groups, *splice.entries) if entry.name}
    settable = [key for key in Settings.model_fields if key != "processors"]
    value = substituted(override.value, splice.constants, splice.budget)
    if head in named and rest == ["name"]:
        raise override.place.error(f"{head} cannot be renamed, since other keys may refer to it.")
    if head in named and rest:
        put_value(named[head], rest, value)
    elif head in settable and head != "constants":
        # A slip would add a table or alias, and leave the one that was meant as it was.
        changes_table = head == "tables" and rest[1:] not in ([], ["collection"])
        if changes_table or (head == "aliases" and rest):
            known = _as_mapping(splice.root, head)
            Section({rest[0]: value}, override.place).reject_unknown(known, f"{head}: has no")
        put_value(splice.root, [head, *rest], value)
    elif head in named or head == "constants":
        raise override.place.error(f"say what to set, as in {head}.name=value.")
    else:
        hint = suggestion(head, [*named, *settable])
        raise override.place.error(f"no processor, group or steering key {str(head)!r}. {hint}")


def patched(shared: Any, patch: Any) -> Any:
    """A group's value, with the keys that --set changes in it for one member."""
    if not isinstance(patch, Patch):
        return patch
    shared = as_yaml(shared) if isinstance(shared, Typed) else shared
    if not isinstance(shared, Section):
        return patch
    changed = {key: patched(shared.get(key), value) for key, value in patch.items()}
    return type(shared)(changed | {k: v for k, v in shared.items() if k not in patch}, patch.place)


def _override(key: str, value: Any) -> Override:
    place = Place(f"--set {key}")
    node = Typed(value, place, plain=True) if isinstance(value, str) else from_python(value, place)
    if isinstance(value, str) and (quoted := _QUOTED.fullmatch(value)):
        node = Text(quoted[0][1:-1], place)
    return Override(tuple(Text(part, place) for part in key.split(".")), node, place)


def put_value(section: Section, path: list[Text], value: Any) -> None:
    key, *rest = path
    dotted = Text(".".join(path), key.place)
    if not rest or dotted in section:
        section.put(dotted, value)
    else:
        put_value(_as_mapping(section, key), rest, value)


def _as_mapping(section: Section, key: Text) -> Section:
    inner = section.get(key)
    if is_null(inner):
        inner = Patch({}, key.place)
    elif isinstance(inner, Typed):
        inner = as_yaml(inner)
    if not isinstance(inner, Section):
        raise key.place.error(f"{key} is not a mapping, so it has no parts. Set it whole.")
    section[key] = inner
    return inner
