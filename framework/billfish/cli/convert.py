"""`billfish convert`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from billfish.errors import BillfishError


def _repeated(name: str, metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(name, metavar=metavar, help=help)


def convert(
    jobs: Annotated[
        list[Path],
        typer.Argument(metavar="JOB.xml...", help="Marlin steering; several are joined in order."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The YAML file; else standard output.")
    ] = None,
    constants: Annotated[
        list[str] | None, _repeated("--constant", "NAME=VALUE", "Override a constant.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        _repeated("--set", "Name.Key=VALUE", "Override a Marlin parameter, or global.Key."),
    ] = None,
    renames: Annotated[
        list[str] | None, _repeated("--rename", "OLD=NEW", "Give a collection another name.")
    ] = None,
    tagger: Annotated[
        str, typer.Option(metavar="deep|bdt|nets", help="What stands for LCFIPlus's tagger.")
    ] = "deep",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
) -> None:
    """Turn Marlin XML into a steering file, and list what could not be mapped."""
    from billfish.steering.marlin import conversion

    given = [*(f"constant.{each}" for each in constants or ()), *(overrides or ())]
    result = conversion.convert(jobs, given, dict(map(_old_and_new, renames or ())), tagger)
    if output is None:
        print(result.text, end="")
    else:
        _save(result.text, output, overwrite)
    for line in result.notes.lines():
        print(line, file=sys.stderr)
    if output is not None:
        print(f"Wrote {output}.", file=sys.stderr)


def _old_and_new(rename: str) -> tuple[str, str]:
    old, _, new = rename.partition("=")
    if not (old and new):
        raise BillfishError(f"--rename takes OLD=NEW, not {rename!r}.")
    return old, new


def _save(text: str, output: Path, overwrite: bool) -> None:
    if output.suffix.lower() == ".xml":
        raise BillfishError(f"{output}: the result is YAML, and never replaces an XML file.")
    try:
        with output.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise BillfishError(f"{output}: exists. Give --overwrite to replace it.") from None
    except OSError as error:
        raise BillfishError(f"{output}: cannot be written: {error.strerror}.") from None
