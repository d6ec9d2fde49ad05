"""The container of an LCIO file: a sequence of records, each of which may be compressed."""

import struct
from array import array
from collections.abc import Iterator

import deflate
import numpy as np

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath

_MARKER = bytes.fromhex("abadcafe")
#: One row of an index. `start` is the record's first byte, and `data` that of its content.
RECORD = np.dtype([(name, np.int64) for name in ("start", "data", "stored", "size", "compressed")])

_HEAD = struct.Struct(">I4sIIII")
_MAX_NAME = 64
#: The most that each kind of record may hold, in unpacked bytes. Other kinds are skipped.
_MAX_SIZE = {b"LCRunHeader": 64 << 20, b"LCEventHeader": 16 << 20, b"LCEvent": 1 << 30}
_MAX_DEFLATE_RATIO = 1032


def damaged(path: InputPath, offset: int, cause: str) -> BillfishError:
    return BillfishError(f"{path}: damaged LCIO file, in the record at byte {offset}: {cause}.")


def index_records(path: InputPath) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The run headers, the event headers and the events, found without unpacking any."""
    found = {name: array("q") for name in _MAX_SIZE}
    open_header = None
    for name, record in _scan(path):
        if name not in found:
            continue
        if open_header is None and name == b"LCEvent":
            raise damaged(path, record[0], "an event has no header")
        if open_header is not None and name != b"LCEvent":
            raise damaged(path, open_header, "an event header is not followed by its event")
        _check_size(path, record, _MAX_SIZE[name])
        open_header = record[0] if name == b"LCEventHeader" else None
        found[name].extend(record)
    runs, headers, events = (np.frombuffer(rows, RECORD) for rows in found.values())
    if open_header is not None:
        raise _truncated(path, open_header, len(events))
    return runs, headers, events


def unpack(path: InputPath, records: np.ndarray) -> Iterator[bytes | bytearray]:
    """The content of each record."""
    with path.open(buffering=1 << 18) as file:
        for start, data, stored, size, compressed in records.tolist():
            file.seek(data)
            content: bytes | bytearray = file.read(stored)
            if compressed:
                try:
                    content = deflate.zlib_decompress(content, size)
                except deflate.DeflateError:
                    raise damaged(path, start, "its compressed data are corrupt") from None
            if len(content) != size:
                raise damaged(path, start, f"it holds {len(content)} bytes, not the stated {size}")
            yield content


def _scan(path: InputPath) -> Iterator[tuple[bytes, tuple[int, ...]]]:
    start = events = 0
    with path.open(buffering=0) as file:
        while start < path.size:
            file.seek(start)
            head = file.read(_HEAD.size + _MAX_NAME)
            if len(head) < _HEAD.size:
                raise _truncated(path, start, events)
            length, marker, options, stored, size, name_length = _HEAD.unpack_from(head)
            if marker != _MARKER:
                raise damaged(path, start, "it does not begin with a record marker")
            if name_length > _MAX_NAME or length != _HEAD.size + _padded(name_length):
                raise damaged(path, start, "the length of its header is wrong")
            end = start + length + _padded(stored)
            if end > path.size:
                raise _truncated(path, start, events)
            name = head[_HEAD.size : _HEAD.size + name_length]
            events += name == b"LCEvent"
            yield name, (start, start + length, stored, size, options & 1)
            start = end


def _check_size(path: InputPath, record: tuple[int, ...], limit: int) -> None:
    start, _, stored, size, compressed = record
    if size % 4 or (size > stored * _MAX_DEFLATE_RATIO if compressed else size != stored):
        raise damaged(path, start, f"{stored} stored bytes cannot unpack to the stated {size}")
    if size > limit:
        raise BillfishError(
            f"{path}: the record at byte {start} unpacks to {size} bytes, "
            f"above the limit of {limit >> 20} MiB."
        )


def _truncated(path: InputPath, start: int, events: int) -> BillfishError:
    return BillfishError(
        f"{path}: damaged LCIO file: it is truncated at byte {path.size}, in what begins at byte "
        f"{start}, after {events} complete events. Copy or produce it again."
    )


def _padded(length: int) -> int:
    return (length + 3) & ~3
