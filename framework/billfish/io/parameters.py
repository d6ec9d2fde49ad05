"""A batch's parameters: the event's own by their names, and others as `<owner>/<name>`."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from billfish.store.jagged import Jagged
from billfish.store.lazy import Lazy

Value = TypeVar("Value")


class DeferredParameters(Lazy[Jagged]):
    """Parameters whose very names are looked up only when somebody asks."""

    def __init__(self, load: Callable[[], Mapping[str, Callable[[], Jagged]]]) -> None:
        self._load = load

    @cached_property
    def _items(self) -> dict[str, Any]:  # type: ignore[override]
        return dict(self._load())


def prefixed(owner: str, parameters: Mapping[str, Value]) -> dict[str, Value]:
    return {f"{owner}/{name}": values for name, values in parameters.items()}


def owner_of(name: str) -> str:
    """What a parameter belongs to, such as a collection; empty for the event's own."""
    owner, slash, _ = name.partition("/")
    return owner if slash else ""
