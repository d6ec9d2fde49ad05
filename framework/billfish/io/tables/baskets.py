"""A TTree's baskets as bytes, with a list for each entry."""

# This uses uproot's internals; root_tables.py lists them.

import struct
from typing import Any

import cramjam
import deflate
import numpy as np
import uproot

from billfish.io.tables.table import check_size
from billfish.store.jagged import Jagged

#: A record's size, its key's version, its size unpacked, its date, and the size of its key.
_KEY = struct.Struct(">ihiIh")
#: A packed block begins with its algorithm and its two sizes.
_BLOCK_HEADER = 9


def is_free(branch: Any, number: int) -> bool:
    """Whether a basket has a record of its own, as all have unless the writing was cut short."""
    return number < branch.member("fWriteBasket") and bool(branch.member("fBasketSeek")[number])


def record_of(branch: Any, number: int) -> Any:
    """A free basket of uproot's branch, as it is stored."""
    start, size = (int(branch.member(name)[number]) for name in ("fBasketSeek", "fBasketBytes"))
    check_size(size)
    return branch.file.source.chunk(start, start + size)


def entries_of(branch: Any, number: int, n_entries: int) -> Jagged:
    if is_free(branch, number):
        data, offsets = _unpacked(record_of(branch, number))
    else:
        data, offsets = branch.basket(number).data, branch.basket(number).byte_offsets
    if offsets is None and branch.count_branch is not None:
        # ROOT can leave out offsets that follow from a counter.
        offsets = np.append(0, np.cumsum(branch.basket(number).counts, dtype=np.int64))
        offsets *= len(data) // max(offsets[-1], 1)
    elif offsets is None:
        offsets = np.arange(n_entries + 1) * (len(data) // max(n_entries, 1))
    offsets = offsets.astype(np.int64, copy=False)
    fits = len(offsets) == n_entries + 1 and offsets[0] == 0 and offsets[-1] == len(data)
    if not fits or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("its entries do not fill their basket")
    return Jagged(offsets, data)


def _unpacked(record: Any) -> tuple[np.ndarray, np.ndarray | None]:
    raw = record.raw_data
    _, _, size, _, key_size = _KEY.unpack_from(raw)
    check_size(size)
    content = raw[key_size:]
    if len(content) != size:
        header, packed = content[:_BLOCK_HEADER].tobytes(), content[_BLOCK_HEADER:]
        # One block of the usual kinds goes quicker without uproot: libdeflate halves zlib's time.
        algorithm = header[:2] if int.from_bytes(header[6:], "little") == size else None
        if algorithm == b"ZL":
            content = np.frombuffer(deflate.zlib_decompress(packed, size), np.uint8)
        elif algorithm == b"ZS":
            content = np.empty(size, np.uint8)
            content = content[: cramjam.zstd.decompress_into(packed, content.data)]
        else:
            cursor = uproot.source.cursor.Cursor(record.start + key_size)
            content = uproot.compression.decompress(record, cursor, {}, len(content), size).raw_data
    # The key ends with where the entries end, and a flag.
    end = struct.unpack_from(">i", raw, key_size - 5)[0] - key_size
    if end == len(content):
        return content, None
    offsets = content[end:].view(">i4")[1:] - np.int64(key_size)
    offsets[-1] = end
    return content[:end], offsets


def without_headers(entries: Jagged, size: int) -> Jagged:
    """Each entry of a std::vector begins with its length and version."""
    if not size:
        return entries
    if (np.diff(entries.offsets) < size).any():
        raise ValueError("an entry is cut short")
    keep = np.ones(len(entries.values), bool)
    keep[entries.offsets[:-1, None] + np.arange(size)] = False
    return Jagged(entries.offsets - size * np.arange(len(entries) + 1), entries.values[keep])
