"""ROOT's way of writing objects: big-endian, each behind its size and version."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

_COUNT_FLAG = 0x40000000
_NEW_CLASS = b"\xff\xff\xff\xff"
#: A pointer to an object that was already written is its position plus this.
_MAP_OFFSET = 2


def text(value: str) -> bytes:
    data = value.encode(errors="surrogateescape")
    return (bytes([len(data)]) if len(data) < 255 else struct.pack(">BI", 255, len(data))) + data


def framed(version: int, data: bytes) -> bytes:
    return struct.pack(">IH", _COUNT_FLAG | len(data) + 2, version) + data


class Buffer:
    """`start` is where it will lie in its record, which pointers count from."""

    def __init__(self, start: int = 0) -> None:
        self.data = bytearray()
        self._start = start
        self._written: dict[object, int] = {}

    def pack(self, layout: str, *values: object) -> None:
        self.data += struct.pack(f">{layout}", *values)

    def texts(self, *values: str) -> None:
        self.data += b"".join(map(text, values))

    @contextmanager
    def frame(self, version: int | None = None) -> Iterator[None]:
        position = len(self.data)
        self.data += bytes(4) if version is None else struct.pack(">IH", 0, version)
        yield
        struct.pack_into(">I", self.data, position, _COUNT_FLAG | len(self.data) - position - 4)

    def named(self, name: str, title: str, bits: int = 0) -> None:
        with self.frame(1):
            self.pack("HII", 1, 0, bits)
            self.texts(name, title)

    def pointer(self, identity: object, class_name: str, write: Callable[[], None]) -> None:
        """The object itself the first time, and then its position."""
        if identity in self._written:
            self.pack("I", self._written[identity])
            return
        self._written[identity] = self._start + len(self.data) + _MAP_OFFSET
        with self.frame():
            self.data += _NEW_CLASS + class_name.encode() + b"\0"
            write()

    def array(self, pointers: Sequence[Callable[[], None]]) -> None:
        """A TObjArray."""
        with self.frame(3):
            self.pack("HIIBii", 1, 0, 0, 0, len(pointers), 0)
            for write in pointers:
                write()
