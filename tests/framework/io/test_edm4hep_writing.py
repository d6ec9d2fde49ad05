import shutil

import awkward as ak
import numpy as np
import pytest
import uproot
from numpy.testing import assert_allclose
from support import edm4hep_files as files
from support.content import write_events
from support.jobs import table

import billfish as bf
from billfish.io.edm4hep.dialect import Dialect
from billfish.io.edm4hep.trees.branch import taken_from, vector_branch
from billfish.io.formats import provenance_of
from billfish.store.jagged import Jagged

REAL = ["test_FCC_Winter2023", "p8_ee_WW_ecm240_edm4hep", "edm4hep_example_rntuple"]


class Marks(bf.Processor):
    """Writes a jet and a vertex of all tracks, from the second event on, and marks the inputs."""

    jets: bf.Writes = bf.writes("Jets", bf.Particle)
    vertices: bf.Writes = bf.writes("Vertices", bf.Vertex)
    chosen: bf.Writes = bf.writes("Chosen", bf.Track)
    key: str = "Mark"

    def process(self, event) -> None:
        if not event.entry:
            return
        event.extra_info[self.key] = event.entry
        for objects in (event["Particles"], event["Tracks"]):
            for position, each in enumerate(objects):
                each.extra_info[self.key] = position
        jet = bf.Particle.new(energy=event.entry, daughters=event["Particles"])
        jet.extra_info[f"{self.key}{event.entry % 2}"] = 0.25
        event[self.jets], event[self.chosen] = [jet], event["Tracks"][1:]
        vertex = bf.Vertex.new(x=1.5, ndf=2.5, mass=3, tracks=event["Tracks"], jet=jet)
        event[self.vertices] = [vertex]


def check_marks(event, entry, key="Mark"):
    if not entry:
        assert not event["Jets"]
        assert key not in event.extra_info
        return
    (jet,), (vertex,) = event["Jets"], event["Vertices"]
    assert (jet.energy, jet.daughters) == (entry, event["Particles"])
    assert dict(jet.extra_info) == {f"{key}{entry % 2}": 0.25}
    assert (vertex.x, vertex.ndf, vertex.mass, vertex.is_primary) == (1.5, 2.5, 3, False)
    assert (vertex.tracks, vertex.jet) == (event["Tracks"], jet)
    assert event["Chosen"] == event["Tracks"][1:]
    assert event.extra_info[key] == entry
    for objects in (event["Particles"], event["Tracks"]):
        assert [each.extra_info[key] for each in objects] == list(range(len(objects)))


def leaves(path):
    """Every branch of the event tree, as uproot reads it."""
    tree = uproot.open(path)["events"]
    if isinstance(tree, uproot.TTree):
        return {b.name.partition("[")[0]: b.array() for b in tree.itervalues() if not b.branches}
    keys = tree.keys()
    parents = {key.rpartition(".")[0] for key in keys}
    return {key: tree[key].array() for key in keys if key not in parents}


@pytest.fixture
def converted(tmp_path):
    """Branches that podio did not write are converted, and the result is like its own files."""
    path = tmp_path / "converted.edm4hep.root"
    bf.run({"processors": []}, files.write(tmp_path / "f.root", files.branches(2021)), path)
    return path


def test_converted_events_read_back(converted):
    file = bf.open(converted)
    assert (file.format, file.magnetic_field, len(file)) == ("EDM4hep", files.FIELD, 4)
    assert provenance_of(converted)["steering"]["processors"] == []
    stored = leaves(converted)
    assert ak.flatten(stored["_EFlowTrack_trackStates.D0"]).tolist() == files.d0().tolist()
    matrices = ak.flatten(stored["_EFlowTrack_trackStates.covMatrix.values"]).to_numpy()
    assert_allclose(matrices, np.pad(files.covariances(15), ((0, 0), (0, 6))))
    assert all(event["TruthLinks"][0].source == event["Photon"][0] for event in file)


@pytest.mark.parametrize("batch_size", [1, 1000])
def test_results_are_added_to_untouched_branches(tmp_path, converted, batch_size):
    path = tmp_path / "out.edm4hep.root"
    bf.run([Marks()], [converted, converted], path, batch_size=batch_size)
    before, after = leaves(converted), leaves(path)
    for name, values in before.items():
        assert after[name].tolist() == 2 * values.tolist(), name
    for event in bf.open(path):
        check_marks(event, event.entry % 4)


def test_a_second_job_keeps_what_it_shadows(tmp_path, converted):
    first, second = tmp_path / "1.edm4hep.root", tmp_path / "2.edm4hep.root"
    bf.run([Marks()], converted, first)
    bf.run([Marks(key="Again")], first, second)
    for event in bf.open(second)[1:]:
        check_marks(event, event.entry, "Again")
        assert event["input_Vertices"][0].jet == event["input_Jets"][0]
        assert f"Mark{event.entry % 2}" in event["input_Jets"][0].extra_info
        assert event["Particles"][0].extra_info["Mark"] == 0


def test_keep_drops_branches_and_their_description(tmp_path, converted):
    path = tmp_path / "out.edm4hep.root"
    bf.run({"format": "events", "keep": ["drop *", "keep Photon"]}, converted, path)
    file = bf.open(path)
    assert set(file.collections) == {"Photon", "ReconstructedParticles"}
    assert [(p.pdg, p.tracks) for p in file[2]["Particles"]] == [(22, []), (211, []), (211, [])]
    described = uproot.open(path)["podio_metadata/events___CollectionTypeInfo"]
    assert described["events___CollectionTypeInfo._2"].array()[0].tolist().count(True) == 1
    assert len(described["events___CollectionTypeInfo._0"].array()[0]) == 3


def test_keep_may_name_what_only_the_writer_copies(tmp_path, converted):
    steering = {"format": "events", "keep": ["drop *", "keep EventHeader"]}
    bf.run(steering, converted, path := tmp_path / "out.edm4hep.root")
    assert leaves(path)["EventHeader.eventNumber"].tolist() == [[0], [1], [2], [3]]
    with pytest.raises(bf.BillfishError, match="keep: no collection 'EventHeader'"):
        bf.run(steering, converted, tmp_path / "out.root")


@pytest.mark.parametrize("key", ["Mark", "Again"])
def test_a_collection_is_empty_for_the_inputs_that_lack_it(tmp_path, converted, key):
    bf.run([Marks()], converted, marked := tmp_path / "marked.edm4hep.root")
    marks_again, path = key == "Again", tmp_path / "out.edm4hep.root"
    steering = {"processors": [Marks(key=key)] * marks_again}
    bf.run(steering, [converted, marked, converted], path, batch_size=3)
    stored = leaves(path)
    for name, values in leaves(converted).items():
        assert stored[name].tolist() == 3 * values.tolist(), name
    for event in bf.open(path):
        is_marked = event.entry // 4 == 1
        check_marks(event, event.entry % 4 * (is_marked or marks_again), key)
        if marks_again:
            jets = [vertex.jet for vertex in event["input_Vertices"]]
            assert jets == event["input_Jets"]
            assert [jet.energy for jet in jets] == [event.entry % 4] * (4 < event.entry < 8)


class Unreached(bf.Processor):
    def process(self, event) -> None:
        raise AssertionError


def test_inputs_that_cannot_share_a_tree_are_refused_before_any_event(tmp_path, converted):
    bf.run([Marks()], converted, one := tmp_path / "1.edm4hep.root")
    bf.run([Marks(key="Again")], converted, two := tmp_path / "2.edm4hep.root")
    causes = {two: "ParameterNames of Jets_PID_billfish", tmp_path / "f.root": "podio wrote them"}
    for other, cause in causes.items():
        with pytest.raises(bf.BillfishError, match=f"cannot share an EDM4hep output.*{cause}"):
            bf.run([Unreached()], [one, other], tmp_path / "out.edm4hep.root")
        assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("name", ["out.edm4hep.root", "out.slcio"])
def test_an_output_has_one_field(tmp_path, name):
    branches = files.branches(2021)
    weak = files.write(tmp_path / "weak.root", branches)
    branches["EFlowTrack_1.omega"] = 1.75 * branches["EFlowTrack_1.omega"]
    strong = files.write(tmp_path / "strong.root", branches)
    with pytest.raises(bf.BillfishError, match=r"has 2 T and .*strong.root 3.5 T"):
        bf.run([Unreached()], [weak, strong], tmp_path / name)


def test_a_run_has_one_collection_for_each_standard_name(tmp_path):
    branches = files.branches(2021)
    renamed = {name.replace("EFlowTrack", "Mine"): each for name, each in branches.items()}
    inputs = [files.write(tmp_path / f"{n}.root", b) for n, b in enumerate([branches, renamed])]
    with pytest.raises(bf.BillfishError, match=r"Tracks would be EFlowTrack from .* and Mine from"):
        bf.run([Unreached()], inputs, tmp_path / "out.slcio")


@pytest.mark.parametrize("name", ["out.edm4hep.root", "out.slcio"])
def test_standard_names_follow_the_productions_in_one_file(shared, tmp_path, name):
    inputs = [shared / f"data/lcio/{n}.slcio" for n in ("test_DST", "DST01-06_ppr004_bbcsdu")]
    bf.run({"processors": []}, inputs, tmp_path / name, max_events=8)
    expected = [*bf.open(inputs[0]), *bf.open(inputs[1])[:3]]
    for event, original in zip(bf.open(tmp_path / name), expected, strict=True):
        assert [each.d0 for each in event["Tracks"]] == [each.d0 for each in original["Tracks"]]


def test_parameters_survive_conversion(tmp_path):
    given = {"n": [1, -2], "x": [0.5], "precise": [0.1], "words": ["é", "x" * 300]}
    parameters = {
        key: Jagged(np.array([0, 0, len(values)]), np.array(values, object))
        for key, values in given.items()
    }
    jets = bf.Collection(bf.Particle, [0, 1, 2], parameters={"Algorithm": ["Durham"]})
    batch = bf.Batch([7, 8], {"Jets": jets}, parameters=parameters, weight=[0, 2], experiment=3)
    first, second = bf.open(write_events(tmp_path / "out.edm4hep.root", [batch]))
    assert {key: second.parameters[key] for key in given} == given
    assert (first.weight, second.weight, second.event, second.experiment) == (0, 2, 8, 3)
    assert dict(first.batch["Jets"].parameters) == {"Algorithm": ["Durham"]}


def test_a_job_without_events_writes_a_readable_file(tmp_path, converted):
    bf.run([Marks()], converted, tmp_path / "out.edm4hep.root", max_events=0)
    assert len(bf.open(tmp_path / "out.edm4hep.root")) == 0


@pytest.mark.parametrize("name", REAL)
def test_real_files_keep_every_branch_of_the_picked_events(shared, tmp_path, name):
    source, path = shared / f"data/edm4hep/{name}.root", tmp_path / "out.edm4hep.root"
    shutil.copy(source, copy := tmp_path / "é copy.root")
    bf.run([Marks(), {"type": "Filter", "cut": "entry != 1"}], copy, path, max_events=5)
    entries = [n for n in range(min(5, len(bf.open(source)))) if n != 1]
    after = leaves(path)
    for branch, values in leaves(source).items():
        assert str(after[branch].tolist()) == str(values[entries].tolist()), branch
    for event, entry in zip(bf.open(path), entries, strict=True):
        check_marks(event, entry)


def test_our_classes_and_branches_are_podio_s(shared):
    stored = uproot.open(shared / "data/edm4hep/output_jettags.root")["events"]
    dialect = Dialect()
    dialect.data_struct("Link", ("Track", "MCParticle"))
    names = "MCParticles PandoraPFOs SiTracks PandoraClusters PrimaryVertices RefinedJetTag_B"
    names += " EventHeader RecoMCTruthLink _SiTracks_trackStates _PandoraPFOs_tracks"
    for name in names.split():
        theirs = taken_from(stored[name])
        ours = vector_branch(name, dialect.struct(theirs.clones_name).name, dialect.structs)
        free = dict.fromkeys(["entry_offset_len", "maximum", "children"])
        assert [vars(b) | free for b in ours.walk()] == [vars(b) | free for b in theirs.walk()]


def test_lcio_edm4hep_and_our_format_give_the_same_tags(shared, tmp_path):
    paths = [shared / "data/lcio/DST01-06_ppr004_bbcsdu.slcio"]
    for name in ("copy.edm4hep.root", "copy.root"):
        bf.run({"processors": []}, paths[0], tmp_path / name, max_events=10)
        paths.append(tmp_path / name)
    found = []
    for path in paths:
        options = {"set": {"Jets.njets": 6}, "max_events": 10, "overwrite": True}
        bf.run("flavour-tag", path, tmp_path / "tags.root", **options)
        found.append(table(tmp_path / "tags.root", "jets"))
    for key in ("event", "BTag", "CTag", "BCTag", "NumVertices", "TrueJetFlavour"):
        assert found[0][key] == found[1][key] == found[2][key]
