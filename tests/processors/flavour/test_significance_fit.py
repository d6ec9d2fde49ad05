"""The significance fit, against samples drawn from known resolution functions."""

import numpy as np
import pytest
from scipy import stats
from support.jobs import table

import billfish as bf
from billfish import testing
from billfish.mva.recipes.run import train
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.parameters import JointProbability
from billfish_processors.flavour.significance_fit import fit_resolution
from billfish_processors.flavour.tag import FlavourTagInputs


def drawn(random, count, p):
    """Unsigned significances whose tail is g(S): a half Gaussian and two exponentials."""
    kind = random.choice(3, count, p=np.array([1, p[1], p[3]]) / (1 + p[1] + p[3]))
    core = abs(random.normal(0, p[0], count))
    return np.choose(kind, [core, *(random.exponential(1 / rate, count) for rate in p[2::2])])


@pytest.mark.parametrize("truth", [(0.94, 0.19, 0.33, 0.17, 0.02), (1.6, 0.05, 0.1, 0.04, 0.015)])
def test_the_fit_finds_the_parameters_although_the_tail_is_cut(truth):
    fitted = fit_resolution(drawn(np.random.default_rng(1), 500_000, truth), 200.0)
    assert fitted[0] == pytest.approx(truth[0], rel=0.01)
    assert fitted == pytest.approx(truth, rel=0.08)


def test_a_gaussian_sample_gets_its_width_and_no_tails():
    p = fit_resolution(abs(np.random.default_rng(2).normal(0, 1.3, 50_000)), 200.0)
    assert p[0] == pytest.approx(1.3, rel=0.02)
    assert p[1] * np.exp(-8 * p[2]) + p[3] * np.exp(-8 * p[4]) < 1e-4


def test_too_few_tracks_are_refused():
    with pytest.raises(bf.BillfishError, match="the sample has 10"):
        fit_resolution(np.repeat([1.0, 300.0], [10, 1000]), 200.0)


def prompt_jets(path, seed):
    """Light jets without V0s, in a detector that scatters more than its fit knows."""
    stable = [f"{code}:mayDecay = off" for code in (310, 3112, 3122, 3222, 3312, 3322, 3334)]
    changes = {
        "Generator.quarks": ["u", "d"],
        "Generator.settings": [*stable, "TimeShower:nGluonToQuark = 3"],
        "Detector.scattering_scale": 1.5,
    }
    bf.run("simulate-z", output=path, max_events=1000, seed=seed, set=changes)
    return path


def test_prompt_jets_have_a_flat_probability_with_the_fitted_payload(tmp_path):
    fit = train("significance-fit", [prompt_jets(tmp_path / "fit.root", 1)])
    fit.save(tmp_path / "fit.weights")
    events, distances = prompt_jets(tmp_path / "other.root", 2), {}
    for payload in (None, "fit"):
        job = bf.Steering(conditions={"testing_payloads": {"fit": str(tmp_path / "fit.weights")}})
        job.include("find-vertices").add("FlavourTagInputs", significance_fit=payload)
        bf.run(job, events, tmp_path / "jets.root", overwrite=True)
        jets = table(tmp_path / "jets.root", "jets")
        chances = np.array([jets["JointProbRPhi"], jets["JointProbZ"]])
        distances[payload] = [stats.kstest(p[p >= 0], "uniform").statistic for p in chances]
    assert max(distances["fit"]) < 0.05
    assert min(distances[None]) > 0.1


def test_a_payload_with_impossible_values_is_refused(tmp_path):
    tables = dict(JointProbability()) | {"resolution_z": [-1.0, 0.1, 0.1, 0.1, 0.1]}
    Weightfile(tables=tables).save(tmp_path / "fit.weights")
    conditions = {"testing_payloads": {"fit": str(tmp_path / "fit.weights")}}
    events = [dict.fromkeys(("Jets", "V0FreeTracks", "Vertices", "PrimaryVertex"), [])]
    with pytest.raises(bf.BillfishError, match="no significance fit: resolution_z"):
        testing.run(FlavourTagInputs(significance_fit="fit"), events, conditions=conditions)
