import numpy as np
import pydantic
import pytest
from pytest import approx  # noqa: PT013
from support import b_events as b

import billfish as bf
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.species import species_of
from billfish_processors.upsilon.dstar_veto import KEYS, DstarVeto
from billfish_processors.upsilon.dstar_veto.processor import CAPPED

MASS = {pdg: species_of(pdg).mass for pdg in (111, 211, 321, 411, 413, 421, 423)}
D0 = b.on_shell((1.5, 0.4, 1.0), MASS[421])
D_PLUS = b.on_shell((1.5, 0.4, 1.0), MASS[411])
BACHELOR = b.on_shell((-2, 0, 0.5), MASS[211])


def soft(meson, dstar, pion, delta=0.0, direction=(1, 1, 0)):
    """The pion that gives this meson that deltaMassDiff."""
    own, nominal = b.mass_of(meson), MASS[421] if meson is not D_PLUS else MASS[411]
    total = own + MASS[dstar] - nominal + delta
    energy = (total**2 - own**2 - MASS[pion] ** 2) / (2 * own)
    p = np.sqrt(energy**2 - MASS[pion] ** 2) * np.divide(direction, np.linalg.norm(direction))
    return b.boost_from(meson) @ b.on_shell(p, MASS[pion])


def slow_track(delta=0.0, pdg=-211, meson=D0, **fields):
    return b.charged(soft(meson, 413, 211, delta), pdg, **fields)


def photons(meson, dstar, delta=0.0, direction=(1, 1, 0), scale=1.0, **info):
    pair = b.two_body(soft(meson, dstar, 111, delta, direction), 0, 0, (0.1, -1, 0.2))
    return [b.photon(pair[0] * scale, **info), b.photon(pair[1])]


def event(rest, meson=D0, pdg=-421, own=(), inner=(), **fields):
    """B → D π with `own` as further daughters, of which `inner` are composites."""
    kaon, pion = b.two_body(meson, MASS[321], MASS[211], (0, 1, 1))
    final = [b.charged(kaon, 321), b.charged(pion, -211), b.charged(BACHELOR, 211)]
    d = b.composite(pdg, *final[:2], kind=Candidate, **fields)
    candidate = b.composite(521, d, final[2], *own)
    return b.event([*final, *rest], D=[d], Inner=list(inner), B=[candidate])


def vetoed(*events, **parameters):
    result = bf.testing.run(DstarVeto(particleLists="B", **parameters), events)
    found = [dict(each["B"][0].extra_info) for each in result.events]
    return [[info[f"{stem}_deltaMassDiff"] for info in found] for stem in ("Dstp", "Dst0")]


def near(*values):
    return approx(values, abs=2e-5, nan_ok=True)


def test_each_of_the_three_decays_gives_its_own_key():
    plus, zero = vetoed(
        event([slow_track(0.003)]),
        event(photons(D0, 423, -0.002)),
        event(photons(D_PLUS, 413, 0.001), D_PLUS, -411),
        event([slow_track(meson=D_PLUS)], D_PLUS, -411),
        event([]),
    )
    assert plus == near(0.003, np.nan, 0.001, np.nan, np.nan)
    assert zero == near(np.nan, -0.002, np.nan, np.nan, np.nan)


def test_the_charged_pion_must_be_prompt_and_of_the_right_sign():
    plus, _ = vetoed(
        event([slow_track(pdg=211)]),
        event([slow_track(pdg=211)], pdg=421),
        event([slow_track(pdg=211)], pdg=421, unflavoured=True),
        event([slow_track()], pdg=421, unflavoured=True),
        event([slow_track(start=b.SPOT + [0, 0, 41])]),
    )
    assert plus == near(np.nan, 0, np.nan, 0, np.nan)


def test_the_closest_track_and_the_best_fitted_pi0_win():
    rest = [slow_track(0.01), slow_track(-0.002), slow_track(0.004)]
    rest += [*photons(D0, 423, 0.0, scale=1.08), *photons(D0, 423, 0.012, (0, -1, 1))]
    assert vetoed(event(rest)) == [near(-0.002), near(0.012)]


def test_pions_may_be_the_bs_own_daughters_but_not_deeper_ones():
    track, deep, pair, half = slow_track(), slow_track(), photons(D0, 423), photons(D0, 423)
    other = b.photon(b.on_shell((0, 0.5, 0), 0))
    pi0, kaon, wrong = (
        b.composite(111, *pair),
        b.composite(310, deep),
        b.composite(111, half[0], other),
    )
    plus, zero = vetoed(
        event([track], own=[track]),
        event([deep], own=[kaon], inner=[kaon]),
        event(pair, own=[pi0], inner=[pi0]),
        event([*half, other], own=[wrong], inner=[wrong]),
    )
    assert plus == near(0, np.nan, np.nan, np.nan)
    assert zero == near(np.nan, np.nan, 0, np.nan)


@pytest.mark.parametrize(
    "info",
    [{"clusterNHits": 1}, {"beamBackgroundSuppression": 0.5}, {"fakePhotonSuppression": 0.1}],
)
def test_photons_must_be_good(info):
    assert vetoed(event(photons(D0, 423, **info)))[1] == near(np.nan)


def test_the_windows_bound_the_difference_and_both_masses():
    def events():
        heavy = [b.on_shell(D0[:3], MASS[421] + shift) for shift in (0.025, 0.032)]
        return (
            event([slow_track(0.025)]),
            event([slow_track(0.01, meson=heavy[0])], heavy[0]),
            event([slow_track(-0.004, meson=heavy[1])], heavy[1]),
        )

    assert vetoed(*events())[0] == near(np.nan, np.nan, np.nan)
    wide = {"deltaMassDiffCut": (-0.03, 0.03), "dMassCut": (-0.04, 0.04)}
    assert vetoed(*events(), **wide)[0] == near(0.025, 0.01, -0.004)
    with pytest.raises(pydantic.ValidationError, match="low below high"):
        DstarVeto(dMassCut=(0.03, -0.03))


def test_a_dstar_daughter_gives_its_own_difference():
    d, pion = b.particle(D0, -421), slow_track(0.04)
    dstar = b.composite(-413, d, pion, extra_info={"chiProb": 0.3})
    events = [b.event([pion], D=[d, dstar], B=[b.composite(511, dstar)])]
    info = bf.testing.run(DstarVeto(particleLists=["B"]), events).events[0]["B"][0].extra_info
    assert [info[key] for key in KEYS] == near(0.04, np.nan, 0.3, np.nan)


def test_without_extra_info_matches_are_only_counted():
    veto = DstarVeto(particleLists="B", writeExtraInfo=False)
    result = bf.testing.run(veto, [event([slow_track()]), event([]), b.event([], B=[])])
    assert result.returned() == [1, 0, 0]
    assert not result.events[0]["B"][0].extra_info


def test_with_the_fit_a_pion_from_the_vertex_beats_a_closer_stray():
    def events():
        spread = np.diag([1e-5, 1e-5, 1e-5, 2e-5])[np.tril_indices(4)]
        skew = np.cross(D0[:3], soft(D0, 413, 211)[:3])
        stray = slow_track(start=b.SPOT + 0.5 * skew / np.linalg.norm(skew))
        vertex = {"vertex": list(b.SPOT), "vertex_covariance": [1e-3, 0, 1e-3, 0, 0, 1e-3]}
        rest = [stray, slow_track(5e-5), *photons(D0, 423)]
        return [event(rest, charge=0, covariance=list(spread), **vertex)]

    assert vetoed(*events())[0] == near(0)
    veto = DstarVeto(particleLists="B", skipTreeFit=False)
    info = bf.testing.run(veto, events(), magnetic_field=1.5).events[0]["B"][0].extra_info
    assert info["Dstp_deltaMassDiff"] == approx(5e-5, abs=1e-6)
    assert 0.1 < info["Dstp_chiProb"] < 1
    assert info["Dst0_chiProb"] == approx(1)


def test_a_flood_of_photons_is_capped_and_counted():
    flood = [b.photon(b.on_shell((0.03, 0, 0), 0)) for _ in range(120)]
    veto = DstarVeto(particleLists="B")
    result = bf.testing.run(veto, [event([*flood, *photons(D0, 423)])])
    assert result.events[0]["B"][0].extra_info["Dst0_deltaMassDiff"] == approx(0, abs=2e-5)
    assert veto.counts[CAPPED] == 1
