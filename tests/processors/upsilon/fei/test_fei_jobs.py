"""The shipped FEI on simulated events, and a small training."""

import numpy as np
import pytest

import billfish as bf
from billfish.mva import train
from billfish.variables import Expression
from billfish_processors.analysis.candidates.family import final_state
from billfish_processors.analysis.decays.reconstruct import CAPPED
from billfish_processors.upsilon.fei.channels import SHIPPED, load_channels

LISTS = ("B+:feiHadronic", "B0:feiHadronic")
KEYS = ("SignalProbability", "decayModeID", "chiProb", "preCut_rank", "postCut_rank")
SMALL_LIST = """
version: 1
tracks: {dr: 20, dz: 40}
photon_energy: [0.1, 0.1, 0.1]
particles:
  pi+: &track {pre_best: 20, probability: 0.01, post_best: 10}
  K+: *track
  D0:
    <<: *track
    mass: [1.7, 1.95]
    rank_by: dM
    channels: [D0 -> K- pi+, D0 -> K- pi+ pi+ pi-]
"""


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """Most have a B that decays to a listed chain."""
    path = tmp_path_factory.mktemp("fei") / "events.root"
    settings = {"Generator.events": "BB", "Generator.enrichment": 0.9}
    bf.run("simulate-upsilon", output=path, max_events=1500, seed=77, set=settings)
    return path


def tagged(events, name, **options):
    """The one batch that the steering `fei` writes."""
    bf.run("fei", events, events.with_name(name), **options)
    (batch,) = bf.open(events.with_name(name)).batches(10_000)
    return batch


@pytest.fixture(scope="module")
def batch(events):
    return tagged(events, "tags.root")


def values(batch, name, *texts):
    return [Expression(text).evaluate(batch, name) for text in texts]


@pytest.mark.parametrize("name", LISTS)
def test_true_tags_peak_and_score_high(batch, name):
    mbc, delta_e, score, is_signal = values(batch, name, "Mbc", "deltaE", "sigProb", "isSignal")
    true = is_signal == 1
    assert true.sum() > 60
    assert np.median(mbc[true]) == pytest.approx(5.2795, abs=0.0015)
    assert np.median(delta_e[true]) == pytest.approx(0, abs=0.012)
    assert np.median(score[true]) > 10 * np.median(score[~true])
    assert (mbc > 5.2).all()
    assert (np.abs(delta_e) < 0.5).all()
    assert (score > 0.001).all()


@pytest.mark.parametrize("name", LISTS)
def test_each_tag_is_its_mode_made_of_distinct_particles(batch, name):
    decays = load_channels().particles[name[:2]].decays
    for tag in (each for event in batch.events() for each in event[name]):
        decay = decays[int(tag.extra_info["decayModeID"])]
        wanted = (decay if tag.pdg > 0 else decay.conjugate).daughters
        for daughter, listed in zip(tag.daughters, wanted, strict=True):
            assert listed.species.pdg in (daughter.pdg, -daughter.pdg * daughter.unflavoured)
        assert tag.energy == pytest.approx(sum(each.energy for each in tag.daughters))
    state = final_state(batch[name], batch["Particles"])
    assert (state.rows >= 0).all()
    assert len(set(zip(state.candidates, state.rows, strict=True))) == len(state.rows)


def test_only_the_tags_descendants_are_written(batch):
    daughters = batch["FEIDaughters"]
    links = [batch[name].link("daughters") for name in (*LISTS, "FEIDaughters")]
    used = np.concatenate([daughters.rows_of(link.target)[link.rows] for link in links])
    assert set(used) == set(range(len(daughters)))


def test_neither_the_batch_size_nor_the_truth_changes_a_tag(events, batch):
    data = events.with_name("data.root")
    bf.run(bf.Steering(keep=["drop MCParticles", "drop TruthLinks"]), events, data, max_events=200)
    other = tagged(data, "data-tags.root", batch_size=7)
    for name in LISTS:
        rows = batch[name].offsets[200]
        np.testing.assert_array_equal(other[name]["px"], batch[name]["px"][:rows])
        for key in KEYS:
            assert (
                other[name].extra_info[key].tolist() == batch[name].extra_info[key][:rows].tolist()
            )
        assert "isSignal" not in other[name].extra_info


def test_the_cap_on_trials_is_flagged_and_counted(events, batch):
    capped = tagged(events, "capped.root", max_events=100, set={"FEI.maximumNumberOfTrials": 2000})
    flags = capped.extra_info[CAPPED] == 1
    assert 0 < flags.sum() < 100
    assert not batch.extra_info[CAPPED].any()
    for name in LISTS:
        np.testing.assert_array_equal(capped[name].counts[~flags], batch[name].counts[:100][~flags])


def photons(count, **changed):
    info = {"clusterReg": 2, "clusterNHits": 9, "clusterTiming": 0, "clusterE9E25": 0.97} | changed
    errors = {"energy_error": 0.01, "position_covariance": [25.0, 0, 25, 0, 0, 25]}
    particles = []
    for phi in np.linspace(0, 6, count):
        x, y = np.cos(phi), np.sin(phi)
        cluster = bf.Cluster.new(energy=1.0, x=1e3 * x, y=1e3 * y, z=0.0, extra_info=info, **errors)
        momentum = {"px": x, "py": y, "pz": 0.0, "energy": 1.0}
        particles.append(bf.Particle.new(pdg=22, charge=0.0, clusters=[cluster], **momentum))
    return {"Particles": particles, "Clusters": [p.clusters[0] for p in particles], "Tracks": []}


def test_empty_crowded_and_incomplete_events():
    events = [photons(0), photons(500), photons(3, clusterTiming=np.nan), photons(64)]
    result = bf.testing.run([{"include": "fei"}], events)
    assert result.batch.extra_info[CAPPED].tolist() == [0, 1, 0, 0]
    assert result.returned("FEI") == [0, 0, 0, 0]
    assert not any(result.skipped)


def test_without_beams_the_job_does_not_start(events):
    with pytest.raises(bf.BillfishError, match="BeamParameters"):
        bf.run(bf.Steering(globaltags=["belle2"]).add("FEI"), events)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("      - D0 -> K- K+ K_S0  # 14\n", "", "channel 14 of D0 is absent"),
        ("[0.08, 0.18]", "[0.1, 0.18]", "mass of pi0"),
    ],
)
def test_a_list_that_does_not_fit_the_weights_is_refused(events, tmp_path, old, new, cause):
    path = tmp_path / "mine.yaml"
    path.write_text(SHIPPED.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(bf.BillfishError, match=f"{cause}.*Retrain"):
        bf.run("fei", events, set={"FEI.channels": path})


def test_a_list_of_ones_own_is_trained_to_honest_probabilities(events, tmp_path):
    channels, weights = tmp_path / "mine.yaml", tmp_path / "mine.weights"
    channels.write_text(SMALL_LIST)
    options = {"options.channels": channels, "options.steps": 300, "options.rows": 3000}
    train("fei-hadronic", [events], options).save(weights)
    testing = {"testing_payloads": {"fei-hadronic": weights}}
    steering = bf.Steering(globaltags=["belle2"], conditions=testing).add("BeamParameters")
    steering.add("FEI", channels=channels).add("MatchMCTruth", lists=["D0:feiHadronic"])
    bf.run(steering, events, tmp_path / "out.root")
    (batch,) = bf.open(tmp_path / "out.root").batches(10_000)
    score, is_signal, weight = values(batch, "D0:feiHadronic", "sigProb", "isSignal", "weight")
    true = is_signal == 1
    assert np.median(score[true]) > 3 * np.median(score[~true])
    assert score @ weight == pytest.approx(true @ weight, rel=0.3)
