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
from billfish_processors.networks.nodes import NodeOperations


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
    do.node("Concat", flavours, charges, output="scores", axis=1)
    port = helper.make_tensor_value_info
    inputs = [port(group, types.FLOAT, [group, len(names)]) for group, names in FEATURES.items()]
    inputs += [port(f"jet_of_{group}", types.INT64, [group]) for group in LISTS]
    output = port("scores", types.FLOAT, ["jets", len(OUTPUTS)])
    return do.model(MODEL, inputs, [output])


class _Nodes(NodeOperations):
    def summed(self, group: str, rows: str) -> str:
        return self.times(self.scattered(rows, f"jet_of_{group}", "jets"), self.constant(SUM_SCALE))

    def spread(self, group: str, jets: str) -> str:
        return self.gathered(jets, f"jet_of_{group}")
