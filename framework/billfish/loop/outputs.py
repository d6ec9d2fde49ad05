"""A job's output and summary, from the checks at its start until they are published."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from billfish.conditions.resolver import Conditions
from billfish.errors import BillfishError
from billfish.io.base import Writer
from billfish.io.formats import open_writer
from billfish.io.input_path import local_path
from billfish.io.output_path import CannotWrite, OutputPath
from billfish.loop.course import Course
from billfish.loop.parallel.pool import ClusterFault
from billfish.loop.provenance import processor_files
from billfish.loop.resume.checkpoints import Checkpoints, resumable
from billfish.loop.resume.identity import Identity
from billfish.loop.resume.journal import Journal
from billfish.loop.summary import Summary
from billfish.steering.job import Job
from billfish.steering.nodes import Location

#: After a mistake, less work than this is not worth the files that it would leave behind, s.
_WORTH_KEEPING = 10.0

_log = logging.getLogger(__name__)


class Outputs:
    """Leaving it discards whatever has not been published, however the job ends."""

    def __init__(
        self,
        job: Job,
        summary: Path | None,
        overwrite: bool,
        inputs: Sequence[Location],
        is_leftover: Callable[[Path], bool],
    ) -> None:
        self.writer: Writer | None = None
        self._journal: Journal | None = None
        #: When the journal became this job's. Until then it is an earlier job's, and stays.
        self._started: float | None = None
        self._job, self._summary, self._overwrite, self._inputs = job, summary, overwrite, inputs
        local = [path for each in inputs if (path := local_path(each))]
        self._protected = [*local, *job.files, *processor_files(job)]
        self._remote: Any = None
        self._is_leftover = is_leftover

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as opened:
            if self._summary is not None:
                output = self._job.output and local_path(self._job.output)
                if output and self._summary.resolve() == output.resolve():
                    raise BillfishError(f"{output}: the output and the summary need a name each.")
                self._summary_file().discard()
            if self._job.output is not None:
                self.writer = self._open_writer(self._job.output)
                opened.callback(self.writer.discard)
                self._journal = Journal(self.writer.path)
            opened.pop_all()
        return self

    def checkpoint(self, identity: Identity, conditions: Conditions) -> dict[str, Any] | None:
        """Where an earlier run of this job has got to."""
        return resumable(self._journal, identity, conditions) if self._journal else None

    def start_journal(
        self,
        course: Course,
        identity: Identity,
        conditions: Conditions,
        checkpoint: dict[str, Any] | None,
    ) -> None:
        """After the processors' `begin`: anew, or from the checkpoint."""
        if self._journal is None or (output := course.loop.output) is None:
            return
        output.encoder.load_kernels()
        # What `begin` adds to the output, it adds again when the job is resumed.
        output.take_calls()
        course.checkpoints = Checkpoints(course, self._journal, identity, conditions)
        if checkpoint:
            course.checkpoints.restore(checkpoint)
            _log.info("Resuming after %d events.", sum(s.events_read for s in course.sources))
        else:
            if self._journal.has_checkpoint:
                _log.warning("Starting again; --resume would have used an earlier job's work.")
            self._journal.clear()
        self._started = -math.inf if checkpoint else time.monotonic()

    def publish(self, provenance: Mapping[str, Any]) -> None:
        if self.writer is not None:
            self.writer.close(provenance)
        if self._remote is not None:
            self._remote.publish(self._overwrite)

    def save(self, summary: Summary) -> None:
        if self._summary is not None:
            with contextlib.ExitStack() as stack:
                stack.callback((file := self._summary_file()).discard)
                summary.save(file)

    def __exit__(
        self, kind: type | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if self.writer is None or self._journal is None:
            return
        self.writer.discard()
        keep = error is not None and self._journal.has_checkpoint
        if keep and self._started is not None:
            interrupted = isinstance(error, CannotWrite | ClusterFault) or not isinstance(
                error, Exception
            )
            keep = interrupted or time.monotonic() - self._started > _WORTH_KEEPING
            if keep:
                _log.warning(
                    "The finished work is in %s. The same command with --resume goes on from it.",
                    self._journal.folder,
                )
        self._journal.close(keep)

    def _summary_file(self) -> OutputPath:
        path = self._summary
        assert path is not None
        return OutputPath(path, self._overwrite, self._protected, suffix=path.suffix.lower())

    def _open_writer(self, output: Location) -> Writer:
        job, overwrite = self._job, self._overwrite
        if (local := local_path(output)) is None:
            from billfish.io.remote import RemoteOutput

            if output in self._inputs:
                raise BillfishError(f"{output}: this output is also an input of the job.")
            self._remote = RemoteOutput(str(output))
            self._remote.check(overwrite)
            local, overwrite = self._remote.local, True
        return open_writer(
            local,
            format=job.format,
            tables=job.settings.tables,
            aliases=job.settings.aliases,
            keep=job.settings.keep,
            overwrite=overwrite,
            inputs=self._protected,
            is_leftover=self._is_leftover,
        )
