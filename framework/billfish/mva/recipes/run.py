"""From a recipe to a weightfile."""

import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from billfish.conditions.trained_on import cards_behind
from billfish.errors import BillfishError
from billfish.io.formats import provenance_of
from billfish.loop.paths import input_paths
from billfish.mva.fitting import fit_steps
from billfish.mva.manifest import Usage
from billfish.mva.recipes.recipe import Recipe, function_with_options, load_recipe
from billfish.mva.recipes.spool import Spool, fill_spool, recipe_job
from billfish.mva.recipes.workers import in_parallel
from billfish.mva.sample import Sample
from billfish.mva.weightfile import Weightfile
from billfish.steering.job import load_job
from billfish.steering.nodes import Section
from billfish.steering.values import plain

_PROGRESS_SECONDS = 10

#: Each input, with its value of the recipe's `per_file` parameter.
Files = list[tuple[Path, int | None]]
#: A recipe's name and overrides, from which a worker reads it again.
Source = tuple[str | Path, Sequence[str] | Mapping[str, Any]]


def train(
    recipe: str | Path,
    input: Iterable[str | Path] = (),
    set: Sequence[str] | Mapping[str, Any] = (),
    *,
    workers: int = 1,
    samples: Path | None = None,
) -> Any:
    """What `billfish train` does, short of storing the result.

    `input` replaces the recipe's inputs or simulation, and `samples` keeps simulated events.
    Gives a `Weightfile`, or for a recipe of several payloads a dict of them.
    """
    loaded = load_recipe(recipe, set)
    keys, root = loaded.keys, loaded.root
    with tempfile.TemporaryDirectory(prefix="billfish-train-") as name:
        scratch = Path(name)
        if keys.trainer:
            options = root.section_of("options")
            own = ["seed", "globaltags"]
            trainer, given = function_with_options(root["trainer"], options, "options", own)
            if "globaltags" in trainer.__annotations__:
                given["globaltags"] = keys.globaltags
        else:
            # A mistake in the processors shows before any sample is simulated.
            recipe_job(loaded, Spool(loaded, scratch), None, _default_value(loaded))
        files, origin = _files(loaded, list(input), samples or scratch, workers)
        if keys.trainer:
            result = trainer(files, seed=keys.seed, **given)
        else:
            result = _train_declared(loaded, (recipe, set), files, scratch, workers)
        if cards := cards_behind(_provenance(path) for path, _ in files):
            origin["detectors"] = cards
    for weightfile in by_payload(loaded, result).values():
        weightfile.training |= {"recipe": Path(recipe).name, "seed": keys.seed, **origin}
        if set:
            weightfile.training["set"] = plain(set)
    return result


def by_payload(recipe: Recipe, result: Any) -> dict[str, Weightfile]:
    """What a training gave, by the names of the recipe's payloads."""
    names = recipe.payloads
    found = result if isinstance(result, dict) else dict.fromkeys(names[:1], result)
    if found.keys() != {*names} or not all(isinstance(w, Weightfile) for w in found.values()):
        wanted = f"a dict of Weightfiles for {', '.join(names)}" if names[1:] else "a Weightfile"
        raise recipe.root.place_of("trainer").error(f"the trainer must return {wanted}.")
    return {name: found[name] for name in names}


def _provenance(path: Path) -> dict[str, Any]:
    try:
        return provenance_of(path)
    except BillfishError:
        # A trainer may read formats that billfish does not.
        return {}


def _default_value(recipe: Recipe) -> int | None:
    return next(iter(recipe.keys.per_file.values()), None)


def _files(
    recipe: Recipe, inputs: list[str | Path], folder: Path, workers: int
) -> tuple[Files, dict[str, Any]]:
    root = recipe.root
    if inputs or recipe.keys.input:
        named = {"input": inputs or root.items_of("input")}
        found, _ = input_paths(load_job({}, options=named, origin="input"))
        if len(paths := [path for path in found if isinstance(path, Path)]) < len(found):
            raise BillfishError("Training reads local files, not URLs. Copy its inputs here first.")
        return [(p, _default_value(recipe)) for p in paths], {"inputs": [p.name for p in paths]}
    if not (keys := root.section_of("simulation")):
        raise root.place.error("the recipe has neither input nor simulation. Give -i FILE.")
    options = Section({key: value for key, value in keys.items() if key != "function"}, keys.place)
    own = ["seed", "workers"]
    simulate, given = function_with_options(keys.get("function"), options, "simulation", own)
    if not folder.is_dir():
        raise BillfishError(f"{folder}: no such folder to keep the samples in.")
    shared = {"workers": workers} if "workers" in simulate.__annotations__ else {}
    files = list(simulate(folder, seed=recipe.keys.seed, **shared, **given))
    return files, {"simulation": plain(given)}


def _train_declared(
    recipe: Recipe, source: Source, files: Files, scratch: Path, workers: int
) -> Weightfile:
    keys, folders = recipe.keys, [scratch / f"spool{index}" for index in range(len(files))]
    calls = [(source, folder, *file) for folder, file in zip(folders, files, strict=True)]
    in_parallel(_read, calls, workers, "Reading inputs")
    for name in keys.models:
        _sample(recipe, folders, name).check(f"The model {name!r}", keys.optional)
    models = in_parallel(_fit, [(source, folders, n) for n in keys.models], workers, "Training")
    where = {name: model.where for name, model in keys.models.items() if model.where}
    variables = {name: text for name, text in recipe.features.items() if name != text}
    return Weightfile(
        {name: Weightfile.load(data)[name] for name, data in zip(keys.models, models, strict=True)},
        usage=Usage(variables=variables, optional=keys.optional, where=where),
        contract=keys.contract,
        training={"balance": plain(keys.balance), "hold_out": keys.hold_out},
    )


def _sample(recipe: Recipe, folders: list[Path], model: str) -> Sample:
    parts = [Spool(recipe, folder).rows(model) for folder in folders]
    return Sample(parts, tuple(recipe.keys.models[model].classes))


def _read(source: Source, folder: Path, path: Path, value: int | None) -> None:
    fill_spool(load_recipe(*source), folder, path, value)


def _fit(source: Source, folders: list[Path], name: str) -> bytes:
    recipe = load_recipe(*source)
    shown = time.monotonic()

    def progress(done: int, total: int, loss: float) -> None:
        nonlocal shown
        if time.monotonic() > shown + _PROGRESS_SECONDS:
            shown = time.monotonic()
            print(f"{name}: round {done} of {total}, held-out loss {loss:.4f}", file=sys.stderr)

    model = fit_steps(recipe.plan(name), _sample(recipe, folders, name), recipe.keys.seed, progress)
    return Weightfile({name: model}).to_bytes()
