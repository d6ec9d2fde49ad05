"""The shipped steering and networks on simulated events."""

import numpy as np
import pytest
import uproot

import billfish as bf
from billfish.conditions.resolver import Conditions
from billfish.mva import train
from billfish.mva.weightfile import Weightfile
from billfish.report.write import write_report
from billfish_processors.upsilon.mode_selector import names

OF_EVENTS = ["BplusScore", *names.CATEGORY_KEYS]


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    """Half have a B that decays to a listed chain."""
    path = tmp_path_factory.mktemp("selector") / "events.root"
    settings = {"Generator.enrichment": 0.8, "Generator.continuum_share": 0.3}
    bf.run("simulate-upsilon", output=path, max_events=2000, seed=78, set=settings)
    return path


def tables(steering, source, name, **options):
    bf.run(steering, source, output := source.with_name(name), **options)
    with uproot.open(output) as file:
        return file["events"].arrays(library="np"), file["candidates"].arrays(library="np")


@pytest.fixture(scope="module")
def tags(events):
    return tables("mode-selector", events, "tags.root")


def test_correct_tags_score_high_with_the_sign_of_their_type(tags, events):
    of_events, candidates = tags
    first, correct = candidates[names.RANK] == 1, candidates["isSignal"] == 1
    signed = of_events["BplusScore"][candidates["entry"]] * np.sign(abs(candidates["PDG"]) - 516)
    assert np.sum(first & correct) > 100
    assert np.mean(signed[first & correct] > 0) > 0.9
    assert np.median(signed[first & correct]) > 0.3
    category = of_events["TrueCategory"][candidates["entry"]]
    assert np.median(signed[first & (category == (abs(candidates["PDG"]) == 511))]) < 0
    assert np.isnan(of_events["BplusScore"]).sum() == 2000 - len(set(candidates["entry"]))
    assert write_report([events.with_name("tags.root")], events.parent)[1] == []


def test_neither_truth_nor_the_batch_size_changes_a_score(tags, events):
    data = events.with_name("data.root")
    bf.run({"processors": [], "keep": ["drop MCParticles", "drop TruthLinks"]}, events, data)
    of_events, candidates = tables("mode-selector", data, "data-tags.root", batch_size=170)
    assert "TrueCategory" not in of_events
    assert of_events["BplusScore"] == pytest.approx(tags[0]["BplusScore"], abs=1e-5, nan_ok=True)
    assert np.array_equal(candidates[names.RANK], tags[1][names.RANK], equal_nan=True)


@pytest.mark.parametrize("with_context", [True, False])
def test_an_ntuple_of_the_candidates_gets_the_same_scores(tags, events, with_context):
    of_events, candidates = tags
    if not with_context:
        off = {"ModeSelector.use_context": False}
        of_events, _ = tables("mode-selector", events, "bare.root", set=off)
    columns = {name: candidates[name] for name in candidates if not name.startswith("modeSel")}
    columns = {k: v for k, v in columns.items() if with_context or k not in names.FURTHER_INPUTS}
    columns |= {name: of_events[name][candidates["entry"]] for name in names.EVENT_SHAPES}
    columns |= {f"__{name}__": candidates[name] for name in ("experiment", "run", "event")}
    with uproot.recreate(path := events.with_name(f"ntuple-{with_context}.root")) as file:
        file.mktree("tags", columns)
    found, _ = tables("mode-selector-ntuple", path, f"again-{with_context}.root")
    for key in OF_EVENTS:
        assert found[key] == pytest.approx(of_events[key][np.unique(candidates["entry"])], abs=1e-5)


def test_the_recipe_makes_both_payloads_but_never_from_the_feis_own_events(events, monkeypatch):
    files = train("mode-selector", [events], {"options.networks.epochs": 1})
    assert list(files) == ["modeSelector_cat_model_perf_c1", "modeSelector_main_model_perf_c1"]
    fei = Weightfile.load(Conditions(["belle2"]).payload("fei-hadronic", 0, 0))
    monkeypatch.setitem(fei.training, "inputs", [events.name])
    with pytest.raises(bf.BillfishError, match="the FEI was trained on a file of this name"):
        train("mode-selector", [events])


@pytest.mark.parametrize(
    ("included", "remedy"),
    [([], "Include the steering mode-selector-inputs"), (["fei", "prepare-tags"], "Add DstarVeto")],
)
def test_a_missing_prerequisite_is_named_with_its_remedy(events, included, remedy):
    selector = {"type": "ModeSelector", "addDstarVetoReco": False}
    with pytest.raises(bf.BillfishError, match=remedy):
        bf.run([*({"include": name} for name in included), selector], events)


@pytest.mark.parametrize("given", ["DstarVeto.particleLists", "ContinuumSuppression.candidates"])
def test_a_step_that_saw_only_one_list_stops_the_job(events, given):
    one_list = {given: "B+:feiHadronic", "Tags.cut": "not cosTBTO >= 0.9"}
    with pytest.raises(bf.BillfishError, match=f"'B0:tag' has no .* Run {given.split('.')[0]} on"):
        bf.run("mode-selector", events, max_events=100, set=one_list)


def test_the_veto_can_run_inside(tags, events):
    steps = [{"include": "fei"}, {"include": "prepare-tags"}, "TagContext", "ModeSelector"]
    steering = {
        "processors": steps,
        "tables": {"events": {}, "candidates": {"collection": "B:tag"}},
    }
    of_events, _ = tables(steering, events, "inside.root")
    assert np.array_equal(of_events["BplusScore"], tags[0]["BplusScore"], equal_nan=True)
