"""Writing dense networks and boosted trees as ONNX."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from billfish.mva.steps.base import needs

try:
    import onnx
except ModuleNotFoundError as error:
    raise needs(error.name, "a network or trees") from None

# Old enough for every onnxruntime that billfish supports.
_OPSETS, _IR_VERSION = {"": 17, "ai.onnx.ml": 3}, 8
_OPERATORS = {"relu": "Relu", "tanh": "Tanh", "sigmoid": "Sigmoid", "linear": "Identity"}
_node = onnx.helper.make_node

Layers = list[tuple[np.ndarray, np.ndarray]]


def dense_graph(
    layers: Layers, activations: Sequence[str] | None = None, last: str = "Sigmoid"
) -> bytes:
    """ONNX for (weight, bias) layers, each weight (outputs, inputs); by default SiLU between."""
    nodes, tensors, value = [], [], "features"
    for index, layer in enumerate(layers):
        names, linear = [f"weight{index}", f"bias{index}"], f"linear{index}"
        for array, name in zip(layer, names, strict=True):
            tensors.append(onnx.numpy_helper.from_array(array.astype(np.float32), name))
        nodes.append(_node("Gemm", [value, *names], [linear], transB=1))
        value = f"hidden{index}"
        if index == len(layers) - 1:
            nodes.append(_node(last, [linear], ["scores"]))
        elif activations is None or activations[index] == "silu":
            nodes.append(_node("Sigmoid", [linear], [f"gate{index}"]))
            nodes.append(_node("Mul", [linear, f"gate{index}"], [value]))
        else:
            nodes.append(_node(_OPERATORS[activations[index]], [linear], [value]))
    return _model("dense", nodes, tensors, layers[0][0].shape[1], len(layers[-1][1]))


def forest_graph(dump: Mapping[str, Any]) -> bytes:
    """ONNX for what LightGBM's `dump_model` gives for a classifier without categorical inputs."""
    outputs = dump["num_tree_per_iteration"]
    lists: dict[str, list[Any]] = defaultdict(list)
    for tree, info in enumerate(dump["tree_info"]):
        nodes = [info["tree_structure"]]
        # The list grows while it is walked, so a node's number is its place in it.
        for number, node in enumerate(nodes):
            if "leaf_value" in node:
                entry = _LEAF | {"target_treeids": tree, "target_nodeids": number}
                entry |= {"target_ids": tree % outputs, "target_weights": float(node["leaf_value"])}
            else:
                entry = _branch(node, len(nodes))
                nodes += [node["left_child"], node["right_child"]]
            for key, value in (entry | {"nodes_treeids": tree, "nodes_nodeids": number}).items():
                lists[key].append(value)
    attributes: dict[str, Any] = {"domain": "ai.onnx.ml", "n_targets": outputs, **lists}
    forest = _node("TreeEnsembleRegressor", ["features"], ["sums"], **attributes)
    last = _node("Sigmoid" if outputs == 1 else "Softmax", ["sums"], ["scores"])
    return _model("forest", [forest, last], [], dump["max_feature_idx"] + 1, outputs)


_LEAF: dict[str, Any] = {
    "nodes_modes": "LEAF",
    "nodes_featureids": 0,
    "nodes_values": 0.0,
    "nodes_truenodeids": 0,
    "nodes_falsenodeids": 0,
    "nodes_missing_value_tracks_true": 0,
}


def _branch(node: Mapping[str, Any], left: int) -> dict[str, Any]:
    threshold = float(np.clip(node["threshold"], -1e30, 1e30))
    # Inputs are float32, so the largest float32 not above the threshold cuts exactly alike.
    rounded = np.float32(threshold)
    if float(rounded) > threshold:
        rounded = np.nextafter(rounded, np.float32(-np.inf))
    # Where training saw no missing value, LightGBM takes one as 0.
    missing_left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
    return {
        "nodes_modes": "BRANCH_LEQ",
        "nodes_featureids": node["split_feature"],
        "nodes_values": float(rounded),
        "nodes_truenodeids": left,
        "nodes_falsenodeids": left + 1,
        "nodes_missing_value_tracks_true": int(missing_left),
    }


def _model(name: str, nodes: list[Any], tensors: list[Any], inputs: int, outputs: int) -> bytes:
    ports = [
        [onnx.helper.make_tensor_value_info(port, onnx.TensorProto.FLOAT, ["rows", size])]
        for port, size in (("features", inputs), ("scores", outputs))
    ]
    graph = onnx.helper.make_graph(nodes, name, ports[0], ports[1], tensors)
    domains = sorted({node.domain for node in nodes})
    opsets = [onnx.helper.make_opsetid(domain, _OPSETS[domain]) for domain in domains]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return model.SerializeToString(deterministic=True)
