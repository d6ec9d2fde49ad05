"""Plain ONNX, fitted to one float32 input of any rows and one output."""

from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.importers.converted import Converted, check_rows, output_names
from billfish.mva.importers.parsing import MAX_FEATURES, MAX_OUTPUTS, bounded, require
from billfish.mva.model import CHECK_TOLERANCE
from billfish.mva.onnx_graph import open_session
from billfish.mva.onnx_proto import GraphWriter, add_port, parse_model

#: What exporters call the scores of a graph that has several outputs.
_SCORES = ("output", "probabilities", "output_probability")
_DTYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}


def read_onnx(
    onnx: bytes, features: int = 0, output: str = "", signal: int | None = None
) -> Converted:
    """`features` counts them if the graph does not. Of two scores, only `signal` is kept."""
    model = parse_model(onnx, "it")
    _keep_output(model.graph, output)
    session = open_session(model.SerializeToString(), "it")
    source, features = _input(session, features)
    rows = check_rows(features).astype(np.float32)
    single = [_run(session, row[None].astype(_DTYPES[source.type])).ravel() for row in rows]
    expected = np.array(single, np.float64)
    outputs = bounded(expected.shape[1], MAX_OUTPUTS, "outputs")
    chosen = [signal] if signal is not None and outputs == 2 else None
    expected = expected[:, chosen] if chosen else expected
    for row_by_row in (False, True):
        adapted = _adapted(model, source, features, chosen, row_by_row)
        if _gives(adapted, rows, expected):
            names, has_trees = output_names(expected.shape[1]), b"TreeEnsemble" in onnx
            return Converted(adapted, features, names, {"imported": "ONNX"}, has_trees)
    raise BillfishError("its graph does not give the same finite scores for one row as for many.")


def _keep_output(graph: Any, wanted: str) -> None:
    names = [port.name.decode() for port in graph.output]
    if len(names) != 1:
        found = [name for name in ([wanted] if wanted else _SCORES) if name in names]
        require(found, f"none of its outputs {names} is called {wanted or ' or '.join(_SCORES)}")
        kept = graph.output.pop(names.index(found[0]))
        del graph.output[:]
        graph.output.append(kept)
    # scikit-learn's classifiers end in a dictionary for each row.
    for place, node in enumerate(graph.node):
        if node.op_type == b"ZipMap" and node.output == [graph.output[0].name]:
            del graph.output[:]
            add_port(graph.output, graph.node.pop(place).input[0])
            return


def _input(session: Any, features: int) -> tuple[Any, int]:
    ports = session.get_inputs()
    found = ", ".join(f"{port.name}: {port.type} {port.shape}" for port in ports)
    require(
        len(ports) == 1 and len(ports[0].shape) == 2 and ports[0].type in _DTYPES,
        f"it must take one matrix of floats, (rows, features), but takes {found}. "
        "A network over particles needs its preprocess.json beside it, or --preprocess",
    )
    if isinstance(own := ports[0].shape[1], int):
        require(features in (0, own), f"its graph takes {own} features, but {features} are named")
        features = own
    require(features, "it does not name or count its features. Give them in order with --features")
    return ports[0], bounded(features, MAX_FEATURES, "features")


def _run(session: Any, rows: np.ndarray) -> np.ndarray:
    try:
        return np.asarray(session.run(None, {session.get_inputs()[0].name: rows})[0], np.float64)
    except Exception as error:  # onnxruntime's errors share no base class.
        raise BillfishError(f"it cannot be evaluated: {error}") from None


def _gives(onnx: bytes, rows: np.ndarray, expected: np.ndarray) -> bool:
    try:
        found = _run(open_session(onnx, "it"), rows)
    except BillfishError:
        return False
    found = found[:, None] if found.ndim == 1 else found
    return found.shape == expected.shape and np.allclose(
        found, expected, CHECK_TOLERANCE, CHECK_TOLERANCE
    )


def _adapted(
    original: Any, source: Any, features: int, chosen: list[int] | None, row_by_row: bool
) -> bytes:
    """The graph for any number of rows: as it is, or in a loop if it insists on one at a time."""
    graph, dtype = GraphWriter(features, original), _DTYPES[source.type]
    inputs = graph.features if dtype == "float32" else graph.cast(graph.features, dtype)
    if row_by_row:
        rows = graph.op("Reshape", inputs, np.array([0, 1, features], np.int64))
        scores = graph.op("Flatten", graph.scan(original.graph, rows))
    else:
        scores = graph.inline(original.graph, source.name.encode(), inputs)
    kind = original.graph.output[0].type.tensor_type.elem_type
    return graph.finish(graph.columns(scores, chosen) if chosen else scores, None, kind)
