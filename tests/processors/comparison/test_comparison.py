"""A comparison's figures against closed forms, and its refusals. The tutorial runs it whole."""

import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose
from scipy.stats import norm

import billfish as bf
from billfish.conditions.catalogue import Catalogue
from billfish.report.samples import Sample
from billfish_processors.comparison import study
from billfish_processors.comparison.figures import Outcome, efficiencies, resolution
from billfish_processors.comparison.stages import Arm, Setup

EVENTS = 3000
FLAVOUR = np.repeat(np.resize([5, 4, 1], EVENTS), 2)


def outcome(random, separation, shared=0.0):
    """Unit Gaussians, of which a part may be common to the cards."""
    noise = shared + np.sqrt(1 - np.var(shared)) * random.normal(size=len(FLAVOUR))
    columns = {"event": np.repeat(np.arange(EVENTS), 2), "TrueJetFlavour": FLAVOUR}
    columns |= {"weight": np.ones(len(FLAVOUR))}
    columns |= {
        tag: noise + separation * (own == FLAVOUR) for tag, own in [("BTag", 5), ("CTag", 4)]
    }
    return Outcome("toy", [Sample("toy", (), columns, frozenset())] * 2, None)


def test_efficiencies_and_differences_have_unit_pulls():
    random = np.random.default_rng(3)
    shared = 0.9 * random.normal(size=len(FLAVOUR))
    values, _ = efficiencies([outcome(random, 2.0) for _ in range(12)])
    pulls = ((values.value - norm.sf(norm.isf(0.1) - 2)[None]) / values.error)[:, :, 0]
    assert abs(pulls.mean()) < 0.5
    assert 0.7 < pulls.std() < 1.35

    values, differences = efficiencies([outcome(random, s, shared) for s in (2.0, 2.0, 1.5)])
    same, worse = differences.value[1:, :, 0] / differences.error[1:, :, 0]
    assert (abs(same) < 3).all()
    assert (worse < -5).all()
    # What two cards have in common cancels.
    assert differences.error[1, :, 0].mean() < 1.1 * values.error[1, :, 0].mean()


def test_the_seed_error_is_the_spread_of_the_trainings():
    random = np.random.default_rng(4)
    jets = [outcome(random, separation).jets[0] for separation in (1.5, 2.5)]
    values, _ = efficiencies([Outcome("toy", jets, None)])
    expected = norm.sf(norm.isf(0.1) - np.array([1.5, 2.5])).std(ddof=1)
    assert_allclose(values.seed[0, :, 0], expected, rtol=0.15)


def test_resolutions_have_unit_pulls():
    samples = np.random.default_rng(5).normal(0, 7, (300, 2000))
    widths, errors = np.transpose([*map(resolution, samples)])
    assert np.std((widths - 7) / errors) == pytest.approx(1, abs=0.2)


def test_cards_share_their_events_but_not_their_detectors_random_numbers(tmp_path):
    setup, tables = Setup(150, 30, 1, ["Detector.field=3"]), []
    for number in (1, 2):
        arm = Arm("ild", "ild", number, tmp_path, setup)
        arm.calibrate()
        arm.describe_jets("test")
        tables.append(uproot.open(arm.file("test.root"))["events"].arrays(library="np"))
        assert bf.open(arm.file("events.root")).magnetic_field == 3
    assert tables[0]["event"].tolist() == list(range(150, 180))
    assert (tables[0]["true_ip_z"] == tables[1]["true_ip_z"]).all()
    assert (tables[0]["ip_z"] != tables[1]["ip_z"]).all()


@pytest.mark.parametrize(
    ("second", "options", "cause"),
    [
        ("barrels: {1: {material: -1}}", {}, "second.yaml:2: .*greater than or equal to 0"),
        ("", {"set": ["Generator.enrgy=250"]}, "Did you mean 'energy'"),
        ("", {"set": ["network.epochs=none"]}, "epochs"),
        ("", {"set": ["Detector.card=cld"]}, "arguments"),
        ("", {"prefix": "taken"}, "'taken-ild' exists already.*--prefix"),
    ],
)
def test_mistakes_show_before_any_event(tmp_path, monkeypatch, second, options, cause):
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", str(tmp_path / "tags.db"))
    monkeypatch.setattr(study, "in_parallel", None)
    Catalogue().database.add_all("taken-ild", {}, new_tag="")
    (tmp_path / "second.yaml").write_text(f"base: ild\n{second}")
    with pytest.raises(bf.BillfishError, match=cause):
        study.compare_cards(["ild", tmp_path / "second.yaml"], tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
