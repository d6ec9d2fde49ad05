"""Which events a job reads, and which files it may write."""

import json
import resource

import pytest
from support.jobs import table, write_events, write_steering

import billfish as bf


class Never(bf.Processor):
    def begin(self):
        raise AssertionError("the job started")

    def process(self, event): ...


@pytest.fixture
def folder(tmp_path):
    """a.root has events 0-5 of runs 1 and 2, b.root 10-13 of run 1, and empty.root none."""
    path = tmp_path / "mes données [1]"
    path.mkdir()
    write_events(path / "b.root", 4, first=10)
    write_events(path / "a.root", 6, runs=[1, 1, 1, 2, 2, 2])
    write_events(path / "empty.root", 0)
    return path


def read(folder, keys, **options):
    """The (file, event) of each event that the job reads."""
    steering = write_steering(
        folder, f"{keys}\nprocessors: [mine.py:CountBJets]\ntables: {{events: }}"
    )
    output = folder.parent / "out.root"
    summary = bf.run(steering, output=output, overwrite=True, **options)
    events = table(output, "events")
    assert summary.events_read == len(events["event"])
    return list(zip(events["file"], events["event"], strict=True))


def test_globs_are_sorted_and_start_from_the_steering(folder):
    assert read(folder, "input: '*.root'")[5:7] == [(0, 5), (1, 10)]


def test_a_file_list_as_windows_saves_it(folder):
    (folder / "lists").mkdir()
    text = "\ufeff# the sample\r\n../b.root \r\n\r\n../a*.root\r\n"
    (folder / "lists" / "files.txt").write_text(text, encoding="utf-8", newline="")
    assert read(folder, "input: lists/files.txt")[3:5] == [(0, 13), (1, 0)]
    (folder / "lists" / "files.txt").write_text("../a.root\n../c.root\n")
    with pytest.raises(bf.BillfishError, match=r"files.txt:2: .*c.root: no such file"):
        read(folder, "input: lists/files.txt")


@pytest.mark.parametrize("size", [1, 3, 1000])
def test_skip_and_limit_count_across_files(folder, size):
    found = read(
        folder, "input: [a.root, empty.root, b.root]", skip_events=4, max_events=5, batch_size=size
    )
    assert found == [(0, 4), (0, 5), (2, 10), (2, 11), (2, 12)]


@pytest.mark.parametrize("size", [1, 1000])
def test_picked_events(folder, size, caplog):
    keys = "input: [a.root, b.root]\npick_events: [0, '2:4-99', '0:1:13', 1:2, 5:*]"
    assert read(folder, keys, batch_size=size) == [(0, 0), (0, 2), (0, 4), (0, 5), (1, 13)]
    assert "match no event: 5:*" in caplog.text
    assert read(folder, keys, skip_events=1, max_events=2) == [(0, 2), (0, 4)]


@pytest.mark.parametrize("pick", ["5-3", "1:2:3:4", "first", "1:"])
def test_a_malformed_pick_gets_its_line(folder, pick):
    with pytest.raises(bf.BillfishError, match="job.yaml:4: cannot pick"):
        read(folder, f"input: a.root\npick_events:\n- 1\n- '{pick}'")


def test_a_job_with_no_event_says_so_and_still_writes_its_tables(folder, caplog):
    assert read(folder, "input: a.root", skip_events=6) == []
    assert read(folder, "input: empty.root") == []
    assert caplog.text.count("no event to process") == 2


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("missing.root", "missing.root: no such file"),
        ("", "is a directory"),
        ("*.slcio", r"\*.slcio: .*no file matches"),
        ("mine.py", "mine.py: wrong format"),
    ],
)
def test_a_bad_last_input_stops_the_job_before_it_starts(folder, last, cause):
    write_steering(folder, "")
    inputs = [folder / "a.root", folder / "b.root", folder / last]
    with pytest.raises(bf.BillfishError, match=cause):
        bf.run([Never], inputs, folder.parent / "out.root", max_events=1)
    assert list(folder.parent.iterdir()) == [folder]


def test_damaged_inputs_are_left_out_only_on_request_and_then_listed(folder):
    (folder / "cut.root").write_bytes((folder / "a.root").read_bytes()[:-1024])
    keys = "input: [cut.root, b.root]"
    with pytest.raises(bf.BillfishError, match="cut.root: damaged"):
        read(folder, keys)
    summary = folder / "summary.json"
    assert read(folder, f"{keys}\nskip_bad_inputs: true", summary=summary)[0] == (1, 10)
    assert "cut.root: damaged" in json.loads(summary.read_text())["inputs"][0]["left_out"]
    with pytest.raises(bf.BillfishError, match="none of the 1 inputs"):
        read(folder, "input: cut.root\nskip_bad_inputs: true")


def test_many_inputs_need_few_file_handles(folder):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, limits[1]))
    try:
        summary = bf.run([], [folder / "b.root"] * 80)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert summary.events_read == 320


@pytest.mark.parametrize("present", ["out.root", "summary.json"])
def test_either_existing_output_is_refused_at_the_start_unless_overwriting(folder, present):
    (folder / present).write_text("old")
    before = set(folder.iterdir())
    files = {"output": folder / "out.root", "summary": folder / "summary.json"}
    with pytest.raises(bf.BillfishError, match=f"{present}.*--overwrite"):
        bf.run([Never], folder / "a.root", **files)
    assert set(folder.iterdir()) == before
    assert (folder / present).read_text() == "old"
    summary = bf.run([], folder / "a.root", overwrite=True, **files)
    assert json.loads(files["summary"].read_text()) == summary
    assert len(list(bf.open(files["output"]))) == 6


def test_nothing_that_the_job_reads_is_ever_overwritten(folder):
    steering = write_steering(folder, "input: files.txt\nprocessors: [mine.py:Hard]")
    (folder / "files.txt").write_text("a.root")
    (folder / "link.root").symlink_to("a.root")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for key, name in [("output", "a.root"), ("output", "link.root")] + [
        ("summary", name) for name in ("a.root", "job.yaml", "mine.py", "files.txt")
    ]:
        with pytest.raises(bf.BillfishError, match="also an input"):
            bf.run(steering, overwrite=True, **{key: folder / name})
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_keep_and_drop_rules_choose_the_collections(folder):
    text = """
        processors: [mine.py:Hard, {type: mine.py:Hard, name: Again, selected: Other}]
        keep: [drop *, keep Hard*]
    """
    bf.run(write_steering(folder, text), folder / "a.root", folder / "out.root")
    event = list(bf.open(folder / "out.root"))[3]
    assert event.names == ["HardJets", "Jets"], "a subset keeps its owner"
    assert [jet.energy for jet in event["HardJets"]] == [20, 30]
