"""`--resume` of a job that was stopped only after it had published its output, or not at all."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from billfish.errors import BillfishError
from billfish.io.formats import provenance_of
from billfish.io.input_path import InputPath, local_path
from billfish.io.output_path import OutputPath
from billfish.loop.job_conditions import open_conditions
from billfish.loop.resume.identity import files_of
from billfish.loop.resume.journal import Journal
from billfish.loop.summary import Summary
from billfish.steering.job import Job
from billfish.steering.nodes import Location

_log = logging.getLogger(__name__)


def completed(
    job: Job,
    setup: Mapping[str, Any],
    paths: Sequence[Location],
    summary_path: Path | None,
    overwrite: bool,
) -> Summary | None:
    """A summary if the output exists and this very job has made it; otherwise None."""
    if job.output is None:
        raise BillfishError("--resume needs the output of the job to go on with. Give -o FILE.")
    try:
        output = InputPath(job.output)
    except BillfishError:
        return None
    cause = difference(job, setup, paths, job.output)
    if cause and overwrite:
        return None
    if cause:
        raise BillfishError(
            f"{output}: the output exists, but {cause}. Give --overwrite to replace it."
        )
    _log.info("%s is complete already.", output)
    if local := local_path(job.output):
        # The kill may have come before the journal was removed.
        path = OutputPath(local, True, (), local.suffix.lower())
        try:
            Journal(path).close(keep=False)
        finally:
            path.discard()
    summary = Summary.of_earlier_job(provenance_of(output), str(output))
    if summary_path is not None and not summary_path.exists():
        summary.save(OutputPath(summary_path, False, (), summary_path.suffix.lower()))
    return summary


def difference(
    job: Job, setup: Mapping[str, Any], paths: Sequence[Location], file: Location
) -> str | None:
    """Why this very job cannot have made the file; None if it has."""
    try:
        stored = provenance_of(file)
    except BillfishError:
        return "this job has not made it"
    if any(stored.get(key) != value for key, value in setup.items()):
        return "other steering, inputs or code have made it"
    if made := local_path(file):
        for path in filter(None, map(local_path, [*paths, *files_of(job)])):
            if path.is_file() and path.stat().st_mtime_ns > made.stat().st_mtime_ns:
                return f"{path} is newer"
    try:
        conditions = open_conditions(job, [], replayed=stored["globaltags"])
        changed = [p for p in stored["payloads"] if not conditions.holds(p["name"], p["checksum"])]
    except BillfishError:
        return "its globaltags cannot be opened"
    return f"the payload {changed[0]['name']} has changed" if changed else None
