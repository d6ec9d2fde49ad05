import numpy as np
import pytest
from scipy import optimize, special, stats
from support.toy_decays import ERRORS, PION, processed, spray, toy_batch

from billfish_processors.flavour.charge import VertexCharge
from billfish_processors.flavour.corrected_mass import least_momentum_across
from billfish_processors.flavour.tag import FlavourTagInputs
from billfish_processors.jets.finder import JetFinder
from billfish_processors.vertexing.ip_fit import IPFit
from billfish_processors.vertexing.zvtop import ZVTOP

AXIS = np.array([0.6, 0.64, 0.48])
GAUSSIAN = (1.0, 0.0, 1.0, 0.0, 1.0)


def described(events, random=None, **parameters):
    """One jet an event, whose collision point is known to be the origin."""
    return processed(
        toy_batch(events, random),
        JetFinder(njets=1),
        IPFit(tracks="Tracks", fitter="none", beam_spot={"size": (1e-4, 1e-4, 1e-4)}),
        ZVTOP(tracks="Tracks"),
        FlavourTagInputs(tracks="Tracks", **parameters),
        VertexCharge(tracks="Tracks"),
    )


def test_joint_probability_is_flat_for_prompt_jets_and_equals_its_definition():
    random = np.random.default_rng(10)
    events = [spray(random, (0, 0, 0), AXIS, 5) for _ in range(1000)]
    resolutions = {"resolution_rphi": GAUSSIAN, "resolution_z": GAUSSIAN}
    batch = described(events, random, joint_probability=resolutions)
    for key in ("JointProbRPhi", "JointProbZ"):
        assert stats.kstest(batch["Jets"].extra_info[key], "uniform").pvalue > 0.001
    each = special.erfc(abs(batch["Tracks"]["d0"]) / ERRORS[0] / np.sqrt(2)).reshape(-1, 5)
    expected = special.gammaincc(5, -np.log(each).sum(axis=1))
    np.testing.assert_allclose(batch["Jets"].extra_info["JointProbRPhi"], expected, atol=1e-3)


def test_inputs_of_a_known_decay():
    random = np.random.default_rng(11)
    decay = spray(random, 2.5 * AXIS, AXIS, 3)
    batch = described([spray(random, (0, 0, 0), AXIS, 4) + decay])
    inputs = batch["Jets"].record(0).extra_info
    momenta = np.array([track[1] for track in decay])
    total = momenta.sum(axis=0)
    mass = np.sqrt(np.sqrt(np.sum(momenta**2, axis=1) + PION**2).sum() ** 2 - total @ total)
    missing = np.linalg.norm(np.cross(total, AXIS))
    assert (inputs["NumVertices"], inputs["NumTracksInVertices"], inputs["NumAttached"]) == (
        2,
        3,
        3,
    )
    assert inputs["DecayLength"] == pytest.approx(2.5, abs=1e-3)
    assert inputs["RawMomentum"] == pytest.approx(np.linalg.norm(total), rel=1e-3)
    assert batch["Vertices"]["mass"][0] == pytest.approx(mass, rel=1e-3)
    assert mass < inputs["PTCorrectedMass"] < np.hypot(mass, missing) + missing
    assert inputs["SecondaryVertexProbability"] > 0.999
    assert inputs["BCharge"] == inputs["CCharge"] == 1
    largest = np.sort(abs(batch["Tracks"]["d0"]))[::-1] / ERRORS[0]
    assert inputs["D0Significance1"] == pytest.approx(largest[0], rel=1e-2)


def test_a_decay_behind_the_jet_has_negative_significances():
    random = np.random.default_rng(12)
    prompt = [(np.zeros(3), 40 * AXIS, 1)]
    batch = described([prompt + spray(random, side * AXIS, AXIS, 1) for side in (2, -2)])
    jets = batch["Jets"].extra_info
    assert jets["D0Significance1"][0] > 3
    assert jets["D0Significance2"][1] < -3
    assert jets["Significance3D1"][0] > 3
    assert jets["Significance3D2"][1] < -3


def test_least_transverse_momentum_equals_a_constrained_minimisation():
    random = np.random.default_rng(13)
    for _ in range(20):
        root = random.normal(size=(3, 3)) * 0.01 + 0.1 * np.outer(AXIS, random.normal(size=3))
        flight, momentum = 2 * AXIS, 20 * AXIS + random.normal(0, 0.7, 3)

        def across(shift, root=root, flight=flight, momentum=momentum):
            line = flight + root @ shift
            return np.sum(np.cross(momentum, line) ** 2) / (line @ line)

        inside = {"type": "ineq", "fun": lambda shift: 4 - shift @ shift}
        best = optimize.minimize(across, np.zeros(3), constraints=inside, tol=1e-12)
        covariance = tuple((root @ root.T)[np.tril_indices(3)])
        found = least_momentum_across(tuple(momentum), tuple(flight), covariance, 2.0)
        assert found == pytest.approx(np.sqrt(best.fun), abs=1e-4)
