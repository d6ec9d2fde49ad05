"""Converts a tree of text into typed values, as the declared type of each key says."""

import contextlib
import enum
import re
import types
import typing
from collections.abc import Callable, Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import pydantic
import pydantic_core

from billfish.errors import BillfishError, suggestion
from billfish.steering.nodes import Budget, Items, Patch, Section, Text, Typed, is_null
from billfish.steering.yaml_text import parse

Built = TypeVar("Built")

_SCALARS = (bool, int, float, str, Path)
_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,18}(\.\d{1,18})?([eE]\+?\d{1,2})?")
_YAML_SPECIAL_FLOAT = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)


def validated(
    build: Callable[..., Built],
    model: type[pydantic.BaseModel],
    section: Section,
    owner: str = "",
    base: Any = None,
) -> Built:
    """Call `build`, which validates with `model`, on the converted keys of `section`.

    Keys that the section leaves out come from the attributes of `base`, if that is given.
    """
    data = _model_data(section, model, owner, base)
    try:
        return build(**data)
    except BillfishError as error:
        raise section.place.error(str(error)) from None
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        # pydantic puts the names of a union's types in the path too.
        path = [part for part in problem["loc"] if re.fullmatch(r"[^\[\]]+", str(part))]
        label = ".".join(str(part) for part in (owner, *path) if part != "")
        raise section.place_of(*path).error(f"{label}: {_explained(problem)}") from None


def plain(value: Any) -> Any:
    """JSON data that, read as steering from any folder, gives `value` again."""
    if isinstance(value, pydantic.BaseModel):
        fields = type(value).model_fields
        return {field.alias or name: plain(getattr(value, name)) for name, field in fields.items()}
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(plain, value))
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float) and value - value != 0:
        return str(value)  # JSON has no infinity or NaN
    data = pydantic_core.to_jsonable_python(
        value.absolute() if isinstance(value, Path) else value, fallback=repr
    )
    return str(data).replace("${", "$${") if isinstance(data, str) else data


def as_yaml(value: Typed) -> Any:
    """A value from the command line, where a list or mapping is wanted."""
    return parse(value, value.place, Budget()) if value[:1] in ("[", "{") else value


def _explained(problem: Any) -> str:
    if problem["type"] == "missing":
        return "is required, and has no default."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    given = "" if isinstance(problem["input"], dict) else f" (given: {problem['input']!r:.80})"
    # A name such as ROOT keeps its capital.
    initial = message[:1] if message[1:2].isupper() else message[:1].lower()
    return f"{initial}{message[1:]}{given}.{_bracket_hint(problem)}"


def _bracket_hint(problem: Any) -> str:
    """YAML reads a Python tuple as text, which then fails as a list's first item."""
    given = problem["input"]
    if 0 in problem["loc"] and isinstance(given, str) and re.fullmatch(r"\(.*,.*\)", given):
        return f" Write a list in square brackets: [{given[1:-1]}]."
    return ""


def _converted(node: Any, kind: Any, label: str, default: Any = None) -> Any:
    if not isinstance(node, Text | Items | Section):
        return node
    while get_origin(kind) is Annotated:
        kind = get_args(kind)[0]
    if get_origin(kind) in (typing.Union, types.UnionType):
        return _one_of(node, get_args(kind), label, default)
    shape = _shape(kind)
    if isinstance(node, Typed) and shape is not Text:
        node = as_yaml(node)
    if is_null(node) and shape is not Text:
        node = Section({}, node.place) if shape is Section else Items([], node.place)
    if isinstance(node, Text) and shape is Items:
        node = Items([node], node.place)
    if kind is not Any and not isinstance(node, shape):
        wanted = {Text: "one value", Items: "a list", Section: "a mapping of keys to values"}[shape]
        hint = " Put quotes around text that begins with [ or {." if shape is Text else ""
        raise node.place.error(f"{label}: takes {wanted}.{hint}")
    if isinstance(node, Section):
        return _mapping(node, kind, label, default)
    if isinstance(node, Items):
        return _sequence(node, kind, label)
    return _scalar(node, kind, label)


def _shape(kind: Any) -> type[Text | Items | Section]:
    base = get_origin(kind) or kind
    if base is Annotated:
        return _shape(get_args(kind)[0])
    if not isinstance(base, type) or issubclass(base, str | bytes | enum.Enum):
        return Text
    if issubclass(base, Mapping | pydantic.BaseModel) or hasattr(base, "__dataclass_fields__"):
        return Section
    return Items if issubclass(base, Collection) else Text


def _one_of(node: Any, kinds: tuple[Any, ...], label: str, default: Any) -> Any:
    members = [kind for kind in kinds if kind is not types.NoneType]
    if is_null(node) and len(members) < len(kinds):
        return None
    if isinstance(node, Typed) and any(_shape(kind) is not Text for kind in members):
        node = as_yaml(node)
    fitting = [kind for kind in members if isinstance(node, _shape(kind))]
    fitting = fitting or [kind for kind in members if _shape(kind) is Items][:1] or members[:1]
    if len(fitting) == 1 or not isinstance(node, Text):
        return _converted(node, fitting[0], label, default)
    if Path in fitting and str in fitting:
        path = _scalar(node, Path, label)
        return path if path.exists() else str(node)
    if str in fitting and not node.plain:
        return str(node)
    for kind in sorted(fitting, key=lambda kind: (kind is str, kind is bool)):
        if get_origin(kind) is not Literal or node in map(str, get_args(kind)):
            with contextlib.suppress(pydantic.ValidationError):
                return pydantic.TypeAdapter(kind).validate_python(_converted(node, kind, label))
    return str(node)


def _model_data(section: Section, model: type[pydantic.BaseModel], label: str, base: Any) -> Any:
    fields = {field.alias or name: (name, field) for name, field in model.model_fields.items()}
    section.reject_unknown(fields, f"{label}: no parameter" if label else "no steering key")
    data = {}
    for key, (name, field) in fields.items():
        if key in section:
            inner = f"{label}.{key}".lstrip(".")
            default = getattr(base, name, field.default)
            data[key] = _converted(section[key], field.annotation, inner, default)
        elif base is not None:
            data[key] = getattr(base, name)
    return data


def _mapping(section: Section, kind: Any, label: str, default: Any) -> Any:
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
        return _model_data(section, kind, label, default if isinstance(default, kind) else None)
    key_kind, value_kind = get_args(kind) or (str, Any)
    kept = dict(default) if isinstance(section, Patch) and isinstance(default, Mapping) else {}
    for key, value in (_dotted(section) if value_kind in _SCALARS else section).items():
        name = _converted(key, key_kind, label)
        kept[name] = _converted(value, value_kind, f"{label}.{key}", kept.get(name))
    return kept


def _dotted(section: Section) -> dict[Text, Any]:
    """Where values cannot be mappings, `--set Name.weights.b.c=1` meant the one key `b.c`."""
    flat: dict[Text, Any] = {}
    for key, value in section.items():
        if isinstance(value, Patch):
            flat |= {Text(f"{key}.{k}", k.place): inner for k, inner in _dotted(value).items()}
        else:
            flat[key] = value
    return flat


def _sequence(items: Items, kind: Any, label: str) -> list[Any]:
    kinds = [part for part in get_args(kind) if part is not ...] or [Any]
    return [
        _converted(item, kinds[min(index, len(kinds) - 1)], label)
        for index, item in enumerate(items)
    ]


def _scalar(text: Text, kind: Any, label: str) -> Any:
    if kind is Any:
        if text.plain and text in ("true", "false"):
            return text == "true"
        return _one_of(text, (int, float, str, types.NoneType), label, None)
    if text == "" and (kind is not str or (text.plain and not isinstance(text, Typed))):
        hint = ' Write "" for empty text.' if kind is str else ""
        raise text.place.error(f"{label}: has no value.{hint}")
    if kind is Path:
        return text.place.path(text)
    if kind is int and _WHOLE_NUMBER.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        return int(Decimal(text))
    if kind is float and _YAML_SPECIAL_FLOAT.fullmatch(text):
        return text.replace(".", "")
    if choices := _choices(kind):
        if text not in choices:
            raise text.place.error(f"{label}: cannot be {str(text)!r}. {suggestion(text, choices)}")
        return choices[text]
    return str(text)


def _choices(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        return {str(member.value): member for member in kind}
    return {str(value): value for value in get_args(kind)} if get_origin(kind) is Literal else {}
