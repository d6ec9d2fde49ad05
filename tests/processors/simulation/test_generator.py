"""Pythia events: their physics, their ancestry and their seeds."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from particle.pdgid import has_bottom, is_hadron
from support.simulated import first_parents, generated, started_generator

import billfish as bf
from billfish_processors.simulation.generator import EventGenerator

JOBS = {
    "qq": {"beam_spot": (0.01, 0.02, 0.3)},
    "zh": {"energy": 250, "isr": True, "z_decays": ["mu"], "higgs_decays": ["c", "tau"]},
    "ttbar": {"energy": 500, "isr": True, "top_decays": "hadronic"},
}


@pytest.fixture(scope="module")
def generators():
    return {name: started_generator(reaction=name, **job) for name, job in JOBS.items()}


@pytest.fixture(scope="module")
def z_events(generators):
    return generated(generators["qq"], range(2000))


def products_of(truth, pdg):
    """The codes of the hard process's particles that came from this one."""
    is_product = np.abs(truth["pdg"][first_parents(truth)]) == pdg
    return np.abs(truth["pdg"][is_product & (truth["generator_status"] == 3)])


@pytest.mark.parametrize("reaction", JOBS)
def test_stable_particles_carry_the_beams_energy_and_charge(generators, reaction):
    batch = generated(generators[reaction], range(100))
    truth = batch["GeneratorParticles"]
    stable = truth["generator_status"] == 1
    energy = batch.file.sample["energy"]
    assert energy == pytest.approx(JOBS[reaction].get("energy", 91.1876))
    for column, total in (("energy", energy), ("pz", 0), ("charge", 0)):
        assert_allclose(np.bincount(truth.event_index, stable * truth[column]), total, atol=1e-3)
    parents = truth.link("parents")
    assert np.all(parents.rows < parents.sources)
    assert_array_equal(parents.counts == 0, truth["generator_status"] == 4)


def test_the_z_pole_has_leps_flavours_multiplicity_and_cross_section(z_events):
    truth = z_events["GeneratorParticles"]
    quarks = products_of(truth, 23)
    assert np.mean(quarks == 5) == pytest.approx(0.216, abs=0.035)
    assert np.mean(quarks == 4) == pytest.approx(0.172, abs=0.035)
    charged = (truth["generator_status"] == 1) & (truth["charge"] != 0)
    assert charged.sum() / len(z_events) == pytest.approx(20.8, abs=1)
    # LEP's pole cross-section, which leaves out initial-state radiation: 41.5 nb.
    assert z_events.file.sample["cross_section"] == pytest.approx(41.5e6, rel=0.02)


def test_b_hadrons_keep_their_lifetime_and_all_their_daughters(z_events):
    truth = z_events["GeneratorParticles"]
    daughters = truth.link("daughters")
    codes = [c for c in np.unique(truth["pdg"]).tolist() if is_hadron(c) and has_bottom(c)]
    is_b = np.isin(truth["pdg"], codes)
    energy = np.bincount(daughters.sources, truth["energy"][daughters.rows], len(truth))
    assert_allclose(energy[is_b], truth["energy"][is_b], rtol=1e-6)
    from_b = is_b[daughters.sources]
    assert_allclose(
        truth["vertex"][daughters.rows[from_b]],
        truth["endpoint"][daughters.sources[from_b]],
        atol=1e-9,
    )
    charged = np.abs(truth["pdg"]) == 521
    flight = np.linalg.norm(truth["endpoint"] - truth["vertex"], axis=1)[charged]
    c_tau = flight * truth["mass"][charged] / truth["p"][charged]
    assert c_tau.mean() == pytest.approx(0.491, rel=4 / np.sqrt(charged.sum()))


def test_the_beam_spot_moves_the_whole_event(z_events):
    truth = z_events["GeneratorParticles"]
    points = np.column_stack([z_events.extra_info[f"true_ip_{axis}"] for axis in "xyz"])
    assert_allclose(points.std(axis=0), JOBS["qq"]["beam_spot"], rtol=0.07)
    from_quark = np.abs(truth["pdg"][first_parents(truth)]) < 6
    assert_allclose(truth["vertex"][from_quark], points[truth.event_index[from_quark]])


def test_chosen_decays_are_the_only_ones_and_scale_the_cross_section(generators):
    batch = generated(generators["zh"], range(100))
    truth = batch["GeneratorParticles"]
    assert set(products_of(truth, 25)) == {4, 15}
    assert set(products_of(truth, 23)) == {13}
    # About 210 fb, times 3.4% for the Z and 9% for the Higgs boson.
    assert batch.file.sample["cross_section"] == pytest.approx(0.65, rel=0.15)
    tops = generated(generators["ttbar"], range(100))["GeneratorParticles"]
    assert len(quarks := products_of(tops, 24)) == 400
    assert quarks.max() <= 5
    charm = generated(started_generator(quarks=["c"]), range(20))["GeneratorParticles"]
    assert set(products_of(charm, 23)) == {4}


@pytest.mark.parametrize("reaction", JOBS)
def test_an_event_does_not_depend_on_those_made_before(generators, reaction):
    whole = generated(generators[reaction], range(330))["GeneratorParticles"]
    fresh = started_generator(reaction=reaction, **JOBS[reaction])
    for first, stop in ((290, 330), (7, 8), (95, 105)):
        part = generated(fresh, range(first, stop))["GeneratorParticles"]
        rows = slice(*whole.offsets[[first, stop]])
        for column in part.stored_columns:
            assert_array_equal(part[column], whole[column][rows])


def test_seeds_and_blocks_share_no_event(z_events):
    other = generated(started_generator(seed=1), range(500))
    quarks = [b["GeneratorParticles"] for b in (z_events, other)]
    directions = np.concatenate([truth["px"][truth.offsets[:-1] + 3] for truth in quarks])
    assert len(np.unique(directions)) == 2500


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"reaction": "ttbar", "energy": 250}, "needs an energy above 346"),
        ({"higgs_decays": ["b"]}, "applies to the reaction zh"),
        ({"settings": ["StringZ:aLnud = 1"]}, "refuses the setting 'StringZ:aLnud = 1'"),
        ({"settings": ["PhaseSpace:increaseMaximum = on"]}, "depend on those before it"),
        ({"settings": ["Check:epTolErr = 1e-30"]}, "fails on most events"),
        ({"settings": ["23:onMode = off"]}, "cannot set up this process"),
    ],
)
def test_bad_parameters_are_explained(parameters, message):
    with pytest.raises(bf.BillfishError, match=message):
        generated(started_generator(**parameters), [0])


def test_without_pythia_the_message_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pythia8mc", None)
    with pytest.raises(bf.BillfishError, match=r"pip install 'billfish\[simulate\]'"):
        EventGenerator().begin()
