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
    from billfish.conditions.interval import ALWAYS
    from billfish.conditions.tag import Tag
    from billfish.io.output_path import OutputPath
    from billfish.mva.description import describe
    from billfish.mva.recipes import results, run
    from billfish.mva.recipes.recipe import load_recipe

    inputs, given = all_inputs(input, more_inputs) or [], overrides or []
    loaded = load_recipe(recipe, given)
    paths = _output_paths(output, loaded.payloads)
    if globaltag is None and output is None:
        raise BillfishError("Give --globaltag NEW or -o FILE.weights, or the result is lost.")
    if globaltag is not None:
        target = open_catalogue(None, database, creating=True).database_for_new(Tag(globaltag).name)
    report = Path(f"{output or globaltag}".removesuffix(".weights") + ".report.txt")
    with contextlib.ExitStack() as stack:
        files = []
        for path, suffix in (*((path, ".weights") for path in paths), (report, ".txt")):
            files.append(OutputPath(path, overwrite, [], suffix))
            stack.callback(files[-1].discard)
        result = run.train(recipe, inputs, given, workers=workers, samples=samples)
        made = run.by_payload(loaded, result)
        data = {name: weightfile.to_bytes() for name, weightfile in made.items()}
        lines = [line for weightfile in made.values() for line in results.summary(weightfile)]
        details = [line for weightfile in made.values() for line in ("", *describe(weightfile))]
        text = "\n".join([*lines, *details, ""]).lstrip().encode(errors="replace")
        for file, content in zip(files, [*(data.values() if paths else ()), text], strict=True):
            with file.explained():
                file.file.write(content)
                file.publish()
    print(*lines, f"Wrote {' and '.join(map(str, files))}.", sep="\n")
    if globaltag is not None:
        payloads = {name: {ALWAYS: content} for name, content in data.items()}
        target.add_all(globaltag, payloads, new_tag=f"Trained from {Path(recipe).name}.")
        print(f"{globaltag} serves {', '.join(data)}. Use it with --globaltag {globaltag}.")


def _output_paths(output: Path | None, payloads: list[str]) -> list[Path]:
    """Several payloads go beside `output`, each under its own name."""
    if output is None:
        return []
    return [output.parent / f"{name}.weights" for name in payloads] if payloads[1:] else [output]
