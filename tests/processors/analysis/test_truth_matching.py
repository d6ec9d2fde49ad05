"""mcErrors and its relatives, on decay trees written out by hand."""

import math

import numpy as np
import pytest

import billfish as bf
from billfish_processors.analysis.decays.reconstruct import ReconstructDecay
from billfish_processors.analysis.lists.fill import FillParticleList
from billfish_processors.analysis.matching.processor import MatchMCTruth

#: Of the particles that leave a track; all others that are seen are taken for photons.
CHARGES = {211: 1, 321: 1, 11: -1, 13: -1}


class Event:
    """From a tree (pdg, *daughters). A final particle given as text is seen; "0" is background."""

    def __init__(self, *trees):
        self.truth, self.seen, self.links = [], [], []
        for tree in trees:
            self.add(tree, [])

    def add(self, tree, parents):
        code, *daughters = tree if isinstance(tree, tuple) else (tree,)
        momentum = {"px": 1.0, "py": float(len(self.seen)), "pz": 0.0, "energy": 9.0}
        true = bf.MCParticle.new(pdg=int(code), parents=parents, **momentum)
        self.truth += [true] if int(code) else []
        if isinstance(code, str):
            charge = np.sign(int(code)) * CHARGES.get(abs(int(code)), 0)
            self.seen.append(bf.Particle.new(pdg=211 if charge else 22, charge=charge, **momentum))
            if int(code):
                self.links.append(bf.Relation.new(source=self.seen[-1], target=true, weight=1.0))
        for daughter in daughters:
            self.add(daughter, [true])

    def matched(self, *decays, truth=True):
        lists = [FillParticleList(name=n, decayString=n) for n in ("K+", "pi+", "mu+", "gamma")]
        steps = [ReconstructDecay(name=f"d{i}", decayString=text) for i, text in enumerate(decays)]
        name = decays[-1].split()[0]
        event = {"Particles": self.seen, "extra_info": {"beamE": 10.0}}
        event["extra_info"] |= dict.fromkeys(["beamPx", "beamPy", "beamPz"], 0.0)
        event |= {"MCParticles": self.truth, "TruthLinks": self.links} if truth else {}
        return bf.testing.run([*lists, *steps, MatchMCTruth(lists=[name])], [event]).events[0][name]


def best(candidates):
    return min((each.extra_info for each in candidates), key=lambda info: info["mcErrors"])


@pytest.mark.parametrize(
    ("tree", "decay", "errors", "is_signal"),
    [
        ((421, "-321", "211"), "D0 -> K- pi+", 0, 1),
        ((-421, "321", "-211"), "D0 -> K- pi+", 0, 1),
        ((421, "-321", "211", 22), "D0 -> K- pi+", 1, 1),
        ((411, (-313, "-321", "211"), "211"), "D+ -> K- pi+ pi+", 2, 1),
        ((421, "-321", (211, "-13", 14)), "D0 -> K- pi+", 4, 0),
        ((421, "-321", "-13", 14), "D0 -> K- mu+", 8, 0),
        ((421, "-321", "-13", 14), "D0 -> K- mu+ nu_mu", 0, 1),
        ((421, "-321", "211", (111, 22, 22)), "D0 -> K- pi+", 2 + 16, 0),
        ((421, "-321", "211", (111, 22, 22)), "D0 -> K- pi+ ?gamma", 2, 1),
        ((421, "-321", "211", 211, -211), "D0 -> K- pi+", 32, 0),
        ((421, "-321", "211", 211, -211), "D0 -> K- pi+ ...", 0, 1),
        ((421, "-321", "211", 130), "D0 -> K- pi+", 64, 0),
        ((421, "-211", "211"), "D0 -> K- pi+", 128, 0),
        ((511, "-321", "211"), "D0 -> K- pi+", 256, 0),
        # What a kaon makes in the detector is not missing.
        ((421, ("-321", 2112, (111, 22, 22)), "211"), "D0 -> K- pi+", 0, 1),
        # Nor is a photon from the kaon a further daughter.
        ((421, ("-321", "22"), "211"), "D0 -> K- pi+ gamma", 256, 0),
    ],
)
def test_each_error_bit(tree, decay, errors, is_signal):
    info = best(Event(tree).matched(decay))
    assert (info["mcErrors"], info["isSignal"], info["mcIndex"]) == (errors, is_signal, 0)
    assert info["isSignalAcceptMissingNeutrino"] == (is_signal or errors == 8)


@pytest.mark.parametrize("trees", [("22", "0"), ("22", "22")])
def test_no_common_ancestor_is_no_match(trees):
    info = best(Event(*trees).matched("pi0 -> gamma gamma"))
    assert (info["mcErrors"], info["mcIndex"], info["mostcommonBTagIndex"]) == (512, -1, -1)
    assert math.isnan(info["isSignal"])
    assert math.isnan(info["mostcommonBTagPDG"])


def test_a_tag_and_a_signal_with_a_neutrino_make_an_upsilon():
    event = Event((300553, (521, (-421, "321", "-211"), "211"), (-521, "13", -14, "22")))
    upsilons = event.matched(
        "D0 -> K- pi+",
        "B+:tag -> anti-D0 pi+",
        "B-:sig -> mu- gamma ?nu",
        "Upsilon(4S) -> B+:tag B-:sig",
    )
    (true,) = (each for each in upsilons if each.extra_info["isSignal"] == 1)
    assert len(upsilons) > 1
    assert [each.extra_info["mcIndex"] for each in true.daughters] == [1, 6]
    assert true.daughters[0].daughters[0].extra_info["isSignal"] == 1


def test_the_most_common_b_and_its_distance():
    event = Event((300553, (511, "-211"), (-511, "211", "211")))
    (three,) = event.matched("B+ -> pi+ pi+ pi-")
    keys = [f"mostcommonBTag{each}" for each in ("Index", "PDG", "DeltaP")]
    # The candidate has the momentum (3, 3, 0), and the second B (1, 1, 0).
    assert [three.extra_info[key] for key in keys] == [3, -511, pytest.approx(math.sqrt(8))]
    assert {tie.extra_info[keys[0]] for tie in event.matched("B0 -> pi+ pi-")} == {1}


def test_without_truth_nothing_is_set():
    (candidate,) = Event((111, "22", "22")).matched("pi0 -> gamma gamma", truth=False)
    assert "isSignal" not in candidate.extra_info
