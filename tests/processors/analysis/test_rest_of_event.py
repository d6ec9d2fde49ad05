import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from support import b_events as b

import billfish as bf
from billfish.variables import Expression

PION = 0.13957039
MASK = {"type": "RestOfEvent", "mask": "clean", "tracks": "dr < 20", "clusters": "E > 0.1"}
MOMENTA = [b.on_shell(p, PION) for p in ((1, 0, 0), (0, 1, 1), (-1, 0.5, 0), (0.3, 0, 0))]
PHOTONS = [b.on_shell((0, energy, 0), 0) for energy in (0.5, 0.25, 0.05)]


def event():
    """Two tracks and a photon in a B; a good and a bad one of each kind beside it."""
    deposit = b.photon(b.on_shell((-0.2, 0, 0), 0)).clusters
    final = [
        b.charged(MOMENTA[0], 211),
        b.charged(MOMENTA[1], -211),
        b.charged(MOMENTA[2], -211, clusters=deposit),
        b.charged(MOMENTA[3], -211, start=b.SPOT + [0, 30, 0]),
        *map(b.photon, PHOTONS),
    ]
    inner = b.composite(421, final[1], final[4])
    candidates = [b.composite(511, inner, final[0]), b.composite(511, *final)]
    return b.event(final, D=[inner], B=candidates)


@pytest.fixture(scope="module")
def batch():
    return bf.testing.run([MASK], [event(), b.event([]), event()]).batch


REST = MOMENTA[2] + PHOTONS[1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("nROE_Tracks(clean)", 1),
        ("nROE_Tracks", 2),
        ("nROE_Photons()", 2),
        ("nROE_ECLClusters(clean)", 2),
        ("roeCharge(clean)", -1),
        ("roeEextra(clean)", 0.45),
        ("roeNeextra(clean)", 0.25),
        ("roeM(clean)", b.mass_of(REST)),
        ("useCMSFrame(roeE(clean))", b.to_cms(REST)[3]),
        ("roeDeltae(clean) + Ecms / 2", b.to_cms(REST)[3]),
        ("roeSumOf(clean, py)", REST[1]),
        ("roeCount(Particles, charge < 0)", 2),
    ],
)
def test_sums_leave_out_the_candidate_and_what_fails_the_mask(batch, text, expected):
    assert Expression(text).evaluate(batch, "B") == approx([expected, 0] * 2, abs=1e-12)


def test_a_daughter_has_its_own_rest(batch):
    assert Expression("daughter(0, nROE_Tracks(clean))").evaluate(batch, "B")[0] == 2


def test_where_the_mask_was_not_made_there_is_no_rest():
    batch = bf.testing.run([MASK | {"if": "event == 1"}], [event(), event()]).batch
    found = Expression("nROE_Tracks(clean)").evaluate(batch, "B")
    assert found == approx([np.nan, np.nan, 1, 0], nan_ok=True)


@pytest.mark.parametrize(
    ("mask", "cause"), [("claen", "Did you mean 'clean'"), ("pi+:all", "Make one with RestOfEvent")]
)
def test_a_wrong_mask_is_refused(mask, cause):
    pions = {"type": "FillParticleList", "decayString": "pi+:all"}
    select = {"type": "Select", "collection": "B", "selected": "Good", "cut": f"roeE({mask}) < 1"}
    with pytest.raises(bf.BillfishError, match=cause):
        bf.testing.run([MASK, pions, select], [event()])
