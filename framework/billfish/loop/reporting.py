"""What a running job shows: its log and its progress bar, both on standard error."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator

from billfish.processor import logger_of
from billfish.steering.job import Job

_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warning": logging.WARNING,
    "error": logging.ERROR,
    "silent": logging.CRITICAL + 1,
}


class _JobLog(logging.Handler):
    """Counts warnings and errors, and prints unless the program has set up logging itself."""

    def __init__(self) -> None:
        super().__init__()
        self.counts = {"warnings": 0, "errors": 0}
        self._prints = not logging.getLogger("billfish").hasHandlers()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            self.counts["warnings" if record.levelno < logging.ERROR else "errors"] += 1
        if self._prints:
            own = record.name.removeprefix("billfish.processors.")
            source = "" if own == record.name else f"{own}: "
            # sys.stderr is looked up each time, since the progress bar stands in for it.
            print(f"[{record.levelname}] {source}{self.format(record)}", file=sys.stderr)


@contextlib.contextmanager
def job_log(job: Job) -> Iterator[dict[str, int]]:
    """Apply the job's log levels for a while. Yields the running count of warnings and errors."""
    root, handler = logging.getLogger("billfish"), _JobLog()
    root.addHandler(handler)
    try:
        with log_levels(job):
            yield handler.counts
    finally:
        root.removeHandler(handler)


@contextlib.contextmanager
def log_levels(job: Job) -> Iterator[None]:
    levels = {logging.getLogger("billfish"): job.settings.log_level} | {
        logger_of(step.processor.name): step.log_level for step in job.steps if step.log_level
    }
    before = {logger: logger.level for logger in levels}
    for logger, level in levels.items():
        logger.setLevel(_LEVELS[level])
    try:
        yield
    finally:
        for logger, number in before.items():
            logger.setLevel(number)


@contextlib.contextmanager
def progress_bar(total: int, wanted: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the number of further events done. Only terminals get a bar."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda events: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        "events",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda events: bar.advance(task, events)
