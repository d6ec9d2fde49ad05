"""LCFIVertex's nets, in XML or plain text, and the scaling that its flavour tag gives them."""

import re
from typing import NamedTuple

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.importers.converted import Converted, output_names
from billfish.mva.importers.parsing import (
    MAX_FEATURES,
    MAX_LAYERS,
    Element,
    Unsupported,
    bounded,
    numbers,
    reading,
    require,
)
from billfish.mva.onnx_proto import GraphWriter

PAYLOAD = "flavour-nets-zvres"
_TAGS = {"b": "BTag", "c": "CTag", "bc": "BCTag"}
#: The nine nets, each with its output and the cut that chooses its jets.
NETS = {
    f"{prefix}_net-{vertices}vtx": (
        tag,
        f"NumVertices {'>=' if vertices == 3 else '=='} {vertices}",
    )
    for vertices in (1, 2, 3)
    for prefix, tag in _TAGS.items()
}
#: An input x enters as tanh(x / (a + b E)) with these a and b and the jet energy E, or as it is.
_ONE_VERTEX = {
    **dict.fromkeys(["D0Significance1", "D0Significance2"], (100, 0)),
    **dict.fromkeys(["Z0Significance1", "Z0Significance2"], (100, 0)),
    **dict.fromkeys(["JointProbRPhi", "JointProbZ"]),
    **dict.fromkeys(["Momentum1", "Momentum2"], (0, 1 / 3)),
}
_MORE_VERTICES = {
    "DecayLengthSignificance": (0, 6),
    "DecayLength": (10, 0),
    "PTCorrectedMass": (5, 0),
    "RawMomentum": (0, 1),
    **dict.fromkeys(["JointProbRPhi", "JointProbZ"]),
    "NumTracksInVertices": (10, 0),
    "SecondaryVertexProbability": None,
}
#: The files do not say which tails their joint probabilities assumed. These are of ILD's 2008
#: production, to which the published nets belong.
TAILS = {
    "resolution_rphi": (0.943512, 0.191583, 0.334776, 0.168117, 0.0196978),
    "resolution_z": (1.09571, 0.220066, 0.292588, 0.15417, 0.0251253),
}
#: GeV, for a jet whose energy is 0.
_DEFAULT_ENERGY = 45.5
_NEURONS = ("SigmoidNeuron", "TanSigmoidNeuron", "LinearNeuron")
#: A slope that makes a step of any neuron.
_STEP = 1e200

#: A type, and its numbers. A neuron has its weights, its bias's weight, its bias and its shape.
Part = tuple[str, np.ndarray]


class Net(NamedTuple):
    normalisers: list[Part]
    layers: list[list[Part]]
    #: Each output's offset and range.
    targets: np.ndarray


def net_name(file_stem: str) -> str | None:
    found = re.search(r"(?<![a-z])(bc|b|c)_net-([123])(plus)?vtx$", file_stem)
    return found and f"{found[1]}_net-{found[2]}vtx"


def xml_net(root: Element) -> Net:
    normalisers = [
        (each.attrib["Type"], numbers(" ".join(one.attrib["Value"] for one in each)))
        for each in root.findall("InputNormalisationData/InputNormaliser")
    ]
    layers = [
        [(each.attrib["Type"], numbers(" ".join(each.itertext()))) for each in layer]
        for layer in root.findall("NeuronLayer")
    ]
    inputs, depth = int(root.attrib["NumberOfInputs"]), int(root.attrib["NumberOfLayers"])
    require((inputs, depth) == (len(normalisers), len(layers)), "it lacks a normaliser or a layer")
    targets = root.findall("TargetNormalisationData")
    text = " ".join(each.attrib[key] for each in targets for key in ("Offset", "Range"))
    return Net(normalisers, layers, numbers(text))


def text_net(text: str) -> Net:
    lines = [line.split() for line in text.splitlines() if line.strip()]
    (inputs, depth), layers = map(int, lines[0]), []
    at = 1 + bounded(inputs, MAX_FEATURES, "inputs")
    normalisers = [(kind, numbers(" ".join(rest))) for kind, *rest in lines[1:at]]
    for _ in range(depth):
        require(at < len(lines), "it is cut short")
        size = bounded(lines[at][0], len(lines), "neurons in a layer")
        neurons, at = lines[at + 1 : at + 1 + size], at + 1 + size
        layers.append([(kind, numbers(" ".join(rest))) for kind, _, *rest in neurons])
    return Net(normalisers, layers, numbers(" ".join(word for rest in lines[at:] for word in rest)))


def read_net(net: Net, name: str | None = None) -> Converted:
    """With one of NETS as `name` it takes the flavour tag's inputs; else the net's own."""
    count = bounded(len(net.normalisers), MAX_FEATURES, "inputs")
    scaling = {} if name is None else _ONE_VERTEX if name.endswith("1vtx") else _MORE_VERTICES
    require(len(scaling) in (0, count), f"it has {count} inputs, where the flavour tag gives 8")
    graph = GraphWriter(count + bool(scaling))
    x = graph.cast(graph.features, "float64")
    x = _scaled(graph, x, list(scaling.values())) if scaling else x
    slope, shift = np.transpose([_normaliser(*each) for each in net.normalisers])
    x = graph.op("Add", graph.op("Mul", x, slope), shift)
    bounded(len(net.layers), MAX_LAYERS, "layers")
    for number, layer in enumerate(net.layers):
        with reading(f"layer {number}"):
            x, count = _layer(graph, x, layer, count), len(layer)
    require(len(net.targets) == 2 * count, "it lacks the offset and range of an output")
    x = graph.op("Add", graph.op("Mul", x, net.targets[1::2]), net.targets[::2])
    onnx, training = graph.finish(x, count, "float64"), {"imported": "LCFIVertex"}
    if name is None:
        return Converted(onnx, len(net.normalisers), output_names(count), training)
    return Converted(onnx, [*scaling, "energy"], [NETS[name][0]], training)


def _scaled(graph: GraphWriter, x: bytes, scales: list) -> bytes:
    inputs, energy = graph.columns(x, range(len(scales))), graph.columns(x, [len(scales)])
    is_known = graph.op("Greater", graph.op("Abs", energy), 0.0)
    energy = graph.op("Where", is_known, energy, _DEFAULT_ENERGY)
    fixed, share = np.array([each or (1, 0) for each in scales], np.float64).T
    width = graph.op("Add", graph.op("Mul", energy, share), fixed)
    bent = graph.op("Tanh", graph.op("Div", inputs, width))
    return graph.op("Where", [each is not None for each in scales], bent, inputs)


def _normaliser(kind: str, values: np.ndarray) -> tuple[float, float]:
    """Its slope and shift."""
    if kind == "PassthroughNormaliser":
        return 1.0, 0.0
    if kind == "GaussianNormaliser":
        mean, variance = values
        return (variance**-0.5, -mean * variance**-0.5) if variance > 0 else (1.0, 0.0)
    if kind == "RangeMappingNormaliser":
        low, span, new_low, new_span = values
        return new_span / span, new_low - low * new_span / span
    raise Unsupported(f"the normaliser {kind!r} is not supported.")


def _layer(graph: GraphWriter, x: bytes, neurons: list[Part], inputs: int) -> bytes:
    require(neurons, "it has no neurons")
    for kind, values in neurons:
        if kind not in _NEURONS:
            raise Unsupported(f"the neuron {kind!r} is not supported.")
        if len(values) != inputs + 3:
            raise BillfishError(f"a neuron of {inputs} inputs has {len(values)} numbers.")
    table = np.array([values for _, values in neurons]).T
    sigmoid, tanh, linear = (np.array([kind == each for kind, _ in neurons]) for each in _NEURONS)
    shape = np.where(linear, np.abs(table[-1]), table[-1])
    slope = np.where(tanh, shape, np.where(shape, 1 / shape, _STEP))
    sums = graph.op("Add", graph.op("MatMul", x, table[:inputs]), table[-3] * table[-2])
    sums = graph.op("Mul", sums, slope)
    bent = graph.op("Where", sigmoid, graph.op("Sigmoid", sums), graph.op("Tanh", sums))
    return graph.op("Where", linear, graph.op("Clip", sums, -1.0, 1.0), bent)
