"""Against the counts that come with the reference files."""

import numpy as np
import pytest
from support.content import batches_of, content, write_events

import billfish as bf

OLD_DST = "data/lcio/DST01-06_ppr004_bbcsdu.slcio"


def test_the_old_dst(shared):
    file = bf.open(shared / OLD_DST)
    (batch,) = file.batches()
    counts = [len(batch[name]) for name in ("Tracks", "Particles", "MCParticles", "TruthLinks")]
    assert counts == [3498, 6753, 21801, 6747]
    assert (batch.run, file.magnetic_field, file.sample["polarisation"]) == (4017785, 3.5, [-1, 1])
    assert np.bincount(np.minimum(batch["Particles"].link("tracks").counts, 2))[1:].tolist() == [
        2863,
        192,
    ]
    assert not batch["Tracks"]["reference_point"].any()
    assert (len(batch["V0Vertices"]), batch["V0Vertices"].present.sum()) == (133, 47)
    stored = batch["Durham_6Jets"].extra_info
    assert [(stored["MCTruth_TrueJetFlavour"] == f).sum() for f in (5, 4, 1)] == [98, 50, 152]
    assert np.bincount(stored["LCFIFlavourTag_NumVertices"].astype(int)).tolist() == [
        0,
        183,
        86,
        29,
        2,
    ]


def test_the_modern_dst(shared):
    file = bf.open(shared / "data/lcio/test_DST.slcio")
    (batch,) = file.batches()
    tracks, vertices = batch["Tracks"], batch["BuildUpVertex"]
    assert (tracks.name, len(tracks), file.magnetic_field) == ("MarlinTrkTracks", 246, 3.5)
    assert tracks.link("states").target["location"].tolist() == [1, 2, 3, 4] * 246
    # ILD has six layers in its vertex detector, and 220 pad rows that a curler crosses repeatedly.
    assert np.bincount(tracks["vertex_hits"]).argmax() == 6
    assert np.percentile(tracks["tracker_hits"], 80) > 200
    assert (len(vertices), vertices["ntracks"].min()) == (7, 2)
    assert 0.9 < np.percentile(batch["TruthLinks"]["weight"], 75) <= 1


def test_the_mini_dst_has_no_tracks(shared):
    file = bf.open(shared / "data/lcio/test_miniDST.slcio")
    (batch,) = file.batches()
    assert "Tracks" not in batch
    assert (len(batch["Particles"]), len(batch["IsolatedMuons"])) == (1859, 0)
    assert "lcfiplus_BTag" in batch["Refined2Jets"].extra_info


def test_the_rivals_sample(shared):
    file = bf.open(shared / "rivals/zpole_a.slcio")
    track = file[0]["Tracks"][0]
    assert (len(file), file.magnetic_field) == (2000, 3.5)
    assert (track.vertex_hits, track.forward_hits, track.tracker_hits) == (6, 0, 15)
    assert len(file[-1].parameters["TruePV"]) == 3


@pytest.mark.parametrize(
    "name",
    [OLD_DST, "data/lcio/test_DST.slcio", "data/lcio/test_miniDST.slcio", "rivals/ttbar500.slcio"],
)
def test_a_copy_has_the_same_content(shared, tmp_path, name):
    first = range(12)
    copy = write_events(tmp_path / "copy.root", batches_of(shared / name, 5, first))
    assert content(batches_of(copy, 7)) == content(batches_of(shared / name, 12, first))


def test_a_root_file_without_events_is_named_as_such(shared):
    with pytest.raises(bf.BillfishError, match="holds no table, and no events"):
        bf.open(shared / "data/weights/ild-histograms/d0prob_zpole.root")
