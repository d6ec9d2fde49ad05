"""Every finder through `find_vertices`, on toy decay chains with known vertices."""

import awkward as ak
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support.toy_decays import COVARIANCE, PACKED, perigee, spray
from support.toy_jets import AXIS, IP, chain, found_in, smeared

from billfish import BillfishError
from billfish_processors.vertexing import find_vertices
from billfish_processors.vertexing.find_api import FINDERS
from billfish_processors.vertexing.zvmst import ZVMST

every_finder = pytest.mark.parametrize("finder", FINDERS)
B, D = 2.0 * AXIS, 5.0 * AXIS


def assert_sound(found):
    for values in (found.position, found.chi2, found.ndf, found.probability, found.mass):
        assert np.isfinite(values).all()
    assert (np.linalg.eigvalsh(found.covariance) > 0).all()
    assert set(found.track_vertex) - {-1} == set(range(len(found.position)))


def distances(found, point):
    """Each vertex's χ² from a point."""
    miss = found.position - point
    return np.einsum("vi,vij,vj->v", miss, np.linalg.inv(found.covariance), miss)


@every_finder
def test_a_decay_is_found_with_unit_pulls(finder):
    random, jets = np.random.default_rng(1), 300
    found = found_in([chain(random, (B, 4)) for _ in range(jets)], finder)
    assert_sound(found)
    single = found.offsets[:-1][np.diff(found.offsets) == 1]
    assert len(single) > 0.85 * jets
    errors = np.sqrt(np.diagonal(found.covariance[single], axis1=1, axis2=2))
    pulls = (found.position[single] - B) / errors
    assert_allclose(pulls.mean(axis=0), 0, atol=4 / np.sqrt(len(single)))
    assert_allclose(pulls.std(axis=0), 1, atol=4 / np.sqrt(2 * len(single)))


@every_finder
def test_b_and_d_get_their_own_tracks_nearest_first(finder):
    random, jets = np.random.default_rng(2), 100
    found = found_in([chain(random, (B, 3), (D, 3)) for _ in range(jets)], finder)
    owner = found.track_vertex.reshape(jets, -1)
    rank = np.where(owner < 0, -1, owner - found.offsets[:-1, None])
    assert np.mean(rank == [-1] * 4 + [0] * 3 + [1] * 3) > 0.9


@every_finder
def test_a_decay_is_found_among_a_hundred_tracks(finder):
    found = found_in([chain(np.random.default_rng(14), (B, 5), prompt=95)], finder)
    assert_sound(found)
    best = np.argmin(distances(found, B))
    assert distances(found, B)[best] < 20
    assert np.sum(found.track_vertex[95:] == best) >= 4
    assert np.sum(found.track_vertex[:95] >= 0) <= 3


@every_finder
def test_prompt_jets_seldom_have_a_vertex(finder):
    random = np.random.default_rng(3)
    assert len(found_in([chain(random, prompt=8) for _ in range(200)], finder).position) <= 6


@every_finder
@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), angle=st.floats(-np.pi, np.pi))
def test_rotation_about_z_and_reordering_move_no_vertex(finder, seed, angle):
    random = np.random.default_rng(seed)
    tracks = chain(random, (B, random.integers(1, 4)), (D, random.integers(1, 4)))
    order = random.permutation(len(tracks))
    turned = tracks[order] + [0, angle, 0, 0, 0]
    turned[:, 1] = np.angle(np.exp(1j * turned[:, 1]))
    before, after = (found_in([jet], finder) for jet in (tracks, turned))
    assert_array_equal(after.track_vertex, before.track_vertex[order])
    cos, sin = np.cos(angle), np.sin(angle)
    rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    assert (distances(after, before.position @ rotation.T) < 0.01).all()


@every_finder
@pytest.mark.parametrize("primary", [IP, None])
def test_jets_of_no_or_one_prompt_track_have_no_vertex(finder, primary):
    random = np.random.default_rng(4)
    jets = [np.empty((0, 5)), chain(random, prompt=1), chain(random, (B, 4), prompt=8)]
    found = found_in(jets, finder, primary_vertex=primary)
    assert found.offsets[:3].tolist() == [0, 0, 0]
    assert (distances(found, B) < 20).any()
    assert np.isnan(found.primary_position[:2]).all() == (primary is None)
    assert_sound(found)
    assert found_in([np.empty((0, 5))], finder).offsets.tolist() == [0, 0]


@every_finder
def test_collinear_tracks_give_no_false_point(finder):
    random = np.random.default_rng(5)
    jets = []
    for _ in range(30):
        track = spray(random, B, AXIS, 1)
        jets += [smeared(random, track * 3), np.repeat(smeared(random, track), 3, axis=0)]
    found = found_in(jets, finder)
    assert_sound(found)
    assert (distances(found, B) < 30).all()


@every_finder
def test_loopers_do_no_harm(finder):
    random = np.random.default_rng(6)
    loopers = [
        smeared(random, spray(random, (0, 0, 0), AXIS, 3, 1, (0.005, 0.02))) for _ in range(30)
    ]
    found = found_in([np.vstack([chain(random, (B, 4)), soft]) for soft in loopers], finder)
    assert_sound(found)
    assert np.sum(distances(found, B) < 20) >= 27
    assert np.sum(distances(found, B) > 30) <= 3


@every_finder
def test_straight_and_invalid_tracks_are_left_out_and_flagged(finder):
    tracks = chain(np.random.default_rng(7), (B, 4))
    bad = np.repeat(tracks[-1:], 2, axis=0)
    bad[0, 2], bad[1, 0] = 0.0, np.nan
    found, clean = (found_in([jet], finder) for jet in (np.vstack([bad, tracks]), tracks))
    assert found.track_used.tolist() == [False] * 2 + [True] * 8
    assert found.track_vertex.tolist() == [-1, -1, *clean.track_vertex]
    assert len(found.position) == 1
    assert_array_equal(found.position, clean.position)


@every_finder
def test_a_jet_across_phi_of_pi(finder):
    random, axis = np.random.default_rng(8), np.array([-1.0, 0.0, 0.2])
    tracks = chain(random, (2 * axis, 4), axis=axis)
    tracks[:2, 1] = np.pi, -np.pi
    assert min(tracks[4:, 1]) < -2 < 2 < max(tracks[4:, 1])
    found = found_in([tracks], finder)
    assert len(found.position) == 1
    assert distances(found, 2 * axis) < 20


@every_finder
def test_a_vertex_500_mm_out_is_right_or_absent(finder):
    random = np.random.default_rng(9)
    found = found_in([chain(random, (500 * AXIS, 3)) for _ in range(50)], finder)
    assert_sound(found)
    assert np.sum(distances(found, 500 * AXIS) > 30) <= 1


@every_finder
def test_a_negative_field_gives_the_same_vertices_and_no_field_is_refused(finder):
    random = np.random.default_rng(10)
    tracks = spray(random, (0, 0, 0), AXIS, 4) + spray(random, B, AXIS, 4)
    found = found_in([np.array([perigee(*t, -3.5) for t in tracks])], finder, magnetic_field=-3.5)
    assert_allclose(found.position, [B], atol=1e-3)
    with pytest.raises(BillfishError, match="field of 0 T"):
        found_in([chain(random)], finder, magnetic_field=0)


def test_awkward_records_flat_arrays_and_an_instance_agree():
    random = np.random.default_rng(11)
    jets = [chain(random, (B, 3)), chain(random, (D, 2), prompt=6)]
    flat, common = np.vstack(jets), {"magnetic_field": 3.5, "primary_vertex": IP}
    columns = dict(zip(("d0", "phi", "omega", "z0", "tan_lambda"), flat.T, strict=True))
    records = ak.unflatten(ak.Array(columns | {"covariance": np.tile(PACKED, (15, 1))}), [7, 8])
    by_name = find_vertices(records, finder="ZVMST", value_power=1, **common)
    matrices, instance = np.tile(COVARIANCE, (15, 1, 1)), ZVMST(value_power=1)
    by_instance = find_vertices(flat, matrices, offsets=[0, 7, 15], finder=instance, **common)
    assert_allclose(by_name.position, [B, D], atol=0.3)
    assert_array_equal(by_name.position, by_instance.position)


@every_finder
def test_a_final_fit_and_the_limit_on_tracks(finder):
    tracks = chain(np.random.default_rng(15), (B, 1), (D, 5))
    found = found_in([tracks], finder, fitter="adaptive", max_tracks=9)
    assert_sound(found)
    assert np.flatnonzero(~found.track_used) == np.argmax(abs(tracks[:, 2]))
    assert distances(found, D)[-1] < 20
    assert 0 < found.mass_error[-1] < 0.01


def test_the_primary_is_fitted_from_the_jet_if_not_given():
    random, ip = np.random.default_rng(12), np.array([0.02, -0.01, 0.3])
    tracks = spray(random, ip, AXIS, 8, 0.4) + spray(random, ip + B, AXIS, 3)
    found = found_in([smeared(random, tracks)], "zvres", primary_vertex=None)
    assert_allclose(found.primary_position, [ip], atol=0.03)
    assert (distances(found, ip + B) < 20).tolist() == [True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"finder": "zvress"}, "Did you mean 'zvres'"),
        ({"resolver_cutt": 0.5}, "Did you mean 'resolver_cut'"),
        ({"resolver_cut": 7}, "resolver_cut: .*less than"),
        ({"finder": ZVMST(), "value_power": 1}, "to the finder itself"),
        ({"jet_momenta": [1, 0, 0]}, "jet_momenta: has shape"),
        ({"jet_momenta": [0, 0, 0, 5]}, "needs a direction"),
        ({"primary_vertex": [0, 0, 0]}, "primary_vertex: is a mapping"),
        (
            {"primary_vertex": {"position": [0, 0, 0], "covariance": -np.eye(3)}},
            "positive definite",
        ),
        ({"magnetic_field": None}, "magnetic_field: is needed"),
    ],
)
def test_mistakes_are_named(arguments, message):
    with pytest.raises(BillfishError, match=message):
        found_in([chain(np.random.default_rng(13))], **{"finder": "zvres"} | arguments)
