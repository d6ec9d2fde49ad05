from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from support import foreign_models as foreign
from support.jobs import table
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app
from billfish.conditions.database import Database
from billfish.mva.weightfile import Weightfile

EVENTS = Path(__file__).parents[3] / "examples/z-events.root"
WEIGHTS = np.array([[0.1, -0.02], [0.5, 3]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", str(tmp_path / "tags.db"))
    Path("my nét.onnx").write_bytes(foreign.softmax_onnx(WEIGHTS))


def command(*arguments):
    words = ["conditions", "import-weights", *map(str, arguments)]
    return CliRunner().invoke(app, words, catch_exceptions=False).output


def served(tag):
    database = Database("tags.db")
    return {(e.payload, str(e.interval)): database.read(e) for e in database.tag(tag).entries}


def write_nets(names):
    """Each net is one neuron that adds up its inputs."""
    Path("nets").mkdir()
    layers = [[("SigmoidNeuron", [1] * 8 + [2, -1, 1])]]
    net = foreign.lcfivertex_net([("PassthroughNormaliser", [])] * 8, layers, [(0, 1)], True)
    for name in names:
        Path(f"nets/{name}.xml").write_bytes(net)


@pytest.mark.parametrize(
    "listed", ["\ufeffE\r\n\r\nmax(px, py) / p # along\r\n", '["E", "max(px, py) / p"]', None]
)
def test_an_imported_model_is_applied_by_the_mva_processor(listed):
    Path("names.txt").write_bytes((listed or "").encode())
    features = "names.txt" if listed else "E, max(px, py) / p"
    said = command("my nét.onnx", "--features", features, "--outputs", "No,Yes", "--globaltag", "t")
    assert "t serves my_n_t for all runs" in said
    steering = bf.Steering(globaltags=["t"]).include("prepare-jets")
    steering.add("MVA", weights="my_n_t", collection="Jets", outputs=["Yes"])
    bf.run(steering, EVENTS, "out.root")
    jets = table(Path("out.root"), "jets")
    p = np.linalg.norm([jets["px"], jets["py"], jets["pz"]], axis=0)
    rows = np.column_stack([jets["energy"], np.maximum(jets["px"], jets["py"]) / p])
    assert_allclose(jets["Yes"], softmax(rows @ WEIGHTS, 1)[:, 1], atol=1e-5)


def test_the_flavour_tag_uses_imported_nets_with_their_scaling():
    write_nets(f"{tag}_net-{n}vtx" for tag in ("b", "c", "bc") for n in (1, 2, "3plus"))
    command("nets", "--globaltag", "imported")
    bf.run(bf.Steering(globaltags=["imported"]).include("flavour-tag"), EVENTS, "out.root")
    jets = {name: np.array(x) for name, x in table(Path("out.root"), "jets").items()}
    energy, single = jets["energy"], jets["NumVertices"] == 1
    one = [jets[f"{axis}0Significance{n}"] / 100 for axis in "DZ" for n in (1, 2)]
    one += [3 * jets[f"Momentum{n}"] / energy for n in (1, 2)]
    more = [jets["DecayLengthSignificance"] / (6 * energy), jets["DecayLength"] / 10]
    more += [jets["PTCorrectedMass"] / 5, jets["RawMomentum"] / energy]
    more = np.tanh([*more, jets["NumTracksInVertices"] / 10]).sum(0)
    sums = np.where(single, np.tanh(one).sum(0), more + jets["SecondaryVertexProbability"])
    assert 0 < single.mean() < 1
    assert_allclose(
        jets["CTag"], expit(sums + jets["JointProbRPhi"] + jets["JointProbZ"] - 2), atol=1e-6
    )


def test_imported_nets_bring_their_joint_probability_unless_the_steering_has_its_own():
    write_nets(f"{tag}_net-{n}vtx" for tag in ("b", "c", "bc") for n in (1, 2, 3))
    command("nets", "--globaltag", "imported")

    def probabilities(tag, **keys):
        given = {f"FlavourTag.joint_probability.{key}": value for key, value in keys.items()}
        steering = bf.Steering(globaltags=[tag]).include("flavour-tag")
        bf.run(steering, EVENTS, "out.root", set=given, max_events=10, overwrite=True)
        jets = table(Path("out.root"), "jets")
        return jets["JointProbRPhi"], jets["JointProbZ"]

    rphi = [0.943512, 0.191583, 0.334776, 0.168117, 0.0196978]
    z = [1.09571, 0.220066, 0.292588, 0.15417, 0.0251253]
    assert probabilities("imported") == probabilities("ild", resolution_rphi=rphi, resolution_z=z)
    assert (
        probabilities("imported", max_impact=5) == probabilities("ild") != probabilities("imported")
    )


def test_the_ild_nets_reproduce_the_tags_of_a_real_file(shared):
    command(shared / "data/weights/lcfivertex-ILD_00", "-o", "ild.weights")
    nets, parts = Weightfile.load("ild.weights"), []
    names = (
        "BTag CTag BCTag NumVertices JointProbRPhi JointProbZ NumTracksInVertices DecayLength "
        "DecayLengthSignificance RawMomentum PTCorrectedMass SecondaryVertexProbability energy"
    )
    for event in bf.open(shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio"):
        for jet in (jet for n in range(2, 7) for jet in event[f"Durham_{n}Jets"]):
            parts += [[*i.parameters, jet.energy] for i in jet.particle_ids if i.algorithm == 0]
    stored = np.array(parts)
    assert (stored[:, 3] >= 2).sum() == 439
    for vertices in (2, 3):
        rows = stored[np.minimum(stored[:, 3], 3) == vertices]
        jets = dict(zip(names.split(), rows.T, strict=True))
        for prefix in ("b", "c", "bc"):
            net = nets[f"{prefix}_net-{vertices}vtx"]
            assert_allclose(net.evaluate(jets), jets[net.outputs[0]], 0, 1e-7)


def test_a_local_database_keeps_its_intervals_with_the_last_line_winning():
    files = {
        "Ks:x_rev_1": foreign.fastbdt_xml(),
        "Ks:x_rev_3fa9c1": foreign.basf2_xml("Trivial", "a", Trivial_output=1),
        "Old_rev_1": foreign.basf2_xml("FANN", "a"),
    }
    for name, xml in files.items():
        Path(f"dbstore_{name}.root").write_bytes(foreign.in_root(xml))
    Path("database.txt").write_bytes(
        "\ufeff# mine\r\n\r\ndbstore/Ks:x 1 0,0,-1,-1\r\ndbstore/Old 1 2,0,2,-1\r\n"
        "dbstore/Ks:x\t3fa9c1 7,5,7,9  # new\r\n".encode()
    )
    assert "Old for experiment 2 run 0 to the end of experiment 2: copied" in command(
        ".", "--globaltag", "t"
    )
    found = served("t")
    assert found.pop(("Old", "2,0,2,-1")) == Path("dbstore_Old_rev_1.root").read_bytes()
    kinds = {key: Weightfile.load(data).training["imported"] for key, data in found.items()}
    assert kinds == {
        ("Ks_x", "0,0,7,4"): "basf2 FastBDT",
        ("Ks_x", "7,5,7,9"): "basf2 Trivial",
        ("Ks_x", "7,10,-1,-1"): "basf2 FastBDT",
    }
    Path("dbstore_Old_rev_1.root").unlink()
    with pytest.raises(bf.BillfishError, match=r"dbstore_Old_rev_1\.root: cannot be read"):
        command("database.txt", "--globaltag", "u")
    assert Database("tags.db").names() == ["t"]


def test_the_pair_of_modeselector_gets_the_names_that_it_asks_for():
    for name, classes in (("cat", 3), ("main", 139)):
        onnx = foreign.softmax_onnx(np.ones((2, classes)))
        xml = foreign.basf2_xml(
            "ONNX", ["msfeat_4", "msfeat_9"], ONNX_Modelfile=onnx, nClasses=classes
        )
        Path(f"{name}.root").write_bytes(foreign.in_root(xml))
    command("cat.root", "main.root", "--globaltag", "t", "--experiment", "12")
    names = [f"modeSelector_{name}_model_perf_c1" for name in ("cat", "main")]
    assert list(served("t")) == [(name, "12,0,12,-1") for name in names]


def test_a_network_over_particles_tags_jets():
    groups = {"pf": ["pfcand_e", "pfcand_own"], "neu": ["neu_pfcand_thetarel", "neu_pfcand_dxy"]}
    for name, data in zip(("n.onnx", "preprocess.json"), foreign.summing_net(groups), strict=True):
        Path(name).write_bytes(data)
    assert "ParticleNetTag" in command("n.onnx", "--globaltag", "t", "--outputs", "a,b,c,d")

    def tagged(**variables):
        steering = bf.Steering(globaltags=["t"], format="events").include("prepare-jets")
        steering.add(
            "ParticleNetTag",
            weights="n",
            outputs=list("abcd"),
            variables=variables,
        )
        bf.run(steering, EVENTS, "out.root", max_events=5)
        return [jet for event in bf.open("out.root") for jet in event["Jets"]]

    with pytest.raises(bf.BillfishError, match="takes pfcand_own, which billfish does not know"):
        tagged()
    for jet in tagged(pfcand_own="tracks[0].d0"):
        ordered = sorted(jet.daughters, key=lambda particle: -particle.energy)
        charged, neutral = (
            [p for p in ordered if bool(p.charge) is want][:3] for want in (True, False)
        )
        angles = [
            np.arccos((p.px * jet.px + p.py * jet.py + p.pz * jet.pz) / p.p / jet.p)
            for p in neutral
        ]
        lists = [
            [p.energy for p in charged],
            [p.tracks[0].d0 for p in charged],
            angles,
            [-9] * len(neutral),
        ]
        expected = [np.clip((np.array(each) - 1) / 2, -4, 4).sum() for each in lists]
        assert_allclose([jet.extra_info[key] for key in "abcd"], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nets"], "needs nine nets, but there is no file for c_net-1vtx"),
        (["my nét.onnx", "--features", "a,b,c"], "takes 2 features, but 3 are named"),
        (["my nét.onnx", "--features", "empty.txt"], "empty.txt: it lists no names"),
        (["my nét.onnx", "--features", "absent.txt"], "absent.txt: no such file"),
        (["my nét.onnx", "--features", "a,b", "-o", "my nét.onnx"], "exists already"),
        (["my nét.onnx", "--features", "a,b", "--globaltag", "ild"], "clone ild NEW"),
    ],
)
def test_mistakes_are_named_and_leave_nothing(arguments, cause):
    write_nets(["b_net-1vtx"])
    Path("empty.txt").touch()
    with pytest.raises(bf.BillfishError, match=cause):
        command("--globaltag", "t", *arguments)
    assert not Database("tags.db").names()
