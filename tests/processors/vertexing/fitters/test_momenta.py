import numpy as np
import pytest
from support.fit_cases import measured, pulls
from support.toy_decays import PION, spray, two_body

from billfish import BillfishError
from billfish_processors.vertexing import fit_vertices

KAON, D0 = 0.493677, 1.86484


def test_refitted_momenta_have_unit_pulls_across_the_azimuth_seam():
    random = np.random.default_rng(1)
    points = random.normal((-3, 0, 0), 0.5, (2000, 3))
    groups = [spray(random, point, (-1, 0, 0.3), 4) for point in points]
    truth = np.array([momentum for group in groups for _, momentum, _ in group])
    tracks, covariance = measured(groups, random)
    assert np.mean(tracks[..., 1] > 0) == pytest.approx(0.5, abs=0.05)
    misses = {}
    for fitter in ("kalman", "simplified_kalman"):
        fit = fit_vertices(tracks, covariance, fitter=fitter, magnetic_field=3.5)
        at_vertex = fit.momenta
        for pull in (
            pulls(fit.position, points, fit.covariance),
            pulls(at_vertex.momentum, truth, at_vertex.covariance),
        ):
            assert pull.mean(axis=0) == pytest.approx([0] * 3, abs=4 / np.sqrt(len(pull)))
            assert pull.std(axis=0) == pytest.approx([1] * 3, abs=0.06)
        misses[fitter] = np.std((at_vertex.momentum - truth)[:, 1])
    assert misses["kalman"] < 0.95 * misses["simplified_kalman"]


@pytest.mark.parametrize("field", [1.5, 3.5, -1.5])
def test_a_charm_meson_has_its_mass_within_the_error(field):
    random, groups = np.random.default_rng(2), []
    for direction in random.normal(size=(800, 3)) * [1, 1, 0.3]:
        direction /= np.linalg.norm(direction)
        kaon, pion = two_body(random, 8 * direction, D0, KAON, PION)
        groups.append([(direction, kaon, -1), (direction, pion, 1)])
    masses = np.tile([KAON, PION], (800, 1))
    arrays = measured(groups, random, field)
    fit = fit_vertices(*arrays, fitter="kalman", magnetic_field=field, masses=masses)
    pull = (fit.mass - D0) / fit.mass_error
    assert (pull.mean(), pull.std()) == pytest.approx((0, 1), abs=0.12)


def test_an_outlier_is_no_part_of_the_mass():
    random = np.random.default_rng(3)
    group = spray(random, (1, 1, 0), (1, 1, 0), 5) + spray(random, (0, 0, 1), (1, 0, 0), 1)
    momenta = np.array([momentum for _, momentum, _ in group[:5]])
    energy = np.hypot(np.linalg.norm(momenta, axis=1), PION).sum()
    fit = fit_vertices(*measured([group]), magnetic_field=3.5)
    assert fit.mass[0] == pytest.approx(np.sqrt(energy**2 - np.sum(momenta.sum(axis=0) ** 2)))


@pytest.mark.parametrize("field", [None, 0.0])
def test_without_a_field_there_is_a_vertex_but_no_mass(field):
    group = spray(np.random.default_rng(4), (1, 2, 3), (1, 1, 0), 3)
    fit = fit_vertices(*measured([group]), magnetic_field=field)
    np.testing.assert_allclose(fit.position, [[1, 2, 3]], atol=1e-4)
    with pytest.raises(BillfishError, match="magnetic_field"):
        _ = fit.mass
