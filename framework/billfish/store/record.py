"""Object types. A `Record` subclass is both a collection's schema and the view of one row."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import DTypeLike

from billfish.store.extra_info import ExtraInfoView

if TYPE_CHECKING:
    from billfish.store.collection import Collection


class Field:
    """An attribute of a record, read from its collection as plain Python values."""

    name: str

    def __init__(self, doc: str) -> None:
        self.doc = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, record: "Record | None", owner: type) -> Any:
        if record is None:
            return self
        value = record.collection.python_values(self.name)[record.row]
        # All views share the converted column, so a list is handed out as a copy.
        return value[:] if value.__class__ is list else value

    def __set__(self, record: "Record", value: Any) -> None:
        raise AttributeError(f"{self.name} is written once; put new values in extra_info")


class Column(Field):
    """A number in each row, or `width` of them. Left out, it is NaN or, for integers, 0."""

    def __init__(self, doc: str = "", dtype: DTypeLike = np.float64, width: int | None = None):
        super().__init__(doc)
        self.dtype = np.dtype(dtype)
        self.shape = () if width is None else (width,)


class ListColumn(Field):
    """A list of numbers in each row."""

    def __init__(self, doc: str = "", dtype: DTypeLike = np.float64) -> None:
        super().__init__(doc)
        self.dtype = np.dtype(dtype)


class Derived(Field):
    """A column computed from the others, and never stored."""

    def __init__(self, doc: str, compute: Callable[["Collection"], np.ndarray]) -> None:
        super().__init__(doc)
        self.compute = compute


class LinkToOne(Field):
    """Another object of the event, or None. `target` names its type; None allows any."""

    def __init__(self, doc: str = "", target: str | None = None) -> None:
        super().__init__(doc)
        self.target = target

    def __get__(self, record: "Record | None", owner: type) -> Any:
        return self if record is None else record.collection.link(self.name).follow(record.row)


class LinkToMany(LinkToOne):
    """A list of other objects of the event."""


class Record:
    """One object of an event: a light view on one row of the collection that owns it."""

    __slots__ = ("collection", "row")

    fields: ClassVar[dict[str, Field]] = {}
    #: Every object type by its name, as links and event files refer to it.
    types: ClassVar[dict[str, type["Record"]]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: field for name, field in vars(cls).items() if isinstance(field, Field)}
        if taken := [name for name in own if hasattr(Record, name)]:
            raise TypeError(f"{cls.__name__} cannot have a field {taken[0]!r}: Record uses it")
        inherited = [base.fields for base in reversed(cls.__bases__) if issubclass(base, Record)]
        cls.fields = {name: field for each in (*inherited, own) for name, field in each.items()}
        Record.types.setdefault(cls.__name__, cls)

    def __init__(self, collection: "Collection", row: int) -> None:
        self.collection = collection
        self.row = row

    @classmethod
    def new(cls, *, extra_info: Mapping[str, float] | None = None, **fields: Any) -> Self:
        """A new object, to be put in a collection with `event[name] = [...]`."""
        from billfish.store.draft import Draft

        record = cls(cast("Collection", Draft(cls, fields)), 0)
        if extra_info:
            record.extra_info.update(extra_info)
        return record

    def link_weights(self, link: str) -> list[float]:
        """The weight of each object that a link to many leads to; 1 where it has no weights."""
        return self.collection.link(link).weights_of(self.row)

    @property
    def extra_info(self) -> ExtraInfoView:
        return self.collection.extra_info.at(self.row)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Record)
            and self.collection is other.collection
            and self.row == other.row
        )

    def __hash__(self) -> int:
        return hash((id(self.collection), self.row))

    def __repr__(self) -> str:
        scalars = [n for n, f in self.fields.items() if isinstance(f, Column) and not f.shape]
        values = {name: getattr(self, name) for name in scalars[:6]}
        shown = ", ".join(
            f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
            for name, value in values.items()
        )
        return f"{type(self).__name__}({shown})"


def is_kind_of(kind: type, name: str) -> bool:
    """By name, since a type that a file describes is not the class that a processor defines."""
    return any(base.__name__ == name for base in kind.__mro__)
