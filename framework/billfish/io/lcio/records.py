"""The container of an LCIO file: a sequence of records, each of which may be compressed."""

import json
import struct
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import deflate
import numpy as np

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath

RECORD_MARKER = 0xABADCAFE
#: Its own length, the marker, whether it is compressed, both sizes, and the length of its name.
RECORD_HEAD = struct.Struct(">6I")
#: One row of an index. `start` is the record's first byte, and `data` that of its content.
RECORD = np.dtype([(name, np.int64) for name in ("start", "data", "stored", "size", "compressed")])
#: A record of our own, which other programs skip: JSON.
PROVENANCE = "BillfishProvenance"
PROVENANCE_VERSION = 1

_MAX_NAME = 64
#: The most that each kind of record may hold, in unpacked bytes. Other kinds are skipped.
_MAX_SIZE = {
    "LCRunHeader": 64 << 20,
    "LCEventHeader": 16 << 20,
    "LCEvent": 1 << 30,
    PROVENANCE: 64 << 20,
}
_MAX_DEFLATE_RATIO = 1032
#: An event header's run and event number follow the head and the name of its one block.
_EVENT_NUMBERS = struct.Struct(">28x2i")


class Damage(BillfishError):
    """A file is of no use from the record at byte `offset` on."""

    offset: int
    #: The message, without the advice to salvage.
    finding: str


class Records:
    """The run headers, event headers and events of a file, found without unpacking any."""

    def __init__(self, path: InputPath) -> None:
        self.path = path
        found = {name: array("q") for name in _MAX_SIZE}
        fault = _scan(path, found)
        self.runs, self.headers, self.events, self._provenance = (
            np.frombuffer(rows, RECORD) for rows in found.values()
        )
        self.headers = self.headers[: len(self.events)]
        #: What ended the search before the end of the file.
        self.damage = self.damaged(*fault) if fault else None

    def end_before(self, offset: int) -> None:
        self.events = self.events[self.events["start"] < offset]
        self.headers = self.headers[: len(self.events)]
        self.runs = self.runs[self.runs["start"] < offset]
        self._provenance = self._provenance[self._provenance["start"] < offset]

    def unpack(self, records: np.ndarray) -> Iterator[bytes | bytearray]:
        """The content of each record."""
        for start, content in zip(records["start"], self._contents(records), strict=True):
            if content is None:
                raise self.damaged(start, "its compressed data are corrupt")
            yield content

    def provenance(self) -> dict[str, Any]:
        """How billfish made the file, if it did."""
        for content in self.unpack(self._provenance[-1:]):
            try:
                # The text is the one field of a block, whose head has 36 bytes.
                stored = json.loads(content[40 : 40 + int.from_bytes(content[36:40])])
                is_newer, provenance = stored["version"] > PROVENANCE_VERSION, stored["provenance"]
                if not is_newer:
                    return dict(provenance)
            except (ValueError, TypeError, KeyError, RecursionError):
                raise self.damaged(self._provenance["start"][-1], "it is not our JSON") from None
            raise BillfishError(f"{self.path}: a newer billfish wrote this file. Upgrade billfish.")
        return {}

    def damaged(self, offset: int, cause: str, name: str = "") -> Damage:
        """The error that names the record at this byte, and the last good event before it."""
        kinds = (self.runs, self.headers, self.events, self._provenance)
        for kind, records in zip(_MAX_SIZE, kinds, strict=True):
            name = kind if offset in records["start"] else name
        complete = int(np.searchsorted(self.events["start"], offset))
        record = f"{name} record".lstrip()
        finding = (
            f"{self.path}: damaged LCIO file, in the {record} at byte {offset}: {cause}. "
            f"It follows {complete} complete events{self._last_of(complete)}."
        )
        advice = "Give --salvage to read those." if complete else "Copy or produce it again."
        error = Damage(f"{finding} {advice}")
        error.offset, error.finding = offset, finding
        return error

    def _last_of(self, count: int) -> str:
        for content in self._contents(self.headers[:count][-1:]):
            with suppress(struct.error):
                run, event = _EVENT_NUMBERS.unpack_from(content or b"")
                return f"; the last good one is run {run}, event {event}"
        return ""

    def _contents(self, records: np.ndarray) -> Iterator[bytes | bytearray | None]:
        with self.path.open(buffering=1 << 18) as file:
            for _, data, stored, size, compressed in records.tolist():
                file.seek(data)
                content: bytes | bytearray | None = file.read(stored)
                if compressed:
                    try:
                        content = deflate.zlib_decompress(content, size)
                    except deflate.DeflateError:
                        content = None
                yield content if content is not None and len(content) == size else None


def stored_provenance(path: InputPath) -> dict[str, Any]:
    return Records(path).provenance()


def padded(length: int) -> int:
    return (length + 3) & ~3


def _scan(path: InputPath, found: dict[str, array]) -> tuple[int, str, str] | None:
    """Note each record in `found`. A fault ends that, and is returned: byte, cause and record."""
    cut_short = f"the file is truncated at byte {path.size}"
    start, open_header = 0, None
    with path.open(buffering=0) as file:
        while start < path.size:
            file.seek(start)
            head = file.read(RECORD_HEAD.size + _MAX_NAME)
            if len(head) < RECORD_HEAD.size:
                return start, cut_short, ""
            length, marker, options, stored, size, name_length = RECORD_HEAD.unpack_from(head)
            if marker != RECORD_MARKER:
                return start, "it does not begin with a record marker", ""
            if name_length > _MAX_NAME or length != RECORD_HEAD.size + padded(name_length):
                return start, "the length of its header is wrong", ""
            name = head[RECORD_HEAD.size :][:name_length].decode("latin-1")
            end = start + length + padded(stored)
            if end > path.size:
                return start, cut_short, name if name.isidentifier() else ""
            if name in found:
                if open_header is None and name == "LCEvent":
                    return start, "an event has no header", name
                if open_header is not None and name != "LCEvent":
                    return open_header, "it is not followed by its event", "LCEventHeader"
                if cause := _wrong_size(stored, size, options & 1, _MAX_SIZE[name]):
                    return start, cause, name
                open_header = start if name == "LCEventHeader" else None
                found[name].extend((start, start + length, stored, size, options & 1))
            start = end
    return None if open_header is None else (open_header, cut_short, "LCEventHeader")


def _wrong_size(stored: int, size: int, compressed: int, limit: int) -> str:
    if size % 4 or (size > stored * _MAX_DEFLATE_RATIO if compressed else size != stored):
        return f"{stored} stored bytes cannot unpack to the stated {size}"
    if size > limit:
        return f"it unpacks to {size} bytes, above the limit of {limit >> 20} MiB"
    return ""
