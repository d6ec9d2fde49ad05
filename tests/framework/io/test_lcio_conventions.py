import math

import pytest
from support.lcio_writer import Col, Event, Obj, charged, dst_event, write_lcio

import billfish as bf


@pytest.fixture
def path(tmp_path):
    return tmp_path / "in.slcio"


def pions(bz=3.5, count=6, **options):
    made = [charged(1 + n, n, charge=(-1) ** n, bz=bz, **options) for n in range(count)]
    return dst_event(*zip(*made, strict=True))


@pytest.mark.parametrize("bz", [3.5, 1.5, -1.5])
def test_the_field_is_found_past_empty_events_and_bad_tracks(path, bz):
    event = pions(bz, count=9)
    first, second, third = event.collections["MarlinTrkTracks"].objects[:3]
    first.states[0].omega, second.states[0].omega, third.states[0].omega = math.nan, 0, 1
    assert bf.open(write_lcio(path, [dst_event()] * 800 + [event])).magnetic_field == bz


@pytest.mark.parametrize("given", [2.0, -3.5, 0.0, math.nan])
def test_a_field_that_the_tracks_contradict_is_refused(path, given):
    with pytest.raises(bf.BillfishError, match=r"in.slcio.*3\.5 T"):
        bf.open(write_lcio(path, [pions()]), magnetic_field=given)


def test_a_field_that_fits_is_taken_as_given(path):
    assert bf.open(write_lcio(path, [pions()]), magnetic_field=3.49).magnetic_field == 3.49


def test_an_unknown_field_is_an_error_only_when_asked_for(path):
    file = bf.open(write_lcio(path, [dst_event([Obj(pdg=22)])]))
    assert file[0]["Particles"][0].pdg == 22
    with pytest.raises(bf.BillfishError, match="magnetic_field"):
        file.magnetic_field  # noqa: B018
    assert bf.open(path, magnetic_field=2).magnetic_field == 2


@pytest.mark.parametrize(
    "hits",
    [
        (5, 3, 2, 100),
        (5, 3, 2, 100, 0, 0),
        (5, 3, 2, 100, 0, 0, 5, 3, 2, 104, 0, 1),
        (5, 3, 2, 100, 0, 0, 0, 0, 0, 0, 0, 0),
        (5, 6, 2, 2, 3, 3, 100, 104, 1, 1, 0, 0),
        (5, 0, 2, 0, 3, 0, 100, 0, 1, 0, 0, 0),
        (5, 5, 2, 2, 3, 3, 100, 100, *[0] * 32),
    ],
)
def test_hit_counts_in_either_order(path, hits):
    track = bf.open(write_lcio(path, [dst_event(), pions(hits=hits)]))[1]["Tracks"][0]
    assert (track.vertex_hits, track.forward_hits, track.tracker_hits) == (5, 3, 100)


def hits_read(path, listed):
    tracks = [charged(hits=hits)[1] for hits in listed]
    (event,) = bf.open(write_lcio(path, [dst_event([], tracks)]))
    return [(each.vertex_hits, each.forward_hits, each.tracker_hits) for each in event["Tracks"]]


def test_an_all_silicon_detector_has_vertex_hits_in_barrel_and_endcap(path):
    in_fit = [(6, 0, 3, 0, 3, 0), (5, 0, 3, 0, 1, 4), (2, 4, 0, 5, 0, 2), (0, 0, 2, 0, 3, 0)]
    listed = [[n for n in hits for _ in ("in the fit", "in all")] + [0] * 28 for hits in in_fit]
    assert hits_read(path, listed) == [(6, -1, -1), (5, -1, -1), (6, -1, -1), (0, -1, -1)]


@pytest.mark.parametrize(
    "hits",
    [
        [0] * 50,
        [5, 5],
        [0, 0, 0, 200],
        [4, 5, 112],
        [6, 0, 2, 0, 0, 0, 6, 0, 2, 0, 0, 0],
        [6, 6, 4, 4, 0, 0, 0, 0, 2, 2, 0, 0],
    ],
)
def test_hit_counts_in_no_known_order_are_unknown(path, hits):
    assert hits_read(path, [hits] * 3) == [(-1, -1, -1)] * 3


def test_a_track_without_any_hit_has_unknown_ones(path):
    assert hits_read(path, [(6, 0, 2, 200), (0, 0, 0, 0)]) == [(6, 0, 200), (-1, -1, -1)]


@pytest.mark.parametrize("version", [(1, 11), (2, 17)])
def test_a_reference_point_that_repeats_the_closest_approach_is_the_origin(path, version):
    closest = (-0.5 * math.sin(1), 0.5 * math.cos(1), 2)
    tracks = [charged(phi=1, d0=0.5, z0=2, reference=at)[1] for at in (closest, (0, 0, 2))]
    (event,) = bf.open(write_lcio(path, [dst_event([], tracks)], version=version))
    assert [track.reference_point for track in event["Tracks"]] == [[0, 0, 0], [0, 0, 2]]


def test_standard_names_are_found_from_the_content(path):
    (particle, track), refit, true = charged(), charged()[1], Obj(pdg=211)
    collections = {
        "A_jets": Col("ReconstructedParticle", [Obj(daughters=[particle])]),
        "Flow": Col("ReconstructedParticle", [particle]),
        "MarlinTrkTracks": Col("Track", [refit]),
        "Own": Col("Track", [track]),
        "Gen": Col("MCParticle", [Obj()]),
        "Sim": Col("MCParticle", [true]),
        "Back": Col("LCRelation", [Obj(source=true, target=particle)]),
        "Forth": Col("LCRelation", [Obj(source=particle, target=true)]),
    }
    empty = Event({name: Col(each.type, []) for name, each in collections.items()})
    aliases = bf.open(write_lcio(path, [empty] * 900 + [Event(collections)])).aliases
    assert aliases == {
        "Particles": "Flow",
        "Tracks": "Own",
        "MCParticles": "Sim",
        "TruthLinks": "Forth",
    }


def test_tracks_that_the_particles_do_not_point_into_are_not_theirs(path):
    event = dst_event([Obj(charge=1, tracks=[4242])], [charged()[1]])
    assert bf.open(write_lcio(path, [event])).aliases == {"Particles": "PandoraPFOs"}


def test_packed_truth_weights_become_shares(path):
    pion, photon, true = Obj(charge=1), Obj(), Obj()
    links = [Obj(source=each, target=true, weight=250 * 10_000 + 900) for each in (pion, photon)]
    event = dst_event([pion, photon])
    ends = {"FromType": ["ReconstructedParticle"], "ToType": ["MCParticle"]}
    event.collections["MC"] = Col("MCParticle", [true])
    event.collections["Links"] = Col("LCRelation", links, ends, bit31=True)
    found = bf.open(write_lcio(path, [event]))[0]["TruthLinks"]
    assert [(each.weight, each.track_share, each.cluster_share) for each in found] == [
        (0.9, 0.9, 0.25),
        (0.25, 0.9, 0.25),
    ]


def test_the_sample_comes_from_the_event_parameters(path):
    given = {
        "crossSection": [64.0],
        "processName": ["zh"],
        "Pol0": [-1.0],
        "Pol1": [0.5],
        "Energy": [math.nan],
    }
    sample = bf.open(write_lcio(path, [Event(parameters=given)])).sample
    assert sample == {"cross_section": 64, "process": "zh", "polarisation": [-1, 0.5]}
