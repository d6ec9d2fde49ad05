import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.upsilon_events import FOUR, Trees, collide, mass_of

import billfish as bf
from billfish_processors.simulation.upsilon.signal import parse_signal

SEMILEPTONIC = ["B0 -> D*- e+ nu_e", "anti-B0:sig -> D*+ mu- anti-nu_mu"]


def signal_trees(count, **parameters):
    batch = collide(count, **parameters)
    return Trees(batch["GeneratorParticles"]), batch


def test_one_b_takes_the_signal_and_the_other_decays_freely():
    trees, batch = signal_trees(3000, signal=SEMILEPTONIC)
    modes = {(-413, -11, 12), (-413, -13, 14)}
    signal, other = trees.mesons.T
    assert {trees.mode(row) for row in signal} == modes
    assert np.mean(trees.truth["pdg"][signal] > 0) == pytest.approx(0.5, abs=0.04)
    assert np.mean([trees.mode(row) in modes for row in other]) == pytest.approx(0.098, abs=0.022)
    assert batch.file.sample["cross_section"] == pytest.approx(1.11e6 * 0.486 * 2 * 0.098, 1e-3)

    four = trees.truth.stack(*FOUR)
    q2 = mass_of(four[signal] - four[[trees.daughters(row)[2] for row in signal]]) ** 2
    # The free-quark rate for a massless lepton, in x = q²/M² and r = (m/M)².
    x, r = np.linspace(0, (1 - 2.0103 / 5.2796) ** 2, 999)[:-1], (2.0103 / 5.2796) ** 2
    rate = np.sqrt((1 - x - r) ** 2 - 4 * x * r) * ((1 - r) ** 2 + x * (1 + r) - 2 * x**2)
    assert q2.mean() == pytest.approx(5.2796**2 * np.average(x, weights=rate), abs=0.2)


def test_inner_decays_are_forced_through_their_resonances():
    chain = "B0 -> [D*- -> [anti-D0 -> K+ pi- pi- pi+] pi-] mu+ nu_mu"
    trees, batch = signal_trees(200, signal=[chain])
    mesons = [trees.ends(trees.ends(row)[2])[0] for row in trees.mesons[:, 0]]
    assert {trees.mode(row) for row in mesons} == {(-321, -211, 211, 211)}
    assert {len(trees.daughters(row)) for row in mesons} == {2, 3, 4}
    measured = 1.11e6 * 0.486 * 2 * 0.049 * 0.677 * 0.082
    assert batch.file.sample["cross_section"] == pytest.approx(measured, rel=0.15)


def test_a_decay_that_the_table_lacks_needs_its_fraction():
    rare = ["B+ -> K+ tau+ mu-"]
    with pytest.raises(bf.BillfishError, match=r"has no B\+ -> K\+ tau\+ mu-.*signal_fractions"):
        collide(1, signal=rare)
    trees, batch = signal_trees(20, signal=rare, signal_fractions=[1e-6])
    assert {trees.mode(row) for row in trees.mesons[:, 0]} == {(-15, 13, 321)}
    assert batch.file.sample["cross_section"] == pytest.approx(1.11 * 0.514 * 2, rel=1e-3)


def test_enrichment_forces_the_other_b():
    trees, batch = signal_trees(3000, signal=SEMILEPTONIC, enrichment=0.7)
    assert all(len(trees.mode(row)) == 3 for row in trees.mesons[:, 0])
    is_listed = np.array([trees.mode(row) == (-411, 211) for row in trees.mesons[:, 1]])
    assert is_listed.mean() > 0.01
    assert batch.weight.mean() == pytest.approx(1, abs=4 * batch.weight.std() / np.sqrt(3000))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"signal": ["B0 -> D*+ mu+ nu_mu"]}, "does not conserve charge"),
        ({"signal": ["B0 -> D*- mu+ nu_m"]}, "no particle is named 'nu_m'"),
        ({"signal": ["D0 -> K- pi+"]}, r"decay of a B\+ or B0"),
        ({"signal": ["B0 -> D- -> K+ pi- pi- pi+"]}, "between"),
        ({"signal": ["B0 -> [D- -> K+ pi- pi- pi+"]}, "charge"),
        ({"signal": ["B0 -> D- pi+]"]}, "closes nothing"),
        ({"signal": ["B0 -> " + "[pi0 -> " * 500]}, "limit of 200"),
        ({"signal": ["B0 -> J/psi J/psi"], "signal_fractions": [0.1]}, "too heavy"),
        ({"signal": ["B0 -> D- [pi+ -> mu+ nu_mu]"]}, "stable in the generator"),
        ({"signal": ["B0 -> D- pi+", "anti-B0 -> D+ pi-"]}, "twice"),
        ({"signal": ["B0 -> D- pi+"], "events": "charged"}, "no B that could take"),
        ({"signal": ["B0 -> D- pi+"], "signal_fractions": [0.1, 0.1]}, "one value for each"),
    ],
)
def test_a_faulty_signal_is_explained(parameters, message):
    with pytest.raises(bf.BillfishError, match=message):
        collide(1, **parameters)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["B0", "pi0", "gamma", "->", "[", "]", "x", ":"]), max_size=12))
def test_any_string_is_parsed_or_refused(words):
    try:
        chain = parse_signal("B0 -> " + " ".join(words))
    except bf.BillfishError:
        return
    assert words.count("[") == words.count("]") == words.count("->")
    assert len(chain.daughters) >= 2
