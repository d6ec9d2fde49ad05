"""Frees each batch promptly, though its collections and links form reference cycles."""

import gc
import time
from typing import Self


class BatchCollector:
    """While it is entered, what existed before is frozen, so a collection takes microseconds."""

    def __init__(self) -> None:
        self._first = False
        self._not_before = 0.0

    def __enter__(self) -> Self:
        self._was_frozen = gc.get_freeze_count() > 0
        self._first = True
        gc.freeze()
        return self

    def collect(self) -> None:
        start = time.thread_time()
        if start < self._not_before:
            return
        gc.collect()
        if self._first:
            # The first batch brings the modules that are imported where they are used.
            self._first = False
            gc.freeze()
        else:
            # A processor that hoards objects makes collections slow: give them a tenth at most.
            self._not_before = start + 10 * (time.thread_time() - start)

    def __exit__(self, *_: object) -> None:
        if not self._was_frozen:
            gc.unfreeze()
