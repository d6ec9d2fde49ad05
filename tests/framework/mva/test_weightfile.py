import hashlib
import io
import json
import os
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose
from onnx import helper
from support.models import linear_model, linear_proto

from billfish.conditions.run import Payload
from billfish.errors import BillfishError
from billfish.mva import archive, onnx_graph
from billfish.mva.preprocessing import Preprocessing
from billfish.mva.weightfile import Weightfile

VERSION_1 = Path(__file__).parent / "data" / "version-1.weights"


def edited(change):
    """The bytes of a weightfile after `change(manifest, members)`."""
    with zipfile.ZipFile(io.BytesIO(Weightfile({"b": linear_model()}).to_bytes())) as file:
        members = {name: file.read(name) for name in file.namelist()}
    manifest = json.loads(members["weightfile.json"])
    change(manifest, members)
    return archive.pack(members | {"weightfile.json": json.dumps(manifest).encode()})


def test_version_1_reads_whole():
    weightfile = Weightfile.load(VERSION_1, contracts=[2])
    assert (weightfile.format, weightfile.contract) == (1, 2)
    assert weightfile.training == {"sample": "Z → bb"}
    assert list(weightfile) == ["plain", "shaped"]
    shaped = weightfile["shaped"]
    assert (shaped.features, shaped.outputs) == (("mass", "length"), ("first", "second"))
    assert shaped.training == {"seed": 7}
    rows = {"mass": [4.0, np.nan], "length": [-30.0, 10.0]}
    assert_allclose(weightfile["plain"].evaluate(rows), [-296, 100])
    expected = [[(np.tanh(4 / 5) - 0.5) / 2, -np.log(4)], [-3, np.log(2)]]
    assert_allclose(shaped.evaluate(rows), expected, rtol=1e-6)


def test_saving_what_was_loaded_gives_the_same_bytes():
    assert Weightfile.load(VERSION_1, None).to_bytes() == VERSION_1.read_bytes()


def test_a_training_record_may_hold_numpy_values_and_paths():
    record = {"jets": np.int64(5), "losses": np.array([0.5]), "input": Path("z.root")}
    loaded = Weightfile.load(Weightfile({"b": linear_model()}, training=record).to_bytes())
    assert loaded.training == {"jets": 5, "losses": [0.5], "input": "z.root"}


def test_features_match_by_name_and_an_absent_one_is_an_error():
    model = linear_model()
    assert model.evaluate({"length": [2], "spare": [9], "mass": [1]}).tolist() == [21]
    with pytest.raises(BillfishError, match="'length', which is absent. Did you mean 'Length'"):
        model.evaluate({"mass": [1], "Length": [2]})
    with pytest.raises(BillfishError, match="of one length"):
        model.evaluate({"mass": [1], "length": [2, 3]})


def test_no_rows_give_no_scores():
    weightfile = Weightfile.load(VERSION_1, None)
    shapes = [model.evaluate({"mass": [], "length": []}).shape for model in weightfile.values()]
    assert shapes == [(0,), (0, 2)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("transform", ["none", "tanh", "log"])
def test_no_input_gives_a_nan_score(transform):
    step = Preprocessing(transform=transform, width=1e-3, scale=1e-3, fill=2)
    model = linear_model(preprocessing={"mass": step, "length": step})
    mass, length = np.meshgrid(*[[np.nan, np.inf, -np.inf, 1e308, -1e39, 0]] * 2)
    scores = model.evaluate({"mass": mass.ravel(), "length": length.ravel()})
    assert np.isfinite(scores).all()
    assert scores[0] == 22


def test_scores_need_no_training_library_and_send_no_telemetry(tmp_path):
    script = f"""
import sys
sys.modules["torch"] = sys.modules["onnx"] = None
from billfish.mva.weightfile import Weightfile
print(Weightfile.load({str(VERSION_1)!r}, None)["plain"].evaluate({{"mass": [1], "length": [2]}}))
import billfish.mva.network
"""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    )
    assert done.stdout == "[21.]\n"
    assert "pip install 'billfish[train]'" in done.stderr
    # With its telemetry on, onnxruntime leaves a device identifier in the home folder.
    assert list(tmp_path.iterdir()) == []


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_is_refused_unloaded(protocol, tmp_path):
    trap = pickle.dumps(Trap(tmp_path / "sprung"), protocol)
    as_model = edited(lambda manifest, members: members.update({"models/0.onnx": trap}))
    for data in (trap, archive.pack({"archive/data.pkl": trap}), as_model):
        with pytest.raises(BillfishError, match="pickle|not a weightfile|not an? .*ONNX model"):
            Weightfile.load(data)
    assert not (tmp_path / "sprung").exists()


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_PAYLOAD_BYTES", 2**20)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("weightfile.json", bytes(2**20 + 1))
    with pytest.raises(BillfishError, match="unpacked: larger than the limit"):
        Weightfile.load(buffer.getvalue())


@pytest.mark.parametrize("place", ["initializer", "constant", "subgraph"])
def test_a_model_that_refers_to_an_external_file_is_refused(place, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    proto = linear_proto([[1], [10]])
    tensor = proto.graph.initializer.pop()
    Path("w.bin").write_bytes(tensor.raw_data)
    onnx.external_data_helper.set_external_data(tensor, "w.bin")
    tensor.ClearField("raw_data")
    if place == "initializer":
        proto.graph.initializer.append(tensor)
    elif place == "constant":
        proto.graph.node.insert(0, helper.make_node("Constant", [], ["w"], value=tensor))
    else:
        branch = helper.make_graph([], "branch", [], [], [tensor])
        proto.graph.node.insert(0, helper.make_node("If", ["x"], ["w"], then_branch=branch))
    with pytest.raises(BillfishError, match="refers to an external file"):
        linear_model(proto)


def test_the_search_for_external_files_knows_every_way_to_a_tensor():
    def leads_to_tensor(message, seen=()):
        return message.name == "TensorProto" or any(
            leads_to_tensor(field.message_type, (*seen, message))
            for field in message.fields
            if field.message_type and field.message_type not in seen
        )

    for name, nested in onnx_graph.NESTED.items():
        assert nested == {
            field.number: field.message_type.name
            for field in getattr(onnx, name).DESCRIPTOR.fields
            if field.message_type and leads_to_tensor(field.message_type)
        }
        assert set(nested.values()) <= set(onnx_graph.NESTED)


def test_graphs_that_billfish_cannot_apply_are_refused():
    foreign = linear_proto([[1], [10]])
    foreign.graph.node[0].domain = "com.microsoft"
    with pytest.raises(BillfishError, match="non-standard operator domain"):
        linear_model(foreign)
    with pytest.raises(BillfishError, match="any rows"):
        linear_model(linear_proto([[1], [10]], rows=1))


def swap_names(features):
    first, second = features
    first["name"], second["name"] = second["name"], first["name"]
    first["check"], second["check"] = second["check"], first["check"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: swap_names(m["features"]), "row 0, 'score' is 13 where 31 was recorded"),
        (lambda m: m["features"][0]["preprocessing"].update(fill=1), "row 2"),
        (lambda m: m["features"].pop(), "lists 1 features, but its graph takes 2"),
        (lambda m: m["features"][1].update(name="mass"), "'mass' is listed twice"),
        (lambda m: m["features"][0]["check"].pop(), "differ in length"),
        (lambda m: m["features"][0]["preprocessing"].update(scale=0), "scale: .*greater than 0"),
        (lambda m: m["outputs"].append({"name": "c", "check": [0] * 3}), "lists 2 outputs"),
        (lambda m: [part["check"].clear() for part in m["features"] + m["outputs"]], "1 to 1000"),
        (lambda m: m.update(file="../model.onnx"), "not in the weightfile"),
    ],
)
def test_a_manifest_that_does_not_match_its_model_is_refused(change, message):
    with pytest.raises(BillfishError, match=message):
        Weightfile.load(edited(lambda manifest, members: change(manifest["models"][0])))


def test_a_newer_format_is_refused_as_such():
    with pytest.raises(BillfishError, match="format 2.*Upgrade billfish"):
        Weightfile.load(edited(lambda manifest, members: manifest.update(format=2, steps=[])))


def test_random_damage_is_refused_or_harmless():
    data, rng = VERSION_1.read_bytes(), np.random.default_rng(3)
    headers = [*range(60), *range(len(data) - 250, len(data))]
    refused = 0
    for place in [*headers, *rng.integers(len(data), size=50)]:
        damaged = bytearray(data)
        damaged[place] ^= int(rng.integers(1, 256))
        try:
            assert Weightfile.load(bytes(damaged), None).to_bytes() == data
        except BillfishError:
            refused += 1
    assert refused > 150


def test_contract_versions(caplog):
    data = Weightfile({"b": linear_model()}, contract=2).to_bytes()
    payload = Payload("nets", 4, hashlib.sha256(data).hexdigest(), "mine", data)
    Weightfile.load(payload, [1, 2])
    assert caplog.text == ""
    assert Weightfile.load(payload, [2, 3]) is Weightfile.load(payload, [2, 3])
    assert caplog.text.count("'nets' revision 4 of globaltag 'mine' has contract version 2") == 1
    with pytest.raises(BillfishError, match="newer than the version 1"):
        Weightfile.load(payload)
    with pytest.raises(BillfishError, match="no longer supported"):
        Weightfile.load(payload, [3, 4])


def test_a_worker_can_be_sent_a_weightfile():
    copy = pickle.loads(pickle.dumps(Weightfile.load(VERSION_1, None)))
    assert copy.to_bytes() == VERSION_1.read_bytes()
    with pytest.raises(BillfishError, match="no model 'plane'. Did you mean 'plain'"):
        copy["plane"]
