"""Parameters in the form that kernels take."""

import functools
import typing
from typing import Any, TypeVar

Settings = TypeVar("Settings", bound=tuple[Any, ...])

_hints = functools.cache(typing.get_type_hints)


def kernel_settings(kind: type[Settings], parameters: object) -> Settings:
    """The NamedTuple `kind`, filled from the attributes of the same names; groups likewise."""
    values = []
    for name, hint in _hints(kind).items():
        value = getattr(parameters, name)
        # A default typed as 1 where 1.0 is meant would compile the kernel a second time.
        values.append(kernel_settings(hint, value) if hasattr(hint, "_fields") else hint(value))
    return kind(*values)
