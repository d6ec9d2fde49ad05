"""Hands a job's batches to a pool, and applies their effects in input order."""

import collections
import dataclasses
import itertools
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from billfish.conditions.resolver import Conditions
from billfish.conditions.run import Payload
from billfish.errors import BillfishError
from billfish.loop.blame import WorkerTraceback
from billfish.loop.course import Course
from billfish.loop.feeds import Planned
from billfish.loop.job_conditions import declared_payloads
from billfish.loop.parallel.changes import MainCopy, Unshareable
from billfish.loop.parallel.messages import Outcome, Processed, Setup, Task
from billfish.loop.parallel.pool import Pool
from billfish.loop.parallel.shipping import packed
from billfish.steering.job import Job

#: A task grows until it takes this long, or its outcome is this large.
_TASK_SECONDS = 1.0
_TASK_BYTES = 4 << 20
#: Tasks under way for each worker. Finished ones wait in memory for those before them.
_TASKS_AHEAD = 3
_REMEDY = (
    "Keep totals in bf.Counter or bf.Histogram, give the class a method merge(self, other), "
    "and write through self.output"
)

_log = logging.getLogger(__name__)


class Dispatch:
    """Made before the processors begin, since workers need them as they are then."""

    def __init__(self, pool: Pool, job: Job, course: Course, conditions: Conditions) -> None:
        self._pool, self._course, self._conditions = pool, course, conditions
        self._declared = declared_payloads(job)
        #: The payloads that processors have asked for without declaring them.
        self._undeclared: set[str] = set()
        runs = {run for source in course.sources for run in source.runs}
        self._in_setup: dict[str, bytes] = {}
        self._known: dict[tuple[str, int, int], Payload] = {}
        for name, run in itertools.product(self._declared, sorted(runs)):
            payload = conditions.look_up(name, *run)[0]
            self._in_setup.setdefault(payload.checksum, payload.data)
            self._known[name, *run] = dataclasses.replace(payload, data=b"")
        loop = course.loop
        encoder = loop.output.encoder if loop.output else None
        self._setup = packed(Setup(job, loop.watched_keys, encoder, self._in_setup))
        self._batches_per_task = 1
        self._is_given_up = False

    def have_begun(self) -> None:
        """Called right after the processors' `begin`."""
        self._copies = [MainCopy(step.processor) for step in self._course.loop.steps]
        self._course.hook_watchers.append(self._around_hooks)

    def start(self) -> None:
        """Let the workers begin. Kernels have been compiled by now, and they only load them."""
        self._n_left = sum(1 for _ in self._course.remaining())
        with self._falling_back():
            for step in self._course.loop.steps:
                if step.holds_files_open:
                    raise Unshareable(f"{step.processor.name} writes a file of its own")
            if self._n_left and not self._course.loop.stopped_by:
                first = self._task([next(self._course.remaining())])
                for outcome in self._pool.start(self._setup, first, self._n_left):
                    _raise_error(outcome)

    def process(self) -> None:
        """If it gives up, the course is left at the batch that this process must go on with."""
        plans, loop = self._course.remaining(), self._course.loop
        under_way: collections.deque[tuple[list[Planned], Any]] = collections.deque()
        with self._falling_back():
            while not (self._is_given_up or loop.stopped_by):
                while self._n_left and len(under_way) < _TASKS_AHEAD * self._pool.size():
                    batches = list(itertools.islice(plans, self._task_size()))
                    self._n_left -= len(batches)
                    under_way.append((batches, self._pool.submit(self._task(batches))))
                if not under_way:
                    break
                batches, ticket = under_way.popleft()
                if rest := self._apply(batches, self._pool.result(ticket)):
                    under_way.appendleft((rest, self._pool.submit(self._task(rest))))
        self._pool.close()

    @contextmanager
    def _falling_back(self) -> Iterator[None]:
        try:
            yield
        except Unshareable as error:
            if not self._pool.may_fall_back:
                raise BillfishError(
                    f"{error}, so workers would each see a part of the answer. {_REMEDY}."
                ) from None
            _log.warning("%s, so the job goes on in one process. %s.", error, _REMEDY)
            self._is_given_up = True

    @contextmanager
    def _around_hooks(self) -> Iterator[None]:
        for each in self._copies:
            each.before_hooks()
        yield
        for each in self._copies:
            each.after_hooks()

    def _task_size(self) -> int:
        """Tasks shrink towards the end, so that all workers finish together."""
        share = self._n_left // (2 * _TASKS_AHEAD * self._pool.size())
        return max(1, min(self._batches_per_task, share))

    def _task(self, batches: list[Planned]) -> Task:
        runs = dict.fromkeys((each.experiment, each.run) for each in batches)
        return Task(batches, {run: self._payloads(*run) for run in runs})

    def _payloads(self, experiment: int, run: int) -> dict[str, Payload | None]:
        found: dict[str, Payload | None] = {}
        for name in self._conditions.names:
            try:
                if self._conditions.covers(name, experiment, run):
                    found[name] = self._known.get((name, experiment, run))
                    if name in self._undeclared:
                        found[name] = self._conditions.look_up(name, experiment, run)[0]
            except BillfishError:
                # An error only for a processor that asks for it.
                found[name] = None
        return found

    def _apply(self, batches: list[Planned], outcome: Outcome) -> list[Planned]:
        """Returns the batches that have to be sent again."""
        for planned, processed in zip(batches, outcome.processed, strict=False):
            self._finish(planned, processed)
        if done := len(outcome.processed):
            room = min(_TASK_SECONDS / outcome.seconds, _TASK_BYTES / outcome.n_bytes)
            self._batches_per_task = max(1, min(int(done * room), 4 * self._batches_per_task))
        if outcome.obstacle and (self._pool.may_fall_back or outcome.error is None):
            raise Unshareable(outcome.obstacle)
        _raise_error(outcome)
        if outcome.needs_payload is None:
            return []
        # This raises, with the tags that were searched, if there is none.
        self._conditions.look_up(outcome.needs_payload, batches[done].experiment, batches[done].run)
        self._undeclared.add(outcome.needs_payload)
        return batches[done:]

    def _finish(self, planned: Planned, processed: Processed) -> None:
        course, loop = self._course, self._course.loop
        file = course.sources[planned.feed.index].file_from(processed.file)
        course.enter_run(planned.experiment, planned.run, file)
        for each, changes in zip(self._copies, processed.changes, strict=True):
            each.check(changes)
        for name in processed.payloads_used:
            self._conditions.payload(name, planned.experiment, planned.run)
        for record in processed.log:
            logging.getLogger(record.name).handle(record)
        for step, each, changes in zip(loop.steps, self._copies, processed.changes, strict=True):
            each.apply(changes)
            if (other := each.other(changes)) is not None:
                step.merge(other)
        start = time.perf_counter()
        if loop.output is not None:
            loop.output.repeat(processed.calls)
        loop.add_totals(processed.totals)
        loop.write_seconds += time.perf_counter() - start
        course.finish(planned, processed.weights, file)


def _raise_error(outcome: Outcome) -> None:
    if outcome.error is not None:
        error, described = outcome.error
        raise error from WorkerTraceback(described)
