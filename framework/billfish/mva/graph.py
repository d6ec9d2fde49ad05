"""An ONNX model with several inputs and outputs of free shape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.model import compare_checks
from billfish.mva.onnx_graph import open_session

_DTYPES = {"float": "f4", "double": "f8", "int32": "i4", "int64": "i8", "bool": "?"}


class Graph:
    """An ONNX graph from named arrays to named arrays, checked when it is made.

        graph = Graph(onnx, {"tracks": x, "mask": m}, {"scores": y}, {"tracks": ["d0", "z0"]})
        Weightfile(graphs={"deep": graph}).save(path)
        Weightfile.load(path).graphs["deep"].run({"tracks": x, "mask": m})["scores"]

    `check_outputs` are what the training library gave for `check_inputs`; without them, what the
    graph gives now is recorded. `columns` names the last axis of any input or output, and
    `require` compares those names with the caller's.
    """

    def __init__(
        self,
        onnx: bytes,
        check_inputs: Mapping[str, ArrayLike],
        check_outputs: Mapping[str, ArrayLike] | None = None,
        columns: Mapping[str, Any] | None = None,
        training: Mapping[str, Any] | None = None,
        *,
        where: str = "The graph",
    ) -> None:
        self.onnx, self._where = onnx, where
        self.columns = {port: tuple(names) for port, names in (columns or {}).items()}
        self.training = dict(training or {})
        self._session = open_session(onnx, where)
        self._dtypes = {port.name: self._dtype(port) for port in self._session.get_inputs()}
        self.inputs = tuple(self._dtypes)
        self.outputs = tuple(port.name for port in self._session.get_outputs())
        self.check_inputs = self._fed(check_inputs)
        self.check_outputs = self._checked(check_outputs)
        self._check_columns()

    def run(self, inputs: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
        """Every output by name. Inputs are converted to the graph's types."""
        fed = self._fed(inputs)
        try:
            found = dict(zip(self.outputs, self._session.run(None, fed), strict=True))
        except Exception as error:  # onnxruntime's errors share no base class.
            raise BillfishError(f"{self._where} cannot be evaluated: {error}") from None
        for name, values in found.items():
            if not isinstance(values, np.ndarray) or not np.isfinite(values).all():
                raise BillfishError(f"{self._where}: {name!r} is not an array of finite numbers.")
        return found

    def require(self, columns: Mapping[str, Any]) -> None:
        """Raise unless these inputs and outputs have exactly these columns, in this order."""
        for port, names in columns.items():
            held, wanted = self.columns.get(port, ()), tuple(names)
            for index, (one, other) in enumerate(zip((*held, None), (*wanted, None), strict=False)):
                if one != other:
                    raise BillfishError(
                        f"{self._where}: column {index} of {port!r} is "
                        f"{repr(one) if one else 'absent'}, where "
                        f"{repr(other) if other else 'none'} is expected."
                    )

    def __reduce__(self) -> tuple[Any, ...]:
        checks = (self.check_inputs, self.check_outputs)
        return Graph, (self.onnx, *checks, self.columns, self.training)

    def _dtype(self, port: Any) -> str:
        if (name := port.type.removeprefix("tensor(").removesuffix(")")) not in _DTYPES:
            raise BillfishError(f"{self._where}: the input {port.name!r} has the type {port.type}.")
        return _DTYPES[name]

    def _fed(self, inputs: Mapping[str, ArrayLike]) -> dict[str, np.ndarray]:
        for name in self.inputs:
            if name not in inputs:
                raise BillfishError(f"{self._where} needs the input {name!r}, which is absent.")
        return {name: np.asarray(inputs[name], kind, "C") for name, kind in self._dtypes.items()}

    def _checked(self, expected: Mapping[str, ArrayLike] | None) -> dict[str, np.ndarray]:
        found = self.run(self.check_inputs)
        if expected is None:
            return found
        if set(expected) != set(found):
            raise BillfishError(
                f"{self._where} gives {', '.join(found)}, but has check values for "
                f"{', '.join(expected) or 'nothing'}."
            )
        recorded = {name: np.asarray(expected[name]) for name in found}
        for name in found:
            compare_checks(found[name], recorded[name], name, self._where)
        return recorded

    def _check_columns(self) -> None:
        arrays = self.check_inputs | self.check_outputs
        for port, names in self.columns.items():
            if port not in arrays:
                raise BillfishError(f"{self._where} names columns of {port!r}, which it lacks.")
            if arrays[port].shape[-1:] != (len(names),):
                raise BillfishError(
                    f"{self._where} names {len(names)} columns of {port!r}, "
                    f"which has the shape {arrays[port].shape}."
                )
