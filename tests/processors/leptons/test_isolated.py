import numpy as np
import pytest
import uproot

import billfish as bf
from billfish_processors.jets.finder import JetFinder
from billfish_processors.leptons.isolated import IsolatedParticles


def particle(energy, angle, pdg=211, charge=1, mass=0.14):
    """In the transverse plane, at this azimuth."""
    px, py = energy * np.cos(angle), energy * np.sin(angle)
    return bf.Particle.new(px=px, py=py, pz=0, energy=energy, pdg=pdg, charge=charge, mass=mass)


def photon(energy, angle):
    return particle(energy, angle, 22, 0, 0)


def isolated(*particles, **others):
    (event,) = bf.testing.run(IsolatedParticles(), [{"Particles": list(particles)} | others]).events
    return [(each.extra_info["IsolatedPDG"], each.energy) for each in event["Isolated"]]


def test_a_lepton_needs_energy_and_an_empty_cone():
    assert isolated(particle(15, 0, 13, -1), particle(1, 0.2), particle(40, 2)) == [(13, 15)]
    assert isolated(particle(15, 0, 13, -1), particle(2, 0.2)) == []
    assert isolated(particle(9, 0, 11, -1)) == []


def test_a_hard_lepton_beside_a_jet_needs_more_pt_to_it_than_a_b_decay_gives():
    assert isolated(particle(40, 0, -13), particle(40, 0.25)) == [(-13, 40)]
    assert isolated(particle(40, 0, -13), particle(12, 0.25)) == []


def test_radiation_goes_with_its_lepton_and_two_photons_veto_each_other():
    assert isolated(photon(8, 0.02), particle(30, 0, -11)) == [(-11, 30), (22, 8)]
    assert isolated(photon(30, 0), photon(12, 0.02), photon(20, 2)) == [(22, 20)]


def test_without_a_pdg_code_a_list_or_the_mass_tells_a_lepton():
    muon, electron = particle(40, 0, 0, -1, 0.10566), particle(30, 1, 0, 1, 0.000511)
    listed, pion, unset = particle(20, 2, 0, -1), particle(20, 3, 0), particle(20, 4, 0, 1, 0)
    found = isolated(muon, electron, listed, pion, unset, Muon=[listed])
    assert found == [(13, 40), (-11, 30), (13, 20)]


def test_particles_that_are_not_finite_neither_pass_nor_veto():
    spoilt = [particle(np.nan, 0), particle(np.inf, 1, 13), particle(0, 0)]
    assert isolated(particle(15, 0, 13, -1), *spoilt) == [(13, 15)]


def test_the_jets_hold_all_the_rest():
    event = {"Particles": [particle(45, 1, 13, -1), particle(30, 0), particle(20, 3)]}
    steps = [IsolatedParticles(), JetFinder(without=["Isolated"], njets=3)]
    (found,) = bf.testing.run(steps, [event]).events
    assert [jet.energy for jet in found["Jets"]] == [30, 20]
    assert [muon.energy for muon in found["IsolatedMuons"]] == [45]
    assert found.extra_info["too_few_jets"] == 1


def test_the_higgs_boson_of_the_fcc_file_is_in_the_recoil_and_in_two_b_jets(shared, tmp_path):
    columns = {
        "recoil": "recoilMassOfList(IsolatedMuons, 240)",
        "dijet": "invMassInList(Jets)",
        "tag": "averageValueInList(Jets, extraInfo(BTag))",
        "in_ip": "countInList(IsolatedMuons, tracks[0].isInList(SelectedTracks))",
    }
    pairs = {"columns": columns, "cut": "nParticlesInList(IsolatedMuons) == 2"}
    steering = bf.Steering(tables={"pairs": pairs}).include("flavour-tag")
    source = shared / "data/edm4hep/test_FCC_Winter2023.root"
    bf.run(steering, source, tmp_path / "out.root", progress=False)
    file = uproot.open(tmp_path / "out.root")
    found = file["pairs"].arrays(library="np")
    assert len(found["recoil"]) >= 80
    assert np.median(found["recoil"]) == pytest.approx(125, abs=1)
    assert np.median(found["dijet"]) == pytest.approx(125, abs=5)
    assert np.median(found["tag"]) > 0.9
    assert (found["in_ip"] == 2).all()
    assert np.sum(abs(file["isolated"]["pdg"].array(library="np")) == 13) > 170


def test_the_leptons_of_b_and_c_decays_stay_in_the_jets_of_full_simulation(shared, tmp_path):
    steering = bf.Steering(format="events").add(IsolatedParticles())
    bf.run(steering, shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio", tmp_path / "out.root")
    (batch,) = bf.open(tmp_path / "out.root").batches()
    particles = batch["Particles"]
    assert np.sum((abs(particles["pdg"]) == 11) & (particles["energy"] > 10)) >= 10
    assert len(batch["IsolatedElectrons"]) + len(batch["IsolatedMuons"]) <= 1
