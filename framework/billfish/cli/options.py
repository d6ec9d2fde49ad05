"""The arguments that `run` and `check` share."""

from typing import Annotated

import typer

from billfish.errors import BillfishError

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
MoreInputs = Annotated[list[str] | None, typer.Argument(hidden=True, metavar="FILE")]


def all_inputs(inputs: list[str] | None, more: list[str] | None) -> list[str] | None:
    """A shell turns `-i *.slcio` into one option and further bare arguments."""
    if more and len(inputs or ()) != 1:
        raise BillfishError(
            f"unexpected argument {more[0]!r}. Give each input its own -i, "
            "and put quotes around a pattern."
        )
    return [*inputs, *(more or ())] if inputs else None
