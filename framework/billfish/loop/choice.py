"""Which events of its inputs a job reads: after those skipped, those picked, up to the limit.

A pick is `[[experiment:]run:]event`, each part a number, a range such as 10-20, or *.
"""

import logging
import re

import numpy as np

from billfish.io.base import Reader
from billfish.steering.job import Job

_log = logging.getLogger(__name__)
_PART = re.compile(r"\s*(?:\*|(\d{1,18})(?:\s*-\s*(\d{1,18}))?)\s*")
_ANY = (np.iinfo(np.int64).min, np.iinfo(np.int64).max)


class Choice:
    def __init__(self, job: Job) -> None:
        self._settings = job.settings
        self._bounds = [_bounds(job, index) for index in range(len(job.settings.pick_events))]
        self._unmatched = set(range(len(self._bounds)))
        self._offered = self._chosen = 0

    def entries(self, reader: Reader) -> range | np.ndarray:
        """The entries to read from the next input."""
        settings, size = self._settings, len(reader)
        entries: range | np.ndarray = range(size)[max(settings.skip_events - self._offered, 0) :]
        if self._bounds:
            first, numbers = size - len(entries), (reader.experiment, reader.run, reader.event)
            entries = first + np.flatnonzero(self._picked(*(each[first:] for each in numbers)))
        if settings.max_events is not None:
            entries = entries[: settings.max_events - self._chosen]
        self._offered += size
        self._chosen += len(entries)
        return entries

    def warn_of_surprises(self) -> None:
        if missed := [self._settings.pick_events[index] for index in sorted(self._unmatched)]:
            _log.warning("%d picks match no event: %s.", len(missed), ", ".join(missed[:10]))
        if self._settings.max_events != 0 and not self._chosen:
            _log.warning("There is no event to process; the inputs hold %d in all.", self._offered)

    def _picked(self, experiment: np.ndarray, run: np.ndarray, event: np.ndarray) -> np.ndarray:
        picked = np.zeros(len(event), bool)
        order = np.argsort(event, kind="stable")
        rising = event[order]
        for index, (experiments, runs, (first, last)) in enumerate(self._bounds):
            rows = order[np.searchsorted(rising, first) : np.searchsorted(rising, last, "right")]
            rows = rows[_within(experiment[rows], experiments) & _within(run[rows], runs)]
            picked[rows] = True
            if len(rows):
                self._unmatched.discard(index)
        return picked


def _within(numbers: np.ndarray, bounds: tuple[int, int]) -> np.ndarray:
    return (numbers >= bounds[0]) & (numbers <= bounds[1])


def _bounds(job: Job, index: int) -> list[tuple[int, int]]:
    text = job.settings.pick_events[index]
    parts = [_PART.fullmatch(part) for part in text.split(":")]
    bounds = [(int(p[1]), int(p[2] or p[1])) if p[1] else _ANY for p in parts if p]
    if len(bounds) != len(parts) or len(parts) > 3 or any(low > high for low, high in bounds):
        raise job.root.place_of("pick_events", index).error(
            f"cannot pick {text!r}. Write [[experiment:]run:]event, "
            "each a number, a rising range such as 10-20, or *."
        )
    return [_ANY] * (3 - len(bounds)) + bounds
