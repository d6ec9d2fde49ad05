"""A forest laid out for its kernels."""

import functools

import numpy as np

from billfish.kernels import kernel_array
from billfish.mva.forest.arrays import TreeArrays
from billfish.mva.forest.kernels import BLOCK, LINKS, PASS, apply_link, lay_out, sweep, walk

#: A sweep holds a leaf's number, and a code for an input, in a byte.
_MOST_LEAVES, _MOST_RUNGS = 256, 252


class Forest:
    """Sums the leaves that each row reaches, in float64. Raises ValueError for unsound arrays."""

    def __init__(self, trees: TreeArrays, features: int, outputs: int, links: list[str]) -> None:
        _check(trees, features, outputs)
        self.features, self.outputs = features, outputs
        if not LINKS.keys() >= set(links):
            raise ValueError("more than a link follows the trees")
        self._links = [LINKS[link] for link in links]
        count, size = len(trees.roots), len(trees.feature)
        splits, leaves = np.zeros(size, np.int64), np.zeros(size + count, np.int64)
        children, self._spans = np.zeros((2, 2 * size), np.int32)
        starts = np.zeros(count + 1, np.int64)
        left, right, roots = (kernel_array(x, np.int64) for x in (*trees[3:5], trees.roots))
        if not lay_out(left, right, roots, splits, leaves, children, self._spans, starts):
            raise ValueError("the paths through its trees meet or loop")
        splits, leaves = splits[: starts[-1]], leaves[: starts[-1] + count]
        output = trees.output[leaves[starts[:-1] + np.arange(count)]]
        if (np.repeat(output, np.diff(starts) + 1) != trees.output[leaves]).any():
            raise ValueError("a tree adds to several outputs")
        self._trees = np.column_stack([starts, np.append(output, 0)])
        # A spare split comes last, so that a forest of lone leaves has one to read.
        nodes = np.zeros((len(splits) + 1, 4), np.int32)
        self._nodes, self._column = nodes.ravel(), nodes[:-1, 2]
        self._threshold = nodes[:-1, 3].view(np.float32)
        nodes[:-1, :2] = children.reshape(-1, 2)[: len(splits)]
        self._column[:] = (2 * trees.feature + trees.missing_right)[splits]
        # Infinity stands for NaN in the kernels, so no threshold may reach it.
        self._threshold[:] = np.minimum(trees.threshold[splits], np.finfo(np.float32).max)
        self._value = trees.value[leaves].astype(np.float64)
        self._sweepable = bool(np.diff(starts).max() < _MOST_LEAVES)
        # With fewer rows, a sweep's idle lanes cost more than walking does.
        self._fewest_swept = 6 + len(splits) // (12 * count)

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        """(rows, outputs), from a matrix of shape (rows, features) in either memory order."""
        rows, features = matrix.shape
        if features != self.features:
            raise ValueError(f"the forest takes {self.features} features, not {features}")
        by_feature = matrix.flags.f_contiguous
        inputs = matrix.ravel("F" if by_feature else "C")
        if inputs.dtype != np.float32 or not inputs.flags.behaved:
            inputs = kernel_array(inputs, np.float32)
        source: tuple[np.ndarray, int, int] = (
            (inputs, 1, rows) if by_feature else (inputs, features, 1)
        )
        sums, rest = np.zeros((self.outputs, rows)), rows % BLOCK
        swept = 0 if not self._sweepable else rows - rest if rest < self._fewest_swept else rows
        if swept:
            sweep(*source, swept, sums, *self._ladders, self._value, self._trees)
        if swept < rows:
            walk(*source, swept, sums, features, self._nodes, self._value, self._trees)
        for link in self._links:
            apply_link(sums, link)
        return sums.T

    @functools.cached_property
    def _ladders(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A ladder is a run of one column's distinct thresholds, in rising order: its rungs."""
        levels, level = np.unique(self._threshold, return_inverse=True)
        base = max(len(levels), 1)
        cuts, cut = np.unique(self._column.astype(np.int64) * base + level, return_inverse=True)
        column = cuts // base
        rung = (np.arange(len(cuts)) - np.searchsorted(column, column)) % _MOST_RUNGS
        ladder = np.cumsum(rung == 0) - 1
        sizes = -(-np.bincount(ladder) // PASS) * PASS
        starts = np.cumsum(sizes) - sizes
        rungs = np.full(sizes.sum(), np.inf, np.float32)
        rungs[starts[ladder] + rung] = levels[cuts % base]
        spans = self._spans.reshape(-1, 2)[: len(cut)]
        steps = np.column_stack([ladder[cut], rung[cut] - 128, spans]).astype(np.int32)
        return np.column_stack([column[rung == 0], starts, starts + sizes]), rungs, steps


def load_kernels() -> None:
    """Compile or load them, by sweeping and walking a tree of one split."""
    zero, leaves = np.zeros(1, np.int64), np.zeros(2, np.int64)
    split = (zero, np.zeros(1, np.float32), np.zeros(1, bool), ~zero, ~zero - 1)
    forest = Forest(TreeArrays(*split, np.zeros(2), leaves, zero), 1, 1, ["Sigmoid"])
    forest.scores(np.zeros((BLOCK + 1, 1), np.float32))


def _check(trees: TreeArrays, features: int, outputs: int) -> None:
    splits, leaves = len(trees.feature), len(trees.value)
    if {len(each) for each in trees[:5]} != {splits} or len(trees.output) != leaves:
        raise ValueError("its lists differ in length")
    if not len(trees.roots):
        raise ValueError("it has no trees")
    links = np.concatenate([trees.left, trees.right, trees.roots])
    for name, indices, low, high in (
        ("node", links, -leaves, splits),
        ("feature", trees.feature, 0, features),
        ("output", trees.output, 0, outputs),
    ):
        if len(indices) and (indices.min() < low or indices.max() >= high):
            raise ValueError(f"a tree refers to a {name} that does not exist")
    if np.isnan(trees.threshold).any() or not np.isfinite(trees.value).all():
        raise ValueError("a threshold or leaf is not a number")
