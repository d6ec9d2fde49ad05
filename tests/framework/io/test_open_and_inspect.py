import json

import pytest
import uproot
from support.content import batches_of, content
from support.lcio_cases import full_event
from support.lcio_writer import Col, Event, write_lcio
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app
from billfish.io.batches import plan_batches
from billfish.io.formats import open_reader


@pytest.fixture
def lcio(tmp_path):
    return write_lcio(tmp_path / "in.slcio", [full_event(run=1 + n // 3) for n in range(5)])


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], catch_exceptions=False).output


def test_a_file_is_a_sequence_of_events(lcio):
    with bf.open(lcio) as file:
        assert [event.event for event in file] == [0, 1, 2, 3, 4]
        assert (file[-1].run, [event.entry for event in file[3::-2]]) == (2, [3, 1])
        assert [batch.entry.tolist() for batch in file.batches(2, start=1)] == [[1, 2], [3, 4]]
        assert "5 events with Clusters" in repr(file)
        with pytest.raises(IndexError, match="5 events"):
            file[5]


def test_batches_keep_to_runs_and_both_caps(lcio):
    reader = open_reader(lcio)
    size = reader.size[0]
    assert list(plan_batches(reader, range(9), 9, 9 * size)) == [range(3), range(3, 5)]
    assert list(plan_batches(reader, range(4), 9, 2 * size)) == [range(2), range(2, 3), range(3, 4)]
    assert list(plan_batches(reader, range(2), 9, 1)) == [range(1), range(1, 2)]
    assert list(plan_batches(reader, range(2, 2), 9, 1)) == []


def test_inspect_lists_what_an_input_holds(lcio):
    lines = [" ".join(line.split()) for line in inspect(lcio).splitlines()]
    for expected in (
        "Magnetic field: 3.5 T",
        "experiment 0, run 2: 2 events",
        "MarlinTrkTracks Track 10 5 Tracks",
        "Picked Particle (subset) 10 5",
        "Tag_B, Tag_C, Muon_Score",
    ):
        assert expected in lines
    assert "in the first 2 events" in inspect(lcio, "-n", 2)
    with pytest.raises(bf.BillfishError, match="records no steering"):
        inspect(lcio, "--steering")


def test_a_name_in_a_file_cannot_drive_the_terminal(tmp_path):
    path = write_lcio(tmp_path / "in.slcio", [Event({"\x1b[2J\udcff": Col("Cluster", [])})])
    assert r"\x1b[2J\udcff" in inspect(path)


@pytest.mark.parametrize("format", ["tables", "events"])
def test_the_recorded_steering_runs_again_with_the_same_result(lcio, tmp_path, format):
    first, second = tmp_path / "first.root", tmp_path / "second.root"
    steering = {
        "format": format,
        "skip_events": 1,
        "tables": {"jets": {"collection": "Jets", "columns": ["mass"]}},
        "processors": [{"type": "Filter", "name": "no", "cut": "event != 2"}],
    }
    bf.run(steering, lcio, first, seed=5, progress=False)
    shown = inspect(first)
    assert "jets: 3 rows" in shown
    assert "with seed 5" in shown
    (tmp_path / "again.yaml").write_text(inspect(first, "--steering"))
    bf.run(tmp_path / "again.yaml", output=second, progress=False)
    one, other = map(uproot.open, (first, second))
    assert one["jets"].arrays().tolist() == other["jets"].arrays().tolist()
    assert json.loads(one["provenance"]) == json.loads(other["provenance"])
    if format == "events":
        assert content(batches_of(first)) == content(batches_of(second))
