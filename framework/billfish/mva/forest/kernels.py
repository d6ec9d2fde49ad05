"""Two ways through a forest that give the same sums to the bit: for many rows, and for few.

Indices are unsigned where it counts, which spares numba's test for negative ones.
"""

import math
from typing import Any

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish.mva.preprocessing import LARGEST_INPUT

#: Rows that are swept together, and the bytes of a vector register.
BLOCK, LANES = 512, 32
#: Thresholds that one pass over a column compares with.
PASS = 4
#: The ONNX operators that may follow the trees, with their numbers for `apply_link`.
LINKS = {"Sigmoid": 0, "Softmax": (_SOFTMAX := 1), "Tanh": (_TANH := 2), "Exp": (_EXP := 3)}
#: Steps of a walk before the trees that have reached a leaf are put aside.
_STRIDE = 4
_LARGEST = np.float32(LARGEST_INPUT)
_index: Any = np.uint64
Array = np.ndarray


@kernel
def lay_out(
    left: Array,
    right: Array,
    roots: Array,
    splits: Array,
    leaves: Array,
    children: Array,
    spans: Array,
    starts: Array,
) -> bool:
    """Number splits and leaves depth first. False if paths meet or loop.

    `splits` and `leaves` get the old numbers, and `starts` each tree's first split. `spans` gets
    the first leaf under each split and under its right side, counted within the tree.
    """
    pending = np.empty((len(splits) + 2, 2), np.int64)
    split = leaf = 0
    for tree in range(len(roots)):
        starts[tree], first_leaf = split, leaf
        pending[0, 0], pending[0, 1], top = roots[tree], -1, 1
        while top:
            top -= 1
            node, side = pending[top, 0], pending[top, 1]
            if (node >= 0 and split == len(splits)) or (node < 0 and leaf == len(leaves)):
                return False
            if side >= 0:
                children[side], spans[side] = split if node >= 0 else ~leaf, leaf - first_leaf
            if node < 0:
                leaves[leaf] = ~node
                leaf += 1
            else:
                splits[split] = node
                pending[top, 0], pending[top, 1] = right[node], 2 * split + 1
                pending[top + 1, 0], pending[top + 1, 1] = left[node], 2 * split
                top, split = top + 2, split + 1
    starts[len(roots)] = split
    return True


@inline_kernel
def _ordered(x: Any, missing_right: bool) -> Any:
    """The input, clipped, with NaN beyond every threshold on its side."""
    missing = np.float32(np.inf if missing_right else -np.inf)
    return missing if np.isnan(x) else min(max(x, -_LARGEST), _LARGEST)


@kernel
def walk(
    inputs: Array,
    row_step: int,
    feature_step: int,
    first: int,
    sums: Array,
    features: int,
    nodes: Array,
    value: Array,
    trees: Array,
) -> None:
    """Rows from `first` on, one by one. The trees take steps in turn, so that their loads overlap.

    `nodes` has four numbers for each split: its two children, its column, which is twice its
    feature plus 1 if NaN goes right, and the bits of its threshold.
    """
    count, threshold = len(trees) - 1, nodes.view(np.float32)
    x, reached = np.empty(2 * features, np.float32), np.empty(count, np.int32)
    at, tree_of = np.empty(count, np.int32), np.empty(count, np.uint32)
    for row in range(first, sums.shape[1]):
        for feature in range(features):
            given = inputs[row * row_step + feature * feature_step]
            x[2 * feature], x[2 * feature + 1] = _ordered(given, False), _ordered(given, True)
        for tree in range(count):
            start = trees[tree, 0]
            at[tree] = start if trees[tree + 1, 0] > start else ~(start + tree)
            tree_of[tree] = tree
        active = _index(count)
        while active:
            for _ in range(_STRIDE):
                for walker in range(active):
                    at[walker] = _step(at[walker], x, nodes, threshold)
            kept = _index(0)
            for walker in range(active):
                node, slot = at[walker], tree_of[walker]
                reached[slot], at[kept], tree_of[kept] = node, node, slot
                kept += _index(node >= 0)
            active = kept
        for tree in range(count):
            sums[_index(trees[tree, 1]), row] += value[_index(~reached[tree])]


@inline_kernel
def _step(node: int, x: Array, nodes: Array, threshold: Array) -> int:
    """The next node; a leaf stays. Masks stand for branches, which could not be predicted."""
    is_leaf = node >> 31
    split = _index(4 * (node & ~is_leaf))
    above = x[_index(nodes[split + _index(2)])] > threshold[split + _index(3)]
    return (nodes[split + _index(above)] & ~is_leaf) | (node & is_leaf)


@kernel
def sweep(
    inputs: Array,
    row_step: int,
    feature_step: int,
    rows: Any,
    sums: Array,
    ladders: Array,
    rungs: Array,
    steps: Array,
    value: Array,
    trees: Array,
) -> None:
    """The first `rows` rows, a block at a time, by vector instructions on a byte for each row.

    A row's byte is the first leaf that it can still reach. Every split, in depth-first order,
    moves the rows that stand at its first leaf and lie above its threshold to its right side's.
    `steps` holds a split's ladder, its rung on it, and those two leaves.
    """
    codes, leaf = np.empty(len(ladders) * BLOCK, np.int8), np.empty(BLOCK, np.uint8)
    x, passed = np.zeros(BLOCK, np.float32), np.empty(BLOCK, np.int32)
    for first in range(0, rows, BLOCK):
        size = min(BLOCK, rows - first)
        padded = _index((size + LANES - 1) // LANES * LANES)
        for ladder in range(len(ladders)):
            start = first * row_step + ladders[ladder, 0] // 2 * feature_step
            for row in range(size):
                x[row] = inputs[_index(start + row * row_step)]
            _climb(x, padded, ladders, ladder, rungs, passed, codes)
        for tree in range(len(trees) - 1):
            for lane in range(padded):
                leaf[lane] = 0
            for split in range(_index(trees[tree, 0]), _index(trees[tree + 1, 0])):
                offset, rung = _index(steps[split, 0] * BLOCK), np.int8(steps[split, 1])
                here, there = np.uint8(steps[split, 2]), np.uint8(steps[split, 3])
                for lane in range(padded):
                    at = leaf[lane]
                    leaf[lane] = there if (at == here) & (codes[offset + lane] > rung) else at
            values, output = _index(trees[tree, 0] + tree), _index(trees[tree, 1])
            for lane in range(_index(size)):
                sums[output, _index(first) + lane] += value[values + _index(leaf[lane])]


@inline_kernel
def _climb(
    x: Array, rows: Any, ladders: Array, ladder: int, rungs: Array, passed: Array, codes: Array
) -> None:
    """Code each input as the number of a ladder's sorted thresholds below it, less 128."""
    missing_right = ladders[ladder, 0] % 2 == 1
    for row in range(rows):
        x[row], passed[row] = _ordered(x[row], missing_right), -128
    for rung in range(ladders[ladder, 1], ladders[ladder, 2], PASS):
        a, b, c, d = rungs[rung], rungs[rung + 1], rungs[rung + 2], rungs[rung + 3]
        for row in range(rows):
            passed[row] += (x[row] > a) + (x[row] > b) + (x[row] > c) + (x[row] > d)
    for row in range(rows):
        codes[_index(ladder * BLOCK) + row] = passed[row]


@kernel
def apply_link(sums: Array, link: int) -> None:
    """In place, on (outputs, rows)."""
    outputs, rows = sums.shape
    for row in range(rows):
        if link == _SOFTMAX:
            top, total = -np.inf, 0.0
            for output in range(outputs):
                top = max(top, sums[output, row])
            for output in range(outputs):
                sums[output, row] = math.exp(sums[output, row] - top)
                total += sums[output, row]
            for output in range(outputs):
                sums[output, row] /= total
        else:
            for output in range(outputs):
                x = sums[output, row]
                if link == _EXP:
                    sums[output, row] = math.exp(min(x, 700.0))
                else:
                    sums[output, row] = math.tanh(x) if link == _TANH else 1 / (1 + math.exp(-x))
