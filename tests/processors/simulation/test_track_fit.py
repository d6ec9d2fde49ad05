"""The simulated track fit against closed forms, a numerical least-squares fit, and the truth."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from support.simulated import detected, gun, ild, saved

KAPPA = 2.99792458e-4
HELIX = ("d0", "phi", "omega", "z0", "tan_lambda")
LOWER = np.tril_indices(5)


def flawless(**changes):
    card = ild() | changes
    card["tracking"].update(hard_scatters=0, wrong_hit_rate=0, unmatched_rate=0, efficiency=1)
    return card


def position(helix, arc):
    d0, phi, omega, z0, slope = helix
    x = -d0 * np.sin(phi) + (np.sin(phi) - np.sin(phi - omega * arc)) / omega
    y = d0 * np.cos(phi) + (np.cos(phi - omega * arc) - np.cos(phi)) / omega
    return np.array([x, y, z0 + arc * slope])


def helix_through(point, phi, omega, slope):
    """Perigee parameters from the centre of the circle."""
    centre = point[:2] + np.array([np.sin(phi), -np.cos(phi)]) / omega
    phi0 = np.arctan2(centre[0] * omega, -centre[1] * omega)
    arc = np.angle(np.exp(1j * (phi0 - phi))) / omega
    d0 = 1 / omega - np.sign(omega) * np.hypot(*centre)
    return np.array([d0, phi0, omega, point[2] - arc * slope, slope])


def meeting(helix, layer):
    if "z" in layer:
        return (layer["z"] - helix[3]) / helix[4]
    return optimize.brentq(
        lambda arc: np.hypot(*position(helix, arc)[:2]) - layer["radius"], 0, 1000, xtol=1e-13
    )


def hits_of(unknowns, layers):
    """Hits in units of their errors, for five parameters followed by two kinks a layer."""
    helix, hits = unknowns[:5], []
    for layer, (sideways, upwards) in zip(layers, unknowns[5:].reshape(-1, 2), strict=True):
        arc = meeting(helix, layer)
        x, y, z = point = position(helix, arc)
        if "resolution" in layer:
            u = layer["nominal_radius"] * np.arctan2(y, x)
            hits += list(np.array([u, np.hypot(x, y) if "z" in layer else z]) / layer["resolution"])
        dip = np.arctan(helix[4])
        phi = helix[1] - helix[2] * arc + sideways / np.cos(dip)
        omega = helix[2] * np.cos(dip) / np.cos(dip + upwards)
        helix = helix_through(point, phi, omega, np.tan(dip + upwards))
    return np.array(hits)


def least_squares_covariance(helix, layers, field):
    momentum = KAPPA * abs(field / helix[2]) * np.hypot(1, helix[4])
    beta = momentum / np.hypot(momentum, 0.13957)
    prior = [0.0] * 5
    for layer in layers:
        arc = meeting(helix, layer)
        point, phi = position(helix, arc), helix[1] - helix[2] * arc
        layer["nominal_radius"] = np.hypot(*point[:2])
        normal = [0, 0, 1] if "z" in layer else [*point[:2] / layer["nominal_radius"], 0]
        direction = np.array([np.cos(phi), np.sin(phi), helix[4]]) / np.hypot(1, helix[4])
        path = layer["material"] / abs(direction @ normal)
        width = 0.0136 / (beta * momentum) * np.sqrt(path) * (1 + 0.038 * np.log(path / beta**2))
        prior += [width**-2] * 2
    start = np.concatenate([helix, np.zeros(2 * len(layers))])
    steps = np.array([1e-3, 1e-5, 1e-8, 1e-3, 1e-5] + [1e-5] * 2 * len(layers))
    jacobian = np.column_stack(
        [hits_of(start + step, layers) - hits_of(start - step, layers) for step in np.diag(steps)]
    ) / (2 * steps)
    return np.linalg.inv(jacobian.T @ jacobian + np.diag(prior))[:5, :5]


@pytest.mark.parametrize(
    ("pdg", "pt", "slope", "vertex"),
    [(13, 0.6, 1.0, (0, 0, 0)), (-13, 0.4, 1.3, (2, -6, 1)), (-13, 20, 1.1, (1, 1, -2))],
)
def test_covariance_matches_a_numerical_fit_with_kinks(tmp_path, pdg, pt, slope, vertex):
    sensor = {"material": 0.004, "resolution": [0.005, 0.02]}
    barrels = [{"radius": r, "half_length": 200, **sensor} for r in (20, 45, 70, 120)]
    discs = [{"z": z, "inner_radius": 130, "outer_radius": 900, **sensor} for z in (300, 400, 550)]
    card = flawless(barrels=barrels, discs=discs, main_tracker=None)
    batch = detected(gun(pdg, 1, pt, slope, 0.7, vertex), card=saved(card, tmp_path))

    helix = helix_through(np.array(vertex, float), 0.7, -np.sign(pdg) * KAPPA * 3.5 / pt, slope)
    expected = least_squares_covariance(helix, [card["beam_pipe"], *barrels, *discs], 3.5)
    scale = np.outer(*[np.sqrt(np.diag(expected))] * 2)[LOWER]
    assert_allclose(batch["Tracks"]["covariance"][0] / scale, expected[LOWER] / scale, atol=1e-3)
    assert (batch["Tracks"]["forward_hits"][0], batch["Tracks"]["ndf"][0]) == (3, 9)


def test_main_tracker_alone_gives_glucksterns_errors(tmp_path):
    rows, length, sigma = 400, 1200, 0.1
    tracker = {"inner_radius": 400, "outer_radius": 400 + length, "half_length": 2000}
    tracker |= {"rows": rows, "material": 0, "resolution": [sigma, 5 * sigma]}
    card = saved(flawless(barrels=[], discs=[], main_tracker=tracker), tmp_path)
    tracks = detected(gun(13, 1, 100, 0), card=card, material_scale=0)["Tracks"]
    errors = np.sqrt(tracks["covariance"][0, [5, 14]])
    expected = [sigma / length**2 * np.sqrt(720 / rows), 5 * sigma / length * np.sqrt(12 / rows)]
    assert_allclose(errors, expected, rtol=1e-3)
    assert (tracks["tracker_hits"][0], tracks["innermost_radius"][0]) == (rows, 400)


def pulls_of(batch, field=3.5):
    true, tracks = batch["GeneratorParticles"], batch["Tracks"]
    omega = KAPPA * field * true["charge"] / true["pt"]
    states = zip(true["vertex"], true["phi"], omega, true["pz"] / true["pt"], strict=True)
    residuals = (
        tracks.stack(*HELIX) - np.array([helix_through(*s) for s in states])[tracks.event_index]
    )
    residuals[:, 1] = np.angle(np.exp(1j * residuals[:, 1]))
    return residuals / np.sqrt(tracks["covariance"][:, [0, 2, 5, 9, 14]])


@pytest.mark.parametrize(
    ("pt", "slope", "field"), [(0.5, 0.4, 3.5), (3, -1.5, -1.5), (40, 0, 4), (1.5, 6, 2)]
)
def test_pulls_and_chi2_are_standard_without_flaws(tmp_path, pt, slope, field):
    card = saved(flawless(), tmp_path)
    batch = detected(gun(13, 4000, pt, slope, vertex=(1, -2, 3)), card=card, field=field)
    pulls, tracks = pulls_of(batch, field), batch["Tracks"]
    assert len(pulls) > 3900
    assert_allclose(pulls.mean(axis=0), 0, atol=4 / np.sqrt(len(pulls)))
    assert_allclose(pulls.std(axis=0), 1, atol=4 / np.sqrt(2 * len(pulls)))
    assert stats.kstest(stats.chi2.sf(tracks["chi2"], tracks["ndf"]), "uniform").pvalue > 1e-3


def test_the_ild_card_has_a_unit_core_and_tails():
    pulls = np.abs(pulls_of(detected(gun(13, 10_000, 1.5))))
    assert_allclose(np.percentile(pulls, 68.27, axis=0), 1, atol=0.08)
    # A Gaussian would put 0.006 of these tracks beyond 5 sigma.
    assert 15 < np.sum(pulls[:, 0] > 5) < 150


@pytest.mark.parametrize("flaw", [{"wrong_hit_rate": 0.1}, {"hard_scatters": 3}])
def test_each_flaw_makes_tails(tmp_path, flaw):
    card = flawless()
    card["tracking"].update(flaw)
    pulls = pulls_of(detected(gun(13, 3000, 1.5), card=saved(card, tmp_path)))
    assert np.sum(np.abs(pulls[:, 0]) > 4) > 10


def test_scales_change_errors_and_scatter_as_they_should(tmp_path):
    card = saved(flawless(), tmp_path)

    def variances(**scales):
        return detected(gun(13, 1, 1.0), card=card, **scales)["Tracks"]["covariance"][0]

    assert_allclose(
        variances(material_scale=0, resolution_scale=2), 4 * variances(material_scale=0), rtol=1e-6
    )
    assert 1.7 < variances(material_scale=2)[0] / variances()[0] < 2.3
    assert_allclose(variances(scattering_scale=2), variances())
    slow = detected(gun(13, 2000, 0.3), card=card, scattering_scale=1.3)
    assert pulls_of(slow)[:, 0].std() == pytest.approx(1.3, abs=0.08)


def test_a_track_has_only_the_hits_beyond_its_birth(tmp_path):
    card = flawless()
    for barrel in card["barrels"]:
        barrel["efficiency"] = 1
    path, errors = saved(card, tmp_path), []
    for radius, hits, first in ((0, 6, 16.3), (25, 4, 37.5), (80, 0, 165), (600, 0, 600)):
        tracks = detected(gun(13, 1, 5, phi=0, vertex=(radius, 0, 0)), card=path)["Tracks"]
        assert (tracks["vertex_hits"][0], tracks["innermost_radius"][0]) == (
            hits,
            pytest.approx(first),
        )
        errors.append(tracks["covariance"][0, 0])
    assert errors == sorted(errors)
