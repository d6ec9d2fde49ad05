"""Streams: named arrays that run through a whole file, and are stored in chunks of events.

A stream has an item for each event, or as many as another stream, its parent, counts. Nothing in
one depends on where a chunk starts, so chunks can be cut and joined at any event.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from billfish.io.events.pages import PageReader, PageWriter, packed, packed_json
from billfish.store.jagged import offsets_from_counts
from billfish.store.lazy import Lazy

#: The parent of a stream that has an item for each event.
EVENTS = ""


@dataclass
class Stream:
    parent: str
    dtype: str
    #: Of one item.
    shape: Sequence[int]
    #: What each item is in a chunk that lacks the stream; None stands for NaN.
    fill: Any


class Chunk:
    """The arrays of some consecutive events."""

    def __init__(
        self, streams: Mapping[str, Stream], arrays: Mapping[str, np.ndarray | Callable[[], Any]]
    ) -> None:
        self._streams = streams
        self.arrays: Lazy[np.ndarray] = Lazy(arrays)
        self._bounds: dict[str, np.ndarray] = {}

    def bounds(self, parent: str, events: int | np.ndarray) -> Any:
        """Where the items of these events begin, in streams with this parent."""
        if parent == EVENTS:
            return events
        if parent not in self.arrays:
            return 0 * events
        if parent not in self._bounds:
            self._bounds[parent] = offsets_from_counts(self.arrays[parent])
        return self._bounds[parent][self.bounds(self._streams[parent].parent, events)]

    def items(self, name: str, events: range) -> np.ndarray:
        stream = self._streams[name]
        start, stop = (self.bounds(stream.parent, each) for each in (events.start, events.stop))
        if name in self.arrays:
            return self.arrays[name][start:stop]
        fill = np.nan if stream.fill is None else stream.fill
        return np.full((stop - start, *stream.shape), fill, stream.dtype)


class Window:
    """Some events of each of several chunks, seen as one."""

    def __init__(self, streams: Mapping[str, Stream], parts: Sequence[tuple[Chunk, range]]) -> None:
        self.streams = streams
        self.n_events = sum(len(events) for _, events in parts)
        self._parts = parts

    def __getitem__(self, name: str) -> np.ndarray:
        """A new array with a stream's items."""
        stream = self.streams[name]
        none = np.empty((0, *stream.shape), stream.dtype)
        parts = [chunk.items(name, events) for chunk, events in self._parts]
        return np.concatenate([none, *parts], dtype=stream.dtype, casting="unsafe")

    def offsets(self, name: str) -> np.ndarray:
        return offsets_from_counts(self[name])


def packed_array(values: np.ndarray) -> dict[str, Any]:
    """An array's pages, in the smallest type that changes no value."""
    entry: dict[str, Any] = {}
    if values.dtype == object:
        items = values.ravel().tolist()
        codes = {item: code for code, item in enumerate(dict.fromkeys(items))}
        entry["dictionary"] = packed_json(list(codes))
        values = np.fromiter(map(codes.__getitem__, items), np.int64, len(items))
    values = narrowed(values)
    data = np.ascontiguousarray(values).reshape(-1).view(np.uint8).data
    return entry | {"dtype": values.dtype.str, "page": packed(data)}


def store_array(pages: PageWriter, array: Mapping[str, Any]) -> dict[str, Any]:
    """Write what `packed_array` gave, and return how to load it."""
    return {key: value if key == "dtype" else pages.add(value) for key, value in array.items()}


def stored_chunk(
    pages: PageReader, streams: Mapping[str, Stream], entries: Mapping[str, Mapping[str, Any]]
) -> Chunk:
    """The chunk whose arrays `store_array` gave these entries for, each read on first use."""

    def load(name: str) -> np.ndarray:
        entry = entries[name]
        values = np.frombuffer(pages.read(entry["page"]), entry["dtype"])
        if "dictionary" in entry:
            items = pages.read_json(entry["dictionary"])
            values = np.fromiter(items, object, len(items))[values]
        return values.reshape(-1, *streams[name].shape)

    return Chunk(streams, {name: partial(load, name) for name in entries})


def narrowed(values: np.ndarray) -> np.ndarray:
    if values.dtype == np.float64:
        with np.errstate(over="ignore", invalid="ignore"):
            single = values.astype(np.float32)
        return single if ((single == values) | (values != values)).all() else values
    if values.dtype.kind == "i" and values.size:
        lowest, highest = values.min(), values.max()
        for dtype in (np.int8, np.int16, np.int32):
            if np.iinfo(dtype).min <= lowest and highest <= np.iinfo(dtype).max:
                return values.astype(dtype)
    return values
