import numpy as np
import pytest
from support.toy_decays import PION, processed, spray, toy_batch, two_body

from billfish_processors.vertexing.ip_fit import IPFit
from billfish_processors.vertexing.v0_removal import V0Removal

ELECTRON = 0.000511


def parents(mass, products, field=3.5, flight=(25, 150), sideways=0.0):
    """V0Parent of the two products, and of the prompt tracks, in each of 200 events."""
    random, events = np.random.default_rng(9), []
    for _ in range(200):
        axis = np.array([np.cos(phi := random.uniform(-4, 4)), np.sin(phi), random.normal(0, 0.5)])
        point = axis * random.uniform(*flight) + [0, 0, sideways]
        first, second = two_body(random, axis * random.uniform(2, 6), mass, *products)
        prompt = spray(random, (0, 0, 0), axis, 8, spread=0.5)
        events.append([(point, first, 1), (point, second, -1), *prompt])
    batch = toy_batch(events, random, field)
    processed(batch, IPFit(tracks="Tracks"), V0Removal(tracks="Tracks"))
    found = batch["Tracks"].extra_info["V0Parent"].reshape(200, 10)
    assert batch["V0FreeTracks"].rows.tolist() == np.flatnonzero(found == 0).tolist()
    return found[:, :2], found[:, 2:]


@pytest.mark.parametrize("field", [3.5, 1.5, -1.5])
@pytest.mark.parametrize(
    ("pdg", "mass", "products"),
    [
        (310, 0.497611, (PION, PION)),
        (3122, 1.115683, (0.938272, PION)),
        (22, 0.002, (ELECTRON, ELECTRON)),
    ],
)
def test_v0s_are_found_and_prompt_tracks_stay(pdg, mass, products, field):
    pair, prompt = parents(mass, products, field)
    assert np.mean(pair > 0) > 0.95
    # A Λ now and then has the mass of a K0S too, if its proton is taken for a pion.
    assert np.mean(pair == pdg) > 0.85
    assert np.mean(prompt > 0) < 0.002


def test_a_charm_decay_stays():
    assert not parents(1.865, (0.494, PION), flight=(1, 5))[0].any()


def test_a_pair_of_the_kaon_mass_that_does_not_point_back_stays():
    assert not parents(0.497611, (PION, PION), flight=(2, 4), sideways=1.0)[0].any()
