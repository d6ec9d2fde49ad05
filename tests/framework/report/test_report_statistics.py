import numpy as np
import pytest
from scipy import stats

from billfish.report.binning import binning_for
from billfish.report.statistics import Scores, area_with_error, auc, bootstrap, rate


def test_equal_weights_give_the_binomial_error_and_an_empty_subset_the_wilson_limit():
    passed = np.arange(400) < 100
    assert rate(passed) == pytest.approx((0.25, np.sqrt(0.25 * 0.75 / 400)))
    assert rate(passed, np.full(400, 1e-6)) == pytest.approx(rate(passed))
    limit = stats.binomtest(0, 50).proportion_ci(stats.chi2.cdf(1, 1), "wilson").high
    assert rate(np.zeros(50, bool), np.full(50, 3.0)) == pytest.approx((0, limit))
    assert np.isnan(rate(np.zeros(0, bool))).all()


def test_errors_match_the_scatter_when_weights_depend_on_the_score():
    random, shares, areas = np.random.default_rng(1), [], []
    for _ in range(600):
        signal, background = random.normal(1, 1, 300), random.normal(0, 1, 400)
        weights = [np.where(each > 1, 6.0, 1.0) for each in (signal, background)]
        shares.append(rate(background > 1, weights[1]))
        areas.append(area_with_error(Scores(signal, weights[0]), Scores(background, weights[1])))
    for values, errors in (np.transpose(shares), np.transpose(areas)):
        assert errors.mean() == pytest.approx(values.std(), rel=4 / np.sqrt(2 * 600))


def test_the_area_is_mann_and_whitneys_and_a_weight_counts_as_repeats():
    random = np.random.default_rng(2)
    signal = random.random(500) < 0.4
    scores, repeats = np.round(random.normal(signal), 1), random.integers(0, 4, 500)
    test = stats.mannwhitneyu(scores[signal], scores[~signal])
    assert auc(scores, signal) == pytest.approx(test.statistic / signal.sum() / (~signal).sum())
    error = area_with_error(Scores(scores[signal]), Scores(scores[~signal]))[1]
    resampled = bootstrap(lambda rows: auc(scores[rows], signal[rows]), 500)[1]
    assert error == pytest.approx(resampled, rel=0.2)
    weighted = (Scores(scores[mine], 1.0 * repeats[mine]) for mine in (signal, ~signal))
    expected = auc(np.repeat(scores, repeats), np.repeat(signal, repeats))
    assert area_with_error(*weighted)[0] == pytest.approx(expected)


def test_ties_and_missing_scores_never_push_a_mistag_rate_over_its_aim():
    scores = Scores(np.array([np.nan] * 50 + [-1.0] * 45 + [1.0, 2.0, 3.0, 4.0, 5.0]))
    assert scores.rates([scores.cut_rejecting(aim) for aim in (0.6, 0.1, 0.02, 0.001)])[
        0
    ].tolist() == [0.5, 0.05, 0.02, 0]
    assert (scores.cut_keeping(0.03), scores.cut_keeping(0.5)) == (3, -1)
    assert np.isnan(scores.cut_keeping(0.6))


@pytest.mark.parametrize(
    "values",
    [
        [],
        [np.nan, np.inf],
        [0.0],
        [0.3, 0.3],
        [1e-30, 2e-30],
        [-100.0] * 5 + [0.5],
        [1e18, 1e18],
        [-1e308, 1e308],
        np.random.default_rng(3).standard_cauchy(1000),
        np.random.default_rng(4).lognormal(0, 8, 1000),
    ],
)
def test_any_column_gets_rising_bins_with_its_ticks_inside(values):
    binning = binning_for(np.array(values))
    assert 2 <= len(binning.edges) <= 42
    assert np.all(np.diff(binning.place(binning.edges)) > 0)
    assert np.all(abs(binning.place(binning.ticks) - 0.5) <= 0.5)
