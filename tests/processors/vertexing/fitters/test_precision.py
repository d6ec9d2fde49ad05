import numpy as np
import pytest
from scipy.optimize import least_squares, minimize
from support.fit_cases import FITTERS, fit_with, measured, pulls
from support.toy_decays import COVARIANCE, perigee, spray

from billfish_processors.vertexing import fit_vertices, vertex_gun


def exact_minimum(tracks, group, beam_spot=None):
    """The vertex and all momenta, their covariance and the χ², as scipy finds them."""
    whiten = np.linalg.inv(np.linalg.cholesky(COVARIANCE))

    def residuals(x):
        momenta = zip(x[3:].reshape(-1, 3), group, strict=True)
        miss = tracks - [perigee(x[:3], p, charge) for p, (_, _, charge) in momenta]
        miss[:, 1] = np.angle(np.exp(1j * miss[:, 1]))
        prior = (x[:3] - beam_spot["position"]) / beam_spot["size"] if beam_spot else []
        return np.append(miss @ whiten.T, prior)

    start = np.concatenate([group[0][0], *(momentum for _, momentum, _ in group)])
    best = least_squares(residuals, start, "3-point", x_scale="jac", xtol=1e-13, ftol=1e-13)
    return best.x, np.linalg.inv(best.jac.T @ best.jac), 2 * best.cost


@pytest.mark.parametrize("point", [(0.02, -0.01, 0.1), (3.0, 2.0, -1.0), (-400.0, 300.0, 150.0)])
@pytest.mark.parametrize("constrained", [False, True])
def test_least_squares_is_the_minimum_of_the_exact_chi2(point, constrained):
    random = np.random.default_rng(1)
    group = spray(random, point, point, 4, 0.3)
    (tracks,), (covariance,) = measured([group], random)
    spot = {"position": np.add(point, 0.004), "size": (0.005, 0.01, 0.2)} if constrained else None
    x, errors, chi2 = exact_minimum(tracks, group, spot)
    sigma = np.sqrt(np.diag(errors))
    correlation = errors / np.outer(sigma, sigma)
    for fitter in ("simplified_kalman", "linear", "kalman"):
        fit = fit_vertices(tracks, covariance, fitter=fitter, beam_spot=spot, magnetic_field=3.5)
        assert abs(pulls(fit.position[0], x[:3], errors[:3, :3])).max() < 0.01
        scaled = fit.covariance[0] / np.outer(sigma[:3], sigma[:3])
        np.testing.assert_allclose(scaled, correlation[:3, :3], atol=0.005)
        assert fit.chi2[0] == pytest.approx(chi2, abs=0.02)
        assert fit.ndf[0] == (8 if constrained else 5)
    for track, own in enumerate(np.arange(3, 15).reshape(4, 3)):
        assert abs((fit.momenta.momentum[track] - x[own]) / sigma[own]).max() < 0.02
        scaled = fit.momenta.covariance[track] / np.outer(sigma[own], sigma[own])
        np.testing.assert_allclose(scaled, correlation[np.ix_(own, own)], atol=0.01)
        scaled = fit.momenta.covariance_with_position[track] / np.outer(sigma[own], sigma[:3])
        np.testing.assert_allclose(scaled, correlation[own, :3], atol=0.01)


@pytest.fixture(scope="module")
def wild():
    return vertex_gun(1000, "wild", seed=3)


def spreads(fitter, shots):
    fit = fit_with(fitter, shots.tracks, shots.covariance)
    assert fit.ok.all()
    pull = pulls(fit.position, shots.position, fit.covariance)
    return np.std(fit.position - shots.position), np.std(pull), fit


def test_wild_outliers_give_the_published_pattern(wild):
    linear, linear_pull, _ = spreads("linear", wild)
    assert linear == pytest.approx(0.095, rel=0.1)
    assert linear_pull == pytest.approx(4.2, rel=0.1)
    for fitter in ("adaptive", "annealed", "multi_vertex"):
        resolution, pull, _ = spreads(fitter, wild)
        assert resolution < linear / 3
        assert pull == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("fitter", ["huber", "tukey", "l1", "lts", "mcd", "pclms"])
def test_robust_fitters_shed_wild_outliers(fitter, wild):
    resolution, pull, fit = spreads(fitter, wild)
    assert resolution < (0.04 if fitter == "pclms" else 0.032)
    assert pull == pytest.approx(1.05, abs=0.2)
    assert np.mean(fit.weights[wild.is_outlier.ravel()] > 0.5) < 0.06
    if kept := {"lts": 24, "mcd": 24, "pclms": 16}.get(fitter):
        assert set(fit.weights.reshape(-1, 30).sum(axis=1)) == {kept}


@pytest.mark.parametrize(
    ("fitter", "loss"),
    [
        ("huber", lambda r: np.where(r < 1.5, r**2, 3 * r - 2.25)),
        ("tukey", lambda r: 25 / 3 * (1 - np.maximum(1 - r**2 / 25, 0) ** 3)),
        ("l1", lambda r: 3 * r),
        ("adaptive", lambda r: -2 * np.logaddexp(-(r**2) / 2, -4.5)),
    ],
)
def test_each_estimator_minimises_its_own_loss(fitter, loss):
    shots = vertex_gun(1, "mild", seed=4)
    d0, phi, _, z0, t = shots.tracks[0].T
    variance = shots.covariance[0]

    def total(point):
        x, y, z = point
        across = y * np.cos(phi) - x * np.sin(phi) - d0
        above = z - z0 - t * (x * np.cos(phi) + y * np.sin(phi))
        return loss(np.sqrt(across**2 / variance[:, 0] + above**2 / variance[:, 9])).sum()

    best = minimize(total, shots.position[0], method="Nelder-Mead", options={"xatol": 1e-6})
    fit = fit_vertices(shots.tracks, shots.covariance, fitter=fitter)
    assert total(fit.position[0]) - best.fun < 0.02


def test_mcd_ranks_by_distance_and_lts_by_chi2():
    random = np.random.default_rng(5)
    (tracks,), (covariance,) = measured([spray(random, (0, 0, 0), (0, 0, 0.1), 9, 1.0)])
    tracks[0, 0], tracks[1, 0] = 0.05, 0.5
    covariance[1] *= 1e4
    for fitter, dropped in (("lts", 0), ("mcd", 1)):
        weights = fit_vertices(tracks, covariance, fitter=fitter).weights
        assert np.flatnonzero(weights == 0).tolist() == [dropped]


@pytest.mark.parametrize("fitter", FITTERS)
def test_a_beam_spot_narrows_every_fitter(fitter):
    shots = vertex_gun(600, good=6, outliers=0, spread=0.02, seed=6)
    fit = fit_with(fitter, shots.tracks, shots.covariance, beam_spot={"size": (0.02, 0.02, 0.02)})
    assert fit.ok.all()
    assert np.std(fit.position - shots.position) < 0.02
    assert np.std(pulls(fit.position, shots.position, fit.covariance)) == pytest.approx(1, abs=0.08)
    np.testing.assert_allclose(fit.ndf, 2 * fit.weights.reshape(-1, 6).sum(axis=1))


def test_the_start_finds_a_bare_majority_far_from_the_origin():
    shots = vertex_gun(500, good=15, outliers=0, spread=20, seed=9)
    strays = vertex_gun(5000, good=1, outliers=0, spread=20, seed=10)
    tracks = np.hstack([shots.tracks, strays.tracks.reshape(500, 10, 5)])
    covariance = np.hstack([shots.covariance, strays.covariance.reshape(500, 10, 15)])
    misses = abs(fit_vertices(tracks, covariance).position - shots.position).max(axis=1)
    assert np.mean(misses < 0.3) > 0.99


def test_kalman_drops_tracks_only_if_asked(wild):
    tracks, covariance = wild.tracks[:200], wild.covariance[:200]
    assert fit_vertices(tracks, covariance, fitter="kalman").weights.all()
    fit = fit_vertices(tracks, covariance, fitter="kalman", min_probability=0.01)
    assert fit.probability.min() >= 0.01
    assert np.std(fit.position - wild.position[:200]) < 0.032


def test_competing_vertices_are_not_drawn_together():
    first, second = (vertex_gun(400, good=12, outliers=0, spread=0, seed=s) for s in (7, 8))
    second.tracks[..., 3] += 0.35
    tracks, covariance = (
        np.concatenate([getattr(first, name), getattr(second, name)], axis=1)
        for name in ("tracks", "covariance")
    )
    starts = np.tile([[0, 0, -0.05], [0, 0, 0.4]], (400, 1, 1))
    fit = fit_vertices(tracks, covariance, fitter="multi_vertex", starts=starts)
    z = fit.position[:, 2].reshape(-1, 2)
    assert np.nanmedian(z, axis=0) == pytest.approx([0, 0.35], abs=0.015)
    assert np.mean(fit.track_vertex % 2 == np.tile(np.arange(24) // 12, 400)) > 0.85
    alone = fit_vertices(tracks, covariance, starts=starts[:, 0])
    assert np.median(alone.position[:, 2]) > 0.08
