"""`billfish run`."""

from pathlib import Path
from typing import Annotated

import typer

from billfish.cli.options import (
    GlobaltagOption,
    InputOption,
    MoreInputs,
    SetOption,
    SteeringArgument,
    all_inputs,
)


def _count(*flags: str, help: str, least: int = 0) -> typer.models.OptionInfo:
    return typer.Option(*flags, metavar="N", min=least, help=help)


def run(
    steering: SteeringArgument,
    more_inputs: MoreInputs = None,
    input: InputOption = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = None,
    max_events: Annotated[int | None, _count("-n", help="Stop after N events.")] = None,
    skip: Annotated[int | None, _count("--skip", help="Pass over N events first.")] = None,
    workers: Annotated[int, _count("-j", help="Work in N processes.", least=1)] = 1,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
    ] = None,
    batch_size: Annotated[
        int | None, _count("--batch-size", help="Most events in a batch.", least=1)
    ] = None,
    seed: Annotated[int | None, _count("--seed", help="The job's random seed.")] = None,
    globaltag: GlobaltagOption = None,
    overrides: SetOption = None,
    summary: Annotated[
        Path | None, typer.Option(metavar="FILE.json", help="Also write the summary as JSON.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing output or summary.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from where this job was interrupted.")
    ] = False,
    skip_bad_files: Annotated[
        bool, typer.Option("--skip-bad-files", help="Leave out damaged inputs, and list them.")
    ] = False,
    salvage: Annotated[
        bool, typer.Option("--salvage", help="Read a damaged input up to its last good event.")
    ] = False,
) -> None:
    """Run a steering file."""
    from billfish.loop.run import run_job
    from billfish.steering.job import load_job

    options = {
        "input": all_inputs(input, more_inputs),
        "output": output,
        "max_events": max_events,
        "skip_events": skip,
        "batch_size": batch_size,
        "seed": seed,
        "globaltags": globaltag,
        "skip_bad_inputs": skip_bad_files or None,
        "salvage": salvage or None,
    }
    job = load_job(steering, overrides or (), options)
    print(
        run_job(job, summary, overwrite, True, workers=workers, scheduler=scheduler, resume=resume)
    )
