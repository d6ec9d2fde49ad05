import json
from pathlib import Path

import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose
from scipy.special import expit
from support.jobs import table
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app
from billfish.conditions.database import Database
from billfish.mva import train
from billfish.mva.archive import pack, unpack
from billfish.mva.graph import Graph
from billfish.mva.recipes import run
from billfish.mva.weightfile import Weightfile

EVENTS = Path(__file__).parents[3] / "examples/z-events.root"
MVA = "billfish_processors.generic.mva:MVA"
RECIPE = """\
payload: gauss
table: rows
features: {x: x, twice: 2 * y}
label: truth
models:
  all: {classes: {background: 0, Score: 1}}
steps:
  - type: fisher
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", str(tmp_path / "tags.db"))
    Path("r.yaml").write_text(RECIPE)


def write_rows(**changes):
    """Two rows to an event. The log-likelihood ratio is x."""
    rng, truth = np.random.default_rng(1), np.arange(20_000) % 2
    rows = {"x": rng.normal(truth - 0.5), "y": rng.normal(size=20_000), "truth": truth}
    with uproot.recreate("t.root") as file:
        file["rows"] = rows | {"entry": np.arange(20_000) // 2, "weight": 1.0 + truth} | changes


def command(*arguments):
    words = ["train", "r.yaml", "-i", "t.root", *arguments]
    return CliRunner().invoke(app, words, catch_exceptions=False)


def test_a_table_becomes_a_payload_with_a_report():
    write_rows()
    assert "new serves gauss" in command("--globaltag", "new", "-o", "g.weights").output
    database = Database("tags.db")
    data = database.read(database.tag("new").entries[0])
    assert data == Path("g.weights").read_bytes()
    model = Weightfile.load(data)["all"]
    assert_allclose(model.evaluate({"x": [-1, 1], "twice": [1, 0]}), [-1, 1], atol=0.06)
    assert model.training["validation_rows"] == 4000
    assert "held out" in Path("g.report.txt").read_text()
    with pytest.raises(bf.BillfishError, match="'new' exists already"):
        command("--globaltag", "new")


@pytest.mark.parametrize(("balance", "odds"), [("{}", 2), ("{0: 3, 1: 2}", 2 / 3)])
def test_event_weights_and_balance_set_the_prior(balance, odds):
    write_rows()
    steps = "steps=[{type: likelihood, inputs: x}]"
    model = train("r.yaml", ["t.root"], [steps, "likelihood.bins=10", f"balance={balance}"])["all"]
    found = model.evaluate({"x": [0.0], "twice": [0.0]})
    assert found == pytest.approx(expit(np.log(odds)), abs=0.02)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"truth": np.ones(20_000)}, "hold no 'background'"),
        ({"twice": np.ones(20_000)}, "has a column 'twice' with other values"),
        ({"truth": np.full(20_000, np.nan)}, "t.root: no truth"),
        ({"x": np.r_[np.zeros(19_999), np.inf]}, "'x' is infinite in row 19999"),
        ({"y": np.r_[np.nan, np.zeros(19_999)]}, "'twice' is missing or NaN in row 0"),
    ],
)
def test_a_bad_sample_is_refused_before_training(monkeypatch, changes, cause):
    write_rows(**changes)
    monkeypatch.setattr(run, "fit_steps", lambda *_: pytest.fail("it trained"))
    with pytest.raises(bf.BillfishError, match=cause):
        command("--globaltag", "new")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("fisher\n", "trees\n    leafs: 3\n", "r.yaml:9: trees: no parameter 'leafs'"),
        ("label:", "lable:", "r.yaml:4: no recipe key 'lable'"),
        ("twice:", "2 y:", "r.yaml:3: features: ROOT cannot use '2 y'"),
        ("2 * y", "2 * * y", "r.yaml:3: features"),
        ("Score: 1", "Score: 0", "r.yaml:6: all: a label is in two classes"),
        (
            "fisher\n",
            "fisher\nprocessors:\n  - type: FlavourTagInputs\n    jest: Jets\n",
            "r.yaml:11: FlavourTagInputs: no parameter 'jest'",
        ),
        ("fisher\n", "fisher\ninput: absent.root\n", "r.yaml:9: .*absent.root: no such file"),
    ],
)
def test_a_mistake_in_a_recipe_has_its_line(old, new, cause):
    Path("r.yaml").write_text(RECIPE.replace(old, new))
    with pytest.raises(bf.BillfishError, match=cause):
        train("r.yaml")


def test_a_single_input_is_found_beside_its_recipe():
    write_rows()
    Path("own").mkdir()
    Path("t.root").rename("own/t.root")
    Path("own/r.yaml").write_text(f"{RECIPE}input: t.root\n")
    assert train("own/r.yaml").training["inputs"] == ["t.root"]


def test_an_absent_input_is_named():
    with pytest.raises(bf.BillfishError, match=r"^input: t.root: no such file"):
        command("--globaltag", "new")


def test_an_interrupted_training_leaves_nothing(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    write_rows()
    Database("tags.db").create("old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(run, "fit_steps", interrupt)
    assert command("--globaltag", "new", "-o", "g.weights").exit_code != 0
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_trainer_gets_its_files_seed_and_checked_options():
    Path("mine.py").write_text(
        "from billfish.mva.weightfile import Weightfile\n"
        "def fit(files, seed, size: int = 1):\n"
        "    return Weightfile(tables={'seen': [files[0][1], seed, size]})\n"
    )
    Path("r.yaml").write_text("payload: p\nper_file: {Jets.njets: 2}\ntrainer: mine.py:fit\n")
    found = train("r.yaml", [EVENTS], ["Jets.njets=6", "seed=7", "options.size=8"])
    assert Weightfile.load(found.to_bytes()).tables["seen"].tolist() == [6, 7, 8]
    with pytest.raises(bf.BillfishError, match="Did you mean 'size'"):
        train("r.yaml", [EVENTS], ["options.sise=8"])


def test_a_trainer_may_make_several_payloads_and_see_the_globaltags():
    Path("mine.py").write_text(
        "from billfish.mva.weightfile import Weightfile\n"
        "def fit(files, seed, globaltags: list):\n"
        "    return {n: Weightfile(tables={n: [len(globaltags)]}) for n in 'ba'}\n"
    )
    Path("r.yaml").write_text("payload: [a, b]\nglobaltags: [ild]\ntrainer: mine.py:fit\n")
    command = ["train", "r.yaml", "-i", str(EVENTS), "-o", "x.weights", "--globaltag", "pair"]
    CliRunner().invoke(app, command, catch_exceptions=False)
    for name in "ab":
        assert Weightfile.load(f"{name}.weights").tables[name].tolist() == [1]
    assert Database("tags.db").tag("pair").payloads == ["a", "b"]
    with pytest.raises(bf.BillfishError, match="a dict of Weightfiles for a, c"):
        train("r.yaml", [EVENTS], ["payload=[a, c]"])


def test_the_mva_processor_applies_list_features_as_they_were_trained():
    Path("r.yaml").write_text("""\
payload: hard
processors: [{include: prepare-jets}]
collection: Jets
features: {p: "each(daughters, p)"}
label: TrueJetFlavour
models:
  first: {where: index == 0, classes: {other: [1, 4], b: 5}}
steps: [{type: sort, by: p}, {type: split, first: 1}]
""")
    train("r.yaml", [EVENTS]).save("hard.weights")
    steering = bf.Steering(
        conditions={"testing_payloads": ["hard.weights"]},
        tables={"own": {"collection": "Jets", "columns": {"top": "maxOf(daughters, p)"}}},
    ).include("prepare-jets")
    steering.add(MVA, weights="hard", collection="Jets", outputs={"Top": "p_1"})
    bf.run(steering, EVENTS, "out.root")
    jets = table(Path("out.root"), "own")
    assert_allclose(jets["Top"][::2], jets["top"][::2])
    assert np.isnan(jets["Top"][1::2]).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m["stacks"]["all"]["check_outputs"][0].__setitem__(0, 9), "check row 0"),
        (lambda m: m["stacks"]["all"]["features"][0].update(name="z"), "no variable 'x'"),
        (lambda m: m["stacks"]["all"]["steps"][0]["arrays"]["mean"].update(shape=[3]), "shape"),
        (lambda m: m["stacks"]["all"]["steps"][0]["arrays"]["mean"].update(sha256=""), "checksum"),
    ],
)
def test_a_stack_that_does_not_match_is_refused_at_load(change, cause):
    write_rows()
    members = unpack(train("r.yaml", ["t.root"]).to_bytes(), "")
    change(manifest := json.loads(members["weightfile.json"]))
    with pytest.raises(bf.BillfishError, match=cause):
        Weightfile.load(pack(members | {"weightfile.json": json.dumps(manifest).encode()}))


def test_a_graph_is_checked_against_its_values_and_columns():
    from support.models import linear_proto

    onnx, inputs = linear_proto([[1], [10]]).SerializeToString(), {"x": [[1, 2]]}
    saved = Weightfile(graphs={"g": Graph(onnx, inputs, {"y": [[21]]}, {"x": ["a", "b"]})})
    with pytest.raises(bf.BillfishError, match="column 1 of 'x' is 'b', where 'c'"):
        Weightfile.load(saved.to_bytes()).graphs["g"].require({"x": ["a", "c"]})
    with pytest.raises(bf.BillfishError, match="'y' is 21 where 20 was recorded"):
        Graph(onnx, inputs, {"y": [[20]]})
