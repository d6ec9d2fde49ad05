"""What the detector does to single particles and to whole events."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.simulated import (
    detected,
    first_parents,
    generated,
    gun,
    ild,
    saved,
    started_generator,
    three_momenta,
)

import billfish as bf
from billfish_processors.simulation.detector import DetectorSimulation

KAPPA = 2.99792458e-4


@pytest.fixture(scope="module")
def generator():
    return started_generator()


@pytest.fixture(scope="module")
def z_events(generator):
    return detected(generated(generator, range(1000)))


def assert_rate(count, trials, expected):
    assert abs(count - trials * expected) < 4 * np.sqrt(trials * expected * (1 - expected))


def charged_with_truth(batch):
    """Rows of the charged particles, of their tracks and of their true particles."""
    link = batch["Particles"].link("tracks")
    return link.sources, link.rows, batch["TruthLinks"].link("target").rows[link.sources]


@pytest.mark.parametrize("field", [1.5, 2, 3.5, 4, -1.5])
def test_k0s_mass_and_charges_in_any_field(generator, field):
    batch = detected(generated(generator, range(300)), field=field)
    particles, tracks, truth = batch["Particles"], batch["Tracks"], batch["MCParticles"]
    rows, track_rows, true_rows = charged_with_truth(batch)
    d0, phi, omega, _, slope = tracks.stack("d0", "phi", "omega", "z0", "tan_lambda")[track_rows].T
    assert batch.file.magnetic_field == field
    assert np.mean(particles["charge"][rows] == truth["charge"][true_rows]) > 0.995
    assert_allclose(particles["pt"][rows], KAPPA * field * particles["charge"][rows] / omega)

    # Each track's direction where it passes the true decay point.
    x, y, _ = truth["vertex"][true_rows].T
    k = 1 - omega * d0
    there = np.arctan2(k * np.sin(phi) - omega * x, k * np.cos(phi) + omega * y)
    momenta = particles["pt"][rows] * np.array([np.cos(there), np.sin(there), slope])
    parent = first_parents(truth)[true_rows]
    from_kaon = (truth["pdg"][parent] == 310) & (truth["generator_status"][true_rows] == 1)
    pairs = np.bincount(parent[from_kaon]) == 2
    energy, px, py, pz = (
        np.bincount(parent[from_kaon], part[from_kaon])[pairs]
        for part in (particles["energy"][rows], *momenta)
    )
    masses = np.sqrt(energy**2 - px**2 - py**2 - pz**2)
    assert len(masses) > 100
    assert np.median(masses) == pytest.approx(0.4976, abs=0.0006)
    assert np.median(np.abs(masses - 0.4976)) < 0.003


def test_daughters_start_where_their_bent_parent_ends(z_events):
    truth = z_events["MCParticles"]
    daughters, momenta = truth.link("daughters"), three_momenta(truth)
    decays = (truth["generator_status"][daughters.sources] <= 2) & (
        truth["pdg"][daughters.sources] != 22
    )
    assert_allclose(
        truth["vertex"][daughters.rows[decays]],
        truth["endpoint"][daughters.sources[decays]],
        atol=1e-8,
    )
    total = np.zeros_like(momenta)
    np.add.at(total, daughters.sources, momenta[daughters.rows])
    decayed = (
        np.bincount(daughters.sources, truth["generator_status"][daughters.rows], len(truth)) > 0
    )
    hyperons = np.isin(np.abs(truth["pdg"]), (3112, 3222, 3312)) & decayed
    flight = (truth["endpoint"] - truth["vertex"])[hyperons]
    # Along a helix, the momentum changes by q (flight x B).
    change = truth["charge"][hyperons, None] * np.cross(flight, [0, 0, KAPPA * 3.5])
    assert hyperons.sum() > 100
    assert np.abs(change).max() > 0.1
    assert_allclose(total[hyperons], momenta[hyperons] + change, atol=1e-6)


def test_energy_is_neither_lost_nor_counted_twice(z_events):
    particles = z_events["Particles"]
    low, middle, high = np.percentile(
        np.bincount(particles.event_index, particles["energy"]), [16, 50, 97]
    )
    assert 80 < low < middle < high < 97
    assert middle == pytest.approx(89.5, abs=2)


def test_leptons_of_the_hard_process_are_seen_once():
    generator = started_generator(reaction="zh", energy=250, z_decays=["mu"], higgs_decays=["tau"])
    particles = detected(generated(generator, range(200)))["Particles"]
    assert np.bincount(particles.event_index, particles["energy"]).max() < 250


def test_every_track_is_finite_and_positive_definite(z_events):
    tracks = z_events["Tracks"]
    matrices = np.zeros((len(tracks), 5, 5))
    matrices[:, *np.tril_indices(5)] = tracks["covariance"]
    assert np.isfinite(np.linalg.cholesky(matrices)).all()
    assert np.isfinite(tracks.stack("d0", "phi", "omega", "z0", "tan_lambda", "chi2")).all()
    assert 19 < tracks.counts.mean() < 25


def test_photons_convert_in_the_material_at_the_expected_rate():
    truth = detected(gun(22, 20_000, 2.0, 0))["MCParticles"]
    card = ild()
    layers = [card["beam_pipe"], *card["barrels"]]
    electrons = truth["generator_status"] == 0
    assert_rate(
        electrons.sum() / 2, 20_000, 1 - np.exp(-7 / 9 * sum(x["material"] for x in layers))
    )
    radii = np.hypot(*truth["vertex"][electrons, :2].T)
    assert set(radii.round(3)) == {layer["radius"] for layer in layers}
    assert_allclose(truth["energy"][electrons].reshape(-1, 2).sum(axis=1), 2.0)
    assert_array_equal(truth["charge"][electrons], -np.sign(truth["pdg"][electrons]))


def test_hadrons_collide_at_the_expected_rate_and_make_no_energy():
    truth = detected(gun(2112, 20_000, 10.0, 0))["MCParticles"]
    card = ild()
    layers = [card["beam_pipe"], *card["barrels"]]
    lengths = sum(layer["material"] * layer.get("nuclear_ratio", 0.25) for layer in layers)
    daughters = truth.link("daughters")
    struck = (truth["generator_status"] == 1) & (daughters.counts > 0)
    assert_rate(struck.sum(), 20_000, 1 - np.exp(-lengths))
    free = truth["energy"] - np.where(truth["pdg"] > 2000, truth["mass"], 0)
    released = np.bincount(daughters.sources, free[daughters.rows], len(truth))
    assert_allclose(released[struck], free[struck], atol=1e-5)


def test_kaons_decay_in_flight_and_conserve_momentum():
    truth = detected(gun(-321, 4000, 20.0, 0), material_scale=0, field=0.01)["MCParticles"]
    decayed = (truth["generator_status"] == 1) & (truth.link("daughters").counts > 0)
    assert_rate(decayed.sum(), 4000, 1 - np.exp(-1847 / (3711 * 20 / 0.493677)))
    first, second = (truth.link("daughters").nth(n).rows[decayed] for n in (0, 1))
    assert set(zip(truth["pdg"][first], truth["pdg"][second], strict=True)) == {
        (13, -14),
        (-211, 111),
    }
    assert_allclose(truth["energy"][first] + truth["energy"][second], truth["energy"][decayed])


@pytest.mark.parametrize(
    ("true", "found", "rate"), [(13, 13, 0.96), (-11, -11, 0.9 * 0.994), (2212, -13, 0.006)]
)
def test_lepton_identification_follows_the_card(true, found, rate):
    particles = detected(gun(true, 4000, 30.0), material_scale=0)["Particles"]
    charged = particles["charge"] != 0
    assert_rate(charged.sum(), 4000, 0.99)
    assert_rate(np.sum(particles["pdg"] == found), charged.sum(), rate)


def test_photon_energies_follow_the_card():
    energy = detected(gun(22, 4000, 9.0, 0), material_scale=0)["Particles"]["energy"]
    assert energy.mean() == pytest.approx(9, abs=0.04)
    assert energy.std() == pytest.approx(np.hypot(0.17 * 3, 0.01 * 9), rel=0.05)


@pytest.mark.parametrize(("pdg", "slope"), [(12, 0.3), (22, 100), (211, 1e6)])
def test_neutrinos_and_particles_down_the_beam_pipe_are_not_seen(pdg, slope):
    batch = detected(gun(pdg, 50, 0.01, slope), material_scale=0)
    assert len(batch["Particles"]) == len(batch["Tracks"]) == 0


def test_a_cascade_that_outgrows_its_buffers_is_simulated_whole(tmp_path):
    card = ild()
    for barrel in card["barrels"]:
        barrel["material"] = 0.5
    path = saved(card, tmp_path)
    few, many = (detected(gun(211, n, 200.0, phi=1), card=path)["MCParticles"] for n in (1, 40))
    assert len(many) > 2000
    assert_array_equal(many["px"][: len(few)], few["px"])


def test_batches_change_nothing(generator, z_events):
    part = detected(generated(generator, range(437, 612)))
    for name in ("MCParticles", "Tracks", "Particles"):
        rows = slice(*z_events[name].offsets[[437, 612]])
        for column in part[name].stored_columns:
            assert_array_equal(part[name][column], z_events[name][column][rows])


def test_a_batch_of_no_events_gives_empty_collections():
    assert len(detected(gun(13, 0, 1.0))["TruthLinks"]) == 0


def test_simulated_truth_is_not_simulated_again(z_events):
    batch = bf.Batch(z_events.event, {"GeneratorParticles": z_events["MCParticles"]})
    with pytest.raises(bf.BillfishError, match="through a detector already"):
        detected(batch)


def test_a_momentum_that_is_not_finite_is_refused():
    with pytest.raises(bf.BillfishError, match="not finite"):
        detected(gun(13, 1, np.nan))


def test_no_field_is_refused():
    with pytest.raises(bf.BillfishError, match="without a field"):
        DetectorSimulation(field=0)
