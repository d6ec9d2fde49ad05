"""Helices and ellipses against closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.drawn import COVARIANCE, track_through

import billfish as bf
from billfish.display import geometry


@pytest.mark.parametrize("omega", [0.0, 1e-13, 2e-3, -0.05])
def test_a_helix_passes_through_its_perigee(omega):
    track = bf.Track.new(
        d0=2.0, phi=math.pi / 2, omega=omega, z0=-3.0, tan_lambda=0.5, reference_point=[10, 20, 30]
    )
    path = geometry.path_from(track, np.array(track.reference_point, float))
    assert_allclose(geometry.helix_points(track, np.zeros(1))[0], [8, 20, 27], atol=1e-12)
    assert_allclose(path[0], [8, 20, 27], atol=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_positive_curvature_turns_clockwise_for_half_a_turn(sign):
    track = track_through((0, 0, 0), 0.0, sign / 100, tan_lambda=2.0)
    path = geometry.path_from(track, np.zeros(3))
    assert_allclose(np.hypot(path[:, 0], path[:, 1] + sign * 100), 100)
    assert_allclose(path[-1], [0, -sign * 200, 2 * math.pi * 100], atol=1e-9)


def test_no_curvature_is_a_straight_line():
    path = geometry.path_from(track_through((1, 2, 3), math.pi, 0.0, -1.0), np.array([1.0, 2, 3]))
    assert_allclose(path[[0, -1]], [[1, 2, 3], [-2999, 2, -2997]], atol=1e-9)
    assert_allclose(path[:, 1], 2, atol=1e-9)


def test_a_path_starts_at_its_vertex_and_heads_the_right_way():
    rng = np.random.default_rng(3)
    for _ in range(200):
        point = rng.normal(size=3) * rng.choice([0.1, 5, 500])
        azimuth, slope = rng.uniform(-np.pi, np.pi), rng.normal()
        omega = rng.choice([0, 1e-5, -1e-3, 0.02])
        track = track_through(point, azimuth, omega, slope, rng.normal(size=3) * 50)
        path = geometry.path_from(track, point)
        assert_allclose(path[0], point, atol=1e-7)
        step = path[1] - path[0]
        heading = [math.cos(azimuth), math.sin(azimuth), slope]
        assert_allclose(step / math.hypot(*step[:2]), heading, atol=1e-4)


def test_a_track_that_misses_a_point_is_not_moved_onto_it():
    path = geometry.path_from(track_through((5, 1, 0), 0.0, 0.0), np.array([5.0, 0, 0]))
    assert_allclose(path[0], [5, 1, 0])


@pytest.mark.parametrize("plane", [[0, 1], [2, 1], [2, 0]])
def test_ellipse_axes_are_the_roots_of_the_eigenvalues(plane):
    xx, xy, yy, xz, yz, zz = COVARIANCE
    a, b, c = {(0, 1): (xx, xy, yy), (2, 1): (zz, yz, yy), (2, 0): (zz, xz, xx)}[tuple(plane)]
    ellipse = geometry.error_ellipse(geometry.covariance_matrix(COVARIANCE), plane)
    mean, spread = (a + c) / 2, math.hypot((a - c) / 2, b)
    assert_allclose([ellipse.major**2, ellipse.minor**2], [mean + spread, mean - spread])
    assert math.sin(ellipse.angle - math.atan2(2 * b, a - c) / 2) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "triangle",
    [[0.0] * 6, [math.nan] * 6, [1, 0, -1, 0, 0, 1], [1, 0.9, 1, 0.9, -0.9, 1], [math.inf] * 6],
)
def test_a_covariance_that_is_not_positive_definite_gives_no_matrix(triangle):
    assert geometry.covariance_matrix(triangle) is None
