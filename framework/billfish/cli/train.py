"""`billfish train`."""

import contextlib
import os
from pathlib import Path
from typing import Annotated

import typer

from billfish.cli.conditions import DatabaseFile, Overwrite, open_catalogue
from billfish.cli.options import InputOption, MoreInputs, all_inputs
from billfish.errors import BillfishError


def train(
    recipe: Annotated[
        str, typer.Argument(metavar="RECIPE", help="A recipe file, or the name of a shipped one.")
    ],
    more_inputs: MoreInputs = None,
    input: InputOption = None,
    globaltag: Annotated[
        str | None, typer.Option(metavar="NEW", help="Store the payload under this new globaltag.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.weights", help="Write it here.")
    ] = None,
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Of the recipe, a step or a processor."),
    ] = None,
    workers: Annotated[
        int, typer.Option("-j", metavar="N", min=1, help="Processes that work side by side.")
    ] = min(os.cpu_count() or 1, 4),
    samples: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep simulated events here, for reuse.")
    ] = None,
    database: DatabaseFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a weightfile from a recipe."""
    from billfish.conditions.tag import Tag, checked_name
    from billfish.io.output_path import OutputPath
    from billfish.mva.description import describe
    from billfish.mva.recipes import results, run
    from billfish.mva.recipes.recipe import load_recipe

    inputs, given = all_inputs(input, more_inputs) or [], overrides or []
    payload = checked_name(load_recipe(recipe, given).keys.payload, "payload")
    if globaltag is None and output is None:
        raise BillfishError("Give --globaltag NEW or -o FILE.weights, or the result is lost.")
    if globaltag is not None:
        target = open_catalogue(None, database, creating=True).database_for_new(Tag(globaltag).name)
    report = Path(f"{output or globaltag}".removesuffix(".weights") + ".report.txt")
    with contextlib.ExitStack() as stack:
        files = {}
        for path, suffix in ((output, ".weights"), (report, ".txt")):
            if path is not None:
                files[suffix] = OutputPath(path, overwrite, [], suffix)
                stack.callback(files[suffix].discard)
        weightfile = run.train(recipe, inputs, given, workers=workers, samples=samples)
        data, lines = weightfile.to_bytes(), list(results.summary(weightfile))
        text = "\n".join([*lines, "", *describe(weightfile), ""]).lstrip()
        for suffix, file in files.items():
            with file.explained():
                file.file.write(data if suffix == ".weights" else text.encode(errors="replace"))
                file.publish()
    print(*lines, f"Wrote {' and '.join(map(str, files.values()))}.", sep="\n")
    if globaltag is not None:
        results.create_tag(target, globaltag, payload, data, f"Trained from {Path(recipe).name}.")
        print(f"{globaltag} serves {payload}. Use it with --globaltag {globaltag}.")
