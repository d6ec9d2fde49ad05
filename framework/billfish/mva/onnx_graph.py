"""Opening an ONNX model that is known to be self-contained."""

from typing import Any

from google.protobuf import empty_pb2, message, unknown_fields

from billfish.errors import BillfishError

#: For each message of onnx.proto that can lead to a tensor or a node: field number -> message.
NESTED = {
    "ModelProto": {7: "GraphProto", 20: "TrainingInfoProto", 25: "FunctionProto"},
    "TrainingInfoProto": {1: "GraphProto", 2: "GraphProto"},
    "FunctionProto": {7: "NodeProto", 11: "AttributeProto"},
    "GraphProto": {1: "NodeProto", 5: "TensorProto", 15: "SparseTensorProto"},
    "NodeProto": {5: "AttributeProto"},
    "AttributeProto": {
        **dict.fromkeys([5, 10], "TensorProto"),
        **dict.fromkeys([6, 11], "GraphProto"),
        **dict.fromkeys([22, 23], "SparseTensorProto"),
    },
    "SparseTensorProto": {1: "TensorProto", 2: "TensorProto"},
    "TensorProto": {},
}
_EXTERNAL_DATA, _DATA_LOCATION, _DOMAIN = 13, 14, 7
# Operators of other domains can load files and libraries.
_STANDARD_DOMAINS = (b"", b"ai.onnx", b"ai.onnx.ml")
_MAX_DEPTH = 64


def open_session(onnx: bytes, where: str) -> Any:
    """A single-threaded onnxruntime session."""
    import onnxruntime

    _check_self_contained(onnx, where)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Errors reach the user as exceptions, so the runtime need not print them too.
    options.log_severity_level = 4
    # Left to guess, the runtime would also take its own format, which was not checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(
            onnx, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:  # onnxruntime's errors share no base class.
        raise BillfishError(f"{where} is not a usable ONNX model: {error}") from None


def _check_self_contained(onnx: bytes, where: str) -> None:
    # Read as plain protobuf fields, since the onnx package is needed only for training.
    pending = [("ModelProto", onnx, 0)]
    while pending:
        kind, data, depth = pending.pop()
        if depth > _MAX_DEPTH:
            raise BillfishError(f"{where} is nested more than {_MAX_DEPTH} levels deep.")
        try:
            fields = unknown_fields.UnknownFieldSet(empty_pb2.Empty.FromString(data))
        except message.DecodeError:
            raise BillfishError(f"{where} is not an ONNX model.") from None
        for index in range(len(fields)):
            number, value = fields[index].field_number, fields[index].data
            if kind == "TensorProto" and number in (_EXTERNAL_DATA, _DATA_LOCATION) and value:
                raise BillfishError(
                    f"{where} refers to an external file. Save it with its weights inside."
                )
            if kind == "NodeProto" and number == _DOMAIN and value not in _STANDARD_DOMAINS:
                raise BillfishError(f"{where} uses the non-standard operator domain {value!r}.")
            if number in NESTED[kind] and isinstance(value, bytes):
                pending.append((NESTED[kind][number], value, depth + 1))
