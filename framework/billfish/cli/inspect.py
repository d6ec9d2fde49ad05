"""`billfish inspect`."""

from typing import Annotated

import typer


def inspect(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An input, or an output of billfish.")
    ],
    steering: Annotated[
        bool, typer.Option("--steering", help="Print only the steering, as YAML that runs again.")
    ] = False,
    max_events: Annotated[
        int, typer.Option("-n", metavar="N", min=0, help="Count objects in the first N events.")
    ] = 10_000,
    columns: Annotated[
        str | None, typer.Option(metavar="MAP", help="Read a table by this column map.")
    ] = None,
    salvage: Annotated[
        bool, typer.Option("--salvage", help="Show what comes before any damage.")
    ] = False,
) -> None:
    """Show what a file holds and, if billfish wrote it, how it was made."""
    from billfish.io.description import describe, recorded_steering
    from billfish.io.options import ReadOptions

    if steering:
        typer.echo(recorded_steering(file).rstrip("\n"))
    else:
        typer.echo(describe(file, max_events, ReadOptions(columns=columns, salvage=salvage)))
