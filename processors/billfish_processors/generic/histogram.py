"""Histogram."""

from typing import Any, Self

import numpy as np
import pydantic

import billfish as bf
from billfish_processors.generic.base import ExpressionProcessor

MAX_BINS = 10_000_000


class Axis(bf.Parameters):
    """A variable, with either `low` and `high` or `edges`. A bin holds its lower edge."""

    variable: str = bf.parameter(..., "What is counted along this axis.", min_length=1)
    bins: int = bf.parameter(100, "Equal bins from low to high.", ge=1, le=MAX_BINS)
    low: pydantic.FiniteFloat | None = bf.parameter(None, "The first bin's lower edge.")
    high: pydantic.FiniteFloat | None = bf.parameter(None, "The last bin's upper edge.")
    edges: list[pydantic.FiniteFloat] | None = bf.parameter(None, "Rising edges of unequal bins.")

    def bin_edges(self) -> np.ndarray:
        if self.edges is None and self.low is not None and self.high is not None:
            return np.linspace(self.low, self.high, self.bins + 1)
        if self.edges is not None and self.low is None and self.high is None:
            return np.array(self.edges)
        raise ValueError("an axis takes either low and high, or edges")

    @pydantic.model_validator(mode="after")
    def _has_rising_edges(self) -> Self:
        edges = self.bin_edges()
        if len(edges) < 2 or not (np.diff(edges) > 0).all():
            raise ValueError("an axis needs two or more edges, each above the last")
        return self


class Histogram(ExpressionProcessor):
    """Fill a weighted histogram of one or two variables, saved under this processor's name."""

    fills_output = True

    collection: bf.Reads | None = bf.reads(
        None, None, "An entry for each of its objects; without one, an entry for each event."
    )
    x: Axis = bf.parameter(..., "The first axis, such as {variable: E, low: 0, high: 50}.")
    y: Axis | None = bf.parameter(None, "The second axis, if any.")
    weight: str = bf.parameter("eventWeight", "Each entry's weight; 1 for plain counts.")
    cut: str = bf.parameter("", "Only entries that pass are counted.")

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        if np.prod([len(axis.bin_edges()) - 1 for axis in self._axes.values()]) > MAX_BINS:
            raise bf.BillfishError(f"{self.name}: more than the limit of {MAX_BINS:,} bins.")

    @property
    def _axes(self) -> dict[str, Axis]:
        return {"x": self.x} if self.y is None else {"x": self.x, "y": self.y}

    def expressions(self) -> list[tuple[str, str, str | None]]:
        texts = {name: axis.variable for name, axis in self._axes.items()}
        texts |= {"weight": self.weight, "cut": self.cut}
        return [(parameter, text, self.collection) for parameter, text in texts.items()]

    def begin(self) -> None:
        super().begin()
        self.histogram = bf.Histogram(*(axis.bin_edges() for axis in self._axes.values()))

    def process_batch(self, batch: bf.Batch) -> None:
        keep = self._passing(batch)
        values = [self._numbers(name, batch)[keep] for name in self._axes]
        self.histogram.fill(*values, weight=self._numbers("weight", batch)[keep])

    def end(self) -> None:
        self.counts["entries left out for a NaN"] += self.histogram.nans
        self.histogram.write(self.output, self.name)
