"""Small ONNX models whose outputs have closed forms."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing


def linear_proto(weights, rows="rows"):
    """features @ weights, for weights of shape (features, outputs)."""
    weights = np.asarray(weights, np.float32)
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["y"])],
        "linear",
        [helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, [rows, weights.shape[0]])],
        [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, [rows, weights.shape[1]])],
        [numpy_helper.from_array(weights, "w")],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def linear_model(proto=None, **arguments):
    """By default, score = mass + 10 length."""
    defaults = {
        "onnx": (proto or linear_proto([[1], [10]])).SerializeToString(),
        "preprocessing": {"mass": Preprocessing(), "length": Preprocessing()},
        "outputs": ["score"],
        "check_inputs": {"mass": [1, 2, np.nan], "length": [3, 0.5, 1]},
    }
    return Model(**(defaults | arguments))
