"""Reading and writing ONNX with protobuf alone, since the onnx package is only an extra."""

from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory
from numpy.typing import ArrayLike

from billfish.errors import BillfishError

#: The fields of onnx.proto that billfish uses, as "number name type", with [] for a list.
#: Others pass through unchanged. Names are bytes, so that damaged text parses alike everywhere.
_MESSAGES = {
    "Model": "1 ir_version int64, 7 graph Graph, 8 opset_import Opset[]",
    "Opset": "1 domain bytes, 2 version int64",
    "Graph": "1 node Node[], 2 name bytes, 5 initializer Tensor[], 11 input Port[], "
    "12 output Port[]",
    "Node": "1 input bytes[], 2 output bytes[], 4 op_type bytes, 5 attribute Attribute[], "
    "7 domain bytes",
    "Attribute": "1 name bytes, 2 f float, 3 i int64, 4 s bytes, 5 t Tensor, 6 g Graph, "
    "7 floats float[], "
    "8 ints int64[], 9 strings bytes[], 20 type int32",
    "Tensor": "1 dims int64[], 2 data_type int32, 4 float_data float[], 5 int32_data int32[], "
    "8 name bytes, 9 raw_data bytes",
    "Port": "1 name bytes, 2 type Type",
    "Type": "1 tensor_type TensorType",
    "TensorType": "1 elem_type int32, 2 shape Shape",
    "Shape": "1 dim Dimension[]",
    "Dimension": "1 dim_value int64, 2 dim_param bytes",
}
#: ONNX's numbers for the types of tensors.
DATA_TYPES = {"float32": 1, "uint8": 2, "int64": 7, "bool": 9, "float64": 11}
ML_DOMAIN = b"ai.onnx.ml"
_OPSETS, _IR_VERSION = {b"": 17, ML_DOMAIN: 5}, 8
_ATTRIBUTE_TYPES = {"f": 1, "i": 2, "t": 4, "g": 5, "ints": 7}


def _model_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="billfish_onnx.proto", package="billfish")
    for name, fields in _MESSAGES.items():
        described = file.message_type.add(name=name)
        for number, field_name, listed in map(str.split, fields.split(", ")):
            kind = listed.removesuffix("[]")
            field = described.field.add(name=field_name, number=int(number))
            field.label = field.LABEL_OPTIONAL if kind == listed else field.LABEL_REPEATED
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".billfish.{kind}"
            else:
                field.type = getattr(field, f"TYPE_{kind.upper()}")
            field.options.packed = listed == "int64[]"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("billfish.Model"))


_Model = _model_class()


def parse_model(onnx: bytes, where: str) -> Any:
    try:
        return _Model.FromString(onnx)
    except message.DecodeError:
        raise BillfishError(f"{where} is not an ONNX model.") from None


def add_port(
    ports: Any, name: bytes, columns: int | None = None, dtype: str | int = "float32"
) -> None:
    """Declare an input or output of shape (any rows, columns), or of unstated shape."""
    tensor = ports.add(name=name).type.tensor_type
    tensor.elem_type = DATA_TYPES[dtype] if isinstance(dtype, str) else dtype
    if columns is not None:
        tensor.shape.dim.add(dim_param=b"rows")
        tensor.shape.dim.add(dim_value=columns)


class GraphWriter:
    """Builds a graph whose input, `features`, is a float32 matrix. Values are known by name.

    graph = GraphWriter(2)
    onnx = graph.finish(graph.op("MatMul", graph.features, np.float32([[1], [2]])), 1)
    """

    features = b"features"

    def __init__(self, features: int, like: Any = None) -> None:
        """`like` is a model whose graph will be a part, and whose versions and functions hold."""
        self._model = _Model()
        if like is not None:
            self._model.CopyFrom(like)
            self._model.ClearField("graph")
            self.features = b"billfish features"
        self._model.ir_version = max(self._model.ir_version, _IR_VERSION)
        self._graph = self._model.graph
        self._graph.name = b"billfish"
        add_port(self._graph.input, self.features, features)

    def op(self, operator: str, *inputs: bytes | ArrayLike, **attributes: Any) -> bytes:
        """Add a node. An input is a value's name or a constant; Python's floats are float64."""
        names = [each if isinstance(each, bytes) else self._constant(each) for each in inputs]
        output = f"billfish value {len(self._graph.node)}".encode()
        node = self._graph.node.add(op_type=operator.encode(), input=names, output=[output])
        if operator == "TreeEnsemble":
            node.domain = ML_DOMAIN
        for name, value in attributes.items():
            if isinstance(value, np.ndarray):
                attribute = node.attribute.add(name=name.encode(), type=_ATTRIBUTE_TYPES["t"])
                _fill(attribute.t, value)
            else:
                field = {float: "f", int: "i", list: "ints"}[type(value)]
                node.attribute.add(
                    name=name.encode(), type=_ATTRIBUTE_TYPES[field], **{field: value}
                )
        return output

    def cast(self, value: bytes, dtype: str) -> bytes:
        return self.op("Cast", value, to=DATA_TYPES[dtype])

    def columns(self, matrix: bytes, indices: ArrayLike) -> bytes:
        return self.op("Gather", matrix, np.asarray(indices, np.int64), axis=1)

    def inline(self, graph: Any, source: bytes, value: bytes) -> bytes:
        """Add a graph of one output, with `value` for its input `source`."""
        if value == self.features:
            self._graph.input[0].name = source
        else:
            self._graph.node.add(op_type=b"Identity", input=[value], output=[source])
        self._graph.node.extend(graph.node)
        self._graph.initializer.extend(graph.initializer)
        return graph.output[0].name

    def scan(self, graph: Any, values: bytes) -> bytes:
        """Run a graph of one input and one output on each slice of `values`."""
        output = self.op("Scan", values, num_scan_inputs=1)
        body = self._graph.node[-1].attribute.add(name=b"body", type=_ATTRIBUTE_TYPES["g"]).g
        body.CopyFrom(graph)
        constants = {tensor.name for tensor in graph.initializer}
        del body.input[:]
        body.input.extend(port for port in graph.input if port.name not in constants)
        return output

    def finish(self, scores: bytes, outputs: int | None, dtype: str | int = "float32") -> bytes:
        add_port(self._graph.output, scores, outputs, dtype)
        used = {b"", *(node.domain for node in self._graph.node)} & _OPSETS.keys()
        for domain in sorted(used - {opset.domain for opset in self._model.opset_import}):
            self._model.opset_import.add(domain=domain, version=_OPSETS[domain])
        return self._model.SerializeToString(deterministic=True)

    def _constant(self, values: ArrayLike) -> bytes:
        name = f"billfish constant {len(self._graph.initializer)}".encode()
        _fill(self._graph.initializer.add(name=name), np.asarray(values))
        return name


def _fill(tensor: Any, array: np.ndarray) -> None:
    tensor.dims.extend(array.shape)
    tensor.data_type = DATA_TYPES[array.dtype.name]
    tensor.raw_data = array.astype(array.dtype.newbyteorder("<")).tobytes()
