import numpy as np
import pytest
from scipy.optimize import approx_fprime

import billfish as bf
from billfish.yields.likelihood import Model

X = np.arange(12) + 0.5
SHAPES = {"a": np.exp(-X / 3), "b": np.exp(-((X - 6) ** 2) / 6), "c": 0.2 + X**3 / 500}
SHAPES = {name: shape / shape.sum() for name, shape in SHAPES.items()}
YIELDS = {"a": 4000, "b": 600, "c": 1400}
EFFICIENCIES = {"a": 0.9, "b": 0.5, "c": 0.7}


def test_separate_bins_give_poisson_yields_and_binomial_fractions():
    fit = bf.fit_templates([300, 100], {"a": [50, 0], "b": [0, 20]})
    assert fit.yields["a"] == pytest.approx((300, 300**0.5), rel=1e-5)
    assert fit.fractions["b"] == pytest.approx((0.25, (0.25 * 0.75 / 400) ** 0.5), rel=1e-5)
    assert fit.strengths["b"] == pytest.approx((5, 5 * (1 / 100 + 1 / 20) ** 0.5), rel=1e-5)
    assert f"{fit.fractions['b']:.2f}" == "0.25 ± 0.02"


def test_totals_add_the_binomial_error_of_the_efficiency():
    fit = bf.fit_templates([100], {"a": [20]}, totals={"a": 80})
    assert fit.yields["a"] == pytest.approx((400, 400 * (1 / 100 + 0.75 / 20) ** 0.5), rel=1e-5)


def test_a_fixed_background_is_subtracted_with_its_error():
    fit = bf.fit_templates([100], {"s": [10], "b": [40]}, fixed=["b"])
    assert fit.yields["s"] == pytest.approx((60, (100 + 40) ** 0.5), rel=1e-5)
    assert (list(fit.fractions), fit.fitted["b"].tolist()) == (["s"], [40])


def drawn(random, name, count, weighted):
    """What passes the cuts, of `count` events; and the sum of the weights of all."""
    histogram, weights = bf.Histogram((12, 0, 12)), random.exponential(1, count) ** weighted
    passes = random.random(count) < EFFICIENCIES[name]
    histogram.fill(random.choice(X, count, p=SHAPES[name])[passes], weight=weights[passes])
    return histogram, weights.sum()


@pytest.mark.parametrize("weighted", [False, True])
def test_pulls_are_unit_only_if_the_templates_errors_count(weighted):
    random, toys, pulls = np.random.default_rng(3), 200, {True: [], False: []}
    truth = np.array(list(YIELDS.values())) / sum(YIELDS.values())
    for _ in range(toys):
        data = bf.Histogram((12, 0, 12))
        for name, mean in YIELDS.items():
            data.merge(drawn(random, name, random.poisson(mean), weighted)[0])
        made = {name: drawn(random, name, 1500, weighted) for name in SHAPES}
        templates, totals = ({name: pair[i] for name, pair in made.items()} for i in (0, 1))
        for counted, found in pulls.items():
            fit = bf.fit_templates(data, templates, totals=totals, template_errors=counted)
            values, errors = np.array(list(fit.fractions.values())).T
            found.append((values - truth) / errors)
    np.testing.assert_allclose(np.mean(pulls[True], axis=0), 0, atol=4 / np.sqrt(toys))
    np.testing.assert_allclose(np.std(pulls[True], axis=0), 1, atol=4 / np.sqrt(2 * toys))
    assert (np.std(pulls[False], axis=0) > 1.2).all()


def test_the_gradient_matches_finite_differences():
    random = np.random.default_rng(4)
    contents, data = random.uniform(1, 30, (3, 8)), random.poisson(30, 8).astype(float)
    model = Model(data, random.uniform(0.5, 2, 8), contents, 2 * contents, np.ones(3, bool))
    point = np.array([0.4, 1.3, 0.2])
    numeric = approx_fprime(point, lambda x: model.deviance(x)[0], 1e-7)
    np.testing.assert_allclose(model.deviance(point)[1], numeric, rtol=1e-4)


def test_an_absent_component_stops_at_zero_and_stray_data_is_reported(caplog):
    fit = bf.fit_templates([100, 0, 3], {"a": [90, 10, 0], "b": [10, 90, 0]})
    assert (fit.at_limit, fit.yields["b"].value, fit.left_out) == (("b",), 0, 3)
    assert fit.yields["b"].error > 0
    assert "no template fills" in caplog.text
    assert "at its limit" in str(fit)


@pytest.mark.parametrize(
    ("data", "templates", "options", "cause"),
    [
        ([1, 2], {"a": [1, 2, 3]}, {}, "other bins"),
        ([1, 2], {"a": [0, 0]}, {}, "'a' is empty"),
        ([0, 0], {"a": [1, 1]}, {}, "the data is empty"),
        ([1, 2], {"a": [-1, 5]}, {}, "negative or not finite"),
        ([1, np.nan], {"a": [1, 5]}, {}, "negative or not finite"),
        ([1, 0], {"a": [0, 5]}, {}, "no bin in common"),
        ([1, 2], {"a": [1, 2], "b": [2, 4]}, {}, "cannot tell the templates apart"),
        ([1, 2], {}, {}, "needs a template"),
        ([1, 2], {"a": [1, 2]}, {"fixed": ["z"]}, "no template 'z'"),
        ([1, 2], {"a": [1, 2]}, {"totals": {"a": 2}}, "at least 3"),
    ],
)
def test_a_fit_that_has_no_answer_is_refused(data, templates, options, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        bf.fit_templates(data, templates, **options)
