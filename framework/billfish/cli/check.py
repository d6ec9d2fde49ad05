"""`billfish check`."""

import contextlib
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


def check(
    steering: SteeringArgument,
    more_inputs: MoreInputs = None,
    input: InputOption = None,
    globaltag: GlobaltagOption = None,
    overrides: SetOption = None,
    dot: Annotated[
        bool, typer.Option("--dot", help="Print the data flow as a Graphviz graph.")
    ] = False,
    resolved: Annotated[
        bool,
        typer.Option("--resolved", help="Print the steering with everything filled in, as YAML."),
    ] = False,
) -> None:
    """Validate a steering file and draw its data flow.

    It opens no event file, unless -i names some to check the collections and runs against.
    """
    import yaml

    from billfish.loop import drawing
    from billfish.loop.dataflow import check_dataflow
    from billfish.loop.job_conditions import check_payloads, open_conditions
    from billfish.loop.reporting import job_log
    from billfish.loop.survey import sources_to_check
    from billfish.steering.job import load_job

    job = load_job(
        steering,
        overrides or (),
        {"input": all_inputs(input, more_inputs), "globaltags": globaltag},
    )
    with job_log(job), contextlib.ExitStack() as resources:
        sources = sources_to_check(job, bool(input), resources)
        flow = check_dataflow(job, sources)[0]
        check_payloads(job, sources, open_conditions(job, sources))
    if resolved:
        print(yaml.safe_dump(job.resolved(), sort_keys=False, allow_unicode=True), end="")
    elif dot:
        print(drawing.as_dot(job, flow))
    else:
        print(f"{drawing.as_text(job, flow)}\n\n{steering} is valid.")
