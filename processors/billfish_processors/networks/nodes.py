"""The operations as ONNX nodes, for a trained network's weightfile."""

from typing import Any

import numpy as np

from billfish.mva.export import onnx
from billfish_processors.networks.tensors import TensorOperations

# The oldest with LayerNormalization.
_OPSET, _IR_VERSION = 17, 8


class NodeOperations:
    """A matrix is the name of a graph's input or of a node's output."""

    def __init__(self, network: TensorOperations) -> None:
        self._layers: Any = iter(network.layers)
        self._widths: dict[str, int] = {}
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def node(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        name = output or f"node{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(kind, inputs, [name], **attributes))
        self._widths[name] = self._widths.get(inputs[0], 0)
        return name

    def constant(self, values: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def model(self, name: str, inputs: list[Any], outputs: list[Any]) -> bytes:
        """The nodes so far as a file, given the descriptions of its ports."""
        graph = onnx.helper.make_graph(self._nodes, name, inputs, outputs, self._constants)
        opsets = [onnx.helper.make_opsetid("", _OPSET)]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return bytes(model.SerializeToString())

    def linear(self, width: int, *blocks: str) -> str:
        rows = self.node("Concat", *blocks, axis=1) if len(blocks) > 1 else blocks[0]
        name = self.node("Gemm", rows, *self._next_weights(), transB=1)
        self._widths[name] = width
        return name

    def table(self, rows: int, width: int) -> str:
        (name,) = self._next_weights()
        self._widths[name] = width
        return name

    def silu(self, rows: str) -> str:
        return self.times(rows, self.node("Sigmoid", rows))

    def normalised(self, rows: str) -> str:
        return self.node("LayerNormalization", rows, self.constant(np.ones(self._widths[rows])))

    def plus(self, one: str, other: str) -> str:
        return self.node("Add", one, other)

    def times(self, one: str, other: str) -> str:
        return self.node("Mul", one, other)

    def gathered(self, rows: str, places: str) -> str:
        return self.node("Gather", rows, places)

    def scattered(self, rows: str, places: str, like: str) -> str:
        count, width = self.node("Shape", like, end=1), self._widths[rows]
        shape = self.node("Concat", count, self.constant([width], np.int64), axis=0)
        column = self.node("Unsqueeze", places, self.constant([1], np.int64))
        zeros = self.node("ConstantOfShape", shape)
        name = self.node("ScatterND", zeros, column, rows, reduction="add")
        self._widths[name] = width
        return name

    def _next_weights(self) -> list[str]:
        return [self.constant(each.detach().numpy()) for each in next(self._layers).parameters()]
