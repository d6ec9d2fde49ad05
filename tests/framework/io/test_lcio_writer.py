import struct

import numpy as np
import pytest
import uproot
from support.content import batches_of, content, write_events
from support.lcio_cases import full_event, hits_event
from support.lcio_writer import (
    Col,
    Event,
    Obj,
    RunHeader,
    blocks_of,
    charged,
    dst_event,
    records_of,
    write_lcio,
)
from support.small_batch import small_batch

import billfish as bf
from billfish.io.formats import open_writer
from billfish.io.lcio import records
from billfish.store.selection import EventSelection

NO_TAG = 0xFFFFFFFF


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in.slcio"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.slcio"


def event_blocks(path):
    return [blocks_of(data) for _, name, data in records_of(path.read_bytes()) if name == "LCEvent"]


def record_names(path):
    return [name for _, name, _ in records_of(path.read_bytes())]


def pions(count, **fields):
    """Nothing points to these particles."""
    particles, tracks = zip(*(charged(pt=1 + n) for n in range(count)), strict=True)
    for particle in particles:
        vars(particle).update(tag=NO_TAG)
    event = dst_event(particles, tracks)
    event.collections |= fields
    return event


def with_a_jet_and_a_vertex(batch, vertices="Vertices"):
    particles, tracks, each = batch["Particles"], batch["Tracks"], np.arange(len(batch) + 1)
    daughters = bf.Link(particles, np.arange(len(particles)), particles.offsets)
    jets = bf.Collection(bf.Particle, each, {"energy": batch.entry + 9.0}, {"daughters": daughters})
    jets.extra_info["BTag"] = 0.75
    links = {
        "tracks": bf.Link(tracks, tracks.offsets[1:] - 1, each),
        "jet": bf.Link(jets, each[:-1]),
    }
    columns = {name: np.full(len(batch), 0.5) for name in ("x", "mass", "ndf")}
    batch["Jets"], batch[vertices] = jets, bf.Collection(bf.Vertex, each, columns, links)
    batch.extra_info["thrust"] = 0.875
    return batch


@pytest.mark.parametrize("version", [(1, 11), (2, 15), (2, 22)])
def test_untouched_blocks_pass_byte_for_byte(source, out, version):
    events = [RunHeader(parameters={"B": [3.5]}), full_event(), hits_event(), Event()]
    write_lcio(source, events if version > (2, 0) else events[:2], version=version)
    write_events(out, batches_of(source, size=2))
    assert event_blocks(out) == event_blocks(source)
    assert content(batches_of(out)) == content(batches_of(source))


def test_new_objects_point_to_old_ones(source, out):
    write_lcio(source, [pions(2), pions(3)])
    write_events(out, map(with_a_jet_and_a_vertex, batches_of(source)))
    for event in bf.open(out):
        (jet,), (vertex,), particles = event["Jets"], event["Vertices"], list(event["Particles"])
        assert (jet.daughters, dict(jet.extra_info)) == (particles, {"BTag": 0.75})
        assert (vertex.x, vertex.mass, vertex.ndf, vertex.jet) == (0.5, 0.5, 0.5, jet)
        assert (vertex.tracks, vertex.particle.daughters) == (particles[-1].tracks, particles[-1:])
        assert vertex.particle == event["Vertices_RP"][0]
        assert vertex.particle.px == len(particles)
        assert event.parameters["thrust"] == [0.875]
        assert event.parameters["Jets/PIDAlgorithmTypeName"] == ["billfish"]
        assert event.parameters["Jets/ParameterNames_billfish"] == ["BTag"]
        assert event.parameters["Jets/PIDAlgorithmTypeID"] == [jet.particle_ids[0].algorithm]


def test_new_tags_avoid_every_word_of_the_input(source, out):
    taken = [0x7F800001 + n for n in (0, 1, 3, 6)]
    pulses = Col("TrackerPulse", [Obj(tag=tag) for tag in taken])
    write_lcio(source, [pions(3), pions(3, Pulses=pulses)])
    write_events(out, map(with_a_jet_and_a_vertex, batches_of(source)))
    data = b"".join(event_blocks(out)[1].values())
    assert [data.count(struct.pack(">I", tag)) for tag in taken] == [1] * 4
    assert [len(event["Jets"][0].daughters) for event in bf.open(out)] == [3, 3]


def test_skips_and_batch_size_change_nothing_else(source, out, tmp_path):
    write_lcio(source, [pions(1 + n % 3) for n in range(6)])
    (batch,) = map(with_a_jet_and_a_vertex, batches_of(source))
    write_events(
        out, [EventSelection(batch, kept).batch for kept in (np.arange(0), np.array([1, 5]))]
    )
    single = write_events(tmp_path / "1.slcio", map(with_a_jet_and_a_vertex, batches_of(source, 1)))
    assert event_blocks(out) == [event_blocks(single)[n] for n in (1, 5)]


@pytest.mark.parametrize("version", [(1, 6), (2, 17)])
def test_extra_info_on_the_inputs_objects(source, out, tmp_path, version):
    def marked(batch, value):
        batch["PandoraPFOs"].extra_info.set("Score", value, batch["PandoraPFOs"].offsets[:-1])
        batch["Tracks"].extra_info.set("V0Parent", value, batch["Tracks"].offsets[:-1])
        return batch

    write_lcio(source, [full_event(), full_event()], version=version)
    once = write_events(tmp_path / "once.slcio", (marked(b, 1) for b in batches_of(source)))
    write_events(out, (marked(batch, 2) for batch in batches_of(once)))
    event, before = bf.open(out)[1], bf.open(source)[1]
    first, second = event["PandoraPFOs"]
    assert dict(first.extra_info) == {**before["PandoraPFOs"][0].extra_info, "Score": 2}
    assert not second.extra_info
    assert [each.algorithm for each in first.particle_ids] == [4, 2, 1000]
    assert (first.particle_id_used.algorithm, first.tracks[0].d0) == (2, 0.25)
    assert event.parameters["PandoraPFOs/PIDAlgorithmTypeName"] == ["Tag", "Muon", "billfish"]
    assert [dict(track.extra_info) for track in event["Tracks"]] == [{"V0Parent": 2}, {}]
    old, new = event_blocks(source)[1], event_blocks(out)[1]
    assert [name for name in old if old[name] != new[name]] == ["PandoraPFOs"]


def test_a_shadowed_input_is_kept_under_another_name(source, out, tmp_path, caplog):
    write_lcio(source, [full_event()])
    once = write_events(tmp_path / "once.slcio", map(with_a_jet_and_a_vertex, batches_of(source)))
    assert "input_Vertices" in caplog.text
    write_events(out, map(with_a_jet_and_a_vertex, batches_of(once)))
    event = bf.open(out)[0]
    assert event["Picked"][0] == event["input_Jets"][0] == event["input_Vertices"][0].particle
    assert event["input_input_Vertices"][0].jet == event["input_input_Jets"][0]
    assert event["Vertices"][0].jet == event["Jets"][0]


@pytest.mark.parametrize("through_events", [False, True])
def test_keep_rules(source, out, tmp_path, through_events):
    write_lcio(source, [full_event()])
    if through_events:
        source = write_events(tmp_path / "in.root", batches_of(source))
    keep = ["drop *", "keep Picked", "keep Found", "keep TruthLinks"]
    (batch,) = batches_of(source)
    batch["Found"] = batch["Clusters"].select(np.array([False, True]))
    write_events(out, [batch], keep=keep)
    needed = {"Jets", "PandoraPFOs", "Clusters"}
    assert set(event_blocks(out)[0]) == {"Picked", "Found", "RecoMCTruthLink", *needed}
    event = bf.open(out)[0]
    assert (event["Found"][0].energy, event["Picked"][1].tracks) == (1, [])


def test_a_vertexs_companions_follow_it_unless_dropped(source, out):
    write_lcio(source, [pions(2)])
    keep = ["drop *", "keep Vertices", "keep Tracks", "drop *_rel"]
    write_events(out, map(with_a_jet_and_a_vertex, batches_of(source)), keep=keep)
    assert set(event_blocks(out)[0]) == {"Vertices", "Vertices_RP", "MarlinTrkTracks"}
    assert bf.open(out)[0]["Vertices"][0].ntracks == 1


@pytest.mark.parametrize("make", [full_event, hits_event])
def test_every_type_comes_back_from_an_event_file(source, out, tmp_path, make):
    write_lcio(source, [RunHeader(parameters={"B": [3.5]}), make(), make()], version=(2, 15))
    write_events(out, batches_of(write_events(tmp_path / "in.root", batches_of(source))))
    for old, new in zip(*(content(batches_of(path)) for path in (source, out)), strict=True):
        assert new["parameters"].items() >= old["parameters"].items()
        assert new | {"parameters": 0} == old | {"parameters": 0}


class Tower(bf.Record):
    energy = bf.Column()
    layer = bf.Column(dtype=int)


def test_events_that_never_were_lcio(out):
    batch = small_batch()
    batch.file.sample = {"cross_section": 12.5, "process": "qq", "polarisation": [-1.0, 0.5]}
    counts = {"vertex_hits": [3, 0, -1], "forward_hits": [0, 0, -1], "tracker_hits": [-1, 0, 9]}
    batch["B+:tracks"] = bf.Collection(
        bf.Track, [0, 2, 2, 3], {n: np.array(c) for n, c in counts.items()}
    )
    batch["Towers"] = bf.Collection(Tower, [0, 1, 1, 1], {"energy": np.array([0.1])})
    file = bf.open(write_events(out, [batch]))
    (read,) = file.batches()
    assert (file.magnetic_field, file.sample) == (-2, batch.file.sample)
    assert (read.experiment, read.run, read.event.tolist()) == (4, 7, [10, 11, 12])
    assert read.weight.tolist() == [0.5, 1, 2]
    assert {name: read["Bp_tracks"][name].tolist() for name in counts} == counts
    for name, column in (("Tracks", "covariance"), ("Tracks", "d0"), ("TruthLinks", "weight")):
        np.testing.assert_array_equal(read[name][column], batch[name][column].astype(np.float32))
    np.testing.assert_allclose(read["Jets"].extra_info["BTag"], [0.9, 0.2, np.nan, 0.85])
    assert read["Vertices"].link("jet").rows.tolist() == [-1, 0, 3]
    assert read["Towers"]["doubles"].tolist() == [[0.1, 0]]
    assert read["Towers"].parameters["DataDescription"] == ["d:energy,d:layer"]


class Hard(bf.Processor):
    selected: bf.Writes = "Hard"

    def process(self, event):
        event[self.selected] = [each for each in event["Particles"] if each.px > 1]


def test_a_selection_keeps_its_type_through_empty_batches(source, out):
    write_lcio(source, [pions(1), pions(3), pions(1)])
    bf.run([Hard()], source, out, batch_size=1, progress=False)
    assert [each.px for each in bf.open(out)[1]["Hard"]] == [2, 3]


def test_run_headers_keep_their_places(source, out):
    items = [RunHeader(0), RunHeader(1), Event(), Event(), RunHeader(2), Event(run=2), RunHeader(3)]
    write_events(out, batches_of(write_lcio(source, items), size=1))
    old, new = (
        [(name, name == "LCRunHeader" and data) for _, name, data in records_of(path.read_bytes())]
        for path in (source, out)
    )
    assert new[: len(old)] == old
    write_events(out, batches_of(source, entries=range(1, 2)), overwrite=True)
    assert record_names(out)[:4] == ["LCRunHeader", "LCRunHeader", "LCEventHeader", "LCEvent"]


def test_the_index_leads_to_each_record(source, out):
    numbers = [(5, 3), (5, 1), (2, 8), (5, 3)]
    write_lcio(source, [RunHeader(5), *(Event(run=run, number=number) for run, number in numbers)])
    data = write_events(out, batches_of(source)).read_bytes()
    found = {start: blocks_of(stored) for start, _, stored in records_of(data)}
    *summary, _, _, last, _, size_word = struct.unpack(">7i4qI", data[-64:])
    assert (summary, size_word) == ([5, -1, 5, 3, 1, 3, 1], 0xABCD0088)
    (position,) = struct.unpack_from(">q", found[last]["LCIORandomAccess"], 32 + 28)
    index = found[position]["LCIOIndex"]
    control, first_run, base, count = struct.unpack_from(">Iiqi", index, 28)
    rows = [
        (first_run + run, event, base + at)
        for run, event, at in struct.iter_unpack(">iiq", index[48:])
    ]
    starts = list(found)
    assert (control, count) == (2, 4)
    assert rows == [(5, -1, 0), (2, 8, starts[5]), (5, 1, starts[3]), (5, 3, starts[7])]


def test_provenance_carries_its_version(out, monkeypatch):
    assert bf.open(write_events(out, [], {"seed": 3})).provenance == {"seed": 3}
    monkeypatch.setattr(records, "PROVENANCE_VERSION", 0)
    with pytest.raises(bf.BillfishError, match="Upgrade"):
        bf.open(out)


def test_ntuples_go_to_a_root_file_beside(out, tmp_path):
    write_events(out, [small_batch()])
    assert list(tmp_path.iterdir()) == [out]
    writer = open_writer(out, format="events", overwrite=True)
    writer.add_rows("rows", {"x": [1.5]})
    writer.close({})
    assert uproot.open(f"{out}.root")["rows"]["x"].array().tolist() == [1.5]


def test_the_steering_s_tables_go_there_too(out, tmp_path):
    write_events(source := tmp_path / "in.root", [batch := small_batch()])
    bf.run({"tables": {"tracks": {"collection": "Tracks", "columns": ["d0"]}}}, source, out)
    assert len(bf.open(out)) == len(batch)
    d0 = uproot.open(f"{out}.root")["tracks"]["d0"].array()
    assert d0.tolist() == batch["Tracks"]["d0"].tolist()


def test_an_event_number_beyond_32_bits_is_refused(out):
    with pytest.raises(bf.BillfishError, match="event number 4294967296"):
        write_events(out, [bf.Batch([2**32])])
