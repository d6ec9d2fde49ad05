"""The arguments that `run` and `check` share."""

from typing import Annotated

import typer

SteeringArgument = Annotated[
    str, typer.Argument(metavar="STEERING", help="A steering file, or the name of a shipped one.")
]
InputOption = Annotated[
    list[str] | None,
    typer.Option(
        "--input",
        "-i",
        metavar="FILE",
        help="A file, a quoted glob pattern, or a .txt list of these. Repeat it for more.",
    ),
]
GlobaltagOption = Annotated[
    list[str] | None,
    typer.Option("--globaltag", metavar="TAG", help="A globaltag that outranks the steering's."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="Name.parameter=VALUE",
        help="Override a parameter, a top-level key, or constants.name.",
    ),
]
