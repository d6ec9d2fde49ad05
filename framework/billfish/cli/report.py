"""`billfish report`."""

from typing import Annotated

import typer


def report(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE...", help="Outputs of tagging jobs. Several are overlaid."),
    ],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="PAGE", help="An .html file, or a folder.")
    ] = "report.html",
    label: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Each sample's name, in order.")
    ] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Take all files as one sample.")] = False,
    tag: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=TARGET", help="A tag of your own, for b, c, bc, s or g."),
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The table to report on. Found in the first file."),
    ] = None,
    category: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Split by this, not by vertex category.")
    ] = None,
    max_cos_theta: Annotated[
        float | None, typer.Option(metavar="X", help="Use only jets with a smaller |cos θ|.")
    ] = None,
    globaltag: Annotated[
        str | None,
        typer.Option(metavar="NEW", help="Store the working points under this new globaltag."),
    ] = None,
    payload: Annotated[
        str, typer.Option(metavar="NAME", help="The name of their payload.")
    ] = "working-points",
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an existing report.")
    ] = False,
) -> None:
    """Write an HTML page on how well a job tags, with PNG and CSV files beside it."""
    from billfish.report.content import printable
    from billfish.report.write import write_report

    written, gaps = write_report(
        files,
        output,
        labels=label or (),
        merge=merge,
        tags=tag or (),
        table=table,
        category=category,
        max_cos_theta=max_cos_theta,
        globaltag=globaltag,
        payload=payload,
        overwrite=overwrite,
    )
    lines = [*gaps, f"Wrote {written[-1]} and {len(written) - 1} PNG and CSV files beside it."]
    if globaltag is not None:
        lines.append(f"The globaltag {globaltag} serves the working points as {payload}.")
    print("\n".join(map(printable, lines)))
