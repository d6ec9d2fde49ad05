import numpy as np
import pytest
from support.fit_cases import FITTERS
from support.toy_decays import processed, spray, toy_batch

import billfish as bf
from billfish_processors.jets.finder import JetFinder
from billfish_processors.vertexing.finder import VertexFinder
from billfish_processors.vertexing.ip_fit import IPFit

AXIS = np.array([0.8, 0.6, 0.0])


class Careless(VertexFinder):
    """Gives tracks 10 to 17, of which the last is the IP's, to one vertex, and 18 to another."""

    def find(self, jets, found):
        for row, (distance, tracks) in enumerate([(2.1, slice(10, 18)), (5.0, slice(18, 19))]):
            found.vertices[row] = (*distance * AXIS, 0, 0, 1, 0.5, (1e-4, 0, 1e-4, 0, 0, 1e-4))
            found.owner[tracks] = row
        found.offsets[1] = 2


def jet_event(random):
    sources = [(0, 10, (0.4, 3)), (2, 7, (2, 6)), (0, 1, (2, 6)), (5, 1, (2, 6))]
    return [t for at, n, p in sources for t in spray(random, at * AXIS, AXIS, n, 0.3, p)]


def found_with(**parameters):
    batch = toy_batch([jet_event(np.random.default_rng(1))])
    steps = JetFinder(njets=1), IPFit(tracks="Tracks"), Careless(tracks="Tracks", **parameters)
    return processed(batch, *steps)["Vertices"], steps[-1].counts


@pytest.mark.parametrize("fitter", FITTERS)
def test_any_fitter_makes_the_final_fit(fitter):
    vertices, link = (found := found_with(fitter=fitter)[0]), found.link("tracks")
    weights = dict(zip(link.rows.tolist(), link.weights, strict=True))
    miss = np.linalg.norm(vertices.stack("x", "y", "z")[0] - 2 * AXIS)
    if fitter in FITTERS[:3]:
        assert miss > 0.02
        assert vertices["ndf"][0] == 13
    else:
        assert miss < 0.015
        assert weights.get(17, 0) < 0.1
    assert 0 < vertices["mass_error"][0] < 0.01 < vertices["mass"][0]
    assert (vertices["x"][1], vertices["mass"][1], weights[18]) == (4.0, 0.5, 1.0)


def test_by_default_the_finders_own_result_stands():
    vertices = found_with()[0]
    assert vertices["x"].tolist() == [2.1 * 0.8, 4.0]
    assert set(vertices.link("tracks").weights) == {1}


def test_a_failed_final_fit_leaves_the_vertex_and_is_counted():
    vertices, counts = found_with(fitter="adaptive", fitter_options={"chi2_cut": 1e-9})
    assert vertices["x"].tolist() == [2.1 * 0.8, 4.0]
    assert counts["vertices left as found, since their final fit failed"] == 1


def test_the_store_has_the_momenta_at_the_vertex():
    vertex = found_with(fitter="tukey")[0].record(0)
    truth = [momentum for _, momentum, _ in jet_event(np.random.default_rng(1))[10:17]]
    np.testing.assert_allclose(np.reshape(vertex.track_momenta, (8, 3))[:7], truth, atol=1e-4)
    assert (np.reshape(vertex.track_covariances, (8, 6))[:, [0, 2, 5]] > 0).all()


@pytest.mark.parametrize("fitter", FITTERS)
def test_any_fitter_finds_the_collision_point(fitter):
    random, point = np.random.default_rng(2), np.array([0.3, -0.2, 2.0])
    event = spray(random, point, (0, 0, 0.1), 12, 1.0, (0.4, 2))
    if fitter not in ("linear", "simplified_kalman"):
        event += spray(random, point + 3 * AXIS, AXIS, 2)
    batch = processed(toy_batch([event, []], random), IPFit(tracks="Tracks", fitter=fitter))
    vertices = batch["PrimaryVertex"]
    np.testing.assert_allclose(vertices.stack("x", "y", "z"), [point, (0, 0, 0)], atol=0.015)
    assert vertices.link("tracks").rows.max() < 12
    assert vertices.link("tracks").weights.min() > 0.5
    assert batch.extra_info["ip_fitted"].tolist() == [1, 0]


def test_a_job_takes_fitters_from_the_command_line_and_stores_their_results(tmp_path, shared):
    settings = ["IPFit.fitter=tukey", "ZVTOP.fitter=adaptive", "ZVTOP.fitter_options.chi2_cut=6"]
    source, output = shared / "rivals/zpole_a.slcio", tmp_path / "events.root"
    bf.run("find-vertices", source, output, max_events=30, set=[*settings, "format=events"])
    vertices = [vertex for event in bf.open(output) for vertex in event["Vertices"]]
    assert len(vertices) > 10
    assert all(len(v.track_momenta) == 3 * len(v.tracks) and v.mass_error > 0 for v in vertices)
    assert any(vertex.ndf % 1 for vertex in vertices)
