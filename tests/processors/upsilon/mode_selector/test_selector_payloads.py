import numpy as np
import pytest
from support.b_candidates import constant_pair, event, linear_network, select
from support.foreign_models import basf2_xml, in_root, softmax_onnx

import billfish as bf
from billfish.conditions.folder import write_tag
from billfish_processors.upsilon.mode_selector import networks

CAT, MAIN = "modeSelector_cat_model_perf_c1", "modeSelector_main_model_perf_c1"


def tagged(folder, score, names=(CAT, MAIN), **more):
    """Steering keys for a globaltag whose networks give a B+ of mode 0 this score."""
    paths = constant_pair(folder, (0.1, 0.8, 0.1), {1: score, 138: 1 - score})
    payloads = {name: path.read_bytes() for name, path in zip(names, paths.values(), strict=True)}
    write_tag(folder / "tags", f"tag-{score}", payloads | more, publish=True)
    return {"globaltags": [f"tag-{score}"], "conditions": {"sources": [folder / "tags"]}}


def score_of(steering, **parameters):
    return select([event((521, 0))], steering, **parameters)[1][0].extra_info["BplusScore"]


def test_the_globaltag_alone_picks_the_training(tmp_path, caplog):
    assert [score_of(tagged(tmp_path, s)) for s in (0.2, 0.7)] == pytest.approx([0.2, 0.7])
    assert not [each for each in caplog.records if each.levelname == "WARNING"]


def test_named_payloads_warn_and_give_way_to_files(tmp_path, caplog):
    steering = tagged(tmp_path, 0.2, ("a", "b"))
    named = {"payload_cat_model": "a", "payload_main_model": "b"}
    paths = constant_pair(tmp_path, (0.1, 0.8, 0.1), {1: 1.0})
    assert score_of(steering, **named, **paths) == pytest.approx(1)
    assert "is named as" not in caplog.text
    assert score_of(steering, **named) == pytest.approx(0.2)
    assert caplog.text.count("is named as") == 2


def test_a_newer_contract_beside_ours_is_mentioned(tmp_path, caplog):
    steering = tagged(tmp_path, 0.2, modeSelector_cat_model_perf_c11=b"future")
    assert score_of(steering) == pytest.approx(0.2)
    assert "perf_c11, of a newer contract" in caplog.text


@pytest.mark.parametrize(
    ("main_keys", "message"),
    [
        ({"contract": 2}, "contract version 2, newer than .* Upgrade"),
        ({"name": "other"}, "has the training 'known', but .* has 'other'"),
    ],
)
def test_a_main_network_that_does_not_belong_is_refused(tmp_path, main_keys, message):
    with pytest.raises(bf.BillfishError, match=message):
        score_of({}, **constant_pair(tmp_path, (0.1, 0.8, 0.1), {1: 1.0}, **main_keys))


def test_two_supported_contracts_cannot_be_mixed(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "SUPPORTED_CONTRACTS", (1, 2))
    with pytest.raises(bf.BillfishError, match="has the contract version 1, but"):
        score_of({}, **constant_pair(tmp_path, (0.1, 0.8, 0.1), {1: 1.0}, contract=2))


@pytest.mark.parametrize(
    ("features", "classes", "message"),
    [
        (["msfeat_0", *"abcd"], 6, "has 6 classes, but the main network must have 139"),
        ([f"msfeat_{index}" for index in range(5)], 139, "wrong input size"),
        (["a", "b"], 139, "wrong input size"),
        (["msfeat_1644", *"abcd"], 139, "none of ModeSelector's 1644 features"),
        (["x", *"abcd"], 139, "Name each input msfeat_<index>"),
    ],
)
def test_a_network_of_another_shape_is_refused(tmp_path, features, classes, message):
    paths = constant_pair(tmp_path, (0.1, 0.8, 0.1), {1: 1.0})
    network = linear_network(features, np.zeros((classes, len(features))), np.zeros(classes))
    network.save(paths["main_model_path"])
    with pytest.raises(bf.BillfishError, match=message):
        score_of({}, **paths)


def test_basf2s_own_weightfiles_are_read_as_they_are(tmp_path):
    weights = np.zeros((5, 139))
    weights[-1, 1] = np.log(138)
    files = {
        "cat": (["msfeat_1"], np.array([[0, 1.0, 0]])),
        "main": (["msfeat_1", *"abcd"], weights),
    }
    for role, (features, matrix) in files.items():
        keys = {"weightfile": "mc16", "nClasses": matrix.shape[1]}
        xml = basf2_xml("ONNX", features, ONNX_Modelfile=softmax_onnx(matrix), **keys)
        (tmp_path / f"{role}.root").write_bytes(in_root(xml))
    paths = {f"{role}_model_path": tmp_path / f"{role}.root" for role in files}
    assert score_of({}, **paths) == pytest.approx(0.5)
