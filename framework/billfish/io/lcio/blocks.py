"""Unpacked records, the blocks in them, and the fields of those blocks as arrays."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from billfish.errors import BillfishError
from billfish.io.lcio import walk
from billfish.io.lcio.layouts import Format, Layout, version
from billfish.io.lcio.records import Records
from billfish.store.jagged import Jagged, offsets_from_counts

#: Zero words before the first record: an absent field is at position 0, and reads these.
_PADDING = 32
_BIG_ENDIAN = np.dtype(">i4")
_OLDEST, _NEWEST = version(0, 8), version(2, 23)
#: So many blocks are walked first, to estimate the room that all of them need.
_PROBED_BLOCKS = 32
_MARGIN = 1.5


class Blocks:
    """Every block of some records."""

    def __init__(self, file: Records, records: np.ndarray) -> None:
        self._file = file
        self._records = records
        self.n_records = len(records)
        bounds = _PADDING + offsets_from_counts(records["size"] // 4)
        if bounds[-1] >= 2**31:
            raise BillfishError(
                f"{file.path}: cannot read over 8 GiB at once; use smaller batches."
            )
        self.words = np.empty(bounds[-1], np.int32)
        self.words[:_PADDING] = 0
        for start, content in zip(bounds[:-1].tolist(), file.unpack(records), strict=True):
            self.words[start : start + len(content) // 4] = np.frombuffer(content, _BIG_ENDIAN)

        found = np.empty(len(self.words) // 4, np.int64)
        total = walk.find_blocks(self.words, bounds, found)
        if total < 0:
            raise self.damaged(-1 - total, "a block's marker or length is wrong")
        self.starts = found[:total].copy()
        #: For each block, the record that holds it.
        self.record = np.searchsorted(bounds, self.starts, "right") - 1
        #: The distinct names, and for each block which of them it has.
        self.names, self.name_index = self.distinct_texts(self.starts + 4)

    def damaged(self, record: int, cause: str) -> BillfishError:
        return self._file.damaged(self._records["start"][record], cause)

    def parse(self, name: str, layout: Layout, oldest: int = _OLDEST) -> "Fields":
        """The fields of the blocks of this name, of which a record may have one."""
        code = self.names.index(name) if name in self.names else -1
        chosen = np.flatnonzero(self.name_index == code)
        starts, records = self.starts[chosen], self.record[chosen]
        if len(repeated := records[1:][np.diff(records) == 0]):
            raise self.damaged(repeated[0], f"it holds {name!r} twice")
        if len(old := np.flatnonzero(self.words[starts + 2] < oldest)):
            raise self._misfit(name, chosen[old[0]], oldest)

        def run(blocks: np.ndarray, room: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
            """How often each step ran, and the places of each that had enough room."""
            program, bounds = layout.program.copy(), offsets_from_counts(room)
            program["slot"], program["slot_end"] = bounds[:-1], bounds[1:]
            places = np.empty(bounds[-1], walk.PLACE)
            if (failed := walk.walk(self.words, blocks, program, layout.whole, places)) >= 0:
                raise self._misfit(name, chosen[failed], oldest)
            spans = zip(bounds.tolist(), program["slot"].tolist(), strict=False)
            return program["slot"] - bounds[:-1], [places[start:stop] for start, stop in spans]

        probed = starts[:_PROBED_BLOCKS]
        room = run(probed, np.zeros(len(layout.program), np.int64))[0]
        if len(probed) < len(starts):
            size = self.words[starts].sum()
            growth = _MARGIN * size / self.words[probed].sum()
            room = (room * growth).astype(np.int64)
        needed, places = run(starts, room)
        if (needed > room).any():
            places = run(starts, needed)[1]
        return Fields(self, layout, records, places)

    def parse_headers(self, name: str, layout: Layout) -> "Fields":
        """The fields of a block that every record must have."""
        fields = self.parse(name, layout)
        if not fields.present.all():
            raise self.damaged(int(fields.present.argmin()), f"it has no block {name!r}")
        return fields

    def distinct_texts(self, positions: np.ndarray) -> tuple[list[str], np.ndarray]:
        """The distinct texts at these positions, and for each position which of them it holds."""
        table = np.full(2 << len(positions).bit_length(), -1, np.int64)
        first = np.empty(len(positions), np.int64)
        walk.find_equal_texts(self.words, positions.astype(np.int64), table, first)
        is_first = first == np.arange(len(first))
        # Texts that differ only in their padding are one.
        codes: dict[str, int] = {}
        index = [
            codes.setdefault(self._text(at), len(codes)) for at in positions[is_first].tolist()
        ]
        return list(codes), np.array(index, np.int64)[np.cumsum(is_first)[first] - 1]

    def _text(self, position: int) -> str:
        length = self.words.item(position - 1)
        data = self.words[position : position + (length + 3) // 4].astype(_BIG_ENDIAN).tobytes()
        return data[:length].decode(errors="surrogateescape")

    def _misfit(self, name: str, block: int, oldest: int) -> BillfishError:
        found = self.words.item(self.starts[block] + 2)
        release = f"LCIO {found >> 16}.{found & 0xFFFF}"
        cause = f"{name!r} does not fit the layout of {release}"
        if not oldest <= found <= _NEWEST:
            cause = (
                f"{name!r} was written by {release}, and this billfish reads it from "
                f"{oldest >> 16}.{oldest & 0xFFFF} to 2.{_NEWEST & 0xFFFF}"
            )
        return self.damaged(self.record[block], cause)


class Fields:
    """The fields of some blocks of one layout. A field has a row for each turn of its loop."""

    def __init__(
        self, blocks: Blocks, layout: Layout, records: np.ndarray, places: list[np.ndarray]
    ) -> None:
        self.blocks = blocks
        self.formats = layout.formats
        #: For each parsed block, the record that holds it.
        self.records = records
        self.present = np.zeros(blocks.n_records, bool)
        self.present[records] = True
        self._places = places

    def positions(self, name: str) -> np.ndarray:
        """The word at which each row's field begins, or 0 where it is absent."""
        return self._places[self.formats[name].step]["position"]

    def counts(self, name: str) -> np.ndarray:
        """The length of each row's list or loop."""
        return self._places[self.formats[name].step]["count"]

    def offsets(self, name: str) -> np.ndarray:
        return offsets_from_counts(self.counts(name))

    def record_offsets(self, name: str) -> np.ndarray:
        """The offsets of an outermost list or loop, with an empty one for a record without it."""
        counts = np.zeros(self.blocks.n_records, np.int64)
        counts[self.records] = self.counts(name)
        return offsets_from_counts(counts)

    def values(self, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A fixed field as int64 or float64; 0 or NaN where it is absent."""
        positions = self.positions(name)[rows]
        values = self._read(self.formats[name], positions)
        if values.dtype.kind == "f" and not positions.all():
            values[positions == 0] = np.nan
        return values

    def lists(self, name: str, rows: np.ndarray | slice = slice(None)) -> Jagged:
        counts, stored = self.counts(name)[rows], self.formats[name]
        offsets = offsets_from_counts(counts)
        starts = self.positions(name)[rows] - stored.stride * offsets[:-1]
        positions = np.repeat(starts, counts) + stored.stride * np.arange(offsets[-1])
        return Jagged(offsets, self._read(stored, positions))

    def texts(self, name: str, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        distinct, index = self.blocks.distinct_texts(self.positions(name)[rows])
        return np.array(distinct, object)[index]

    def _read(self, stored: Format, positions: np.ndarray) -> np.ndarray:
        words = self.blocks.words[stored.offset :]
        if stored.words == 1:
            raw = words.take(positions)
        else:
            windows = as_strided(words, (len(words) - stored.words + 1, stored.words), (4, 4))
            raw = windows[positions]
        if stored.letter in "dq":
            wide = raw.astype(_BIG_ENDIAN).view(">f8" if stored.letter == "d" else ">i8")
            values = wide.astype(wide.dtype.newbyteorder("="))
            return values[:, 0] if stored.width == 1 else values
        if stored.letter == "f":
            # Uninitialised fields can hold signalling NaNs.
            with np.errstate(invalid="ignore"):
                return raw.view(np.float32).astype(np.float64)
        return (raw.view(np.uint32) if stored.letter == "u" else raw).astype(np.int64)
