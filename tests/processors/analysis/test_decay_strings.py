import math

import numpy as np
import pytest

import billfish as bf
from billfish.variables import Expression
from billfish_processors.analysis.decays.strings import parse_decay, parse_list_name
from billfish_processors.analysis.decays.windows import mass_window


def test_a_decay_and_its_conjugate():
    decay = parse_decay("  B0:sig->D*-:a  e+:b K_S0 nu_e ")
    assert [each.species.pdg for each in decay.daughters] == [-413, -11, 310]
    assert str(decay.conjugate) == "anti-B0:sig -> D*+:a e-:b K_S0 ?nu"
    assert decay.conserves_charge
    assert decay.mother.species.mass == pytest.approx(5.2797, abs=2e-4)


@pytest.mark.parametrize(
    ("written", "stored"),
    [("K-:good", "K+:good"), ("e-", "e+"), ("anti-D0:x", "D0:x"), ("J/psi:mm", "J/psi:mm")],
)
def test_both_halves_are_one_list(written, stored):
    assert parse_list_name(written).stored == stored


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("D0 K- pi+", "is no decay string"),
        ("D0 -> K- -> pi+", "is no decay string"),
        ("D0 -> Ks0 pi0", "Did you mean 'K_S0'"),
        ("D0 -> K-:a-b pi+", "letters, digits and _"),
        ("D*+ -> [D0 -> K- pi+] pi+", "inner decay first"),
        ("D0 =norad=> K- pi+", "the only arrow"),
        ("D0 -> ^K- pi+", "not supported"),
        ("B0 -> nu_e", "from 1 to 10"),
        ("B0 ->" + " pi0" * 11, "from 1 to 10"),
    ],
)
def test_faults_are_named(text, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        parse_decay(text)


@pytest.mark.parametrize(
    ("cut", "window"),
    [
        ("1.8 < M < 1.9", (1.8, 1.9)),
        ("p > 3 and 1.9 >= InvM and M > 1.7", (1.7, 1.9)),
        ("abs(dM) < 0.1", (1.9, 2.1)),
        ("-0.2 < dM < 0.1", (1.8, 2.1)),
        ("M < 1 or M > 2", (-math.inf, math.inf)),
        ("not M < 1", (-math.inf, math.inf)),
        ("abs(dM) > 0.1", (-math.inf, math.inf)),
        ("M + 1 < 2 and daughter(0, M) < 1 and M < p and M != 2", (-math.inf, math.inf)),
    ],
)
def test_only_what_the_whole_cut_requires_becomes_a_window(cut, window):
    np.testing.assert_allclose(mass_window(Expression(cut).tree, 2.0), window, atol=2e-6)
