"""The CMS-like card, misalignment and proton beams."""

import numpy as np
import pytest
from support.simulated import detected, generated, gun, started_generator

import billfish as bf
from billfish.report.statistics import half_width
from billfish_processors.simulation.generator import EventGenerator


def muons(count=3000, pt=100.0, phi=None, **detector):
    return detected(gun(13, count, pt, phi=phi), card="cms", **detector)["Tracks"]


def pulls(tracks):
    return tracks["d0"] / np.sqrt(tracks["covariance"][:, 0])


def test_a_central_muon_crosses_three_pixel_layers_and_ten_of_strips():
    tracks = muons()
    assert np.median(tracks["vertex_hits"]) == 3
    assert np.median(tracks["ndf"]) == 2 * 13 - 5
    assert half_width(pulls(tracks)) == pytest.approx(1, abs=0.07)
    assert 0.006 < half_width(tracks["d0"]) < 0.012
    assert 0.06 < half_width(muons(pt=1.0)["d0"]) < 0.12


def test_misalignment_adds_to_the_hit_errors_unknown_to_the_fit():
    aligned, shifted = muons(), muons(misalignment=0.02)
    errors = [np.median(tracks["covariance"][:, 0]) for tracks in (aligned, shifted)]
    assert errors[1] == pytest.approx(errors[0], rel=0.01)
    # The pixels decide d0, and their errors grow from 10 µm to √(10² + 20²).
    assert half_width(pulls(shifted)) == pytest.approx(np.sqrt(5), rel=0.3)


def test_tracks_through_the_same_modules_share_a_bias_that_the_seed_fixes():
    aligned = muons(300, phi=0.15)["d0"]
    first, again, *others = (
        muons(300, phi=0.15, misalignment=0.01, misalignment_seed=seed)["d0"] - aligned
        for seed in (1, 1, 2, 3, 4, 5)
    )
    np.testing.assert_array_equal(first, again)
    assert half_width(first) < 0.1 * abs(np.median(first))
    assert 0.003 < np.std(np.median(others, axis=1)) < 0.02


def test_the_seed_changes_nothing_without_misalignment():
    np.testing.assert_array_equal(muons(50)["d0"], muons(50, misalignment_seed=7)["d0"])


def test_protons_make_top_pairs_that_depend_on_their_numbers_alone():
    generator = started_generator(reaction="ttbar", beams="pp", energy=14000)
    first = generated(generator, range(5))
    generated(generator, [100])
    truth = generated(generator, range(5))["GeneratorParticles"]
    np.testing.assert_array_equal(truth["px"], first["GeneratorParticles"]["px"])
    assert truth["pdg"][truth["generator_status"] == 4].tolist() == [2212] * 10
    assert np.sum(abs(truth["pdg"]) == 6) == 10
    assert truth["energy"][truth["generator_status"] == 1].sum() == pytest.approx(5 * 14000)


def test_protons_are_refused_for_other_reactions():
    with pytest.raises(bf.BillfishError, match="proton beams take only the reaction ttbar"):
        EventGenerator(beams="pp")
