import json

import lightgbm
import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose
from onnx import TensorProto
from scipy.special import expit, softmax
from support import foreign_models as foreign

import billfish as bf
from billfish.errors import BillfishError
from billfish.mva.importers import load_any
from billfish.mva.importers.formats import convert
from billfish.mva.importers.weaver import read_weaver
from billfish.mva.particle_net import ParticleNet
from billfish.mva.weightfile import Weightfile

TMVA = foreign.DATA / "tmva"
#: What TMVA::Reader of ROOT 6.40 gave for the files beside it, which that ROOT trained.
ROOT = json.loads((TMVA / "outputs.json").read_text())


def imported(data, features=()):
    return Weightfile.load(convert(bytes(data), "file", features).to_bytes(), None)


def scores(data, rows, features=()):
    return imported(data, features)["model"].evaluate_matrix(np.array(rows, np.float32))


@pytest.mark.parametrize("name", ROOT["outputs"])
def test_tmva_agrees_with_root(name):
    found = scores((TMVA / f"{name}.xml").read_bytes(), ROOT["inputs"])
    # ROOT gives a regression as float32.
    assert_allclose(found, np.squeeze(ROOT["outputs"][name]), 3e-7 * (name == "regression"), 1e-6)


def test_tmva_keeps_its_classes_and_gives_its_expressions():
    text = (TMVA / "multiclass.xml").read_text().replace('Label="n"', 'Label="1n"')
    text = text.replace('Expression="n"', 'Expression="1n"')
    found = imported(text.replace('Expression="a"', 'Expression="TMath::Abs(px)"').encode())
    assert found["model"].outputs == ("jetB", "jetC", "jetO")
    assert found.usage.variables == {"a": "abs(px)", "1n": "extraInfo('1n')"}
    assert found.usage.optional == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_same_weightfile(encoding):
    for data in ((TMVA / "gradient.xml").read_bytes(), foreign.fastbdt_xml()):
        saved = ("\n " + data.decode()).replace("\n", "\r\n").encode(encoding)
        assert imported(saved).to_bytes() == imported(data).to_bytes()


@pytest.mark.parametrize("kind", foreign.FASTBDT)
@pytest.mark.parametrize("container", [bytes, foreign.in_root])
def test_fastbdt_agrees_with_its_library_also_where_features_are_missing(kind, container):
    stored = foreign.FASTBDT[kind]
    found = scores(container(foreign.fastbdt_xml(kind)), stored["inputs"])
    assert_allclose(found, stored["outputs"], atol=2e-7)


def test_a_bare_forest_of_fastbdt_stops_at_a_missing_feature():
    forest = b"0.5 0.1 1 1  1 0 2.0 1 9  3 1 2 3  3 0 0 0  3 0 0 0"
    xml = foreign.basf2_xml("FastBDT", ["x"], FastBDT_version=1, FastBDT_Weightfile=forest)
    expected = expit(2 * (0.5 + 0.1 * np.array([1, 2, 3])))
    assert_allclose(scores(xml, [[np.nan], [1.9999], [2]]), expected, atol=1e-7)


def test_basf2_features_are_converted_to_its_units():
    names = ["daughter__bo0__cm__spdr__bc", "abs(d0)", "extraInfo(dz)", "p"]
    found = imported(foreign.basf2_xml("Trivial", names, Trivial_output=0.25))
    expected = {"daughter(0, dr)": "daughter(0, (dr / 10))", "abs(d0)": "abs((-d0 / 10))"}
    assert found.usage.variables == expected
    assert found["model"].evaluate_matrix(np.ones((1, 4))).tolist() == [0.25]


@pytest.mark.parametrize("signal", [0, 1])
def test_basf2_picks_the_signal_of_two_scores_and_keeps_its_contract(signal):
    weights, rows = np.array([[1, -2], [0.5, 3]]), np.array([[0.3, -1], [2, 0.1]])
    keys = {"signal_class": signal, "contract_version": 2, "weightfile": "mc16"}
    xml = foreign.basf2_xml("ONNX", "ab", ONNX_Modelfile=foreign.softmax_onnx(weights, 1), **keys)
    assert_allclose(scores(xml, rows), softmax(rows @ weights, 1)[:, signal], atol=1e-6)
    assert load_any(xml, [2]).training["name"] == "mc16"
    with pytest.raises(BillfishError, match="contract version 2, newer"):
        load_any(xml)


def test_the_reference_points_of_basf2(shared):
    text = """
        0.338 0.079 0.16 0.048 0.877 0.367 0.5 0.436 0.33 0.76 0.176 0.899 0.062 0.794 0.477 0.725
        0.438 0.222 0.959 0.551 0.987 0.509 0.141 0.005 0.387 0.926 0.099 0.99 0.87 0.05 0.924 0.767
    """
    rows = np.float32(text.split()).reshape(2, 16)
    found = scores((shared / "data/weights/basf2/ONNX.xml").read_bytes(), rows)
    assert_allclose(found, [0.3328, 0.5779], atol=5e-5)


@pytest.mark.parametrize("kind", [TensorProto.FLOAT, TensorProto.DOUBLE])
@pytest.mark.parametrize("shape", [[1, -1], [-1, 2]])
def test_onnx_made_for_one_row_takes_many(kind, shape):
    nodes = [("Reshape", ["x", "shape"], ["y"]), ("Softmax", ["y"], ["output"])]
    onnx = foreign.onnx_of(nodes, {"x": [1, 2]}, {"y": None, "output": [1, 2]}, kind, shape=shape)
    rows = np.random.default_rng(1).normal(size=(7, 2))
    assert_allclose(scores(onnx, rows, "ab"), softmax(rows, 1), atol=1e-6)


def test_a_classifier_of_scikit_learn_gives_its_probabilities():
    keys = {"domain": "ai.onnx.ml", "classlabels_ints": [0, 1], "post_transform": "SOFTMAX"}
    keys |= {"coefficients": [1.0, 2.0, -1.0, 0.5], "intercepts": [0.0, 1.0]}
    mapping = {"domain": "ai.onnx.ml", "classlabels_int64s": [0, 1]}
    nodes = [
        ("LinearClassifier", ["x"], ["output_label", "p"], keys),
        ("ZipMap", ["p"], ["output_probability"], mapping),
    ]
    ports = dict.fromkeys(["output_label", "output_probability"])
    rows = np.array([[0.3, -1], [2, 0.1]])
    found = scores(foreign.onnx_of(nodes, {"x": [None, None]}, ports), rows, "ab")
    assert_allclose(found, softmax(rows @ [[1, -1], [2, 0.5]] + [0, 1], 1), atol=1e-6)


@pytest.mark.parametrize("as_xml", [True, False])
def test_every_neuron_and_normaliser_of_lcfivertex(as_xml):
    rows = np.random.default_rng(2).normal(1, 4, (200, 2)).astype(np.float32).astype(float)
    a, b = (rows[:, 0] - 1) / 2, rows[:, 1] / 5 - 1
    last = expit((a + 2 * b - 0.5) / 2) - np.tanh(3 * (b - a)) + 0.5 * (a > 0) - 1
    expected = 10 + 2 * np.clip(last / 0.8, -1, 1)
    assert_allclose(scores(foreign.mixed_net(as_xml), rows, "ab"), expected, atol=1e-12)


def unseen_rows():
    rows = foreign.tree_sample(2, seed=2)[0]
    rows[:3, 2] = [40, 1000, -1]
    return rows


@pytest.mark.parametrize("form", ["json", "ubj"])
@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary:logistic"},
        {"objective": "binary:logitraw", "num_parallel_tree": 2, "subsample": 0.5},
        {"objective": "multi:softprob", "num_class": 3},
        {"objective": "count:poisson", "booster": "dart", "rate_drop": 0.5},
        {"objective": "reg:squarederror", "tree_method": "exact", "gamma": 0.6},
    ],
)
def test_xgboost_models_agree_with_xgboost(settings, form):
    kinds = ["q", "q", "q" if "gamma" in settings else "c"]
    keys = {"feature_names": list("abc"), "feature_types": kinds, "enable_categorical": True}
    data = xgboost.DMatrix(*foreign.tree_sample(settings.get("num_class", 2)), **keys)
    booster, rows = xgboost.train(settings | {"nthread": 1}, data, 6), unseen_rows()
    expected = booster.predict(xgboost.DMatrix(rows, **keys))
    assert_allclose(scores(booster.save_raw(form), rows), expected, atol=1e-6)


def test_xgboost_stops_at_the_best_round_where_its_own_classifier_would():
    x, labels = foreign.tree_sample(2)
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(x, labels), 6)
    booster.set_attr(best_iteration="2", scikit_learn="{}")
    expected = booster.inplace_predict(x, iteration_range=(0, 3))
    assert_allclose(scores(booster.save_raw(), x, "abc"), expected, atol=1e-6)


@pytest.mark.parametrize(
    "settings",
    [
        {"objective": "binary", "sigmoid": 0.7},
        {"objective": "binary", "boosting": "rf", "bagging_freq": 1, "bagging_fraction": 0.5},
        {"objective": "multiclass", "num_class": 3, "zero_as_missing": True},
        {"objective": "multiclassova", "num_class": 3, "use_missing": False},
        {"objective": "poisson"},
        {"objective": "regression", "min_data_in_leaf": 500},
    ],
)
def test_lightgbm_models_agree_with_lightgbm(settings):
    sample = foreign.tree_sample(settings.get("num_class", 2))
    data = lightgbm.Dataset(*sample, feature_name=list("abc"), categorical_feature=[2])
    settings = {"verbosity": -1, "num_threads": 1, "min_data_per_group": 5} | settings
    booster, rows = lightgbm.train(settings, data, 6), unseen_rows()
    text = booster.model_to_string().replace("\n", "\r\n")
    assert_allclose(scores(text.encode(), rows), booster.predict(rows, num_threads=1), atol=1e-6)


def test_lists_of_particles_are_scaled_cut_and_masked():
    onnx, document = foreign.summing_net({"pf": ["a", "b"], "sv": ["c"]})
    net = ParticleNet(Weightfile.load(read_weaver(onnx, json.loads(document)).to_bytes()))
    offsets = np.array([0, 4, 4, 5])
    lists = {
        "a": bf.Jagged(offsets, np.array([3, 5, 99, 7, np.nan])),
        "b": bf.Jagged(offsets, np.array([1, 1, -99, 7, 2])),
        "c": bf.Jagged(np.array([0, 0, 2, 2]), np.array([2, 5])),
    }
    assert net.evaluate(lists).tolist() == [[7, -4, 0], [0, 0, 2.5], [1, 0.5, 0]]
    with pytest.raises(BillfishError, match="'b' differ in length"):
        net.evaluate(lists | {"b": lists["c"]})


GRADIENT = (TMVA / "gradient.xml").read_bytes()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"\x80\x04N.", "pickle"),
        (b"hello", "none of the formats"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE is refused"),
        (b"<a>" * 4_000_001, "limit of 4,000,000 XML tags"),
        (b"<a>" * 200_000 + b"</a>" * 200_000, "not of TMVA, basf2 or LCFIVertex"),
        (
            GRADIENT.replace(b"</Transformations>", b"<Transform/>" * 99 + b"</Transformations>"),
            "limit of 100 transforms",
        ),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"{i\x01a" + b"[" * 99, "more than 32 levels"),
        (b"{i\x01a[$d#L\x7f" + bytes(7), "cut short"),
        (GRADIENT[:9000], "cut-short XML: .* line"),
        (GRADIENT.replace(b'IVar="0"', b'IVar="9"'), r"tree \d: .*absent variable 9"),
        (GRADIENT.replace(b'NTrees="3"', b'NTrees="4"'), "holds 3 of its 4 trees"),
        (GRADIENT.replace(b"BDT::", b"SVM::"), "method 'SVM' is not supported"),
        (GRADIENT.replace(b">Grad<", b">AdaBoostR2<"), "AdaBoostR2"),
        (GRADIENT.replace(b"<Weights", b'<Weights PreselectionLowBkgVar0="1"'), "preselection"),
        (foreign.fastbdt_xml(features="ab"), "takes 3 features, but 2 are listed"),
        (foreign.fastbdt_xml(features="aab"), "'a' is listed twice"),
        (foreign.basf2_xml("FANN", "a"), "FANN: this method is not supported"),
        (foreign.in_root(b"", "TH1F"), "holds no MVA weightfile"),
        (foreign.in_root(foreign.fastbdt_xml())[:300], "damaged ROOT file"),
        (foreign.softmax_onnx(np.eye(2)), "does not name its 2 features.* --features"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_their_cause(data, cause):
    with pytest.raises(BillfishError, match=f"^file: .*{cause}"):
        convert(data, "file")
