"""Object types as JSON, so that a file can be read without the class that it was written with."""

from collections.abc import Iterator, Mapping
from typing import Any

from billfish.store import types
from billfish.store.record import Column, Field, LinkToMany, LinkToOne, ListColumn, Record


def described(kind: type[Record]) -> dict[str, Any]:
    """A type's name, the standard type that it is or extends, and the fields that it adds."""
    base = next(each for each in kind.__mro__ if getattr(types, each.__name__, None) is each)
    assert issubclass(base, Record)
    fields = {
        name: description
        for name, field in kind.fields.items()
        if base.fields.get(name) is not field and (description := _described_field(field))
    }
    return {"name": kind.__name__, "base": base.__name__, "fields": fields}


def type_from(description: Mapping[str, Any]) -> type[Record]:
    """The standard type, or the user's own if it is loaded and still fits, or a stand-in."""
    name, base = description["name"], getattr(types, description["base"], None)
    if not (isinstance(base, type) and issubclass(base, Record)):
        raise ValueError(f"unknown type {description['base']!r}")
    if name == base.__name__ and not description["fields"]:
        return base
    fitting = [
        kind
        for kind in _subclasses(base)
        if kind.__name__ == name and _outline(described(kind)) == _outline(description)
    ]
    if fitting:
        return sorted(fitting, key=lambda kind: kind.__module__ != __name__)[-1]
    fields = {key: _field_from(each) for key, each in description["fields"].items()}
    stand_in = type(name, (base,), {**fields, "__slots__": (), "__module__": __name__})
    # The name stays free for the user's own class.
    if Record.types[name] is stand_in:
        del Record.types[name]
    return stand_in


def _subclasses(kind: type[Record]) -> Iterator[type[Record]]:
    for subclass in kind.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _outline(description: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    fields = {name: field | {"doc": ""} for name, field in description["fields"].items()}
    return description["base"], fields


def _described_field(field: Field) -> dict[str, Any] | None:
    if isinstance(field, LinkToOne):
        kind = "links" if isinstance(field, LinkToMany) else "link"
        return {"kind": kind, "doc": field.doc, "target": field.target}
    if isinstance(field, ListColumn):
        return {"kind": "list", "doc": field.doc, "dtype": field.dtype.str}
    if isinstance(field, Column):
        width = field.shape[0] if field.shape else None
        return {"kind": "column", "doc": field.doc, "dtype": field.dtype.str, "width": width}
    return None


def _field_from(description: Mapping[str, Any]) -> Field:
    kinds = {"column": Column, "list": ListColumn, "link": LinkToOne, "links": LinkToMany}
    arguments = dict(description)
    return kinds[arguments.pop("kind")](**arguments)
