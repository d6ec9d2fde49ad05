import numpy as np
import pytest
from scipy.stats import norm
from support.simulated import gun

import billfish as bf
from billfish.store.jagged import list_indices
from billfish_processors.simulation.event_record import STABLE, Events
from billfish_processors.simulation.layered import cells
from billfish_processors.simulation.layered.detector import LayeredDetector
from billfish_processors.simulation.layered.generator import ProtonGenerator
from billfish_processors.simulation.layered.shortcuts import enriched, overlaid

COUNT, SLOPE = 600, 0.3


def shot(pdg, pt, **parameters):
    batch = gun(pdg, COUNT, pt, SLOPE)
    LayeredDetector(**parameters).process_batch(batch)
    return batch


def test_a_deposit_is_a_gaussian_that_wraps_around_in_phi():
    grid = cells.empty_cells()
    cells.deposit(grid, cells.MIDDLE, 0.01, np.pi - 0.005, 0.03, 10.0)
    first = cells.ROWS[cells.STRIPS] * cells.SECTORS[cells.STRIPS]
    middle = grid[first : first + 240 * 256].reshape(240, 256)
    assert middle.sum() == pytest.approx(10.0)
    assert middle[120].sum() == pytest.approx(10 * (norm.cdf(0.5) - norm.cdf(-1 / 3)), rel=1e-3)
    assert middle[:, :128].sum() == pytest.approx(10 * norm.sf(0.005 / 0.03), rel=1e-3)


def test_electrons_have_the_nominal_energy_resolution_without_a_tracker():
    clusters = shot(11, 40.0, material_scale=0)["EMClusters"]
    energy = 40 * np.hypot(1, SLOPE)
    assert len(clusters) == COUNT
    assert clusters["energy"].mean() == pytest.approx(energy, rel=0.02)
    assert 1 < clusters["energy"].std() / np.hypot(0.1 * energy**0.5, 0.007 * energy) < 1.6


def test_bremsstrahlung_lowers_the_momentum_and_keeps_the_energy():
    electrons, muons = shot(11, 40.0), shot(13, 40.0)
    kept = [2.998e-4 * 2 / abs(batch["Tracks"]["omega"]) / 40 for batch in (electrons, muons)]
    assert np.mean(kept[1] < 0.8) < 0.01
    assert 0.1 < np.mean(kept[0] < 0.8) < 0.4
    assert np.mean(kept[0] > 1.2) < 0.02
    towers = electrons["CaloTowers"]
    assert towers["et"].sum() / COUNT == pytest.approx(40, rel=0.03)


@pytest.mark.parametrize(
    ("pdg", "pt", "low", "high"),
    [(11, 20, 0.18, 0.22), (211, 5, 0.04, 0.06), (211, 800, 0.14, 0.2)],
)
def test_transition_radiation_follows_the_lorentz_factor(pdg, pt, low, high):
    tracks = shot(pdg, pt, material_scale=0)["Tracks"]
    hits = tracks.extra_info
    assert low < hits["TRTHighThresholdHits"].sum() / hits["TRTHits"].sum() < high
    assert np.median(hits["SiliconHits"]) == 11


def test_conversion_tracks_lack_the_inner_hits():
    hits = shot(22, 30.0)["Tracks"].extra_info
    assert hits["TrueOrigin"].tolist() == [3] * len(hits["TrueOrigin"])
    assert len(hits["TrueOrigin"]) > 50
    assert hits["BLayerHits"].mean() < 0.15


def test_some_pions_cross_the_layers_and_a_few_shower_like_electrons():
    clusters = shot(211, 40.0, material_scale=0)["EMClusters"]
    assert 0.4 < np.mean(clusters.counts > 0) < 0.75
    assert 0.002 < np.sum(clusters["et"] > 32) / COUNT < 0.1


def photons(pt, phi):
    """Events of one photon each."""
    size = len(pt)
    columns = {"px": pt * np.cos(phi), "py": pt * np.sin(phi), "pz": pt / 2}
    columns |= {"pdg": np.full(size, 22), "generator_status": np.full(size, STABLE)}
    columns |= {"vertex": np.ones((size, 3)), "endpoint": np.ones((size, 3))}
    return Events(np.arange(size + 1), columns, np.full((size, 2), -1))


def test_the_filter_keeps_the_hottest_events_and_biases_no_mean():
    rng = np.random.default_rng(3)
    pt = rng.exponential(2.0, 48)
    draws = [enriched(photons(pt, np.zeros(48)), 8, rng) for _ in range(1000)]
    assert all(set(np.sort(pt)[-6:]) <= set(events.columns["px"]) for events, _ in draws)
    assert draws[0][1].sum() == pytest.approx(8)
    means = [weights @ events.columns["px"] / 8 for events, weights in draws]
    assert np.mean(means) == pytest.approx(pt.mean(), abs=4 * np.std(means) / np.sqrt(len(means)))


def test_overlays_keep_their_momenta_and_their_parents():
    pool = photons(np.array([1.0, 2.0]), np.zeros(2))
    pool = Events(np.array([0, 2]), pool.columns, np.array([[-1, -1], [0, -1]]))
    hard = photons(np.array([50.0, 60.0]), np.zeros(2))
    events = overlaid(hard, pool, 2, np.random.default_rng(1))
    pt = np.hypot(events.columns["px"], events.columns["py"])
    assert pt == pytest.approx([50, 1, 2, 1, 2, 60, 1, 2, 1, 2])
    assert events.parents[:, 0].tolist() == [-1, -1, 1, -1, 3] * 2
    assert list_indices(events.offsets).tolist() == [0] * 5 + [1] * 5


def test_dijet_weights_follow_the_cross_sections_whatever_the_batch():
    generator = ProtonGenerator(samples=["dijets"], slices=[17, 70])
    generator.begin()
    whole, part = bf.Batch(np.arange(112)), bf.Batch(np.arange(100, 120))
    for batch in (whole, part):
        generator.process_batch(batch)
    assert whole.weight.mean() == pytest.approx(1)
    # Leading order gives about 1.4 mb from 17 to 35 GeV, and 6 µb from 70 to 140.
    assert whole.file.sample["cross_section"] == pytest.approx(1.4e12, rel=0.5)
    assert whole.weight[whole.extra_info["Slice"] == 70].sum() / 112 == pytest.approx(
        6 / 1400, rel=0.5
    )
    np.testing.assert_equal(part.weight[:12], whole.weight[100:])
    ours, theirs = part["GeneratorParticles"], whole["GeneratorParticles"]
    np.testing.assert_equal(ours["px"][: ours.offsets[12]], theirs["px"][theirs.offsets[100] :])
