import numpy as np
import pytest
from support.toy_decays import COVARIANCE, ERRORS, PACKED, helices, perigee, position

from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import approach, closest_point, track_chi2
from billfish_processors.tracks.packing import pack_helices

TRACKS = [
    (0.3, 0.7, 1e-3, -0.2, 0.5),
    (-2.0, np.pi - 1e-9, -5e-3, 1.0, -3.0),
    (0.0, -np.pi, 2e-5, 0.0, 0.0),
]


@pytest.mark.parametrize("parameters", TRACKS)
@pytest.mark.parametrize("arc", [0.0, -3.0, 19.9, 20.1, 99.0, 500.0])
def test_points_of_the_helix_lie_on_it(parameters, arc):
    near = approach(helices([parameters])[0], tuple(position(parameters, arc)))
    assert (near.across, near.above, near.arc) == pytest.approx((0, 0, arc), abs=1e-6)
    phi = parameters[1] - parameters[2] * arc
    assert (near.cos_phi, near.sin_phi) == pytest.approx((np.cos(phi), np.sin(phi)))


@pytest.mark.parametrize("parameters", TRACKS)
@pytest.mark.parametrize("arc", [0.0, 15.0, 300.0])
def test_propagated_errors_match_finite_differences(parameters, arc):
    point = tuple(position(parameters, arc) + [0.02, -0.03, 0.01])

    def offsets(shift):
        return np.array(approach(helices([parameters + shift])[0], point)[:2])

    steps = np.diag(ERRORS)
    jacobian = np.array([(offsets(step) - offsets(-step)) / (2 * step.sum()) for step in steps]).T
    expected = (jacobian @ COVARIANCE @ jacobian.T)[np.tril_indices(2)]
    near = approach(helices([parameters])[0], point)
    np.testing.assert_allclose(near[-3:], expected, rtol=2e-3, atol=1e-3 * expected[0])


def test_the_reference_point_shifts_the_helix():
    reference = np.array([[3.0, -4.0, 5.0]])
    helix = pack_helices(np.array(TRACKS[:1]), PACKED[None], reference, 3.5)[0][0]
    assert track_chi2(helix, tuple(position(TRACKS[0], 7.0) + reference[0])) < 1e-9


@pytest.mark.parametrize("field", [3.5, -1.5])
def test_momentum_and_charge_follow_the_field(field):
    point, momentum = (10.0, -20.0, 5.0), np.array([0.4, -0.9, 2.0])
    helix = helices([perigee(point, momentum, -1, field)], field)[0]
    assert helix["charge"] == -1
    np.testing.assert_allclose(closest_point(helix, point), [point, momentum], atol=1e-8)


def test_two_tracks_cross_where_they_started():
    random = np.random.default_rng(3)
    for _ in range(200):
        direction = random.normal(size=3)
        point = direction * random.uniform(0.1, 100)
        momenta = 2 * direction + random.normal(0, 0.3, (2, 3))
        first, second = helices([perigee(point, p, random.choice([-1, 1])) for p in momenta])
        found, gap = crossing(first, second)
        # The other crossing of the circles wins only where the tracks all but meet there too.
        assert np.allclose(found, point, atol=1e-4) or gap < 0.01 * np.linalg.norm(point) * 2
