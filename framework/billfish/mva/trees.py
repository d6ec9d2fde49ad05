"""Training boosted trees with LightGBM."""

import functools
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.forest.lightgbm_dump import dumped_trees
from billfish.mva.forest.writing import forest_graph
from billfish.mva.model import Model
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.mva.sample import Sample
from billfish.mva.steps.base import Progress, needs
from billfish.mva.steps.learners import Trees

try:
    import lightgbm
except ModuleNotFoundError as error:
    raise needs(error.name, "trees") from None

#: Leaves are stored as float32.
_EXPORT_TOLERANCE = 1e-4
_COMPARED_ROWS = 5000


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
    outputs = step.output_names(sample.classes)
    link = "Sigmoid" if len(outputs) == 1 else "Softmax"
    graph = forest_graph(dumped_trees(booster.dump_model()), len(unchanged), len(outputs), link)
    model = Model(graph, unchanged, outputs, sample.check_rows(), training=training)
    rows = next(sample.chunks(held_out=True)).columns
    rows = {name: rows[name][:_COMPARED_ROWS] for name in step.inputs}
    expected = np.asarray(booster.predict(inputs(rows), num_threads=1))
    if (gap := np.abs(model.evaluate(rows) - expected).max()) > _EXPORT_TOLERANCE:
        raise BillfishError(f"the exported trees differ from LightGBM's by up to {gap:.2g}.")
    return model


def _dataset(sample: Sample, inputs: Any, held_out: bool) -> Any:
    labels, weights = sample.targets(held_out)
    return lightgbm.Dataset(sample.spooled(inputs, held_out), labels, weight=weights)


def _settings(step: Trees, classes: int, seed: int) -> dict[str, Any]:
    several = classes > 2
    return {
        "objective": "multiclass" if several else "binary",
        "metric": "multi_logloss" if several else "binary_logloss",
        "num_class": classes if several else 1,
        "num_leaves": step.leaves,
        "max_depth": step.depth or -1,
        "learning_rate": step.learning_rate,
        "min_data_in_leaf": step.min_leaf_rows,
        "lambda_l2": step.l2,
        "bagging_fraction": step.row_fraction,
        "bagging_freq": int(step.row_fraction < 1),
        "feature_fraction": step.input_fraction,
        "max_bin": step.bins,
        "seed": seed % 2**31,
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
