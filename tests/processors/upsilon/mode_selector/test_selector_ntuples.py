import numpy as np
import pytest
import uproot
from support.b_candidates import INPUTS, SHAPES, event, select

import billfish as bf
from billfish_processors.upsilon.mode_selector import names
from billfish_processors.upsilon.mode_selector.raw_features import raw_features
from billfish_processors.upsilon.mode_selector.training import Collector

#: The event, PDG code, decayModeID and sigProb of each row. Event 2 has only a B0.
ROWS = np.array([(7, 521, 3, 0.2), (2, -511, 0, 0.1), (7, 511, 5, 0.4), (7, 521, 3, 0.3)])
TREES = {"B+:tag": {"tree": "Bp"}, "B0:tag": {"tree": "B0"}}


def ntuple(path, **trees):
    """Each tree has the rows with these PDG codes."""
    with uproot.recreate(path) as file:
        for name, codes in trees.items():
            number, pdg, mode, probability = ROWS[np.isin(abs(ROWS[:, 1]), codes)].T
            constants = INPUTS | SHAPES | {"__experiment__": 12, "__run__": 3}
            columns = {key: np.full(len(pdg), value) for key, value in constants.items()}
            own = {"PDG": pdg, "decayModeID": mode, "SignalProbability": probability}
            file.mktree(name, columns | own | {"__event__": number.astype(int)})
    return path


def features_from(path, **settings):
    collector = Collector()
    bf.run([{"include": "fei-ntuple"}, collector], path, set=settings, progress=False)
    (slots,) = collector.parts
    return raw_features(slots).T[np.argsort(slots.events["candidates"])]


@pytest.mark.parametrize("layout", ["one tree", "two trees", "two files"])
def test_an_ntuple_gives_the_features_of_the_same_candidates_in_events(tmp_path, layout):
    path, collections = tmp_path / "Bp.root", {}
    if layout == "one tree":
        ntuple(path, tags=(521, 511))
    elif layout == "two trees":
        ntuple(path, Bp=521, B0=511)
        collections = TREES
    else:
        ntuple(path, tags=521), ntuple(tmp_path / "B0.root", tags=511)
        collections = {"B0:tag": {"file": {"Bp": "B0"}}}
    found = features_from(path, columns={"base": "fei-ntuple", "collections": collections})
    events = [event(*((int(r[1]), *r[2:]) for r in ROWS if r[0] == number)) for number in (2, 7)]
    _, expected = select(events, {"experiment": 12}, training_mode=True)
    keys = [f"modeSelector_feat_{index:04d}" for index in range(names.RAW_SIZE)]
    assert found.tolist() == [[each.extra_info[key] for key in keys] for each in expected]


def test_an_ntuple_without_a_sector_is_refused(tmp_path):
    with pytest.raises(bf.BillfishError, match="B0:tag"):
        features_from(ntuple(tmp_path / "a.root", tags=521))
    columns = {"base": "fei-ntuple", "collections": TREES}
    with pytest.raises(bf.BillfishError, match="'B0'"):
        features_from(ntuple(tmp_path / "b.root", Bp=521), columns=columns)


@pytest.mark.parametrize("lacking", ["cosTBTO", "Dst0_deltaMassDiff", "aplanarity"])
def test_an_ntuple_without_a_feature_is_refused(tmp_path, monkeypatch, lacking):
    monkeypatch.delitem(SHAPES if lacking in SHAPES else INPUTS, lacking)
    with pytest.raises(bf.BillfishError, match=f"names the branch '{lacking}'"):
        features_from(ntuple(tmp_path / "a.root", tags=(521, 511)))


def test_the_shipped_steering_scores_an_ntuple(tmp_path):
    path, output = ntuple(tmp_path / "a.root", tags=(521, 511)), tmp_path / "tags.root"
    bf.run("mode-selector-ntuple", path, output, set=["ModeSelector.skip_nn_evaluation=true"])
    with uproot.open(output) as file:
        assert file["events"]["BplusScore"].array().tolist() == [-0.4, -0.1]
        table = file["candidates"].arrays(["SignalProbability", names.RANK], library="np")
    ranks = dict(zip(*table.values(), strict=True))
    assert ranks == pytest.approx({0.1: 1, 0.2: np.nan, 0.3: 1, 0.4: 1}, nan_ok=True)
