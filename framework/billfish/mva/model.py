"""One trained model with all that is needed to apply it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.forest.graph import open_forest
from billfish.mva.onnx_graph import open_session
from billfish.mva.preprocessing import (
    LARGEST_INPUT,
    InputMaker,
    Preprocessing,
    feature_columns,
    raw_matrix,
)

#: Check outputs may move this far, absolutely plus relatively: float32 sums differ between CPUs.
CHECK_TOLERANCE = 1e-5
MAX_CHECK_ROWS = 1000
_UNCHANGED = ("none", 1.0, 0.0, 1.0, None)


class Model:
    """An ONNX graph from float32 (rows, features) to (rows, outputs), checked when it is made.

    `preprocessing` names the features in the graph's order. `check_inputs` are a few rows of raw
    features, and `check_outputs` what the model gave for them where it was trained; without
    those, what it gives now is recorded. `training` is JSON data on how it was made.
    """

    def __init__(
        self,
        onnx: bytes,
        preprocessing: Mapping[str, Preprocessing],
        outputs: Sequence[str],
        check_inputs: Mapping[str, ArrayLike],
        check_outputs: ArrayLike | None = None,
        training: Mapping[str, Any] | None = None,
        *,
        where: str = "The model",
    ) -> None:
        self.onnx = onnx
        self.preprocessing = dict(preprocessing)
        self.features = tuple(preprocessing)
        self.outputs = tuple(outputs)
        self.training = dict(training or {})
        self._where = where
        self._inputs = InputMaker(self.preprocessing, where)
        self._forest = open_forest(onnx, len(self.features), len(self.outputs), where)
        if self._forest is None:
            self._session = open_session(onnx, where)
            self._input = self._input_name()
        self._clips = self._forest is not None and self._forest.reads_inputs
        self._raw = all(
            (step.transform, step.width, step.shift, step.scale, step.fill) == _UNCHANGED
            for step in preprocessing.values()
        )
        self.check_inputs = feature_columns(check_inputs, preprocessing, where)
        self.check_outputs = self._checked(check_outputs)

    def evaluate(self, features: Mapping[str, ArrayLike]) -> np.ndarray:
        """float64 scores: (rows,) for one output, else (rows, outputs). Features match by name."""
        scores = self._scores(features)
        return scores[:, 0] if len(self.outputs) == 1 else scores

    def evaluate_matrix(self, matrix: np.ndarray) -> np.ndarray:
        """As `evaluate`, from (rows, features) in the order of `features`, in either memory order.

        Trees read a float32 matrix in place, which makes this the quickest way to call them.
        """
        if matrix.shape[1:] != (len(self.features),):
            raise BillfishError(
                f"{self._where} takes {len(self.features)} features, not the shape {matrix.shape}."
            )
        if not self._raw:
            return self.evaluate(dict(zip(self.features, matrix.T, strict=True)))
        scores = self._run(matrix)
        return scores[:, 0] if len(self.outputs) == 1 else scores

    def __repr__(self) -> str:
        return f"<Model: {len(self.features)} features -> {', '.join(self.outputs)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        # A session cannot be sent to a worker, which makes its own.
        checks = (self.check_inputs, self.check_outputs)
        return Model, (self.onnx, self.preprocessing, self.outputs, *checks, self.training)

    def _input_name(self) -> str:
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        shape = inputs[0].shape if len(inputs) == len(outputs) == 1 else []
        if len(shape) != 2 or isinstance(shape[0], int) or inputs[0].type != "tensor(float)":
            found = ", ".join(f"{port.name}: {port.type} {port.shape}" for port in inputs + outputs)
            raise BillfishError(
                f"{self._where} must have one float32 input of shape (any rows, features) and "
                f"one output, but has {found}."
            )
        if isinstance(shape[1], int) and shape[1] != len(self.features):
            raise BillfishError(
                f"{self._where} lists {len(self.features)} features, "
                f"but its graph takes {shape[1]}."
            )
        return inputs[0].name

    def _scores(self, features: Mapping[str, ArrayLike]) -> np.ndarray:
        if not self._raw:
            return self._run(self._inputs(features))
        return self._run(raw_matrix(features, self.preprocessing, self._where))

    def _run(self, matrix: np.ndarray) -> np.ndarray:
        shape = (len(matrix), len(self.outputs))
        if not len(matrix):
            return np.empty(shape)
        if self._clips:
            assert self._forest is not None
            return self._forest(matrix)
        if self._raw:
            matrix = matrix.clip(-LARGEST_INPUT, LARGEST_INPUT).astype(np.float32, "C", copy=False)
        try:
            if self._forest is not None:
                return self._forest(matrix)
            scores = np.asarray(self._session.run(None, {self._input: matrix})[0], np.float64)
        except Exception as error:  # onnxruntime's errors share no base class.
            raise BillfishError(f"{self._where} cannot be evaluated: {error}") from None
        if scores.ndim == 1:
            scores = scores[:, None]
        if scores.shape != shape:
            raise BillfishError(
                f"{self._where} lists {shape[1]} outputs, but its graph gives shape "
                f"{scores.shape} for {shape[0]} rows."
            )
        if not np.isfinite(scores).all():
            raise BillfishError(f"{self._where} gives a score that is not finite.")
        return scores

    def _checked(self, check_outputs: ArrayLike | None) -> np.ndarray:
        check = self.check_inputs
        if not 0 < len(check[self.features[0]]) <= MAX_CHECK_ROWS:
            raise BillfishError(f"{self._where} needs 1 to {MAX_CHECK_ROWS} rows of check inputs.")
        if any(np.isinf(column).any() for column in check.values()):
            raise BillfishError(f"{self._where} has an infinite check input.")
        found = self._scores(check)
        if check_outputs is None:
            return found
        expected = np.asarray(check_outputs, np.float64)
        if expected.size != found.size:
            raise BillfishError(
                f"{self._where} has {expected.size} check outputs where {found.size} are needed."
            )
        expected = expected.reshape(found.shape)
        for index, output in enumerate(self.outputs):
            compare_checks(found[:, index], expected[:, index], output, self._where)
        return expected


def compare_checks(found: np.ndarray, expected: np.ndarray, output: str, where: str) -> None:
    """Raise if an output differs from its recorded check values."""
    if found.shape != expected.shape:
        raise BillfishError(
            f"{where} fails its check: {output!r} has the shape {found.shape} where "
            f"{expected.shape} was recorded."
        )
    close = np.isclose(found, expected, CHECK_TOLERANCE, CHECK_TOLERANCE, equal_nan=True)
    if not close.all():
        place = tuple(np.argwhere(~close)[0])
        raise BillfishError(
            f"{where} fails its check: for check row {', '.join(map(str, place))}, {output!r} is "
            f"{found[place]:.7g} where {expected[place]:.7g} was recorded."
        )
