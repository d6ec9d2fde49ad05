"""Runs a job, from its steering to its summary."""

import contextlib
import itertools
import logging
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from billfish.errors import BillfishError
from billfish.io.base import Writer
from billfish.io.formats import open_writer
from billfish.io.output_path import OutputPath
from billfish.loop.dataflow import check_dataflow
from billfish.loop.event_loop import EventLoop
from billfish.loop.inputs import Source, open_sources
from billfish.loop.job_conditions import check_payloads, open_conditions
from billfish.loop.paths import input_paths
from billfish.loop.provenance import processor_files, record_of_setup, record_of_use
from billfish.loop.reporting import job_log, progress_bar
from billfish.loop.summary import Summary, summarise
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
) -> Summary:
    """Do what `billfish run` does, and return the summary.

    `steering` is a path, a shipped name, a `bf.Steering`, a mapping of steering keys or a list of
    processors. `set` holds overrides, as {"Jets.njets": 6} or ["Jets.njets=6"]. `globaltags` go
    before the steering's own; the other arguments replace the steering keys of the same names.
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
    return run_job(job, None if summary is None else Path(summary), overwrite, progress)


def run_job(job: Job, summary_path: Path | None, overwrite: bool, progress: bool) -> Summary:
    """Leaving `resources` discards whatever has not been published, however the job ends."""
    with job_log(job) as messages, contextlib.ExitStack() as resources:
        paths, lists = input_paths(job)
        writer, summary_file = _open_outputs(job, summary_path, overwrite, paths + lists, resources)
        sources = open_sources(job, paths, resources)
        flows = check_dataflow(job, sources)
        conditions = open_conditions(job, sources)
        check_payloads(job, sources, conditions)
        if writer is None and (job.format == "tables" or not paths):
            _log.warning("Nothing will be saved, since the job has no output. Give -o FILE.")
        record = record_of_setup(job, paths)
        loop = EventLoop(job, conditions, writer, [u for f in flows for u in f.keys.watched])
        loop.begin()
        start = time.perf_counter()
        with progress_bar(sum(source.n_planned for source in sources), progress) as advance:
            loop.process(sources, advance)
        loop.end()
        _warn_of_repeated_randoms(job, sources)
        record |= record_of_use(sources, conditions)
        loop.close(record)
        seconds, output = time.perf_counter() - start, writer and str(job.settings.output)
        summary = summarise(loop, seconds, output=output, messages=messages, **record)
        if summary_file is not None:
            summary.save(summary_file)
    return summary


def _open_outputs(
    job: Job, summary: Path | None, overwrite: bool, inputs: list[Path], stack: contextlib.ExitStack
) -> tuple[Writer | None, OutputPath | None]:
    settings, writer, summary_file = job.settings, None, None
    protected = [*inputs, *job.files, *processor_files(job)]
    if summary is not None:
        if settings.output is not None and summary.resolve() == settings.output.resolve():
            raise BillfishError(f"{summary}: the output and the summary need a name each.")
        summary_file = OutputPath(summary, overwrite, protected, suffix=summary.suffix.lower())
        stack.callback(summary_file.discard)
    if settings.output is not None:
        writer = open_writer(
            settings.output,
            format=job.format,
            tables=settings.tables,
            aliases=settings.aliases,
            keep=settings.keep,
            overwrite=overwrite,
            inputs=protected,
        )
        stack.callback(writer.discard)
    return writer, summary_file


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
