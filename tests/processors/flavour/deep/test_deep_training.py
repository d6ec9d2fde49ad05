import numpy as np
import pytest
from support.jobs import table

import billfish as bf
from billfish.mva.recipes.run import train
from billfish.report.statistics import auc
from billfish_processors.flavour.deep.examples import TRUTH
from billfish_processors.flavour.deep.learning import PRIORS, flavour_weights
from billfish_processors.flavour.deep.names import PAYLOAD
from billfish_processors.flavour.deep.training import train_deep


def simulated(path, events, seed, quarks):
    bf.run(
        "simulate-z", output=path, max_events=events, seed=seed, set={"Generator.quarks": quarks}
    )
    return path


def test_a_short_training_gives_a_payload_that_tags(tmp_path):
    fitted = simulated(tmp_path / "fitted.root", 500, 1, ["u", "b"])
    train("flavour-deep", [fitted], ["options.steps=10"]).save(tmp_path / "deep.weights")
    payloads = {"testing_payloads": {PAYLOAD: str(tmp_path / "deep.weights")}}
    judged = simulated(tmp_path / "judged.root", 100, 2, ["u", "b"])
    bf.run(
        bf.Steering(conditions=payloads).include("flavour-tag-deep"), judged, tmp_path / "t.root"
    )
    jets = {key: np.array(values) for key, values in table(tmp_path / "t.root", "jets").items()}
    assert auc(jets["BTag"], jets["TrueJetFlavour"] == 5) > 0.9


def test_a_sample_of_one_flavour_is_refused(tmp_path):
    events = simulated(tmp_path / "light.root", 450, 1, ["u"])
    with pytest.raises(bf.BillfishError, match=r"have 0 b, 0 c, 0 s, 8\d\d light, 0 gluon"):
        train_deep([(events, 2)], seed=1)


def test_weights_give_each_band_of_energy_the_priors():
    random, truth = np.random.default_rng(1), np.zeros(20_000, TRUTH)
    truth["energy"] = random.choice([20.0, 100.0], len(truth))
    low = truth["energy"] < 50
    truth["flavour"] = random.integers(0, 5, len(truth))
    truth["flavour"][low & (random.random(len(truth)) < 0.5)] = 0
    weights = flavour_weights(truth)
    for band in (low, ~low):
        shares = np.bincount(truth["flavour"][band], weights[band]) / band.sum()
        np.testing.assert_allclose(shares, list(PRIORS.values()), rtol=1e-4)
