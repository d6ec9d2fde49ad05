"""Measurements from tag counts, on toy tables whose true rates are known."""

import numpy as np
import pytest

import billfish as bf
from billfish_processors.flavour.cms.without_truth import (
    efficiency_from_double_tags,
    light_to_negative_ratio,
    mistag_from_negative_tags,
)

BACKGROUNDS = {"c_fraction": 0.17, "c_efficiency": 0.1, "light_efficiency": 0.02}


def quark_pairs(random, events, mistags=1.0, spread=0.0):
    """b jets are tagged at 60% ± spread, in step within an event. Rows come in any order."""
    flavour = np.repeat(random.choice([5, 4, 1], events, p=[0.22, 0.17, 0.61]), 2)
    b_rate = 0.6 + np.repeat(random.choice([-spread, spread], events), 2)
    rate = np.select([flavour == 5, flavour == 4], [b_rate, 0.1], 0.02 * mistags)
    table = {
        "file": np.arange(2 * events) // 2 % 2,
        "entry": np.arange(2 * events) // 4,
        "weight": np.repeat(random.uniform(0.5, 1.5, events), 2),
        "TrueJetFlavour": flavour,
        "Tag": 1.0 * (random.random(2 * events) < rate),
        "NegativeTag": 1.0 * (random.random(2 * events) < 0.015 * mistags),
    }
    order = random.permutation(2 * events)
    return {name: column[order] for name, column in table.items()}


def assert_unit_pulls(estimates, truth):
    values, errors = np.transpose(estimates)
    pulls = (values - truth) / errors
    assert abs(pulls.mean()) < 4 / np.sqrt(len(pulls))
    assert pulls.std() == pytest.approx(1, abs=4 / np.sqrt(2 * len(pulls)))


@pytest.mark.parametrize("spread", [0.0, 0.2])
def test_double_tags_give_the_b_efficiency_and_fraction_with_their_errors(spread):
    random, results = np.random.default_rng(1), []
    known = BACKGROUNDS | {"correlation": 1 + (spread / 0.6) ** 2}
    for _ in range(100):
        data = quark_pairs(random, 4000, spread=spread)
        del data["TrueJetFlavour"]
        results.append(efficiency_from_double_tags(data, "Tag", 0.5, **known))
    assert_unit_pulls([result.b_efficiency for result in results], 0.6)
    assert_unit_pulls([result.b_fraction for result in results], 0.22)


def test_negative_tags_follow_a_mistag_rate_that_the_simulation_does_not_know():
    random, results = np.random.default_rng(2), []
    for _ in range(60):
        ratio = light_to_negative_ratio(quark_pairs(random, 8000), "Tag", 0.5)
        data = quark_pairs(random, 4000, mistags=2.0)
        del data["TrueJetFlavour"]
        results.append(mistag_from_negative_tags(data, "Tag", 0.5, ratio))
    assert_unit_pulls(results, 0.04)


def test_tables_that_allow_no_measurement_are_refused():
    data = quark_pairs(np.random.default_rng(3), 500)
    with pytest.raises(bf.BillfishError, match="no more tags or double tags"):
        efficiency_from_double_tags(data, "Tag", 2.0, **BACKGROUNDS)
    with pytest.raises(bf.BillfishError, match="events of two jets"):
        efficiency_from_double_tags(data | {"file": 0 * data["file"]}, "Tag", 0.5, **BACKGROUNDS)
    with pytest.raises(bf.BillfishError, match="Loosen the cut"):
        light_to_negative_ratio(data, "Tag", 2.0)
    with pytest.raises(bf.BillfishError, match="no column 'Tga'"):
        light_to_negative_ratio(data, "Tga", 0.5)
