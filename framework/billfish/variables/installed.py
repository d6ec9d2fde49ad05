"""Variables and functions that packages add, through the entry points `billfish.variables`."""

import functools
from collections.abc import Callable
from importlib import metadata
from typing import TYPE_CHECKING

import numpy as np

from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.variables.scope import Scope

ENTRY_POINT_GROUP = "billfish.variables"

#: Gives a value for each row of a scope. The check before the first event calls it without rows.
Compute = Callable[["Scope"], np.ndarray]

#: By the name of the type, which its subclasses inherit. None stands for events.
_INSTALLED: dict[str | None, dict[str, Compute]] = {}


def install(*types: type[Record], **computes: Compute) -> None:
    """Add variables of these types, or without any of events.

    They give way to all other meanings of their names, so no package changes what an expression
    meant without it.
    """
    names: list[str | None] = [each.__name__ for each in types]
    for owner in names or [None]:
        _INSTALLED.setdefault(owner, {}).update(computes)


def installed_for(of: type[Record] | None) -> dict[str, Compute]:
    load_packages()
    owners = [None] if of is None else [base.__name__ for base in reversed(of.__mro__)]
    return {name: found for owner in owners for name, found in _INSTALLED.get(owner, {}).items()}


@functools.cache
def load_packages() -> None:
    """Called only for a name that is otherwise unknown, so that other jobs import nothing."""
    for point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        point.load()
