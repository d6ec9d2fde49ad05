"""An ONNX graph that ends in trees, with the trees taken over by the kernels."""

from typing import Any

import numpy as np

from billfish.mva.forest.reading import read_trees
from billfish.mva.onnx_graph import open_session
from billfish.mva.onnx_proto import DATA_TYPES, ML_DOMAIN, add_port, parse_model

#: Numbers at a time from the nodes before the trees, which may give thousands of columns.
_BLOCK = 2**20
_OPERATORS = (b"TreeEnsemble", b"TreeEnsembleRegressor")


class ForestGraph:
    """Any nodes before the trees run in onnxruntime."""

    def __init__(self, model: Any, place: int, features: int, outputs: int, where: str) -> None:
        from billfish.mva.forest.evaluator import Forest

        graph = model.graph
        node, (source,), (result,) = graph.node[place], graph.input, graph.output
        (inputs,), (sums,) = node.input, node.output
        trees, found, transform = read_trees(node)
        links = [transform or "Identity", *_links(graph.node[place + 1 :], sums, result.name)]
        links = [link for link in links if link != "Identity"]
        if found != outputs or not _takes(source, features):
            raise ValueError("the graph does not fit its lists")
        self._front = None
        if inputs != source.name:
            del graph.node[place:], graph.output[:]
            add_port(graph.output, inputs)
            self._front = open_session(model.SerializeToString(), where)
            self._source = self._front.get_inputs()[0].name
            _, features = self._front.get_outputs()[0].shape
        self._forest = Forest(trees, int(features), outputs, links)

    @property
    def reads_inputs(self) -> bool:
        """Whether the trees read the inputs themselves, and so clip them."""
        return self._front is None

    def __call__(self, matrix: np.ndarray) -> np.ndarray:
        if self._front is None:
            return self._forest.scores(matrix)
        rows = max(_BLOCK // self._forest.features, 1)
        blocks = np.split(np.ascontiguousarray(matrix), range(rows, len(matrix), rows))
        inputs = (self._front.run(None, {self._source: block})[0] for block in blocks)
        return np.concatenate([self._forest.scores(each) for each in inputs])


def open_forest(onnx: bytes, features: int, outputs: int, where: str) -> ForestGraph | None:
    """None for a graph without trees, or one that is left to onnxruntime to run or to refuse."""
    if b"TreeEnsemble" not in onnx:
        return None
    model = parse_model(onnx, where)
    for place, node in enumerate(model.graph.node):
        if node.domain == ML_DOMAIN and node.op_type in _OPERATORS:
            try:
                return ForestGraph(model, place, features, outputs, where)
            except (ValueError, IndexError, TypeError):
                return None
    return None


def _links(nodes: list[Any], value: bytes, result: bytes) -> list[str]:
    for node in nodes:
        plain = all(each.name == b"axis" and each.i in (1, -1) for each in node.attribute)
        if node.domain or node.input != [value] or not plain:
            raise ValueError("more than a link follows the trees")
        (value,) = node.output
    if value != result:
        raise ValueError("the output does not come from the trees")
    return [node.op_type.decode() for node in nodes]


def _takes(port: Any, features: int) -> bool:
    tensor = port.type.tensor_type
    rows, columns = (each.dim_value for each in tensor.shape.dim)
    return tensor.elem_type == DATA_TYPES["float32"] and not rows and columns in (0, features)
