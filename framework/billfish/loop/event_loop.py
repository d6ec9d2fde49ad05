"""The event loop: each batch through the steps, and on to the output."""

import logging
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.io.stopwatch import decoding_seconds
from billfish.loop.keys import KeyUse
from billfish.loop.recorder import Recorder
from billfish.loop.step import Step
from billfish.steering.job import Condition, Job
from billfish.store.batch import Batch, InputFile
from billfish.store.lazy import Lazy
from billfish.store.selection import EventSelection
from billfish.variables.expression import Expression

if TYPE_CHECKING:
    from billfish.conditions.resolver import Conditions
    from billfish.conditions.run import Run

_log = logging.getLogger(__name__)


class EventLoop:
    """Call `begin`, `process_batch` for each batch, and `end`."""

    def __init__(
        self,
        job: Job,
        conditions: "Conditions",
        output: Recorder | None,
        watched_keys: Iterable[KeyUse] = (),
    ) -> None:
        configured, aliases = job.steps, job.settings.aliases
        self._settings = job.settings
        self.watched_keys = list(dict.fromkeys(watched_keys))
        self._seen_keys: set[int] = set()
        self.steps = [Step(each.processor) for each in configured]
        self.events_written = 0
        self.read_seconds = 0.0
        self.write_seconds = 0.0
        #: The processor that ended the job early, if one did.
        self.stopped_by: str | None = None
        self._guards = [each.conditions for each in configured]
        self._cuts = {c: Expression(c.text, aliases) for guards in self._guards for c in guards}
        self._conditions = conditions
        self.output = output
        self.run: Run | None = None

    def begin(self) -> None:
        for step in self.steps:
            step.processor.join_job(self._settings.seed, self.output)
            step.begin()

    def process_batch(self, batch: Batch, return_values: Lazy[np.ndarray]) -> np.ndarray:
        """Run every step, write what is left, and return the weights of the events read."""
        if not self.is_in_run(batch.experiment, batch.run, batch.file):
            self.enter_run(batch.experiment, batch.run, batch.file)
        read = batch.active.copy()
        holds: dict[Condition, np.ndarray] = {}
        skipped = []
        for step, guards in zip(self.steps, self._guards, strict=True):
            before, end = batch.active.copy(), (batch.stops_job, batch.end)
            chosen = before
            for guard in guards:
                if guard not in holds:
                    holds[guard] = self._cuts[guard].passes(batch, None, return_values)
                chosen = chosen & holds[guard]
            decoded = decoding_seconds()
            step.run(batch, chosen, return_values)
            step.seconds -= self._book_reading_since(decoded)
            skipped.append(before & ~batch.active)
            if (batch.stops_job, batch.end) != end:
                self._note_stop(step, int(read[batch.end :].sum()))
        for step, events in zip(self.steps, skipped, strict=True):
            step.skipped += int(events[: batch.end].sum())
        self._seen_keys |= {index for index, use in self._unseen_keys() if use.is_in(batch)}
        self._write(batch, return_values)
        return batch.weight[: batch.end][read[: batch.end]]

    def end(self) -> None:
        """Processors end in the order in which they run."""
        for _, use in self._unseen_keys() if self.run else ():
            _log.warning("%s", use.never_seen())
        self._leave_run()
        for step in self.steps:
            step.call("end")
        self._conditions.warn_of_unused()

    def totals(self) -> dict[str, Any]:
        """All that it has counted, as plain data."""
        return {
            "sums": [self.events_written, self.read_seconds, self.write_seconds],
            "steps": [[step.seconds, step.events, step.skipped] for step in self.steps],
            "seen_keys": set(self._seen_keys),
            "stopped_by": self.stopped_by,
        }

    def clear_totals(self) -> None:
        self.events_written, self.read_seconds, self.write_seconds = 0, 0.0, 0.0
        self.stopped_by = None
        for step in self.steps:
            step.seconds, step.events, step.skipped = 0.0, 0, 0

    def add_totals(self, totals: Mapping[str, Any]) -> None:
        """Count what another loop of the same job has done."""
        written, read_seconds, write_seconds = totals["sums"]
        self.events_written += written
        self.read_seconds += read_seconds
        self.write_seconds += write_seconds
        for step, (seconds, events, skipped) in zip(self.steps, totals["steps"], strict=True):
            step.seconds += seconds
            step.events += events
            step.skipped += skipped
        self._seen_keys |= totals["seen_keys"]
        self.stopped_by = totals["stopped_by"]

    def is_in_run(self, experiment: int, number: int, file: InputFile) -> bool:
        if (run := self.run) is None:
            return False
        here = run.experiment, run.number, run.file.index, run.file.stretch
        return here == (experiment, number, file.index, file.stretch)

    def enter_run(self, experiment: int, number: int, file: InputFile) -> None:
        self._leave_run()
        self.run = self._conditions.run(experiment, number, file)
        self._call_run_hook("begin_run")

    def _unseen_keys(self) -> list[tuple[int, KeyUse]]:
        return [each for each in enumerate(self.watched_keys) if each[0] not in self._seen_keys]

    def _book_reading_since(self, decoded: float) -> float:
        seconds = decoding_seconds() - decoded
        self.read_seconds += seconds
        return seconds

    def _note_stop(self, step: Step, later_events: int) -> None:
        self.stopped_by = step.processor.name
        _log.info("%s ends the job.", self.stopped_by)
        if later_events and step is not self.steps[0]:
            _log.warning(
                "The processors before %s had already seen up to %d later events, which their own "
                "counts, histograms and ntuples include. Put it first, or give --batch-size 1.",
                self.stopped_by,
                later_events,
            )

    def _leave_run(self) -> None:
        if self.run is not None:
            self._call_run_hook("end_run")
            self.run = None

    def _call_run_hook(self, hook: str) -> None:
        for step in self.steps:
            start = time.perf_counter()
            step.call(hook, self.run)
            step.seconds += time.perf_counter() - start

    def _write(self, batch: Batch, return_values: Mapping[str, np.ndarray]) -> None:
        if self.output is None:
            return
        start, decoded = time.perf_counter(), decoding_seconds()
        kept = np.flatnonzero(batch.active)
        if len(kept) < len(batch):
            batch = EventSelection(batch, kept).batch
            return_values = Lazy(
                {n: partial(_taken, return_values, n, kept) for n in return_values}
            )
        # A batch with nothing left still tells the writer what columns there are.
        self.output.write(batch, return_values)
        self.events_written += len(kept)
        self.write_seconds += time.perf_counter() - start - self._book_reading_since(decoded)


def _taken(arrays: Mapping[str, np.ndarray], name: str, positions: np.ndarray) -> np.ndarray:
    return arrays[name][positions]
