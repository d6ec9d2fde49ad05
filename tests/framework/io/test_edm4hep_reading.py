import contextlib
import logging

import awkward as ak
import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose
from support import edm4hep_files as files
from support.content import batches_of, content
from support.jobs import table

import billfish as bf
from billfish.io.description import describe
from billfish.io.edm4hep.metadata import hashed_id


@pytest.mark.parametrize("year", [2021, 2023, 2025])
def test_each_version_gives_the_same_events(tmp_path, year):
    file = bf.open(files.write(tmp_path / "f.root", files.branches(year)))
    assert (file.format, file.magnetic_field) == ("EDM4hep", files.FIELD)
    assert file.aliases == {
        "Particles": "ReconstructedParticles",
        "Tracks": "EFlowTrack",
        "MCParticles": "Particle",
        "TruthLinks": "MCRecoAssociations",
    }
    events = [event for batch in file.batches(3) for event in batch.events()]
    tracks = [t for event in events for particle in event["Particles"] for t in particle.tracks]
    assert [track.d0 for track in tracks] == files.d0().tolist()
    assert [track.extra_info["L"] for track in tracks] == (10 * files.d0()).tolist()
    stored = files.covariances(15 if year == 2021 else 21)
    assert [track.covariance for track in tracks] == stored[:, :15].tolist()
    for event in events:
        assert [photon.pdg for photon in event["Photon"]] == [22]
        links = [(each.source, each.target, each.weight) for each in event["TruthLinks"]]
        pairs = zip(event["Particles"], event["MCParticles"][2:], strict=True)
        assert links == [(*pair, 1.0) for pair in pairs]


def test_without_metadata_a_refit_does_not_displace_the_usual_tracks(tmp_path):
    branches = files.branches(2021)
    refits = {n.replace("EFlowTrack", "Again"): v for n, v in branches.items() if "EFlow" in n}
    file = bf.open(files.write(tmp_path / "f.root", refits | branches))
    assert file.aliases["Tracks"] == "EFlowTrack"


def test_the_earliest_variances_are_put_on_the_diagonal(tmp_path):
    stored = np.zeros((files.COUNTS.sum(), 15))
    stored[:, [0, 5, 9, 12, 14]] = 1, 2, 3, 4, 5
    found = files.branches(2021) | {"EFlowTrack_1.covMatrix": ak.unflatten(stored, files.COUNTS)}
    track = bf.open(files.write(tmp_path / "f.root", found))[0]["Tracks"][0]
    assert track.covariance == np.diag([1, 2, 3, 4, 5])[np.tril_indices(5)].tolist()


def test_an_unknown_type_gets_one_note(tmp_path, caplog):
    found = {name.replace("Gadgets", "Widgets"): v for name, v in files.branches(2025).items()}
    path = files.write(tmp_path / "f.root", found)
    with caplog.at_level(logging.INFO, "billfish"):
        assert "Widgets" not in {*bf.open(path).collections, *bf.open(path).collections}
    assert caplog.text.count("Widgets") == 1


@pytest.mark.parametrize(
    ("branch", "value", "message"),
    [
        ("_ReconstructedParticles_tracks.index", 4, "points past the end of EFlowTrack"),
        ("ReconstructedParticles.tracks_end", 2**31, "tracks, which reaches past"),
        ("EFlowTrack.trackStates_begin", 9, "trackStates, which reaches past"),
    ],
)
def test_an_index_out_of_range_names_its_event(tmp_path, branch, value, message):
    found = files.branches(2025)
    values = ak.flatten(found[branch]).to_numpy().copy()
    values[-1] = value
    path = files.write(
        tmp_path / "f.root", found | {branch: ak.unflatten(values, ak.num(found[branch]))}
    )
    with pytest.raises(
        bf.BillfishError, match=f"at entry 3, .*{message}.*Entry 2 is the last good"
    ):
        content(batches_of(path))
    salvaged = bf.open(path, salvage=True)
    whole = files.write(tmp_path / "whole.root", found)
    assert content(salvaged.batches()) == content(batches_of(whole))[:3]


def test_random_numbers_in_any_branch_give_a_message_or_events(tmp_path):
    random, found = np.random.default_rng(8), files.branches(2021)
    whole = [name for name, values in found.items() if "int" in str(values.type)]
    for name in random.choice(whole, 8, replace=False):
        junk = random.choice([-(2**31), -1, 0, 1, 7, 2**31 - 1], ak.count(found[name]))
        path = files.write(
            tmp_path / "f.root", found | {name: ak.unflatten(junk, ak.num(found[name]))}
        )
        try:
            for batch in bf.open(path).batches():
                for collection in batch.names:
                    batch[collection].verify()
        except bf.BillfishError as error:
            assert "is damaged at entry" in str(error)  # noqa: PT017


def test_a_cut_file_names_its_last_good_entry_and_is_salvaged(tmp_path):
    path = files.write(tmp_path / "f.root", files.branches(2023))
    with uproot.open(path) as file:
        start = int(file["events"]["_EFlowTrack_trackStates.D0"].member("fBasketSeek")[1])
    path.write_bytes(path.read_bytes()[: start + 90])
    place = f"D0' at byte {start}: the file is truncated at byte {start + 90}"
    with pytest.raises(bf.BillfishError, match=f"{place}. Entry 1 is the last good one"):
        bf.open(path)
    events = bf.open(path, salvage=True)
    assert [len(event["Tracks"]) for event in events] == files.COUNTS[:2].tolist()


def test_a_damaged_file_leaves_the_next_readable(tmp_path):
    good = files.write(tmp_path / "good.root", files.branches(2023))
    with uproot.open(good) as file:
        key = file.key("events")
        assert not key.is_compressed
    data = bytearray(good.read_bytes())
    # The first branch's version follows its class's name and its size.
    data[data.index(b"TBranch\0", key.data_cursor.index) + 13] = 77
    (bad := tmp_path / "bad.root").write_bytes(data)
    bf.run({"processors": []}, good, podio := tmp_path / "podio.edm4hep.root")
    with contextlib.suppress(bf.BillfishError):
        bf.open(bad)
    assert len(bf.open(podio)) == 4


def test_a_changed_bit_in_an_rntuple_page_is_found(shared, tmp_path):
    original = shared / "data/edm4hep/edm4hep_example_rntuple.root"
    ntuple, data = uproot.open(original)["events"], bytearray(original.read_bytes())
    column = next(
        number
        for number, each in enumerate(ntuple.column_records)
        if ntuple.field_records[each.field_id].field_name == "eventNumber"
    )
    page = ntuple.page_link_list[0][column].pages[0].locator
    data[page.offset + page.num_bytes - 1] ^= 1
    (path := tmp_path / "flipped.root").write_bytes(data)
    with pytest.raises(bf.BillfishError, match=r"eventNumber.*checksum"):
        bf.open(path)


def test_a_file_that_has_lost_its_index_says_so(tmp_path):
    path = tmp_path / "out.edm4hep.root"
    bf.run({"processors": []}, files.write(tmp_path / "f.root", files.branches(2023)), path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(bf.BillfishError, match=r"truncated at byte .* no last good event"):
        bf.open(path, salvage=True)


def test_collections_are_numbered_as_podio_does(shared):
    stored = uproot.open(shared / "data/edm4hep/output_jettags.root")["podio_metadata"]
    numbers, names = (
        stored[f"events___idTable/m_{n}"].array()[0] for n in ("collectionIDs", "names")
    )
    assert [hashed_id(name) for name in names] == numbers.tolist()


def test_trees_and_rntuples_agree(shared):
    tree, rntuple = (
        content(batches_of(shared / f"data/edm4hep/edm4hep_example{end}.root"))
        for end in ("", "_rntuple")
    )
    assert tree == rntuple
    track = tree[0]["collections"]["TrackCollection"][0]
    assert (track["d0"], track["phi"], track["covariance"]) == (48, 49, list(range(42, 57)))


def test_stored_vertices_and_tags_can_be_read(shared):
    event = bf.open(shared / "data/edm4hep/output_jettags.root")[0]
    assert event.batch.aliases["Tracks"] == "SiTracks_Refitted"
    assert [(v.ntracks, v.is_primary) for v in event["PrimaryVertices"]] == [(4, True)]
    assert [vertex.ntracks for vertex in event["BuildUpVertices"]] == [3, 3, 2, 2]
    jets = event["RefinedVertexJets"]
    assert_allclose([j.extra_info["RefinedJetTag_B"] for j in jets], [0.976, 0.988], atol=5e-4)
    assert {vertex.jet for vertex in event["RefinedVertexJets_vtx"]} == set(jets)
    assert all(0 <= link.weight <= 1 for link in event["TruthLinks"])


def test_fcc_events_have_sane_physics(shared, tmp_path):
    path = shared / "data/edm4hep/test_FCC_Winter2023.root"
    links = next(bf.open(path).batches())["TruthLinks"]
    source, target = links.link("source"), links.link("target")
    track = source.target.link("tracks").nth(0).take(source.rows)
    x, y, _ = target.target["vertex"][target.rows].T
    prompt = (track.rows >= 0) & (np.hypot(x, y) < 0.03)
    tracks, rows = track.target, track.rows[prompt]
    true_d0 = y[prompt] * np.cos(tracks["phi"][rows]) - x[prompt] * np.sin(tracks["phi"][rows])
    pulls = (tracks["d0"][rows] - true_d0) / np.sqrt(tracks["covariance"][rows, 0])
    assert pulls.std() == pytest.approx(1, abs=4 / np.sqrt(2 * len(pulls)))
    tags = {}
    for name in ("test_FCC_Winter2023", "p8_ee_WW_ecm240_edm4hep"):
        bf.run("flavour-tag", path.with_stem(name), tmp_path / f"{name}.root")
        jets = table(tmp_path / f"{name}.root", "jets")
        for flavour, tag in zip(jets["TrueJetFlavour"], jets["BTag"], strict=True):
            tags.setdefault(flavour, []).append(tag)
    assert np.mean(tags[5]) > 0.7 > 0.1 > np.mean(tags[1])


def test_the_tracks_of_true_k0s_decays_give_its_mass(shared):
    def four_momentum(track, point, field):
        # The direction of the helix where it passes the decay point.
        shift = 1 / track.omega - track.d0
        x, y = point[0] - shift * np.sin(track.phi), point[1] + shift * np.cos(track.phi)
        phi = np.arctan2(y, x) - np.sign(track.omega) * np.pi / 2
        p = 2.99792458e-4 * field / abs(track.omega)
        p *= np.array([np.cos(phi), np.sin(phi), track.tan_lambda])
        return np.append(p, np.sqrt(p @ p + 0.13957**2))

    file, masses = bf.open(shared / "data/edm4hep/test_FCC_Winter2023.root"), []
    for event in file:
        tracks = {k.target: k.source.tracks[0] for k in event["TruthLinks"] if k.source.tracks}
        for pions in (each.daughters for each in event["MCParticles"] if each.pdg == 310):
            if len(pions) == 2 and all(pion in tracks for pion in pions):
                total = sum(four_momentum(tracks[p], p.vertex, file.magnetic_field) for p in pions)
                masses.append(np.sqrt(total[3] ** 2 - total[:3] @ total[:3]))
    assert len(masses) > 50
    assert np.median(masses) == pytest.approx(0.4976, abs=0.001)


def test_tracks_without_covariances_say_what_can_still_run(shared, tmp_path):
    with pytest.raises(bf.BillfishError, match="none has an error on phi, .*still runs: JetFinder"):
        bf.run("flavour-tag", shared / "data/delphes/uproot-issue513.root", tmp_path / "out.root")


@pytest.mark.parametrize("folder", ["acts", "atlas", "cms", "delphes", "edm4hep", "hepmc"])
def test_every_reference_file_can_be_inspected(shared, folder):
    for path in (shared / "data" / folder).iterdir():
        assert describe(path, 5).count("\n") > 3
