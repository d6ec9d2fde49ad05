"""A training sample, checked before any training starts."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.preprocessing import Preprocessing, feature_columns

_WHERE = "Training"


@dataclass
class Sample:
    """Rows of two classes, some of which are held out for validation."""

    features: dict[str, np.ndarray]
    labels: np.ndarray
    weights: np.ndarray
    validation: np.ndarray

    @classmethod
    def checked(
        cls,
        features: Mapping[str, ArrayLike],
        names: Mapping[str, Preprocessing],
        labels: ArrayLike,
        weights: ArrayLike | None,
        validation: ArrayLike,
    ) -> "Sample":
        columns = feature_columns(features, names, _WHERE)
        (rows,) = next(iter(columns.values())).shape
        weight = np.ones(rows) if weights is None else np.asarray(weights, np.float64)
        label, held_out = np.asarray(labels), np.asarray(validation)
        for name, array in {"labels": label, "weights": weight, "validation": held_out}.items():
            if array.shape != (rows,):
                raise BillfishError(
                    f"{_WHERE} has {rows} rows, but {name} has shape {array.shape}."
                )
        if not (np.isin(label, (0, 1)).all() and np.isin(held_out, (0, 1)).all()):
            raise BillfishError(f"{_WHERE} needs labels and a validation mask of 0 and 1 alone.")
        if not np.isfinite(weight).all():
            raise BillfishError(f"{_WHERE} needs finite weights.")
        sample = cls(columns, label.astype(bool), weight, held_out.astype(bool))
        sample._check_classes()
        return sample

    def standardised(self, preprocessing: Mapping[str, Preprocessing]) -> dict[str, Preprocessing]:
        """Each step with the shift and scale that give its training rows mean 0 and width 1."""
        steps = {}
        for name, step in preprocessing.items():
            values = step.transformed(self.features[name])
            if np.isinf(values).any():
                raise BillfishError(
                    f"{_WHERE}: the feature {name!r} is infinite in row "
                    f"{np.isinf(values).argmax()}. Mark missing values with NaN."
                )
            values = values[~self.validation & ~np.isnan(values)]
            if not len(values):
                raise BillfishError(f"{_WHERE}: the feature {name!r} is missing in every row.")
            scale = values.std() if values.min() < values.max() else 1.0
            found = {"shift": values.mean(), "scale": scale}
            given = step.model_dump(exclude_unset=True)
            steps[name] = Preprocessing(**(found | given))
        return steps

    def _check_classes(self) -> None:
        for part, rows in (("training", ~self.validation), ("validation", self.validation)):
            for kind, members in (("signal", self.labels), ("background", ~self.labels)):
                if self.weights[rows & members].sum() <= 0:
                    raise BillfishError(
                        f"{_WHERE} needs both classes, but the {rows.sum()} {part} rows hold no "
                        f"{kind} of positive weight."
                    )
