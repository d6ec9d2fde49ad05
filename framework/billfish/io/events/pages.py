"""Pages: compressed, checksummed strings of bytes, laid end to end in one branch of a tree."""

import bisect
import json
from typing import Any

import cramjam
import deflate
import numpy as np

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath
from billfish.io.root.container import PAGES, to_json

#: Where a page starts in the branch, its stored and unpacked size, and the stored CRC-32.
Page = tuple[int, int, int, int]
#: A page that has no place yet: its stored bytes, their unpacked size and their CRC-32.
Packed = tuple[bytes, int, int]

BRANCH = "bytes"
_MAX_BASKET_BYTES = 256 << 20
_MAX_PAGE_BYTES = 2 << 30


def packed(data: bytes | memoryview) -> Packed:
    if len(data) > _MAX_PAGE_BYTES:
        raise BillfishError("a column of one batch is over 2 GiB; use a smaller batch size.")
    stored = bytes(cramjam.zstd.compress(data, level=1))
    return stored, len(data), deflate.crc32(stored)


def packed_json(data: Any) -> Packed:
    return packed(to_json(data).encode())


class PageWriter:
    def __init__(self, root: Any) -> None:
        self._tree = root.mktree(PAGES, {BRANCH: np.uint8})
        self._tree.compression = None
        self._pending = bytearray()
        self._written = 0

    def add(self, packed: Packed) -> Page:
        stored, size, checksum = packed
        start = self._written + len(self._pending)
        self._pending += stored
        return start, len(stored), size, checksum

    def add_json(self, data: Any) -> Page:
        return self.add(packed_json(data))

    def flush(self) -> None:
        data = np.frombuffer(self._pending, np.uint8)
        for start in range(0, len(data), _MAX_BASKET_BYTES):
            self._tree.extend({BRANCH: data[start : start + _MAX_BASKET_BYTES]})
        self._written += len(data)
        self._pending = bytearray()


class PageReader:
    """Reads single pages straight from the file, where uproot would read whole baskets."""

    def __init__(self, path: InputPath, bounds: np.ndarray, shifts: np.ndarray) -> None:
        self.path, self._bounds, self._shifts = path, bounds.tolist(), shifts.tolist()

    def read(self, page: Page) -> bytearray:
        start, length, size, checksum = page
        stop, stored, position = start + length, b"", 0
        first = bisect.bisect_right(self._bounds, start) - 1
        for basket in range(max(first, 0), len(self._shifts)):
            begin, end = max(self._bounds[basket], start), min(self._bounds[basket + 1], stop)
            position = begin + self._shifts[basket]
            if not 0 <= position < position + end - begin <= self.path.size:
                break
            stored += self.path.read(position, end - begin)
            if end == stop:
                break
        if deflate.crc32(stored) != checksum or not 0 <= size <= _MAX_PAGE_BYTES:
            raise self.damaged(f"the data at byte {position} fail their checksum")
        data = bytearray(size)
        try:
            complete = cramjam.zstd.decompress_into(stored, data) == size
        except cramjam.DecompressionError:
            complete = False
        if not complete:
            raise self.damaged(f"the data at byte {position} do not unpack to their stated size")
        return data

    def read_json(self, page: Page) -> Any:
        return json.loads(self.read(page))

    def damaged(self, cause: str) -> BillfishError:
        return BillfishError(f"{self.path}: damaged event file: {cause}.")
