"""Documents processors from their classes: for the terminal and for the manual alike."""

import inspect
import json
import textwrap
import types
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo

from billfish.declarations import port_of
from billfish.processor import Processor
from billfish.steering.values import plain

#: A title, the headings of the columns, and the rows. The last column is prose.
Table = tuple[str, Sequence[str], list[list[str]]]

_WORDS = {
    bool: "true or false", int: "integer", float: "number", str: "text", Path: "path",
    types.NoneType: "null", Any: "anything",
}  # fmt: skip
_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
_PORT_TITLES = {"reads": "Reads", "writes": "Writes", "payload": "Payloads"}


def summary_line(cls: type[Processor]) -> str:
    return " ".join(_doc(cls).partition("\n\n")[0].split())


def as_text(name: str, cls: type[Processor]) -> str:
    lines = [name, textwrap.indent(_doc(cls), "    ")]
    for title, _, rows in _tables(cls):
        lines += ["", f"  {title}"]
        for key, *facts, prose in rows:
            default, *kind = facts or [""]
            lines.append(f"    {key}{f': {default}' if kind else ''}  ({(kind or facts)[0]})")
            lines += textwrap.wrap(prose, 100, initial_indent=" " * 8, subsequent_indent=" " * 8)
    return "\n".join(lines)


def as_markdown(classes: dict[str, type[Processor]]) -> str:
    index = [[f"[{name}](#{name.lower()})", summary_line(cls)] for name, cls in classes.items()]
    parts = [
        "# Processors",
        "`billfish processors --markdown` writes this page from the classes. "
        "`billfish processors NAME` shows one of them in the terminal.",
        _markdown_table(["Processor", "What it does"], index),
    ]
    for name, cls in classes.items():
        parts += [f"## {name}", _doc(cls)]
        for title, headings, rows in _tables(cls):
            n_code = len(headings) - 1
            coded = [[*(f"`{cell}`" for cell in row[:n_code]), *row[n_code:]] for row in rows]
            parts.append(_markdown_table([title, *headings], coded))
    return "\n\n".join(parts)


def _doc(cls: type[Processor]) -> str:
    return inspect.cleandoc(cls.__doc__ or "")


def _tables(cls: type[Processor]) -> list[Table]:
    ports: dict[str, list[list[str]]] = {title: [] for title in _PORT_TITLES.values()}
    parameters: list[list[str]] = []
    keys = [[key, "the event", text] for key, text in cls.sets_on_event.items()]
    for name, field in cls.parameter_model().model_fields.items():
        if (port := port_of(field)) is None:
            parameters += _parameter_rows(name, field, _default(field))
            continue
        objects = port.type.__name__ if port.type else "any type"
        facts = [
            "payload" if port.role == "payload" else objects,
            *(["optional"] if port.optional else []),
            *([f"subset of {port.subset_of}"] if port.subset_of else []),
        ]
        needs = f" Needs the ExtraInfo {', '.join(port.needs)}." if port.needs else ""
        prose = f"{field.description or ''}{needs}".strip()
        ports[_PORT_TITLES[port.role]].append(
            [name, _shown(_default(field)), ", ".join(facts), prose]
        )
        keys += [[key, name, text] for key, text in port.sets.items()]
    usual = ("Default", "Type", "Meaning")
    tables: list[Table] = [
        *((title, usual, rows) for title, rows in ports.items()),
        ("Parameters", usual, parameters),
        ("Sets ExtraInfo", ("On", "Meaning"), keys),
        ("Returns", ("For", "Meaning"), [[key, "if:", text] for key, text in cls.returns.items()]),
    ]
    return [table for table in tables if table[2]]


def _default(field: FieldInfo) -> Any:
    return ... if field.is_required() else field.get_default(call_default_factory=True)


def _parameter_rows(name: str, field: FieldInfo, default: Any) -> Iterator[list[str]]:
    kind = field.annotation
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
        yield [name, "{…}", "group", field.description or ""]
        for key, inner in kind.model_fields.items():
            yield from _parameter_rows(
                f"{name}.{key}", inner, getattr(default, key, _default(inner))
            )
        return
    bounds = [
        f"{sign} {getattr(mark, bound):g}"
        for mark in field.metadata
        for bound, sign in _BOUNDS.items()
        if isinstance(getattr(mark, bound, None), int | float)
    ]
    yield [name, _shown(default), ", ".join([_type_words(kind), *bounds]), field.description or ""]


def _shown(default: Any) -> str:
    if default is ...:
        return "required"
    value = str(default) if isinstance(default, Path) else plain(default)
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)


def _type_words(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_words(arguments[0])
    if origin is Literal:
        return " or ".join(map(str, arguments))
    inner = [_type_words(argument) for argument in arguments if argument is not ...]
    if origin in (typing.Union, types.UnionType):
        return " or ".join(inner)
    if len(inner) == 2 and origin is not tuple:
        return "mapping of {} to {}".format(*inner)
    if inner:
        return f"[{', '.join(inner)}{', …' if len(inner) == 1 else ''}]"
    return _WORDS.get(kind) or getattr(kind, "__name__", str(kind))


def _markdown_table(headings: Sequence[str], rows: list[list[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        escaped = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join([line(headings), "|" + "---|" * len(headings), *map(line, rows)])
