"""Steps that learn nothing: they rearrange lists and form categories."""

import itertools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pydantic

from billfish.declarations import parameter
from billfish.mva.columns import (
    Column,
    Columns,
    Kinds,
    numbers_in,
    rows_of,
    shaped_like,
    side_by_side,
)
from billfish.mva.steps.base import Learnt, Step
from billfish.store.jagged import Jagged, keep_items


class Sort(Step):
    """Put lists into the order of one of them. Ties keep their order, and missing comes last."""

    takes = "lists"
    in_place = True

    by: str = parameter(..., "The list that sets the order. It is sorted too.")
    order: Literal["highest", "lowest"] = parameter("highest", "Which value comes first.")

    def keys(self) -> list[str]:
        return [self.by]

    def default_inputs(self, kinds: Kinds) -> list[str]:
        return [name for name, is_list in kinds.items() if is_list]

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        return dict.fromkeys([self.by, *self.inputs], True)

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        items = side_by_side(columns, list(dict.fromkeys([self.by, *self.inputs])))
        key = -items[:, 0] if self.order == "highest" else items[:, 0]
        ordered = items[np.lexsort((key, rows_of(columns[self.by])))]
        return [shaped_like(columns[self.by], numbers) for numbers in ordered.T]


class Count(Step):
    """Give n_x, the number of values of x that are not missing: 0 or 1 for a single number."""

    def default_inputs(self, kinds: Kinds) -> list[str]:
        return [name for name, is_list in kinds.items() if is_list]

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        return {f"n_{name}": False for name in self.inputs}

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        chosen = [columns[name] for name in self.inputs]
        return [np.bincount(rows_of(c), ~np.isnan(numbers_in(c)), len(c)) * 1.0 for c in chosen]


class Split(Step):
    """Give a list's first values as x_1, x_2 and so on, which are missing where it is shorter."""

    takes = "lists"

    first: int = parameter(..., "How many.", ge=1, le=1000)
    rest: bool = parameter(False, "Also give the list x_rest of the values that remain.")

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        ends = [*range(1, self.first + 1), *["rest"] * self.rest]
        return {f"{name}_{end}": end == "rest" for name in self.inputs for end in ends}

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        outputs: list[Column] = []
        for column in (columns[name] for name in self.inputs):
            rows = rows_of(column)
            place = np.arange(len(rows)) - column.offsets[rows]
            leading = place < self.first
            table = np.full((self.first, len(column)), np.nan)
            table[place[leading], rows[leading]] = column.values[leading]
            outputs += list(table)
            if self.rest:
                outputs.append(
                    Jagged(keep_items(column.offsets, ~leading), column.values[~leading])
                )
        return outputs


class Categorise(Step):
    """Number the cells of a grid from 0, the last variable fastest. An edge starts its bin."""

    edges: dict[str, list[float]] = parameter(
        ..., "For each variable, the rising edges between its bins.", min_length=1
    )
    output: str = parameter("category", "The name of the cell's number.")

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "Categorise":
        if self.inputs and self.inputs != list(self.edges):
            raise ValueError("its inputs are the keys of edges")
        for name, edges in self.edges.items():
            if not all(a < b for a, b in itertools.pairwise([-math.inf, *edges, math.inf])):
                raise ValueError(f"the edges of {name!r} must be finite and rise")
        return self

    def default_inputs(self, kinds: Kinds) -> list[str]:
        return list(self.edges)

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        return {self.output: kinds[self.inputs[0]]}

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        cells = grid_cells(side_by_side(columns, self.inputs), list(self.edges.values()))
        return [shaped_like(columns[self.inputs[0]], np.where(cells < 0, np.nan, cells))]


def grid_cells(points: np.ndarray, edges: Sequence[Sequence[float] | np.ndarray]) -> np.ndarray:
    """Each point's cell, or -1 if a coordinate is missing."""
    cells = np.zeros(len(points), np.int64)
    for numbers, own in zip(points.T, edges, strict=True):
        cells = cells * (len(own) + 1) + np.searchsorted(own, numbers, "right")
    return np.where(np.isnan(points).any(axis=1), -1, cells)
