"""From declared steps and a sample to a trained model."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError
from billfish.mva.columns import checked_columns, kinds_of, numbers_in
from billfish.mva.model import Model
from billfish.mva.overtraining import compare_samples
from billfish.mva.sample import Rows, Sample
from billfish.mva.stack import Stack, Stage
from billfish.mva.steps import Planned, plan_steps
from billfish.mva.steps.base import Progress

MAX_CLASSES = 100
_WHERE = "Training"


def train_model(
    steps: Sequence[Mapping[str, Any]],
    features: Mapping[str, Any],
    labels: ArrayLike,
    weights: ArrayLike | None,
    validation: ArrayLike,
    seed: int = 0,
    *,
    classes: Sequence[str] | None = None,
    progress: Progress | None = None,
) -> Model | Stack:
    """Train `steps`, as a recipe would list them, on arrays or `Jagged` lists with NaN for missing.

        steps = [{"type": "split", "first": 3}, {"type": "trees", "trees": 200}]
        model = train_model(steps, {"mass": mass, "d0": d0s}, flavour == 5, None, entry % 5 == 0)
        Weightfile({"b": model}).save(path)

    The classes are the distinct `labels` in rising order, and `classes` names them. Two give one
    output, "score", for the higher label; more give one each, such as "class_5". Rows marked in
    `validation` are not fitted: they stop the training and test for overtraining.
    """
    columns = checked_columns(features, kinds_of(features), _WHERE)
    rows = len(next(iter(columns.values())))
    weight = np.ones(rows) if weights is None else np.asarray(weights, np.float64)
    label, held_out = np.asarray(labels), np.asarray(validation)
    for name, array in {"labels": label, "weights": weight, "validation": held_out}.items():
        if array.shape != (rows,):
            raise BillfishError(f"{_WHERE} has {rows} rows, but {name} has shape {array.shape}.")
    if not np.isin(held_out, (0, 1)).all():
        raise BillfishError(f"{_WHERE} needs a validation mask of 0 and 1 alone.")
    codes, indices = np.unique(label, return_inverse=True)
    sample = Sample([Rows(columns, indices, weight, held_out == 1)], _class_names(codes, classes))
    planned = plan_steps(steps, kinds_of(columns), sample.classes)
    sample.check(_WHERE)
    if all(np.isnan(numbers_in(column)).all() for column in columns.values()):
        raise BillfishError(f"{_WHERE}: every feature is missing in every row.")
    return fit_steps(planned, sample, seed, progress)


def _class_names(codes: np.ndarray, names: Sequence[str] | None) -> tuple[str, ...]:
    if codes.dtype.kind == "f" and not np.isfinite(codes).all():
        raise BillfishError(f"{_WHERE} needs the truth of every row, but a label is not finite.")
    if not 2 <= len(codes) <= MAX_CLASSES:
        raise BillfishError(
            f"{_WHERE} needs 2 to {MAX_CLASSES} classes, but the labels hold {len(codes)}."
        )
    if names is not None and (len(names) != len(codes) or len(set(names)) != len(names)):
        raise BillfishError(f"{_WHERE} needs a name for each of the labels {codes.tolist()}.")
    own = [f"class_{str(code).removesuffix('.0')}" for code in codes]
    return tuple(names or (("background", "score") if len(codes) == 2 else own))


def fit_steps(
    planned: Sequence[Planned], sample: Sample, seed: int, progress: Progress | None
) -> Model | Stack:
    """Each step learns from what those before it give. A lone network or forest is a `Model`."""
    stages, staged = [], sample
    for step, outputs, place in planned:
        try:
            stages.append(Stage(step, outputs, step.fit(staged, seed, progress or _silent)))
        except BillfishError as error:
            raise place.error(f"{step.type_name()}: {error}") from None
        staged = staged.after(stages[-1].apply)
    lone = stages[0].learnt.model if len(stages) == 1 else None
    model = lone or Stack(stages, sample.classes, sample.check_rows())
    model.training |= {
        "classes": list(sample.classes),
        "seed": int(seed),
        "training_rows": sample.count(),
        "validation_rows": sample.count(held_out=True),
        "overtraining": compare_samples(staged, stages[-1]),
    }
    return model


def _silent(done: int, total: int, loss: float) -> None:
    pass
