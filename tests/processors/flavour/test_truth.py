import numpy as np
import pytest
from particle import Particle

import billfish as bf
from billfish_processors.flavour.quark_content import hadron_charge, heavy_quark, quark_sign
from billfish_processors.flavour.truth import TrueJetFlavour


def test_flavour_charge_and_sign_agree_with_the_particle_table():
    hadrons = [p for p in Particle.all() if p.pdgid.is_hadron and abs(p.pdgid) < 10**7]
    codes = np.array([int(p.pdgid) for p in hadrons])
    flavours = [5 if p.pdgid.has_bottom else 4 if p.pdgid.has_charm else 0 for p in hadrons]
    assert heavy_quark(codes).tolist() == flavours
    heavy = [p for p, flavour in zip(hadrons, flavours, strict=True) if flavour]
    assert hadron_charge(codes[np.nonzero(flavours)]).tolist() == [p.charge for p in heavy]
    signs = {-511: 1, 521: -1, 5122: 1, 421: 1, -431: -1, -4122: -1, 443: 0, 553: 0, 541: -1}
    assert quark_sign(np.array(list(signs))).tolist() == list(signs.values())
    assert not heavy_quark(np.array([4, 5, 4101, 5203, 1000020040, 25])).any()


def along(x, y, **fields):
    return {"px": float(x), "py": float(y), "pz": 0.0, **fields}


def test_bottom_beats_charm_and_decay_products_label_nothing():
    bottom = bf.MCParticle.new(**along(10, 3, pdg=-523))
    truth = [
        bf.MCParticle.new(**along(10, 0, pdg=421)),
        bottom,
        bf.MCParticle.new(**along(0, 5, pdg=411, parents=[bottom])),
        bf.MCParticle.new(**along(-10, 1, pdg=-411)),
    ]
    jets = [[bf.Particle.new(**along(*d)) for d in ((1, 0), (0, 1), (-1, 0))] for _ in range(2)]
    events = [{"Jets": jets[0], "MCParticles": truth}, {"Jets": jets[1]}]
    labelled, unlabelled = bf.testing.run(TrueJetFlavour, events).events
    keys = ("TrueJetFlavour", "TruePDGCode", "TrueHadronCharge", "TruePartonCharge")
    assert [[jet.extra_info[key] for key in keys] for jet in labelled["Jets"]] == [
        [5, -523, -1, 1],
        [1, 0, 0, 0],
        [4, -411, -1, -1],
    ]
    with pytest.raises(KeyError):
        unlabelled["Jets"][0].extra_info["TrueJetFlavour"]


def test_an_event_whose_truth_was_emptied_is_not_labelled_light():
    events = [
        {"Jets": [bf.Particle.new(**along(1, 0))], "MCParticles": truth}
        for truth in ([bf.MCParticle.new(**along(1, 0, pdg=211))], [])
    ]
    light, emptied = bf.testing.run(TrueJetFlavour, events).events
    assert light["Jets"][0].extra_info["TrueJetFlavour"] == 1
    assert "TrueJetFlavour" not in emptied["Jets"][0].extra_info
