"""From the fitted network to a weightfile."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from billfish.mva.export import onnx
from billfish.mva.graph import Graph
from billfish.mva.network import CHECK_ROWS, torch
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.deep.examples import Examples
from billfish_processors.flavour.deep.learning import Network
from billfish_processors.flavour.deep.names import (
    CONTRACT,
    FEATURES,
    FLAVOURS,
    LISTS,
    MODEL,
    OUTPUTS,
    QUARKS,
)
from billfish_processors.flavour.deep.wiring import SUM_SCALE, jet_state

# The oldest with LayerNormalization.
_OPSET, _IR_VERSION = 17, 8


def to_weightfile(network: Network, examples: Examples, training: Mapping[str, Any]) -> Weightfile:
    """The check values are torch's, for jets spread evenly over `examples`."""
    checked = examples.take(np.linspace(0, len(examples.truth) - 1, 2 * CHECK_ROWS).astype(int))
    rows, jet_of = network.fed(checked)
    with torch.no_grad():
        flavours, charges, _ = network(rows, jet_of)
    scores = torch.cat([flavours.softmax(1), torch.tanh(charges / 2)], 1).numpy()
    inputs = rows | {f"jet_of_{group}": jets for group, jets in jet_of.items()}
    graph = Graph(
        _onnx(network),
        {name: values.numpy() for name, values in inputs.items()},
        {"scores": scores},
        {**FEATURES, "scores": OUTPUTS},
    )
    tables = {
        group: np.array([list(widths.values()), network.shifts[group], network.scales[group]])
        for group, widths in FEATURES.items()
    }
    return Weightfile(graphs={MODEL: graph}, tables=tables, contract=CONTRACT, training=training)


def _onnx(network: Network) -> bytes:
    do, helper, types = _Nodes(network), onnx.helper, onnx.TensorProto
    state = jet_state(do, {group: group for group in FEATURES})
    flavours = do.node("Softmax", do.linear(len(FLAVOURS), state), axis=1)
    charges = do.node("Tanh", do.times(do.linear(len(QUARKS), state), do.constant(0.5)))
    do.nodes.append(helper.make_node("Concat", [flavours, charges], ["scores"], axis=1))
    port = helper.make_tensor_value_info
    inputs = [port(group, types.FLOAT, [group, len(names)]) for group, names in FEATURES.items()]
    inputs += [port(f"jet_of_{group}", types.INT64, [group]) for group in LISTS]
    output = port("scores", types.FLOAT, ["jets", len(OUTPUTS)])
    graph = helper.make_graph(do.nodes, MODEL, inputs, [output], do.constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
    return bytes(model.SerializeToString())


class _Nodes:
    """The wiring's operations as ONNX nodes, where a matrix is the name of a node's output."""

    def __init__(self, network: Network) -> None:
        self._layers: Any = iter(network.layers)
        self._widths: dict[str, int] = {}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self.nodes)}"
        self.nodes.append(onnx.helper.make_node(kind, inputs, [name], **attributes))
        self._widths[name] = self._widths.get(inputs[0], 0)
        return name

    def constant(self, values: Any, dtype: type = np.float32) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def linear(self, width: int, *blocks: str) -> str:
        rows = self.node("Concat", *blocks, axis=1) if len(blocks) > 1 else blocks[0]
        weights = (self.constant(each.detach().numpy()) for each in next(self._layers).parameters())
        name = self.node("Gemm", rows, *weights, transB=1)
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

    def summed(self, group: str, rows: str) -> str:
        count, width = self.node("Shape", "jets", end=1), [self._widths[rows]]
        shape = self.node("Concat", count, self.constant(width, np.int64), axis=0)
        places = self.node("Unsqueeze", f"jet_of_{group}", self.constant([1], np.int64))
        zeros = self.node("ConstantOfShape", shape)
        sums = self.node("ScatterND", zeros, places, rows, reduction="add")
        return self.times(sums, self.constant(SUM_SCALE))

    def spread(self, group: str, jets: str) -> str:
        return self.node("Gather", jets, f"jet_of_{group}")
