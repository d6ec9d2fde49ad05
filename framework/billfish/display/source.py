"""Finds one event in a file, and runs a steering on it alone."""

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Reader
from billfish.io.input_path import InputPath
from billfish.loop.dataflow import check_dataflow
from billfish.loop.event_loop import EventLoop
from billfish.loop.inputs import FileSource
from billfish.loop.job_conditions import check_payloads, open_conditions
from billfish.loop.reporting import job_log
from billfish.steering.job import Job
from billfish.store.batch import Batch
from billfish.store.lazy import Lazy


def find_entry(reader: Reader, entry: int | None, run: int | None, event: int | None) -> int:
    """The entry given, or the one with these numbers; by default the first of the file or run."""
    name, size = reader.file.name, len(reader)
    if entry is not None and (run, event) != (None, None):
        raise BillfishError("choose the event by its entry or by its numbers, but not by both.")
    if not size:
        raise BillfishError(f"{name}: the file holds no events.")
    if entry is not None:
        if not 0 <= entry < size:
            raise BillfishError(f"{name}: no entry {entry}. Its entries are 0 to {size - 1}.")
        return entry
    entries = np.arange(size) if run is None else np.flatnonzero(reader.run == run)
    if not len(entries):
        raise BillfishError(f"{name}: no run {run}. Its runs are {_some(reader.run)}.")
    if event is None:
        return entries.item(0)
    matches = entries[reader.event[entries] == event]
    if not len(matches):
        where = "" if run is None else f" in run {run}"
        raise BillfishError(
            f"{name}: no event has the number {event}{where}. The numbers are "
            f"{_some(reader.event[entries])}. To count from the file's start, give --entry."
        )
    if len(matches) > 1:
        runs = reader.run[matches]
        by_run = f", or a run with --run ({_some(runs)})" if np.ptp(runs) else ""
        raise BillfishError(
            f"{name}: {len(matches)} events have the number {event}. "
            f"Choose one with --entry ({_some(matches)}){by_run}."
        )
    return matches.item(0)


def reconstruct(job: Job, reader: Reader, batch: Batch) -> None:
    """Check the job and run it on a batch of this reader. The job's own files play no part."""
    for step in job.steps:
        if step.processor.generates:
            raise step.keys.place.error(
                f"{step.processor.name} makes events, so it cannot run on one from a file."
            )
    sources = [FileSource(InputPath(reader.file.name), reader, batch.entry, job.settings)]
    with job_log(job):
        check_dataflow(job, sources)
        conditions = open_conditions(job, sources)
        check_payloads(job, sources, conditions)
        loop = EventLoop(job, conditions, output=None)
        loop.begin()
        loop.process_batch(batch, Lazy())
        loop.end()


def _some(numbers: np.ndarray) -> str:
    words = [str(number) for number in np.unique(numbers).tolist()]
    return ", ".join(words if len(words) <= 6 else [*words[:3], "...", words[-1]])
