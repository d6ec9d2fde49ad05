"""A job's course through its batches, in input order, whichever process works on them."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from billfish.loop.event_loop import EventLoop
from billfish.loop.feeds import OpenFeed, Planned
from billfish.loop.garbage import BatchCollector
from billfish.loop.inputs import Source
from billfish.store.batch import InputFile
from billfish.store.lazy import Lazy

if TYPE_CHECKING:
    from billfish.loop.resume.checkpoints import Checkpoints


class Course:
    def __init__(self, loop: EventLoop, sources: Sequence[Source]) -> None:
        self.loop = loop
        self.sources = sources
        self.batches_done = 0
        #: Told how many events each batch held.
        self.advance: Callable[[int], None] = lambda events: None
        self.checkpoints: Checkpoints | None = None
        #: Each is entered while `end_run` and `begin_run` are called.
        self.hook_watchers: list[Callable[[], contextlib.AbstractContextManager[None]]] = []

    def remaining(self) -> Iterator[Planned]:
        plans = itertools.chain.from_iterable(source.plan() for source in self.sources)
        return itertools.islice(plans, self.batches_done, None)

    def process_here(self) -> None:
        """Work through the remaining batches in this process."""
        loop = self.loop
        with BatchCollector() as collector, contextlib.closing(OpenFeed()) as feed:
            for planned in self.remaining():
                if loop.stopped_by:
                    break
                start = time.perf_counter()
                batch = feed.read(planned)
                loop.read_seconds += time.perf_counter() - start
                self.enter_run(batch.experiment, batch.run, batch.file)
                self.finish(planned, loop.process_batch(batch, Lazy()), batch.file)
                del batch
                collector.collect()

    def enter_run(self, experiment: int, number: int, file: InputFile) -> None:
        """Call the hooks, unless the job is in this run already."""
        if not self.loop.is_in_run(experiment, number, file):
            with contextlib.ExitStack() as watching:
                for watcher in self.hook_watchers:
                    watching.enter_context(watcher())
                self.loop.enter_run(experiment, number, file)

    def finish(self, planned: Planned, weights: np.ndarray, file: InputFile) -> None:
        """The next batch has been processed and written."""
        source = self.sources[planned.feed.index]
        source.tally(weights, file)
        if run := self.loop.run:
            run.conditions.warn_of_other_detector(file)
        self.batches_done += 1
        start = time.perf_counter()
        calls = self.loop.output.take_calls() if self.loop.output else []
        if self.checkpoints is not None:
            self.checkpoints.record(source, calls, file)
        self.loop.write_seconds += time.perf_counter() - start
        self.advance(len(weights))
