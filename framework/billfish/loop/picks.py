"""Picked events: `[[experiment:]run:]event`, each part a number, a range such as 10-20, or *."""

import re

import numpy as np

from billfish.steering.job import Job

_PART = re.compile(r"\s*(?:\*|(\d{1,18})(?:\s*-\s*(\d{1,18}))?)\s*")
_ANY = (np.iinfo(np.int64).min, np.iinfo(np.int64).max)


class Picks:
    def __init__(self, job: Job) -> None:
        self._texts = job.settings.pick_events
        self._bounds = [_bounds(job, index) for index in range(len(self._texts))]
        self._unmatched = set(range(len(self._texts)))

    def __bool__(self) -> bool:
        return bool(self._texts)

    @property
    def unmatched(self) -> list[str]:
        """The picks that no call of `matches` has found an event for."""
        return [self._texts[index] for index in sorted(self._unmatched)]

    def matches(self, experiment: np.ndarray, run: np.ndarray, event: np.ndarray) -> np.ndarray:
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
