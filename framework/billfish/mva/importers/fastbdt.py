"""FastBDT's text format: a bare forest, or from its version 5 on a whole classifier."""

import math
from collections.abc import Iterator

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.forest.arrays import NodeList, TreeArrays
from billfish.mva.importers.converted import checked_forest
from billfish.mva.importers.parsing import reading, require
from billfish.mva.onnx_proto import GraphWriter


class _Words:
    def __init__(self, text: str) -> None:
        self._words, self._at = text.split(), 0

    def take(self, count: int) -> np.ndarray:
        if not 0 <= count <= len(self._words) - self._at:
            raise BillfishError(f"it is cut short after {self._at} numbers.")
        self._at += count
        return np.array(self._words[self._at - count : self._at], np.float64)

    def whole(self) -> int:
        return int(self.take(1)[0])

    def vector(self) -> np.ndarray:
        return self.take(self.whole())

    def repeats(self) -> Iterator[int]:
        return iter(range(self.whole()))


def fastbdt_graph(text: str, features: int, is_classifier: bool) -> bytes:
    words, graph = _Words(text), GraphWriter(features)
    inputs, width = graph.features, features
    if is_classifier:
        # Its version, trees and depth; bins; shrinkage, sampling, sPlot and flatness.
        _ = words.take(3), words.vector(), words.take(4)
        purified, _ = words.vector(), words.whole()
        binnings = [(words.whole(), words.vector()) for _ in words.repeats()]
        purities = [words.vector() for _ in words.repeats()]
        own, _, _, cuts_values = words.take(4)
        require(own == features, f"it takes {own:.0f} features, but {features} are listed")
        if not cuts_values:
            _forest(words)
            inputs, width = _bins(graph, binnings[:features], purified, iter(purities))
    trees, link = _forest(words)
    return checked_forest(graph, inputs, width, trees, 1, link)


def _forest(words: _Words) -> tuple[TreeArrays, str | None]:
    start, shrinkage, is_probability = words.take(3)
    # The probability is 1 / (1 + exp(-2 F)).
    factor, nodes = 2 if is_probability else 1, NodeList()
    nodes.leaf(None, factor * start)
    for number in words.repeats():
        with reading(f"tree {number}"):
            cuts = words.take(4 * words.whole()).reshape(-1, 4)
            weights, _purities, _entries = words.vector(), words.vector(), words.vector()
            require(len(weights) == 2 * len(cuts) + 1, "its cuts and weights do not match")
            _tree(nodes, cuts, (factor * shrinkage * weights).tolist())
    return nodes.arrays(), "Sigmoid" if is_probability else None


def _tree(nodes: NodeList, cuts: np.ndarray, weights: list[float]) -> None:
    """Node n has the children 2n + 1 and 2n + 2. A row stops where its feature is missing."""
    limits = np.nextafter(cuts[:, 1].astype(np.float32).astype(np.float64), -np.inf)
    pending: list[tuple[int, tuple[int, bool] | None]] = [(0, None)]
    for node, parent in pending:
        if node >= len(cuts) or not cuts[node, 2]:
            nodes.leaf(parent, weights[node])
            continue
        feature, limit = int(cuts[node, 0]), limits[node]
        present = nodes.split(parent, feature, math.inf, True)
        nodes.leaf((present, True), weights[node])
        split = nodes.split((present, False), feature, math.inf if np.isnan(limit) else limit, True)
        pending += [(2 * node + 1, (split, False)), (2 * node + 2, (split, True))]


def _bins(
    graph: GraphWriter,
    binnings: list[tuple[int, np.ndarray]],
    purified: np.ndarray,
    purities: Iterator[np.ndarray],
) -> tuple[bytes, int]:
    """Each feature's bin, followed where asked by the bin's rank in purity. Bin 0 is missing."""
    columns = []
    for feature, (levels, edges) in enumerate(binnings):
        require(
            0 < levels <= 24 and len(edges) == 2**levels + 1, f"feature {feature} lacks its bins"
        )
        x, number = (
            graph.columns(graph.features, [feature]),
            graph.op("Identity", np.zeros((1, 1), np.int64)),
        )
        table = graph.op("Identity", _rising(edges))
        for level in reversed(range(levels)):
            further = graph.op("Add", number, np.int64(2**level))
            above = graph.op("GreaterOrEqual", x, graph.op("Gather", table, further))
            number = graph.op("Where", above, further, number)
        number = graph.op("Add", number, np.int64(1))
        number = graph.op("Where", graph.op("IsNaN", x), np.int64(0), number)
        meanings = [np.arange(2**levels + 1.0)]
        if purified[feature]:
            meanings.append(next(purities, np.empty(0)))
            require(len(meanings[1]) >= len(meanings[0]), f"feature {feature} lacks its purities")
        for each in meanings:
            columns.append(graph.op("Gather", np.float32(np.where(each, each, np.nan)), number))
    return graph.op("Concat", *columns, axis=1), len(columns)


def _rising(edges: np.ndarray) -> np.ndarray:
    """As FastBDT takes them when it loads a file: if many are equal, each distinct one once."""
    distinct = np.unique(edges.astype(np.float32))
    if (spare := len(edges) - len(distinct)) >= 2:
        return np.pad(distinct, (1, spare - 1), "edge")
    return np.sort(edges.astype(np.float32))
