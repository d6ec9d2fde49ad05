"""Objects that per-event code has made, while they wait for their collection."""

import math
from typing import Any

import numpy as np

from billfish.errors import MissingName, suggestion
from billfish.store.collection import Collection
from billfish.store.record import (
    Column,
    Derived,
    Field,
    LinkToMany,
    LinkToOne,
    ListColumn,
    Record,
    is_kind_of,
)

_NUMBERS = (float, int, np.floating, np.integer, np.bool_)


class Draft:
    """Stands in for the collection of one new object, so that it reads like any other.

    A mistake in a field raises here, where the traceback still shows the line that made it.
    """

    __slots__ = ("extra_info", "type", "values")

    def __init__(self, type: type[Record], fields: dict[str, Any]) -> None:
        self.type = type
        self.extra_info = _DraftExtraInfo()
        self.values = {}
        for name, value in fields.items():
            field = type.fields.get(name)
            if field is None or isinstance(field, Derived):
                stored = [key for key, f in type.fields.items() if not isinstance(f, Derived)]
                raise MissingName(
                    f"a new {type.__name__} takes no {name!r}. {suggestion(name, stored)}"
                )
            self.values[name] = _checked(field, value)

    def python_values(self, name: str) -> list[Any]:
        if name in self.values:
            return [self.values[name]]
        field = self.type.fields[name]
        if isinstance(field, Derived):
            return field.compute(self).tolist()  # type: ignore[arg-type]
        return Collection(self.type, [0, 1]).python_values(name)

    def __getitem__(self, name: str) -> np.ndarray:
        return np.array(self.python_values(name))

    def link(self, name: str) -> "DraftLink":
        return DraftLink(self.type.fields[name], self.values.get(name))

    def stack(self, *names: str) -> np.ndarray:
        return np.column_stack([self[name] for name in names])


class DraftLink:
    """What one new object's link leads to, with a weight each if a mapping gave them."""

    def __init__(self, field: Field, given: Any) -> None:
        self._many = isinstance(field, LinkToMany)
        self.targets = [] if given is None else list(given) if self._many else [given]
        self.weights = list(given.values()) if isinstance(given, dict) else None

    @property
    def counts(self) -> np.ndarray:
        return np.array([len(self.targets)])

    def follow(self, row: int) -> Any:
        return list(self.targets) if self._many else next(iter(self.targets), None)

    def weights_of(self, row: int) -> list[float]:
        return self.weights or [1.0] * len(self.targets)


class _DraftExtraInfo(dict[str, float]):
    def at(self, row: int) -> "_DraftExtraInfo":
        return self


def _checked(field: Field, value: Any) -> Any:
    if isinstance(field, LinkToMany):
        targets = dict(value) if isinstance(value, dict) else list(value)
        for target in targets:
            _check_target(field, target)
        return targets
    if isinstance(field, LinkToOne):
        if value is not None:
            _check_target(field, value)
        return value
    assert isinstance(field, Column | ListColumn)
    if isinstance(field, Column) and not field.shape:
        return _number(field, value)
    values = [_number(field, item) for item in value]
    if isinstance(field, Column) and (len(values),) != field.shape:
        raise ValueError(f"{field.name} takes {math.prod(field.shape)} numbers, not {len(values)}")
    return values


def _number(field: Column | ListColumn, value: Any) -> Any:
    if not isinstance(value, _NUMBERS):
        raise TypeError(f"{field.name} takes numbers, not {value!r}")
    if field.dtype.kind == "f":
        return float(value)
    if value != int(value):
        raise ValueError(f"{field.name} takes whole numbers, not {value!r}")
    return bool(value) if field.dtype.kind == "b" else int(value)


def _check_target(field: LinkToOne, target: Any) -> None:
    if not is_kind_of(type(target), field.target or "Record"):
        raise TypeError(f"{field.name} leads to a {field.target or 'Record'}, not to {target!r}")
