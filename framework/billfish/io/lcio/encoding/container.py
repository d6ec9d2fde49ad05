"""Records around encoded content, and the records that end a file."""

import json
import struct
from collections.abc import Mapping
from typing import Any

import deflate
import numpy as np

from billfish.io.lcio import layouts
from billfish.io.lcio.encoding.words import text_bytes
from billfish.io.lcio.records import PROVENANCE, PROVENANCE_VERSION, RECORD_MARKER, padded
from billfish.io.lcio.walk import BLOCK_MARKER

#: The last version before parameters could be doubles, so that older releases read it too.
VERSION = layouts.version(2, 15)
VERSION_WITH_DOUBLES = layouts.version(2, 17)
#: An entry of the index; `event` is -1 for a run header.
ENTRY = np.dtype([("run", ">i4"), ("event", ">i4"), ("position", ">i8")])

#: Higher levels of zlib save a few percent on floats, and take several times as long.
_LEVEL = 1
_LONG_OFFSETS = 2
_ACCESS_SIZE_WORD = 0xABCD0088


def record(name: str, content: bytes | memoryview, compress: bool = True) -> bytes:
    stored = deflate.zlib_compress(content, _LEVEL) if compress else content
    text = text_bytes(name)
    head = struct.pack(">5I", 20 + len(text), RECORD_MARKER, compress, len(stored), len(content))
    return b"".join([head, text, stored, bytes(padded(len(stored)) - len(stored))])


def provenance_record(provenance: Mapping[str, Any]) -> bytes:
    stored = {"version": PROVENANCE_VERSION, "provenance": provenance}
    text = json.dumps(stored, default=lambda value: value.tolist())
    return record(PROVENANCE, _block(PROVENANCE, text_bytes(text)))


def random_access_records(entries: np.ndarray, start: int) -> bytes:
    """The index of these entries for byte `start` on, its access record, and the file's summary.

    As in the original, run headers come first, and only the last of equal numbers can be found.
    """
    keys = (-entries["position"], entries["event"], entries["run"], entries["event"] != -1)
    entries = entries[np.lexsort(keys)]
    differs = (entries["run"][1:] != entries["run"][:-1]) | (np.diff(entries["event"]) != 0)
    entries = entries[np.append(True, differs)]
    (first_run, first_event, base), last = entries[0].item(), entries[-1].item()
    relative = entries.copy()
    relative["run"] -= first_run
    relative["position"] -= base
    head = struct.pack(">Iiqi", _LONG_OFFSETS, first_run, base, len(entries))
    index = record("LCIOIndex", _block("LCIOIndex", head + relative.tobytes()), compress=False)

    n_runs, own = int((entries["event"] == -1).sum()), start + len(index)
    span = struct.pack(">7i", first_run, first_event, *last[:2], n_runs, len(entries) - n_runs, 1)
    records = [index]
    # The positions of the index, of the previous and next access record, and of the first record.
    for positions in ((start, 0, 0, own), (0, own, own, 0)):
        content = _block(
            "LCIORandomAccess", span + struct.pack(">4qI", *positions, _ACCESS_SIZE_WORD)
        )
        records.append(record("LCIORandomAccess", content, compress=False))
    return b"".join(records)


def _block(name: str, content: bytes) -> bytes:
    text = text_bytes(name)
    return struct.pack(">3i", 12 + len(text) + len(content), BLOCK_MARKER, VERSION) + text + content
