"""A batch's parameters: the event's own by their names, and others as `<owner>/<name>`."""

from collections.abc import Mapping
from typing import TypeVar

Value = TypeVar("Value")


def prefixed(owner: str, parameters: Mapping[str, Value]) -> dict[str, Value]:
    return {f"{owner}/{name}": values for name, values in parameters.items()}


def owner_of(name: str) -> str:
    """What a parameter belongs to, such as a collection; empty for the event's own."""
    owner, slash, _ = name.partition("/")
    return owner if slash else ""
