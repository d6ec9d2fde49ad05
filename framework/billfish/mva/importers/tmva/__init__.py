"""TMVA's weights.xml: boosted trees, the MLP and linear discriminants, after its transforms."""

import re

from billfish.mva.importers.converted import Converted
from billfish.mva.importers.parsing import (
    MAX_FEATURES,
    MAX_OUTPUTS,
    Element,
    Unsupported,
    bounded,
    child,
    require,
)
from billfish.mva.importers.tmva.networks import linear_graph, network_graph
from billfish.mva.importers.tmva.setup import Setup
from billfish.mva.importers.tmva.transforms import transformed
from billfish.mva.importers.tmva.trees import trees_graph
from billfish.mva.onnx_proto import GraphWriter

_METHODS = {"BDT": trees_graph, "MLP": network_graph, "Fisher": linear_graph, "LD": linear_graph}


def read_tmva(root: Element) -> Converted:
    method, _, title = root.attrib["Method"].partition("::")
    if method not in _METHODS:
        raise Unsupported(f"TMVA's method {method!r} is not supported. {', '.join(_METHODS)} are.")
    info = {each.get("name"): each.get("value", "") for each in root.findall("GeneralInfo/Info")}
    variables = sorted(child(root, "Variables"), key=lambda each: int(each.attrib["VarIndex"]))
    labels = [each.get("Label") or each.attrib["Expression"] for each in variables]
    kind = info.get("AnalysisType", "Classification")
    outputs = _outputs(root, kind)
    graph = GraphWriter(bounded(len(labels), MAX_FEATURES, "variables"))
    inputs, slope, shift = transformed(graph, root, labels, outputs if kind == "Regression" else [])
    options = {each.get("name", ""): (each.text or "").strip() for each in root.iter("Option")}
    setup = Setup(graph, inputs, len(labels), len(outputs), kind, options, slope, shift)
    onnx = _METHODS[method](child(root, "Weights"), setup)
    training = {
        "imported": f"TMVA {method}",
        "name": title,
        "release": info.get("ROOT Release", ""),
    }
    texts = [_expression(each.attrib["Expression"]) for each in variables]
    return Converted(onnx, labels, outputs, training, False, dict(zip(labels, texts, strict=True)))


def _outputs(root: Element, kind: str) -> list[str]:
    if kind == "Classification":
        return ["score"]
    require(kind in ("Multiclass", "Regression"), f"its AnalysisType is {kind!r}")
    if kind == "Multiclass":
        classes = sorted(child(root, "Classes"), key=lambda each: int(each.attrib["Index"]))
        names = [each.attrib["Name"] for each in classes]
    else:
        names = [each.get("Label") or each.attrib["Expression"] for each in child(root, "Targets")]
    bounded(len(names), MAX_OUTPUTS, "outputs")
    return names


def _expression(text: str) -> str:
    """ROOT's formula in the language of variables, which has its common functions."""
    return re.sub(r"TMath::(\w+)", lambda found: found[1].lower(), text).replace("fabs(", "abs(")
