"""`billfish inspect`."""

from pathlib import Path
from typing import Annotated

import typer


def inspect(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="An input, or an output of billfish.", readable=False),
    ],
    steering: Annotated[
        bool, typer.Option("--steering", help="Print only the steering, as YAML that runs again.")
    ] = False,
    max_events: Annotated[
        int, typer.Option("-n", metavar="N", min=0, help="Count objects in the first N events.")
    ] = 10_000,
) -> None:
    """Show what a file holds and, if billfish wrote it, how it was made."""
    from billfish.io.description import describe, recorded_steering

    typer.echo(recorded_steering(file).rstrip("\n") if steering else describe(file, max_events))
