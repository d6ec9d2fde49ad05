"""Values as the bytes of a branch's entries: a Jagged of bytes, with a list for each entry."""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.io.edm4hep.trees.branch import COUNTER, MEMBER, Branch
from billfish.io.edm4hep.trees.buffer import framed, text
from billfish.io.edm4hep.trees.structs import ARRAY_CODE, CONTAINER_CODE, NUMBERS, element_of
from billfish.io.tables.containers import entry_value
from billfish.store.jagged import Jagged, offsets_from_counts

_DTYPE_OF_CODE = dict(NUMBERS.values())
_STREAMED_VERSION = 9
_VECTOR_HEADER = np.dtype([("bytes", ">u4"), ("version", ">u2"), ("items", ">u4")])


def of_numbers(branch: Branch, offsets: np.ndarray, values: np.ndarray | None) -> Jagged:
    """For a counter, a member or a vector of numbers. What `values` leave out is zero."""
    if branch.type == COUNTER:
        counts = np.diff(offsets)
        branch.maximum = max(branch.maximum, int(counts.max(initial=0)))
        return Jagged(4 * np.arange(len(offsets)), counts.astype(">i4").view(np.uint8))
    assert branch.leaf
    is_member = branch.type == MEMBER
    dtype = _member_dtype(branch) if is_member else NUMBERS[element_of(branch.class_name)][1]
    stored = np.zeros((offsets[-1], branch.leaf[0]), dtype)
    if values is not None and len(values):
        given = values.reshape(len(values), -1)
        with np.errstate(invalid="ignore", over="ignore"):
            stored[:, : given.shape[1]] = given
    found = Jagged(offsets * stored.itemsize * branch.leaf[0], stored.reshape(-1).view(np.uint8))
    return found if is_member else _behind_headers(found, np.diff(offsets))


def without_objects(branch: Branch, n_entries: int) -> Jagged:
    if branch.type in (COUNTER, MEMBER):
        return of_numbers(branch, np.zeros(n_entries + 1, np.int64), None)
    return of_values(branch.class_name, [()] * n_entries)


def _member_dtype(branch: Branch) -> str:
    return _DTYPE_OF_CODE[branch.streamer_type % ARRAY_CODE]


def _behind_headers(items: Jagged, counts: np.ndarray) -> Jagged:
    headers, size = np.empty(len(counts), _VECTOR_HEADER), _VECTOR_HEADER.itemsize
    headers["bytes"] = 0x40000000 | (np.diff(items.offsets) + size - 4)
    headers["version"], headers["items"] = _STREAMED_VERSION, counts
    offsets = items.offsets + size * np.arange(len(items.offsets))
    is_header = np.zeros(offsets[-1], bool)
    is_header[offsets[:-1, None] + np.arange(size)] = True
    data = np.empty(offsets[-1], np.uint8)
    data[is_header], data[~is_header] = headers.view(np.uint8), items.values
    return Jagged(offsets, data)


def of_values(type_name: str, rows: Sequence[Any]) -> Jagged:
    """For a number, or a vector nested to any depth, from each entry's Python value."""
    if type_name in NUMBERS:
        return of_bytes([_item(type_name, row) for row in rows])
    empty = framed(_STREAMED_VERSION, bytes(4))
    return of_bytes([framed(_STREAMED_VERSION, _item(type_name, r)) if r else empty for r in rows])


def of_objects(branch: Branch, values: Sequence[Any]) -> Jagged:
    """One entry of a counter or a member, which may be a string."""
    if branch.streamer_type == CONTAINER_CODE:
        return of_bytes([framed(_STREAMED_VERSION, b"".join(map(text, values)))])
    numbers = None if branch.type == COUNTER else np.array(values, np.int64)
    return of_numbers(branch, np.array([0, len(values)]), numbers)


def objects_in(branch: Branch, data: bytes) -> list[Any]:
    """The reverse of `of_objects`, for a member."""
    if branch.streamer_type != CONTAINER_CODE:
        return np.frombuffer(data, _member_dtype(branch)).tolist()
    return entry_value("std::string[]", data)


def of_bytes(entries: Sequence[bytes]) -> Jagged:
    offsets = offsets_from_counts([len(entry) for entry in entries])
    return Jagged(offsets, np.frombuffer(b"".join(entries), np.uint8))


def _item(type_name: str, value: Any) -> bytes:
    if type_name == "string":
        return text(value)
    if type_name in NUMBERS:
        return np.array(value).astype(NUMBERS[type_name][1]).tobytes()
    inner, size = element_of(type_name), struct.pack(">I", len(value))
    if inner in NUMBERS:
        return size + _item(inner, value)
    return size + b"".join(_item(inner, each) for each in value)
