import lightgbm
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from billfish.errors import BillfishError
from billfish.mva import train_model
from billfish.mva.importers.lightgbm_text import read_lightgbm
from billfish.mva.onnx_graph import open_session
from billfish.mva.weightfile import Weightfile


@pytest.mark.parametrize("classes", [2, 3])
def test_exported_trees_predict_what_lightgbm_does_even_at_their_cuts(classes):
    rng = np.random.default_rng(1)
    labels = rng.integers(classes, size=3000)
    points = rng.normal(labels[:, None] * [1, -0.5, 0.3]).astype(np.float32)
    points[rng.random(3000) < 0.1 + 0.2 * labels, 0] = np.nan
    kind = {"objective": "multiclass", "num_class": 3} if classes == 3 else {"objective": "binary"}
    settings = kind | {"verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(settings, lightgbm.Dataset(points, labels), 20)
    trees = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    cuts = [n["threshold"] for t in trees for n in (t, t["left_child"]) if "threshold" in n]
    at_cuts = np.repeat(np.clip(cuts, -1e9, 1e9)[:, None], 3, axis=1)
    rows = np.vstack([points, at_cuts, np.full((1, 3), np.nan)]).astype(np.float32)
    onnx = read_lightgbm(booster.model_to_string()).onnx
    (found,) = open_session(onnx, "").run(None, {"features": rows})
    assert_allclose(found.squeeze(), booster.predict(rows, num_threads=1), atol=2e-6)


def test_trees_learn_three_classes_and_what_a_missing_value_means():
    rng = np.random.default_rng(2)
    labels = rng.choice([1, 4, 5], 20_000)
    x = np.where(rng.random(20_000) < labels / 10, np.nan, labels == 1)
    steps, held_out = [{"type": "trees", "trees": 60}], np.arange(20_000) % 5 == 0
    model = train_model(steps, {"x": x}, labels, None, held_out, classes=["light", "c", "b"])
    model = Weightfile.load(Weightfile({"m": model}).to_bytes())["m"]
    assert model.outputs == ("light", "c", "b")
    expected = [[0.1, 0.4, 0.5], [0, 6 / 11, 5 / 11], [1, 0, 0]]
    assert_allclose(model.evaluate({"x": [np.nan, 0, 1]}), expected, atol=0.025)


@pytest.mark.parametrize(("leaves", "overtrained"), [(2, False), (500, True)])
def test_the_overtraining_check_agrees_with_scipy(leaves, overtrained):
    rng = np.random.default_rng(3)
    labels, held_out = rng.random(4000) < 0.5, np.arange(4000) % 2 == 0
    features = {f"x{n}": rng.normal(labels * 0.4) for n in range(6)}
    steps = [{"type": "trees", "leaves": leaves, "min_leaf_rows": 1, "trees": 30}]
    model = train_model(steps, features, labels, None, held_out)
    scores, (check,) = model.evaluate(features), model.training["overtraining"]
    assert check["overtrained"] is overtrained
    test = stats.ks_2samp(scores[labels & held_out], scores[labels & ~held_out])
    assert check["kolmogorov"]["score"]["distance"] == pytest.approx(test.statistic, abs=0.003)
    signal, background = scores[labels & held_out], scores[~labels & held_out]
    area = stats.mannwhitneyu(signal, background).statistic / (len(signal) * len(background))
    assert check["held_out_auc"] == pytest.approx(area, abs=0.002)


def best_stump(points, labels, weights):
    """The votes of the one cut with the least Gini index, by trying every cut."""
    found = []
    for column in points.T:
        for left in column <= np.unique(column)[:-1, None]:
            sides = [(weights[side].sum(), weights[side] @ labels[side]) for side in (left, ~left)]
            gini = sum(signal * (1 - signal / total) for total, signal in sides)
            found.append((gini, np.where(left, *(2 * signal > total for total, signal in sides))))
    return min(found, key=lambda each: each[0])[1]


def test_adaboost_follows_the_published_rule_with_event_weights():
    rng = np.random.default_rng(4)
    points = rng.integers(1, 9, (3000, 3)).astype(float)
    labels = points @ [1, -0.7, 0.4] + rng.normal(0, 2, 3000) > 3
    given, held_out = rng.exponential(size=3000), np.arange(3000) >= 2500
    steps = [{"type": "adaboost", "trees": 12, "leaves": 2, "min_leaf_rows": 1}]
    model = train_model(steps, dict(zip("abc", points.T, strict=True)), labels, given, held_out)
    model = Weightfile.load(Weightfile({"m": model}).to_bytes())["m"]

    points, labels, weights, tally, total = points[:2500], labels[:2500], given[:2500], 0, 0
    for _ in range(12):
        votes = best_stump(points, labels, weights)
        error = np.average(votes != labels, weights=weights)
        alpha = 0.5 * np.log((1 - error) / error)
        weights = weights * np.exp(alpha * (votes != labels))
        tally, total = tally + alpha * votes, total + alpha
    assert_allclose(model.evaluate_matrix(points), tally / total, atol=1e-6)


def test_adaboost_stops_at_a_faultless_tree_and_refuses_what_it_cannot_learn():
    x, steps = np.arange(300.0) // 10, [{"type": "adaboost"}]
    held_out = np.arange(300) % 5 == 0
    model = train_model(steps, {"x": x}, x > 9, None, held_out)
    assert model.training["rounds"] == 1
    assert model.evaluate({"x": [9, 10]}).tolist() == [0, 1]
    for feature, labels, weights, cause in [
        (x, x // 10, None, "two classes, not 3"),
        (x, x > 9, x - 1, "negative weight"),
        (0 * x, x > 9, None, "no cut separates"),
    ]:
        with pytest.raises(BillfishError, match=cause):
            train_model(steps, {"x": feature}, labels, weights, held_out)
