import numpy as np
import pytest
from scipy import stats

from billfish_processors.maths.statistics import chi2_probability, sort_by_falling
from billfish_processors.maths.vectors import inverse

LOWER = np.tril_indices(3)


@pytest.mark.parametrize("ndf", [1, 2, 3, 8, 47, 400])
def test_chi2_probability_equals_scipy(ndf):
    for chi2 in ndf * np.array([1e-6, 0.3, 1.0, 2.5, 10.0]):
        assert chi2_probability(chi2, ndf) == pytest.approx(stats.chi2.sf(chi2, ndf), rel=1e-9)


def test_inverse_equals_numpy():
    for root in np.random.default_rng(1).normal(size=(50, 3, 3)):
        matrix = root @ root.T
        result, regular = inverse(tuple(matrix[LOWER]))
        assert regular
        np.testing.assert_allclose(result, np.linalg.inv(matrix)[LOWER], rtol=1e-6)


@pytest.mark.parametrize(
    "diagonal", [(1, 1, 0), (1, -1, 1), (0, 0, 0), (1, 1, np.nan), (-1, -1, -1)]
)
def test_inverse_flags_what_is_not_positive_definite(diagonal):
    assert not inverse(tuple(np.diag(diagonal).astype(float)[LOWER]))[1]


def test_sort_is_stable():
    keys, order = np.random.default_rng(2).integers(0, 4, 30).astype(float), np.arange(30)
    sort_by_falling(order, 30, keys)
    assert order.tolist() == np.argsort(-keys, kind="stable").tolist()
