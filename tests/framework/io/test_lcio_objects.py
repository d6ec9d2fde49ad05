import math

import numpy as np
import pytest
from support.content import batches_of, content
from support.lcio_cases import full_event
from support.lcio_writer import (
    Col,
    Event,
    Obj,
    RunHeader,
    charged,
    dst_event,
    lcio_bytes,
    record,
    write_lcio,
)

import billfish as bf

VERSIONS = [(1, minor) for minor in (3, 8, 11, 51, 52)]
VERSIONS += [(2, minor) for minor in (0, 6, 7, 16, 17, 21, 22, 23)]


@pytest.fixture
def opened(tmp_path):
    return lambda items, **options: bf.open(write_lcio(tmp_path / "in é.slcio", items, **options))


@pytest.fixture(params=VERSIONS, ids=str)
def version(request):
    return request.param


@pytest.fixture
def event(opened, version):
    items = [RunHeader(), Event(), full_event(), full_event()]
    return opened(items, version=version, compress=version[1] % 2 == 0, index=True)[2]


def test_mc_particles(event, version):
    pion, quark, photon = event["MCParticles"]
    assert (quark.pdg, quark.generator_status, quark.energy, quark.time) == (5, 2, 13, 0.5)
    assert quark.daughters == [pion, photon]
    assert pion.parents == [quark]
    assert quark.endpoint == pion.vertex == [0.1, 0.2, 0.3]
    assert np.isnan(pion.endpoint).all()
    assert (quark.endpoint_momentum == [1, 2, 3]) == (version >= (2, 7))
    assert (quark.spin == [0, 0, -1] and quark.colour_flow == [501, 0]) == (version >= (1, 52))


def test_tracks_and_clusters(event, version):
    other, track = event["Tracks"]
    assert (track.d0, track.z0, track.dedx, track.innermost_radius) == (0.25, -0.5, 0.125, 16)
    assert track.covariance == track.states[0].covariance == list(range(1, 16))
    assert (track.vertex_hits, track.forward_hits, track.tracker_hits) == (6, 0, 200)
    assert track.holes == (2 if version >= (2, 22) else 0)
    assert track.segments == [other]
    cluster, inner = event["Clusters"]
    assert (cluster.z, cluster.subdetector_energies, cluster.shape) == (3, [6, 2], [0.5])
    assert cluster.clusters == [inner]
    assert [(each.pdg, each.parameters) for each in inner.particle_ids] == [(22, [7])]


def test_particles_vertices_and_relations(event, version):
    first, second = event["Particles"]
    (jet,), (vertex,) = event["Jets"], event["Vertices"]
    assert (first.px, second.charge, first.covariance) == (2, -1, list(range(10)))
    assert (first.tracks, first.clusters) == (event["Tracks"][1:], event["Clusters"][:1])
    assert dict(first.extra_info) == {"Tag_B": 0.25, "Tag_C": 0.75, "Muon_Score": 0.5}
    assert dict(second.extra_info) == {}
    assert (first.particle_id_used.pdg, second.particle_id_used) == (211, None)
    assert first.start_vertex == (vertex if version >= (1, 8) else None)
    assert jet.daughters == [second, first]
    assert event["Picked"] == [jet, second]
    assert (vertex.particle, vertex.mass, vertex.tracks) == (jet, 1.5, event["Tracks"])
    links = [(link.source, link.target, link.weight) for link in event["TruthLinks"]]
    assert links == [(first, event["MCParticles"][0], 0.5), (second, None, 1)]


def test_vectors_and_parameters(event, version):
    assert [each.values for each in event["Ints"]] == [[1, -2], []]
    assert event["Floats"][0].values == [0.5]
    assert event["Texts"][0].values == ["", "é\udcff", "four"]
    assert [(o.ints, o.floats, o.doubles) for o in event["Fixed"]] == [
        ([1, -2], [0.5], [0.1, 0.2])
    ] * 2
    assert [(o.ints, o.doubles) for o in event["Free"]] == [([3], []), ([], [0.3])]
    given = event.parameters
    assert (given["n"], given["x"], given["who"], event.weight) == ([1, 2], [0.5], ["me"], 0.25)
    assert given.get("fine") == ([0.1] if version >= (2, 17) else None)
    assert given["Jets/YMinus"] == event.batch["Jets"].parameters["YMinus"] == [0.25]
    assert given["event header/time"] == [1_700_000_000_000_000_001]
    assert given["run header/subdetectors"] == ["VXD", "TPC"]


def test_the_oldest_files_have_no_parameters_and_other_layouts(opened):
    collections = {
        k: v for k, v in full_event().collections.items() if k in ("MCParticle", "Clusters", "Ints")
    }
    (event,) = opened([Event(collections)], version=(0, 9))
    assert math.isnan(event["MCParticle"][1].time)
    assert event["Clusters"][0].subdetector_energies == [6, 2]
    assert event["Ints"][0].values == [1, -2]


def test_appended_files_may_mix_versions_runs_and_unknown_records(tmp_path):
    path = tmp_path / "joined.slcio"
    path.write_bytes(
        lcio_bytes([full_event(run=1)], version=(1, 11), index=True)
        + record("Unknown", bytes(8))
        + lcio_bytes(
            [RunHeader(1, {"B": [2.0]}), full_event(run=1), full_event(run=7)], version=(2, 22)
        )
    )
    file = bf.open(path)
    assert [(batch.run, len(batch)) for batch in file.batches()] == [(1, 2), (7, 1)]
    assert [event["Tracks"][1].holes for event in file] == [0, 2, 2]
    assert [event.parameters["run header/B"] for event in file] == [[], [2.0], [2.0]]
    assert content(batches_of(path, 1)) == content(batches_of(path, 9))


def test_a_collection_may_be_absent_empty_a_subset_or_an_owner(opened):
    one, two = Obj(energy=1), Obj(energy=2)
    events = [
        Event({"All": Col("Cluster", [one]), "Some": Col("Cluster", [one, None], subset=True)}),
        Event(),
        Event({"Some": Col("Cluster", [two])}),
        Event({"Some": Col("Cluster", [])}),
    ]
    file = opened(events)
    assert [[cluster.energy for cluster in event["Some"]] for event in file] == [[1], [], [2], []]
    assert ["Some" in event for event in file] == [True, False, True, True]


def test_later_events_may_be_much_fuller_than_the_first(opened):
    full = [Event({"V": Col("LCIntVec", [Obj(values=[n]) for n in range(50)])}) for _ in range(5)]
    (batch,) = opened([Event({"V": Col("LCIntVec", [])})] * 40 + full).batches()
    assert batch["V"]["values"].values.tolist() == list(range(50)) * 5


def test_a_track_is_its_state_at_the_ip(opened):
    states = [Obj(location=2, d0=1, reference=(16, 0, 0)), Obj(location=1, d0=2), Obj(location=4)]
    tracks = [Obj(states=states), Obj(states=states[:1]), Obj(states=[])]
    at_ip, elsewhere, none = opened([dst_event([], tracks)])[0]["Tracks"]
    assert (at_ip.d0, at_ip.reference_point) == (2, [0, 0, 0])
    assert [state.location for state in at_ip.states] == [2, 1, 4]
    assert (elsewhere.d0, elsewhere.reference_point) == (1, [16, 0, 0])
    assert math.isnan(none.d0)
    assert none.vertex_hits == -1


def test_nan_is_read_as_it_is(opened):
    particle, track = charged(d0=math.nan, covariance=[math.inf] * 15, reference=(1, 0, 0))
    (found,) = opened([dst_event([particle], [track])])[0]["Tracks"]
    assert math.isnan(found.d0)
    assert (found.covariance[3], found.reference_point) == (math.inf, [1, 0, 0])


def test_daughters_may_be_in_another_collection(opened):
    parent = Obj(pdg=1)
    child, stranger = Obj(pdg=2, parents=[parent]), Obj(pdg=3, parents=[parent])
    (event,) = opened(
        [Event({"A": Col("MCParticle", [parent, child]), "B": Col("MCParticle", [stranger])})]
    )
    assert [each.pdg for each in event["A"][0].daughters] == [2, 3]


def test_a_relation_need_not_state_its_types_or_weights(opened):
    cluster, vector = Obj(energy=2), Obj(values=[4])
    collections = {
        "C": Col("Cluster", [cluster]),
        "V": Col("LCIntVec", [vector]),
        "R": Col("LCRelation", [Obj(source=cluster, target=vector), Obj(source=vector, target=77)]),
    }
    there, back = opened([Event(collections)])[0]["R"]
    assert (there.source.energy, there.target.values, there.weight) == (2, [4], 1)
    assert (back.source.values, back.target) == ([4], None)


def test_each_event_numbers_its_own_algorithms(opened):
    def event(numbers):
        names = {"PIDAlgorithmTypeID": numbers, "PIDAlgorithmTypeName": ["A", "B"]}
        names |= {"ParameterNames_A": ["x"], "ParameterNames_B": ["x", "unfilled"]}
        ids = [
            Obj(algorithm=0, values=[1]),
            Obj(algorithm=1, values=[2]),
            Obj(algorithm=0, values=[3]),
        ]
        return Event({"Jets": Col("ReconstructedParticle", [Obj(ids=ids)], names)})

    found = [dict(each["Jets"][0].extra_info) for each in opened([event([0, 1]), event([1, 0])])]
    assert found == [{"A_x": 1, "B_x": 2}, {"A_x": 2, "B_x": 1}]


def test_a_parameter_of_several_types_holds_all_its_values(opened):
    file = opened(
        [Event(parameters={"k": ["a", 1], "_weight": [0.0]}), Event(parameters={"k": [2]})]
    )
    assert [(event.parameters["k"], event.weight) for event in file] == [([1, "a"], 1), ([2], 1)]


def test_an_unknown_type_is_left_out_with_one_note(opened, caplog):
    file = opened([Event({"Raw": Col("TrackerPulse", [Obj()]), "C": Col("Cluster", [Obj()])})] * 3)
    assert [len(event["C"]) for event in file] == [1, 1, 1]
    assert list(file.collections) == ["C"]
    assert caplog.text.count("Raw (TrackerPulse)") == 1
