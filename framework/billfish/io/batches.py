"""Where one batch ends and the next begins."""

from collections.abc import Iterator

import numpy as np

from billfish.io.base import Reader


def plan_batches(
    reader: Reader, entries: range, max_events: int, max_bytes: int
) -> Iterator[range]:
    """Consecutive `entries` in pieces that keep to one run and to both caps."""
    entries = range(len(reader))[entries.start : entries.stop]
    breaks = reader.breaks()
    starts = breaks[(breaks > entries.start) & (breaks < entries.stop)].tolist()
    for start, stop in zip([entries.start, *starts], [*starts, entries.stop], strict=True):
        yield from split_by_size(reader.size, range(start, stop), max_events, max_bytes)


def split_by_size(
    sizes: np.ndarray, entries: range, max_events: int, max_bytes: int
) -> Iterator[range]:
    """Pieces within both caps, except that an event above `max_bytes` is a piece by itself."""
    start = entries.start
    while start < entries.stop:
        totals = np.cumsum(sizes[start : min(start + max_events, entries.stop)])
        stop = start + max(1, int(np.searchsorted(totals, max_bytes, "right")))
        yield range(start, stop)
        start = stop
