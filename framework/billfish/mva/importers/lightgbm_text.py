"""LightGBM's text format, as `save_model` writes it."""

import re

import numpy as np

from billfish.mva.forest.arrays import TreeArrays, at_most, joined
from billfish.mva.importers.converted import Converted, checked_forest, output_names
from billfish.mva.importers.derived import DerivedColumns
from billfish.mva.importers.parsing import (
    MAX_FEATURES,
    MAX_OUTPUTS,
    Unsupported,
    bounded,
    numbers,
    reading,
    require,
)
from billfish.mva.onnx_proto import GraphWriter

_PLAIN = "custom regression regression_l1 huber fair quantile mape lambdarank rank_xendcg"
_LINKS = {
    **dict.fromkeys(_PLAIN.split()),
    **dict.fromkeys(["binary", "multiclassova", "cross_entropy"], "Sigmoid"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "Exp"),
    "multiclass": "Softmax",
}
# A split's decision_type has these two flags, and above them what counts as missing.
_CATEGORICAL, _DEFAULT_LEFT = 1, 2
_NOTHING_MISSING, _ZERO_MISSING = 0, 1


def read_lightgbm(text: str) -> Converted:
    head, blocks = _sections(text)
    features = bounded(int(head["max_feature_idx"]) + 1, MAX_FEATURES, "features")
    outputs = bounded(head["num_tree_per_iteration"], MAX_OUTPUTS, "outputs")
    objective, *options = head.get("objective", "custom").split()
    if objective not in _LINKS or "sqrt" in options:
        raise Unsupported(f"the objective {head['objective']!r} is not supported.")
    graph = GraphWriter(features)
    columns = DerivedColumns(graph, graph.features, features)
    trees = _trees(blocks, outputs, columns)
    factor = float(dict(option.split(":") for option in options).get("sigmoid", 1))
    if "average_output" in head:
        factor *= outputs / len(blocks)
    trees = trees._replace(value=trees.value * factor)
    onnx = checked_forest(graph, columns.matrix(), columns.width, trees, outputs, _LINKS[objective])
    names = head["feature_names"].split(" ")
    require(len(names) == features, f"it names {len(names)} of its {features} features")
    unnamed = all(re.fullmatch(r"Column_\d+", name) for name in names)
    training = {"imported": "LightGBM", "objective": objective, "trees": len(blocks)}
    return Converted(onnx, features if unnamed else names, output_names(outputs), training, True)


def plain_trees(text: str) -> TreeArrays:
    """The trees of a model of one output that has no categorical features."""
    head, blocks = _sections(text)
    features = int(head["max_feature_idx"]) + 1
    return _trees(blocks, 1, DerivedColumns(GraphWriter(features), b"", features))


def _sections(text: str) -> tuple[dict[str, str], list[dict[str, str]]]:
    body, end, _ = text.partition("end of trees")
    require(end, "it is cut short before 'end of trees'")
    head, *blocks = (
        dict(line.strip().partition("=")[::2] for line in section.splitlines())
        for section in body.split("\nTree=")
    )
    require(blocks, "it has no trees")
    return head, blocks


def _trees(blocks: list[dict[str, str]], outputs: int, columns: DerivedColumns) -> TreeArrays:
    trees = []
    for number, block in enumerate(blocks):
        with reading(f"tree {number}"):
            trees.append(_tree(block, number % outputs, columns))
    return joined(trees)


def _tree(block: dict[str, str], output: int, columns: DerivedColumns) -> TreeArrays:
    if block.get("is_linear", "0") != "0":
        raise Unsupported("linear trees are not supported.")
    value = numbers(block["leaf_value"], int(block["num_leaves"]), "leaf_value")
    feature, kind, left, right = (
        numbers(block[key], len(value) - 1, key).astype(np.int64)
        for key in ("split_feature", "decision_type", "left_child", "right_child")
    )
    limit = np.array(block["threshold"].split(), np.float64).reshape(len(feature))
    require((feature < columns.features).all(), "it cuts on a feature that does not exist")
    # Where training saw no missing value, LightGBM takes one as 0.
    missing_right = np.where(kind >> 2 == _NOTHING_MISSING, limit < 0, kind & _DEFAULT_LEFT == 0)
    for split in np.flatnonzero(kind & _CATEGORICAL):
        feature[split] = columns.member(feature[split], _categories(block, int(limit[split])))
        # Members go left, and all else right.
        left[split], right[split] = right[split], left[split]
        limit[split], missing_right[split] = 0.5, False
    for split in np.flatnonzero((kind & _CATEGORICAL == 0) & (kind >> 2 == _ZERO_MISSING)):
        feature[split] = columns.zero_as_missing(feature[split])
    leaves, root = (value, np.full(len(value), output)), np.array([0 if len(feature) else ~0])
    return TreeArrays(feature, at_most(limit), missing_right, left, right, *leaves, root)


def _categories(block: dict[str, str], number: int) -> list[int]:
    first, last = map(int, block["cat_boundaries"].split()[number : number + 2])
    words = np.array(block["cat_threshold"].split()[first:last], "<u4")
    return np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).tolist()
