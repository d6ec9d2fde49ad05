import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from billfish.errors import BillfishError
from billfish.mva import network, train_model
from billfish.mva.weightfile import Weightfile


def train_network(features, labels, weights, validation, seed=0, progress=None, **settings):
    steps = [{"type": "network", **settings}]
    return train_model(steps, features, labels, weights, validation, seed, progress=progress)


def gaussians(rows, seed=1):
    """Classes at -1 and +1 with unit width, for which the log-likelihood ratio is 2x."""
    rng = np.random.default_rng(seed)
    labels = rng.random(rows) < 0.5
    x = rng.normal(2.0 * labels - 1)
    return {
        "features": {"length": 5000 + 1000 * x, "constant": np.full(rows, 0.1)},
        "labels": labels,
        "weights": None,
        "validation": np.arange(rows) % 4 == 0,
    }


def test_the_score_is_the_weighted_posterior_with_and_without_the_feature():
    sample = gaussians(40_000)
    sample["weights"] = np.where(sample["labels"], 3e-6, 1e-6)
    sample["features"]["length"][::5] = np.nan
    trained = train_network(
        **sample, each={"length": {"fill": -5}}, hidden=[16, 16], epochs=15, weight_decay=0
    )
    model = Weightfile.load(Weightfile({"net": trained}).to_bytes())["net"]
    x = np.linspace(-2, 2, 9)
    rows = {"length": [*(5000 + 1000 * x), np.nan], "constant": np.full(10, 0.1)}
    assert_allclose(model.evaluate(rows), [*expit(2 * x + np.log(3)), 0.75], atol=0.04)
    assert model.features == ("length",)


@pytest.mark.parametrize(
    "settings",
    [
        {"activation": ["relu", "tanh"], "hidden": [8, 8]},
        {"activation": "sigmoid", "optimiser": "rmsprop", "hidden": [8]},
        {"activation": "linear", "optimiser": "sgd", "learning_rate": 0.1, "hidden": [3]},
    ],
)
def test_three_sorted_classes_are_learnt_from_pools_smaller_than_the_sample(monkeypatch, settings):
    monkeypatch.setattr(network, "POOL_BYTES", 16_000)
    labels = np.repeat([0, 1, 2], 7000)
    features = {"x": np.random.default_rng(4).normal(labels)}
    model = train_network(features, labels, None, np.arange(21_000) % 4 == 0, epochs=6, **settings)
    x = np.linspace(-0.5, 2.5, 7)
    expected = softmax(-0.5 * (x[:, None] - [0, 1, 2]) ** 2, axis=1)
    assert_allclose(model.evaluate({"x": x}), expected, atol=0.04)


def test_a_seed_fixes_every_byte_and_leaves_the_callers_generator_alone():
    state = torch.get_rng_state()
    first, again, other = (
        Weightfile({"net": train_network(**gaussians(500), seed=seed, epochs=3)}).to_bytes()
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert torch.equal(torch.get_rng_state(), state)


def test_overtraining_stops_early_and_the_best_epoch_is_kept():
    rng, losses = np.random.default_rng(2), []
    sample = gaussians(400)
    sample["features"] |= {f"noise{index}": rng.normal(size=400) for index in range(20)}
    model = train_network(**sample, epochs=100, patience=5, progress=lambda *x: losses.append(x[2]))
    assert len(losses) == np.argmin(losses) + 1 + 5 < 100
    scores = model.evaluate(sample["features"])
    likelihood = np.where(sample["labels"], scores, 1 - scores)[sample["validation"]]
    assert -np.log(likelihood).mean() == pytest.approx(min(losses), rel=1e-4)


def test_scores_do_not_depend_on_the_batch():
    sample = gaussians(300)
    model = train_network(**sample, epochs=3)
    alone = [
        model.evaluate({name: column[[row]] for name, column in sample["features"].items()})[0]
        for row in range(300)
    ]
    assert_allclose(model.evaluate(sample["features"]), alone, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"labels": np.ones(100)}, "2 to 100 classes, but the labels hold 1"),
        ({"weights": -np.ones(100)}, "training rows hold no 'background'"),
        ({"labels": np.full(100, np.nan)}, "needs the truth of every row"),
        ({"labels": np.ones(99)}, "labels has shape"),
        ({"validation": np.zeros(100)}, "0 validation rows"),
        ({"weights": np.full(100, np.inf)}, "finite weights"),
        ({"features": {"x": np.r_[np.zeros(99), np.inf]}}, "'x' is infinite in row 99"),
        ({"features": {"x": np.full(100, np.nan)}}, "missing in every row"),
        ({"each": {"lenght": {"width": 2}}}, "no input 'lenght'. Did you mean"),
    ],
)
def test_a_bad_sample_is_refused_before_training(change, cause):
    with pytest.raises(BillfishError, match=cause):
        train_network(**(gaussians(100) | change), progress=lambda *_: pytest.fail("it trained"))
