"""LCIO data under construction: a `Jagged` with a list of native 32-bit words in each row."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from billfish.io.lcio.encoding.copying import copy_spans
from billfish.io.lcio.records import padded
from billfish.io.lcio.walk import BLOCK_MARKER
from billfish.kernels import kernel_array
from billfish.store.jagged import Jagged, offsets_from_counts


def numbers(values: ArrayLike, letter: str) -> np.ndarray:
    """A row of words for each row of values, stored as the letter of a layout says."""
    given = np.asarray(values)
    table = given[:, None] if given.ndim == 1 else given
    with np.errstate(over="ignore", invalid="ignore"):
        if letter in "dq":
            wide = np.ascontiguousarray(table, ">f8" if letter == "d" else ">i8")
            return wide.view(">i4").astype(np.int32)
        return table.astype(np.float32 if letter == "f" else np.int32, order="C").view(np.int32)


def of_table(table: np.ndarray) -> Jagged:
    return Jagged(table.shape[1] * np.arange(len(table) + 1), table.ravel())


def of_integers(values: ArrayLike) -> Jagged:
    return of_table(numbers(values, "i"))


def of_texts(texts: Sequence[str] | np.ndarray) -> Jagged:
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    index = np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts))
    distinct = [text_bytes(text) for text in codes]
    offsets = offsets_from_counts([len(each) // 4 for each in distinct])
    return picked(Jagged(offsets, np.frombuffer(b"".join(distinct), ">i4").astype(np.int32)), index)


def text_bytes(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return len(data).to_bytes(4) + data.ljust(padded(len(data)), b"\0")


def spans(source: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Jagged:
    offsets = offsets_from_counts(lengths)
    values = np.empty(offsets[-1], np.int32)
    _copy(source, starts, lengths, values, offsets[:-1])
    return Jagged(offsets, values)


def picked(words: Jagged, rows: np.ndarray) -> Jagged:
    return spans(words.values, words.offsets[rows], np.diff(words.offsets)[rows])


def only(words: Jagged, keep: np.ndarray) -> Jagged:
    """The same rows, empty where `keep` is false."""
    if keep.all():
        return words
    return spans(words.values, words.offsets[:-1], np.diff(words.offsets) * keep)


def joined(words: Jagged, offsets: np.ndarray) -> Jagged:
    """One row for each run of rows."""
    return Jagged(words.offsets[offsets], words.values)


def beside(parts: Sequence[Jagged]) -> Jagged:
    """In each row, that row of every part in turn."""
    if len(parts) == 1:
        return parts[0]
    offsets = np.sum([part.offsets for part in parts], axis=0)
    values, places = np.empty(offsets[-1], np.int32), offsets[:-1].copy()
    for part in parts:
        lengths = np.diff(part.offsets)
        _copy(part.values, part.offsets[:-1], lengths, values, places)
        places += lengths
    return Jagged(offsets, values)


def blocks(name: str, version: int | np.ndarray, content: Sequence[Jagged]) -> Jagged:
    """A block in each row, around the parts of its content."""
    start = np.frombuffer(bytes(12) + text_bytes(name), ">i4").astype(np.int32)
    heads = np.tile(start, (len(content[0]), 1))
    heads[:, 0] = 4 * (len(start) + sum(np.diff(part.offsets) for part in content))
    heads[:, 1], heads[:, 2] = BLOCK_MARKER, version
    return beside([of_table(heads), *content])


def _copy(
    source: np.ndarray, starts: np.ndarray, lengths: np.ndarray, to: np.ndarray, places: np.ndarray
) -> None:
    starts, lengths, places = (kernel_array(each, np.int64) for each in (starts, lengths, places))
    copy_spans(kernel_array(source, np.int32), starts, lengths, to, places)
