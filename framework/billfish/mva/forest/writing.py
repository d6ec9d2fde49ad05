"""Trees to ONNX's TreeEnsemble operator."""

import numpy as np

from billfish.mva.forest.arrays import TreeArrays
from billfish.mva.onnx_proto import GraphWriter


def forest_graph(trees: TreeArrays, features: int, outputs: int, link: str | None) -> bytes:
    """ONNX for trees whose sums go through `link`: Sigmoid, Softmax, Tanh, Exp or None."""
    graph = GraphWriter(features)
    return finish_forest(graph, graph.features, trees, outputs, link)


def finish_forest(
    graph: GraphWriter, inputs: bytes, trees: TreeArrays, outputs: int, link: str | None
) -> bytes:
    """The same, for trees that read a float32 matrix which `graph` computes."""
    # ONNX has no tree without a split, so a lone leaf goes on both sides of one.
    lone = trees.roots < 0
    roots = np.where(lone, len(trees.feature) + np.cumsum(lone) - 1, trees.roots)
    left, right = (np.append(side, trees.roots[lone]) for side in (trees.left, trees.right))
    feature, threshold, missing_right = (np.pad(each, (0, lone.sum())) for each in trees[:3])
    lists = {
        "tree_roots": roots,
        "nodes_featureids": feature,
        "nodes_missing_value_tracks_true": ~missing_right,
        "nodes_truenodeids": np.maximum(left, ~left),
        "nodes_trueleafs": left < 0,
        "nodes_falsenodeids": np.maximum(right, ~right),
        "nodes_falseleafs": right < 0,
        "leaf_targetids": trees.output,
    }
    with np.errstate(over="ignore"):
        weights = trees.value.astype(np.float32)
    sums = graph.op(
        "TreeEnsemble",
        inputs,
        n_targets=outputs,
        nodes_modes=np.zeros(len(feature), np.uint8),
        nodes_splits=threshold,
        leaf_weights=weights,
        **{name: values.astype(np.int64).tolist() for name, values in lists.items()},
    )
    return graph.finish(graph.op(link, sums) if link else sums, outputs)
