"""The cheater and the assignment counts, on one event whose truth is written out."""

import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose
from support.toy_decays import processed, spray, toy_batch
from support.toy_jets import AXIS, chain, found_in

import billfish as bf
from billfish_processors.diagnostics.assignment import (
    COUNTS,
    TrackAssignment,
    confusion,
    efficiency_and_purity,
)
from billfish_processors.flavour.charge import ChargeDipole
from billfish_processors.vertexing.cheater import VertexCheater
from billfish_processors.vertexing.ip_fit import BeamSpot, IPFit

IP, B, D, KAON, DALITZ = (length * AXIS for length in (0.0, 0.02, 3.0, 20.0, 0.002))
#: (pdg, production point, parent): a B* → B → D* → D → K0S, and a prompt π⁰.
HADRONS = [(513, IP, -1), (511, IP, 0), (413, B, 1), (421, B, 2), (310, D, 3), (111, IP, -1)]
#: (point, parent) of each track. The D*'s slow pion starts at the B vertex.
PRONGS = [
    (IP, -1),
    (IP, 0),
    (DALITZ, 5),
    (DALITZ, 5),
    (B, 1),
    (B, 2),
    *[(D, 3)] * 3,
    *[(KAON, 4)] * 2,
]


def cheated(**parameters):
    random = np.random.default_rng(1)
    points = [*(point for point, _ in PRONGS), D]
    batch = toy_batch([[spray(random, point, AXIS, 1)[0] for point in points]])
    particles, size = batch["Particles"], len(PRONGS)
    pdg, vertex, parent = map(
        np.array, zip(*HADRONS, *((211, *prong) for prong in PRONGS), strict=True)
    )
    parents = lambda: bf.Link(truth, parent[parent >= 0], np.r_[0, np.cumsum(parent >= 0)])  # noqa: E731
    truth = bf.Collection(
        bf.MCParticle, [0, len(pdg)], {"pdg": pdg, "vertex": vertex}, {"parents": parents}
    )
    # The last track has no true particle.
    ends = {
        "source": bf.Link(particles, np.arange(size)),
        "target": bf.Link(truth, len(HADRONS) + np.arange(size)),
    }
    batch["TruthLinks"] = bf.Collection(bf.Relation, [0, size], {"weight": np.ones(size)}, ends)
    daughters = {"daughters": bf.Link(particles, np.arange(size + 1), [0, size + 1])}
    batch["Jets"] = bf.Collection(bf.Particle, [0, 1], links=daughters)
    return processed(
        batch,
        IPFit(tracks="Tracks", fitter="none", beam_spot=BeamSpot(size=(0.003, 0.003, 0.003))),
        VertexCheater(tracks="Tracks", **parameters),
        TrackAssignment(tracks="Tracks"),
    )


@pytest.mark.parametrize(
    ("parameters", "points", "members"),
    [
        ({}, [B, D], [4, 5, 6, 7, 8]),
        ({"other_vertices": True}, [B, D, KAON], [4, 5, 6, 7, 8, 9, 10]),
        ({"min_significance": 3}, [D], [6, 7, 8]),
    ],
)
def test_tracks_are_grouped_by_the_particle_that_flew(parameters, points, members):
    vertices = cheated(**parameters)["Vertices"]
    assert_allclose(vertices.stack("x", "y", "z"), points, atol=1e-3)
    assert vertices.link("tracks").rows.tolist() == members


def test_assignment_counts_tracks_by_origin_and_place():
    jets = cheated(min_significance=3, other_vertices=True)["Jets"].extra_info
    tracks = confusion({name: jets[name] for name in COUNTS}, np.array([True]))
    assert tracks.tolist() == [[4, 0, 0], [2, 0, 0], [0, 3, 0], [1, 0, 2]]
    assert efficiency_and_purity(tracks) == (3 / 5, 3 / 5)


def test_the_array_api_has_no_truth_to_cheat_with():
    with pytest.raises(bf.BillfishError, match="needs events with truth"):
        found_in([chain(np.random.default_rng(1))], VertexCheater())


@pytest.mark.parametrize("finder", ["cheater", "zvmst", "zvkin"])
def test_each_finder_feeds_the_tag_and_the_charges_on_an_lcio_file(finder, shared, tmp_path):
    steering = bf.Steering().include(f"find-vertices-{finder}").add("FlavourTagInputs")
    steering.add("VertexCharge").add(ChargeDipole).add(TrackAssignment)
    bf.run(steering, shared / "rivals/zpole_a.slcio", tmp_path / "out.root", max_events=200)
    with uproot.open(tmp_path / "out.root") as file:
        jets, vertices = (file[name].arrays(library="np") for name in ("jets", "vertices"))
    assert all(np.isfinite(column).all() for column in (*jets.values(), *vertices.values()))
    efficiency, purity = efficiency_and_purity(confusion(jets, jets["TrueJetFlavour"] == 5))
    assert efficiency > 0.7
    assert purity == 1 if finder == "cheater" else purity > 0.95
