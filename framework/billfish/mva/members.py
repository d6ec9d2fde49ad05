"""The members of a weightfile's archive: arrays and ONNX graphs, beside the manifest."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from billfish.conditions.files import checksum
from billfish.errors import BillfishError
from billfish.mva.manifest import ArrayRecord


def numeric(values: ArrayLike, where: str) -> np.ndarray:
    """A read-only copy in one of the types that a weightfile stores."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise BillfishError(f"{where} must hold numbers, not {array.dtype}.")
    floats = "<f4" if array.dtype == np.float32 else "<f8"
    array = array.astype({"b": "?", "f": floats}.get(array.dtype.kind, "<i8"), "C")
    array.flags.writeable = False
    return array


class Members:
    """Files by name, filled while a weightfile is written and looked up while it is read."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.files = dict(files or {})

    def add_onnx(self, onnx: bytes) -> str:
        return self._add("models/{}.onnx", onnx)

    def add_arrays(self, arrays: Mapping[str, np.ndarray]) -> dict[str, ArrayRecord]:
        records = {}
        for name, values in arrays.items():
            array = numeric(values, repr(name))
            data = array.tobytes()
            records[name] = ArrayRecord(
                file=self._add("arrays/{}.bin", data),
                dtype=array.dtype.name,  # type: ignore[arg-type]
                shape=list(array.shape),
                sha256=checksum(data),
            )
        return records

    def read(self, file: str, where: str) -> bytes:
        if file not in self.files:
            raise BillfishError(f"{where} refers to {file!r}, which is not in the weightfile.")
        return self.files[file]

    def arrays(self, records: Mapping[str, ArrayRecord], where: str) -> dict[str, np.ndarray]:
        return {name: self._array(each, f"{where} {name!r}") for name, each in records.items()}

    def _array(self, record: ArrayRecord, where: str) -> np.ndarray:
        data, dtype = self.read(record.file, where), np.dtype(record.dtype).newbyteorder("<")
        if len(data) != (size := math.prod(record.shape) * dtype.itemsize):
            raise BillfishError(
                f"{where} has {len(data)} bytes, where the shape {record.shape} needs {size}."
            )
        if checksum(data) != record.sha256:
            raise BillfishError(f"{where} does not match its checksum.")
        return np.frombuffer(data, dtype).reshape(record.shape)

    def _add(self, pattern: str, data: bytes) -> str:
        name = pattern.format(len(self.files))
        self.files[name] = data
        return name
