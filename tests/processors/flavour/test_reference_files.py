"""The chain against what LCFIVertex stored in a real file, and against its measured results."""

import numpy as np
import pytest
import uproot

import billfish as bf
from billfish.report.statistics import auc, half_width
from billfish_processors.flavour.tag import FlavourTagInputs
from billfish_processors.tracks.selector import TrackSelector

DST = "data/lcio/DST01-06_ppr004_bbcsdu.slcio"


def tables(steering, path, folder, **options):
    bf.run(steering, path, folder / "out.root", overwrite=True, **options)
    with uproot.open(folder / "out.root") as file:
        return [file[name].arrays(library="np") for name in ("jets", "events")]


@pytest.fixture(scope="module")
def original(shared, tmp_path_factory):
    return tables("lcfivertex-inputs", shared / DST, tmp_path_factory.mktemp("original"))[0]


def test_the_original_parameters_give_the_stored_number_of_vertices(original):
    assert np.mean(original["NumVertices"] == original["LCFIFlavourTag_NumVertices"]) >= 0.95


def test_true_flavour_equals_the_stored_one(original):
    np.testing.assert_array_equal(original["TrueJetFlavour"], original["MCTruth_TrueJetFlavour"])
    heavy = original["TrueJetFlavour"] > 1
    for key in ("TruePDGCode", "TrueHadronCharge", "TruePartonCharge"):
        np.testing.assert_array_equal(original[key][heavy], original[f"MCTruth_{key}"][heavy])


def test_inputs_from_the_stored_vertices_equal_the_stored_inputs(shared):
    with bf.open(shared / DST) as file:
        batch = next(iter(file.batches()))
        jets, stored = batch["Durham_6Jets"], batch["ZVRESVertices_6Jets"]
        # Only their order ties the stored vertices to jets; each event's first is the origin.
        secondary = stored.select(stored.index_in_event > 0)
        counts = jets.extra_info["LCFIFlavourTag_NumVertices"].astype(int) - 1
        owner = np.repeat(np.arange(len(jets)), counts)
        columns = {name: secondary[name] for name in ("x", "y", "z", "covariance")}
        links = {"jet": bf.Link(jets, owner)}
        batch["Vertices"] = bf.Collection(bf.Vertex, secondary.offsets, columns, links)
        TrackSelector(max_d0=20, max_z0=20, min_pt=0.1, min_hits={}).process_batch(batch)
        FlavourTagInputs(
            jets="Durham_6Jets",
            tracks="SelectedTracks",
            primary_vertex="IPVertex",
            axis_origin="ZVRESVertices_6Jets",
            corrected_mass={"square_pt": False},
            joint_probability={
                "resolution_rphi": (0.943512, 0.191583, 0.334776, 0.168117, 0.0196978),
                "resolution_z": (1.09571, 0.220066, 0.292588, 0.15417, 0.0251253),
            },
        ).process_batch(batch)
    full = secondary["covariance"][:, [[0, 1, 3], [1, 2, 4], [3, 4, 5]]]
    sound = counts > 0
    sound[owner[np.linalg.eigvalsh(full)[:, 0] <= 0]] = False
    assert sound.sum() > 110

    def deviation(key):
        ours, theirs = (jets.extra_info[k][sound] for k in (key, f"LCFIFlavourTag_{key}"))
        return abs(ours - theirs) / (theirs if key.startswith("DecayLength") else 1)

    assert max(*deviation("JointProbRPhi"), *deviation("JointProbZ")) < 3e-4
    assert max(*deviation("DecayLength"), *deviation("DecayLengthSignificance")) < 2e-7
    assert max(*deviation("RawMomentum"), *deviation("PTCorrectedMass")) < 1e-3


@pytest.mark.parametrize(("sample", "njets"), [("zpole_a", 2), ("ttbar500", 6)])
def test_flavour_tag_beats_lcfivertex(shared, tmp_path, sample, njets):
    path = shared / "rivals" / f"{sample}.slcio"
    jets, events = tables("flavour-tag", path, tmp_path, set={"Jets.njets": njets})
    rival = np.genfromtxt(path.with_suffix(".jets.csv"), delimiter=",", names=True)
    ours, theirs = jets["TrueJetFlavour"], rival["true_flavour"]
    for flavour, sign in ((5, 1), (4, 1), (1, -1)):
        found = np.mean(jets["NumVertices"][ours == flavour] > 1)
        assert sign * (found - np.mean(rival["lcfivertex_nvtx"][theirs == flavour] > 0)) > 0
    assert auc(jets["BTag"], ours == 5) > auc(rival["lcfivertex_btag"], theirs == 5) + 0.015
    assert auc(jets["CTag"], ours == 4) > auc(rival["lcfivertex_ctag"], theirs == 4) + 0.05
    right = (jets["BCharge"] == jets["TrueHadronCharge"])[(ours == 5) & (jets["NumVertices"] > 1)]
    rival_right = rival["lcfivertex_bcharge"] == rival["true_hadron_charge"]
    assert right.mean() > rival_right[(theirs == 5) & (rival["lcfivertex_nvtx"] > 0)].mean()
    truth = np.genfromtxt(path.with_suffix(".events.csv"), delimiter=",", names=True)
    pulls = [(events[f"ip_{a}"] - truth[f"true_pv_{a}"]) / events[f"ip_{a}_error"] for a in "xyz"]
    assert half_width(np.ravel(pulls)) == pytest.approx(1, abs=0.1)


def test_the_nets_hold_on_full_simulation(shared, tmp_path):
    jets = tables("flavour-tag", shared / DST, tmp_path, set={"Jets.existing": "Durham_6Jets"})[0]
    for tag, flavour in (("BTag", 5), ("CTag", 4)):
        signal = jets["TrueJetFlavour"] == flavour
        assert auc(jets[tag], signal) > auc(jets[f"LCFIFlavourTag_{tag}"], signal)


def test_a_file_without_tracks_is_refused_with_its_contents(shared, tmp_path):
    with pytest.raises(bf.BillfishError, match=r"'Tracks' in .*miniDST.*PandoraPFOs"):
        bf.run("flavour-tag", shared / "data/lcio/test_miniDST.slcio", tmp_path / "out.root")
    assert not list(tmp_path.iterdir())
