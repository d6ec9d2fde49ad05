"""Columns beside the features, for splits that are more than a cut on one feature."""

from collections.abc import Callable, Iterable

import numpy as np

from billfish.mva.importers.parsing import require
from billfish.mva.onnx_proto import GraphWriter

MAX_CATEGORIES = 2**24
#: LightGBM counts a number of this size as zero.
_ZERO = np.float32(1e-35)


class DerivedColumns:
    """Numbers each new column, after the features, and then adds them all to the graph."""

    def __init__(self, graph: GraphWriter, inputs: bytes, features: int) -> None:
        self.width, self._graph, self._inputs, self.features = features, graph, inputs, features
        self._sets: dict[tuple[int, frozenset[int]], int] = {}
        self._zeros: dict[int, int] = {}
        self._planes: dict[tuple[float, ...], int] = {}

    def member(self, feature: int, categories: Iterable[int]) -> int:
        """1 if the feature is one of these whole numbers, 0 if not, and NaN if it is missing."""
        return self._column(self._sets, (self._checked(feature), frozenset(categories)))

    def zero_as_missing(self, feature: int) -> int:
        return self._column(self._zeros, self._checked(feature))

    def above_plane(self, coefficients: Iterable[float], limit: float) -> int:
        """1 if the features times their coefficients, plus the last one, add up above `limit`."""
        plane = (*coefficients, limit)
        require(len(plane) == self.features + 2, "a linear cut does not fit the variables")
        return self._column(self._planes, plane)

    def matrix(self) -> bytes:
        if self.width == self.features:
            return self._inputs
        kinds: list[tuple[dict, Callable[[], bytes]]] = [
            (self._sets, self._members),
            (self._zeros, self._nonzero),
            (self._planes, self._sides),
        ]
        parts = [build() for columns, build in kinds if columns]
        order = [*range(self.features), *(n for columns, _ in kinds for n in columns.values())]
        joined = self._graph.op("Concat", self._inputs, *parts, axis=1)
        return self._graph.columns(joined, np.argsort(order))

    def _checked(self, feature: int) -> int:
        require(0 <= feature < self.features, f"a tree cuts on the absent feature {feature}")
        return feature

    def _column(self, columns: dict, key: object) -> int:
        if key not in columns:
            columns[key], self.width = self.width, self.width + 1
        return columns[key]

    def _members(self) -> bytes:
        """Each set is a stretch of one table, with a 0 at both ends for numbers beyond it."""
        graph, sets = self._graph, [categories for _, categories in self._sets]
        require(all(min(each, default=0) >= 0 for each in sets), "a category is negative")
        ends = [max(each, default=0) + 1 for each in sets]
        require(sum(ends) <= MAX_CATEGORIES, f"more than {MAX_CATEGORIES:,} categories in all cuts")
        starts = np.cumsum([1, *np.add(ends, 1)])
        table = np.zeros(starts[-1], np.uint8)
        for start, categories in zip(starts, sets, strict=False):
            table[start + np.array(list(categories), np.int64)] = 1
        x = graph.columns(self._inputs, [feature for feature, _ in self._sets])
        missing = graph.op("IsNaN", x)
        known = graph.op("Max", graph.op("Where", missing, np.float32(0), x), np.float32(-1))
        place = graph.cast(graph.op("Min", known, np.array(ends, np.float32)), "int64")
        found = graph.op("Gather", table, graph.op("Add", place, starts[:-1]))
        return graph.op("Where", missing, x, graph.cast(found, "float32"))

    def _nonzero(self) -> bytes:
        graph = self._graph
        x = graph.columns(self._inputs, list(self._zeros))
        is_zero = graph.op("LessOrEqual", graph.op("Abs", x), _ZERO)
        return graph.op("Where", is_zero, np.float32(np.nan), x)

    def _sides(self) -> bytes:
        graph, planes = self._graph, np.array(list(self._planes), np.float64).T
        sums = graph.op("MatMul", graph.cast(self._inputs, "float64"), planes[:-2])
        above = graph.op("Greater", graph.op("Add", sums, planes[-2]), planes[-1])
        return graph.cast(above, "float32")
