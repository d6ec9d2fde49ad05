"""Both architectures as torch trains them, from slots to logits, and as weightfiles hold them."""

from typing import Any

import numpy as np

from billfish.mva.export import dense_graph, onnx
from billfish.mva.graph import Graph
from billfish.mva.model import Model
from billfish.mva.network import torch
from billfish.mva.preprocessing import Preprocessing
from billfish_processors.networks.nodes import NodeOperations
from billfish_processors.networks.tensors import TensorOperations
from billfish_processors.upsilon.mode_selector import names, wiring
from billfish_processors.upsilon.mode_selector.networks import CATEGORY_INPUTS, COLUMN_PREFIX
from billfish_processors.upsilon.mode_selector.raw_features import dense_inputs
from billfish_processors.upsilon.mode_selector.shared_inputs import predicted_places, shared_inputs
from billfish_processors.upsilon.mode_selector.slots import Slots

#: The width and dropout of each hidden layer of basf2's networks.
_DENSE_LAYERS = {
    "category": ((128, 0.0), (128, 0.2), (64, 0.15), (32, 0.1), (16, 0.0)),
    "main": ((256, 0.0), (128, 0.1), (128, 0.1), (64, 0.05)),
}
_XAVIER_GAIN, _FIRST_BIAS = 0.5, 0.01
#: The logit of a class that cannot be.
_NEVER = -1e4


class SharedNetwork(TensorOperations):
    def __init__(self, role: str, examples: Slots) -> None:
        super().__init__()
        self.role = role
        self(examples.take(np.arange(1)), np.ones((1, 3)) if role == "main" else None)

    def forward(self, slots: Slots, categories: np.ndarray | None) -> Any:
        outputs = self._outputs(shared_inputs(slots, categories))
        if categories is None:
            return outputs["event_logits"]
        rows, events, classes = map(torch.from_numpy, predicted_places(slots, categories))
        modes = torch.full((len(slots), names.SLOTS), _NEVER)
        modes[events, classes] = outputs["slot_logits"][rows, 0]
        return torch.cat([modes, outputs["event_logits"]], 1)

    def exported(self, check: Slots, categories: np.ndarray | None) -> dict[str, Any]:
        """The parts of its weightfile."""
        inputs = shared_inputs(check, categories)
        expected = {name: each.numpy() for name, each in self._outputs(inputs).items()}
        do = NodeOperations(self)
        for name, node in wiring.logits(do, {n: n for n in inputs}, self.role == "main").items():
            do.node("Identity", node, output=name)
        graph = do.model(self.role, _ports(inputs), _ports(expected))
        return {"graphs": {self.role: Graph(graph, inputs, expected)}}

    def _outputs(self, inputs: dict[str, np.ndarray]) -> dict[str, Any]:
        self.rewind()
        tensors = {name: torch.from_numpy(each) for name, each in inputs.items()}
        return wiring.logits(self, tensors, self.role == "main")


def _ports(arrays: dict[str, np.ndarray]) -> list[Any]:
    return [
        onnx.helper.make_tensor_value_info(
            name, onnx.helper.np_dtype_to_tensor_dtype(each.dtype), [None, *each.shape[1:]]
        )
        for name, each in arrays.items()
    ]


class DenseNetwork(torch.nn.Module):
    def __init__(self, role: str, examples: Slots) -> None:
        super().__init__()
        self.role, self._columns = role, used_columns(examples)
        self._names = [f"{COLUMN_PREFIX}{index}" for index in self._columns]
        self._names += CATEGORY_INPUTS if role == "main" else ()
        self.layers, inputs = torch.nn.Sequential(), len(self._names)
        for width, dropout in _DENSE_LAYERS[role]:
            self.layers.extend([_linear(inputs, width), torch.nn.ReLU(), torch.nn.Dropout(dropout)])
            inputs = width
        self.layers.append(_linear(inputs, len(names.CLASSES[role])))

    def forward(self, slots: Slots, categories: np.ndarray | None) -> Any:
        return self.layers(torch.from_numpy(dense_inputs(slots, self._columns, categories)).T)

    def exported(self, check: Slots, categories: np.ndarray | None) -> dict[str, Any]:
        """The parts of its weightfile."""
        linear = [each for each in self.layers if isinstance(each, torch.nn.Linear)]
        layers = [(each.weight.numpy(), each.bias.numpy()) for each in linear]
        model = Model(
            dense_graph(layers, ["relu"] * (len(layers) - 1), "Softmax"),
            dict.fromkeys(self._names, Preprocessing()),
            names.CLASSES[self.role],
            dict(zip(self._names, dense_inputs(check, self._columns, categories), strict=True)),
            self(check, categories).softmax(1).numpy(),
        )
        return {"models": {self.role: model}}


def used_columns(examples: Slots) -> np.ndarray:
    """Those of the raw vector that some example fills, without the unused blocks."""
    of_slots = [
        index * names.SLOTS + np.unique(examples.input_id[~np.isnan(examples.values[name])])
        for index, name in enumerate(names.BLOCKS)
        if name not in names.UNUSED_BLOCKS
    ]
    return np.concatenate([*of_slots, np.arange(names.FIRST_EVENT_COLUMN, names.RAW_SIZE)])


def _linear(inputs: int, width: int) -> Any:
    layer = torch.nn.Linear(inputs, width)
    torch.nn.init.xavier_uniform_(layer.weight, _XAVIER_GAIN)
    torch.nn.init.constant_(layer.bias, _FIRST_BIAS)
    return layer


ARCHITECTURES = {"shared": SharedNetwork, "dense": DenseNetwork}
