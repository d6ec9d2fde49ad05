"""A per-particle ONNX network with the preprocess.json that weaver wrote for it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.graph import Graph
from billfish.mva.importers.converted import check_rows, output_names
from billfish.mva.importers.parsing import MAX_OUTPUTS, bounded, require
from billfish.mva.model import CHECK_TOLERANCE
from billfish.mva.particle_net import GRAPH, MAX_LENGTH, SCALING, features_of, padded
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import Jagged

_MAX_VARIABLES = 1000
#: The particles of the two jets that check the graph.
_CHECK_OFFSETS = np.array([0, 3, 8])


def read_weaver(onnx: bytes, document: Any, outputs: Sequence[str] = ()) -> Weightfile:
    groups = {port: document[port] for port in document["input_names"]}
    names = {port: [str(name) for name in group["var_names"]] for port, group in groups.items()}
    bounded(sum(map(len, names.values())), _MAX_VARIABLES, "variables")
    require(all(names.values()) and features_of(names), "an input has no variables")
    scaling = {port: _scaling(group) for port, group in groups.items()}
    lengths = {port: _lengths(group) for port, group in groups.items()}
    jets = _check_jets(names, scaling)

    def inputs(rows: list[int], trimmed: bool) -> dict[str, np.ndarray]:
        lists = {name: column.take(np.array(rows)) for name, column in jets.items()}
        return padded(lists, names, scaling, lengths, trimmed)

    graph = Graph(onnx, inputs([0], False), training=names, where="the network")
    require({*graph.inputs} == {*names}, f"it lists {list(names)}, for a graph of {graph.inputs}")
    result = graph.outputs[0]
    expected = np.vstack([graph.run(inputs([row], False))[result].ravel() for row in (0, 1)])
    count, listed = (
        bounded(expected.shape[1], MAX_OUTPUTS, "outputs"),
        document.get("output_names", ()),
    )
    require(len(outputs) in (0, count), f"it has {count} outputs, but {len(outputs)} are named")
    # Older files name the output itself, and not its columns.
    own = [str(name) for name in listed] if len(listed) == count else output_names(count)
    graph.columns = {result: tuple(outputs or own)}
    tables = {f"scaling {port}": table for port, table in scaling.items()}
    tables["lengths"] = np.array([lengths[port] for port in graph.inputs])
    tables["batched"] = np.array(_agrees(graph, inputs([0, 1], True), expected))
    return Weightfile(graphs={GRAPH: graph}, tables=tables, training={"imported": "weaver ONNX"})


def _scaling(group: Any) -> np.ndarray:
    infos = [{"pad": 0} | group["var_infos"][name] for name in group["var_names"]]
    table = np.array([[float(info[key]) for key in SCALING] for info in infos])
    require(not np.isnan(table).any(), "a variable's scaling is not a number")
    return table


def _lengths(group: Any) -> list[int]:
    keys = ["var_length"] * 2 if "var_length" in group else ["min_length", "max_length"]
    return [bounded(group[key], MAX_LENGTH, "particles in a list") for key in keys]


def _check_jets(names: dict[str, list[str]], scaling: dict[str, np.ndarray]) -> dict[str, Jagged]:
    """Values near each variable's median. The last of four is an energy above the momentum."""
    jets: dict[str, Jagged] = {}
    for port, own in names.items():
        median, factor = scaling[port][:, :2].T
        spread = check_rows(2 * len(own)).reshape(-1, len(own))
        spread[:, -1] += 2 * (len(own) == 4)
        values = median + spread / np.where(factor, factor, 1)
        jets |= {name: Jagged(_CHECK_OFFSETS, x) for name, x in zip(own, values.T, strict=True)}
    return jets


def _agrees(graph: Graph, inputs: dict[str, np.ndarray], expected: np.ndarray) -> bool:
    try:
        found = graph.run(inputs)[graph.outputs[0]]
    except BillfishError:
        return False
    return found.shape == expected.shape and np.allclose(found, expected, 0, CHECK_TOLERANCE)
