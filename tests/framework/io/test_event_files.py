import gc
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.content import batches_of, content, write_events
from support.lcio_cases import full_event
from support.lcio_writer import Col, Event, Obj, RunHeader, charged, dst_event, write_lcio

import billfish as bf
from billfish.io.events import writer
from billfish.io.events.pages import PageReader
from billfish.store.batch import InputFile
from billfish.store.selection import EventSelection

VERSION_1 = Path(__file__).parent / "data" / "events-v1.root"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.root"


@pytest.fixture
def lcio(tmp_path):
    return write_lcio(tmp_path / "in.slcio", [RunHeader(), full_event(), Event(), full_event()])


def candidate_type():
    class Candidate(bf.Particle):
        mode = bf.Column("Decay mode.", np.int16)
        label = bf.Column("Its name.", str)
        scores = bf.ListColumn("One for each stage.")
        matrix = bf.Column("Errors.", width=2)
        best = bf.LinkToOne("Its best part.")
        parts = bf.LinkToMany("All its parts.")

    return Candidate


def with_results(batch, kind=None):
    """What processors might add to a batch of the events in `lcio`."""
    picked, jets = batch["Picked"], batch["Jets"]
    columns = {
        "px": np.full(len(jets), 0.1),
        "py": np.zeros(len(jets)),
        "mode": np.full(len(jets), 7),
        "label": np.full(len(jets), "B → Kπ"),
        "scores": bf.Jagged(np.arange(len(jets) + 1) * 2, np.tile([0.1, np.inf], len(jets))),
        "matrix": np.tile([1.0, 2.0], (len(jets), 1)),
    }
    rows = np.arange(len(picked))
    links = {
        "best": bf.Link(jets, np.arange(len(jets))),
        "parts": bf.Link(
            picked, rows, rows[::2].tolist() + [len(rows)], np.tile([0.3, 0.7], len(jets))
        ),
    }
    batch["Candidates"] = bf.Collection(
        kind or candidate_type(), jets.offsets, columns, links, present=jets.present
    )
    batch["Negative"] = batch["Particles"].select(batch["Particles"]["charge"] < 0)
    batch["Negative"].extra_info["undefined"] = np.nan
    batch.extra_info.set("late", 1.5, np.flatnonzero(batch.entry == 2))
    return batch


def check_results(file):
    first, empty, last = file
    (candidate,) = last["Candidates"]
    assert (type(candidate).__name__, candidate.pt, candidate.mode) == ("Candidate", 0.1, 7)
    assert (candidate.label, candidate.scores, candidate.matrix) == (
        "B → Kπ",
        [0.1, math.inf],
        [1, 2],
    )
    assert (candidate.best, candidate.parts) == (last["Jets"][0], last["Picked"])
    assert candidate.link_weights("parts") == [0.3, 0.7]
    positive, negative = last["Particles"]
    assert last["Negative"] == [negative]
    assert math.isnan(negative.extra_info["undefined"])
    assert "undefined" not in positive.extra_info
    assert (dict(first.extra_info), dict(last.extra_info)) == ({}, {"late": 1.5})
    assert (empty.names, file.magnetic_field, last.weight) == ([], 3.5, 0.25)


def test_user_types_links_subsets_and_masks_survive(path, lcio):
    write_events(path, map(with_results, batches_of(lcio, 1)))
    check_results(bf.open(path))


def test_version_1_is_read_whole(lcio):
    file = bf.open(VERSION_1)
    check_results(file)
    assert file.provenance == {"version": "0.1.0"}
    assert content(file.batches()) == content(map(with_results, batches_of(lcio)))


def test_the_user_s_class_is_used_if_it_is_loaded_and_not_needed_otherwise(path):
    def write():
        kind = type(
            "Blip", (bf.Record,), {"height": bf.Column(), "double": lambda self: 2 * self.height}
        )
        write_events(
            path, [bf.Batch([0], {"Blips": bf.Collection(kind, [0, 1], {"height": np.ones(1)})})]
        )
        assert bf.open(path)[0]["Blips"][0].double() == 2
        del bf.Record.types["Blip"]

    write()
    gc.collect()
    (blip,) = bf.open(path)[0]["Blips"]
    assert (blip.height, hasattr(blip, "double"), "Blip" in bf.Record.types) == (1, False, False)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    kinds=st.lists(st.integers(0, 4), min_size=1, max_size=7),
    sizes=st.tuples(st.integers(1, 7), st.integers(1, 7)),
    chunk_bytes=st.sampled_from([1, 100_000, 1 << 30]),
    start=st.integers(0, 3),
)
def test_the_content_does_not_depend_on_batches_or_chunks(
    tmp_path_factory, kinds, sizes, chunk_bytes, start
):
    makers = [
        full_event,
        Event,
        lambda: full_event(run=2),
        lambda: Event(
            {"Picked": Col("ReconstructedParticle", [Obj(pdg=3)])}, parameters={"n": [0.5]}
        ),
        lambda: Event(
            {"Ints": Col("LCIntVec", [Obj(values=[2**31 - 1])])}, parameters={"x": ["text"]}
        ),
    ]
    folder = tmp_path_factory.mktemp("copy")
    source = write_lcio(folder / "in.slcio", [makers[kind]() for kind in kinds])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "_CHUNK_BYTES", chunk_bytes)
        copy = write_events(folder / "copy.root", batches_of(source, sizes[0]))
    again = write_events(folder / "again.root", batches_of(copy, sizes[1]))
    expected = content(batches_of(source))
    assert content(batches_of(copy, sizes[1], range(start, 7))) == expected[start:]
    assert content(batches_of(again)) == expected


def test_a_selection_of_events_is_written_compactly(path, lcio):
    (batch,) = map(with_results, batches_of(lcio))
    write_events(path, [EventSelection(batch, np.array(kept, int)).batch for kept in ([], [2])])
    assert content(batches_of(path)) == content([batch])[2:]


def test_links_into_dropped_collections_become_null(path, lcio):
    write_events(
        path, batches_of(lcio), keep=["drop *", "keep *s", "drop Tracks", "drop Jets", "drop Cl*"]
    )
    file = bf.open(path)
    assert set(file.collections) == {
        "PandoraPFOs",
        "MCParticle",
        "RecoMCTruthLink",
        "Vertices",
        "Ints",
        "Floats",
        "Texts",
    }
    assert "Tracks" not in file.aliases
    event = file[2]
    particle = event["Particles"][0]
    assert (particle.tracks, particle.start_vertex.particle) == ([], None)
    assert particle.particle_id_used == particle.particle_ids[1]
    assert "Jets/YMinus" not in event.parameters


def test_keeping_a_subset_keeps_its_targets(path, lcio):
    event = bf.open(write_events(path, batches_of(lcio), keep=["drop *", "keep Picked"]))[0]
    assert sorted(event.names) == ["Jets", "PandoraPFOs", "Picked"]
    assert event["Picked"][0].daughters == event["Particles"][::-1]


def test_links_and_aliases_keep_a_shadowed_collection(path, lcio):
    (batch,) = batches_of(lcio)
    for name in ("Jets", "PandoraPFOs"):
        batch[name] = bf.Collection(bf.Particle, [0, 1, 1, 1], {"mass": np.array([9.0])})
    event = bf.open(write_events(path, [batch]))[0]
    assert [event[name][0].mass for name in ("Jets", "PandoraPFOs")] == [9, 9]
    assert event["Vertices"][0].particle.mass == 1.5
    assert event["Vertices"][0].particle.daughters == event["Particles"][::-1]


def test_each_source_keeps_its_field_sample_and_aliases(path, tmp_path):
    sources = []
    for name, bz, parameters in (("A", 2, {"Energy": [91.0]}), ("B", 4, {}), ("C", 4, {})):
        particle, track = charged(bz=bz)
        event = dst_event([particle], [track], parameters=parameters)
        event.collections[name] = event.collections.pop("MarlinTrkTracks")
        sources += batches_of(write_lcio(tmp_path / f"{name}.slcio", [event]))
    found = [
        (b.file.magnetic_field, b.file.sample, b["Tracks"].name)
        for b in batches_of(write_events(path, sources))
    ]
    assert found == [(2, {"energy": 91}, "A"), (4, {}, "B"), (4, {}, "C")]
    with pytest.raises(bf.BillfishError, match="made in 4 T"):
        bf.open(path, magnetic_field=2)


def test_what_a_generator_learns_at_its_end_is_recorded(path):
    def generate():
        file = InputFile()
        yield bf.Batch([2**40], experiment=7, run=8, weight=[-0.1], file=file)
        file.sample["cross_section"] = np.float64(3)

    file = bf.open(write_events(path, generate()), magnetic_field=1.5)
    assert (file.sample, file.runs, file.magnetic_field) == ({"cross_section": 3}, {(7, 8): 1}, 1.5)
    assert (file[0].event, file[0].weight) == (2**40, -0.1)


def test_one_name_cannot_hold_two_types(path):
    batches = [bf.Batch([0], {"X": bf.Collection(kind, [0, 1])}) for kind in (bf.Track, bf.Vertex)]
    with pytest.raises(bf.BillfishError, match="'X' holds Track"):
        write_events(path, batches)


def test_a_file_of_no_events(path):
    assert list(bf.open(write_events(path, []))) == []


def test_only_what_is_used_is_read(path, lcio, monkeypatch):
    (batch,) = bf.open(write_events(path, batches_of(lcio))).batches()
    pages, read = [], PageReader.read
    monkeypatch.setattr(
        PageReader, "read", lambda self, page: pages.append(page) or read(self, page)
    )
    assert batch["Particles"]["charge"].tolist() == [1, -1, 1, -1]
    assert len(pages) == 3  # Its counts, which events have it, and the column.
