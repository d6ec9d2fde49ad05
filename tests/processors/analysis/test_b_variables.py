import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from support import b_events as b

import billfish as bf
from billfish.variables import Expression
from billfish_processors.analysis.candidates.model import Candidate

B0, DSTAR, D0, PION, MUON = 5.27972, 2.01026, 1.86484, 0.13957039, 0.105658


def values(text, events, collection="Particles"):
    return Expression(text).evaluate(bf.testing.make_batch(events), collection)


@pytest.fixture(scope="module")
def decay():
    """Υ(4S) → B B̄, where one B is seen whole, and the other is D* μ ν."""
    tag, signal = b.two_body(b.BEAMS, B0, B0, (1, 2, 3))
    dstar, w = b.two_body(signal, DSTAR, 2.0, (0, 1, -1))
    muon, neutrino = b.two_body(w, MUON, 0, (1, 0, 1))
    d0, pion = b.two_body(dstar, D0, PION, (3, -1, 0))
    four = {"tag": tag, "signal": signal, "neutrino": neutrino, "dstar": dstar, "pion": pion}
    final = [b.particle(*each) for each in ((tag, -511), (d0, -421), (pion, -211), (muon, -13))]
    seen = b.composite(-413, *final[1:3])
    visible = b.composite(511, seen, final[3])
    lists = {"Dstar": [seen], "Y": [visible], "Pair": [b.composite(300553, final[0], visible)]}
    batch = bf.testing.make_batch([b.event(final, **lists)])
    return four, lambda text, name: Expression(text).evaluate(batch, name)[0]


def test_a_whole_b_has_its_mass_and_the_beams_energy(decay):
    _, value = decay
    assert value("Mbc", "Particles") == approx(B0)
    assert value("deltaE", "Particles") == approx(0, abs=1e-9)
    assert value("xp", "Particles") == approx(1)
    assert value("mRecoil", "Particles") == approx(B0)
    assert value("Ecms", None) == approx(b.SQRT_S)


def test_frames_nest_without_boosting_twice(decay):
    four, value = decay
    assert value("useCMSFrame(daughter(1, px))", "Dstar") == approx(b.to_cms(four["pion"])[0])
    assert value("useRestFrame(useCMSFrame(E))", "Dstar") == approx(b.to_cms(four["dstar"])[3])
    assert value("useCMSFrame(useLabFrame(pz))", "Dstar") == approx(four["dstar"][2])
    assert value("useCMSFrame(Mbc)", "Particles") == approx(B0)
    assert value("useCMSFrame(eRecoil)", "Particles") == approx(b.SQRT_S / 2)


def test_missing_mass_and_q2_of_a_semileptonic_decay(decay):
    four, value = decay
    assert value("m2RecoilSignalSide", "Pair") == approx(0, abs=1e-9)
    assert value("q2RecoilSignalSide", "Pair") == approx(2.0**2)
    assert value("m2Recoil", "Pair") == approx(0, abs=1e-9)
    assert value("pxRecoil", "Pair") == approx(four["neutrino"][0])
    assert np.isnan(value("q2RecoilSignalSide", "Particles"))


def test_the_angle_between_the_b_and_what_is_seen(decay):
    four, value = decay
    true, seen = b.to_cms(four["signal"])[:3], b.to_cms(four["signal"] - four["neutrino"])[:3]
    expected = true @ seen / np.linalg.norm(true) / np.linalg.norm(seen)
    assert value("cosThetaBetweenParticleAndNominalB", "Y") == approx(expected, abs=0.01)
    assert np.isnan(value("cosThetaBetweenParticleAndNominalB", "Dstar"))


def test_masses_and_angles_of_daughters(decay):
    _, value = decay
    assert value("massDifference(0)", "Dstar") == approx(DSTAR - D0)
    assert value("Q", "Dstar") == approx(DSTAR - D0 - PION)
    assert (value("dM", "Dstar"), value("dQ", "Dstar")) == approx((0, 0), abs=1e-4)
    assert value("daughterInvM(0, 1)", "Dstar") == approx(DSTAR)
    assert value("useRestFrame(daughterAngle(0, 1))", "Dstar") == approx(np.pi, abs=1e-6)
    assert value("daughterDiffOf(0, 1, M)", "Dstar") == approx(PION - D0)
    assert value("daughterMotherDiffOf(0, M)", "Dstar") == approx(DSTAR - D0)
    assert np.isnan(value("daughterInvM(0, 1, 2)", "Dstar"))


def test_the_decay_angle_is_measured_from_the_flight_through_the_cms():
    in_cms = b.on_shell((0, 0, 1.5), D0)
    daughters = b.two_body(in_cms, 0.5, PION, (np.sin(0.7), 0, np.cos(0.7)))
    final = [b.particle(b.boost_from(b.BEAMS) @ each, 211) for each in daughters]
    events = [b.event(final, D=[b.composite(421, *final)])]
    assert values("decayAngle(0)", events, "D") == approx([0.7])


def test_dr_and_dz_are_from_the_beam_spot():
    along_x = b.on_shell((1.0, 0, 1.0), PION)
    final = [b.charged(along_x, 211, start=b.SPOT + [0, 2, -3]), b.photon(b.on_shell((1, 0, 0), 0))]
    assert values("dr", [b.event(final)]) == approx([2, np.nan], nan_ok=True)
    assert values("dz", [b.event(final)], "Tracks") == approx([-3])


def test_the_flight_of_a_fitted_candidate():
    fields = {"vertex_covariance": [0.01, 0, 0.04, 0, 0, 0.09], "kind": Candidate}
    d = b.particle(b.on_shell((0, 1, 0), D0), 421, vertex=list(b.SPOT + [3, 4, 0]), **fields)
    mother = b.composite(521, d, vertex=list(b.SPOT + [0, 1, 0]), **fields)
    batch = bf.testing.make_batch([b.event([], D=[d], B=[mother])])
    expected = {
        **{"dr": 5, "y": b.SPOT[1] + 4, "flightDistance": 4, "flightDistanceErr": 0.2},
        "cosAngleBetweenMomentumAndVertexVector": 0.8,
        "significanceOfDistance": 5 / np.sqrt(0.36 * 0.01 + 0.64 * 0.04),
    }
    assert {name: Expression(name).evaluate(batch, "D")[0] for name in expected} == approx(expected)
    assert Expression("flightDistanceOfDaughter(0)").evaluate(batch, "B") == approx([3])


def test_identification_and_clusters_come_through_links():
    final = [
        b.charged(b.on_shell((1, 0, 0), 0.5), 321, track_info={"kaonID": 0.6, "pionID": 0.2}),
        b.photon(b.on_shell((0.1, 0, 1), 0), clusterReg=1),
        b.photon(b.on_shell((0.5, 0, -0.6), 0), clusterReg=3),
    ]
    expected = {
        "particleID": [0.6, np.nan, np.nan],
        "binaryPID(321, 211)": [0.75, np.nan, np.nan],
        "clusterReg": [np.nan, 1, 3],
        "thetaInCDCAcceptance": [1, 0, 1],
        "thetaInECLAcceptance": [2, 0, 3],
    }
    for text, column in expected.items():
        assert values(text, [b.event(final)]) == approx(column, nan_ok=True)


def test_a_candidate_finds_its_true_particle_by_index_or_source():
    true = [bf.MCParticle.new(pdg=pdg) for pdg in (421, -321)]
    track = b.charged(b.on_shell((1, 0, 0), PION), -211)
    events = [
        b.event([], MCParticles=[bf.MCParticle.new(pdg=22)]),
        b.event(
            [track],
            MCParticles=true,
            TruthLinks=[bf.Relation.new(source=track, target=true[1], weight=1)],
            List=[
                Candidate.new(source=track),
                *(Candidate.new(extra_info={"mcIndex": index}) for index in (0, -1, 2)),
            ],
        ),
    ]
    assert values("mcPDG", events, "List") == approx([-321, 421, np.nan, np.nan], nan_ok=True)


@pytest.mark.parametrize(
    ("cut", "key"),
    [("Mbc > 5", "beam"), ("useCMSFrame(p) > 1", "beam"), ("dr < 1", "IP"), ("sigProb", "Signal")],
)
def test_a_stored_list_is_checked_for_what_its_variables_stand_on(cut, key, tmp_path):
    path = tmp_path / "lists.root"
    steps = [{"include": "simulate-upsilon"}, {"type": "FillParticleList", "decayString": "K+:all"}]
    bf.run({"processors": steps, "max_events": 1}, output=path, progress=False)
    select = {"type": "Select", "collection": "K+:all", "selected": "K+:good", "cut": cut}
    with pytest.raises(bf.BillfishError, match=f"Select.cut: the ExtraInfo '{key}"):
        bf.run({"processors": [select]}, path)
