"""Classifiers made of histograms, with a set of them for each category."""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
import pydantic

from billfish.declarations import parameter
from billfish.errors import BillfishError
from billfish.mva.columns import Columns, numbers_in, rows_of, side_by_side
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Classifier, Learnt, Progress, probabilities
from billfish.mva.steps.lists import grid_cells
from billfish.store.jagged import Jagged, offsets_from_counts

MAX_CATEGORIES = 256
MAX_CELLS = 1_000_000

Prior = Annotated[float, pydantic.Field(gt=0, allow_inf_nan=False)]


class Binned(Classifier):
    bins: int = parameter(50, "Most bins of an input. They hold equal shares.", ge=2, le=10_000)
    category: str | None = parameter(None, "A variable of whole numbers, such as categorise gives.")
    priors: Literal["sample", "equal"] | list[Prior] = parameter(
        "sample", "The classes' weights in each category: as in the sample, equal, or these."
    )
    smoothing: float = parameter(
        0.5, "Entries added to each class's average bin, so that none is empty.", gt=0, le=1e9
    )

    def keys(self) -> list[str]:
        return [self.category] if self.category else []

    def _categories(self, sample: Sample) -> np.ndarray:
        if not self.category:
            return np.zeros(1)
        found = np.empty(0)
        for chunk in sample.chunks():
            numbers = numbers_in(chunk.columns[self.category])
            found = np.union1d(found, numbers[~np.isnan(numbers)])
            if len(found) > MAX_CATEGORIES or (found != found.round()).any():
                break
        if not 0 < len(found) <= MAX_CATEGORIES or (found != found.round()).any():
            raise BillfishError(
                f"the category {self.category!r} must take 1 to {MAX_CATEGORIES} whole values. "
                "Bin it with a categorise step."
            )
        return found

    def _places(self, columns: Columns, name: str, categories: np.ndarray) -> np.ndarray:
        """For each number of a variable, the place of its category, or -1."""
        if not self.category:
            return np.zeros(len(numbers_in(columns[name])), np.int64)
        if isinstance(codes := columns[self.category], Jagged):
            codes = side_by_side(columns, [self.category, name])[:, 0]
        else:
            codes = codes[rows_of(columns[name])]
        places = np.minimum(np.searchsorted(categories, codes), len(categories) - 1)
        return np.where(categories[places] == codes, places, -1)

    def _row_places(self, columns: Columns, categories: np.ndarray) -> np.ndarray:
        """Where a list's items have categories, its row has none, and so takes the first."""
        if self.category and not isinstance(columns[self.category], Jagged):
            return self._places(columns, self.category, categories)
        return np.zeros(len(columns[self.inputs[0]]), np.int64)

    def _log_priors(self, sample: Sample, categories: np.ndarray) -> np.ndarray:
        shape = (len(categories), len(sample.classes))
        if self.priors != "sample":
            given = [1.0] * shape[1] if self.priors == "equal" else self.priors
            if len(given) != shape[1]:
                raise BillfishError(f"it has {len(given)} priors for {shape[1]} classes.")
            return np.log(np.broadcast_to(np.array(given, float), shape))
        counts = _Counts(*shape)
        for chunk in sample.chunks():
            counts.add(self._row_places(chunk.columns, categories), chunk.labels, chunk.weights)
        return counts.log_shares(self.smoothing) + np.log(sample.class_weights())


class _Counts:
    """A weighted histogram for each class."""

    def __init__(self, cells: int, classes: int) -> None:
        self.weights, self._entries = np.zeros((cells, classes)), np.zeros(classes)

    def add(self, cells: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> None:
        keep, classes = cells >= 0, len(self._entries)
        places = cells[keep] * classes + labels[keep]
        self.weights += np.bincount(places, weights[keep], self.weights.size).reshape(-1, classes)
        self._entries += np.bincount(labels[keep], minlength=classes)

    def log_shares(self, smoothing: float) -> np.ndarray:
        """Each class's share in each cell, drawn toward the common one where entries are few."""
        weights = np.maximum(self.weights, 0.0)
        totals = weights.sum(axis=0)
        entries = weights * self._entries / np.where(totals > 0, totals, 1.0)
        pooled = entries.sum(axis=1, keepdims=True) + 1e-9
        filled = max(int(entries.any(axis=1).sum()), 1)
        entries += smoothing * filled * pooled / pooled.sum()
        return np.log(entries / entries.sum(axis=0))


def _edges(numbers: np.ndarray, bins: int) -> np.ndarray:
    """Inner edges of bins with equal shares. A value that fills a bin has that bin to itself."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    if len(distinct := np.unique(ordered)) <= bins:
        return distinct[1:]
    marks = ordered[np.arange(bins) * len(ordered) // bins]
    edges, repeats = np.unique(marks, return_counts=True)
    following = np.searchsorted(distinct, edges[repeats > 1], "right")
    return np.union1d(edges[1:], distinct[following[following < len(distinct)]])


class Likelihood(Binned):
    """s / (s + b), from the product of one-dimensional densities over all values of all inputs.

    Missing values are left out of the product. A row without any gets no output.
    """

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        categories = self._categories(sample)
        priors = self._log_priors(sample, categories)
        thinned = self._groups(sample.thinned.columns, categories)
        edges = [_edges(numbers, self.bins) for numbers, _ in thinned]
        counts = [_Counts(len(own) + 1, len(sample.classes)) for own in edges]
        sums = [np.zeros((2, len(own) + 1)) for own in edges]
        for chunk in sample.chunks():
            for index, (numbers, rows) in enumerate(self._groups(chunk.columns, categories)):
                bins, size = np.searchsorted(edges[index], numbers, "right"), len(edges[index]) + 1
                counts[index].add(bins, chunk.labels[rows], chunk.weights[rows])
                sums[index] += np.bincount(bins, None, size), np.bincount(bins, numbers, size)
        # Densities are interpolated between the means of the bins.
        centres = [total[n > 0] / n[n > 0] for n, total in sums]
        shares = [
            c.log_shares(self.smoothing)[n > 0] for c, (n, _) in zip(counts, sums, strict=True)
        ]
        return Learnt(
            {
                "categories": categories,
                "log_priors": priors,
                "starts": offsets_from_counts([len(own) for own in centres]),
                "centres": np.concatenate(centres),
                "log_shares": np.concatenate(shares),
            }
        )

    def apply(self, learnt: Learnt, columns: Columns) -> list[np.ndarray]:
        from billfish.kernels import kernel_array
        from billfish.mva.steps.densities import add_log_shares

        arrays, categories = learnt.arrays, learnt.arrays["categories"]
        scores = kernel_array(arrays["log_priors"][self._row_places(columns, categories)])
        centres, shares = kernel_array(arrays["centres"]), kernel_array(arrays["log_shares"])
        tables = kernel_array(arrays["starts"], np.int64), centres, shares
        _check_densities(*tables, len(self.inputs) * len(categories), scores.shape[1:])
        has_value = np.zeros(len(scores), bool)
        for numbers, rows, places, groups in self._runs(columns, categories):
            if rows.max(initial=-1) >= len(scores):
                raise ValueError("the inputs differ in length")
            add_log_shares(numbers, rows, places, groups, *tables, scores, has_value)
        return [np.where(has_value, each, np.nan) for each in probabilities(scores)]

    def _runs(self, columns: Columns, categories: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """A line of numbers for each input, their rows and places, and each line's first group.

        Neighbouring inputs of single numbers share their rows, and so come together.
        """
        numbered = list(enumerate(self.inputs))
        for _, run in itertools.groupby(numbered, lambda each: _list_or_none(columns, each[1])):
            indices, names = zip(*run, strict=True)
            numbers = np.array([numbers_in(columns[name]) for name in names], np.float64)
            places = self._places(columns, names[0], categories)
            yield numbers, rows_of(columns[names[0]]), places, np.array(indices) * len(categories)

    def _groups(
        self, columns: Columns, categories: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each input in each category, its numbers and their rows."""
        for name in self.inputs:
            numbers, rows = numbers_in(columns[name]), rows_of(columns[name])
            places = np.where(np.isnan(numbers), -1, self._places(columns, name, categories))
            for place in range(len(categories)):
                mine = places == place
                yield numbers[mine], rows[mine]


def _list_or_none(columns: Columns, name: str) -> str | None:
    return name if isinstance(columns[name], Jagged) else None


def _check_densities(
    starts: np.ndarray,
    centres: np.ndarray,
    shares: np.ndarray,
    groups: int,
    classes: tuple[int, ...],
) -> None:
    """The kernel checks no bounds."""
    fits = starts.shape == (groups + 1,) and centres.ndim == len(classes) == 1
    rises = fits and (np.diff(starts, prepend=0) >= 0).all() and starts[-1] == len(centres)
    if not rises or shares.shape != (len(centres), *classes):
        raise ValueError("the densities do not fit together")


class Histogram(Binned):
    """Each class's share of a cell in the joint histogram of the inputs, so correlations count.

    A row with a missing input gets no output.
    """

    takes = "numbers"

    bins: int = parameter(10, "Most bins of an input. They hold equal shares.", ge=2, le=10_000)

    def fit(self, sample: Sample, seed: int, progress: Progress) -> Learnt:
        categories = self._categories(sample)
        edges = [_edges(sample.thinned.columns[name], self.bins) for name in self.inputs]
        size = math.prod(len(own) + 1 for own in edges)
        if size * len(categories) > MAX_CELLS:
            raise BillfishError(
                f"it would have {size * len(categories):,} cells, above the limit of "
                f"{MAX_CELLS:,}. Give it fewer inputs or bins."
            )
        counts = [_Counts(size, len(sample.classes)) for _ in categories]
        for chunk in sample.chunks():
            cells = grid_cells(side_by_side(chunk.columns, self.inputs), edges)
            places = self._places(chunk.columns, self.inputs[0], categories)
            for place, own in enumerate(counts):
                own.add(np.where(places == place, cells, -1), chunk.labels, chunk.weights)
        shares = np.array([own.log_shares(self.smoothing) for own in counts])
        scores = shares + self._log_priors(sample, categories)[:, None]
        arrays = {f"edges{index}": own for index, own in enumerate(edges)}
        return Learnt(arrays | {"categories": categories, "log_scores": scores})

    def apply(self, learnt: Learnt, columns: Columns) -> list[np.ndarray]:
        edges = [learnt.arrays[f"edges{index}"] for index in range(len(self.inputs))]
        cells = grid_cells(side_by_side(columns, self.inputs), edges)
        places = self._places(columns, self.inputs[0], learnt.arrays["categories"])
        found = probabilities(learnt.arrays["log_scores"][places, cells])
        return [np.where((cells >= 0) & (places >= 0), each, np.nan) for each in found]
