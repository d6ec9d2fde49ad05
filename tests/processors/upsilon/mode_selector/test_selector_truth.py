import numpy as np
import pytest
from support.b_candidates import ALIASES, event, of_list, select

import billfish as bf
from billfish_processors.upsilon.mode_selector import truth
from billfish_processors.upsilon.mode_selector.generated import TrueCategory
from billfish_processors.upsilon.mode_selector.training import Collector


def of(pdg, delta_p, signal=0, index=1, mode=-1):
    return {
        **{"mostcommonBTagPDG": pdg, "mostcommonBTagDeltaP": delta_p, "isSignal": signal},
        **{"mostcommonBTagIndex": index, "genDecayModeID": mode, "isContinuumEvent": 0},
    }


CONTINUUM = {"isContinuumEvent": 1}


@pytest.mark.parametrize(
    ("candidates", "charged", "category", "label"),
    [
        ([(521, 2, 0.1, of(521, 0.3, 1)), (521, 5, 0.9, of(521, 0.01))], True, 1, 5),
        ([(521, 2, 0.9, of(521, 0.01, 1)), (521, 5, 0.1, of(521, 0.1, 1))], True, 1, 11),
        ([(521, 2, 0.1, of(521, 0.01, 1)), (-521, 5, 0.9, of(-521, 0.1, 1, 2))], True, 1, 5),
        ([(521, 2, 0.9, of(521, 0.1, 1)), (-521, 5, 0.1, of(-521, 0.1, 1, 2))], True, 1, 5),
        ([(521, 2, 0.5, of(521, 0.1, 1)), (-521, 5, 0.5, of(-521, 0.1, 1, 2))], True, 1, 10),
        ([(521, 2, 0.9, of(521, 0.14)), (521, 5, 0.1, of(521, 0.1))], True, 1, 11),
        ([(521, 2, 0.9, of(521, 0.16)), (521, 5, 0.1, of(-521, 0.01))], True, 1, 136),
        ([(511, 23, 0.5, of(-511, 0.1))], False, 0, 119),
        ([(511, 24, 0.5, of(-511, 0.1))], False, 0, 136),
        ([(511, 0, 0.9, of(511, 0.01, 1)), (521, 0, 0.1, of(511, 0.1))], True, 0, 137),
        ([(521, 0, 0.5, CONTINUUM)], True, 2, 138),
        ([(521, 0, 0.5, of(np.nan, np.nan))], True, -1, 136),
    ],
)
def test_labels_follow_the_published_rules(candidates, charged, category, label):
    collector = Collector()
    bf.testing.run(collector, [event(*candidates)], aliases=ALIASES)
    (slots,) = collector.parts
    assert truth.category_labels(slots).tolist() == [category]
    assert truth.main_labels(slots, np.array([charged])).tolist() == [label]


def test_calibration_weights_are_those_of_the_likeliest_candidate():
    events = [
        event((521, 3, 0.9, of(521, 0.1)), (511, 0, 0.1, of(511, 0.1))),
        event((-511, 7, 0.9, of(-511, 0.1))),
        event((521, 3, 0.9, of(-511, 0.1, mode=19))),
        event((521, 3, 0.9, CONTINUUM)),
    ]
    _, found = select(events, training_mode=True, store_fei_calib_weight=True)
    stored = [each.extra_info["modeSelector_feiCalibWeight"] for each in found]
    assert stored == pytest.approx([1.385, 1.123, np.nan, 1], nan_ok=True)
    trained = [each.extra_info["modeSelector_tr_fei_calib_weight"] for each in found]
    assert trained == pytest.approx([1.385, 1.123, 1.881, 1])


def test_training_mode_exposes_seventeen_truth_values_and_the_signal_slots():
    candidates = (521, 1, 0.6, of(521, 0.2, mode=4)), (521, 4, 0.3, of(521, 0.02, 1, mode=4))
    _, (found,) = select([event(*candidates, (521, 4, 0.1, of(521, 0.01, 1)))], training_mode=True)
    values = {k[16:]: v for k, v in found.extra_info.items() if k.startswith("modeSelector_tr_")}
    assert values == {
        **{"is_cont": 0, "gen_pdg": 521, "bp_is_best": 1, "best_sigprob": 0.6},
        **{"fei_calib_weight": 1.277, "bp_gen_fei_calib_weight": 1.277},
        **{"bp_gen_decay_mode_id": 4, "best_bp_sigprob_iid": 3, "bp_tag_is_gen": 1},
        **{"best_bp_iid": 9, "best_bp_dp": 0.02, "best_b0_iid": -1, "best_b0_dp": np.inf},
        **{"b0_gen_decay_mode_id": -1, "best_b0_sigprob_iid": -1, "b0_tag_is_gen": 0},
        "b0_gen_fei_calib_weight": 1,
    }
    assert of_list(found, "B+:tag", "modeSelector_trainSigInputId") == [None, 9, None]


def family(code, *daughters):
    """A true particle and its descendants, each daughter a code or the arguments of a family."""
    below = [family(*each) if isinstance(each, tuple) else family(each) for each in daughters]
    mother = bf.MCParticle.new(pdg=code, daughters=[each[0] for each in below])
    return [mother, *(member for each in below for member in each)]


def test_the_true_category_and_the_generated_mode():
    rho, d0 = (-213, -211, (111, 22, 22)), (421, -321, 211)
    decays = [
        family(-521, d0, rho, 22),
        family(-521, (423, d0, 22), -211),
        family(-511, (443, 13, -13), (-311, (310, 211, -211))),
        family(-521, d0, (221, 22, 22), -211),
        family(*d0),
        [],
    ]
    tags = [[bf.Particle.new(extra_info={"mostcommonBTagIndex": i})] for i in (0, 0, 0, 0, -1, 7)]
    events = [{"MCParticles": true, "B:tag": own} for true, own in zip(decays, tags, strict=True)]
    found = bf.testing.run(TrueCategory, events).events
    assert [each.extra_info.get("TrueCategory") for each in found] == [1, 1, 0, 1, 2, None]
    assert [of_list(each, "B:tag", "genDecayModeID")[0] for each in found] == [
        1,
        15,
        23,
        -1,
        -1,
        -1,
    ]
