"""A mapping whose values are made on first use."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class Lazy(Mapping[str, Value], Generic[Value]):
    """Holds values, or functions without arguments that are called once to make them."""

    def __init__(self, items: Mapping[str, Value | Callable[[], Value]] | None = None) -> None:
        unmade = items._items if isinstance(items, Lazy) else items or {}
        self._items: dict[str, Value | Callable[[], Value]] = dict(unmade)

    def __getitem__(self, name: str) -> Value:
        item = self._items[name]
        if callable(item):
            item = self._items[name] = item()
        return item

    def __setitem__(self, name: str, item: Value | Callable[[], Value]) -> None:
        self._items[name] = item

    @property
    def made(self) -> list[str]:
        """The names whose values exist already."""
        return [name for name, item in self._items.items() if not callable(item)]

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)


class Deferred(Lazy[Value]):
    """One whose very names are looked up only when somebody asks."""

    def __init__(self, load: Callable[[], Mapping[str, Any]]) -> None:
        self._load = load

    @cached_property
    def _items(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(self._load())
