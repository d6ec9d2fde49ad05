import numpy as np
import pytest
from scipy import stats

from billfish.report.statistics import auc, bootstrap, half_width, pass_rates


def test_auc_of_two_gaussians_and_of_ties():
    signal = np.arange(40_000) % 2 == 0
    scores = np.random.default_rng(1).normal(signal)
    assert auc(scores, signal) == pytest.approx(stats.norm.cdf(np.sqrt(0.5)), abs=0.007)
    assert auc(np.ones(len(signal)), signal) == 0.5


def test_bootstrap_error_of_a_mean_and_width_of_a_gaussian():
    values = np.random.default_rng(2).normal(0, 3, 2500)
    assert bootstrap(lambda rows: values[rows].mean(), 2500)[1] == pytest.approx(3 / 50, rel=0.2)
    assert half_width(values) == pytest.approx(3, rel=0.06)


def test_a_score_on_the_cut_passes():
    assert pass_rates(np.array([0.9, 0.1, 0.5, 0.5]), np.array([0.5, 0.6])).tolist() == [0.75, 0.25]
