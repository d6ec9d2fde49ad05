from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support.toy_decays import ERRORS, PION, processed, spray, toy_batch

import billfish as bf
from billfish.store.jagged import offsets_from_counts
from billfish_processors.flavour.lcfiplus.measurement import measure_jets
from billfish_processors.flavour.lcfiplus.names import FORESTS, VARIABLES
from billfish_processors.flavour.lcfiplus.templates import fit_templates, template_variables
from billfish_processors.flavour.lcfiplus.tracks import Impacts
from billfish_processors.jets.finder import JetFinder
from billfish_processors.vertexing.ip_fit import IPFit

AXIS, ORIGIN = np.array([0.6, 0.64, 0.48]), np.zeros(3)
VERTEX_ERROR = 0.02


def measured(jets, pdg=None):
    """A jet is its prompt tracks and then those of each vertex, in an event of its own."""
    events = [[track for group in jet for track in group] for jet in jets]
    batch = toy_batch(events)
    if pdg is not None:
        old = batch["Particles"]
        columns = {name: old[name] for name in ("px", "py", "pz", "energy", "charge")}
        links = {"tracks": old.link("tracks")}
        batch["Particles"] = bf.Collection(bf.Particle, old.offsets, columns | {"pdg": pdg}, links)
    spot = {"size": (1e-5, 1e-5, 1e-5)}
    processed(batch, JetFinder(njets=1), IPFit(tracks="Tracks", fitter="none", beam_spot=spot))
    decays = [group for jet in jets for group in jet[1:]]
    displaced = [place > 0 for jet in jets for place, group in enumerate(jet) for _ in group]
    sizes = offsets_from_counts([len(group) for group in decays])
    columns = dict(zip("xyz", np.reshape([each[0][0] for each in decays], (-1, 3)).T, strict=True))
    columns["covariance"] = np.tile(
        np.array([1, 0, 1, 0, 0, 1]) * VERTEX_ERROR**2, (len(decays), 1)
    )
    columns["probability"] = np.full(len(decays), 0.25)
    links = {"tracks": bf.Link(batch["Tracks"], np.flatnonzero(displaced), sizes)}
    offsets = offsets_from_counts([len(jet) - 1 for jet in jets])
    vertices = bf.Collection(bf.Vertex, offsets, columns, links)
    found = measure_jets(
        batch, batch["Jets"], batch["Tracks"], vertices, "PrimaryVertex", Counter()
    )
    return found.variables, batch


def kinematics(tracks):
    momenta = np.array([track[1] for track in tracks])
    total, energy = momenta.sum(axis=0), np.hypot(np.linalg.norm(momenta, axis=1), PION).sum()
    return total, np.sqrt(energy**2 - total @ total)


def angle(a, b):
    return np.arccos(a @ b / np.linalg.norm(a) / np.linalg.norm(b))


def test_every_variable_of_a_chain_whose_vertices_come_in_any_order():
    random = np.random.default_rng(1)
    first, second = 2 * AXIS, 3.5 * AXIS + [0.05, -0.05, 0]
    inner, outer = spray(random, first, AXIS, 3), spray(random, second, AXIS, 2)
    single = spray(random, 1.2 * AXIS, AXIS, 1)
    found, batch = measured([[spray(random, ORIGIN, AXIS, 3), outer, single, inner]])
    energy = batch["Jets"]["energy"][0]
    expected = {"nvtx": 2, "nvtxall": 3, "Category": 3, "vtxprob": 1 - 0.75**2}
    for suffix, hop, tracks, error in (
        ("1", first, inner, VERTEX_ERROR),
        ("2", second, outer, VERTEX_ERROR),
        ("12", second - first, outer, VERTEX_ERROR * np.sqrt(2)),
    ):
        expected[f"vtxlen{suffix}_jete"] = np.linalg.norm(hop) / energy
        expected[f"vtxsig{suffix}_jete"] = np.linalg.norm(hop) / error / energy
        expected[f"vtxdirang{suffix}_jete"] = angle(hop, kinematics(tracks)[0]) * energy
    for suffix, tracks in (("1", inner), ("2", outer), ("", inner + outer)):
        momentum, expected[f"vtxmass{suffix}"] = kinematics(tracks)
        expected[f"vtxmom{suffix}_jete"] = np.linalg.norm(momentum) / energy
        expected[f"vtxmult{suffix}"] = len(tracks)
    expected["vtxlen12all_jete"] = 0.8 / energy
    expected["vtxmassall"] = kinematics(inner + outer + single)[1]
    assert {name: found[name][0] for name in expected} == pytest.approx(expected, rel=1e-4)
    assert found["1vtxprob"][0] < 1e-6

    # Within two standard deviations, the flight can turn this far towards the momentum.
    momentum, mass = kinematics(inner + outer)
    left = angle(momentum, first) - np.arcsin(2 * VERTEX_ERROR / 2)
    missing = np.linalg.norm(momentum) * np.sin(left)
    assert missing > 0.05
    assert found["vtxmasspc"][0] == pytest.approx(np.hypot(mass, missing) + missing, rel=1e-3)


def test_the_four_categories():
    random = np.random.default_rng(2)
    sizes = [[], [1], [3], [2, 1], [1, 2, 1], [2, 2]]
    jets = [
        [spray(random, ORIGIN, AXIS, 2)]
        + [spray(random, (1 + place) * AXIS, AXIS, size) for place, size in enumerate(jet)]
        for jet in sizes
    ]
    found, _ = measured(jets)
    assert found["Category"].tolist() == [0, 0, 1, 2, 2, 3]
    assert found["vtxmult1"].tolist() == [0, 0, 3, 2, 2, 2]
    assert found["1vtxprob"][:3] == pytest.approx([0, 0, 1], abs=1e-3)
    assert all(np.isfinite(values).all() for values in found.values())


def test_leading_tracks_leptons_and_the_mass_of_displaced_tracks():
    hard = [(2 * AXIS, np.array([3.0, 4.4, 2.0]), 1), (2 * AXIS, np.array([2.6, 1.9, 2.4]), -1)]
    soft = [(2 * AXIS, np.array([0.2, 0.6, 0.3]), 1)]
    far = [(30 * AXIS, np.array([3.0, 0.5, 1.0]), 1)]
    prompt = [(ORIGIN, 30 * AXIS, 1)]
    found, batch = measured([[prompt + hard + soft + far], [soft]], [13, -13, 11, -11, 13, 211])
    tracks, energy = batch["Tracks"], batch["Jets"]["energy"][0]
    for place, row in enumerate(1 + np.argsort(-abs(tracks["d0"][1:3])), 1):
        d0, z0 = abs(tracks["d0"][row]) / ERRORS[0], abs(tracks["z0"][row]) / ERRORS[3]
        assert found[f"trk{place}d0sig"] == pytest.approx([d0, 0], rel=1e-2)
        assert abs(found[f"trk{place}z0sig"]) == pytest.approx([z0, 0], rel=1e-2)
        pt = batch["Particles"]["pt"][row]
        assert found[f"trk{place}pt_jete"] == pytest.approx([pt / energy, 0])
    assert (found["nmuon"].tolist(), found["nelectron"].tolist()) == ([1, 0], [2, 0])
    assert found["trkmass"][0] == pytest.approx(kinematics(hard + soft)[1])


def test_joint_probabilities_are_flat_for_prompt_jets_whatever_the_resolution():
    random = np.random.default_rng(3)

    def prompt(jets):
        significance = 1.3 * random.standard_t(3, (5 * jets, 2))
        return Impacts(np.repeat(np.arange(jets), 5), 0.01 * abs(significance), significance)

    templates = fit_templates(prompt(100_000), np.ones(100_000), np.ones(100_000))
    found = template_variables(prompt(2000), 2001, templates)
    for name in ("jprobr2", "jprobz2", "jprobr25sigma", "jprobz25sigma"):
        assert stats.kstest(found[name][:-1], "uniform").pvalue > 0.001
        assert found[name][-1] == -1


def test_flavour_probabilities_multiply_the_weighted_shares_of_displaced_tracks():
    # At 0.1 mm the weights of b, c and light jets are 5 : 3 : 2, and at 1 mm all jets are b.
    flavour, weights = np.tile([5, 4, 1, 5], 5000), np.tile([5.0, 3.0, 2.0, 1.0], 5000)
    distance = np.tile([0.1, 0.1, 0.1, 1.0], 5000)[:, None] * [1, 1]
    templates = fit_templates(
        Impacts(np.arange(20_000), distance, 100 * distance), flavour, weights
    )
    distance = np.array([[0.1, 0.1], [0.1, 0.1], [0.1, 1.0]])
    significance = np.array([[9.0, 1.0], [-9.0, 6.0], [4.0, 50.0]])
    found = template_variables(Impacts(np.array([0, 0, 1]), distance, significance), 2, templates)
    for letter, share in (("b", 0.5), ("c", 0.3), ("q", 0.2)):
        assert found[f"d0{letter}prob2"] == pytest.approx([1 - (1 - share) ** 2, 0], abs=2e-3)
        assert found[f"z0{letter}prob2"] == pytest.approx([share, float(letter == "b")], abs=2e-3)


def test_the_forests_take_every_variable_but_the_counts_that_choose_them():
    assert [len(set(features)) for features in FORESTS.values()] == [17, 25, 19, 29]
    assert set(VARIABLES) ^ set().union(*FORESTS.values()) == {"nvtx", "nvtxall"}
