"""Training boosted trees with LightGBM."""

import functools
import math
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.forest.arrays import joined
from billfish.mva.forest.evaluator import Forest
from billfish.mva.forest.writing import forest_graph
from billfish.mva.importers.lightgbm_text import plain_trees, read_lightgbm
from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Progress, needs
from billfish.mva.steps.learners import AdaBoost, Trees

try:
    import lightgbm
except ModuleNotFoundError as error:
    raise needs(error.name, "trees") from None

#: Leaves are stored as float32.
_EXPORT_TOLERANCE = 1e-4
_COMPARED_ROWS = 5000
#: Gives a faultless tree a finite vote.
_LEAST_ERROR = 1e-12
_NO_CUT = "no cut separates the classes. Lower min_leaf_rows, or add rows."


def fit_trees(step: Trees, sample: Sample, seed: int, progress: Progress) -> Model:
    unchanged = dict.fromkeys(step.inputs, Preprocessing(fill=None))
    inputs = functools.partial(input_matrix, preprocessing=unchanged, where="Training")
    settings = _settings(step, len(sample.classes), seed)
    fitted, held_out = (_dataset(sample, inputs, part) for part in (False, True))

    def report(state: Any) -> None:
        progress(state.iteration + 1, step.trees, state.evaluation_result_list[0][2])

    stopping = lightgbm.early_stopping(step.patience, verbose=False)
    try:
        booster = lightgbm.train(
            settings, fitted, step.trees, [held_out], callbacks=[report, stopping]
        )
    except lightgbm.basic.LightGBMError as error:
        raise BillfishError(f"LightGBM refuses the sample: {str(error).strip()}") from None
    training = {
        "step": step.settings(),
        "best_round": booster.best_iteration,
        "validation_loss": float(booster.best_score["valid_0"][settings["metric"]]),
    }
    graph, outputs = (
        read_lightgbm(booster.model_to_string()).onnx,
        step.output_names(sample.classes),
    )
    model = Model(graph, unchanged, outputs, sample.check_rows(), training=training)
    rows = next(sample.chunks(held_out=True)).columns
    rows = {name: rows[name][:_COMPARED_ROWS] for name in step.inputs}
    expected = np.asarray(booster.predict(inputs(rows), num_threads=1))
    if (gap := np.abs(model.evaluate(rows) - expected).max()) > _EXPORT_TOLERANCE:
        raise BillfishError(f"the exported trees differ from LightGBM's by up to {gap:.2g}.")
    return model


def fit_adaboost(step: AdaBoost, sample: Sample, seed: int, progress: Progress) -> Model:
    """As in physics/0508045. Least squares on labels of ±1 choose the cuts of Gini's index."""
    if len(sample.classes) != 2:
        raise BillfishError(f"it separates two classes, not {len(sample.classes)}.")
    unchanged = dict.fromkeys(step.inputs, Preprocessing(fill=None))
    inputs = functools.partial(input_matrix, preprocessing=unchanged, where="Training")
    fitted, held_out = sample.spooled(inputs, False), sample.spooled(inputs, True)
    (labels, weights), (truth, held_weights) = sample.targets(False), sample.targets(True)
    if (weights < 0).any():
        raise BillfishError("it cannot boost rows of negative weight. Cut them, or use trees.")
    settings = _tree_settings(step, seed) | {"objective": "none", "feature_pre_filter": False}
    dataset = lightgbm.Dataset(fitted, labels, params=settings).construct()
    if not any(map(dataset.feature_num_bin, range(len(unchanged)))):
        raise BillfishError(_NO_CUT)
    booster = lightgbm.Booster(settings, dataset)
    signs, tally, votes = 2.0 * labels - 1, np.zeros(len(truth)), list[float]()
    trees = []
    for done in range(step.trees):
        if booster.update(fobj=lambda *_: (-signs * weights, weights)):  # noqa: B023
            break
        tree = plain_trees(booster.model_to_string(1, done))
        voter = Forest(tree._replace(value=np.where(tree.value > 0, 1, -1)), len(unchanged), 1, [])
        wrong = voter.scores(fitted)[:, 0] != signs
        if (error := weights[wrong].sum() / weights.sum()) >= 0.5:
            break
        votes.append(step.beta * math.log((1 - error) / max(error, _LEAST_ERROR)))
        trees.append(tree._replace(value=(tree.value > 0) * votes[-1]))
        weights = np.where(wrong, weights * math.exp(votes[-1]), weights)
        weights /= weights.mean()
        tally += votes[-1] * voter.scores(held_out)[:, 0]
        progress(done + 1, step.trees, loss := np.mean(held_weights * ((tally > 0) != truth)))
        if not error:
            break
    if not votes:
        raise BillfishError(_NO_CUT)
    forest = joined(trees)
    graph = forest_graph(forest._replace(value=forest.value / sum(votes)), len(unchanged), 1, None)
    training = {"step": step.settings(), "rounds": len(votes), "validation_error": float(loss)}
    outputs = step.output_names(sample.classes)
    return Model(graph, unchanged, outputs, sample.check_rows(), training=training)


def _dataset(sample: Sample, inputs: Any, held_out: bool) -> Any:
    labels, weights = sample.targets(held_out)
    return lightgbm.Dataset(sample.spooled(inputs, held_out), labels, weight=weights)


def _settings(step: Trees, classes: int, seed: int) -> dict[str, Any]:
    several = classes > 2
    return _tree_settings(step, seed) | {
        "objective": "multiclass" if several else "binary",
        "metric": "multi_logloss" if several else "binary_logloss",
        "num_class": classes if several else 1,
        "learning_rate": step.learning_rate,
        "lambda_l2": step.l2,
        "bagging_fraction": step.row_fraction,
        "bagging_freq": int(step.row_fraction < 1),
        "feature_fraction": step.input_fraction,
    }


def _tree_settings(step: Trees | AdaBoost, seed: int) -> dict[str, Any]:
    return {
        "num_leaves": step.leaves,
        "max_depth": step.depth or -1,
        "min_data_in_leaf": step.min_leaf_rows,
        "max_bin": step.bins,
        "seed": seed % 2**31,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
