import json
import os
import resource
import signal

import numpy as np
import pytest
import uproot
from numpy.testing import assert_array_equal

import billfish as bf
from billfish.io.formats import open_writer
from billfish.io.keep import KeepRules
from billfish.io.root import spool
from billfish.variables.tables import TableSpec


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out: é.root"


def read(path):
    return uproot.open({path: None})


def jets_batch(events, **extra_info):
    batch = bf.Batch(events, run=3)
    batch["Jets"] = bf.Collection(bf.Particle, np.arange(len(events) + 1), {"px": np.array(events)})
    for key, value in extra_info.items():
        batch["Jets"].extra_info[key] = value
    return batch


@pytest.mark.parametrize("piece_bytes", [1, 1 << 20])
def test_keys_that_come_late_or_go_are_filled_with_nan(path, monkeypatch, piece_bytes):
    monkeypatch.setattr(spool, "_PIECE_BYTES", piece_bytes)
    writer = open_writer(
        path, format="tables", tables={"jets": TableSpec(collection="Jets", columns=["px"])}
    )
    for batch in (jets_batch([1, 2], early=5), jets_batch([]), jets_batch([3], late=6)):
        writer.write(batch)
    writer.close({"seed": 4})
    file = read(path)
    table = file["jets"].arrays(library="np")
    assert file.classname_of("jets") == "TTree"
    assert (table["event"].tolist(), table["event"].dtype, table["px"].tolist()) == (
        [1, 2, 3],
        np.int64,
        [1, 2, 3],
    )
    assert_array_equal([table["early"], table["late"]], [[5, 5, np.nan], [np.nan, np.nan, 6]])
    assert json.loads(file["provenance"]) == {"seed": 4}


def test_a_table_without_rows_has_its_columns(path):
    open_writer(
        path, format="tables", tables={"jets": TableSpec(collection="Jets", columns=["px"])}
    ).close({})
    assert read(path)["jets"].keys() == [
        "experiment",
        "run",
        "event",
        "file",
        "entry",
        "weight",
        "px",
    ]
    assert read(path)["jets"].num_entries == 0


@pytest.mark.parametrize("format", ["tables", "events"])
def test_rows_keep_their_type_unless_some_lack_them(path, monkeypatch, format):
    monkeypatch.setattr(spool, "_PIECE_BYTES", 1)
    writer = open_writer(path, format=format)
    writer.add_rows(
        "t", {"n": [2**60 + 1], "ok": [True], "rare": [7], "mixed": [1], "xy": [[1, 2]]}
    )
    writer.add_rows("t", {"n": [2], "ok": [False], "mixed": [0.5], "xy": [[3, 4]]})
    writer.close({})
    table = read(path)["t"].arrays(library="np")
    assert (table["n"].tolist(), table["ok"].dtype) == ([2**60 + 1, 2], bool)
    assert_array_equal(
        [table["rare"], table["mixed"], table["xy"][1]], [[7, np.nan], [1, 0.5], [3, 4]]
    )


@pytest.mark.parametrize(
    "columns", [{}, {"a": [1], "b": [1, 2]}, {"a": ["x"]}, {"a": 1}, {"a b": [1], "a_b": [1]}]
)
def test_rows_that_are_no_table_are_refused(path, columns):
    writer = open_writer(path, format="tables")
    with pytest.raises(ValueError, match="table 't'"):
        writer.add_rows("t", columns)
    writer.discard()


@pytest.mark.parametrize("name", ["provenance", "a/b", "", "used"])
def test_names_that_root_cannot_keep_apart_are_refused(path, name):
    writer = open_writer(path, format="tables")
    writer.add_histogram("used", [0, 1, 0], [[0, 1]], [0, 1, 0])
    with pytest.raises(bf.BillfishError, match=repr(name)):
        writer.add_rows(name, {"x": [1]})
    writer.discard()


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_histograms_keep_their_bins_errors_and_overflow(path, axes):
    edges = [[0, 1, 2], [0, 1, 2, 5], [-1, 1]][:axes]
    counts = np.random.default_rng(1).random([len(each) + 1 for each in edges])
    writer = open_writer(path, format="tables")
    writer.add_histogram("h", counts, edges, counts**2)
    writer.close({})
    found = read(path)["h"]
    assert [axis.edges().tolist() for axis in found.axes] == edges
    assert_array_equal([found.values(flow=True), found.variances(flow=True)], [counts, counts**2])


def test_the_output_appears_only_when_closed(path):
    writer = open_writer(path, format="events")
    writer.write(jets_batch([1]))
    assert not path.exists()
    writer.close({})
    open_writer(path, format="tables", overwrite=True).discard()
    assert (list(path.parent.iterdir()), len(bf.open(path))) == ([path], 1)


def test_an_existing_output_is_replaced_only_on_request(path):
    path.write_text("old")
    with pytest.raises(bf.BillfishError, match="--overwrite"):
        open_writer(path, format="tables")
    open_writer(path, format="tables", overwrite=True).close({})
    assert path.read_bytes().startswith(b"root")


def test_an_output_that_appears_meanwhile_costs_neither_file(path):
    writer = open_writer(path, format="events")
    writer.write(jets_batch([1]))
    path.write_text("another job's")
    with pytest.raises(bf.BillfishError, match="appeared during the job") as error:
        writer.close({})
    (rescued,) = set(path.parent.iterdir()) - {path}
    assert rescued.name in str(error.value)
    assert (path.read_text(), len(bf.open(rescued))) == ("another job's", 1)


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_an_input_is_never_replaced(path, link):
    source = path if link is None else path.with_name("in.slcio")
    source.write_text("data")
    if link:
        link(source, path)
    with pytest.raises(bf.BillfishError, match="also an input"):
        open_writer(path, format="tables", overwrite=True, inputs=[source])
    assert source.read_text() == "data"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no/out.root", "does not exist"),
        ("out.csv", "end in .root"),
        ("folder.root", "directory"),
        ("x" * 300 + ".root", "too long"),
    ],
)
def test_impossible_outputs_are_refused_at_the_start(tmp_path, name, cause):
    (tmp_path / "folder.root").mkdir()
    with pytest.raises(bf.BillfishError, match=cause):
        open_writer(tmp_path / name, format="tables", overwrite=True)
    assert os.listdir(tmp_path) == ["folder.root"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder(path):
    path.parent.chmod(0o500)
    with pytest.raises(bf.BillfishError, match="Permission denied"):
        open_writer(path, format="tables")


@pytest.mark.parametrize("rows", [50_000, 1_000_000])
@pytest.mark.parametrize("format", ["tables", "events"])
def test_running_out_of_space_gives_a_message_and_leaves_nothing(path, format, rows):
    def job():
        writer = open_writer(
            path,
            format=format,
            tables={"jets": TableSpec(collection="Jets")} if format == "tables" else {},
        )
        try:
            writer.write(jets_batch(np.arange(rows), noise=np.random.default_rng(1).random(rows)))
            writer.close({})
        finally:
            writer.discard()

    limits, handler = (
        resource.getrlimit(resource.RLIMIT_FSIZE),
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN),
    )
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(bf.BillfishError, match="cannot write it: File too large"):
            job()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert os.listdir(path.parent) == []


def test_a_keep_rule_may_name_several_collections():
    rules = KeepRules(["drop A B*", "keep Ba"])
    assert [rules.keeps(name) for name in ("A", "Bb", "Ba", "C")] == [False, False, True, True]
