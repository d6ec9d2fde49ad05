"""Whole jobs on LCIO files as the experiments write them."""

import numpy as np
import pytest
import uproot
from support.content import batches_of, write_events
from support.lcio_writer import Col, Event, Obj, charged, dst_event, write_lcio

import billfish as bf

TAGS = ("NumVertices", "BTag", "CTag", "BCharge", "TrueJetFlavour")


def tags(source, output, **options):
    bf.run("flavour-tag", source, output, progress=False, **options)
    jets = uproot.open(output)["jets"].arrays(library="np")
    return {name: jets[name].tolist() for name in TAGS}


def b_and_light_jet(bz, hits, states):
    """Three tracks from a point 2 mm along x, with three from the origin on either side."""
    pairs = []
    for side, flight in ((0, 2), (0, 0), (np.pi, 0)):
        for pt, turn, slope, charge in (
            (6, 0.12, 0.1, 1),
            (5, -0.1, 0.05, -1),
            (4, 0.05, -0.15, 1),
        ):
            phi = side + turn * (1 if flight else -1.5)
            impact = {"d0": -flight * np.sin(phi), "z0": -flight * np.cos(phi) * slope}
            particle, track = charged(pt, phi, slope, charge, bz, hits, **impact)
            far = Obj(**vars(track.states[0]) | {"location": 4, "d0": 0, "reference": (1800, 0, 0)})
            track.states[0].location = states[0] if states == (0,) else 1
            track.states = [far if place == 4 else track.states[0] for place in states]
            pairs.append((particle, track))
    return map(list, zip(*pairs, strict=True))


def truth_of(particles):
    hadron = Obj(pdg=521, status=2, momentum=(15, 0, 0), mass=5.28)
    pions = [Obj(pdg=211, status=1, parents=[hadron]) for _ in particles]
    links = [Obj(source=a, target=b, weight=1000) for a, b in zip(particles, pions, strict=True)]
    return [hadron, *pions], links


def clic_event():
    """Particles point to the refit, and a second truth collection holds untagged copies."""
    particles, tracks = b_and_light_jet(4.0, (6, 6, 0, 0, 3, 3, 0, 0, 3, 3, 0, 0), (1, 4))
    truth, links = truth_of(particles)
    ends = {"FromType": ["ReconstructedParticle"], "ToType": ["MCParticle"]}
    copies = [Obj(**vars(each), tag=0xFFFFFFFF) for each in truth]
    return {
        "MCParticlesSkimmed": Col("MCParticle", truth),
        "MCPhysicsParticles": Col("MCParticle", copies),
        "PandoraPFOs": Col("ReconstructedParticle", particles),
        "TightSelectedPandoraPFOs": Col("ReconstructedParticle", particles[3:], subset=True),
        "RecoMCTruthLink": Col("LCRelation", links, ends, bit31=True),
        "SiTracks": Col("Track", [charged(hits=(12,))[1]], bit31=True),
        "SiTracks_Refitted": Col("Track", tracks, bit31=True),
    }


def sid_event():
    """As lcsim writes: one state at no stated place, no hit counts, no types on relations."""
    particles, tracks = b_and_light_jet(5.0, (0,), (0,))
    truth, links = truth_of(particles)
    return {
        "MCParticle": Col("MCParticle", truth),
        "PandoraPFOCollection": Col("ReconstructedParticle", particles),
        "RecoMCTruthLink": Col("LCRelation", links),
        "Tracks": Col("Track", tracks),
    }


def unfamiliar_event():
    particles, tracks = b_and_light_jet(3.0, (6, 0, 2, 200), (4, 1))
    return {
        "Truth": Col("MCParticle", truth_of(particles)[0]),
        "AllJets": Col("ReconstructedParticle", [Obj(daughters=particles)]),
        "PandoraPFANewPFOs": Col("ReconstructedParticle", particles),
        "Fitted": Col("Track", tracks),
    }


@pytest.mark.parametrize(
    ("make", "version", "field"),
    [(clic_event, (2, 13), 4), (sid_event, (1, 51), 5), (unfamiliar_event, (2, 22), 3)],
)
def test_dsts_are_tagged_without_options(tmp_path, make, version, field):
    source = write_lcio(tmp_path / "dst.slcio", [Event(make()), Event(make())], version=version)
    found = tags(source, tmp_path / "tags.root")
    assert bf.open(source).magnetic_field == field
    assert (found["NumVertices"], found["TrueJetFlavour"]) == ([2, 1] * 2, [5, 1] * 2)
    assert found["BTag"][0] + found["CTag"][0] > 0.8 > 0.2 > found["BTag"][1]


def test_the_same_tags_through_an_event_file_and_back(shared, tmp_path):
    source, six = shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio", {"set": {"Jets.njets": 6}}
    events = write_events(tmp_path / "events.root", batches_of(source))
    again = write_events(tmp_path / "again.slcio", batches_of(events))
    expected = tags(source, tmp_path / "a.root", **six)
    assert tags(again, tmp_path / "b.root", **six) == expected
    bf.run("flavour-tag", source, tmp_path / "tagged.slcio", progress=False, **six)
    (batch,) = batches_of(tmp_path / "tagged.slcio")
    for name in TAGS:
        assert batch["Jets"].extra_info[name].tolist() == np.float32(expected[name]).tolist()
    found = batch["Vertices"].backlink("jet", batch["Jets"]).counts
    assert (found + 1).tolist() == expected["NumVertices"]


def test_stored_results_reach_cuts_and_tables(shared, tmp_path):
    source = shared / "data/lcio/test_miniDST.slcio"
    cut = "extraInfo(lcfiplus_BTag) > 0.5"
    steering = {
        "processors": [
            {"type": "Select", "collection": "Refined2Jets", "selected": "B", "cut": cut}
        ],
        "tables": {
            "b": {"collection": "B"},
            "ip": {"collection": "PrimaryVertex", "columns": ["z"]},
        },
    }
    bf.run(steering, source, tmp_path / "out.root", progress=False)
    stored = [j.extra_info["lcfiplus_BTag"] for e in bf.open(source) for j in e["Refined2Jets"]]
    written = uproot.open(tmp_path / "out.root")
    assert written["b"]["lcfiplus_BTag"].array().tolist() == [tag for tag in stored if tag > 0.5]
    assert written["b"].num_entries > 0
    assert written["ip"].num_entries == 36


@pytest.mark.parametrize("batch_size", [1, 100])
def test_inputs_with_equal_numbers_and_different_collections(tmp_path, batch_size):
    def event(pt, **further):
        particle, track = charged(pt)
        found = dst_event([particle], [track], number=7)
        found.collections |= {name: Col(kind, [Obj(values=[pt])]) for name, kind in further.items()}
        return found

    first = write_lcio(tmp_path / "a.slcio", [event(1, X="LCIntVec"), event(2)], version=(1, 11))
    second = write_lcio(tmp_path / "b.slcio", [event(3), event(4, Y="LCFloatVec")])
    select = {"type": "Select", "collection": "Particles", "selected": "Odd", "cut": "pt % 2 == 1"}
    output = tmp_path / "both.slcio"
    bf.run({"processors": [select]}, [first, second], output, batch_size=batch_size, progress=False)
    assert [
        {
            name: [getattr(o, "px", None) or o.values[0] for o in e[name]]
            for name in ("Odd", "X", "Y")
            if name in e
        }
        for e in bf.open(output)
    ] == [{"Odd": [1], "X": [1]}, {"Odd": []}, {"Odd": [3]}, {"Odd": [], "Y": [4]}]


@pytest.mark.parametrize("lacking", ["Tracks", "covariances"])
def test_a_file_that_cannot_be_vertexed_says_what_still_runs(tmp_path, lacking):
    particles, tracks = zip(*(charged(phi=n, covariance=[0] * 15) for n in range(30)), strict=True)
    event = dst_event(particles, tracks)
    if lacking == "Tracks":
        del event.collections["MarlinTrkTracks"]
    source = write_lcio(tmp_path / "dst.slcio", [event])
    with pytest.raises(bf.BillfishError, match=f"{lacking}.*still runs: JetFinder"):
        tags(source, tmp_path / "tags.root")
    bf.run([{"type": "JetFinder", "njets": 2}], source, tmp_path / "jets.slcio", progress=False)
    assert len(bf.open(tmp_path / "jets.slcio")[0]["Jets"]) == 2
