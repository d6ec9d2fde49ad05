"""Plain values, arrays and accumulators as bytes. Unlike a pickle, reading runs no code."""

import collections
import io
import json
import struct
from collections.abc import Callable, Mapping
from functools import partial
from typing import IO, Any

import deflate
import numpy as np

from billfish.loop.accumulators import Counter, Histogram

#: The sizes of a record's JSON and of its buffers, and the CRC-32 of both.
_HEADER = struct.Struct("<QQI")
_SCALARS = {type(None), bool, int, float, str}
_SEQUENCES = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_DEFAULTS: dict[type, str] = {
    kind: f"default {kind.__module__}.{kind.__name__}"
    for kind in (int, float, list, set, dict, collections.Counter, Counter)
}
_MAPPINGS: dict[str, Callable[[], Any]] = {
    "dict": dict,
    "tally": collections.Counter,
    **{name: partial(collections.defaultdict, kind) for kind, name in _DEFAULTS.items()},
}


class NotPlain(TypeError):
    """A value that would not come back as it was."""


def write_record(file: IO[bytes], value: Any) -> None:
    packer = _Packer()
    text = json.dumps(packer.tree(value)).encode()
    checksum = deflate.crc32(text)
    for buffer in packer.buffers:
        checksum = deflate.crc32(buffer, checksum)
    file.writelines([_HEADER.pack(len(text), packer.size, checksum), text, *packer.buffers])


def read_record(file: IO[bytes], end: int) -> Any:
    """The next record, which lies before byte `end`. Damage raises a ValueError."""
    header = file.read(_HEADER.size)
    n_text, n_data, checksum = _HEADER.unpack(header.ljust(_HEADER.size, b"\xff"))
    if file.tell() + n_text + n_data > end:
        raise ValueError("a record is cut short")
    text, data = file.read(n_text), file.read(n_data)
    if deflate.crc32(data, deflate.crc32(text)) != checksum:
        raise ValueError("a record fails its checksum")
    return _value(json.loads(text), data)


def as_record(value: Any) -> bytes | None:
    """None if it is not plain."""
    try:
        write_record(buffer := io.BytesIO(), value)
    except (NotPlain, RecursionError):
        return None
    return buffer.getvalue()


def is_plain(value: Any) -> bool:
    try:
        _Packer().tree(value)
    except (NotPlain, RecursionError):
        return False
    return True


class _Packer:
    def __init__(self) -> None:
        self.buffers: list[bytes | memoryview] = []
        self.size = 0

    def tree(self, value: Any) -> Any:
        """JSON data: a scalar stands for itself, and all else is a list that names its kind."""
        kind = type(value)
        if kind in _SCALARS or isinstance(value, str):
            return value
        if kind is np.ndarray or isinstance(value, np.generic):
            return self._array(value)
        if kind in (bytes, bytearray, memoryview):
            return ["bytes", *self._buffer(memoryview(value).cast("B"))]
        if kind in _SEQUENCES.values():
            return [kind.__name__, *map(self.tree, value)]
        if kind in (Counter, Histogram):
            return [kind.__name__, self.tree(value.snapshot())]
        if (name := _mapping_name(value)) in _MAPPINGS:
            return [name, *([self.tree(k), self.tree(v)] for k, v in value.items())]
        raise NotPlain(f"a {kind.__name__} is not plain data")

    def _array(self, value: np.ndarray | np.generic) -> list[Any]:
        dtype = value.dtype
        if dtype.kind in "OT":
            return ["objects", value.shape, *map(self.tree, value.ravel().tolist())]
        if dtype.hasobject:
            raise NotPlain("an array with objects in its fields is not plain data")
        described = self.tree(np.lib.format.dtype_to_descr(dtype)) if dtype.names else dtype.str
        kind = "array" if isinstance(value, np.ndarray) else "scalar"
        return [kind, described, value.shape, *self._buffer(value.tobytes())]

    def _buffer(self, data: bytes | memoryview) -> tuple[int, int]:
        self.buffers.append(data)
        self.size += len(data)
        return self.size - len(data), self.size


def _mapping_name(value: Any) -> str | None:
    if type(value) is collections.defaultdict:
        factory = value.default_factory
        return _DEFAULTS.get(factory) if isinstance(factory, type) else None
    names: Mapping[type, str] = {dict: "dict", collections.Counter: "tally"}
    return names.get(type(value))


def _value(tree: Any, data: bytes) -> Any:
    if not isinstance(tree, list):
        return tree
    kind, *items = tree
    if kind == "bytes":
        return data[items[0] : items[1]]
    if kind in ("array", "scalar"):
        dtype, shape, start, stop = items
        buffer = bytearray(memoryview(data)[start:stop])
        array = np.frombuffer(buffer, np.lib.format.descr_to_dtype(_value(dtype, data)))
        return array.reshape(shape) if kind == "array" else array[0]
    if kind == "objects":
        return np.fromiter((_value(item, data) for item in items[1:]), object).reshape(items[0])
    if kind in _SEQUENCES:
        return _SEQUENCES[kind](_value(item, data) for item in items)
    if kind in _MAPPINGS:
        mapping = _MAPPINGS[kind]()
        mapping.update({_value(key, data): _value(value, data) for key, value in items})
        return mapping
    accumulator = Counter() if kind == "Counter" else Histogram([0, 1])
    accumulator.restore(_value(items[0], data))
    return accumulator
