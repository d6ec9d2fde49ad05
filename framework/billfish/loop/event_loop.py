"""The event loop: batches from the sources, through the steps, to the writer."""

import contextlib
import logging
import time
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.io.base import Writer
from billfish.loop.garbage import BatchCollector
from billfish.loop.inputs import Source
from billfish.loop.keys import KeyUse
from billfish.loop.step import Step
from billfish.steering.job import Condition, Job
from billfish.store.batch import Batch
from billfish.store.lazy import Lazy
from billfish.store.selection import EventSelection
from billfish.variables.expression import Expression

if TYPE_CHECKING:
    from billfish.conditions.resolver import Conditions
    from billfish.conditions.run import Run

_log = logging.getLogger(__name__)


class EventLoop:
    """Call `begin`, `process`, `end` and `close`, in this order."""

    def __init__(
        self,
        job: Job,
        conditions: "Conditions",
        writer: Writer | None,
        watched_keys: Iterable[KeyUse] = (),
    ) -> None:
        configured, aliases = job.steps, job.settings.aliases
        self._settings = job.settings
        self._unseen_keys = dict.fromkeys(watched_keys)
        self.steps = [Step(each.processor) for each in configured]
        self.events_written = 0
        self.read_seconds = 0.0
        self.write_seconds = 0.0
        #: The processor that ended the job early, if one did.
        self.stopped_by: str | None = None
        self._guards = [each.conditions for each in configured]
        self._cuts = {c: Expression(c.text, aliases) for guards in self._guards for c in guards}
        self._conditions = conditions
        self._writer = writer
        self._run: Run | None = None

    def begin(self) -> None:
        for step in self.steps:
            step.processor.join_job(self._settings.seed, self._writer)
            step.call("begin")

    def process(self, sources: Iterable[Source], advance: Callable[[int], None]) -> None:
        """`advance` is told how many events each batch held."""
        with BatchCollector() as collector:
            for source in sources:
                with contextlib.closing(source.batches()) as batches:
                    while not self.stopped_by:
                        start = time.perf_counter()
                        batch = next(batches, None)
                        self.read_seconds += time.perf_counter() - start
                        if batch is None:
                            break
                        weights = self.process_batch(batch, Lazy())
                        source.tally(weights)
                        advance(len(weights))
                        del batch
                        collector.collect()

    def process_batch(self, batch: Batch, return_values: Lazy[np.ndarray]) -> np.ndarray:
        """Run every step, write what is left, and return the weights of the events read."""
        self._enter_run(batch)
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
            step.run(batch, chosen, return_values)
            skipped.append(before & ~batch.active)
            if (batch.stops_job, batch.end) != end:
                self._note_stop(step, int(read[batch.end :].sum()))
        for step, events in zip(self.steps, skipped, strict=True):
            step.skipped += int(events[: batch.end].sum())
        self._unseen_keys = {use: None for use in self._unseen_keys if not use.is_in(batch)}
        self._write(batch, return_values)
        return batch.weight[: batch.end][read[: batch.end]]

    def end(self) -> None:
        """Processors end in the order in which they run."""
        for use in self._unseen_keys if self._run else ():
            _log.warning("%s", use.never_seen())
        self._leave_run()
        for step in self.steps:
            step.call("end")
        self._conditions.warn_of_unused()

    def close(self, provenance: Mapping[str, Any]) -> None:
        """Publish the output."""
        if self._writer is not None:
            start = time.perf_counter()
            self._writer.close(provenance)
            self.write_seconds += time.perf_counter() - start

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

    def _enter_run(self, batch: Batch) -> None:
        run = self._run
        same = run and (run.experiment, run.number) == (batch.experiment, batch.run)
        if not (run and same and run.file is batch.file):
            self._leave_run()
            self._run = self._conditions.run(batch.experiment, batch.run, batch.file)
            self._call_run_hook("begin_run")

    def _leave_run(self) -> None:
        if self._run is not None:
            self._call_run_hook("end_run")
            self._run = None

    def _call_run_hook(self, hook: str) -> None:
        for step in self.steps:
            start = time.perf_counter()
            step.call(hook, self._run)
            step.seconds += time.perf_counter() - start

    def _write(self, batch: Batch, return_values: Mapping[str, np.ndarray]) -> None:
        if self._writer is None:
            return
        start = time.perf_counter()
        kept = np.flatnonzero(batch.active)
        if len(kept) < len(batch):
            batch = EventSelection(batch, kept).batch
            return_values = Lazy(
                {n: partial(_taken, return_values, n, kept) for n in return_values}
            )
        # A batch with nothing left still tells the writer what columns there are.
        self._writer.write(batch, return_values)
        self.events_written += len(kept)
        self.write_seconds += time.perf_counter() - start


def _taken(arrays: Mapping[str, np.ndarray], name: str, positions: np.ndarray) -> np.ndarray:
    return arrays[name][positions]
