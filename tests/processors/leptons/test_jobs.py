import csv

import numpy as np
import pytest
import uproot

import billfish as bf
from billfish.conditions.folder import write_tag
from billfish.mva import train
from billfish.report.samples import Sample
from billfish.report.statistics import auc
from billfish.report.write import write_report
from billfish_processors.leptons.performance import Candidates, gini_gain, working_points


@pytest.fixture(scope="module")
def events(tmp_path_factory):
    path = tmp_path_factory.mktemp("electrons") / "events.root"
    samples = {"Generator.samples": ["z_ee", "ttbar", "w_e"]}
    bf.run("simulate-electrons", output=path, max_events=372, seed=5, set=samples)
    return path


@pytest.fixture(scope="module")
def output(events):
    bf.run("electron-id", events, path := events.with_name("id.root"))
    return path


def table(path, name="electrons"):
    return uproot.open(path)[name].arrays(library="np")


def test_the_shipped_weights_suit_the_simulation(output):
    found = table(output)
    true = found["IsTrueElectron"] == 1
    assert np.mean(found["IsEM"][true] == 0) == pytest.approx(
        0.67, abs=3.5 * np.sqrt(0.22 / true.sum())
    )
    assert np.mean(found["IsEM"][~true] == 0) < 0.015
    for score in ("Likelihood", "BDT", "BDTIsolated"):
        assert np.isfinite(found[score]).all()
        assert auc(found[score], true) > 0.97
    assert set(found["TrueOrigin"][~true]) >= {2, 3, 5, 6}
    assert 0.8 < table(output, "true_electrons")["HasCandidate"].mean() < 0.98


def test_the_batch_size_changes_nothing(events, output, tmp_path):
    bf.run("electron-id", events, tmp_path / "small.root", batch_size=37)
    np.testing.assert_equal(table(tmp_path / "small.root"), table(output))


def test_the_shipped_working_points_keep_their_efficiencies(events, tmp_path):
    points = {"type": "WorkingPoints", "jets": "Electrons", "points": "electron-working-points"}
    steps = [{"include": "electron-id"}, points | {"tags": ["BDT"]}]
    bf.run(steps, events, tmp_path / "points.root")
    found = table(tmp_path / "points.root")
    true = found["IsTrueElectron"] == 1
    for point, aim in {"Loose": 0.9, "Medium": 0.82, "Tight": 0.67}.items():
        error = np.sqrt(aim * (1 - aim) / true.sum())
        assert found[f"BDT{point}"][true].mean() == pytest.approx(aim, abs=3.5 * error)


def test_the_soft_electron_tagger_takes_the_identified_electrons(events, tmp_path):
    bf.run("soft-electron-tag", events, tmp_path / "soft.root")
    jets = table(tmp_path / "soft.root", "jets")
    # In the other samples, prompt electrons pass for light jets.
    in_top = table(tmp_path / "soft.root", "events")["Sample"][jets["entry"]] == 7
    has_electron, flavour = jets["SoftElectron"][in_top] >= 0, jets["TrueJetFlavour"][in_top]
    assert has_electron[flavour == 5].mean() > max(0.02, 3 * has_electron[flavour == 1].mean())


def test_the_report_counts_fakes_per_jet(output, tmp_path):
    write_report([output], tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(word in page for word in ("Preselection", "Working points", "HadronicLeakage"))
    with (tmp_path / "report-working-points.csv").open(encoding="utf-8") as file:
        rows = {(r["method"], r["point"], r["events"]): r for r in csv.DictReader(file)}
    row, found, events = (
        rows["Likelihood", "loose", "ttbar"],
        table(output),
        table(output, "events"),
    )
    passed = (found["Likelihood"] >= float(row["cut"])) & (found["IsTrueElectron"] == 0)
    jets = events["TrueJets"][events["Sample"] == 7].sum()
    assert float(row["fake_rate"]) == pytest.approx(np.sum(passed & (found["Sample"] == 7)) / jets)
    with pytest.raises(bf.BillfishError, match="working points need 1,000"):
        write_report([output], tmp_path / "points.html", globaltag="too-few")


@pytest.mark.parametrize("has_truth", [True, False])
def test_the_report_needs_neither_vetoed_nor_true_electrons(events, tmp_path, has_truth):
    keep = [] if has_truth else ["drop TrueElectrons"]
    copy = {"processors": [], "format": "events", "keep": keep}
    bf.run(copy, events, few := tmp_path / "few.root", max_events=60)
    bf.run("electron-id", few, path := tmp_path / "id.root", set={"MuonVeto.delta_r": 0})
    assert len(table(path, "vetoed_electrons")["et"]) == 0
    _, gaps = write_report([path], tmp_path / "report.html")
    assert any("no preselection efficiency" in gap for gap in gaps) != has_truth
    assert (tmp_path / "report-efficiency.csv").exists() == has_truth


def uniform_sample(size=10_000):
    score = np.tile((np.arange(size) + 0.5) / size, 2)
    columns = {"BDT": score, "IsTrueElectron": np.repeat([1.0, 0.0], size)}
    return Sample("flat", ("flat.root",), columns | {"weight": np.ones(2 * size)}, frozenset())


def test_working_points_are_the_quantiles_of_the_electrons():
    assert working_points(uniform_sample()).tables["BDT"] == pytest.approx(
        [0.1, 0.18, 0.33], abs=2e-4
    )


def test_without_jets_fakes_are_counted_per_candidate():
    candidates = Candidates(uniform_sample())
    passing = candidates.ranked("BDT", candidates.fakes).passing(0.96)
    assert candidates.fake_rate(passing, candidates.groups["all"]) == pytest.approx((0.04, 0.002))


@pytest.mark.parametrize(("shift", "gain"), [(0.0, 0.0), (0.5, 1 / 3), (2.0, 1.0)])
def test_gini_gain_of_shifted_boxes(shift, gain):
    box = np.arange(1000) / 1000
    values, is_signal = np.append(box, box + shift), np.arange(2000) >= 1000
    assert gini_gain(values, is_signal, np.where(is_signal, 7.0, 1.0)) == pytest.approx(
        gain, abs=2e-3
    )


def identified(training, test, folder, overrides=(), **keys):
    payloads = train("electron-id-cms", [training], overrides)
    stored = {name: each.to_bytes() for name, each in payloads.items()}
    write_tag(folder / "tags", "own", stored, description="Test.")
    keys["conditions.sources"] = [str(folder / "tags")]
    bf.run("electron-id-cms", test, folder / "cms.root", globaltags="own", set=keys)
    return table(folder / "cms.root")


def test_training_and_evaluation_on_nanoaod(shared, tmp_path):
    other = shared / "data/cms/nanoAOD_2015_CMS_Open_Data_ttbar.root"
    found = identified(shared / "data/cms/nano_tt_v12.root", other, tmp_path)
    assert (len(found["et"]), found["IsTrueElectron"].sum()) == (69, 49)
    assert auc(found["BDTIsolated"], found["IsTrueElectron"] == 1) > 0.8
    write_report([tmp_path / "cms.root"], tmp_path / "cms.html")


def test_a_missing_branch_is_refused_with_the_nearest_names(shared):
    own = {"ElectronCandidates": {"extra_info": {"R9": "Electron_r99"}}}
    columns = {"options.columns": {"base": "cms-electrons", "collections": own}}
    with pytest.raises(bf.BillfishError, match=r"Electron_r99.*Electron_r9\b"):
        train("electron-id-cms", [shared / "data/cms/nano_tt_v12.root"], columns)


def test_training_and_evaluation_on_a_flat_table(tmp_path):
    rng = np.random.default_rng(2)
    label = rng.random(3000) < 0.5
    with uproot.recreate(tmp_path / "flat.root") as file:
        branches = {"width": rng.normal(2.0 * ~label), "label": label * 1.0, "pt": 20 + 0.0 * label}
        file.mktree("candidates", branches)
    own = {"pt": "pt", "eta": 0, "phi": 0, "mass": 0}
    keys = {"Width": "width", "IsTrueElectron": "label"}
    columns = {"collections": {"ElectronCandidates": {"columns": own, "extra_info": keys}}}
    recipes = {name: {} for name in ("electron-likelihood", "electron-trees-isolated")}
    recipes["electron-trees"] = {"trees.leaves": 3}
    recipes["electron-cuts"] = {"cuts.edges": {}, "cuts.bits": {1: {"Width": "low"}}}
    options = {"columns": columns, "shared.features": ["Width"], "recipes": recipes}
    overrides = {f"options.{key}": value for key, value in options.items()}
    found = identified(
        tmp_path / "flat.root", tmp_path / "flat.root", tmp_path, overrides, columns=columns
    )
    # Unit Gaussians that lie 2 apart have an AUC of Φ(√2), and a cut at 67% keeps Φ(0.44 - 2).
    for score in ("Likelihood", "BDT"):
        assert auc(found[score], label) == pytest.approx(0.921, abs=0.02)
    assert np.mean(found["IsEM"][~label] == 0) == pytest.approx(0.059, abs=0.03)
