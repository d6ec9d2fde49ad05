"""XGBoost's models, as `save_model` writes them in JSON or UBJSON."""

from typing import Any

import numpy as np

from billfish.mva.forest.arrays import NodeList, TreeArrays, below, joined, pointers_to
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

_PLAIN = (
    "reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror reg:absoluteerror "
    "reg:quantileerror binary:logitraw rank:pairwise rank:ndcg rank:map"
)
_LINKS = {
    **dict.fromkeys(_PLAIN.split()),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "Sigmoid"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "Softmax"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie", "survival:cox"], "Exp"),
}


def read_xgboost(document: Any) -> Converted:
    learner = document["learner"]
    sizes, objective = learner["learner_model_param"], learner["objective"]["name"]
    if objective not in _LINKS:
        raise Unsupported(f"the objective {objective!r} is not supported.")
    features, link = bounded(sizes["num_feature"], MAX_FEATURES, "features"), _LINKS[objective]
    outputs = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)))
    bounded(outputs, MAX_OUTPUTS, "outputs")
    graph = GraphWriter(features)
    columns = DerivedColumns(graph, graph.features, features)
    trees = [_base(sizes["base_score"], outputs, link)]
    for number, (tree, output, weight) in enumerate(_used_trees(learner)):
        with reading(f"tree {number}"):
            trees.append(_tree(tree, int(output), float(weight), columns))
    onnx = checked_forest(graph, columns.matrix(), columns.width, joined(trees), outputs, link)
    names = list(learner.get("feature_names", ()))
    require(len(names) in (0, features), f"it names {len(names)} of its {features} features")
    training = {"imported": "XGBoost", "objective": objective, "trees": len(trees) - 1}
    return Converted(onnx, names or features, output_names(outputs), training, True)


def _used_trees(learner: Any) -> list[tuple[Any, int, float]]:
    """Each tree with its output and weight."""
    booster, attributes = learner["gradient_booster"], learner.get("attributes", {})
    if booster["name"] not in ("gbtree", "dart"):
        raise Unsupported(f"the booster {booster['name']!r} is not supported.")
    model = booster.get("gbtree", booster)["model"]
    count = int(model["gbtree_model_param"]["num_trees"])
    require(count == len(model["trees"]), f"it holds {len(model['trees'])} of its {count} trees")
    weights = booster.get("weight_drop", model.get("weight_drop", [1.0] * count))
    found = list(zip(model["trees"], model["tree_info"], weights, strict=True))
    # XGBClassifier and its kin stop at the best round, where a plain Booster uses all.
    if "scikit_learn" in attributes and "best_iteration" in attributes:
        classes = max(model["tree_info"]) + 1
        parallel = int(model["gbtree_model_param"].get("num_parallel_tree", 1))
        return found[: (int(attributes["best_iteration"]) + 1) * classes * parallel]
    return found


def _base(text: str, outputs: int, link: str | None) -> TreeArrays:
    """The starting values as lone leaves. They are stored as scores, but for many classes."""
    base = numbers(text.strip("[]").replace(",", " "), what="base_score")
    base = (
        np.log(base / (1 - base)) if link == "Sigmoid" else np.log(base) if link == "Exp" else base
    )
    nodes = NodeList()
    for output, value in enumerate(np.broadcast_to(base, outputs)):
        nodes.leaf(None, value, output)
    return nodes.arrays()


def _tree(tree: Any, output: int, weight: float, columns: DerivedColumns) -> TreeArrays:
    if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
        raise Unsupported("trees with a vector in each leaf are not supported.")
    condition = np.array(tree["split_conditions"], np.float32).reshape(-1)
    feature, default_left, left, right = (
        np.array(tree[key], np.int64).reshape(len(condition))
        for key in ("split_indices", "default_left", "left_children", "right_children")
    )
    is_split, threshold = left != -1, below(condition)
    # Pruned nodes stay in the lists with this mark, out of every path.
    feature[feature >= 2**31 - 1] = 0
    require((feature[is_split] < columns.features).all(), "it cuts on an absent feature")
    lists = (tree.get(f"categories_{key}", ()) for key in ("nodes", "segments", "sizes"))
    for node, first, size in zip(*lists, strict=True):
        members = map(int, tree["categories"][first : first + size])
        feature[node], threshold[node] = columns.member(int(feature[node]), members), 0.5
    pointer = pointers_to(is_split)
    sides = pointer[left[is_split]], pointer[right[is_split]]
    value = condition[~is_split].astype(np.float64) * weight
    splits = feature[is_split], threshold[is_split], default_left[is_split] == 0
    return TreeArrays(*splits, *sides, value, np.full(len(value), output), pointer[[0]])
