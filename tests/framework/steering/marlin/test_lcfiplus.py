import numpy as np
import pytest
import uproot
import yaml
from support.marlin_jobs import converted, job, processor

import billfish as bf
from billfish.steering.marlin.conversion import convert

DST = "data/lcio/test_DST.slcio"
FOLDER = "data/marlin-steering"


def run(shared, folder, text, output="out.root"):
    (folder / "job.yaml").write_text(text)
    quiet = {"progress": False, "overwrite": True, "set": {"log_level": "error"}}
    assert bf.run(folder / "job.yaml", shared / DST, folder / output, **quiet).events_read == 5
    return folder / output


def lcfiplus(name, algorithms, **parameters):
    dotted = {key.replace("__", "."): value for key, value in parameters.items()}
    return processor(name, "LcfiplusProcessor", Algorithms=algorithms, **dotted)


def clustering(folder, **parameters):
    own = {"OutputJetCollectionName": "A B", **parameters}
    keys = {f"JetClustering__{key}": value for key, value in own.items()}
    steering, notes = converted(folder, job("J", lcfiplus("J", "JetClustering", **keys)))
    common = ("type", "name", "particles", "prefix")
    return [{k: v for k, v in e.items() if k not in common} for e in steering["processors"]], notes


def test_every_real_job_runs(shared, tmp_path):
    jobs = sorted((shared / FOLDER / "lcfiplus").glob("*.xml"))
    assert len(jobs) == 8
    for path in jobs:
        text = convert([path]).text
        assert "billfish has no" not in text
        assert ("billfish train flavour-deep" in text) == (path.stem in ("train", "makentuple"))
        run(shared, tmp_path, text)


@pytest.mark.parametrize(
    ("tagger", "shipped"), [("deep", "deep"), ("bdt", "bdt"), ("nets", "chain")]
)
def test_the_tags_are_those_of_the_shipped_steering(shared, tmp_path, tagger, shipped):
    text = convert([shared / FOLDER / "lcfiplus/flavortag.xml"], tagger=tagger).text
    (batch,) = bf.open(run(shared, tmp_path, text, "out.slcio")).batches()
    options = {"set": {"Jets.without": []}, "progress": False}
    bf.run(f"flavour-tag-{shipped}", shared / DST, tmp_path / "own.root", **options)
    own = uproot.open(tmp_path / "own.root")["jets"].arrays(library="np")
    for key in "BTag", "CTag", "BCharge":
        np.testing.assert_allclose(batch["RefinedJets"].extra_info[key], own[key], atol=1e-6)


def test_ild_production_finds_the_vertices_that_lcfiplus_stored(shared, tmp_path):
    path = shared / FOLDER / "ildconfig-production/MarlinStdReco.xml"
    text = convert([path], ["constant.DetectorModel=ILD_l5_o1_v02", "constant.CMSEnergy=250"]).text
    (fit,) = (each for each in yaml.safe_load(text)["processors"] if each["type"] == "IPFit")
    assert fit["beam_spot"]["size"][2] == pytest.approx(0.2, abs=0.01)
    near = []
    for ours, theirs in zip(
        bf.open(run(shared, tmp_path, text)), bf.open(shared / DST), strict=True
    ):
        assert ours["PrimaryVertex"][0].z == pytest.approx(theirs["PrimaryVertex"][0].z, abs=0.02)
        for stored in theirs["BuildUpVertex"]:
            gaps = [np.hypot(v.x - stored.x, v.y - stored.y) for v in ours["BuildUpVertex"]]
            near.append(min(gaps, default=np.inf) < 0.3)
    assert np.mean(near) > 0.5


def test_joined_jobs_share_one_collision_point_under_its_name(shared):
    names = "revertexing_500GeV", "jetclusteringAndFlavourtagging_2Jets_NewVtx"
    text = convert([shared / FOLDER / f"lcfiplus/{name}.xml" for name in names]).text
    entries = yaml.safe_load(text)["processors"]
    assert {each.get("primary_vertex") for each in entries} == {None, "PrimaryVertex_NewVtx"}
    assert [e["beam_spot"]["size"] for e in entries if "beam_spot" in e] == [
        [474e-6, 5.9e-6, 0.196]
    ]
    assert {each.get("vertices") for each in entries} == {None, "RefinedVertex"}


def test_five_jet_multiplicities_in_one_job(shared, tmp_path):
    path = shared / FOLDER / "ildconfig-production/MarlinStdRecoMiniDST.xml"
    text = convert([path], renamed={"PFOsminusphoton": "PandoraPFOs"}).text
    file = uproot.open(run(shared, tmp_path, text))
    for count in range(2, 7):
        assert (
            np.isfinite(file[f"Refined{count}Jets"]["BTag"].array(library="np")).sum() == 5 * count
        )
        assert file["events"][f"Vertex{count}Jets_njets"].array().tolist() == [count] * 5


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"NJetsRequested": "4 6"}, [{"jets": "A", "njets": 4}, {"jets": "B", "njets": 6}]),
        ({"YCut": 0.01}, [{"jets": "A", "y_cut": 0.01, "min_jets": 1}]),
        ({"YCut": 0.01, "NJetsRequested": 3}, [{"jets": "A", "y_cut": 0.01, "min_jets": 3}]),
        (
            {"NJetsRequested": 2, "UseBeamJets": 1, "AlphaParameter": 5},
            [{"jets": "A", "njets": 2, "alpha": 5, "beam_jets": True}],
        ),
        (
            {"NJetsRequested": 2, "JetAlgorithm": "KtVertex", "RParameter": 1.3},
            [{"jets": "A", "njets": 2, "algorithm": "kt", "radius": 1.3}],
        ),
    ],
)
def test_what_carries_over_of_the_clustering(tmp_path, given, expected):
    assert clustering(tmp_path, **given)[0] == expected


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({}, "positive NJetsRequested or YCut"),
        ({"NJetsRequested": "2 3 4"}, "an OutputJetCollectionName for each"),
        ({"NJetsRequested": 2, "JetAlgorithm": "Jade"}, "no algorithm like Jade"),
        ({"YCut": 9, "JetAlgorithm": "Valencia"}, "only for Durham"),
    ],
)
def test_a_clustering_without_a_counterpart_is_listed(tmp_path, given, cause):
    entries, notes = clustering(tmp_path, **given)
    assert not entries
    assert cause in notes


def test_the_beam_spot_can_be_off_and_unknown_algorithms_are_listed(tmp_path):
    off = {"PrimaryVertexFinder__BeamspotConstraint": 0}
    text = job("V", lcfiplus("V", "PrimaryVertexFinder TrackNtuple", **off))
    steering, notes = converted(tmp_path, text)
    assert "beam_spot" not in steering["processors"][-1]
    assert "V: TrackNtuple: billfish has no counterpart" in notes
    with pytest.raises(bf.BillfishError, match="no tagger 'dep'. Did you mean 'deep'"):
        convert([tmp_path / "job.xml"], tagger="dep")
