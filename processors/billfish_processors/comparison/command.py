"""`billfish compare`."""

import os
from typing import Annotated

import typer

from billfish.cli.options import SetOption


def compare(
    cards: Annotated[
        list[str],
        typer.Argument(metavar="CARD...", help="Shipped or local. The first is the reference."),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PAGE", help="An .html file, or a folder.")
    ] = "comparison",
    prefix: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="Globaltags are TEXT-CARD. By default the output's name."
        ),
    ] = None,
    train_events: Annotated[
        int, typer.Option(metavar="N", min=1, help="Events that the nets learn from.")
    ] = 50_000,
    test_events: Annotated[
        int, typer.Option(metavar="N", min=1, help="Other events, on which they are judged.")
    ] = 40_000,
    trainings: Annotated[
        int, typer.Option(metavar="N", min=2, max=100, help="Seeds to train each card's nets with.")
    ] = 3,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=10**6, help="Fixes the events and trainings.")
    ] = 1,
    overrides: SetOption = None,
    workers: Annotated[
        int, typer.Option("-j", metavar="N", min=1, help="Processes that work side by side.")
    ] = min(os.cpu_count() or 1, 4),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing report.")
    ] = False,
) -> None:
    """Compare the flavour tagging of detector cards, with nets trained for each."""
    from billfish.report.content import printable
    from billfish_processors.comparison.study import compare_cards

    lines = compare_cards(
        cards,
        output,
        prefix=prefix,
        train_events=train_events,
        test_events=test_events,
        trainings=trainings,
        seed=seed,
        set=overrides or (),
        workers=workers,
        overwrite=overwrite,
    )
    print("\n".join(map(printable, lines)))
