"""`billfish display`."""

from pathlib import Path
from typing import Annotated

import typer

from billfish.cli.options import GlobaltagOption, SetOption


def _option(flag: str, metavar: str, help: str) -> typer.models.OptionInfo:
    return typer.Option(flag, metavar=metavar, help=help)


def display(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="Events, in any input format.", readable=False)
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="A .png, .pdf or .svg file.")
    ] = "event.png",
    event: Annotated[int | None, _option("--event", "N", "The event with this number.")] = None,
    run: Annotated[int | None, _option("--run", "N", "Look in this run only.")] = None,
    entry: Annotated[
        int | None, _option("--entry", "N", "The event at this place in the file, from 0.")
    ] = None,
    steering: Annotated[
        str | None,
        _option("--steering", "STEERING", "Find vertices with this, not with find-vertices."),
    ] = None,
    overrides: SetOption = None,
    globaltag: GlobaltagOption = None,
    vertices: Annotated[
        list[str] | None,
        _option("--vertices", "NAME", "Draw this vertex collection. Repeat it for more."),
    ] = None,
    compare: Annotated[
        list[str] | None,
        _option("--compare", "NAME", "Lay this vertex collection of the file over the others."),
    ] = None,
    jets: Annotated[str | None, _option("--jets", "NAME", "The jet collection to draw.")] = None,
    jet: Annotated[int | None, _option("--jet", "N", "Show this jet alone, from 0.")] = None,
    half_width: Annotated[
        float | None, _option("--range", "MM", "Show so far to each side of the collision point.")
    ] = None,
    sigmas: Annotated[float, _option("--sigmas", "X", "The size of the error ellipses.")] = 3.0,
    magnify: Annotated[
        float | None, _option("--magnify", "X", "Magnify ellipses so; by default, until visible.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing picture.")
    ] = False,
) -> None:
    """Draw an event's tracks, vertices and truth."""
    from billfish.display import draw_event

    figure = draw_event(
        file,
        output,
        entry=entry,
        run=run,
        event=event,
        steering=steering,
        set=overrides or (),
        globaltags=globaltag or (),
        vertices=vertices or (),
        compare=compare or (),
        jets=jets,
        jet=jet,
        range=half_width,
        sigmas=sigmas,
        magnify=magnify,
        overwrite=overwrite,
    )
    print(f"Wrote {output}: {figure.get_suptitle()}")
