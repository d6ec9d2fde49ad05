import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from onnx import TensorProto, helper

from billfish.errors import BillfishError
from billfish.mva.forest.arrays import NodeList
from billfish.mva.forest.evaluator import Forest
from billfish.mva.forest.graph import open_forest
from billfish.mva.forest.writing import finish_forest, forest_graph
from billfish.mva.model import Model
from billfish.mva.onnx_graph import open_session
from billfish.mva.onnx_proto import GraphWriter
from billfish.mva.preprocessing import Preprocessing

# Inputs and thresholds share a grid, so that many inputs lie exactly on a cut.
GRID = np.linspace(-3, 3, 601).astype(np.float32)


def random_trees(rng, sizes, outputs=1):
    nodes = NodeList()
    for tree, leaves in enumerate(sizes):
        ends = [None]
        while len(ends) < leaves:
            parent = ends.pop(rng.integers(len(ends)))
            split = nodes.split(parent, rng.integers(3), rng.choice(GRID), rng.random() < 0.5)
            ends += [(split, False), (split, True)]
        for end in ends:
            nodes.leaf(end, rng.normal(0, 0.2), tree % outputs)
    return nodes.arrays()


def random_rows(rng, rows):
    return rng.choice([*GRID, *[np.nan] * 60, np.inf, -np.inf], (rows, 3)).astype(np.float32)


def by_onnxruntime(onnx, rows):
    return open_session(onnx, "").run(None, {"features": rows})[0]


@pytest.mark.parametrize(
    ("sizes", "outputs", "link"),
    [
        ([1, 1], 1, None),
        ([2, 8, 1, 16] * 5, 1, "Sigmoid"),
        ([256] * 12, 3, "Softmax"),
        ([257, 3, 1, 900], 1, "Tanh"),
    ],
)
def test_random_forests_agree_with_onnxruntime_whatever_the_batch(sizes, outputs, link):
    rng = np.random.default_rng(len(sizes))
    onnx = forest_graph(random_trees(rng, sizes, outputs), 3, outputs, link)
    forest, rows = open_forest(onnx, 3, outputs, ""), random_rows(rng, 1030)
    scores = forest(rows)
    assert_allclose(scores, by_onnxruntime(onnx, rows), atol=2e-6)
    assert_array_equal(forest(np.asfortranarray(rows)), scores)
    for size in (1, 7, 200, 600):
        parts = [forest(rows[first : first + size]) for first in range(0, len(rows), size)]
        assert_array_equal(np.concatenate(parts), scores)


def regressor(mode, **changes):
    lists = {
        "n_targets": 1,
        "base_values": [10.0],
        "nodes_treeids": [4] * 5,
        "nodes_nodeids": [0, 1, 2, 4, 3],
        "nodes_modes": [mode, "LEAF", mode, "LEAF", "LEAF"],
        "nodes_featureids": [0, 0, 2, 0, 0],
        "nodes_values": [0.5, 0.0, -1.0, 0.0, 0.0],
        "nodes_truenodeids": [2, 0, 4, 0, 0],
        "nodes_falsenodeids": [1, 0, 3, 0, 0],
        "nodes_missing_value_tracks_true": [1, 0, 0, 0, 0],
        "target_treeids": [4] * 3,
        "target_nodeids": [3, 1, 4],
        "target_ids": [0] * 3,
        "target_weights": [1.0, 2.0, 4.0],
    } | changes
    node = helper.make_node(
        "TreeEnsembleRegressor", ["features"], ["y"], domain="ai.onnx.ml", **lists
    )
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", size])]
        for name, size in (("features", 3), ("y", 1))
    ]
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    graph = helper.make_graph([node], "trees", *ports)
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def model_of(onnx, fill=None):
    steps = dict.fromkeys("abc", Preprocessing(fill=fill))
    return Model(onnx, steps, ["y"], dict.fromkeys("abc", (0.0,)))


@pytest.mark.parametrize("mode", ["LEQ", "LT", "GTE", "GT", "EQ"])
def test_the_older_operator_agrees_with_onnxruntime_in_every_mode(mode):
    onnx, rows = regressor(f"BRANCH_{mode}"), random_rows(np.random.default_rng(1), 5000)
    assert (open_forest(onnx, 3, 1, "") is None) == (mode == "EQ")
    model, expected = model_of(onnx), by_onnxruntime(onnx, rows)[:, 0]
    assert_array_equal(model.evaluate_matrix(rows), expected)
    assert_array_equal(model.evaluate(dict(zip("abc", rows.T, strict=True))), expected)


def test_a_matrix_is_preprocessed_and_checked_like_named_features():
    model = model_of(regressor("BRANCH_LEQ"), fill=9.0)
    assert model.evaluate_matrix(np.array([[np.nan, 0, 0], [0, 0, -1]])).tolist() == [12, 14]
    with pytest.raises(BillfishError, match=r"takes 3 features, not the shape \(2, 2\)"):
        model.evaluate_matrix(np.zeros((2, 2)))
    with pytest.raises(BillfishError, match="needs the feature 'c'"):
        model_of(regressor("BRANCH_LEQ")).evaluate({"a": [1], "b": [1]})


def test_nodes_before_the_trees_run_first():
    rng, graph = np.random.default_rng(2), GraphWriter(2)
    mixed = graph.op("MatMul", graph.features, np.float32([[1, 0, 1], [0, 1, 1]]))
    onnx = finish_forest(graph, mixed, random_trees(rng, [9] * 9), 1, None)
    rows = rng.normal(size=(300, 2)).astype(np.float32)
    assert_allclose(open_forest(onnx, 2, 1, "")(rows), by_onnxruntime(onnx, rows), atol=1e-6)


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("left", 0, "meet or loop"),
        ("right", 99, "node that does not exist"),
        ("roots", -99, "node that does not exist"),
        ("feature", 3, "feature that does not exist"),
        ("output", -1, "output that does not exist"),
        ("value", np.inf, "not a number"),
    ],
)
def test_unsound_trees_never_reach_a_kernel(field, value, cause):
    trees = random_trees(np.random.default_rng(3), [5, 5])
    getattr(trees, field)[0] = value
    with pytest.raises(ValueError, match=cause):
        Forest(trees, 3, 1, [])
