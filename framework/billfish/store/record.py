"""Object types. A `Record` subclass is both a collection's schema and the view of one row."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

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
        return self if record is None else record.collection.python_values(self.name)[record.row]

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
        cls.fields = cls.fields | own
        Record.types.setdefault(cls.__name__, cls)

    def __init__(self, collection: "Collection", row: int) -> None:
        self.collection = collection
        self.row = row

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
        shown = ", ".join(f"{name}={getattr(self, name):.6g}" for name in scalars[:6])
        return f"{type(self).__name__}({shown})"
