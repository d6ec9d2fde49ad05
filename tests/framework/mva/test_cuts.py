import numpy as np
import pytest
from scipy.stats import norm

from billfish.errors import BillfishError
from billfish.mva import train_model
from billfish.mva.weightfile import Weightfile

ROWS = 40_000


def trained(signal_x=None, **step):
    rng = np.random.default_rng(1)
    features = {name: rng.normal(size=ROWS) for name in "xyz"}
    if signal_x is not None:
        features["x"] = signal_x(features)
    labels, held_out = np.arange(ROWS) % 10 > 0, rng.random(ROWS) < 0.5
    model = train_model([{"type": "cuts", **step}], features, labels, None, held_out)
    return Weightfile.load(Weightfile({"cuts": model}).to_bytes())["cuts"]


def masks(model, **given):
    size = len(next(iter(given.values())))
    return model.evaluate(
        {name: np.array(given.get(name, [0.0] * size)) for name in "xyz"}
    ).tolist()


def test_independent_cuts_share_the_loss_equally():
    model = trained(bits={0: {"x": "low"}, 1: {"y": "high"}, 4: {"z": "middle"}}, efficiency=0.9**3)
    one_sided, two_sided = norm.isf(0.1), norm.isf(0.05)
    assert masks(model, x=[-9, one_sided - 0.05, one_sided + 0.05]) == [0, 0, 1]
    assert masks(model, y=[9, 0.05 - one_sided, -0.05 - one_sided]) == [0, 0, 2]
    assert masks(model, z=[-two_sided - 0.06, two_sided - 0.06, two_sided + 0.06]) == [16, 0, 16]


def test_fixed_limits_are_inclusive_and_missing_values_fail():
    model = trained(bits={2: {"x": [0, 1], "y": [None, 3]}, 3: {"z": [-1, None]}}, efficiency=0.2)
    assert masks(model, x=[0, 1, 1.001, np.nan], z=[-1, -2, np.nan, 1e9]) == [0, 8, 12, 4]


def test_each_cell_has_its_own_cuts_and_a_row_without_a_cell_has_the_common_ones():
    model = trained(
        lambda features: features["x"] + 10 * (features["y"] > 0),
        bits={0: {"x": "low"}},
        edges={"y": [0]},
    )
    assert masks(model, x=[5, 5, 5, 12], y=[-1, 1, np.nan, np.nan]) == [1, 0, 0, 1]


def test_an_unknown_variable_is_refused():
    with pytest.raises(BillfishError, match="no variable 'w'"):
        trained(bits={0: {"w": "low"}})


def test_an_efficiency_that_the_fixed_limits_rule_out_is_refused():
    with pytest.raises(BillfishError, match=r"alone leave (49|50)\.\d% of the signal"):
        trained(bits={0: {"x": [0, None], "y": "low"}}, efficiency=0.6)
