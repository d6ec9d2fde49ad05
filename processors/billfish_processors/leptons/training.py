"""The simulated tables that electron identification learns from, and its working points."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt

import billfish as bf
from billfish.io.tables.column_map import ColumnMap
from billfish.mva.recipes.run import train
from billfish.mva.recipes.workers import in_parallel
from billfish.mva.weightfile import Weightfile
from billfish.report.samples import read_samples
from billfish.steering.values import plain
from billfish_processors.leptons.performance import working_points

_SIGNALS = ["w_e", "z_ee", "ww", "zz", "h_ww"]
_EVENTS_PER_FILE = 25_000
#: Keeps the seeds of trainings apart from the small ones that people give their own samples.
_FIRST_SEED = 7_000_000


def simulate_tables(
    folder: Path,
    mixed_events: NonNegativeInt,
    signal_events: NonNegativeInt,
    seed: int,
    steering: str = "electron-candidates",
    min_et: float = 3.0,
    reuse: bool = True,
    workers: int = 1,
) -> Iterator[tuple[Path, None]]:
    """The tables that `steering` makes of the usual mix of samples, and of more electrons.

    No events are stored. With `reuse`, files in `folder` from the same arguments are used again.
    """
    files, missing = [], []
    for part, total in enumerate((mixed_events, signal_events)):
        for index, first in enumerate(range(0, total, _EVENTS_PER_FILE)):
            count = min(total - first, _EVENTS_PER_FILE)
            own_seed = _FIRST_SEED + 10_000 * seed + 2 * index + part
            overrides: dict[str, Any] = {"ElectronBuilder.min_et": min_et}
            overrides |= {"Generator.samples": _SIGNALS} if part else {}
            recipe = f"{bf.__version__} {steering} {overrides} {count} {own_seed}".encode()
            output = folder / f"electrons-{hashlib.sha256(recipe).hexdigest()[:12]}.root"
            files.append((output, None))
            if not (reuse and output.exists()):
                missing.append((steering, overrides, output, count, own_seed))
    in_parallel(simulate_table, missing, workers, "Simulating")
    return iter(files)


def simulate_table(
    steering: str, overrides: dict[str, Any], output: Path, events: int, seed: int
) -> None:
    job = {
        "processors": [{"include": "simulate-electrons"}, {"include": steering}],
        "log_level": "warning",
        "batch_size": 200,
    }
    output.unlink(missing_ok=True)
    bf.run(job, output=output, set=overrides, max_events=events, seed=seed, progress=False)


def train_methods(
    files: Sequence[tuple[Path, int | None]],
    seed: int,
    recipes: dict[str, dict[str, Any]],
    shared: dict[str, Any] | None = None,
    columns: ColumnMap | Path | str | None = None,
) -> dict[str, Weightfile]:
    """Run each of the shipped `recipes` with the keys in `shared` and its own in their place.

    With a column map, the candidates come from the files as they are, and no processor runs.
    """
    paths = [path for path, _ in files]
    keys = {"seed": seed} | (shared or {})
    if columns is not None:
        keys |= {"columns": plain(columns), "table": None, "processors": []}
    return {name: train(name, paths, keys | own) for name, own in recipes.items()}


def derive_working_points(files: Sequence[tuple[Path, int | None]], seed: int) -> Weightfile:
    """From outputs of electron-id."""
    return working_points(read_samples([path for path, _ in files], "electrons", (), True)[0])
