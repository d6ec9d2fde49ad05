import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import expit, softmax

import billfish as bf
from billfish.mva import sample, train_model
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import offsets_from_counts

ROWS = 60_000
NAN = np.nan


def trained(steps, features, labels, weights=None, **more):
    """Through a weightfile, so that every test also covers saving and loading."""
    validation = np.arange(len(labels)) % 5 == 0
    model = train_model(steps, features, labels, weights, validation, **more)
    return Weightfile.load(Weightfile({"m": model}).to_bytes())["m"]


def lists(rows):
    return bf.Jagged(offsets_from_counts([len(r) for r in rows]), np.array(sum(rows, []), float))


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(sample, "CHUNK_ROWS", 7001)
    monkeypatch.setattr(sample, "THINNED_ROWS", 20_000)


def test_the_likelihood_ratio_of_gaussians_with_weights_and_missing_values(rng):
    labels = rng.random(ROWS) < 0.5
    features = {"x": rng.normal(labels - 0.5), "y": rng.normal(0, 1 + labels * 0.5)}
    features["y"][::3] = NAN
    model = trained([{"type": "likelihood", "bins": 20}], features, labels, 1 + 2.0 * labels)
    x, y = np.array([-1, 0, 1, 0.5, NAN]), np.array([0.5, -1.5, 0, NAN, NAN])
    in_y = np.nan_to_num(stats.norm.logpdf(y, 0, 1.5) - stats.norm.logpdf(y))
    assert_allclose(model.evaluate({"x": x, "y": y}), expit(x + in_y + np.log(3)), atol=0.025)


def test_the_likelihood_multiplies_over_a_list_with_a_category_for_each_item(rng):
    labels, offsets = rng.random(ROWS) < 0.3, offsets_from_counts(rng.poisson(3, ROWS))
    kind = rng.integers(2, size=offsets[-1])
    shifts = np.repeat(labels - 0.5, np.diff(offsets)) * np.where(kind, 1, -0.5)
    features = {"x": bf.Jagged(offsets, rng.normal(shifts)), "kind": bf.Jagged(offsets, kind)}
    steps = [{"type": "likelihood", "category": "kind", "priors": [1, 2], "bins": 20}]
    rows = {"x": lists([[1, -1], [0.3, 1, 0.5], []]), "kind": lists([[1, 0], [1, 7, 0], []])}
    expected = expit(np.array([1.5, 0.05, NAN]) + np.log(2))
    assert_allclose(trained(steps, features, labels).evaluate(rows), expected, atol=0.025)


@pytest.mark.parametrize("method", ["likelihood", "histogram"])
def test_each_category_has_its_own_densities_and_prior(rng, method):
    energy = rng.uniform(0, 100, ROWS)
    labels = rng.random(ROWS) < np.where(energy < 50, 0.2, 0.7)
    hits = rng.random(ROWS) < np.where(labels == (energy < 50), 0.9, 0.4)
    steps = [
        {"type": "categorise", "edges": {"energy": [50]}},
        {"type": method, "inputs": ["hit"], "category": "category"},
    ]
    model = trained(steps, {"energy": energy, "hit": hits}, labels)
    found = model.evaluate({"energy": [10, 10, 50, 90, NAN], "hit": [1, 0, 1, 0, 1]})
    odds = np.array([2 * 9 / (8 * 4), 2 * 1 / (8 * 6), 7 * 4 / (3 * 9), 7 * 6 / (3 * 1), NAN])
    assert_allclose(found, odds / (1 + odds), atol=0.015)


def test_a_joint_histogram_sees_what_a_likelihood_cannot(rng):
    features = {"x": rng.normal(size=ROWS), "y": rng.normal(size=ROWS)}
    labels = rng.random(ROWS) < np.where(features["x"] * features["y"] > 0, 0.9, 0.1)
    rows = {"x": [1, 1, -1], "y": [1, -1, -1]}
    joint = trained([{"type": "histogram", "bins": 4}], features, labels)
    assert_allclose(joint.evaluate(rows), [0.9, 0.1, 0.9], atol=0.02)
    product = trained([{"type": "likelihood", "bins": 4}], features, labels)
    assert_allclose(product.evaluate(rows), 0.5, atol=0.02)


COVARIANCE = np.array([[1, 0.6, 0], [0.6, 2, -0.5], [0, -0.5, 1]])
UNITS = np.array([1e-6, 1, 1e5])


@pytest.mark.parametrize("classes", [2, 3])
def test_fisher_gives_the_log_likelihood_ratio_of_gaussians_in_any_units(rng, classes):
    means, labels = np.array([[0, 0, 0], [1, 0, 0.5], [0, 1, 0]]), rng.integers(classes, size=ROWS)
    points = rng.multivariate_normal(np.zeros(3), COVARIANCE, ROWS) + means[labels]
    features = dict(zip("xyz", (points * UNITS).T, strict=True))
    features |= {"twin": features["x"], "constant": np.full(ROWS, 0.1)}
    found = trained([{"type": "fisher"}], features, labels).evaluate(features)
    logs = [stats.multivariate_normal.logpdf(points, m, COVARIANCE) for m in means[:classes]]
    if classes == 2:
        assert np.std(found - (logs[1] - logs[0])) < 0.03
        assert np.mean(found - (logs[1] - logs[0])) == pytest.approx(0, abs=0.02)
    else:
        assert_allclose(softmax(found, axis=1), softmax(logs, axis=0).T, atol=0.025)


def test_decorrelated_variables_have_a_unit_weighted_covariance(rng):
    points = (rng.multivariate_normal([5, 0, -3], COVARIANCE, ROWS)) * UNITS
    features, weights = dict(zip("xyz", points.T, strict=True)), expit(points[:, 1])
    model = trained([{"type": "decorrelate"}], features, np.arange(ROWS) % 2, weights)
    fitted = np.arange(ROWS) % 5 != 0
    found = model.evaluate(features)[fitted]
    assert_allclose(np.cov(found.T, aweights=weights[fitted], ddof=0), np.eye(3), atol=1e-9)
    assert_allclose(np.average(found, 0, weights[fitted]), 0, atol=1e-9)


def test_normalising_follows_the_moments_or_the_cumulative_distribution(rng):
    features, labels = {"x": rng.exponential(2, ROWS)}, np.arange(ROWS) % 2
    rows = {"x": np.array([0.1, 2, 7, NAN])}
    standard = trained([{"type": "normalise"}], features, labels)
    assert_allclose(standard.evaluate(rows), (rows["x"] - 2) / 2, atol=0.04)
    flat = trained([{"type": "normalise", "method": "cumulative", "fill": -1}], features, labels)
    assert_allclose(flat.evaluate(rows), [*stats.expon.cdf([0.1, 2, 7], 0, 2), -1], atol=0.01)


def test_sort_split_and_count():
    features = {
        "d0": lists([[1, 3, NAN, 2], [], [5, 5]] * 4),
        "pt": lists([[10, 30, 40, 20], [], [7, 8]] * 4),
    }
    steps = [{"type": "sort", "by": "d0"}, {"type": "split", "inputs": ["pt"], "first": 3}]
    model = trained(steps, features, np.arange(12) % 2)
    assert model.outputs == ("pt_1", "pt_2", "pt_3")
    assert_array_equal(model.evaluate(features)[:3], [[30, 20, 10], [NAN] * 3, [7, 8, NAN]])
    steps = [{"type": "split", "first": 1, "rest": True}, {"type": "count", "inputs": ["d0_rest"]}]
    assert_array_equal(
        trained(steps, features, np.arange(12) % 2).evaluate(features)[:3], [2, 0, 1]
    )
    assert model.evaluate({"d0": lists([]), "pt": lists([])}).shape == (0, 3)


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([{"type": "fischer"}], r"steps\[0\]: no step 'fischer'. Did you mean 'fisher'"),
        ([{"type": "count"}, {"type": "trees", "leafs": 3}], r"steps\[1\].*'leaves'"),
        ([{"type": "network"}], "'d0' would go unused"),
        ([{"type": "fisher", "inputs": ["d0"]}], "takes numbers, but 'd0' is a list"),
        ([{"type": "likelihood", "inputs": ["mas"]}], "no variable 'mas'. Did you mean 'mass'"),
        ([{"type": "likelihood", "output": "mass"}], "'mass' exists already"),
        ([{"type": "likelihood", "category": "mass"}], "whole values"),
        ([{"type": "likelihood", "priors": [1, 2, 3]}], "3 priors for 2 classes"),
        ([{"type": "decorrelate"}, {"type": "likelihood"}], "equally many values"),
        ([{"type": "network", "hidden": [3], "activation": ["relu"] * 2}], "2 activations"),
        ([{"type": "sort", "by": "d0"}], "must end in one that gives single numbers"),
    ],
)
def test_steps_that_do_not_fit_are_refused(steps, cause):
    features = {"mass": np.linspace(0, 1, 12), "d0": lists([[1, 2], [], [3]] * 4)}
    with pytest.raises(bf.BillfishError, match=cause):
        trained(steps, features, np.arange(12) % 2)
