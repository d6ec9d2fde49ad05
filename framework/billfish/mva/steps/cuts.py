"""Rectangular cuts, tuned to a given efficiency."""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
import pydantic

from billfish.declarations import parameter
from billfish.errors import BillfishError
from billfish.mva.columns import Columns, Kinds, concatenate, numbers_in, side_by_side
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Learnt, Progress, Step
from billfish.mva.steps.lists import grid_cells

#: A float64 holds whole numbers of 53 bits.
Bit = Annotated[int, pydantic.Field(ge=0, le=52)]
#: The side on which the signal is kept, or fixed limits.
Side = Literal["low", "high", "middle"] | tuple[float | None, float | None]

_MAX_CELLS = 10_000
#: A cell with fewer signal rows takes the cuts of the whole sample.
_FEWEST_ROWS = 200
_BISECTIONS = 16
#: The parts of a cut's loss that go to the low and to the high tail.
_TAILS = {"low": (0.0, 1.0), "high": (1.0, 0.0), "middle": (0.5, 0.5)}


class Cuts(Step):
    """A mask with a bit set for each group of cuts that a row fails. A missing value fails.

    Every tuned cut loses the same share of the last class in the training rows. That share is
    chosen so that `efficiency` of the held-out ones pass all cuts.
    """

    takes = "numbers"

    bits: dict[Bit, dict[str, Side]] = parameter(
        ..., "For each bit, its variables with the side to keep or fixed limits.", min_length=1
    )
    efficiency: float = parameter(0.9, "The share of the signal to keep.", gt=0, le=1)
    edges: dict[str, list[float]] = parameter({}, "Cuts are tuned in each cell of this grid.")
    output: str = "failed"

    def default_inputs(self, kinds: Kinds) -> list[str]:
        return list(dict.fromkeys(name for _, name, _ in self._cuts()))

    def keys(self) -> list[str]:
        return [*self.default_inputs({}), *self.edges]

    def gives(self, kinds: Kinds, classes: Sequence[str]) -> dict[str, bool]:
        return {self.output: False}

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        size = math.prod(len(own) + 1 for own in self.edges.values())
        if size > _MAX_CELLS:
            raise BillfishError(f"its grid has {size:,} cells, above the limit of {_MAX_CELLS:,}.")
        training, (held_out, weights) = self._signal(sample, False), self._signal(sample, True)
        spreads = self._spreads(*training, size)

        def kept(loss: float) -> float:
            passed = self.apply(self._tuned(spreads, loss), held_out)[0] == 0
            return float(np.average(passed, weights=weights))

        if kept(0.0) < self.efficiency:
            raise BillfishError(
                f"fixed limits and missing values alone leave {kept(0.0):.1%} of the signal, less "
                f"than its efficiency of {self.efficiency:.1%}."
            )
        low, high = 0.0, 1.0
        for _ in range(_BISECTIONS):
            loss = (low + high) / 2
            low, high = (loss, high) if kept(loss) >= self.efficiency else (low, loss)
        return self._tuned(spreads, low)

    def apply(self, learnt: Learnt, columns: Columns) -> list[np.ndarray]:
        cells, cuts = self._cells(columns), self._cuts()
        values = np.array([numbers_in(columns[name]) for _, name, _ in cuts])
        low, high = learnt.arrays["limits"].take(cells, axis=2)
        bits = np.array([1 << bit for bit, _, _ in cuts])[:, None]
        failed = np.bitwise_or.reduce(np.where((values >= low) & (values <= high), 0, bits))
        return [failed.astype(np.float64)]

    def _cuts(self) -> list[tuple[int, str, Side]]:
        return [
            (bit, *cut) for bit, group in sorted(self.bits.items()) for cut in sorted(group.items())
        ]

    def _cells(self, columns: Columns) -> np.ndarray:
        """Each row's cell. The whole sample's cuts come last, for rows whose cell is -1."""
        if not self.edges:
            return np.zeros(len(numbers_in(columns[self.inputs[0]])), np.int64)
        names = sorted(self.edges)
        return grid_cells(side_by_side(columns, names), [np.sort(self.edges[n]) for n in names])

    def _signal(self, sample: Sample, held_out: bool) -> tuple[Columns, np.ndarray]:
        parts = [
            ({name: chunk.columns[name].take(rows) for name in self.keys()}, chunk.weights[rows])
            for chunk in sample.chunks(held_out)
            for rows in [np.flatnonzero(chunk.labels == len(sample.classes) - 1)]
        ]
        columns = {name: concatenate([part[name] for part, _ in parts]) for name in self.keys()}
        return columns, np.concatenate([weights for _, weights in parts])

    def _spreads(self, columns: Columns, weights: np.ndarray, size: int) -> list[list[np.ndarray]]:
        """For each cut and cell: rows of the share of the signal below a value, and the value."""
        cells, spreads = self._cells(columns), []
        for _, name, _ in self._cuts():
            values = numbers_in(columns[name])
            known = np.flatnonzero(~np.isnan(values) & (weights > 0))
            if not len(known):
                raise BillfishError(f"no signal row has a value of {name!r}.")
            ordered = known[np.argsort(values[known], kind="stable")]
            groups = [ordered[cells[ordered] == cell] for cell in range(size)]
            groups = [rows if len(rows) >= _FEWEST_ROWS else ordered for rows in groups]
            spreads.append(
                [
                    np.array([np.cumsum(weights[rows]) / weights[rows].sum(), values[rows]])
                    for rows in [*groups, ordered]
                ]
            )
        return spreads

    def _tuned(self, spreads: list[list[np.ndarray]], loss: float) -> Learnt:
        """The limits, of shape (2, cuts, cells + 1), at which each tuned cut loses this share."""
        largest = np.finfo(np.float64).max
        limits = np.empty((2, len(spreads), len(spreads[0])))
        for index, (_, _, side) in enumerate(self._cuts()):
            for end, unlimited in enumerate((-largest, largest)):
                if not isinstance(side, str):
                    limits[end, index] = unlimited if side[end] is None else side[end]
                elif tail := _TAILS[side][end] * loss:
                    share = 1 - tail if end else tail
                    limits[end, index] = [np.interp(share, *spread) for spread in spreads[index]]
                else:
                    limits[end, index] = unlimited
        return Learnt({"limits": limits})
