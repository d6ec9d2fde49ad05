"""The rows that a report describes, read from the tables of jobs."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.io.input_path import InputPath
from billfish.io.root import container
from billfish.report.tags import FLAVOUR, FLAVOURS

ALL = "all"
VERTICES, _CMS_CATEGORY = "NumVertices", "VertexCategory"
#: The highest code stands for all above it too.
_NAMED_CATEGORIES = {
    VERTICES: {1: "no secondary", 2: "1 secondary", 3: "2+ secondaries"},
    _CMS_CATEGORY: {0: "vertex", 1: "pseudo-vertex", 2: "no vertex"},
}
_MAX_CATEGORIES = 6
_WHAT_IT_TAKES = "A report takes the output of a job such as flavour-tag or electron-id."


@dataclass(frozen=True)
class Sample:
    label: str
    files: tuple[str, ...]
    columns: dict[str, np.ndarray]
    #: The name and checksum of each payload that the jobs used.
    payloads: frozenset[tuple[str, str]]
    #: The first of these that the table has gives a jet's category.
    category_columns: tuple[str, ...] = tuple(_NAMED_CATEGORIES)

    @property
    def weights(self) -> np.ndarray:
        return self.columns["weight"]

    def among(self, truth: str, codes: Sequence[int]) -> np.ndarray:
        """Which jets have one of these codes, of either sign, in a column that may be absent."""
        if truth not in self.columns:
            return np.zeros(len(self.weights), bool)
        return np.isin(abs(self.columns[truth]), codes)

    @cached_property
    def flavours(self) -> dict[str, np.ndarray]:
        """The jets of each true flavour that occurs, and those without one."""
        masks = {name: self.among(FLAVOUR, codes) for name, codes in FLAVOURS.items()}
        masks["no truth"] = ~np.any(list(masks.values()), axis=0)
        return {name: mask for name, mask in masks.items() if mask.any()}

    @cached_property
    def kinematics(self) -> dict[str, np.ndarray]:
        """`energy` and the size of `cos_theta`, as far as the table tells them."""
        found = {
            name: self.columns[name] for name in ("energy", "cos_theta") if name in self.columns
        }
        if "cos_theta" not in found and {"px", "py", "pz"} <= self.columns.keys():
            px, py, pz = (self.columns[name] for name in ("px", "py", "pz"))
            found["cos_theta"] = np.cos(np.arctan2(np.hypot(px, py), pz))
        return {name: abs(values) for name, values in found.items()}

    @cached_property
    def categories(self) -> dict[str, np.ndarray]:
        """All jets, and then those of each category."""
        masks = {ALL: np.ones(len(self.weights), bool)}
        if (column := next(filter(self.columns.__contains__, self.category_columns), None)) is None:
            return masks
        values = self.columns[column]
        if column in _NAMED_CATEGORIES:
            names = _NAMED_CATEGORIES[column]
            capped = np.minimum(values, max(names))
            return masks | {name: capped == code for code, name in names.items()}
        distinct = np.unique(values[np.isfinite(values)])
        if len(distinct) > _MAX_CATEGORIES:
            raise BillfishError(
                f"{self.label}: --category {column} has {len(distinct)} values, "
                f"and a report shows at most {_MAX_CATEGORIES}."
            )
        return masks | {f"{column} = {value:g}": values == value for value in distinct}

    @cached_property
    def has_vertex(self) -> np.ndarray | None:
        """Which jets have a secondary vertex, if the table tells."""
        if VERTICES in self.columns:
            return self.columns[VERTICES] > 1
        return self.columns[_CMS_CATEGORY] == 0 if _CMS_CATEGORY in self.columns else None

    def central(self, max_cos_theta: float) -> "Sample":
        if "cos_theta" not in self.kinematics:
            raise BillfishError(f"{self.label}: --max-cos-theta needs cos_theta, or px, py and pz.")
        keep = self.kinematics["cos_theta"] < max_cos_theta
        if not keep.any():
            raise BillfishError(f"{self.label}: no jet has |cos θ| below {max_cos_theta}.")
        return replace(self, columns={name: each[keep] for name, each in self.columns.items()})


def read_samples(
    files: Sequence[str | Path],
    table: str,
    labels: Sequence[str],
    merge: bool,
    *,
    may_be_empty: bool = False,
) -> list[Sample]:
    """A sample for each file, or one for all of them."""
    samples = [_read(InputPath(file), table) for file in files]
    if merge:
        samples = [_merged(samples)]
    for sample in samples:
        if not (may_be_empty or sample.weights.sum() > 0):
            lack = "weights that sum to 0 or less" if len(sample.weights) else "no rows"
            raise BillfishError(f"{', '.join(sample.files)}: the table {table} has {lack}.")
    if labels and len(labels) != len(samples):
        raise BillfishError(f"give --label {len(samples)} time(s), once for each sample, or never.")
    if not labels:
        stems = Counter(sample.label for sample in samples)
        labels = [each.label if stems[each.label] == 1 else each.files[0] for each in samples]
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise BillfishError(f"two samples are named {repeated[0]!r}. Give each its own --label.")
    return [replace(sample, label=label) for sample, label in zip(samples, labels, strict=True)]


def tables_in(path: InputPath) -> list[str]:
    with path.open() as file:
        if file.read(4) != b"root":
            raise BillfishError(f"{path}: this is no ROOT file. {_WHAT_IT_TAKES}")
    with container.opened(path, foreign=True) as (directory, _):
        held = container.contents(directory)
    return [name for name, kind in held.items() if kind in ("TTree", "ROOT::RNTuple")]


def _read(path: InputPath, table: str) -> Sample:
    tables = tables_in(path)
    with container.opened(path, foreign=True) as (directory, header):
        if table not in tables:
            others = f"{suggestion(table, tables)} " if tables else ""
            raise BillfishError(f"{path}: it has no table {table!r}. {others}{_WHAT_IT_TAKES}")
        arrays: dict[str, Any] = directory[table].arrays(library="np")
        payloads = container.provenance_in(directory).get("payloads", ()) if header else ()
    columns = {
        name: each.astype(float, copy=False) for name, each in arrays.items() if each.ndim == 1
    }
    if not columns:
        raise BillfishError(f"{path}: the table {table} has no column of single numbers.")
    weights = columns.setdefault("weight", np.ones(len(next(iter(columns.values())))))
    if len(bad := np.flatnonzero(~np.isfinite(weights))):
        raise BillfishError(f"{path}: row {bad[0]} of {table} has the weight {weights[bad[0]]}.")
    used = frozenset((payload["name"], payload["checksum"]) for payload in payloads)
    return Sample(Path(str(path)).stem, (str(path),), columns, used)


def _merged(samples: list[Sample]) -> Sample:
    names = dict.fromkeys(name for sample in samples for name in sample.columns)
    columns = {
        name: np.concatenate(
            [each.columns.get(name, np.full(len(each.weights), np.nan)) for each in samples]
        )
        for name in names
    }
    if "file" in columns:
        # Each job counts its inputs from 0, and (file, entry) must still join a sample's tables.
        job = np.repeat(np.arange(len(samples)), [len(each.weights) for each in samples])
        columns["file"] = columns["file"] * len(samples) + job
    files = tuple(file for sample in samples for file in sample.files)
    payloads = frozenset().union(*(sample.payloads for sample in samples))
    return Sample("merged" if len(samples) > 1 else samples[0].label, files, columns, payloads)
