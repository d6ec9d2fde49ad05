import numpy as np
import pytest
from support.b_candidates import ALIASES, event, of_list, select

import billfish as bf
from billfish.mva.weightfile import Weightfile
from billfish_processors.upsilon.mode_selector import names
from billfish_processors.upsilon.mode_selector.training import Collector, Settings, train_pair


def toy_event(random, category, sign=None, Mbc=5.28):
    """Both B types have candidates of any sigProb. Only the true one has a good daughter."""
    sign, true = sign or random.choice([1, -1]), (511, 521, np.nan)[category]
    candidates = []
    for pdg in (521, 511):
        for mode in range(2):
            signal = pdg == true and mode == 1
            inputs = {"isSignal": signal, "Bdaughter_sigProb": 0.9 if signal else 0.1, "Mbc": Mbc}
            inputs |= {"mostcommonBTagPDG": sign * true, "mostcommonBTagIndex": 1}
            inputs |= {"mostcommonBTagDeltaP": 0.5, "isContinuumEvent": category == 2}
            candidates.append((sign * pdg, mode, random.uniform(0.002, 0.02), inputs))
    return event(*candidates)


@pytest.fixture(scope="module")
def examples():
    random, collector = np.random.default_rng(5), Collector()
    bf.testing.run(collector, [toy_event(random, n % 3) for n in range(450)], aliases=ALIASES)
    return collector.parts[0]


@pytest.fixture(scope="module")
def trained(examples, tmp_path_factory):
    folder, paths = tmp_path_factory.mktemp("networks"), {}
    for architecture, epochs in (("shared", 3), ("dense", 12)):
        files = train_pair(
            examples, 1, Settings(architecture=architecture, epochs=epochs, continuum_weight=1)
        )
        paths[architecture] = {}
        for key, file in zip(("cat_model_path", "main_model_path"), files.values(), strict=True):
            file.save(paths[architecture].setdefault(key, folder / f"{architecture}-{key}"))
    return paths


@pytest.mark.parametrize("architecture", ["shared", "dense"])
def test_the_networks_find_the_planted_tag_whatever_its_mbc(trained, architecture):
    scores = []
    for mass in (5.28, 5.24):
        random = np.random.default_rng(6)
        events = [toy_event(random, category, Mbc=mass) for category in range(3)]
        _, (neutral, charged, continuum) = select(events, **trained[architecture])
        scores.append([each.extra_info["BplusScore"] for each in (neutral, charged, continuum)])
    assert scores[0] == scores[1]
    assert scores[0] == pytest.approx([-1, 1, 0], abs=0.4)
    assert (
        of_list(charged, "B+:tag", names.RANK) == of_list(neutral, "B0:tag", names.RANK) == [2, 1]
    )


def test_shared_weights_treat_both_charges_alike_in_any_batch(trained):
    pair = [toy_event(np.random.default_rng(7), 1, sign) for sign in (1, -1)]
    _, together = select([event((511, 31)), *pair, event()], **trained["shared"])
    _, (alone,) = select([toy_event(np.random.default_rng(7), 1, 1)], **trained["shared"])
    scores = [each.extra_info["BplusScore"] for each in (*together[1:3], alone)]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-5)


def test_shared_weights_give_a_finite_score_for_any_input(trained):
    inputs = ["sigProb", "chiProb", "Bdaughter_sigProb", "deltaE", "cosTBTO", *names.VETO_DELTAS]
    events = [
        event((521, 35, {name: value}), thrust=value)
        for name in inputs
        for value in (np.nan, np.inf, -1e300, 1e300, 0)
    ]
    _, found = select(events, apply_preselection=False, **trained["shared"])
    assert all(abs(each.extra_info["BplusScore"]) <= 1 for each in found)


def test_dense_networks_take_only_the_columns_that_examples_fill(trained):
    (model,) = Weightfile.load(trained["dense"]["cat_model_path"]).values()
    slots = (0, 1, 2, 3, 72, 73, 74, 75)
    columns = [136 * block + slot for block in (0, 1, 2, 3, 4, 9, 11) for slot in slots]
    assert model.features == tuple(f"msfeat_{each}" for each in (*columns, *range(1632, 1644)))


def test_networks_of_two_trainings_or_in_the_wrong_place_are_refused(trained):
    category, main = trained["shared"].values()
    with pytest.raises(bf.BillfishError, match="one training"):
        select([event()], **trained["dense"] | {"main_model_path": main})
    with pytest.raises(bf.BillfishError, match="not ModeSelector's category network"):
        select([event()], cat_model_path=main, main_model_path=category)


def test_a_training_needs_all_three_categories(examples):
    with pytest.raises(bf.BillfishError, match="150 B0, 0 B\\+ and 0 continuum"):
        train_pair(examples.take(np.arange(0, 450, 3)), 1, Settings())
