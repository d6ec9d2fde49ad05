"""One input's features, written to scratch files batch by batch and mapped back into memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import uproot

from billfish.errors import BillfishError
from billfish.io.formats import is_root_file
from billfish.io.input_path import InputPath
from billfish.io.root.container import PAGES
from billfish.loop.run import run_job
from billfish.mva.balance import balanced
from billfish.mva.columns import Column
from billfish.mva.recipes.recipe import Recipe
from billfish.mva.sample import Rows
from billfish.mva.variables import is_list, passing, values_of
from billfish.processor import Processor
from billfish.steering.job import Job, load_job
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, offsets_from_counts
from billfish.store.record import Record

_MAPPED_BYTES = 1 << 16


class Spool:
    """A folder with a file of float64 numbers for each column."""

    def __init__(self, recipe: Recipe, folder: Path) -> None:
        self._recipe, self._folder = recipe, folder

    def add(self, batch: Batch, objects: Collection | None, is_table: bool = False) -> None:
        keys, columns = self._recipe.keys, {}
        if not len(batch if objects is None else objects):
            return
        rows = np.flatnonzero(passing(keys.cut, batch, objects))
        try:
            columns["label"] = values_of(keys.label or "", batch, objects)
        except BillfishError as error:
            raise BillfishError(
                f"no truth to train on: the label cannot be read: {error}"
            ) from None
        columns["weight"] = values_of(keys.weight, batch, objects)
        # By the event's place in its file, so that the objects of one event stay together.
        columns["held_out"] = passing(f"entry % {keys.hold_out} == 0", batch, objects)
        for index, model in enumerate(keys.models.values()):
            columns[f"where{index}"] = passing(model.where, batch, objects)
        for index, (name, text) in enumerate(self._recipe.features.items()):
            if is_table and objects is not None and name in objects.extra_info:
                columns[f"feature{index}"] = _ready_made(name, text, batch, objects)
            else:
                columns[f"feature{index}"] = values_of(text, batch, objects)
        for name, column in columns.items():
            self._append(name, column.take(rows))

    def rows(self, model: str) -> Rows:
        """What one model learns from."""
        keys, label = self._recipe.keys, self._mapped("label")
        chosen = self._mapped(f"where{list(keys.models).index(model)}") != 0
        classes = np.full(len(label), -1)
        for index, labels in enumerate(keys.models[model].classes.values()):
            classes[chosen & np.isin(label, labels)] = index
        columns: dict[str, Column] = {}
        for index, (name, text) in enumerate(self._recipe.features.items()):
            columns[name] = numbers = self._mapped(f"feature{index}")
            if is_list(text):
                counts = self._mapped(f"feature{index}-counts").astype(np.int64)
                columns[name] = Jagged(offsets_from_counts(counts), numbers)
        return Rows(columns, classes, self._balanced(label), self._mapped("held_out") != 0)

    def lacks_truth(self) -> bool:
        return len(label := self._mapped("label")) > 0 and bool(np.isnan(label).all())

    def _balanced(self, label: np.ndarray) -> np.ndarray:
        keys = self._recipe.keys
        return balanced(label, self._mapped("weight"), keys.balance, keys.balance_limit)

    def _append(self, name: str, column: Column) -> None:
        if isinstance(column, Jagged):
            self._append(f"{name}-counts", np.diff(column.offsets))
            column = column.values
        try:
            self._folder.mkdir(exist_ok=True)
            with (self._folder / name).open("ab") as file:
                file.write(column.astype(np.float64).tobytes())
        except OSError as error:
            raise BillfishError(
                f"{self._folder}: {error.strerror}. Set TMPDIR to a folder with room."
            ) from None

    def _mapped(self, name: str) -> np.ndarray:
        path = self._folder / name
        # Each mapping holds a descriptor, and a sample can have thousands of small files.
        if path.exists() and path.stat().st_size > _MAPPED_BYTES:
            return np.asarray(np.memmap(path, np.float64, "r"))
        return np.fromfile(path) if path.exists() else np.empty(0)


class Spooler(Processor):
    """The last processor of a recipe's job."""

    _spool: Spool
    _collection: str | None

    def process_batch(self, batch: Batch) -> None:
        self._spool.add(batch, None if self._collection is None else batch[self._collection])


def recipe_job(recipe: Recipe, spool: Spool, path: Path | None, value: int | None) -> Job:
    spooler = Spooler(name="Training")
    spooler._spool, spooler._collection = spool, recipe.keys.collection
    steering = {
        "processors": [*recipe.root.items_of("processors"), {"type": spooler}],
        "globaltags": recipe.keys.globaltags,
        "columns": recipe.root.get("columns"),
        "format": "events",
        "log_level": "warning",
    }
    overrides = dict.fromkeys(recipe.keys.per_file, value) | recipe.steering_overrides
    try:
        return load_job(steering, overrides, {"input": path})
    except BillfishError as error:
        place = str(recipe.root.place_of("processors"))
        raise BillfishError(str(error).replace("steering in code", place)) from None


def _ready_made(name: str, text: str, batch: Batch, rows: Collection) -> np.ndarray:
    """A table's column that has a feature's name, unless its expression says otherwise."""
    column = rows.extra_info[name]
    try:
        computed = values_of(text, batch, rows)
    except BillfishError:
        return column
    is_defined = isinstance(computed, np.ndarray) and np.isfinite(computed).any()
    if is_defined and not np.allclose(np.asarray(computed), column, equal_nan=True):
        raise BillfishError(
            f"the feature {name!r} is {text}, but the table has a column {name!r} with other "
            "values. Give the feature another name."
        )
    return column


def fill_spool(recipe: Recipe, folder: Path, path: Path, value: int | None) -> None:
    """From an event file through the recipe's processors, or straight from a table."""
    spool, is_table = Spool(recipe, folder), False
    try:
        for batch, objects in _table_batches(path, recipe.keys.table):
            spool.add(batch, objects, is_table := True)
    except (BillfishError, OSError, ValueError) as error:
        raise BillfishError(f"{path}: {error}") from None
    if not is_table:
        run_job(recipe_job(recipe, spool, path, value), None, overwrite=False, progress=False)
    if spool.lacks_truth():
        raise BillfishError(f"{path}: no truth to train on: no row has {recipe.keys.label}.")


def _table_batches(path: Path, table: str | None) -> Iterator[tuple[Batch, Collection]]:
    """A table's rows as events of one object each, whose ExtraInfo are the columns."""
    if table is None or not is_root_file(InputPath(path)):
        return
    with uproot.open({path: None}, array_cache=None) as file:
        if PAGES in file or table not in file:
            return
        if "entry" not in file[table].keys():  # noqa: SIM118
            raise BillfishError(f"its table {table!r} has no entry numbers.")
        tree: Any = file[table]
        for start in range(0, max(tree.num_entries, 1), 100_000):
            columns = tree.arrays(entry_start=start, entry_stop=start + 100_000, library="np")
            entry = columns["entry"]
            objects = Collection(Record, np.arange(len(entry) + 1))
            for name, column in columns.items():
                if column.ndim == 1 and column.dtype.kind in "biuf":
                    objects.extra_info[name] = column
            event = columns.get("event", entry)
            yield Batch(event, {table: objects}, entry=entry, weight=columns.get("weight")), objects
