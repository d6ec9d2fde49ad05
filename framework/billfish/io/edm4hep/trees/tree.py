"""A TTree that is written, basket by basket, into a file that uproot manages."""

# This uses uproot's internals; tables/root_tables.py lists them.

import struct
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import uproot
from uproot.writing._cascade import RawStreamerInfo

from billfish.io.edm4hep.trees.branch import NO_FEATURES, Basket, Branch
from billfish.io.edm4hep.trees.buffer import Buffer, text
from billfish.io.edm4hep.trees.structs import Structs, streamer_bytes
from billfish.io.tables.baskets import entries_of, is_free, record_of
from billfish.io.tables.values import cut_out, joined
from billfish.store.jagged import Jagged

#: Sizes stored and unpacked, version, date, own size and cycle; then two positions in the file.
_KEY = struct.Struct(">ihiIhhqq")
_BASKET = struct.Struct(">HiiiiB")
_BIG_KEY_VERSION = 1004
#: ROOT's code for 1 January 1995, so that equal events give equal bytes.
_DATE = 1 << 22 | 1 << 17
_COMPRESSION = uproot.ZSTD(1)
#: Entries wait in memory until so many bytes of them have come together.
_PENDING_BYTES = 16 << 20
_BYTES_PER_ARRAY = 300


class TreeWriter:
    def __init__(self, directory: Any, name: str, title: str) -> None:
        self.name, self._title = name, title
        self.branches: list[Branch] = []
        self._directory, self._sink = directory._cascading, directory.file.sink
        self._pending: dict[Branch, list[Jagged]] = {}
        self._pending_bytes = 0

    def fill(self, branch: Branch, entries: Jagged) -> None:
        if len(entries):
            self._pending.setdefault(branch, []).append(entries)
            self._pending_bytes += len(entries.values) + 8 * len(entries) + _BYTES_PER_ARRAY
        if self._pending_bytes >= _PENDING_BYTES:
            self.flush()

    def flush(self) -> None:
        for branch in list(self._pending):
            self._flush(branch)
        self._pending_bytes = 0

    def copy(self, branch: Branch, stored: Any, number: int, rows: np.ndarray | None) -> None:
        """Add these entries of a basket of uproot's branch, or all as they are compressed."""
        first, stop = map(int, stored.basket_entry_start_stop(number))
        if rows is None and branch.name == stored.name and is_free(stored, number):
            record = bytearray(record_of(stored, number).raw_data)
            _, version, unpacked, _, key_size, *_ = _KEY.unpack_from(record)
            if version == _BIG_KEY_VERSION:
                self._flush(branch)
                self._add_basket(branch, record, key_size + unpacked, stop - first)
                return
        entries = entries_of(stored, number, stop - first)
        self.fill(branch, entries if rows is None else _rows(entries, rows))

    def close(self, n_entries: int) -> None:
        self.flush()
        out = Buffer(_KEY.size + len(text("TTree") + text(self.name) + text(self._title)))
        with out.frame(20):
            self._write_header(out, n_entries)
            out.array([partial(top.write, out, n_entries, None) for top in self.branches])
            leaves = [each for top in self.branches for each in top.walk() if each.leaf]
            out.array([partial(each.write_leaf, out, None) for each in leaves])
            # No aliases, index, friends, user's objects or references.
            out.data += bytes(28)
        data = bytes(out.data)
        packed = uproot.compression.compress(data, _COMPRESSION)
        self._directory.add_object(
            self._sink, "TTree", self.name, self._title, packed, len(data), big=True
        )

    def _write_header(self, out: Buffer, n_entries: int) -> None:
        baskets = [b for top in self.branches for each in top.walk() for b in each.baskets]
        out.named(self.name, self._title, 8)
        for layout, *style in (("3h", 602, 1, 1), ("2h", 0, 1001), ("2hf", 1, 1, 1.0)):
            with out.frame(2):
                out.pack(str(layout), *style)
        sizes = sum(b.unpacked_bytes for b in baskets), sum(b.stored_bytes for b in baskets)
        out.pack("5qd5i", n_entries, *sizes, 0, 0, 1.0, 0, 25, 0, 1000, 0)
        out.pack("6q2B", 10**12, 10**12, 0, -300_000_000, -30_000_000, 10**6, 0, 0)
        out.data += NO_FEATURES

    def _flush(self, branch: Branch) -> None:
        if branch not in self._pending:
            return
        entries = joined(self._pending.pop(branch))
        names = text("TBasket") + text(branch.name) + text(self.name)
        key_size, data = _KEY.size + len(names) + _BASKET.size, entries.values.tobytes()
        end, entry_size = key_size + len(data), len(data) // len(entries)
        if branch.entry_offset_len:
            entry_size = len(entries) + 1
            starts = np.concatenate([[entry_size], entries.offsets[:-1] + key_size, [0]])
            data += starts.astype(">i4").tobytes()
        packed = uproot.compression.compress(data, _COMPRESSION)
        sizes = key_size + len(packed), _BIG_KEY_VERSION, len(data), _DATE, key_size
        record = bytearray(_KEY.pack(*sizes, 0, 0, 0) + names)
        record += _BASKET.pack(3, max(end, 32000), entry_size, len(entries), end, 0) + packed
        self._add_basket(branch, record, key_size + len(data), len(entries))

    def _add_basket(self, branch: Branch, record: bytearray, unpacked: int, entries: int) -> None:
        position = self._directory.freesegments.allocate(len(record))
        struct.pack_into(">qq", record, _KEY.size - 16, position, self._directory.key.location)
        self._sink.write(position, bytes(record))
        branch.baskets.append(Basket(position, len(record), unpacked, entries))


def _rows(entries: Jagged, rows: np.ndarray) -> Jagged:
    if rows[-1] - rows[0] + 1 == len(rows):
        return cut_out(entries, rows[0], rows[-1] + 1)
    sizes, keep = np.diff(entries.offsets), np.zeros(len(entries), bool)
    keep[rows] = True
    return Jagged(np.append(0, sizes[rows].cumsum()), entries.values[np.repeat(keep, sizes)])


def add_streamers(directory: Any, stored: Iterable[Any], structs: Structs) -> None:
    """Describe classes by another file's streamers, and those that it lacks by `structs`."""
    own = [
        RawStreamerInfo(None, streamer_bytes(each, structs), each.name, each.version)
        for each in structs.values()
    ]
    directory.file.update_streamers([*stored, *own])
