import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.fit_cases import FITTERS, fit_with, measured, pulls
from support.toy_decays import PACKED, spray

from billfish_processors.tracks.packing import pack_helices
from billfish_processors.vertexing import FitStatus, fit_vertices, vertex_gun

every_fitter = pytest.mark.parametrize("fitter", FITTERS)


def straight(point, phi, t):
    x, y, z = point
    along, d0 = x * np.cos(phi) + y * np.sin(phi), y * np.cos(phi) - x * np.sin(phi)
    return [d0, phi, 0.0, z - along * t, t]


@every_fitter
def test_degenerate_groups_are_named_failures(fitter):
    one = np.array([0.1, 0.4, 3e-4, -0.2, 0.5])
    line = np.array(straight((1, 2, 3), 0.3, 0.2))
    groups = [[], [one], [one, one], [one, one, one], [line, line + [1, 0, 0, 0, 0]]]
    groups += [
        [one, one + shift] for shift in ([0, 0, 0, 1, 0], [1, 0, 0, 0, 0], [0.01, 0, 0, 0, 0])
    ]
    fit = fit_with(fitter, groups, [[PACKED] * len(group) for group in groups])
    assert fit.status[:2].tolist() == [FitStatus.TOO_FEW_TRACKS] * 2
    assert not fit.ok.any()
    assert np.isnan(fit.position).all()
    assert not fit.weights.any()
    assert set(fit.track_vertex) == {-1}


@every_fitter
def test_one_track_and_a_beam_spot_make_a_vertex(fitter):
    spot = {"size": (0.01, 0.01, 50)}
    fit = fit_with(fitter, [[], [[0, 1, 1e-3, 7, 0.5]]], [[], [PACKED]], beam_spot=spot)
    assert fit.status.tolist() == [FitStatus.TOO_FEW_TRACKS, FitStatus.OK]
    np.testing.assert_allclose(fit.position[1], [0, 0, 7], atol=1e-4)


@every_fitter
@pytest.mark.parametrize(("element", "value"), [(9, -1e-4), (0, np.nan), (1, 1.0), (14, np.inf)])
def test_a_bad_covariance_changes_nothing(fitter, element, value):
    shots = vertex_gun(1, good=11, outliers=0)
    shots.covariance[0, 4, element] = value
    with_bad = fit_with(fitter, shots.tracks, shots.covariance, magnetic_field=4)
    without = fit_with(fitter, *(np.delete(a, 4, axis=1) for a in (shots.tracks, shots.covariance)))
    np.testing.assert_array_equal(with_bad.position, without.position)
    np.testing.assert_array_equal(with_bad.weights, np.insert(without.weights, 4, 0))
    assert np.isnan(with_bad.momenta.momentum).any(axis=1).tolist() == [i == 4 for i in range(11)]
    assert np.isfinite(with_bad.mass_error).all()


@every_fitter
@pytest.mark.parametrize(
    ("radius", "count", "momentum", "field"),
    [
        pytest.param(500, 2, (1.5, 6), 3.5, id="two-far-out"),
        pytest.param(500, 8, (1.5, 6), 3.5, id="many-far-out"),
        pytest.param(500, 3, (1.5, 6), -3.5, id="negative-field"),
        pytest.param(40, 2, (0.02, 0.06), 3.5, id="two-loopers"),
        pytest.param(40, 6, (0.02, 0.06), 3.5, id="many-loopers"),
    ],
)
def test_hard_geometries_give_the_true_point(fitter, radius, count, momentum, field):
    random = np.random.default_rng(2)
    phi = random.uniform(-np.pi, np.pi, 100)
    points = radius * np.column_stack([np.cos(phi), np.sin(phi), random.normal(0, 0.3, 100)])
    groups = [spray(random, point, point, count, 0.2, momentum) for point in points]
    fit = fit_with(fitter, *measured(groups, random, field), magnetic_field=field)
    assert np.mean(fit.ok) > 0.97
    assert abs(pulls(fit.position, points, fit.covariance)[fit.ok]).max() < 6


@every_fitter
@pytest.mark.parametrize("curvature_error", [False, True])
def test_straight_tracks_and_the_azimuth_seam(fitter, curvature_error):
    point = (-30.0, 2.0, 5.0)
    tracks = [straight(point, *angles) for angles in ((np.pi, 0.1), (-np.pi, -0.2), (3.0, 0.3))]
    tracks.append(measured([[(point, np.array([-2, -0.3, 0.1]), 1)]])[0][0, 0])
    covariance = np.tile(PACKED, (4, 1))
    covariance[:3, 5] *= curvature_error
    for count in (2, 4):
        fit = fit_with(fitter, tracks[:count], covariance[:count], magnetic_field=3.5)
        np.testing.assert_allclose(fit.position, [point], atol=1e-4)
        assert np.isnan(fit.momenta.momentum[:2]).all()


def test_jets_never_get_a_straight_track():
    arrays = np.array([straight((1, 2, 3), 0.3, 0.2)]), PACKED[None], np.zeros((1, 3))
    assert not pack_helices(*arrays, 3.5)[1][0]


@every_fitter
def test_random_tracks_give_finite_vertices_or_failures(fitter):
    random = np.random.default_rng(3)
    tracks = random.normal(size=(1200, 5)) * 10 ** random.uniform(-6, 3, (1200, 5))
    offsets = np.unique([0, 1200, *random.integers(0, 1200, 300)])
    fit = fit_with(fitter, tracks, np.tile(PACKED, (1200, 1)), offsets=offsets)
    assert np.isfinite(fit.position[fit.ok]).all()
    assert np.isfinite(fit.probability[fit.ok]).all()
    assert (np.linalg.eigvalsh(fit.covariance[fit.ok]) > 0).all()
    assert np.isnan(fit.position[~fit.ok]).all()
    assert ((fit.weights >= 0) & (fit.weights <= 1)).all()


@every_fitter
@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 2**31), count=st.integers(2, 30), angle=st.floats(-7, 7))
def test_rotating_and_reordering_moves_no_vertex(fitter, seed, count, angle):
    shots = vertex_gun(1, good=count, outliers=count // 3, spread=5, seed=seed)
    tracks, covariance = shots.tracks[0], shots.covariance[0]
    order = np.random.default_rng(seed).permutation(len(tracks))
    before = fit_with(fitter, tracks, covariance)
    after = fit_with(fitter, tracks[order] + [0, angle, 0, 0, 0], covariance[order])
    cos, sin = np.cos(angle), np.sin(angle)
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    assert after.status == before.status
    np.testing.assert_allclose(after.position, before.position @ turn.T, atol=1e-8)
    np.testing.assert_allclose(after.covariance, turn @ before.covariance @ turn.T, atol=1e-8)
    np.testing.assert_allclose(after.weights, before.weights[order], atol=1e-6)


def test_two_tracks_are_fitted_at_the_crossing_where_they_meet():
    # Their dips differ so little that the circles' other crossing all but passes for a vertex.
    point = np.array([300.0, 400.0, 0.0])
    group = [(point, np.array([1.0, 2.0, 0.0]), 1), (point, np.array([1.2, 2.0, 0.01]), -1)]
    np.testing.assert_allclose(fit_vertices(*measured([group])).position, [point], atol=1e-3)
