"""Steps that rescale, rotate and project."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from billfish.declarations import parameter
from billfish.mva.columns import Column, Columns, numbers_in, rows_of, shaped_like, side_by_side
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.sample import Moments, Sample
from billfish.mva.steps.base import Classifier, Learnt, Progress, Step
from billfish.processor import Parameters

_QUANTILES = 1000
#: A direction with less than this share of the largest variance holds only rounding errors.
_LEAST_VARIANCE = 1e-10


class Scaling(Parameters):
    """How one variable is standardised. What is left out is as for the step's other inputs."""

    transform: Literal["none", "tanh", "log"] | None = None
    width: float | None = parameter(None, gt=0, allow_inf_nan=False)
    fill: float | None = parameter(None, ge=-1e12, le=1e12)


class Standardising(Step):
    """A step that brings each input to mean 0 and width 1, after a transform."""

    transform: Literal["none", "tanh", "log"] = parameter(
        "none", "Applied to x / width first; log is sign(x) log(1 + |x|)."
    )
    width: float = parameter(1.0, "Where the transform starts to bend.", gt=0, allow_inf_nan=False)
    fill: float | None = parameter(None, "What a missing value becomes.", ge=-1e12, le=1e12)
    each: dict[str, Scaling] = parameter({}, "Another transform, width or fill for some inputs.")

    def scaling(self, name: str) -> Preprocessing:
        own = self.each.get(name, Scaling()).model_dump(exclude_none=True)
        shared = {"transform": self.transform, "width": self.width, "fill": self.fill}
        return Preprocessing.model_validate(shared | own)

    def moments(self, sample: Sample) -> Mapping[str, Moments]:
        """Those of the transformed inputs, without weights."""
        moments = {name: Moments() for name in self.inputs}
        for chunk in sample.chunks():
            for name, own in moments.items():
                own.add(self.scaling(name).transformed(numbers_in(chunk.columns[name])))
        return moments


class Normalise(Standardising):
    """Bring each variable to a common scale."""

    in_place = True

    method: Literal["standard", "cumulative"] = parameter(
        "standard", "Mean 0 and width 1, or the share of the sample that lies below, from 0 to 1."
    )

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        if self.method == "standard":
            moments = self.moments(sample).values()
            return Learnt({"scales": np.array([[each.mean, each.scale] for each in moments])})
        columns = sample.thinned.columns
        curves = [_cumulative(self._transformed(columns, name)) for name in self.inputs]
        return Learnt({f"curve{index}": curve for index, curve in enumerate(curves)})

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        outputs = []
        for index, name in enumerate(self.inputs):
            numbers = self._transformed(columns, name)
            if self.method == "standard":
                shift, scale = learnt.arrays["scales"][index]
                scaled = (numbers - shift) / scale
            else:
                scaled = np.interp(numbers, *learnt.arrays[f"curve{index}"])
            fill = self.scaling(name).fill
            scaled[np.isnan(numbers)] = np.nan if fill is None else fill
            outputs.append(shaped_like(columns[name], scaled))
        return outputs

    def _transformed(self, columns: Columns, name: str) -> np.ndarray:
        return self.scaling(name).transformed(numbers_in(columns[name]))


def _cumulative(numbers: np.ndarray) -> np.ndarray:
    """Points, and the share of the numbers below each. Equal numbers count half."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    if not len(ordered):
        return np.array([[0.0], [0.5]])
    points = np.unique(ordered[np.linspace(0, len(ordered) - 1, _QUANTILES).astype(int)])
    below = np.searchsorted(ordered, points, "left") + np.searchsorted(ordered, points, "right")
    return np.array([points, below / (2 * len(ordered))])


class Decorrelate(Step):
    """Turn the inputs into the nearest ones with mean 0 and a unit covariance matrix."""

    in_place = True

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        centre, _, covariance = _class_moments(sample, self.inputs, by_class=False)
        return Learnt({"mean": centre, "matrix": _inverse_root(covariance)})

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        points = side_by_side(columns, self.inputs)
        turned = _centred(points, learnt.arrays["mean"]) @ learnt.arrays["matrix"]
        turned[np.isnan(points)] = np.nan
        return [shaped_like(columns[self.inputs[0]], numbers) for numbers in turned.T]


class Fisher(Classifier):
    """The linear discriminant: the log-likelihood ratio of Gaussians that share a covariance."""

    takes = "numbers"

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        centre, means, covariance = _class_moments(sample, self.inputs, by_class=True)
        root = _inverse_root(covariance)
        directions = root @ root.T @ means.T
        offsets = -0.5 * (means.T * directions).sum(axis=0)
        if len(offsets) == 2:
            directions, offsets = np.diff(directions), np.diff(offsets)
        return Learnt({"mean": centre, "directions": directions, "offsets": offsets})

    def apply(self, learnt: Learnt, columns: Columns) -> list[Column]:
        points = _centred(side_by_side(columns, self.inputs), learnt.arrays["mean"])
        return list((points @ learnt.arrays["directions"] + learnt.arrays["offsets"]).T)


def _centred(points: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """A missing value counts as the mean."""
    return np.where(np.isnan(points), 0.0, points - centre)


def _class_moments(
    sample: Sample, names: list[str], by_class: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The weighted mean, each class's distance from it, and the covariance within the classes."""
    size, classes = len(names), len(sample.classes) if by_class else 1
    sums, present = np.zeros(size), np.zeros(size)
    for chunk in sample.chunks():
        points = side_by_side(chunk.columns, names)
        weights = chunk.weights[rows_of(chunk.columns[names[0]])]
        sums += weights @ np.nan_to_num(points)
        present += weights @ ~np.isnan(points)
    centre = np.divide(sums, present, out=np.zeros(size), where=present > 0)
    totals, firsts, seconds = np.zeros(classes), np.zeros((classes, size)), np.zeros((size, size))
    for chunk in sample.chunks():
        points = _centred(side_by_side(chunk.columns, names), centre)
        rows = rows_of(chunk.columns[names[0]])
        shares = np.eye(classes)[chunk.labels[rows] * by_class] * chunk.weights[rows, None]
        totals += shares.sum(axis=0)
        firsts += shares.T @ points
        seconds += (points * chunk.weights[rows, None]).T @ points
    means = firsts / totals[:, None]
    return centre, means, (seconds - firsts.T @ means) / totals.sum()


def _inverse_root(covariance: np.ndarray) -> np.ndarray:
    """M with Mᵀ C M = 1. It goes through the correlations, so that units do not matter."""
    variances = np.diag(covariance)
    widths = np.sqrt(np.where(variances > 0, variances, 1.0))
    sizes, axes = np.linalg.eigh(covariance / np.outer(widths, widths))
    kept = sizes > _LEAST_VARIANCE * max(sizes.max(), 1.0)
    return (axes[:, kept] / np.sqrt(sizes[kept])) @ axes[:, kept].T / widths[:, None]
