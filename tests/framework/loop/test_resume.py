"""Interrupted jobs leave no output, and `--resume` gives that of an unbroken run."""

import collections
import io
import os
import signal
import subprocess
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.jobs import COMMAND, write_events
from support.stateful import (
    counted,
    everything_in,
    forget_jobs_afterwards,
    leftovers,
    trace,
    write_inputs,
    write_job,
)

import billfish as bf
from billfish.io.output_path import CannotWrite, OutputPath
from billfish.loop.resume import checkpoints, journal
from billfish.loop.resume.plain_data import is_plain, read_record, write_record


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "_TIME_SHARE", np.inf)
    forget_jobs_afterwards(monkeypatch)
    write_inputs(tmp_path)
    return tmp_path


def interrupted(folder, *processors, at=(45,), output="out.root", **keys):
    """A job that Ctrl-C has stopped in the first of these events."""
    strikes = "Trace", {"folder": ".", "strike_at": list(at), "how": "SIGINT"}
    job = write_job(folder, *processors, strikes, output=output, **keys)
    with pytest.raises(KeyboardInterrupt):
        bf.run(job)
    assert not (folder / output).exists()
    return job


@pytest.mark.parametrize("way", ["attribute", "read", "hook", "log"])
def test_resuming_repeats_only_the_unfinished_batch(folder, way):
    job = interrupted(folder, "Everything", "Merging", ("Keeper", {"way": way}), at=(45, 62))
    with pytest.raises(KeyboardInterrupt):
        bf.run(job, resume=True)
    resumed = bf.run(job, resume=True)
    repeated = [event for event, n in collections.Counter(trace(folder)[1]).items() if n > 1]
    assert (repeated, resumed.events_resumed, leftovers(folder)) == ([45, 60, 61, 62], 60, [])
    unbroken = bf.run(job, output=folder / "unbroken.root")
    assert everything_in(resumed.output) == everything_in(unbroken.output)
    assert counted(resumed) == counted(unbroken)


@pytest.mark.parametrize("name", ["out.slcio", "out.edm4hep.root", "out.parquet"])
def test_other_formats_resume_too(folder, name):
    content = {"format": "tables"} if name.endswith("parquet") else {}
    job = interrupted(folder, "Everything", output=name, **content)
    resumed = bf.run(job, resume=True)
    (folder / "whole").mkdir()
    assert counted(resumed) == counted(bf.run(job, output=folder / "whole" / name))
    assert (resumed.events_resumed, leftovers(folder)) == (45, [])
    for whole in (folder / "whole").iterdir():
        if whole.suffix != ".root":  # ROOT files hold their time of writing.
            assert whole.read_bytes() == (folder / whole.name).read_bytes()
    if name.endswith(".root"):
        assert everything_in(folder / name) == everything_in(folder / "whole" / name)
    assert bf.run(job, resume=True).events_resumed == 101


@pytest.mark.parametrize("way", ["object", "file", "alias"])
def test_state_that_cannot_be_saved_is_made_again(folder, way, caplog):
    job = interrupted(folder, ("Keeper", {"way": way}))
    resumed = bf.run(job, resume=True)
    assert resumed.processors["Keeper"]["counts"]["seen"] == 89
    assert "no work could be saved" in caplog.text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: {"seed": 1}, "seed has changed"),
        (lambda f: {"set": {"Trace.pause": 1e-9}}, "processors: Trace has changed"),
        (lambda f: os.utime(f / "in2.root", (0, 0)), r"input 1, \S+in2.root, has changed"),
        (lambda f: (f / "neighbour.py").write_text("scaled = abs") * 0, "neighbour.py has changed"),
        (lambda f: (f / "gain.txt").write_text("3") * 0, "payload gain has changed"),
        (lambda f: (f / "shift.txt").write_text("3") * 0, "payload shift has changed"),
        (lambda f: os.truncate(f / ".out.root.resume/records", 99), "is damaged"),
    ],
)
def test_another_jobs_work_is_refused_and_kept(folder, change, cause):
    for name in ("gain.txt", "shift.txt"):
        (folder / name).write_text("2")
    conditions = {"testing_payloads": ["gain.txt", "shift.txt"]}
    job = interrupted(folder, "Everything", "Calibrated", conditions=conditions)
    with pytest.raises(bf.BillfishError, match=f"cannot resume: .*{cause}"):
        bf.run(job, resume=True, **(change(folder) or {}))
    assert leftovers(folder) == [".out.root.resume"]
    assert (bf.run(job).events_resumed, leftovers(folder)) == (0, [])


@pytest.mark.parametrize("name", ["out.slcio", "out.parquet"])
def test_a_job_stopped_between_its_files_replaces_only_its_own(folder, name, monkeypatch):
    content = {"format": "tables"} if name.endswith("parquet") else {}
    job, publish = write_job(folder, "Everything", output=name, **content), OutputPath.publish

    def all_but_the_output(path):
        if str(path).endswith(name):
            raise KeyboardInterrupt
        publish(path)

    monkeypatch.setattr(OutputPath, "publish", all_but_the_output)
    with pytest.raises(KeyboardInterrupt):
        bf.run(job)
    monkeypatch.setattr(OutputPath, "publish", publish)
    beside = folder / f"{name}.root"
    assert beside.exists()
    for other in ({}, {"resume": True, "seed": 7}):
        with pytest.raises(bf.BillfishError, match="the output exists"):
            bf.run(job, **other)
    assert bf.run(job, resume=True).events_resumed == 101
    assert ((folder / name).exists(), beside.exists(), leftovers(folder)) == (True, True, [])


def test_a_finished_job_has_nothing_to_resume(folder):
    job = write_job(folder, "Everything", output="out.root")
    assert bf.run(job, resume=True).events_resumed == 0
    before = (folder / "out.root").read_bytes()
    assert bf.run(job, resume=True).events_resumed == 101
    with pytest.raises(bf.BillfishError, match="the output exists, but other steering"):
        bf.run(job, resume=True, seed=3)
    os.utime(folder / "neighbour.py", (0, time.time() + 9))
    with pytest.raises(bf.BillfishError, match="neighbour.py is newer"):
        bf.run(job, resume=True)
    assert ((folder / "out.root").read_bytes(), leftovers(folder)) == (before, [])


def test_a_full_disk_keeps_the_finished_work(folder, monkeypatch):
    job = write_job(folder, "Everything", output="out.root")

    def fills_up(file, record):
        if file.tell() > 30_000:
            file.write(b"half a record")
            raise OSError(28, "No space left on device")
        write_record(file, record)

    with monkeypatch.context() as patch:
        patch.setattr(journal, "write_record", fills_up)
        with pytest.raises(CannotWrite, match="No space left"):
            bf.run(job)
    resumed, unbroken = bf.run(job, resume=True), bf.run(job, output=folder / "unbroken.root")
    assert 0 < resumed.events_resumed < 101
    assert everything_in(resumed.output) == everything_in(unbroken.output)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_job_with_workers_holds_its_output_until_it_is_stopped(folder, how):
    job = write_job(folder, "Everything", ("Trace", {"folder": ".", "pause": 0.02}))
    arguments = ["run", job, "-o", folder / "out.root", "--resume"]
    with subprocess.Popen([*COMMAND, *arguments, "-j2"], stderr=subprocess.PIPE) as running:
        while not (folder / ".out.root.resume/checkpoint").exists():
            assert running.poll() is None
            time.sleep(0.01)
        running.send_signal(signal.SIGSTOP)
        with pytest.raises(bf.BillfishError, match="another job is writing"):
            bf.run(job, output=folder / "out.root", overwrite=True)
        running.send_signal(how)
        running.send_signal(signal.SIGCONT)
        # This ends only when the workers, which share the pipe, have gone too.
        assert b"Traceback" not in running.stderr.read()
    assert (running.returncode != 0, (folder / "out.root").exists()) == (True, False)
    assert bf.run(job, output=folder / "out.root", resume=True).events_resumed > 0
    unbroken = bf.run(job, output=folder / "unbroken.root")
    assert (everything_in(folder / "out.root"), leftovers(folder)) == (
        everything_in(unbroken.output),
        [],
    )


def test_a_file_that_is_damaged_inside_is_left_out_whole(folder):
    damaged = write_events(folder / "in15.root", 5000, weight=np.sqrt)
    data = bytearray(damaged.read_bytes())
    data[len(data) // 2] ^= 0xFF
    damaged.write_bytes(data)
    job = write_job(folder, "Everything", output="out.root", batch_size=1000)
    with pytest.raises(bf.BillfishError, match="in15.root: damaged"):
        bf.run(job)
    summary = bf.run(job, set={"skip_bad_inputs": True})
    assert (summary.events_read, "in15.root: damaged" in repr(summary)) == (101, True)


_SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
_PLAIN = st.recursive(
    _SCALARS | st.binary() | st.sets(st.integers()),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(_SCALARS, inner),
    max_leaves=8,
)


def read_back(value):
    write_record(file := io.BytesIO(), value)
    end = file.tell()
    file.seek(0)
    return read_record(file, end)


@given(_PLAIN)
def test_plain_data_comes_back_as_it_was(value):
    assert read_back(value) == value


def test_arrays_and_tallies_keep_their_types():
    arrays = [np.arange(6.0).reshape(2, 3).T, np.zeros((0, 3), bool), np.array(["a", "é"], object)]
    for array in [*arrays, np.zeros(2, [("a", "i2"), ("b", "f4", 3)]), np.float32(1.5)]:
        found = read_back(array)
        assert (type(found), found.dtype, found.shape) == (type(array), array.dtype, array.shape)
        assert (found == array).all()
    assert read_back(collections.Counter(a=2)) == collections.Counter(a=2)
    assert read_back(collections.defaultdict(list, a=[1]))["new"] == []
    assert read_back(collections.defaultdict(collections.Counter))["new"] == {}
    assert not is_plain([object()])
