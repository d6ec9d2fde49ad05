"""An ensemble of trees as plain arrays, whatever trained it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class TreeArrays(NamedTuple):
    """A row goes right at a split if its feature is above the threshold.

    `left`, `right` and `roots` point to split n as n, and to leaf n as ~n.
    """

    # For each split:
    feature: np.ndarray
    threshold: np.ndarray  # float32
    missing_right: np.ndarray
    left: np.ndarray
    right: np.ndarray
    # For each leaf:
    value: np.ndarray
    output: np.ndarray  # Which sum it adds to; the same throughout a tree.
    # For each tree:
    roots: np.ndarray


def at_most(limits: ArrayLike) -> np.ndarray:
    """Thresholds that send a float32 x left exactly if x <= limit."""
    limits = np.asarray(limits, np.float64)
    with np.errstate(over="ignore"):
        rounded = limits.astype(np.float32)
        return np.where(rounded > limits, np.nextafter(rounded, np.float32(-np.inf)), rounded)


def below(limits: ArrayLike) -> np.ndarray:
    """Thresholds that send a float32 x left exactly if x < limit."""
    return at_most(np.nextafter(np.asarray(limits, np.float64), -np.inf))


def pointers_to(is_split: np.ndarray) -> np.ndarray:
    """For one list of splits and leaves together, what points to each once they are apart."""
    return np.where(is_split, np.cumsum(is_split) - 1, ~(np.cumsum(~is_split) - 1))


class NodeList:
    """Collects trees node by node. A node's children are set once they have been added."""

    def __init__(self) -> None:
        self._splits: list[tuple[int, float, bool]] = []
        self._children: list[list[int]] = []
        self._leaves: list[tuple[float, int]] = []
        self._roots: list[int] = []

    def split(
        self, parent: tuple[int, bool] | None, feature: int, limit: float, missing_right: bool
    ) -> int:
        """Add a split that sends x <= limit left, as a root or on (a split, its right side)."""
        self._splits.append((feature, limit, missing_right))
        self._children.append([0, 0])
        self._attach(parent, len(self._splits) - 1)
        return len(self._splits) - 1

    def leaf(self, parent: tuple[int, bool] | None, value: float, output: int = 0) -> None:
        self._attach(parent, ~len(self._leaves))
        self._leaves.append((value, output))

    def arrays(self) -> TreeArrays:
        feature, limit, missing_right = np.array(self._splits, np.float64).reshape(-1, 3).T
        left, right = np.array(self._children, np.int64).reshape(-1, 2).T
        value, output = np.array(self._leaves, np.float64).reshape(-1, 2).T
        splits = (feature.astype(np.int64), at_most(limit), missing_right > 0, left, right)
        return TreeArrays(*splits, value, output.astype(np.int64), np.array(self._roots, np.int64))

    def _attach(self, parent: tuple[int, bool] | None, node: int) -> None:
        if parent is None:
            self._roots.append(node)
        else:
            self._children[parent[0]][parent[1]] = node


def joined(parts: Sequence[TreeArrays]) -> TreeArrays:
    shifted, splits, leaves = [], 0, 0
    for part in parts:
        left, right, roots = (
            np.where(links < 0, links - leaves, links + splits)
            for links in (part.left, part.right, part.roots)
        )
        shifted.append(part._replace(left=left, right=right, roots=roots))
        splits, leaves = splits + len(part.feature), leaves + len(part.value)
    return TreeArrays(*map(np.concatenate, zip(*shifted, strict=True)))
