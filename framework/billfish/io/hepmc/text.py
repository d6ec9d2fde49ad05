"""The text of a file, gzipped or not, and where its events begin."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath

MAX_EVENT_BYTES = 256 << 20
_GZIP_MARKER = b"\x1f\x8b"
_GZIP = zlib.MAX_WBITS | 16
_READ_BYTES = 1 << 18
#: Unpacking can resume so often. Each such place costs 40 kB and a piece of the file.
_BYTES_BETWEEN_PLACES = 32 << 20
_EVENT = re.compile(rb"\nE (-?\d{1,18}) ")
_CROSS_SECTION = b"\nA 0 GenCrossSection "
_FOOTER = b"\nHepMC::Asciiv3-END_EVENT_LISTING"


class Text:
    def __init__(self, path: InputPath) -> None:
        self.path = path
        with path.open() as file:
            self._is_packed = file.read(2) == _GZIP_MARKER
        #: Places to resume from: in the text, in the file, and the unpacker's state there.
        self._places: list[tuple[int, int, Any]] = [(0, 0, zlib.decompressobj(_GZIP))]
        self._last = self._places[0]

    def read(self, start: int, stop: int) -> bytes:
        if not self._is_packed:
            with self.path.open() as file:
                file.seek(start)
                return file.read(stop - start)
        place = self._places[bisect_right(self._places, start, key=lambda each: each[0]) - 1]
        parts = []
        for position, data in self._unpacked(
            self._last if place[0] < self._last[0] <= start else place
        ):
            parts.append(data[max(start - position, 0) : stop - position])
            if position + len(data) >= stop:
                break
        return b"".join(parts)

    def pieces(self) -> Iterator[bytes]:
        """All of it. Raises zlib.error where it is damaged."""
        if self._is_packed:
            yield from (data for _, data in self._unpacked(self._places[0]))
        else:
            with self.path.open() as file:
                yield from iter(lambda: file.read(16 * _READ_BYTES), b"")

    def _unpacked(self, place: tuple[int, int, Any]) -> Iterator[tuple[int, bytes]]:
        position, offset, unpacker = place[0], place[1], place[2].copy()
        with self.path.open() as file:
            while True:
                self._last = position, offset, unpacker.copy()
                if position >= self._places[-1][0] + _BYTES_BETWEEN_PLACES:
                    self._places.append(self._last)
                file.seek(offset)
                packed = file.read(_READ_BYTES)
                data = unpacker.decompress(packed, 8 * _READ_BYTES)
                if not packed and not data:
                    return
                left = unpacker.unused_data if unpacker.eof else unpacker.unconsumed_tail
                offset += len(packed) - len(left)
                if unpacker.eof:
                    # Files that were joined with cat have several members.
                    unpacker = zlib.decompressobj(_GZIP)
                yield position, data
                position += len(data)


class Index:
    """Event i is the text from `bounds[i]` to `bounds[i + 1]`."""

    def __init__(self, text: Text) -> None:
        self._path = text.path
        self._starts, self._numbers = list[int](), list[int]()
        #: What follows the last line that gives it.
        self.cross_section = b""
        #: Why the file ends early, if it does. Its last event is then left out.
        self.fault: str | None = None
        end = self._scan(text)
        self.header = text.read(0, min(self._starts[0] if self._starts else end, 1 << 20))
        self._check_header()
        self.bounds = np.array(self._starts + ([] if self.fault and self._starts else [end]), int)
        self.numbers = np.array(self._numbers[: len(self.bounds) - 1], np.int64)

    def _scan(self, text: Text) -> int:
        position, rest, footer = 0, b"", -1
        try:
            for data in text.pieces():
                # Each search sees whole lines, each with the line break before it.
                lines, line_break, last = (rest + data).rpartition(b"\n")
                self._note(lines, position)
                footer = position + found if (found := lines.rfind(_FOOTER)) >= 0 else footer
                position, rest = position + len(lines), line_break + last
                if position + len(rest) - (self._starts or [0])[-1] > MAX_EVENT_BYTES:
                    self.fault = f"an event is longer than the limit of {MAX_EVENT_BYTES >> 20} MiB"
                    return position
        except zlib.error as error:
            self.fault = f"it cannot be unpacked ({error})"
            return position
        if not rest.startswith(_FOOTER) and footer < (self._starts or [0])[-1]:
            self.fault = "it is cut short, before HepMC's closing line"
        return position + len(rest)

    def _note(self, lines: bytes, position: int) -> None:
        for found in _EVENT.finditer(lines):
            self._starts.append(position + found.start() + 1)
            self._numbers.append(int(found[1]))
        if (start := lines.rfind(_CROSS_SECTION)) >= 0:
            self.cross_section = lines[start + len(_CROSS_SECTION) :][:200].partition(b"\n")[0]

    def _check_header(self) -> None:
        if b"HepMC::IO_GenEvent" in self.header[:200]:
            raise BillfishError(
                f"{self._path}: this is the format of HepMC2. Write it again as HepMC3, "
                "for example with the package pyhepmc."
            )
        if b"HepMC::Asciiv3" not in self.header[:200]:
            cause = f"its text begins with {self.header[:20]!r}" if self.header else self.fault
            raise BillfishError(f"{self._path}: wrong format: it is no HepMC3 file, as {cause}.")
