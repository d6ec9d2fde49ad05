"""TMVA's MLP, and its linear discriminants."""

import numpy as np

from billfish.mva.importers.parsing import (
    MAX_LAYERS,
    Element,
    Unsupported,
    bounded,
    child,
    numbers,
    reading,
    require,
)
from billfish.mva.importers.tmva.setup import Setup
from billfish.mva.onnx_proto import GraphWriter


def network_graph(weights: Element, setup: Setup) -> bytes:
    if (kind := setup.options.get("NeuronInputType", "sum")) != "sum":
        raise Unsupported(f"NeuronInputType={kind} is not supported.")
    graph, width = setup.graph, setup.variables
    x, layers = graph.cast(setup.inputs, "float64"), list(child(weights, "Layout"))
    bounded(len(layers) - 1, MAX_LAYERS, "layers of weights")
    for number, layer in enumerate(layers[:-1]):
        with reading(f"layer {number}"):
            # Each neuron lists the synapses that leave it. The last neuron is the bias.
            table = np.array([numbers(neuron.text) for neuron in layer], np.float32).astype(float)
            require(len(table) == width + 1, f"it has {len(table)} neurons, not {width + 1}")
            x = _activation(x, setup) if number else x
            x, width = _affine(graph, x, table[:-1], table[-1]), table.shape[1]
    require(width == setup.outputs, f"it has {width} output neurons, not {setup.outputs}")
    if setup.kind == "Multiclass":
        x = graph.op("Softmax", x)
    elif setup.options.get("EstimatorType") == "CE" and setup.kind != "Regression":
        x = graph.op("Sigmoid", x)
    return _finished(x, setup)


def linear_graph(weights: Element, setup: Setup) -> bytes:
    """Fisher's discriminant or LD, whose first coefficient is the constant."""
    values = " ".join(each.attrib["Value"] for each in weights)
    table = numbers(values, setup.outputs * (setup.variables + 1), "the list of coefficients")
    table, x = table.reshape(setup.outputs, -1).T, setup.graph.cast(setup.inputs, "float64")
    return _finished(_affine(setup.graph, x, table[1:], table[0]), setup)


def _affine(graph: GraphWriter, x: bytes, matrix: np.ndarray, shift: np.ndarray) -> bytes:
    return graph.op("Add", graph.op("MatMul", x, matrix), shift)


def _finished(x: bytes, setup: Setup) -> bytes:
    x = setup.graph.op("Add", setup.graph.op("Mul", x, setup.slope), setup.shift)
    return setup.graph.finish(x, setup.outputs, "float64")


def _activation(x: bytes, setup: Setup) -> bytes:
    graph, kind = setup.graph, setup.options.get("NeuronType", "sigmoid")
    if kind == "tanh":
        return graph.op("Tanh", x)
    if kind == "radial":
        return graph.op("Exp", graph.op("Mul", graph.op("Mul", x, x), -0.5))
    if kind == "ReLU":
        return graph.op("Max", x, 0.0)
    if kind not in ("sigmoid", "linear"):
        raise Unsupported(f"NeuronType={kind} is not supported.")
    return graph.op("Sigmoid", x) if kind == "sigmoid" else x
