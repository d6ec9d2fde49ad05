"""`bf.Sample`: the tables of jobs, with weights that give the events of a luminosity."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.io.formats import open_tables, provenance_of
from billfish.io.input_path import InputPath
from billfish.io.tables.table import Table
from billfish.loop.paths import input_paths
from billfish.steering.job import load_job
from billfish.yields.exposure import Origin, Process, origins, process_of

PathLike = str | os.PathLike[str]


class Sample:
    """The outputs of one job or of several, normalised to `luminosity` in 1/fb.

    Files of one process share its cross-section, and different processes add up. `cross_section`,
    in fb, stands for the files' own if they are of one process. Data takes `luminosity=None`,
    which leaves the weights alone.
    """

    def __init__(
        self,
        files: PathLike | Sequence[PathLike],
        luminosity: float | None,
        *,
        cross_section: float | None = None,
    ) -> None:
        for name, value in ("luminosity", luminosity), ("cross_section", cross_section):
            if value is not None and not 0 < value < math.inf:
                raise BillfishError(f"{name} must be positive and finite, not {value}.")
        if luminosity is None and cross_section is not None:
            raise BillfishError("a cross_section needs a luminosity.")
        self.files, self.luminosity = _distinct(files), luminosity
        self.processes: list[Process] = []
        provenances = [_provenance(path) for path in self.files]
        #: For each output, a factor for each of its inputs.
        self._scales = [np.ones(len(each["inputs"])) for each in provenances]
        if luminosity is not None:
            self._normalise(provenances, luminosity, cross_section)

    @property
    def expected(self) -> float:
        """The number of events before any cut: cross-section times luminosity."""
        if self.luminosity is None:
            raise BillfishError("a sample without a luminosity expects no number of events.")
        return self.luminosity * sum(process.cross_section for process in self.processes)

    def table(self, name: str = "events") -> dict[str, np.ndarray]:
        """Its columns over all files. `file` counts through the inputs of them all."""
        parts, first_file = [], 0
        for path, scales in zip(self.files, self._scales, strict=True):
            table = _table(InputPath(path), name)
            part = {key: table.read(key, range(table.n_rows)) for key in table.branches}
            if not {"file", "weight"} <= part.keys():
                raise BillfishError(f"{table} has no columns file and weight.")
            part["weight"] = part["weight"] * scales[part["file"]]
            part["file"] = part["file"] + first_file
            first_file += len(scales)
            parts.append(part)
        return {
            key: np.concatenate([p.get(key, np.full(len(p["file"]), np.nan)) for p in parts])
            for key in dict.fromkeys(key for part in parts for key in part)
        }

    def _normalise(
        self, provenances: list[dict[str, Any]], luminosity: float, cross_section: float | None
    ) -> None:
        groups: dict[str, list[Origin]] = {}
        group_of: dict[tuple[int, int], str] = {}
        for output, (path, provenance) in enumerate(zip(self.files, provenances, strict=True)):
            if provenance["steering"].get("pick_events"):
                raise BillfishError(f"{path}: its job picked events, so it cannot be normalised.")
            for index, record in enumerate(provenance["inputs"]):
                for origin in origins(record):
                    group = repr(sorted(origin.label.items()))
                    named = origin._replace(name=f"{path}: its input {origin.name}")
                    if group_of.setdefault((output, index), group) != group:
                        raise BillfishError(
                            f"{named.name} was made from several processes, whose events cannot "
                            "be told apart. Skim each process into a file of its own."
                        )
                    groups.setdefault(group, []).append(named)
        if not groups:
            raise BillfishError(f"{self.files[0]}: its job read no events.")
        if cross_section is not None and len(groups) > 1:
            first, second, *_ = (found[0] for found in groups.values())
            raise BillfishError(
                f"{first.name} and {second.name} are different processes, and cross_section is "
                "that of one. Make a Sample of each."
            )
        found = {key: process_of(each, luminosity, cross_section) for key, each in groups.items()}
        self.processes = list(found.values())
        for (output, index), group in group_of.items():
            self._scales[output][index] = found[group].scale

    def __repr__(self) -> str:
        size = "as it is" if self.luminosity is None else f"for {self.luminosity:g}/fb"
        return f"<Sample of {len(self.files)} file(s), {size}>"


def _distinct(files: PathLike | Sequence[PathLike]) -> list[Any]:
    given = [files] if isinstance(files, str | os.PathLike) else files
    named = {"input": [os.fspath(each) for each in given]}
    paths, _ = input_paths(load_job({}, options=named, origin="Sample"))
    if not paths:
        raise BillfishError("a Sample needs a file.")
    places = Counter(path.resolve() if isinstance(path, Path) else path for path in paths)
    if repeated := [place for place, count in places.items() if count > 1]:
        raise BillfishError(f"{repeated[0]}: it is named twice, and its events would count twice.")
    return paths


def _provenance(path: PathLike) -> dict[str, Any]:
    if "inputs" not in (provenance := provenance_of(path)):
        raise BillfishError(f"{path}: billfish did not write it. A Sample takes a job's output.")
    return provenance


def _table(path: InputPath, name: str) -> Table:
    file = open_tables(path)
    if (held := file.header.get("table")) is not None:
        # A Parquet file holds one table, and the job's others lie beside it.
        beside = f"{str(path).removesuffix('.parquet')}.{name}.parquet"
        return file.table(name) if held == name else open_tables(InputPath(beside)).table(name)
    # In EDM4hep, the name events is taken.
    for stored in (f"{name}_table", name):
        if stored in file.table_names:
            return file.table(stored)
    raise BillfishError(f"{path}: it has no table {name!r}. {suggestion(name, file.table_names)}")
