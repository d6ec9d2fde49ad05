"""An entry of C++ strings and nested vectors, as Python lists."""

import re
from typing import Any

import numpy as np

#: An entry begins with its size and version.
_HEADER = 6
_VECTOR = re.compile(r"std::vector<(.*)>")


def entry_value(type_name: str, data: bytes) -> list[Any]:
    """`type_name` is uproot's: a vector, or `T[]` for one member of all an entry's objects."""
    if not type_name.endswith("[]"):
        return _item(type_name, data, _HEADER)[0]
    items, position = [], _HEADER
    while position < len(data):
        item, position = _item(type_name.removesuffix("[]"), data, position)
        items.append(item)
    return items


def _item(type_name: str, data: bytes, position: int) -> tuple[Any, int]:
    """The value there, and where the next begins."""
    if not (vector := _VECTOR.fullmatch(type_name)):
        size, position = data[position], position + 1
        if size == 255:
            size, position = int.from_bytes(data[position : position + 4]), position + 4
        return data[position : position + size].decode(errors="surrogateescape"), position + size
    count, position = int.from_bytes(data[position : position + 4]), position + 4
    if count > len(data) - position:
        raise ValueError("a list is longer than its entry")
    if not vector[1].startswith("std::"):
        dtype = np.dtype({"float": "f4"}.get(vector[1], vector[1].removesuffix("_t")))
        numbers = np.frombuffer(data, dtype.newbyteorder(">"), count, position)
        return numbers.tolist(), position + numbers.nbytes
    items = []
    for _ in range(count):
        item, position = _item(vector[1], data, position)
        items.append(item)
    return items, position
