import numpy as np
import pytest
from support.acts_event import acts_event
from support.fit_cases import measured
from support.toy_decays import PION, processed, spray, toy_batch, two_body

from billfish_processors.jets.finder import JetFinder
from billfish_processors.vertexing import reconstruct_vertices, vertex_gun
from billfish_processors.vertexing.adaptive import AdaptiveVertexFinder, AdaptiveVertexReconstructor
from billfish_processors.vertexing.ip_fit import IPFit

AXIS = np.array([0.8, 0.6, 0.0])


def test_the_pile_up_event_has_the_reference_vertices(shared):
    arguments, reference = acts_event(shared / "data/acts")
    found, wanted = reconstruct_vertices(**arguments), reference["tracks"] >= 5
    misses = abs(found.position[:, None] - reference["position"]) / reference["error"]
    matches = misses.max(axis=2) < 1
    assert wanted.sum() == 22
    assert (matches.sum(axis=0)[wanted] == 1).all()
    assert matches.any(axis=1).all()
    assert matches[0, 0], "the hardest collision comes first"


def test_rotating_and_reordering_the_pile_up_event_moves_no_vertex(shared):
    arguments = acts_event(shared / "data/acts")[0]
    before, order = reconstruct_vertices(**arguments), np.random.default_rng(1).permutation(318)
    arguments["tracks"] = arguments["tracks"][order] + [0, 1, 0, 0, 0]
    arguments["covariance"] = arguments["covariance"][order]
    after = reconstruct_vertices(**arguments)
    np.testing.assert_allclose(after.position[:, 2], before.position[:, 2], atol=1e-6)
    np.testing.assert_array_equal(after.track_vertex, before.track_vertex[order])


@pytest.mark.parametrize("beam_spot", [None, {"size": (0.01, 0.01, 30)}])
def test_collisions_reach_the_store_hardest_first(beam_spot):
    random, heights = np.random.default_rng(2), [4.0, -20.0, 4.5]
    event = [
        track
        for z, count, hardest in zip(heights, (6, 9, 4), (50, 5, 1), strict=True)
        for track in spray(random, (0, 0, z), (1, 0, 0), count, 0.6, (hardest / 2, hardest))
    ]
    finder = AdaptiveVertexReconstructor(tracks="Tracks", beam_spot=beam_spot)
    vertices = processed(toy_batch([event, [], event[:1], event[:6]]), finder)["EventVertices"]
    assert vertices.counts.tolist() == [3, 0, 0, 1]
    np.testing.assert_allclose(vertices["z"], [*heights, 4.0], atol=1e-3)
    assert vertices["ntracks"].tolist() == [6, 9, 4, 6]
    assert vertices["is_primary"].tolist() == [True, False, False, True]
    arrays = reconstruct_vertices(*measured([event]), beam_spot=beam_spot, magnetic_field=3.5)
    np.testing.assert_allclose(arrays.mass_error, vertices["mass_error"][:3])


@pytest.mark.parametrize("beam_spot", [None, {"size": (0.01, 0.01, 50)}])
def test_a_large_vertex_is_neither_split_nor_lost(beam_spot):
    shots = vertex_gun(200, "mild", good=100, outliers=0, spread=0.01)
    found = reconstruct_vertices(shots.tracks, shots.covariance, beam_spot=beam_spot)
    assert np.diff(found.offsets).min() == 1
    assert len(found.position) < 205
    assert np.std(found.position[found.offsets[:-1]] - shots.position) < 0.027


def secondaries(decays, **filters):
    event = spray(np.random.default_rng(3), (0, 0, 0), AXIS, 5) + decays
    primary = IPFit(tracks="Tracks", fitter="none", beam_spot={"size": (0.004, 0.004, 0.004)})
    finder = AdaptiveVertexFinder(tracks="Tracks", filters=filters)
    return processed(toy_batch([event]), JetFinder(njets=1), primary, finder)["Vertices"]


def test_a_cascade_is_found_nearest_first():
    random = np.random.default_rng(4)
    found = secondaries(spray(random, 9 * AXIS, AXIS, 4) + spray(random, 3 * AXIS, AXIS, 3))
    np.testing.assert_allclose(found.stack("x", "y", "z"), [3 * AXIS, 9 * AXIS], atol=1e-3)
    assert found.link("tracks").rows.tolist() == [9, 10, 11, 5, 6, 7, 8]


def kaon(point):
    first, second = two_body(np.random.default_rng(5), 2 * AXIS, 0.4976, PION, PION)
    return [(point, first, 1), (point, second, -1)]


def decay(point, spread=0.15, momentum=(1.5, 6.0)):
    return spray(np.random.default_rng(6), point, AXIS, 3, spread, momentum)


@pytest.mark.parametrize(
    ("decays", "rejecting", "passing"),
    [
        (decay(30 * AXIS), {}, {"max_flight": 40}),
        (decay(2 * AXIS), {"min_flight": 2.1}, {"min_flight": 1.9}),
        (decay(2 * AXIS), {"min_significance": 500}, {}),
        (decay(2 * AXIS, 0.5, (20, 30)), {"max_delta_r": 3}, {"max_delta_r": 3, "max_mass": 99}),
        (decay(np.array([2.0, -0.5, 0.0])), {}, {"max_delta_r": 1.5}),
        (kaon(8 * AXIS), {}, {"kaon_window": 0}),
    ],
)
def test_each_filter_rejects_what_it_names(decays, rejecting, passing):
    assert len(secondaries(decays, **rejecting)) == 0
    assert len(secondaries(decays, **passing)) == 1


def test_a_vertex_of_tracks_that_fit_the_ip_too_is_rejected():
    point = 1.2 * AXIS
    decays = [(point, 1e3 * (AXIS + [0, 0, dip]), 1) for dip in (0.016, -0.016)]
    loose = {"min_significance": 0, "max_mass": 99}
    assert len(secondaries(decays, **loose)) == 0
    assert len(secondaries(decays, max_shared=1, **loose)) == 1
