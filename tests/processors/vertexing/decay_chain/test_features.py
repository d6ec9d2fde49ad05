"""The network's inputs, against the geometry of toy decays."""

import numpy as np
from numpy.testing import assert_allclose
from support.chain_jets import toy_jets
from support.toy_decays import perigee, spray, two_body
from support.toy_jets import AXIS, chain

from billfish_processors.vertexing.decay_chain.features import jet_graphs


def graphs_of(*jets):
    return jet_graphs(toy_jets(jets, [*(40 * AXIS), 40.0]))


def exact(tracks):
    return np.array([perigee(*track) for track in tracks])


def test_a_track_crosses_the_axis_where_it_was_born():
    random = np.random.default_rng(1)
    tracks = spray(random, 1.5 * AXIS, AXIS, 3) + spray(random, -0.5 * AXIS, AXIS, 2)
    rows = graphs_of(exact(tracks)).tracks
    assert_allclose(rows["flight"], [1.5] * 3 + [-0.5] * 2, rtol=0.01)
    assert (rows["miss_significance"] < 0.2).all()
    across = [np.linalg.norm(np.cross(momentum, AXIS)) for _, momentum, _ in tracks]
    assert_allclose(rows["pt_to_axis"], across, rtol=0.02)


def test_prompt_tracks_have_unit_significances():
    random = np.random.default_rng(2)
    rows = graphs_of(*(chain(random) for _ in range(500))).tracks
    for name in ("along", "miss", "rphi", "z"):
        assert_allclose(np.mean(rows[f"{name}_significance"] ** 2), 1, atol=4 * np.sqrt(2 / 2000))


def test_a_d0_is_seen_at_its_mass_and_points_home():
    random, point = np.random.default_rng(3), 2.0 * AXIS
    kaon, pion = two_body(random, 20 * AXIS, 1.86484, 0.493677, 0.13957)
    (pair,) = graphs_of(exact([(point, kaon, -1), (point, pion, 1)])).pairs
    assert_allclose([pair["x"], pair["y"], pair["z"]], point, atol=1e-4)
    for name in ("off_charm", "missing_pt", "flight_angle", "charge", "chi2"):
        assert abs(pair[name]) < 1e-3
    assert_allclose([pair["flight"], pair["energy_share"]], [2.0, 0.5], rtol=1e-3)


def test_a_pair_grows_to_its_whole_decay_and_sets_the_line_of_flight():
    random, point = np.random.default_rng(4), 3.0 * AXIS + [0.2, -0.2, 0.0]
    decay = spray(random, point, AXIS, 3)
    tracks, pairs, _ = graphs_of(exact(decay + spray(random, (0, 0, 0), AXIS, 3)))
    own = pairs[(pairs["first"] < 3) & (pairs["second"] < 3)]
    assert own["grown_tracks"].tolist() == [3, 3, 3]
    assert own["grown_charge"].tolist() == [1, 1, 1]
    momenta = np.array([momentum for _, momentum, _ in decay])
    energy = np.sqrt(np.sum(momenta**2, axis=1) + 0.13957**2).sum()
    assert_allclose(own["grown_mass"], np.sqrt(energy**2 - np.sum(momenta.sum(0) ** 2)), rtol=1e-4)
    assert_allclose(tracks["line_flight_share"], [1, 1, 1, 0, 0, 0], atol=0.01)
