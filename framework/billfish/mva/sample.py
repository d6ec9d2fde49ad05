"""A training sample, which is read a chunk at a time and so need not fit in memory."""

import math
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.columns import Columns, concatenate, numbers_in, rows_of, take

CHUNK_ROWS = 1 << 16
#: Quantiles come from at most about this many rows.
THINNED_ROWS = 200_000
_CHECK_ROWS = 8


class Rows(NamedTuple):
    """Features, and each row's class (-1 if unused), weight and whether it is held out."""

    columns: Columns
    labels: np.ndarray
    weights: np.ndarray
    held_out: np.ndarray


@dataclass(frozen=True)
class Sample:
    """`parts` may be memory-mapped. Each of `stages` adds variables to every chunk that is read."""

    parts: Sequence[Rows]
    classes: tuple[str, ...]
    stages: tuple[Callable[[Columns], Columns], ...] = ()

    def after(self, stage: Callable[[Columns], Columns]) -> "Sample":
        return replace(self, stages=(*self.stages, stage))

    def count(self, held_out: bool = False) -> int:
        return sum(int(_chosen(part, held_out).sum()) for part in self.parts)

    def class_weights(self, held_out: bool = False) -> np.ndarray:
        totals = np.zeros(len(self.classes))
        for part in self.parts:
            rows = _chosen(part, held_out)
            totals += np.bincount(part.labels[rows], part.weights[rows], len(totals))
        return totals

    def chunks(self, held_out: bool = False, share: float = 1.0) -> Iterator[Rows]:
        """The training rows, or the held-out ones; with `share`, a fixed random part of them."""
        # Not every nth row, which could be the first jet of every event.
        random = np.random.default_rng(0)
        for part in self.parts:
            chosen = np.flatnonzero(_chosen(part, held_out))
            if share < 1:
                chosen = chosen[random.random(len(chosen)) < share]
            for start in range(0, len(chosen), CHUNK_ROWS):
                rows = chosen[start : start + CHUNK_ROWS]
                columns = take(part.columns, rows)
                for stage in self.stages:
                    columns |= stage(columns)
                yield Rows(columns, part.labels[rows], part.weights[rows], part.held_out[rows])

    @cached_property
    def thinned(self) -> Rows:
        """Training rows from all over the sample, few enough to hold in memory."""
        chunks = list(self.chunks(share=THINNED_ROWS / self.count()))
        columns, *arrays = zip(*chunks, strict=True)
        joined = {name: concatenate([each[name] for each in columns]) for name in columns[0]}
        return Rows(joined, *map(np.concatenate, arrays))

    def check_rows(self) -> Columns:
        """A few evenly spread rows, whose outputs a weightfile records."""
        chunk = next(self.chunks())
        rows = np.linspace(0, len(chunk.labels) - 1, _CHECK_ROWS).astype(int)
        return take(chunk.columns, np.unique(rows))

    def spooled(self, inputs: Callable[[Columns], np.ndarray], held_out: bool) -> np.ndarray:
        """A float32 matrix in a scratch file: a line of `inputs` for each row."""
        with tempfile.TemporaryFile() as file:
            for chunk in self.chunks(held_out):
                file.write((matrix := inputs(chunk.columns)).tobytes())
            file.flush()
            return np.memmap(file, np.float32, "c", shape=(self.count(held_out), matrix.shape[1]))

    def targets(self, held_out: bool) -> tuple[np.ndarray, np.ndarray]:
        """The rows' classes, and their weights with a mean of 1."""
        masks = [(part, _chosen(part, held_out)) for part in self.parts]
        weights = np.concatenate([part.weights[rows] for part, rows in masks])
        return np.concatenate([part.labels[rows] for part, rows in masks]), weights / weights.mean()

    def check(self, where: str, optional: Collection[str] | None = None) -> None:
        """Raise if it cannot be learnt from. Only `optional` features (None: all) may be NaN."""
        for part in self.parts:
            if not np.isfinite(part.weights[part.labels >= 0]).all():
                raise BillfishError(f"{where} needs finite weights.")
        for held_out, label in ((False, "training"), (True, "validation")):
            for name, weight in zip(self.classes, self.class_weights(held_out), strict=True):
                if weight <= 0:
                    raise BillfishError(
                        f"{where} needs every class, but the {self.count(held_out)} {label} rows "
                        f"hold no {name!r} of positive weight. Give more events of that class."
                    )
        for name in self.parts[0].columns:
            self._check_feature(name, where, optional is None or name in optional)

    def _check_feature(self, name: str, where: str, may_be_missing: bool) -> None:
        has_value, first_row = False, 0
        for part in self.parts:
            numbers, rows = numbers_in(part.columns[name]), rows_of(part.columns[name])
            missing, used = np.isnan(numbers), part.labels[rows] >= 0
            if (infinite := np.isinf(numbers) & used).any():
                raise BillfishError(
                    f"{where}: the feature {name!r} is infinite in row "
                    f"{first_row + rows[infinite.argmax()]}. Mark missing values with NaN."
                )
            if not may_be_missing and (missing & used).any():
                raise BillfishError(
                    f"{where}: the feature {name!r} is missing or NaN in row "
                    f"{first_row + rows[(missing & used).argmax()]}. "
                    "List it under optional if that is meant."
                )
            has_value |= bool((used & ~missing).any())
            first_row += len(part.labels)
        if not has_value and not may_be_missing:
            raise BillfishError(f"{where}: the list {name!r} is empty in every row.")


def _chosen(part: Rows, held_out: bool) -> np.ndarray:
    return (part.labels >= 0) & (part.held_out == held_out)


class Moments:
    """The running mean, spread and range of one variable, with missing values left out."""

    def __init__(self) -> None:
        self.count, self.missing, self.mean, self._squares = 0, 0, 0.0, 0.0
        self.low, self.high = math.inf, -math.inf

    def add(self, numbers: np.ndarray) -> None:
        present = numbers[~np.isnan(numbers)]
        self.missing += len(numbers) - len(present)
        if count := len(present):
            step, total = present.mean() - self.mean, self.count + count
            self._squares += present.var() * count + step**2 * self.count * count / total
            self.mean, self.count = self.mean + step * count / total, total
            self.low, self.high = min(self.low, present.min()), max(self.high, present.max())

    @property
    def varies(self) -> bool:
        return self.low < self.high

    @property
    def scale(self) -> float:
        """The standard deviation, or 1 for a constant."""
        return math.sqrt(self._squares / self.count) if self.varies else 1.0
