"""Saves a running job's progress to its journal, and takes a job up from there."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from billfish.conditions.resolver import Conditions
from billfish.loop.inputs import Source
from billfish.loop.recorder import Call
from billfish.loop.resume.identity import Identity, difference
from billfish.loop.resume.journal import Journal
from billfish.loop.resume.plain_data import NotPlain
from billfish.loop.resume.saved_state import SavedState
from billfish.store.batch import InputFile

if TYPE_CHECKING:
    from billfish.loop.course import Course

#: Checkpoints are spaced so that they take this share of the job's time at most.
_TIME_SHARE = 0.02

_log = logging.getLogger(__name__)


def resumable(
    journal: Journal, identity: Identity, conditions: Conditions
) -> dict[str, Any] | None:
    """The checkpoint to go on from, if there is one. That of another job is refused."""
    if not journal.has_checkpoint:
        _log.info("There is no finished work to resume; starting from the first event.")
        return None
    checkpoint = journal.checkpoint()
    if cause := difference(checkpoint["identity"], identity):
        raise journal.refusal(cause)
    for name, experiment, run, checksum in checkpoint["payloads"]:
        if conditions.checksum_of(name, experiment, run) != checksum:
            raise journal.refusal(f"the payload {name} has changed")
    if checkpoint["obstacle"]:
        _log.warning("%s, so no work could be saved after that.", checkpoint["obstacle"])
    return checkpoint


class Checkpoints:
    """Made after the processors' `begin`."""

    def __init__(
        self, course: "Course", journal: Journal, identity: Identity, conditions: Conditions
    ) -> None:
        self._course, self._journal, self._conditions = course, journal, conditions
        self._states = [SavedState(step.processor) for step in course.loop.steps]
        self._identity = identity
        self._not_before = 0.0
        #: Why the job's state cannot be saved, from the moment that it cannot.
        self._obstacle: str | None = None
        course.hook_watchers.append(self._around_hooks)

    @contextmanager
    def _around_hooks(self) -> Iterator[None]:
        for each in self._states:
            each.note_changes(by_events=True)
        yield
        for each in self._states:
            each.note_changes(by_events=False)

    def record(self, source: Source, calls: list[Call], file: InputFile) -> None:
        """Save the batch that has just been finished."""
        if self._obstacle:
            return
        for step in self._course.loop.steps:
            if step.holds_files_open:
                return self._give_up(f"{step.processor.name} writes a file of its own")
        sums = source.events_read, source.sum_of_weights, source.sum_of_squared_weights
        try:
            self._journal.append([source.file.index, sums, source.file.sample, calls])
            if (start := time.perf_counter()) >= self._not_before:
                cost = time.thread_time()
                self._journal.commit(self._checkpoint(file))
                self._not_before = start + (time.thread_time() - cost) / _TIME_SHARE
        except NotPlain as error:
            self._give_up(str(error))

    def restore(self, checkpoint: dict[str, Any]) -> None:
        course, output = self._course, self._course.loop.output
        assert output is not None
        for index, sums, sample, calls in self._journal.records(checkpoint["end"]):
            source = course.sources[index]
            source.events_read, source.sum_of_weights, source.sum_of_squared_weights = sums
            source.file.sample = sample
            output.repeat(calls)
            output.take_calls()
        if checkpoint["batches"]:
            for name, experiment, run, _ in checkpoint["payloads"]:
                self._conditions.payload(name, experiment, run)
            experiment, run, file = checkpoint["run"]
            # What `begin_run` added to the output is among the records.
            with output.muted():
                course.enter_run(experiment, run, course.sources[file["index"]].file_from(file))
            for each, snapshot in zip(self._states, checkpoint["states"], strict=True):
                each.restore(snapshot)
            course.loop.add_totals(checkpoint["totals"])
        course.batches_done = checkpoint["batches"]

    def _checkpoint(self, file: InputFile) -> dict[str, Any]:
        loop = self._course.loop
        assert loop.run is not None
        return {
            "identity": self._identity,
            "obstacle": None,
            "payloads": self._conditions.requests,
            "batches": self._course.batches_done,
            "run": (loop.run.experiment, loop.run.number, Source.described(file)),
            "states": [each.snapshot() for each in self._states],
            "totals": loop.totals(),
        }

    def _give_up(self, obstacle: str) -> None:
        """The last checkpoint still holds. The job itself goes on."""
        self._obstacle = obstacle
        nothing = {"identity": self._identity, "payloads": [], "batches": 0, "end": 0}
        last = self._journal.checkpoint() if self._journal.has_checkpoint else nothing
        self._journal.commit(last | {"obstacle": obstacle})
