"""Small files in the formats of other programs."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import uproot
from onnx import TensorProto, helper, numpy_helper

DATA = Path(__file__).parents[1] / "framework/mva/data"
#: Classifiers that FastBDT 5 trained and wrote, with inputs and the outputs that it gave for them.
FASTBDT = json.loads((DATA / "fastbdt.json").read_text())


def onnx_of(nodes, inputs, outputs, kind=TensorProto.FLOAT, **constants):
    ports = [
        [helper.make_tensor_value_info(name, kind, shape) for name, shape in side.items()]
        for side in (inputs, outputs)
    ]
    tensors = [numpy_helper.from_array(np.asarray(x), name) for name, x in constants.items()]
    graph = helper.make_graph(
        [helper.make_node(*n[:3], **dict(*n[3:])) for n in nodes], "g", *ports, tensors
    )
    opsets = [helper.make_opsetid("", 14), helper.make_opsetid("ai.onnx.ml", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=7).SerializeToString()


def softmax_onnx(weights, rows="rows"):
    nodes = [("MatMul", ["input", "w"], ["z"]), ("Softmax", ["z"], ["output"])]
    inputs, outputs = weights.shape
    shapes = {"input": [rows, inputs]}, {"output": [rows, outputs]}
    return onnx_of(nodes, *shapes, w=np.float32(weights))


def basf2_xml(method, features, **keys):
    keys |= {"method": method, "number_feature_variables": len(features)}
    keys |= {f"variable{number}": name for number, name in enumerate(features)}
    lines = ['<?xml version="1.0" encoding="utf-8"?>']
    for key, value in keys.items():
        text = base64.b64encode(value).decode().rstrip("=") if isinstance(value, bytes) else value
        lines.append(f"<{key}>{text}</{key}>")
    return "\n".join(lines).encode()


def fastbdt_xml(kind="plain", features=("a", "b", "c")):
    model = FASTBDT[kind]["model"].encode()
    return basf2_xml("FastBDT", features, FastBDT_version=2, FastBDT_Weightfile=model)


def in_root(xml, kind="Belle2::DatabaseRepresentationOfWeightfile"):
    """A ROOT file whose one object holds this text."""
    buffer = io.BytesIO()
    file = uproot.recreate(buffer)
    stored = bytes(22) + b"\xff" + len(xml).to_bytes(4, "big") + xml
    file._cascading.add_object(file.file.sink, kind, "Weightfile", "", stored, len(stored))
    return buffer.getvalue()


def lcfivertex_net(normalisers, layers, targets, as_xml):
    """Normalisers and neurons are pairs of a type and its numbers."""
    if not as_xml:
        lines = [(len(normalisers), len(layers)), *((kind, *v) for kind, v in normalisers)]
        for layer in layers:
            lines += [[len(layer)], *((kind, len(v) - 3, *v) for kind, v in layer)]
        return "\n".join(" ".join(map(str, line)) for line in [*lines, *targets]).encode()
    text = f'<NeuralNet NumberOfInputs="{len(normalisers)}" NumberOfLayers="{len(layers)}">'
    for kind, values in normalisers:
        text += f'<InputNormalisationData><InputNormaliser Type="{kind}">'
        text += "".join(f'<parameter Value="{value}"/>' for value in values)
        text += "</InputNormaliser></InputNormalisationData>"
    text += "".join(f'<TargetNormalisationData Offset="{a}" Range="{b}"/>' for a, b in targets)
    for layer in layers:
        text += "<NeuronLayer>"
        for kind, (*weights, bias, shape) in layer:
            text += f'<Neuron Type="{kind}">' + "".join(f"<weight>{w}</weight>" for w in weights)
            text += f"<bias>{bias}</bias><response>{shape}</response></Neuron>"
        text += "</NeuronLayer>"
    return f'<?xml version="1.0"?>\n{text}</NeuralNet>'.encode()


def mixed_net(as_xml):
    normalisers = [("GaussianNormaliser", [1, 4]), ("RangeMappingNormaliser", [0, 10, -1, 2])]
    hidden = [
        ("SigmoidNeuron", [1, 2, 0.5, -1, 2]),
        ("TanSigmoidNeuron", [-1, 1, 0, -1, 3]),
        ("SigmoidNeuron", [1, 0, 0, -1, 0]),
    ]
    last = [("LinearNeuron", [1, -1, 0.5, 1, -1, 0.8])]
    return lcfivertex_net(normalisers, [hidden, last], [(10, 2)], as_xml)


def tree_sample(classes, seed=1):
    """Three features with zeros and NaN, of which the last is a category."""
    rng = np.random.default_rng(seed)
    x = np.float32(np.column_stack([rng.normal(size=(600, 2)), rng.integers(40, size=600)]))
    labels = (np.digitize(x[:, 0] + x[:, 1], [-0.5, 1]) + x[:, 2] % 3) % classes
    x[rng.random(x.shape) < 0.1] = 0
    x[rng.random(x.shape) < 0.1] = np.nan
    return x, labels


def summing_net(groups):
    """A per-particle network whose outputs are each variable's masked sum, and its JSON."""
    nodes, inputs, document = [], {}, {"input_names": [], "output_names": ["sums"]}
    for group, names in groups.items():
        for port, own in ((f"{group}_features", names), (f"{group}_mask", [f"{group}cand_mask"])):
            median, factor = (0, 1) if "mask" in port else (1, 0.5)
            info = {"median": median, "norm_factor": factor, "replace_inf_value": 3}
            info |= {"lower_bound": -4, "upper_bound": 4}
            document[port] = {
                "var_names": own,
                "var_infos": dict.fromkeys(own, info),
                "var_length": 3,
            }
            document["input_names"].append(port)
            inputs[port] = ["jets", len(own), group]
        nodes.append(("Mul", list(inputs)[-2:], [f"{group}_kept"]))
        nodes.append(("ReduceSum", [f"{group}_kept", "axis"], [group], {"keepdims": 0}))
    nodes.append(("Concat", list(groups), ["sums"], {"axis": 1}))
    return onnx_of(nodes, inputs, {"sums": None}, axis=[2]), json.dumps(document).encode()
