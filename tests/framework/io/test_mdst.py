import struct

import numpy as np
import pytest
from scipy.stats import chi2
from support.mdst_writer import COVARIANCE, as_bytes, event, write_mdst

import billfish as bf


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mdst é.root"


def read_all(path, **options):
    batches = list(bf.open(path, **options).batches())
    return [[len(batch[name]) for name in batch.names] for batch in batches]


def test_tracks_take_the_pion_fit_and_our_conventions(path):
    first = bf.open(write_mdst(path, [{}, event()]))[1]
    assert (first.experiment, first.run, first.event, first.weight) == (12, 3, 2, 0.5)
    kaon, pion = first["Tracks"]
    assert [kaon.d0, kaon.z0, kaon.tan_lambda] == pytest.approx([-0.1, -0.2, 0.5])
    scale = np.diag([-10, 1, 0.1, 10, 1])
    assert kaon.covariance == pytest.approx((scale @ COVARIANCE @ scale)[np.tril_indices(5)])
    assert (kaon.vertex_hits, kaon.tracker_hits, kaon.ndf) == (4, 40, 2 + 6 + 40 - 5)
    assert chi2.sf(kaon.chi2, kaon.ndf) == pytest.approx(0.5)
    assert [kaon.extra_info["kaonID"], pion.extra_info["pionID"]] == pytest.approx([0.75, 0.5])


def test_particles_and_their_truth(path):
    one = bf.open(write_mdst(path, [event(), {}, event()]))[2]
    kaon, pion, photon, stray = one["Particles"]
    assert [p.pdg for p in one["Particles"]] == [211, -211, 22, 22]
    assert [kaon.pt, pion.pt, photon.px] == pytest.approx([1.0, 0.5, 0.8])
    assert [cluster.energy for cluster in kaon.clusters] == pytest.approx([0.2])
    related = [[t.pdg for t, _ in one.related(p, "TruthLinks")] for p in one["Particles"]]
    assert related == [[321], [-211], [22], []]
    cluster = photon.clusters[0]
    assert cluster.x == pytest.approx(1400)
    assert np.sqrt(cluster.position_covariance)[[2, 5]] == pytest.approx([7, 14], abs=1e-3)
    assert cluster.extra_info["minC2TDist"] == 800
    assert [c.extra_info["clusterReg"] for c in one["Clusters"]] == [2, 2, 11]
    meson = one["MCParticles"][0]
    assert [(d.pdg, d.charge) for d in meson.daughters] == [(321, 1), (-211, -1), (22, 0)]
    assert [t.generator_status for t in one["MCParticles"]] == [2, 1, 1, 1, 0]
    assert meson.vertex == pytest.approx([1, 0, 0])
    assert np.isnan(meson.endpoint[0])


def test_a_relation_marked_invalid_is_empty(path):
    stale = {name: each for name, each in event().items() if "To" in name}
    events = bf.open(write_mdst(path, [event(), stale], invalid=[1]))
    assert [len(each["TruthLinks"]) for each in events] == [3, 0]


def test_real_data_have_no_truth(path, caplog):
    file = bf.open(write_mdst(path, [event()], without=("MCParticles", "TracksToMC")))
    assert sorted(file[0].names) == ["Clusters", "Particles", "Tracks"]
    assert file.magnetic_field == 1.453
    assert not caplog.records


def test_the_field_follows_the_truth_and_a_wrong_one_is_refused(path):
    assert bf.open(write_mdst(path, [event(field=1.5)] * 6)).magnetic_field == 1.5
    with pytest.raises(bf.BillfishError, match="given as 1.453 T.*made in 1.5 T"):
        read_all(path, magnetic_field=1.453)


def test_a_file_without_covariances_says_what_is_left(path, caplog):
    file = bf.open(write_mdst(path, [event()], without=("TrackFitResults.m_cov5",)))
    assert "lacks TrackFitResults.m_cov5. Jobs can still read: Clusters, MCParticles" in caplog.text
    assert "Tracks" not in file[0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"TracksToMCParticles": [(0, [5], [1.0])]}, "TracksToMCParticles: an index out of range"),
        ({"TracksToECLClusters": [(3, [0], [1.0])]}, "TracksToECLClusters: an index out of range"),
        ({"TracksToECLClusters": [(0, [0, 1], [1.0])]}, "unequal members"),
        ({"Tracks": [{"m_trackFitIndices": [9] * 6}] * 3}, "Tracks: an index out of range"),
        ({"MCParticles": event()["MCParticles"][::-1]}, "a mother out of range"),
    ],
)
def test_damage_names_the_last_good_entry_and_can_be_salvaged(path, change, cause):
    write_mdst(path, [event(), event(), event() | change, event()])
    with pytest.raises(bf.BillfishError, match=f"entry 2, in .*{cause}. Entry 1 is the last good"):
        read_all(path)
    assert read_all(path, salvage=True) == [[4, 6, 8, 10, 6]]


def test_a_huge_length_is_refused_without_allocating(path):
    entry = struct.pack(">IHII", 0, 9, 0xFFFFFFFF, 1)
    write_mdst(path, [event()], raw={"TracksToMCParticles.m_to": as_bytes([entry])})
    with pytest.raises(bf.BillfishError, match="a vector runs past its entry"):
        read_all(path)


def test_random_damage_gives_events_or_a_message(path):
    whole, random = write_mdst(path, [event()] * 3).read_bytes(), np.random.default_rng(3)
    refused = 0
    for trial in range(12):
        data = np.frombuffer(whole, np.uint8).copy()
        data[random.integers(len(data), size=20)] = random.integers(256, size=20)
        path.write_bytes(data[: len(data) // 2 if trial == 0 else None].tobytes())
        try:
            read_all(path)
        except bf.BillfishError as error:
            refused += str(path) in str(error)
    assert refused > 3
