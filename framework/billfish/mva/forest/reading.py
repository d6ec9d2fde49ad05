"""Trees from ONNX's operators. What the kernels cannot evaluate raises ValueError."""

from collections import defaultdict
from typing import Any

import numpy as np

from billfish.mva.forest.arrays import TreeArrays, at_most, below, pointers_to
from billfish.mva.onnx_proto import DATA_TYPES

#: In the order of TreeEnsemble's numbers for them.
_MODES = [b"BRANCH_LEQ", b"BRANCH_LT", b"BRANCH_GTE", b"BRANCH_GT"]
_TRANSFORMS = {0: None, 1: "Softmax", 2: "Sigmoid"}
_TRANSFORMS_BY_NAME = {b"NONE": 0, b"SOFTMAX": 1, b"LOGISTIC": 2}


class _Attributes:
    def __init__(self, node: Any) -> None:
        self._found = {each.name.decode(): each for each in node.attribute}
        if any(name.endswith("_as_tensor") for name in self._found):
            raise ValueError("it is in double precision")

    def get(self, name: str, field: str, default: Any = ()) -> Any:
        return getattr(self._found[name], field) if name in self._found else default

    def ints(self, name: str) -> np.ndarray:
        return np.array(self.get(name, "ints"), np.int64)

    def floats(self, name: str) -> np.ndarray:
        return np.array(self.get(name, "floats"), np.float32)

    def tensor(self, name: str, dtype: str) -> np.ndarray:
        tensor = self.get(name, "t", None)
        if tensor is None or tensor.data_type != DATA_TYPES[dtype]:
            raise ValueError(f"{name} is not {dtype}")
        if tensor.raw_data:
            return np.frombuffer(tensor.raw_data, np.dtype(dtype).newbyteorder("<"))
        return np.array(tensor.float_data or tensor.int32_data).astype(dtype)


def read_trees(node: Any) -> tuple[TreeArrays, int, str | None]:
    """The trees, their number of outputs, and the operator that the node applies to their sums."""
    found = _Attributes(node)
    if node.op_type == b"TreeEnsemble":
        trees, transform = _ensemble(found), found.get("post_transform", "i", 0)
        summed = found.get("aggregate_function", "i", 1) == 1
    else:
        trees = _regressor(found)
        transform = _TRANSFORMS_BY_NAME.get(found.get("post_transform", "s", b"NONE"))
        summed = found.get("aggregate_function", "s", b"SUM") == b"SUM"
    outputs = found.get("n_targets", "i", 0)
    # With one output, onnxruntime's releases differ on whether the transform is applied.
    if not summed or transform not in _TRANSFORMS or (transform and outputs == 1):
        raise ValueError("its output is not a plain sum")
    return trees, outputs, _TRANSFORMS[transform]


def _ensemble(found: _Attributes) -> TreeArrays:
    true, false = (
        np.where(
            found.ints(f"nodes_{side}leafs"), ~(ids := found.ints(f"nodes_{side}nodeids")), ids
        )
        for side in ("true", "false")
    )
    modes, limits = found.tensor("nodes_modes", "uint8"), found.tensor("nodes_splits", "float32")
    splits = _splits(modes, limits, _missing(found, len(modes)), true, false)
    leaves = found.tensor("leaf_weights", "float32"), found.ints("leaf_targetids")
    return TreeArrays(found.ints("nodes_featureids"), *splits, *leaves, found.ints("tree_roots"))


def _regressor(found: _Attributes) -> TreeArrays:
    """Its nodes are listed with their tree's number and their own, each tree's root first."""
    numbers = defaultdict(lambda: len(_MODES), {b"LEAF": -1} | {m: n for n, m in enumerate(_MODES)})
    modes = np.array([numbers[mode] for mode in found.get("nodes_modes", "strings")], np.int64)
    tree, is_split = found.ints("nodes_treeids"), modes >= 0
    keys = (tree << 32) + found.ints("nodes_nodeids")
    order = np.argsort(keys, kind="stable")
    pointer = pointers_to(is_split)

    def pointers(trees: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        wanted = (trees << 32) + nodes
        places = order[np.searchsorted(keys[order], wanted)]
        if (keys[places] != wanted).any():
            raise ValueError("a node is absent")
        return pointer[places]

    true, false = (
        pointers(tree[is_split], found.ints(f"nodes_{side}nodeids")[is_split])
        for side in ("true", "false")
    )
    limits, missing = found.floats("nodes_values"), _missing(found, len(modes))
    splits = _splits(modes[is_split], limits[is_split], missing[is_split], true, false)
    leaf = ~pointers(found.ints("target_treeids"), found.ints("target_nodeids"))
    by_leaf = np.argsort(leaf)
    if not np.array_equal(leaf[by_leaf], np.arange((~is_split).sum())):
        raise ValueError("a leaf has not exactly one value")
    # Each base value becomes a tree of one leaf.
    base = found.floats("base_values")
    value = np.append(found.floats("target_weights")[by_leaf], base)
    output = np.append(found.ints("target_ids")[by_leaf], np.arange(len(base)))
    roots = pointer[np.sort(np.unique(tree, return_index=True)[1])]
    roots = np.append(roots, ~np.arange(len(leaf), len(value)))
    return TreeArrays(found.ints("nodes_featureids")[is_split], *splits, value, output, roots)


def _missing(found: _Attributes, nodes: int) -> np.ndarray:
    given = found.ints("nodes_missing_value_tracks_true") != 0
    return given if len(given) else np.zeros(nodes, bool)


def _splits(
    modes: np.ndarray, limits: np.ndarray, missing: np.ndarray, true: np.ndarray, false: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each split's threshold, whether NaN goes right, and its left and right sides."""
    if not modes.any():
        return limits, ~missing, true, false
    if (modes >= len(_MODES)).any():
        raise ValueError("a split tests for equality")
    true_is_right = modes >= 2
    threshold = np.where((modes == 1) | (modes == 2), below(limits), at_most(limits))
    left, right = np.where(true_is_right, false, true), np.where(true_is_right, true, false)
    return threshold, missing == true_is_right, left, right
