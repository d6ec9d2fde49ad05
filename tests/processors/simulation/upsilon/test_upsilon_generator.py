from collections import Counter

import numpy as np
import pytest
from support.upsilon_events import FOUR, OFF_RESONANCE, Trees, collide, mass_of, with_beams

import billfish as bf
from billfish.variables.frames import to_rest_frame
from billfish_processors.simulation.upsilon.generator import UpsilonGenerator

COUNT = 10_000
TOTAL = [0.45662, 0, 2.99942, 11.006]


@pytest.fixture(scope="module")
def trees():
    return Trees(collide(COUNT, events="BB")["GeneratorParticles"])


def final_sums(truth):
    stable = truth["generator_status"] == 1
    return np.column_stack(
        [np.bincount(truth.event_index[stable], truth[name][stable]) for name in (*FOUR, "charge")]
    )


def assert_share(passed, expected):
    assert np.mean(passed) == pytest.approx(expected, abs=4 * np.sqrt(expected / np.size(passed)))


def test_each_event_conserves_its_own_energy_and_has_no_partons(trees):
    truth = trees.truth
    upsilon = truth.stack(*FOUR, "charge")[truth.offsets[:-1]]
    np.testing.assert_allclose(final_sums(truth), upsilon, atol=1e-8)
    assert set(truth["pdg"][truth.offsets[:-1]]) == {300553}
    stable = set(np.abs(truth["pdg"][truth["generator_status"] == 1]))
    assert stable <= {11, 12, 13, 14, 16, 22, 130, 211, 321, 2112, 2212}
    assert not set(np.abs(truth["pdg"])) & {*range(1, 7), 21, 2101, 2103, 2203}


def test_the_beams_cross_and_spread(trees):
    upsilon = trees.truth.stack(*FOUR)[trees.truth.offsets[:-1]]
    np.testing.assert_allclose(upsilon.mean(axis=0), TOTAL, atol=3e-4)
    spread = 10.58 / 2 * np.hypot(0.00513 / 7.004, 0.002375 / 4.002)
    assert mass_of(upsilon).std() == pytest.approx(spread, rel=0.03)


def test_the_mesons_follow_sin_squared(trees):
    mesons = to_rest_frame(trees.truth.stack(*FOUR)[trees.mesons[:, 0]], TOTAL)[:, :3]
    electron = to_rest_frame([np.sin(0.0415), 0, np.cos(0.0415), 1], TOTAL)[:3]
    cos = mesons @ electron / np.linalg.norm(mesons, axis=1) / np.linalg.norm(electron)
    assert np.mean(cos**2) == pytest.approx(1 / 5, abs=0.009)


def test_neutral_pairs_mix_coherently_and_carry_their_last_flavour(trees):
    truth, codes = trees.truth, trees.truth["pdg"][trees.mesons]
    is_neutral, is_same = np.abs(codes[:, 0]) == 511, codes[:, 0] == codes[:, 1]
    assert_share(is_neutral, 0.486)
    assert not is_same[~is_neutral].any()
    assert_share(is_same[is_neutral], 0.186)
    flight = np.linalg.norm(truth["endpoint"] - truth["vertex"], axis=1)
    life = (flight * truth["mass"] / truth["p"].clip(1e-9))[trees.mesons[is_neutral]]
    assert life.mean() == pytest.approx(0.457, rel=0.04)
    assert is_same[is_neutral][np.abs(life[:, 0] - life[:, 1]) < 0.1].mean() < 0.01
    leptons = [
        trees.pdg[each] * trees.pdg[meson]
        for meson in trees.mesons.ravel()
        for each in trees.daughters(meson)
        if abs(trees.pdg[each]) == 13
    ]
    assert np.mean(np.array(leptons) < 0) > 0.99


def test_daughters_start_where_their_parents_end(trees):
    truth = trees.truth
    parents = truth.link("parents")
    np.testing.assert_allclose(
        truth["vertex"][parents.sources], truth["endpoint"][parents.rows], atol=1e-9
    )


@pytest.mark.parametrize(
    ("meson", "mode", "measured"),
    [
        (511, (-413, -13, 14), 0.049),
        (521, (-423, -11, 12), 0.0553),
        (521, (-421, -211, 211, 211), 0.0055),
        (521, (-423, -211, 111, 211, 211), 0.018),
        (511, (-413, -211, 211, 211), 0.0072),
        (511, (-413, 431), 0.0082),
    ],
)
def test_branching_fractions_are_the_measured_ones(trees, meson, mode, measured):
    rows = [row for row in trees.mesons.ravel() if abs(trees.pdg[row]) == meson]
    assert_share([trees.mode(row) == mode for row in rows], measured)


def test_the_natural_mix_and_its_continuum():
    batch = collide(3000)
    truth = batch["GeneratorParticles"]
    is_pair = truth["pdg"][truth.offsets[:-1]] == 300553
    assert_share(is_pair, 1.11 / 4.80)
    assert batch.file.sample["cross_section"] == pytest.approx(4.80e6, rel=1e-3)
    assert (batch.weight == 1).all()
    np.testing.assert_allclose(final_sums(truth)[~is_pair] - [*TOTAL, 0], 0, atol=1e-4)
    quarks = Counter(truth["pdg"][(truth["generator_status"] == 3) & (truth["pdg"] > 0)].tolist())
    assert set(quarks) == {1, 2, 3, 4, 23}
    kaons = truth["pdg"] == 310
    flight = (truth["endpoint"] - truth["vertex"])[kaons]
    np.testing.assert_allclose(np.cross(flight, truth.stack(*FOUR[:3])[kaons]), 0, atol=1e-6)


def test_weights_undo_a_chosen_share_of_continuum():
    batch = collide(2000, continuum_share=0.1)
    truth = batch["GeneratorParticles"]
    is_pair = truth["pdg"][truth.offsets[:-1]] == 300553
    assert_share(~is_pair, 0.1)
    np.testing.assert_allclose(batch.weight, np.where(is_pair, 1.11 / 0.9, 3.69 / 0.1) / 4.8, 1e-3)


def test_off_resonance_there_is_only_continuum(tmp_path):
    keys = with_beams(OFF_RESONANCE, tmp_path)
    batch = collide(200, steering=keys)
    assert 300553 not in batch["GeneratorParticles"]["pdg"]
    assert batch.file.sample["energy"] == pytest.approx(10.519, abs=1e-3)
    assert batch.extra_info["true_ip_z"].mean() == pytest.approx(2, abs=0.1)
    with pytest.raises(bf.BillfishError, match="10.5189 GeV, too little for two B"):
        collide(1, steering=keys, events="BB")


def test_settings_come_after_the_mended_table():
    settings = ["521:onMode = off", "521:onIfMatch = 421 211"]
    trees = Trees(collide(50, events="charged", settings=settings)["GeneratorParticles"])
    assert {trees.mode(row) for row in trees.mesons.ravel()} == {(-421, 211)}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"events": "BB", "continuum_share": 0.5}, "applies only to events: all"),
        ({"events": "continuum", "enrichment": 0.5}, "the continuum has none"),
    ],
)
def test_choices_that_contradict_each_other_are_refused(parameters, message):
    with pytest.raises(bf.BillfishError, match=message):
        UpsilonGenerator(**parameters)
