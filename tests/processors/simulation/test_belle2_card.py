from importlib import resources

import numpy as np
import pytest
import yaml
from support.simulated import detected, gun, saved
from support.upsilon_events import FOUR, mass_of

import billfish as bf
from billfish_processors.simulation.card import load_card

CARD = (resources.files("billfish_processors.simulation") / "cards/belle2.yaml").read_text("utf-8")


def seen(*arguments, **keys):
    return detected(gun(*arguments, **keys), card="belle2")


def linked(batch):
    """The particles that come from the gun's own, and the true rows."""
    links = batch["TruthLinks"]
    source, target = links.link("source").rows, links.link("target").rows
    own = batch["MCParticles"]["generator_status"][target] == 1
    return source[own], target[own]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    path = tmp_path_factory.mktemp("upsilon") / "events.root"
    bf.run("simulate-upsilon", output=path, max_events=1100, progress=False)
    return path


def test_the_event_holds_a_particle_for_each_track_and_free_cluster(events):
    batch = next(bf.open(events).batches())
    particles, tracks = batch["Particles"], batch["Tracks"]
    charged = particles["charge"] != 0
    assert set(particles["pdg"][charged]) == {211, -211}
    assert set(particles["pdg"][~charged]) == {22}
    assert (particles.link("tracks").counts == charged).all()
    assert (particles.link("clusters").counts[~charged] == 1).all()
    clusters = particles.link("clusters").rows
    assert len(set(clusters)) == len(clusters)
    keys = ("electronID", "muonID", "pionID", "kaonID", "protonID")
    np.testing.assert_allclose(sum(tracks.extra_info[key] for key in keys), 1, atol=1e-6)
    assert set(batch["Clusters"].extra_info["clusterReg"]) == {1, 2, 3}


def test_batches_and_skipping_change_no_event(events, tmp_path):
    path = tmp_path / "part.root"
    bf.run("simulate-upsilon", output=path, max_events=200, skip_events=900, batch_size=70)
    whole, part = bf.open(events)[900:], list(bf.open(path))
    for one, other in zip(whole, part, strict=True):
        assert [p.px for p in one["Particles"]] == [p.px for p in other["Particles"]]
        assert [dict(t.extra_info) for t in one["Tracks"]] == [
            dict(t.extra_info) for t in other["Tracks"]
        ]


def test_neutral_pions_have_the_expected_width(events):
    batch = next(bf.open(events).batches())
    truth, (source, target) = batch["MCParticles"], linked(batch)
    mother = truth.link("parents").nth(0).rows[target]
    photons = np.flatnonzero((truth["pdg"][target] == 22) & (truth["pdg"][mother] == 111))
    photons = photons[np.argsort(mother[photons], stable=True)]
    pairs = np.flatnonzero(np.diff(mother[photons]) == 0)
    four = batch["Particles"].stack(*FOUR)[source[photons]]
    low, middle, high = np.percentile(mass_of(four[pairs] + four[pairs + 1]), [16, 50, 84])
    assert 0.132 < middle < 0.136
    assert 0.005 < (high - low) / 2 < 0.007


def test_background_has_no_truth_and_scores_low():
    batch = seen(22, 2000, 0.2)
    clusters = batch["Particles"].link("clusters").nth(0).rows
    score = batch["Clusters"].extra_info["beamBackgroundSuppression"][clusters]
    is_background = batch["Particles"]["charge"] == 0
    is_background[batch["TruthLinks"].link("source").rows] = False
    assert is_background.sum() / 2000 == pytest.approx(3 * 0.98, abs=0.16)
    assert np.mean(score[is_background] > 0.5) < 0.15
    assert np.mean(score[linked(batch)[0]] > 0.5) > 0.98
    assert len(linked(batch)[0]) / 2000 == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("degrees", "region", "tracked"),
    [(15, 1, False), (32, 0, True), (90, 2, True), (153, 3, False)],
)
def test_the_acceptance_is_asymmetric(degrees, region, tracked):
    slope = 1 / np.tan(np.radians(degrees))
    assert (len(seen(13, 50, 1.0, slope)["Tracks"]) > 0) == tracked
    batch = seen(22, 300, 2.0, slope)
    hard = batch["Clusters"].extra_info["clusterReg"][batch["Clusters"]["energy"] > 1.5]
    assert set(hard) == {region} if region else len(hard) < 100


@pytest.mark.parametrize(
    ("pt", "low", "high"), [(0.035, 0, 0.03), (0.08, 0.6, 0.8), (0.2, 0.9, 0.97)]
)
def test_slow_pions_are_found_at_a_rising_rate(pt, low, high):
    batch = seen(211, 1000, pt)
    assert low <= np.count_nonzero(batch["Particles"]["charge"][linked(batch)[0]]) / 1000 < high


def test_tracks_that_start_outside_the_vertex_detector_are_found():
    batch = seen(211, 500, 0.4, phi=0.5, vertex=(200, 0, 50))
    assert np.count_nonzero(batch["Particles"]["charge"][linked(batch)[0]]) > 420


def test_kaon_likelihoods_are_honest():
    def odds(pdg):
        batch = seen(pdg, 3000, 1.5)
        info, rows = batch["Tracks"].extra_info, batch["Particles"].link("tracks").nth(0).rows
        rows = rows[linked(batch)[0]]
        return (info["kaonID"] / (info["kaonID"] + info["pionID"]))[rows[rows >= 0]]

    kaons, pions = odds(321), odds(211)
    assert 0.83 < np.mean(kaons > 0.5) < 0.92
    assert 0.05 < np.mean(pions > 0.5) < 0.13
    inside = [np.mean((each > 0.6) & (each < 0.9)) for each in (kaons, pions)]
    assert inside[0] / sum(inside) == pytest.approx(0.76, abs=0.06)


def test_other_cards_give_no_clusters_or_likelihoods():
    batch = detected(gun(211, 5, 1.0), card="ild")
    assert "Clusters" not in batch
    assert not list(batch["Tracks"].extra_info)


@pytest.mark.parametrize(
    ("section", "change", "message"),
    [
        ("particle_id", {"kaon": [1, 2]}, "kaon needs a value for each"),
        ("particle_id", {"momenta": [8, 7, 6, 5, 4, 3, 2, 1]}, "must rise"),
        ("clusters", {"barrel": [20, 128]}, "must rise in turn"),
        ("tracking", {"polar_range": [150, 17]}, "polar_range is empty"),
        ("particle_id", None, "either lepton_id, or both"),
    ],
)
def test_a_faulty_card_is_refused_with_its_line(tmp_path, section, change, message):
    card = yaml.safe_load(CARD)
    card[section] = change and card[section] | change
    with pytest.raises(bf.BillfishError, match=rf"card.yaml:\d+: .*{message}"):
        load_card(saved(card, tmp_path))
