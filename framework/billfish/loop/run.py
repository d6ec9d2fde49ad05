"""Runs a job, from its steering to its summary."""

import contextlib
import itertools
import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from billfish.loop.course import Course
from billfish.loop.dataflow import check_dataflow
from billfish.loop.event_loop import EventLoop
from billfish.loop.inputs import Source
from billfish.loop.job_conditions import check_payloads, open_conditions
from billfish.loop.outputs import Outputs
from billfish.loop.parallel.dispatch import Dispatch
from billfish.loop.parallel.pool import open_pool
from billfish.loop.paths import input_paths
from billfish.loop.provenance import record_of_setup, record_of_use
from billfish.loop.recorder import Recorder
from billfish.loop.replay import with_replay_note
from billfish.loop.reporting import job_log, progress_bar
from billfish.loop.resume.completed import completed, difference
from billfish.loop.resume.identity import identity_of
from billfish.loop.summary import Summary, summarise
from billfish.loop.survey import open_sources
from billfish.steering.job import Job, SteeringLike, load_job

PathLike = str | os.PathLike[str]

_log = logging.getLogger(__name__)


def run(
    steering: SteeringLike,
    input: PathLike | Iterable[PathLike] | None = None,
    output: PathLike | None = None,
    *,
    max_events: int | None = None,
    skip_events: int | None = None,
    batch_size: int | None = None,
    seed: int | None = None,
    globaltags: str | Sequence[str] = (),
    set: Mapping[str, Any] | Iterable[str] = (),
    summary: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = True,
    workers: int = 1,
    scheduler: Any = None,
    resume: bool = False,
) -> Summary:
    """Do what `billfish run` does, and return the summary.

    `steering` is a path, a shipped name, a `bf.Steering`, a mapping of steering keys or a list of
    processors. `set` holds overrides, as {"Jets.njets": 6} or ["Jets.njets=6"]. `globaltags` go
    before the steering's own; the other arguments replace the steering keys of the same names.
    `workers` is `-j`, and `scheduler` is a Dask scheduler's address or a `distributed.Client`.
    """
    if input is not None and not isinstance(input, str | os.PathLike):
        input = list(input)
    options = {
        "input": input,
        "output": output,
        "max_events": max_events,
        "skip_events": skip_events,
        "batch_size": batch_size,
        "seed": seed,
        "globaltags": [globaltags] if isinstance(globaltags, str) else list(globaltags),
    }
    job = load_job(steering, set, options, "bf.run")
    summary_path = None if summary is None else Path(summary)
    return run_job(
        job, summary_path, overwrite, progress, workers=workers, scheduler=scheduler, resume=resume
    )


def run_job(
    job: Job,
    summary_path: Path | None,
    overwrite: bool,
    progress: bool,
    *,
    workers: int = 1,
    scheduler: Any = None,
    resume: bool = False,
) -> Summary:
    with job_log(job) as messages, contextlib.ExitStack() as resources:
        paths, lists = input_paths(job)
        record = record_of_setup(job, paths)
        if resume and (done := completed(job, record, paths, summary_path, overwrite)):
            return done

        def is_leftover(file: Path) -> bool:
            """The files beside an output are published first, and a kill may come in between."""
            return resume and not difference(job, record, paths, file)

        outputs = Outputs(job, summary_path, overwrite, [*paths, *lists], is_leftover)
        resources.enter_context(outputs)
        pool = open_pool(workers, scheduler, resources)
        sources = open_sources(job, paths, resources, outputs.writer)
        watched = [use for flow in check_dataflow(job, sources) for use in flow.keys.watched]
        conditions = open_conditions(job, sources)
        check_payloads(job, sources, conditions)
        writer = outputs.writer
        if writer is None and (job.format == "tables" or not paths):
            _log.warning("Nothing will be saved, since the job has no output. Give -o FILE.")
        output = Recorder(writer.encoder, writer) if writer else None
        loop = EventLoop(job, conditions, output, watched)
        course = Course(loop, sources)
        dispatch = Dispatch(pool, job, course, conditions) if pool else None
        identity = identity_of(job, record, sources, conditions) if writer else {}
        checkpoint = outputs.checkpoint(identity, conditions) if resume else None
        loop.begin()
        if dispatch:
            dispatch.have_begun()
        outputs.start_journal(course, identity, conditions, checkpoint)
        events_resumed = sum(source.events_read for source in sources)
        if dispatch:
            dispatch.start()
        start = time.perf_counter()
        total = sum(source.n_planned for source in sources) - events_resumed
        with progress_bar(total, progress) as course.advance, with_replay_note(job, sources):
            if dispatch:
                dispatch.process()
            course.process_here()
        loop.end()
        _warn_of_repeated_randoms(job, sources)
        record |= record_of_use(sources, conditions)
        closing = time.perf_counter()
        outputs.publish(record)
        loop.write_seconds += time.perf_counter() - closing
        more = {"output": writer and str(job.output), "events_resumed": events_resumed}
        summary = summarise(loop, time.perf_counter() - start, messages=messages, **more, **record)
        outputs.save(summary)
    return summary


def _warn_of_repeated_randoms(job: Job, sources: Sequence[Source]) -> None:
    names = [step.processor.name for step in job.steps if step.processor.draws_random_numbers]
    spans = sorted((run, span) for source in sources for run, span in source.runs.items())
    overlap = any(a[0] == b[0] and b[1][0] <= a[1][1] for a, b in itertools.pairwise(spans))
    if names and (overlap or any(source.repeats_numbers for source in sources)):
        _log.warning(
            "The inputs' event numbers overlap within a run. Events with the same numbers "
            "got the same random numbers in %s.",
            ", ".join(names),
        )
