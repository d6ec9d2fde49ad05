"""Pulls of the vertex fit, and the mass fit against a general minimiser."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import chdtrc
from support.toy_decays import PION, toy_batch, two_body

import billfish as bf
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.analysis.decays.reconstruct import ReconstructDecay
from billfish_processors.analysis.fitting.processors import MassFit, VertexFit
from billfish_processors.analysis.lists.fill import FillParticleList

EVENTS, FIELD, KAON_SHORT, NEUTRAL_PION = 600, 3.5, 0.497611, 0.1349768


def run(batch, *processors):
    for processor in processors:
        processor.begin()
        processor.process_batch(batch)
    return batch


@pytest.fixture(scope="module")
def chain():
    """D0 → K0S π+ π−, whose K0S flies 40 mm, with the true vertices and K0S momenta."""
    random, events, truth = np.random.default_rng(3), [], []
    for _ in range(EVENTS):
        start, phi = random.normal(0, 0.3, 3), random.uniform(-3, 3)
        kaon = np.array([1.5 * np.cos(phi), 1.5 * np.sin(phi), random.normal()])
        end = start + 40 * kaon / np.linalg.norm(kaon)
        pions = two_body(random, kaon, KAON_SHORT, PION, PION)
        prompt = [np.array([2 * np.cos(phi + turn), 2 * np.sin(phi + turn), 1]) for turn in (1, -1)]
        events.append([*zip([end, end, start, start], [*pions, *prompt], [1, -1] * 2, strict=True)])
        truth.append([start, end, kaon])
    batch = toy_batch(events, random, FIELD)
    tracks, particles = batch["Tracks"], batch["Particles"]
    pt = GEV_PER_TESLA_MM * FIELD / np.abs(tracks["omega"])
    measured = {"px": pt * np.cos(tracks["phi"]), "py": pt * np.sin(tracks["phi"])}
    measured |= {"pz": pt * tracks["tan_lambda"], "charge": particles["charge"]}
    batch["Particles"] = bf.Collection(
        bf.Particle, tracks.offsets, measured, particles.stored_links
    )
    run(
        batch,
        FillParticleList(decayString="pi+:far", cut="index < 2"),
        FillParticleList(decayString="pi+:near", cut="index >= 2"),
        ReconstructDecay(decayString="K_S0:raw -> pi+:far pi-:far"),
        VertexFit(list_name="K_S0:raw", fitted="K_S0:fit"),
        ReconstructDecay(decayString="D0:raw -> K_S0:raw pi+:near pi-:near"),
        VertexFit(list_name="D0:raw", fitted="D0:fit"),
    )
    return batch, *np.transpose(truth, (1, 0, 2))


def pulls(fitted, true):
    errors = np.sqrt(fitted["vertex_covariance"][:, [0, 2, 5]])
    return (fitted["vertex"] - true[fitted.event_index]) / errors


@pytest.mark.parametrize("name", ["K_S0:fit", "D0:fit"])
def test_vertex_errors_match_the_scatter(chain, name):
    batch, starts, ends, _ = chain
    fitted = batch[name]
    assert len(fitted) > 0.99 * EVENTS
    pull = pulls(fitted, ends if name.startswith("K") else starts)
    # Two circles cross twice, and now and then the wrong crossing fits as well.
    pull = pull[np.abs(pull).max(axis=1) < 6]
    assert len(pull) > 0.99 * EVENTS
    assert_allclose(pull.mean(axis=0), 0, atol=4 / np.sqrt(EVENTS))
    assert_allclose(pull.std(axis=0), 1, atol=4 / np.sqrt(2 * EVENTS))
    assert fitted.extra_info["chiProb"].mean() == pytest.approx(0.5, abs=0.1)
    assert (fitted.extra_info["decayModeID"] == 0).all()


def test_a_flight_line_adds_to_its_mothers_fit(chain):
    batch = run(
        chain[0],
        ReconstructDecay(decayString="rho0:raw -> pi+:near pi-:near"),
        VertexFit(list_name="rho0:raw", fitted="rho0:fit"),
    )
    errors = [np.median(batch[n]["vertex_covariance"][:, 5]) for n in ("D0:fit", "rho0:fit")]
    assert errors[0] < 0.97 * errors[1]


def test_momenta_are_turned_to_the_vertex_with_their_errors(chain):
    batch, _, _, kaons = chain
    raw, fitted = batch["K_S0:raw"], batch["K_S0:fit"]
    assert np.median(np.abs(raw["mass"] - KAON_SHORT)) > 5e-3
    assert np.median(np.abs(fitted["mass"] - KAON_SHORT)) < 5e-4
    residual = fitted.stack("px", "py", "pz") - kaons[fitted.event_index]
    pull = residual / np.sqrt(fitted["covariance"][:, [0, 2, 5]])
    assert_allclose(pull.std(axis=0), 1, atol=0.15)


def photon_pair(energies, angle, error=0.04):
    """Photons in the xy plane, whose positions at 1 m are known to 5 mm."""
    photons = []
    for energy, phi in zip(energies, (0.0, angle), strict=True):
        x, y = np.cos(phi), np.sin(phi)
        cluster = bf.Cluster.new(
            energy=energy,
            energy_error=error * energy,
            **{"x": 1000 * x, "y": 1000 * y, "z": 0.0},
            position_covariance=[25.0, 0, 25, 0, 0, 25],
        )
        momentum = {"px": energy * x, "py": energy * y, "pz": 0.0, "energy": energy}
        photons.append(bf.Particle.new(pdg=22, charge=0.0, clusters=[cluster], **momentum))
    return {"Particles": photons, "Clusters": [photon.clusters[0] for photon in photons]}


def fitted_pions(events, fit=MassFit, **parameters):
    processors = [
        FillParticleList(decayString="gamma"),
        ReconstructDecay(decayString="pi0:raw -> gamma gamma"),
        fit(list_name="pi0:raw", fitted="pi0:fit", **parameters),
    ]
    return bf.testing.run(processors, events).batch["pi0:fit"]


def test_the_mass_fit_finds_the_least_chi2():
    measured, errors = np.array([0.5, 0.2, 0.405]), np.array([0.02, 0.008, 0.005 * np.sqrt(2)])
    best = minimize(
        lambda x: np.sum(((x - measured) / errors) ** 2),
        measured,
        constraints={
            "type": "eq",
            "fun": lambda x: np.sqrt(2 * x[0] * x[1] * (1 - np.cos(x[2]))) - NEUTRAL_PION,
        },
        tol=1e-12,
    )
    fitted = fitted_pions([photon_pair(measured[:2], measured[2])])
    assert fitted["mass"][0] == pytest.approx(NEUTRAL_PION, abs=1e-7)
    # The fit moves the energy by 31 MeV, and is linear in the photons' momenta, not their angles.
    assert fitted["energy"][0] == pytest.approx(best.x[0] + best.x[1], abs=1.5e-3)
    assert fitted.extra_info["chiProb"][0] == pytest.approx(chdtrc(1, best.fun), abs=0.02)


@pytest.mark.parametrize(("fit", "error"), [(MassFit, np.nan), (VertexFit, 0.04)])
def test_a_failed_fit_is_dropped_or_kept_unchanged(fit, error):
    events = [photon_pair((0.5, 0.2), 0.4, error)]
    assert len(fitted_pions(events, fit)) == 0
    kept = fitted_pions(events, fit, conf_level=-1)
    assert kept.extra_info["chiProb"].tolist() == [-1]
    assert kept["energy"][0] == pytest.approx(0.7)
