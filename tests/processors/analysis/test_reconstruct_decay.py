"""The combiner against itertools, on random tracks."""

import itertools

import numpy as np
import pytest
from support.toy_decays import toy_batch

import billfish as bf
from billfish.io.formats import open_writer
from billfish_processors.analysis.candidates.family import final_state
from billfish_processors.analysis.decays import plan
from billfish_processors.analysis.decays.reconstruct import CAPPED, ReconstructDecay
from billfish_processors.analysis.lists.fill import FillParticleList

MASSES = {211: 0.13957039, 321: 0.493677}


def tracks(counts, seed=1):
    random = np.random.default_rng(seed)
    return toy_batch(
        [
            [(np.zeros(3), random.normal(0, 0.5, 3), random.choice([-1, 1])) for _ in range(count)]
            for count in counts
        ]
    )


def run(batch, *processors):
    fills = [FillParticleList(decayString=name) for name in ("K+", "pi+") if name not in batch]
    for processor in (*fills, *processors):
        processor.begin()
        processor.counts.clear()
        processor.process_batch(batch)
    return batch


def contents(batch, name):
    """Each candidate's PDG code with its set of (row, hypothesis), sorted."""
    state = final_state(batch[name], batch["Particles"])
    items = bf.Jagged(state.offsets, np.column_stack([state.rows, state.pdg])).tolist()
    pairs = zip(batch[name]["pdg"].tolist(), items, strict=True)
    return sorted((pdg, sorted(map(tuple, own))) for pdg, own in pairs)


def by_hand(batch, mother, codes, window=(0, np.inf)):
    particles, found = batch["Particles"], {}
    momenta, charge = particles.stack("px", "py", "pz"), particles["charge"]
    for start, stop in itertools.pairwise(particles.offsets):
        for sign in (1, -1):
            choices = [[r for r in range(start, stop) if charge[r] * sign * c > 0] for c in codes]
            for rows in itertools.product(*choices):
                own = momenta[list(rows)]
                energy = np.sqrt(np.sum(own**2, 1) + np.square([MASSES[abs(c)] for c in codes]))
                mass = np.sqrt(energy.sum() ** 2 - np.sum(own.sum(0) ** 2))
                if len(set(rows)) == len(rows) and window[0] < mass < window[1]:
                    key = tuple(sorted(zip(rows, (sign * c for c in codes), strict=True)))
                    found.setdefault(key, sign * mother)
    return sorted((pdg, list(key)) for key, pdg in found.items())


@pytest.mark.parametrize(
    ("text", "mother", "codes"),
    [
        ("D0:x -> K- pi+", 421, (-321, 211)),
        ("D+:x -> pi+ K- pi+", 411, (211, -321, 211)),
        ("D0:x -> K- pi+ pi- pi+", 421, (-321, 211, -211, 211)),
        ("D0:x -> pi+ pi- pi+ pi-", 421, (211, -211, 211, -211)),
        ("D0:x -> K+ K-", 421, (321, -321)),
    ],
)
@pytest.mark.parametrize("cut", [None, "1.7 < M < 2.4"])
def test_every_combination_is_made_once(text, mother, codes, cut):
    batch = run(tracks([7, 0, 1, 8, 5]), ReconstructDecay(decayString=text, cut=cut))
    expected = by_hand(batch, mother, codes, (1.7, 2.4) if cut else (0, np.inf))
    assert expected
    assert contents(batch, text.split()[0]) == expected
    assert batch[text.split()[0]]["unflavoured"].all() == ("K- pi+" not in text)


def test_candidates_of_candidates_share_no_track_even_among_many():
    batch = run(
        tracks([6, 70]),
        ReconstructDecay(decayString="D0:x -> K- pi+", cut="1.8 < M < 1.83"),
        ReconstructDecay(decayString="D*+:x -> D0:x pi+"),
    )
    charge, offsets = batch["Particles"]["charge"], batch["Particles"].offsets
    expected = [
        (413 * np.sign(pdg), sorted([*own, (row, 211 * np.sign(pdg))]))
        for pdg, own in contents(batch, "D0:x")
        for row in (range(offsets[1]) if own[0][0] < offsets[1] else range(*offsets[1:]))
        if charge[row] * pdg > 0 and row not in dict(own)
    ]
    assert any(row >= offsets[1] + 64 for _, own in contents(batch, "D0:x") for row, _ in own)
    assert contents(batch, "D*+:x") == sorted(expected)


def test_overlapping_lists_give_no_duplicates():
    batch = run(
        tracks([8, 6]),
        FillParticleList(decayString="pi-:same"),
        ReconstructDecay(decayString="D+:x -> K- pi+ pi+:same"),
        ReconstructDecay(decayString="K_S0:x -> pi+ pi-:same"),
    )
    assert contents(batch, "D+:x") == by_hand(batch, 411, (-321, 211, 211))
    assert contents(batch, "K_S0:x") == by_hand(batch, 310, (211, -211))


def test_an_unflavoured_daughter_serves_both_conjugates_once():
    batch = toy_batch([[(np.zeros(3), np.array([1.0, i, 0]), (-1) ** i) for i in range(4)]])
    run(
        batch,
        ReconstructDecay(decayString="D0:x -> K+ K-"),
        ReconstructDecay(decayString="B+:x -> anti-D0:x pi+"),
        ReconstructDecay(decayString="B0:x -> anti-D0:x pi+ pi-"),
    )
    assert sorted(batch["B+:x"]["pdg"]) == [-521] * 4 + [521] * 4
    assert batch["B0:x"]["pdg"].tolist() == [511] * 4
    assert batch["B0:x"]["unflavoured"].all()


def test_several_decays_and_no_conjugation():
    texts = ["D0:x -> K- pi+", "D0:x -> K- pi+ pi+ pi-"]
    batch = run(
        tracks([7, 6]), ReconstructDecay(decayString=texts, dmID=3, chargeConjugation=False)
    )
    made = batch["D0:x"]
    assert set(made["pdg"]) == {421}
    assert set(zip(made.link("daughters").counts, made.extra_info["decayModeID"], strict=True)) == {
        (2, 3),
        (4, 4),
    }


def test_small_parts_change_nothing(monkeypatch):
    def made():
        decay = ReconstructDecay(decayString="D+:x -> K- pi+ pi+", cut="daughter(0, p) > 0.7")
        return run(tracks([9, 3, 12, 0, 7]), decay)["D+:x"].stack("px", "mass", "pdg")

    whole = made()
    monkeypatch.setattr(plan, "_PART", 3)
    np.testing.assert_array_equal(made(), whole)


@pytest.mark.parametrize("cap", [{"maximumNumberOfCandidates": 50}, {"maximumNumberOfTrials": 300}])
def test_a_runaway_event_is_capped_flagged_and_counted(cap):
    decay = ReconstructDecay(decayString="D0:x -> K- pi+ pi+ pi-", **cap)
    batch = run(tracks([6, 200, 5], seed=2), decay, ReconstructDecay(decayString="B+:x -> pi+"))
    free = run(tracks([6], seed=2), ReconstructDecay(decayString=decay.decayString))
    assert batch.extra_info[CAPPED].tolist() == [0, 1, 0]
    assert batch["D0:x"].counts[0] == len(free["D0:x"]) > 0
    assert 0 < batch["D0:x"].counts[1] <= max(cap.values())
    assert decay.counts[f"events that met a cap ({CAPPED})"] == 1


def test_lists_survive_an_event_file(tmp_path):
    star = "D*+:x -> D0:x pi+"
    batch = run(tracks([6, 0, 7]), ReconstructDecay(decayString="D0:x -> K- pi+"))
    writer = open_writer(tmp_path / "lists.root", format="events")
    writer.write(batch)
    writer.close({})
    (stored,) = bf.open(tmp_path / "lists.root").batches()
    for each in (batch, stored):
        run(each, ReconstructDecay(decayString=star))
    assert contents(stored, "D*+:x") == contents(batch, "D*+:x") != []


@pytest.mark.parametrize(
    ("decay", "cause"),
    [
        ("D0 -> K- pi+ pi+", "allowChargeViolation"),
        (["D0:a -> K- pi+", "D0:b -> K- K+"], "into one list"),
        ([], "into one list"),
        (["D0 -> K- pi+", "anti-D0 -> pi- K+"], "implied conjugate"),
    ],
)
def test_bad_decays_are_refused(decay, cause):
    with pytest.raises(bf.BillfishError, match=cause):
        ReconstructDecay(decayString=decay)


def test_a_list_that_nothing_fills_stops_the_job():
    processors = [FillParticleList(decayString="pi+"), ReconstructDecay(decayString="D0 -> K- pi+")]
    with pytest.raises(bf.BillfishError, match=r"no collection 'K\+'"):
        bf.testing.run(processors, [{"Particles": []}])
    with pytest.raises(bf.BillfishError, match="not a final-state particle"):
        FillParticleList(decayString="pi0:all")
