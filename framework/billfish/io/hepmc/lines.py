"""The lines of some events, as arrays. Whatever makes no sense raises ValueError."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from billfish.store.jagged import Jagged, offsets_from_counts

_PARTICLE = {"P": pa.binary(), "id": pa.int64(), "parent": pa.int64(), "pdg": pa.int64()}
_PARTICLE |= dict.fromkeys(("px", "py", "pz", "energy", "mass"), pa.float64())
_PARTICLE |= {"status": pa.int64()}
_POINT = dict.fromkeys("xyzt", pa.float64())
_VERTEX = re.compile(rb"V -(\d{1,9}) -?\d+ \[([\d,]*)\](?: @ (.+))?\n")
_EVENT = re.compile(rb"E -?\d+ \d+ (\d{1,9})(?: @ (.+))?\n")
_UNITS = re.compile(rb"U (GEV|MEV) (MM|CM)\n")


class Lines:
    def __init__(self, text: bytes) -> None:
        if b"\r" in text or b" \n" in text:
            text = re.sub(rb"[ \r]+\n", b"\n", text)
        self._bytes = np.frombuffer(text, np.uint8)
        self._bounds = np.append(0, np.flatnonzero(self._bytes == ord("\n")) + 1)
        self._kinds = self._bytes[self._bounds[:-1]]
        is_event = self._kinds == ord("E")
        self._events, self.n_events = np.cumsum(is_event) - 1, int(is_event.sum())
        # A closing line may be followed by the heading of another file.
        closed = np.cumsum(self._kinds == ord("H"))
        self._kinds[closed > closed[is_event][self._events]] = ord("H")
        if not np.isin(self._kinds, list(b"EUWAPVTH\n")).all():
            raise ValueError("a line is of no known kind")

    def events(self) -> tuple[np.ndarray, np.ndarray]:
        """Each event's number of particles, and its own position."""
        counts, points = self._matched("E", _EVENT)[1]
        return _integers(b" ".join(counts)), _points(points)

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """For each event, GeV in its unit of energy and mm in its unit of length."""
        events, (energy, length) = self._matched("U", _UNITS)
        factors = np.ones((2, self.n_events))
        factors[0, events] = np.where(np.array(energy, "S3") == b"MEV", 1e-3, 1)
        factors[1, events] = np.where(np.array(length, "S2") == b"CM", 10, 1)
        return factors[0], factors[1]

    def weights(self) -> Jagged:
        events, text = self._of_kind("W")
        lists = [line.split()[1:] for line in text.splitlines()]
        counts = np.bincount(events, [len(each) for each in lists], self.n_events).astype(int)
        values = np.array([float(value) for each in lists for value in each])
        return Jagged(offsets_from_counts(counts), values)

    def particles(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Each particle's event, and its numbers."""
        events, text = self._of_kind("P")
        return events, _table(text, _PARTICLE)

    def vertices(self) -> tuple[np.ndarray, np.ndarray, Jagged, np.ndarray]:
        """Each vertex's event, number without its sign, incoming particles, and x, y, z and ct."""
        events, (numbers, lists, points) = self._matched("V", _VERTEX)
        offsets = offsets_from_counts([each.count(b",") + bool(each) for each in lists])
        incoming = _integers(b" ".join(lists).replace(b",", b" "))
        if len(incoming) != offsets[-1]:
            raise ValueError("a vertex's list of particles has a gap")
        return events, _integers(b" ".join(numbers)), Jagged(offsets, incoming), _points(points)

    def _of_kind(self, kind: str) -> tuple[np.ndarray, bytes]:
        chosen = self._kinds == ord(kind)
        # Lines of a kind come in stretches, which are copied whole.
        edges = self._bounds[np.flatnonzero(np.diff(chosen, prepend=False, append=False))].tolist()
        view = self._bytes.data
        stretches = (view[start:stop] for start, stop in zip(edges[::2], edges[1::2], strict=True))
        return self._events[chosen], b"".join(stretches)

    def _matched(self, kind: str, pattern: re.Pattern[bytes]) -> tuple[np.ndarray, list[Any]]:
        events, text = self._of_kind(kind)
        found = pattern.findall(text)
        if len(found) != len(events):
            raise ValueError(f"a line that begins with {kind} has the wrong form")
        return events, list(zip(*found, strict=True)) or [()] * pattern.groups


def _integers(text: bytes) -> np.ndarray:
    try:
        return np.array(text.split(), np.int64)
    except OverflowError:
        raise ValueError("a number is too large") from None


def _points(texts: list[bytes]) -> np.ndarray:
    """Zeros for those that are left out."""
    given = _table(b"\n".join([*filter(None, texts), b""]), _POINT)
    points = np.zeros((len(texts), 4))
    points[np.array(list(map(bool, texts)), bool)] = np.column_stack(list(given.values()))
    return points


def _table(text: bytes, types: dict[str, Any]) -> dict[str, np.ndarray]:
    rows = pa.schema(types).empty_table()
    if text.strip():
        rows = csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(use_threads=False, column_names=list(types)),
            csv.ParseOptions(delimiter=" ", quote_char=False),
            csv.ConvertOptions(column_types=types, null_values=[]),
        )
    return {name: rows[name].to_numpy() for name, kind in types.items() if kind != pa.binary()}
