import numpy as np
import pytest
from support.b_candidates import (
    ALIASES,
    SHAPES,
    candidate,
    constant_pair,
    event,
    linear_network,
    of_list,
    select,
)

import billfish as bf
from billfish_processors.upsilon.mode_selector.names import MODE_PROBABILITY, RANK
from billfish_processors.upsilon.mode_selector.processor import ModeSelector

CHARGED, NEUTRAL = (0.2, 0.5, 0.3), (0.3, 0.1, 0.6)


def raw_vector(found):
    return np.array([found.extra_info[f"modeSelector_feat_{index:04d}"] for index in range(1644)])


def test_the_raw_vector_has_the_published_layout():
    veto = {"Dst0_deltaMassDiff": 0.01, "Dstp_deltaMassDiff": 0.06, "Dst0_chiProb": 0.5}
    candidates = (521, 3, 0.01), (521, 3, 0.2, veto), (521, 3, 0.2), (-511, 31, 0.4)
    _, (found,) = select([event(*candidates)], {"experiment": 12}, training_mode=True)
    expected = np.zeros((12, 136))
    expected[:, 7] = 21, 2.25, 4, 10, 2.75, 1.7, 0, 2.5, 0, 1.8, 2, 1.4
    expected[:, 134] = 41, 2.25, 4, 10, 2.75, 0, 0, 0, 0, 1.8, 2, 1.4
    of_event = [0.4, 0.7, 0.3, 0.1, 0.2, 0.6, -0.05, 0.25, 0.4, 134 / 50, 7 / 50, 1.2]
    assert raw_vector(found) == pytest.approx([*expected.ravel(), *of_event])
    assert "BplusScore" not in found.extra_info


def test_missing_and_infinite_inputs_are_zero_and_a_lone_sector_has_no_other():
    lacking = {"chiProb": np.inf, "deltaE": np.nan}
    selector, (found,) = select(
        [event((-521, 0, np.nan, lacking), thrust=np.nan)], training_mode=True
    )
    raw = raw_vector(found)
    assert raw[[0, 136, 9 * 136, 1633, 11 * 136, 1642]] == pytest.approx([0, 0, 0, 0, 1.4, -0.2])
    assert selector.counts["events with candidates that lack an event shape"] == 1


def test_the_score_is_the_likeliest_filled_slot_of_the_predicted_sector(tmp_path):
    paths = constant_pair(tmp_path, CHARGED, {0: 0.4, 1: 0.05, 7: 0.25, 73: 0.3})
    candidates = (521, 0, 0.9), (521, 3, 0.1), (521, 3, 0.05), (511, 0, 0.2), (-511, 5, 0.3)
    selector, (found, empty) = select([event(*candidates), event()], **paths)
    assert found.extra_info["BplusScore"] == pytest.approx(0.25)
    categories = [found.extra_info[f"modeSelector_cat{each}"] for each in ("B0", "Bp", "Cont")]
    assert categories == pytest.approx(CHARGED)
    assert of_list(found, "B+:tag", RANK) == [2, 1, None]
    assert of_list(found, "B+:tag", MODE_PROBABILITY) == pytest.approx([0.05, 0.25, None])
    assert of_list(found, "B0:tag", RANK) == [2, 1]
    assert of_list(found, "B0:tag", MODE_PROBABILITY) == [None, None]
    assert set(empty.extra_info) == set(SHAPES)
    assert selector.counts["events whose likeliest mode has no candidate"] == 1


@pytest.mark.parametrize(("bad_tag", "expected"), [(0.5, -0.6), (0.1, 0)])
def test_an_empty_predicted_sector_falls_back(tmp_path, caplog, bad_tag, expected):
    classes = {1: 0.1, 72: 0.1, 135: 0.2, 136: bad_tag, 138: 0.6 - bad_tag}
    paths = constant_pair(tmp_path, NEUTRAL, classes)
    selector, (found,) = select([event((521, 0))], output_variable="mine", **paths)
    assert found.extra_info["mine"] == pytest.approx(expected)
    assert "BplusScore" not in found.extra_info
    assert of_list(found, "B+:tag", RANK) == [1]
    assert selector.counts["events without a candidate of the predicted type"] == 1
    assert ("without a candidate of the predicted type" in caplog.text) == bool(expected)


def test_ties_go_to_b0_to_the_lower_slot_and_to_the_first_candidate(tmp_path):
    paths = constant_pair(tmp_path, (0.4, 0.4, 0.2), {75: 0.3, 80: 0.3, 138: 0.4})
    candidates = (
        (-511, 4),
        (511, 1),
        (511, 1),
        (521, 9),
        (521, 2),
        (521, 1, np.nan),
        (521, 2, np.nan),
    )
    _, (found,) = select([event(*candidates)], **paths)
    assert found.extra_info["BplusScore"] == pytest.approx(-0.3)
    assert of_list(found, "B0:tag", RANK) == [2, 1, None]
    assert of_list(found, "B+:tag", RANK) == [2, 1, 3, None]


def test_dense_networks_get_their_columns_and_the_category_outputs(tmp_path):
    random = np.random.default_rng(3)
    columns = [1643, 1, 136 * 9 + 1, 1640]
    features = [f"msfeat_{index}" for index in columns]
    first, second = random.normal(0, 0.1, (3, 4)), random.normal(0, 0.1, (139, 8))
    linear_network(features, first, [0, 9, 7], experiments=[20, 7]).save(tmp_path / "cat")
    linear_network([*features, *"abcd"], second, np.zeros(139)).save(tmp_path / "main")
    paths = {"cat_model_path": tmp_path / "cat", "main_model_path": tmp_path / "main"}
    for experiment, taken_as in ((7, 7), (1003, 20)):
        _, (found,) = select([event((521, 0, 0.02))], {"experiment": experiment}, **paths)
        inputs = [taken_as / 10, 3, 1.8, 0.1]
        odds = np.exp(first @ inputs + [0, 9, 7])
        classes = np.exp(second @ [*inputs, *odds / odds.sum(), 1])
        assert found.extra_info["BplusScore"] == pytest.approx(classes[1] / classes.sum(), 1e-5)


@pytest.mark.parametrize(
    "outside",
    [{"Mbc": 5.23}, {"deltaE": -0.2}, {"deltaE": 0.1}, {"cosTBTO": 0.95}, {"sigProb": 1e-3}],
)
@pytest.mark.parametrize(("applied", "ranks"), [(True, [None, 1]), (False, [2, 1])])
def test_candidates_outside_the_preselection_are_reported(caplog, outside, applied, ranks):
    events = [event((521, 1, outside), (521, 0))]
    _, (found,) = select(events, skip_nn_evaluation=True, apply_preselection=applied)
    assert of_list(found, "B+:tag", RANK) == ranks
    assert "1 of 2 candidates fail the training's preselection" in caplog.text
    assert "all outputs are placeholders" in caplog.text


def test_a_tighter_cut_than_the_trainings_is_reported(caplog):
    random = np.random.default_rng(1)
    limits = {"Mbc": (5.23, 5.29), "deltaE": (-0.15, 0.1), "cosTBTO": (0, 0.9)}
    spread = [{key: random.uniform(*ends) for key, ends in limits.items()} for _ in range(2000)]
    select([event(*((521, 0, 0.02, each) for each in spread))], skip_nn_evaluation=True)
    assert "No candidate is near the training's sigProb > 0.001. " in caplog.text


def test_a_mode_without_a_slot_is_left_out_and_counted():
    events = [event((521, 36), (511, 32), (511, np.nan), (511, 0.5), (521, -1))]
    selector, (found,) = select(events, skip_nn_evaluation=True)
    assert "BplusScore" not in found.extra_info
    assert selector.counts["candidates left out for a decayModeID without a slot"] == 5


def test_swapped_lists_are_refused():
    events = [event() | {"B+:tag": [candidate(511, 0)]}]
    with pytest.raises(bf.BillfishError, match="bp_list takes candidates of PDG code ±521"):
        select(events, skip_nn_evaluation=True)


def test_debug_prints_the_first_events_with_candidates(capsys):
    events = [event(), *(event((521, 0, 0.25)) for _ in range(3))]
    select(events, skip_nn_evaluation=True, debug=True, debug_max_events=2)
    printed = capsys.readouterr().out
    assert printed.count("1: 26, 137: 2.25") == printed.count("BplusScore = 0.25") == 2


def test_ranks_and_scores_agree_with_a_plain_loop(tmp_path):
    random = np.random.default_rng(8)
    probabilities = random.dirichlet(np.ones(139))
    paths = constant_pair(tmp_path, CHARGED, dict(enumerate(probabilities)))
    drawn = [
        [
            (random.choice([521, -521, 511, -511]), random.integers(3), random.integers(1, 5) / 5)
            for _ in range(random.integers(12))
        ]
        for _ in range(600)
    ]
    selector = ModeSelector(addDstarVetoReco=False, **paths)
    for found in bf.testing.run(selector, [event(*each) for each in drawn], aliases=ALIASES).events:
        for name in ("B+:tag", "B0:tag"):
            slots = {}
            for each in sorted(found[name], key=lambda each: -each.extra_info["sigProb"]):
                slots.setdefault(int(2 * each.extra_info["decayModeID"] + (each.pdg > 0)), each)
            merit = {
                slot: probabilities[slot] if name == "B+:tag" else each.extra_info["sigProb"]
                for slot, each in slots.items()
            }
            order = [slots[slot] for slot in sorted(slots, key=lambda slot: (-merit[slot], slot))]
            expected = [order.index(each) + 1 if each in order else None for each in found[name]]
            assert of_list(found, name, RANK) == expected
            if name == "B+:tag" and slots:
                assert found.extra_info["BplusScore"] == pytest.approx(max(merit.values()), 1e-5)


def test_fallbacks_as_common_as_in_the_training_give_no_warning(tmp_path, caplog):
    paths = constant_pair(tmp_path, NEUTRAL, {72: 0.5, 136: 0.5}, fallback_share=0.2)
    select([event((521, 0)), event((-511, 0))], **paths)
    assert "without a candidate" not in caplog.text
