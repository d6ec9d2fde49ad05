"""The steerings of the CMS taggers, and their training, as users run them."""

from pathlib import Path

import numpy as np
import pytest
import uproot
from scipy import stats
from support.simulated import ild, saved

import billfish as bf
from billfish.mva.recipes.run import train
from billfish.report.statistics import auc
from billfish_processors.flavour.cms import without_truth
from billfish_processors.flavour.cms.names import TRAINED_TAGS, UNTRAINED_TAGS
from billfish_processors.flavour.cms.training import train_probability, train_taggers

SAMPLE = Path(__file__).parents[4] / "examples/z-events.root"
TAGS = [*UNTRAINED_TAGS, *TRAINED_TAGS]
LIFETIME_TAGS = [
    *("TrackCountingHighEff", "TrackCountingHighPur", "JetProbability", "JetBProbability"),
    *("SimpleSecondaryVertex", "CombinedSecondaryVertex", "CombinedSecondaryVertexNet"),
    "CombinedMVA",
]


def tagged(events, folder, steering="cms-taggers", **options):
    bf.run(steering, events, folder / "tags.root", overwrite=True, **options)
    with uproot.open(folder / "tags.root") as file:
        jets = file["jets"].arrays(library="np")
    assert all(np.isfinite(jets[tag]).all() for tag in TAGS)
    return jets


@pytest.fixture(scope="module")
def z_decays(tmp_path_factory):
    path = tmp_path_factory.mktemp("z") / "events.root"
    bf.run("simulate-z", output=path, max_events=3000, seed=41)
    return path


@pytest.fixture(scope="module")
def jets(z_decays):
    return tagged(z_decays, z_decays.parent)


def test_every_tagger_finds_b_jets_and_the_combinations_do_best(jets):
    is_b = jets["TrueJetFlavour"] == 5
    areas = {tag: auc(jets[tag], is_b) for tag in LIFETIME_TAGS}
    assert min(areas.values()) > 0.8
    assert areas["CombinedSecondaryVertex"] > areas["TrackCountingHighEff"]
    assert areas["CombinedMVA"] > areas["CombinedSecondaryVertex"] > 0.92
    for tag in ("SoftMuon", "SoftElectron"):
        found = jets[tag] >= 0
        assert np.array_equal(found, jets[f"{tag}PtRel"] >= 0)
        assert auc(jets[tag][found], is_b[found]) > auc(jets[f"{tag}PtRel"][found], is_b[found])


def test_negative_tags_measure_the_mistag_rate(jets):
    simulation, data = ({n: c[jets["entry"] % 2 == i] for n, c in jets.items()} for i in (0, 1))
    light = data.pop("TrueJetFlavour") == 1
    ratio = without_truth.light_to_negative_ratio(simulation, "JetProbability", 0.25)
    measured = without_truth.mistag_from_negative_tags(data, "JetProbability", 0.25, ratio)
    true = np.mean(data["JetProbability"][light] > 0.25)
    assert measured.error < 0.15 * true
    assert measured.value == pytest.approx(true, abs=4 * measured.error)


def test_double_tags_measure_the_b_efficiency(jets):
    flavour, passed = jets["TrueJetFlavour"], jets["CombinedMVA"] > 0.95
    measured = without_truth.efficiency_from_double_tags(
        {name: jets[name] for name in ("file", "entry", "weight", "CombinedMVA")},
        "CombinedMVA",
        0.95,
        c_fraction=0.172,
        c_efficiency=passed[flavour == 4].mean(),
        light_efficiency=passed[flavour == 1].mean(),
    )
    assert measured.b_efficiency.value == pytest.approx(passed[flavour == 5].mean(), abs=0.07)
    assert measured.b_fraction.value == pytest.approx(0.22, abs=0.035)


def test_neither_batch_size_nor_truth_changes_a_tag(tmp_path):
    whole = tagged(SAMPLE, tmp_path, max_events=100)
    blind = bf.Steering(keep=["drop *", "keep Particles", "keep Tracks"])
    bf.run(blind, SAMPLE, tmp_path / "blind.root", max_events=100)
    pieces = tagged(tmp_path / "blind.root", tmp_path, batch_size=7)
    assert "TrueJetFlavour" not in pieces
    for tag in TAGS:
        tolerance = 0 if tag in UNTRAINED_TAGS else 1e-5
        np.testing.assert_allclose(pieces[tag], whole[tag], 0, tolerance, err_msg=tag)


@pytest.mark.parametrize("steering", ["cms-taggers", "cms-taggers-pp"])
def test_jets_without_tracks_get_the_lowest_tags(steering, tmp_path):
    jets = tagged(SAMPLE, tmp_path, steering, max_events=20, set={"Tracks.min_pt": 1000})
    lowest = {"TrackCountingHighEff": -100, "JetProbability": 0, "SimpleSecondaryVertex": -1}
    for tag, value in (lowest | {"SoftMuon": -1, "SoftElectron": -1}).items():
        assert set(jets[tag]) == {value}
    assert jets["CombinedSecondaryVertex"].max() < 0.5
    assert jets["CombinedMVA"].max() < 0.5


def test_events_without_any_jet_give_an_empty_table(tmp_path):
    jets = tagged(SAMPLE, tmp_path, "cms-taggers-pp", max_events=5, set={"Jets.min_pt": 1000})
    assert len(jets["CombinedMVA"]) == 0


def test_a_detector_without_lepton_id_still_gets_the_other_tags(tmp_path):
    card = ild()
    for lepton in card["lepton_id"].values():
        lepton.update(efficiency=0, fake_rate=0)
    changes = {"Detector.card": str(saved(card, tmp_path))}
    bf.run("simulate-z", output=tmp_path / "z.root", max_events=200, set=changes)
    jets = tagged(tmp_path / "z.root", tmp_path)
    assert {*jets["SoftMuon"], *jets["SoftElectron"]} == {-1}
    assert auc(jets["CombinedMVA"], jets["TrueJetFlavour"] == 5) > 0.88


def test_six_jets_of_a_full_simulation_in_lcio_are_tagged(shared, tmp_path):
    events = shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio"
    jets = tagged(events, tmp_path, set={"Jets.njets": 6})
    assert len(jets["jet"]) == 300
    assert auc(jets["CombinedMVA"], jets["TrueJetFlavour"] == 5) > 0.88


def test_top_pairs_in_the_cms_card_have_vertices_near_the_published_rates(tmp_path):
    quick = {"Generator.settings": ["PartonLevel:MPI = off"]}
    bf.run("simulate-ttbar-pp", output=tmp_path / "top.root", max_events=200, seed=42, set=quick)
    jets = tagged(tmp_path / "top.root", tmp_path, "cms-taggers-pp")
    assert jets["pt"].min() >= 30
    for flavour, published, margin in ((5, 0.665, 0.11), (4, 0.22, 0.11), (1, 0.027, 0.025)):
        found = jets["SimpleSecondaryVertex"][jets["TrueJetFlavour"] == flavour] > 0
        assert found.mean() == pytest.approx(published, abs=margin)
    assert auc(jets["CombinedMVA"], jets["TrueJetFlavour"] == 5) > 0.88


def test_light_jets_have_a_flat_probability_on_their_negative_side(jets):
    chance = 10 ** (-4 * jets["NegativeJetProbability"][jets["TrueJetFlavour"] == 1])
    assert stats.kstest(chance[chance < 1], "uniform").statistic < 0.04


def test_retrained_payloads_take_the_place_of_the_shipped_ones(z_decays, jets, tmp_path):
    pytest.importorskip("torch")
    paths = {"cms-jet-probability": tmp_path / "first", "cms-taggers": tmp_path / "second"}
    for recipe, path in paths.items():
        train(recipe, [z_decays]).save(path)
    changes = {"conditions": {"testing_payloads": {n: str(p) for n, p in paths.items()}}}
    retrained = tagged(z_decays, tmp_path, max_events=500, set=changes)
    for tag in ("JetProbability", "CombinedSecondaryVertex", "CombinedMVA"):
        assert auc(retrained[tag], retrained["TrueJetFlavour"] == 5) > 0.9
        assert not np.allclose(retrained[tag], jets[tag][:1000])


def test_only_the_calibration_can_do_without_truth(z_decays, tmp_path):
    blind = bf.Steering(keep=["drop *", "keep Particles", "keep Tracks"])
    bf.run(blind, z_decays, path := tmp_path / "blind.root")
    tables = [train_probability([(file, 2)], 0).tables["quantiles"] for file in (z_decays, path)]
    np.testing.assert_array_equal(*tables)
    with pytest.raises(bf.BillfishError, match="needs TrueJetFlavour"):
        train_taggers([(path, 2)], 0)
    with pytest.raises(bf.BillfishError, match="needs one CmsUntrainedTaggers in it, not 0"):
        train_taggers([(path, 2)], 0, steering="find-vertices")
