import math

import numpy as np
import pytest
from support.electrons import HITS, cluster, electron_cells, event, moving, run, track

import billfish as bf


def candidates(**content):
    return run("electron-candidates", event(**content))[0]["ElectronCandidates"]


def variables(**content):
    (candidate,) = candidates(**content)
    return candidate.extra_info


def test_shapes_follow_their_definitions():
    strips, middle = np.zeros(72), np.zeros((7, 7))
    strips[33:38], strips[44:47] = [0.5, 1, 4, 2, 0.5], [0.3, 1.5, 0.3]
    strips[38:44] = 0.1
    middle[3, 3], middle[2, 3], middle[4, 3], middle[3, 6], middle[0, 0] = 20, 2, 2, 3, 3
    found = variables(clusters=[cluster(strips=strips, middle=middle, hadronic_energy=2.0)])
    distance = np.arange(72) - 35
    expected = {
        "HadronicLeakage": 2 / 40,
        "E237OverE277": 27 / 30,
        "MiddleWidth": 0.025 * math.sqrt(4 / 24),
        "StripFraction": strips.sum() / 40,
        "StripDeltaE": 1.4,
        "StripEmax2": 1.5 / (1 + 0.009 * 40 / math.cosh(0.3)),
        "StripTotalWidth": math.sqrt(np.average(distance**2, weights=strips)),
        "StripCoreWidth": math.sqrt(3 / 7),
        "Fside": 8.1 / 7 - 1,
        "ClusterPhi": 1 + 9 / 27 * 2 * math.pi / 256,
        "DeltaEta": abs(1 / 7 - 0.5) * 0.025 / 8,
        "EOverP": 40 / (36 * math.cosh(0.3)),
        "HighThresholdFraction": 8 / 34,
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("charge", [1, -1])
@pytest.mark.parametrize("phi", [1.0, math.pi - 0.002])
def test_the_nearest_track_is_matched_after_its_bend(charge, phi):
    tracks = [track(0.32, phi, 30.0), track(0.3, phi + 0.01 * charge, 5.0, charge)]
    (found,) = candidates(clusters=[cluster(phi=phi)], tracks=tracks)
    assert (found.tracks[0].omega, found.charge) == (tracks[1].omega, charge)
    # The track has bent too little for the cluster, which is the other way than after radiating.
    assert found.extra_info["DeltaPhi"] == pytest.approx(-0.01, abs=1e-6)


def test_isolation_sums_rings_and_cones_across_the_seam_in_phi():
    towers = [(30, 0.3, 3.1), (10, 0.3, -3.05), (3, 0.6, 3.1), (1, 0.3, -2.8), (50, 0.8, 3.1)]
    others = [track(0.5, 3.1, 20.0), track(0.3, -3.0, 30.0), track(0.7, 3.1, 9.0)]
    found = variables(clusters=[cluster(phi=3.1)], tracks=[track(phi=3.1), *others], towers=towers)
    assert found["CaloIsolation"] == pytest.approx(4 / 40)
    assert (found["TracksInCone"], found["TrackPtInCone"]) == (2, pytest.approx(50))


@pytest.mark.parametrize(("distance", "vetoed"), [(0.0, 1), (0.09, 1), (0.11, 0)])
def test_a_close_muon_vetoes(distance, vetoed):
    muon = moving(bf.Particle, 20, 0.3 + distance, 1.005)
    (result,) = run("electron-candidates", event(Muons=[muon]))
    assert (len(result["VetoedElectrons"]), len(result["Electrons"])) == (vetoed, 1 - vetoed)


@pytest.mark.parametrize(("pt", "eta", "label"), [(38, 0.3, 1), (20, 0.3, 0), (38, 0.6, 0)])
def test_a_true_electron_must_match_in_direction_and_et(pt, eta, label):
    hadron = track(hits=HITS | {"TrueOrigin": 5})
    true = [moving(bf.MCParticle, pt, eta, 1.0)]
    (result,) = run("electron-candidates", event(tracks=[hadron], TrueElectrons=true))
    assert result["Electrons"][0].extra_info["IsTrueElectron"] == label
    assert result["AcceptedElectrons"][0].extra_info["HasCandidate"] == label


@pytest.mark.parametrize(
    "content",
    [
        lambda: {"tracks": []},
        lambda: {"tracks": [track(eta=0.4)]},
        lambda: {"tracks": [track(pt=3.0)]},
        lambda: {"tracks": [bf.Track.new(extra_info=HITS)]},
        lambda: {"clusters": [cluster(eta=2.55, energy=300)], "tracks": [track(eta=2.55)]},
        lambda: {"clusters": [cluster(energy=0.0)]},
        lambda: {"clusters": [cluster(energy=math.nan)]},
    ],
)
def test_clusters_without_a_track_or_outside_the_acceptance_make_no_candidate(content):
    assert candidates(**content()) == []


def identified(**content):
    return run("electron-id", event(**content))[0]["Electrons"][0].extra_info


def test_a_typical_electron_passes_and_has_no_label_without_truth():
    found = identified()
    assert found["IsEM"] == 0
    assert min(found["Likelihood"], found["BDT"], found["BDTIsolated"]) > 0.8
    assert "IsTrueElectron" not in found


def test_each_failure_sets_its_own_bit():
    assert identified(clusters=[cluster(hadronic_energy=5.0)])["IsEM"] == 1 << 1
    assert identified(tracks=[track(hits=HITS | {"BLayerHits": 0})])["IsEM"] == 1 << 6
    assert identified(tracks=[track(pt=10.0)])["IsEM"] == 1 << 9
    assert identified(tracks=[track(hits=HITS | {"TRTHighThresholdHits": 0})])["IsEM"] == 1 << 10


def test_empty_strips_fail_their_cuts_and_still_get_scores():
    found = identified(clusters=[cluster(strips=np.zeros(72))])
    assert "Fside" not in found
    assert (found["StripFraction"], found["IsEM"]) == (0, 1 << 4 | 1 << 5)
    assert 0 <= found["BDT"] <= 1


@pytest.mark.parametrize("filling", [0.0, math.nan])
def test_an_empty_middle_layer_fails_its_cuts_and_gets_no_scores(filling):
    found = identified(clusters=[cluster(middle=electron_cells()[1] * filling)])
    assert found["IsEM"] == 1 << 2 | 1 << 3
    assert not {"E237OverE277", "Likelihood", "BDT", "BDTIsolated"} & set(found)


def test_without_towers_only_the_isolated_score_is_missing():
    found = identified(towers=[])
    assert "BDT" in found
    assert "BDTIsolated" not in found


@pytest.mark.parametrize(("mask", "expected"), [(0x7FF, 1), (0x7FE, 0)])
def test_a_given_candidate_outside_the_acceptance_has_bit_0_and_no_scores(mask, expected):
    given = moving(bf.Particle, 30, 2.7, 0.0)
    given.extra_info.update(dict(identified()) | {"ClusterEta": 2.7})
    for key in ("IsEM", "Likelihood", "BDT", "BDTIsolated"):
        del given.extra_info[key]
    steps = [{"include": "electron-scores"}, {"type": "IsEM", "name": "Masked", "mask": mask}]
    result = bf.testing.run(steps, [{"ElectronCandidates": [given]}], globaltags=["atlas"])
    found = result.events[0]["ElectronCandidates"][0].extra_info
    assert found["IsEM"] == expected
    assert "BDT" not in found
