"""Universal Binary JSON (draft 12), which XGBoost saves by default."""

from typing import Any

import numpy as np

from billfish.mva.importers.parsing import require

_NUMBERS = {
    marker.encode(): np.dtype(name)
    for marker, name in zip("iUIlLdD", ["i1", "u1", ">i2", ">i4", ">i8", ">f4", ">f8"], strict=True)
}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}
_MAX_DEPTH = 32


def parse_ubjson(data: bytes) -> Any:
    """Typed arrays come as numpy's."""
    return _Reader(data).value(0)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def value(self, depth: int) -> Any:
        require(depth <= _MAX_DEPTH, f"it is nested more than {_MAX_DEPTH} levels deep")
        marker = self._take(1)
        if marker in _NUMBERS:
            return self._numbers(marker, 1).item()
        if marker in _CONSTANTS:
            return _CONSTANTS[marker]
        if marker == b"S":
            return self._text()
        require(marker in b"[{", f"byte {self._at - 1} is no marker of UBJSON")
        kind = self._take(1) if self._skip(b"$") else None
        count = self._length() if self._skip(b"#") else None
        if kind is not None:
            plain = marker == b"[" and kind in _NUMBERS and count is not None
            require(plain, f"the container at byte {self._at} is no array of numbers")
            return self._numbers(kind, count or 0)
        items: list[Any] = []
        while len(items) != count and not self._skip(b"]" if marker == b"[" else b"}"):
            key = self._text() if marker == b"{" else None
            items.append(self.value(depth + 1) if key is None else (key, self.value(depth + 1)))
        return items if marker == b"[" else dict(items)

    def _take(self, size: int) -> bytes:
        require(self._at + size <= len(self._data), f"it is cut short after byte {self._at}")
        self._at += size
        return self._data[self._at - size : self._at]

    def _skip(self, marker: bytes) -> bool:
        found = self._data.startswith(marker, self._at)
        self._at += found
        return found

    def _numbers(self, marker: bytes, count: int) -> np.ndarray:
        return np.frombuffer(self._take(count * _NUMBERS[marker].itemsize), _NUMBERS[marker])

    def _length(self) -> int:
        marker = self._take(1)
        length = self._numbers(marker, 1).item() if marker in b"iUIlL" else -1
        require(length >= 0, f"there is no length before byte {self._at}")
        return length

    def _text(self) -> str:
        return self._take(self._length()).decode()
