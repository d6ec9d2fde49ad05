import numpy as np
import pytest
from particle import Particle
from support.jobs import table

import billfish as bf
from billfish_processors.flavour.parton import TrueParton, parton_charge_sign


def true(pdg, x, y, status=3, parents=(), z=0.0):
    momentum = {"px": float(x), "py": float(y), "pz": z}
    return bf.MCParticle.new(pdg=pdg, generator_status=status, parents=list(parents), **momentum)


def labels(*truths):
    """For each event, the labels of jets along +x, +y and -x."""
    events = [
        {
            "Jets": [bf.Particle.new(px=x, py=y, pz=0.0) for x, y in ((1, 0), (0, 1), (-1, 0))],
            "MCParticles": truth,
        }
        for truth in truths
    ]
    result = bf.testing.run(TrueParton, events)
    return [[jet.extra_info.get("TrueParton") for jet in event["Jets"]] for event in result.events]


def test_a_gluon_that_splits_stays_a_gluon_and_the_nearest_parton_wins():
    gluon = true(21, 10, 1)
    truth = [gluon, true(5, 10, 0, 2, [gluon]), true(-3, -10, 1), true(4, -10, 3)]
    assert labels(truth) == [[21, 0, -3]]


def test_without_statuses_the_ancestry_tells_the_hard_partons():
    higgs, top, upsilon = true(25, 0, 0, 2), true(6, 0, 0, 2), true(553, 0, 0, 2)
    quark = true(-5, 10, 1, 2, [higgs])
    shower = true(94, 0, 0, 2, [quark])
    later = [true(21, 10, 0, 2, [quark]), true(1, 10, 0, 2, [shower])]
    later += [true(21, 0, 5, 2, [top]), true(21, 0, 5, 2, [upsilon])]
    truth = [higgs, top, upsilon, quark, shower, true(5, -10, 1, 2, [top]), *later]
    assert labels(truth) == [[-5, 0, 5]]


def test_events_without_outgoing_partons_get_no_label():
    incoming = true(2, 0, 0, z=100.0)
    found = labels([true(211, 1, 0, 1)], [incoming], [], [true(1, 0, 1)])
    assert found == [[None] * 3] * 3 + [[0, 1, 0]]


def test_charge_signs_agree_with_the_particle_table():
    codes = [*range(-5, 0), *range(1, 6), 21]
    expected = [np.sign(Particle.from_pdgid(code).charge) for code in codes]
    assert parton_charge_sign(np.array([*codes, 0])).tolist() == [*expected, 0]


@pytest.mark.parametrize(
    ("file", "njets"), [("rivals/zpole_a.slcio", 2), ("data/lcio/DST01-06_ppr004_bbcsdu.slcio", 6)]
)
def test_b_partons_of_other_generators_agree_with_their_hadrons(shared, tmp_path, file, njets):
    steering = bf.Steering().include("prepare-jets").add(TrueParton)
    bf.run(
        steering, shared / file, tmp_path / "out.root", max_events=150, set={"Jets.njets": njets}
    )
    jets = {key: np.array(values) for key, values in table(tmp_path / "out.root", "jets").items()}
    bottom = jets["TrueJetFlavour"] == 5
    assert np.mean(jets["TrueParton"][bottom] == 5 * jets["TruePartonCharge"][bottom]) > 0.85
