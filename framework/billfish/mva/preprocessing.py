"""From named features to the matrix that a model takes, alike in training and in use."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from billfish.errors import BillfishError, suggestion

#: Inputs are clipped to this size, so that float32 sums cannot overflow and give NaN.
LARGEST_INPUT = 1e12
_TRANSFORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "log": lambda x: np.copysign(np.log1p(np.abs(x)), x),
}
#: So many values are prepared at once: they stay in the cache, and numpy is called seldom.
_BLOCK = 1 << 15


class Preprocessing(pydantic.BaseModel):
    """A feature x enters the model as (transform(x / width) - shift) / scale.

    "log" is the signed logarithm sign(x) log(1 + |x|). A missing feature (NaN) enters as `fill`,
    or stays NaN if that is None.
    """

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True
    )

    transform: Literal["none", "tanh", "log"] = "none"
    width: float = pydantic.Field(default=1.0, gt=0)
    shift: float = 0.0
    scale: float = pydantic.Field(default=1.0, gt=0)
    fill: float | None = pydantic.Field(default=0.0, ge=-LARGEST_INPUT, le=LARGEST_INPUT)

    def transformed(self, values: np.ndarray) -> np.ndarray:
        """The feature before its shift and scale."""
        values = values / self.width
        return _TRANSFORMS[self.transform](values) if self.transform in _TRANSFORMS else values


def feature_columns(
    features: Mapping[str, ArrayLike], names: Mapping[str, Preprocessing], where: str
) -> dict[str, np.ndarray]:
    """The named features in that order, as float64 columns of one length."""
    columns = {}
    for name in names:
        if name not in features:
            spare = [given for given in features if given not in names]
            hint = f" {suggestion(name, spare)}" if spare else ""
            raise BillfishError(f"{where} needs the feature {name!r}, which is absent.{hint}")
        columns[name] = np.asarray(features[name], np.float64)
    shapes = {column.shape: name for name, column in columns.items()}
    if len(shapes) != 1 or len(next(iter(shapes))) != 1:
        found = ", ".join(f"{name} has shape {shape}" for shape, name in shapes.items())
        raise BillfishError(
            f"{where} needs flat features of one length, but {found or 'has none'}."
        )
    return columns


class InputMaker:
    """Turns named features into float32 inputs, of shape (rows, features)."""

    def __init__(self, preprocessing: Mapping[str, Preprocessing], where: str) -> None:
        self._names, self._where, steps = preprocessing, where, preprocessing.values()
        numbers = [(each.width, each.shift, each.scale, each.fill) for each in steps]
        self._numbers = tuple(np.array(numbers, float).reshape(-1, 4).T[:, :, None].copy())
        kinds = [each.transform for each in steps]
        self._places = {
            kind: np.flatnonzero([k == kind for k in kinds]) for kind in _TRANSFORMS.keys() & kinds
        }

    @np.errstate(over="ignore")
    def __call__(self, features: Mapping[str, ArrayLike]) -> np.ndarray:
        columns = list(feature_columns(features, self._names, self._where).values())
        width, shift, scale, fill = self._numbers
        matrix = np.empty((len(columns[0]), len(columns)), np.float32)
        step = max(_BLOCK // len(columns), 256)
        for start in range(0, len(matrix), step):
            block = np.array([column[start : start + step] for column in columns])
            block /= width
            for kind, own in self._places.items():
                block[own] = _TRANSFORMS[kind](block[own])
            block -= shift
            block /= scale
            block.clip(-LARGEST_INPUT, LARGEST_INPUT, out=block)
            np.copyto(block, fill, where=np.isnan(block))
            matrix[start : start + step] = block.T
        return matrix


def input_matrix(
    features: Mapping[str, ArrayLike], preprocessing: Mapping[str, Preprocessing], where: str
) -> np.ndarray:
    return InputMaker(preprocessing, where)(features)


def raw_matrix(
    features: Mapping[str, ArrayLike], names: Mapping[str, Preprocessing], where: str
) -> np.ndarray:
    """The features unchanged, as float32 (rows, features), stored feature by feature."""
    with np.errstate(over="ignore"):
        with contextlib.suppress(KeyError, ValueError):
            if (matrix := np.array([features[name] for name in names], np.float32)).ndim == 2:
                return matrix.T
        # Slower, but it names the fault.
        return np.array(list(feature_columns(features, names, where).values()), np.float32).T
