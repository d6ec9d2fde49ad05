"""The matrix that a model takes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from billfish.mva.preprocessing import Preprocessing, input_matrix


@pytest.mark.parametrize("rows", [0, 1, 20_001])
def test_each_feature_follows_its_own_formula_in_every_block(rows):
    a, b, c, d = np.random.default_rng(1).normal(0, 10, (4, rows))
    b[::7], c[::5], d[::3] = np.nan, np.inf, np.nan
    steps = {
        "a": Preprocessing(transform="log", width=2, shift=1, scale=3),
        "b": Preprocessing(transform="tanh", width=5, fill=-2),
        "c": Preprocessing(shift=4),
        "d": Preprocessing(transform="log", fill=None),
    }
    expected = [
        (np.sign(a) * np.log(1 + abs(a) / 2) - 1) / 3,
        np.where(np.isnan(b), -2, np.tanh(b / 5)),
        np.minimum(c - 4, 1e12),
        np.sign(d) * np.log(1 + abs(d)),
    ]
    matrix = input_matrix({"d": d, "c": c, "b": b, "a": a}, steps, "The model")
    assert_allclose(matrix, np.column_stack(expected), rtol=1e-6, atol=1e-9)
