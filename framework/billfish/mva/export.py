"""Writing dense networks as ONNX."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.mva.steps.base import needs

try:
    import onnx
except ModuleNotFoundError as error:
    raise needs(error.name, "a network") from None

# Old enough for every onnxruntime that billfish supports.
_OPSETS, _IR_VERSION = {"": 17}, 8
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
