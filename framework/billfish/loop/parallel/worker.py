"""A worker's share of a job: it reads and processes batches, and sends back their effects."""

import contextlib
import dataclasses
import logging
import pickle
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, cast

import cloudpickle

from billfish.conditions.run import Payload, Run
from billfish.loop.blame import describe
from billfish.loop.event_loop import EventLoop
from billfish.loop.feeds import OpenFeed, Planned
from billfish.loop.inputs import Source
from billfish.loop.parallel.changes import Unshareable, WorkersCopy
from billfish.loop.parallel.messages import Outcome, Processed, Task
from billfish.loop.parallel.shipping import unpacked
from billfish.loop.recorder import Recorder
from billfish.loop.reporting import log_levels
from billfish.store.batch import InputFile
from billfish.store.lazy import Lazy
from billfish.variables.named import replace_variable


class Worker:
    """It begins the job with its first task."""

    def __init__(self, setup: bytes, collect_garbage: Callable[[], None]) -> None:
        self._setup = setup
        self._collect_garbage = collect_garbage
        self._share: _Share | None = None

    def work(self, task: Task, only_begin: bool = False) -> bytes:
        """The task's `Outcome`, pickled, since it may hold objects of the job's own classes."""
        outcome, start = Outcome(), time.perf_counter()
        try:
            with _captured_log() as log:
                self._share = self._share or _Share(self._setup)
                if only_begin:
                    self._share.load_kernels(task)
                for processed in () if only_begin else self._share.process(task, log):
                    outcome.processed.append(processed)
                    self._collect_garbage()
        except _PayloadNeeded as needed:
            outcome.needs_payload = needed.args[0]
        except Unshareable as error:
            outcome.obstacle = str(error)
            if isinstance(cause := error.__cause__, Exception):
                cause.add_note(f"{error}, which may be why it fails in a worker.")
                outcome.error = _sendable(cause), describe(cause)
        except Exception as error:
            outcome.error = _sendable(error), describe(error)
        outcome.seconds = time.perf_counter() - start
        return bytes(cloudpickle.dumps(outcome))


class _Share:
    def __init__(self, packed: bytes) -> None:
        setup = unpacked(packed)
        self._job, self._variables = setup.job, setup.variables
        self._define_variables()
        self._conditions = _SentConditions(setup.payloads)
        output = Recorder(setup.encoder) if setup.encoder else None
        self._loop = EventLoop(setup.job, cast(Any, self._conditions), output, setup.watched_keys)
        self._feed = OpenFeed()
        self._loop.begin()
        self._copies = [WorkersCopy(step.processor) for step in self._loop.steps]

    def load_kernels(self, task: Task) -> None:
        if self._loop.output is not None:
            self._loop.output.encoder.load_kernels()
        for planned in task.batches:
            if planned.feed.path is not None:
                self._feed.reader(planned.feed).load_kernels()

    def process(self, task: Task, log: list[logging.LogRecord]) -> Iterator[Processed]:
        self._conditions.sent = task.payloads
        self._define_variables()
        with log_levels(self._job):
            for planned in task.batches:
                try:
                    processed = self._process(planned, log)
                except BaseException:
                    # The next batch starts from `begin_run` again, whatever this one has left.
                    self._loop.run = None
                    raise
                yield processed
                if processed.totals["stopped_by"]:
                    return

    def _process(self, planned: Planned, log: list[logging.LogRecord]) -> Processed:
        loop, start = self._loop, time.perf_counter()
        batch = self._feed.read(planned)
        read_seconds = time.perf_counter() - start
        if not loop.is_in_run(batch.experiment, batch.run, batch.file):
            # Only the main process has all of a run, so only it calls `end_run`.
            loop.run = None
            loop.enter_run(batch.experiment, batch.run, batch.file)
            for each in self._copies:
                each.hooks_have_run()
        # The main process calls the hooks too, and what they do counts there.
        self._take_calls()
        log.clear()
        self._conditions.asked.clear()
        loop.clear_totals()
        loop.read_seconds = read_seconds
        try:
            weights = loop.process_batch(batch, Lazy())
        except Exception as error:
            self._blame_state(error)
            raise
        return Processed(
            Source.described(batch.file),
            weights,
            self._take_calls(),
            loop.totals(),
            [each.take_changes() for each in self._copies],
            list(self._conditions.asked),
            list(log),
        )

    def _blame_state(self, error: Exception) -> None:
        """It may come of partial state, as when a processor divides by a total that is 0 here."""
        try:
            for each in self._copies:
                each.take_changes()
        except Unshareable as obstacle:
            raise obstacle from error

    def _define_variables(self) -> None:
        for variable in self._variables:
            replace_variable(*variable)

    def _take_calls(self) -> list[Any]:
        return self._loop.output.take_calls() if self._loop.output else []


class _PayloadNeeded(BaseException):
    """Not an Exception, so that no processor catches it."""


class _SentConditions:
    """Serves the payloads that the main process has resolved. A worker opens no database."""

    def __init__(self, data: dict[str, bytes]) -> None:
        self._data = data
        self.sent: dict[tuple[int, int], dict[str, Payload | None]] = {}
        self.asked: dict[str, None] = {}

    def run(self, experiment: int, number: int, file: InputFile) -> Run:
        return Run(experiment, number, file, cast(Any, self))

    def covers(self, name: str, experiment: int, run: int) -> bool:
        return name in self.sent[experiment, run]

    def payload(self, name: str, experiment: int, run: int) -> Payload:
        if (payload := self.sent[experiment, run].get(name)) is None:
            raise _PayloadNeeded(name)
        self.asked[name] = None
        return dataclasses.replace(payload, data=self._data.get(payload.checksum, payload.data))


class _ThreadLog(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.records: list[logging.LogRecord] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            as_text = {"msg": self.format(record), "args": None, "exc_info": None, "exc_text": None}
            self.records.append(logging.makeLogRecord(vars(record) | as_text))


@contextlib.contextmanager
def _captured_log() -> Iterator[list[logging.LogRecord]]:
    logger, handler = logging.getLogger("billfish"), _ThreadLog()
    logger.addHandler(handler)
    try:
        yield handler.records
    finally:
        logger.removeHandler(handler)


def _sendable(error: Exception) -> Exception:
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        stand_in = RuntimeError(f"{type(error).__name__}: {error}")
        vars(stand_in).update({k: v for k, v in vars(error).items() if k.startswith("_")})
        return stand_in
    return error
