"""The channel list, and the sampling that the training stands on."""

import numpy as np
import pytest

import billfish as bf
from billfish_processors.upsilon.fei.channels import SHIPPED, load_channels
from billfish_processors.upsilon.fei.ranking import best_rows
from billfish_processors.upsilon.fei.training.examples import Examples, Reservoir

TEXT = SHIPPED.read_text("utf-8")


def test_the_modes_have_belle_iis_numbers():
    channels = load_channels()
    charged, neutral = (channels.particles[name].decays for name in channels.outputs)
    assert (len(charged), len(neutral)) == (36, 32)
    assert [str(charged[i]) for i in (0, 15, 25, 35)] == [
        "B+ -> anti-D0 pi+",
        "B+ -> anti-D*0 pi+",
        "B+ -> J/psi K+",
        "B+ -> anti-Lambda_c- p+ pi+",
    ]
    assert [str(neutral[i]) for i in (5, 7, 11, 23)] == [
        "B0 -> anti-D0 pi+ pi-",
        "B0 -> D- D*0 K+",
        "B0 -> D*- D+ K_S0",
        "B0 -> J/psi K_S0",
    ]


def test_a_list_saved_on_windows_is_the_same(tmp_path):
    path = tmp_path / "mes canaux é.yaml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_channels(path).described() == load_channels().described()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("version: 1", "version: 2", "needs a newer billfish"),
        ("- D0 -> K- pi+ pi0  #", "- D0 -> K- pi0  #", "does not conserve charge"),
        ("- D0 -> K- pi+ pi0  #", "- D0 -> pi+ K-  #", "listed twice"),
        ("- D0 -> K- pi+ pi0  #", "- D+ -> K_S0 pi+  #", "begins with 'D0 ->'"),
        ("- D0 -> K- pi+ pi0  #", "- D0 -> K- mu+ nu_mu  #", "no missing particles"),
        ("- D0 -> K- pi+ pi0  #", "- D0 -> K_S0 eta  #", "needs the particle eta"),
        ("- D0 -> K- pi+ pi0  #", "- D0 -> K- pion  #", "no particle is named"),
        ("  K+: {", "  K-: {", r"call this particle K\+"),
        ("mass_fit: true", "mass_fitt: true", "Did you mean 'mass_fit'"),
        ("  mu+: {pre_best: 10", "  mu+: {pre_best: 100000", "less than or equal to 200"),
    ],
)
def test_a_fault_is_given_with_its_line(tmp_path, old, new, cause):
    path = tmp_path / "mine.yaml"
    path.write_text(TEXT.replace(old, new), "utf-8")
    line = TEXT[: TEXT.index(old)].count("\n") + 1
    with pytest.raises(bf.BillfishError, match=f"mine.yaml:{line}: .*{cause}"):
        load_channels(path)


def test_the_best_of_each_group_are_kept_and_ties_keep_their_order():
    events, groups = [0, 0, 0, 0, 0, 2, 2], [0, 1, 0, 0, 0, 1, 1]
    rows, ranks = best_rows(events, groups, [0.5, 0.1, 0.5, 0.9, np.nan, 0.2, 0.3], 2)
    assert rows.tolist() == [3, 0, 1, 6, 5]
    assert ranks.tolist() == [1, 2, 1, 1, 2]


def test_thinning_keeps_the_weight_of_the_rows_that_it_drops():
    random, reservoir = np.random.default_rng(4), Reservoir(4000)
    values = random.exponential(size=100_000)
    for part in np.split(values, 20):
        reservoir.offer(Examples(*[part] * 5, np.ones(len(part))), part**2 + 0.5, random)
    drawn = reservoir.drawn()
    assert len(drawn.weight) == 4000
    assert drawn.mass.mean() > 2
    for low, high in ((0, 1), (1, 3), (3, 99)):
        weights = drawn.weight[(drawn.mass > low) & (drawn.mass < high)]
        expected = np.sum((values > low) & (values < high))
        assert weights.sum() == pytest.approx(expected, abs=4 * np.sqrt(np.sum(weights**2)))
