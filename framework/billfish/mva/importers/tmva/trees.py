"""TMVA's BDT."""

import math

import numpy as np

from billfish.mva.forest.arrays import NodeList
from billfish.mva.importers.converted import checked_forest
from billfish.mva.importers.derived import DerivedColumns
from billfish.mva.importers.parsing import Element, Unsupported, child, reading, require
from billfish.mva.importers.tmva.setup import Setup

_REGRESSION_TREES = "1"


def trees_graph(weights: Element, setup: Setup) -> bytes:
    trees, boost = weights.findall("BinaryTree"), setup.options.get("BoostType", "AdaBoost")
    _check_supported(weights, boost, setup)
    stated = int(weights.attrib["NTrees"])
    require(0 < len(trees) == stated, f"it holds {len(trees)} of its {stated} trees")
    boosts = np.array([tree.attrib["boostWeight"] for tree in trees], np.float32).astype(float)
    factors = np.ones(len(trees)) if boost == "Grad" else boosts / boosts.sum()
    if weights.get("AnalysisType", weights.get("TreeType")) == _REGRESSION_TREES:
        key = "res"
    else:
        votes = setup.options.get("UseYesNoLeaf", "True").lower() in ("true", "t", "1")
        key = "nType" if votes else "purity"
    nodes, columns = NodeList(), DerivedColumns(setup.graph, setup.inputs, setup.variables)
    link = "Softmax" if setup.kind == "Multiclass" else "Tanh" if boost == "Grad" else None
    if setup.kind == "Regression":
        start = boosts[0] if boost == "Grad" else 0.0
        nodes.leaf(None, np.ravel(start * setup.slope + setup.shift)[0])
        factors, link = factors * setup.slope, None
    for number, (tree, factor) in enumerate(zip(trees, factors, strict=True)):
        with reading(f"tree {number}"):
            pending: list[tuple[Element, tuple[int, bool] | None]] = [(child(tree, "Node"), None)]
            for node, parent in pending:
                if int(node.attrib["nType"]):
                    value = factor * _single(node.attrib[key])
                    nodes.leaf(parent, value, number % setup.outputs)
                else:
                    pending += _split(node, parent, nodes, columns)
    inputs = columns.matrix()
    return checked_forest(setup.graph, inputs, columns.width, nodes.arrays(), setup.outputs, link)


def _check_supported(weights: Element, boost: str, setup: Setup) -> None:
    if boost == "AdaBoostR2":
        raise Unsupported("AdaBoostR2, which takes a weighted median, is not supported.")
    if setup.outputs > 1 and (boost != "Grad" or setup.kind != "Multiclass"):
        raise Unsupported(f"{boost} with several outputs is not supported.")
    for key, value in weights.items():
        if key.startswith("Preselection") and not key.endswith("Value") and value != "0":
            raise Unsupported("preselection cuts (DoPreselection) are not supported.")


def _split(
    node: Element, parent: tuple[int, bool] | None, nodes: NodeList, columns: DerivedColumns
) -> list[tuple[Element, tuple[int, bool]]]:
    """Add a node's cut, and give its children. TMVA goes right if the test equals cType."""
    cut = _single(node.attrib["Cut"])
    if count := int(node.get("NCoef", 0)):
        coefficients = [float(node.attrib[f"fC{number}"]) for number in range(count)]
        column, limit = columns.above_plane(coefficients, cut), 0.5
    else:
        column, limit = int(node.attrib["IVar"]), math.nextafter(cut, -math.inf)
        require(column < columns.features, f"it cuts on the absent variable {column}")
    split, passing = nodes.split(parent, column, limit, False), "lr"[int(node.attrib["cType"]) != 0]
    require(sorted(each.get("pos", "") for each in node) == ["l", "r"], "a node lacks a side")
    return [(each, (split, each.get("pos") == passing)) for each in node]


def _single(text: str) -> float:
    return float(np.float32(text))
