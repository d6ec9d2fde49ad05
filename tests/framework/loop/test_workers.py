"""`-j` and Dask: the answer of one process, whatever goes wrong."""

import importlib
import os
import shlex
import shutil
import socket
import subprocess
import sys
import threading

import pytest
from support.jobs import billfish, table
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
from billfish.conditions.folder import write_tag
from billfish.conditions.interval import Interval
from billfish.loop.parallel.worker import Worker


@pytest.fixture
def folder(tmp_path, monkeypatch):
    forget_jobs_afterwards(monkeypatch)
    write_inputs(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two workers on loopback, in a folder of their own."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path_factory.mktemp("cluster")
    dask, file = [sys.executable, "-m", "dask"], ["--scheduler-file", home / "scheduler.json"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0", *file]
    commands = [["scheduler", "--port", "0", *local]] + 2 * [["worker", "--nthreads", "1", *local]]
    started = [subprocess.Popen([*dask, *c], cwd=home, stderr=subprocess.DEVNULL) for c in commands]
    try:
        with distributed.Client(scheduler_file=file[1], timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            yield client
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()


def both(job, **how):
    """The outputs and summaries of the job in one process, and as `how` says."""
    summaries = [bf.run(job, output=job.with_name(f"{len(h)}.root"), **h) for h in ({}, how)]
    return [(everything_in(each.output), counted(each)) for each in summaries]


def with_conditions(folder):
    gains = {Interval.parse("0,0,0,1"): b"2", Interval.parse("0,2,-1,-1"): b"3"}
    shifts = {Interval.parse("0,3,0,3"): b"0.5"}
    write_tag(folder / "tags", "mine", {"gain": gains, "shift": shifts}, publish=True)
    return {"globaltags": ["mine"], "conditions": {"sources": ["tags"]}}


def test_workers_change_no_bit(folder, caplog):
    names = "Everything", "Merging", "Calibrated", ("Trace", {"folder": "."})
    job = write_job(folder, *names, **with_conditions(folder))
    alone, shared = both(job, workers=3)
    assert shared == alone
    assert table(folder / "1.root", "runs") == {"run": [1, 2, 3], "events": [31, 29, 41]}
    assert table(folder / "1.root", "events")["calibrated"][-1] == 3 * 100 + 0.5
    assert len(set(trace(folder)[0]) - {os.getpid()}) == 3
    logged = [each.getMessage() for each in caplog.records if each.levelname == "WARNING"]
    assert logged == 2 * [f"event {number}" for number in range(0, 101, 25)]


WAYS = "attribute object global class read hook file log largest random generator lines"


@pytest.mark.parametrize("way", WAYS.split())
def test_other_state_gives_the_whole_answer(folder, caplog, monkeypatch, way):
    # Workers in this process are as good here, and start at once.
    monkeypatch.setattr("billfish.loop.parallel.processes.Processes", _TakingTurns)
    alone, shared = both(write_job(folder, "Everything", ("Keeper", {"way": way})), workers=2)
    assert "goes on in one process" in caplog.text
    if way not in ("global", "class", "random"):  # These workers share those with this process.
        assert shared == alone


class _TakingTurns:
    may_fall_back = True

    def __init__(self, size):
        self._turn = 0

    def start(self, setup, first, n_batches):
        self._workers = [Worker(setup, lambda: None) for _ in range(7)]
        return []

    def size(self):
        return 1

    def submit(self, task):
        return task

    def result(self, task):
        from billfish.loop.parallel.pool import outcome_from

        self._turn += 1
        return outcome_from(self._workers[self._turn % 7].work(task))

    def close(self):
        pass


def test_state_in_a_module_gives_the_whole_answer(folder):
    alone, shared = both(write_job(folder, ("Keeper", {"way": "global"})), workers=2)
    assert shared == alone
    assert shared[1][3]["Keeper"]["counts"] == {"seen": 89}


ORDINARY = """
import enum
import re

import numba
import numpy as np

import billfish as bf
from billfish.variables.expression import Expression
from billfish_processors.generic.select import Select

TABLE = np.asfortranarray(np.arange(40_000.0).reshape(200, 200))
SCALE = 1


class Kind(enum.IntEnum):
    HARD = 1


class Blob(bf.Record):
    size = bf.Column("Its size.")


class Window(bf.Parameters):
    low: float = 5.0


@numba.njit
def twice(x):
    return 2 * x


class Ordinary(bf.Processor):
    blobs: bf.Writes = bf.writes("Blobs", Blob)
    window: Window = Window()
    offset = 0

    def begin(self):
        self.cut, self.pattern = Expression("energy > 15", {}), re.compile("J")

    def process(self, event):
        size = twice(TABLE[3, event.event]) * SCALE + self.offset + self.window.low + Kind.HARD
        event[self.blobs] = [Blob.new(size=size)]
        event.extra_info["hard"] = self.cut.passes(event.batch, event.batch["Jets"]).sum()
        event.extra_info["noise"] = self.random(event).normal() + np.sqrt(2.0)


class Chooser(Select):
    def process_batch(self, batch):
        super().process_batch(batch)
        self.counts.update({"batches": 1})
"""


def test_ordinary_processors_stay_in_workers_as_a_script_has_set_them(folder, caplog, monkeypatch):
    (folder / "ordinary.py").write_text(ORDINARY)
    monkeypatch.syspath_prepend(folder)
    ordinary = importlib.import_module("ordinary")
    ordinary.SCALE, ordinary.Ordinary.offset = 3, 7
    chooser = {"type": "ordinary:Chooser", "collection": "Jets", "selected": "Hard", "cut": "E>15"}
    job = write_job(folder, processors=[{"type": "ordinary:Ordinary"}, chooser], tables={})
    alone, shared = both(job, workers=2)
    assert (shared, "one process" in caplog.text) == (alone, False)


def test_a_killed_workers_batches_are_done_again_once(folder):
    job = write_job(folder, "Everything", ("Trace", {"folder": ".", "strike_at": [45]}))
    shared = bf.run(job, output=folder / "shared.root", workers=2)
    events = trace(folder)[1]
    assert (events.count(45), max(map(events.count, events))) == (2, 2)
    alone = bf.run(job, output=folder / "alone.root")
    assert everything_in(shared.output) == everything_in(alone.output)


def test_a_batch_that_kills_every_worker_fails_the_job(folder):
    job = write_job(folder, ("Trace", {"folder": ".", "strike_at": [61], "every_time": True}))
    with pytest.raises(bf.BillfishError, match=r"second worker was killed by signal 9.*in\d.root"):
        bf.run(job, output=folder / "out.root", workers=2)
    workers, events = trace(folder)
    assert (events.count(61), leftovers(folder)) == (2, [])
    assert not any(os.path.exists(f"/proc/{pid}") for pid in workers)


@pytest.mark.parametrize("workers", [1, 2])
def test_an_exception_gives_the_command_that_replays_it(folder, workers):
    fault = {"folder": ".", "how": "raise", "every_time": True}
    write_job(folder, ("Trace", fault), output="out.root")
    failed = billfish("run", "job.yaml", "-j", workers, "--set", "Trace.strike_at=[75]", cwd=folder)
    *shown, replay = failed.stderr.splitlines()
    assert shown[-2:] == [
        "ValueError: a bad event",
        "Raised by processor Trace, run 3, event 75 (entry 15 of in2.root).",
    ]
    assert ("stateful.py" in shown[1], failed.returncode, leftovers(folder)) == (True, 1, [])
    trace(folder)
    again = billfish(*shlex.split(replay.removeprefix("To replay it: billfish ")), cwd=folder)
    assert (again.stderr.splitlines()[:-1], trace(folder)[1]) == (shown, [75])


def test_a_processor_that_cannot_be_sent_is_refused(folder):
    class Locked(bf.Processor):
        def process(self, event):
            pass

    (processor := Locked()).lock = threading.Lock()
    with pytest.raises(bf.BillfishError, match="Locked cannot be sent to workers.*lock"):
        bf.run([processor], folder / "in1.root", workers=2)


def test_a_class_without_a_file_travels_and_may_stop_the_job(folder):
    class Stops(bf.Processor):
        def begin(self):
            self.seen = bf.Counter()

        def process(self, event):
            self.seen += 1
            if event.event == 40:
                event.stop_job()

    summary = bf.run([stops := Stops()], folder / "in1.root", batch_size=7, workers=2)
    assert (stops.seen.value, summary.events_read, summary.stopped_by) == (41, 41, "Stops")


def test_dask_gets_code_and_payloads_and_survives_a_kill(folder, cluster):
    class Removes(bf.Processor):
        """Only what has travelled with the job can be used after this."""

        def begin(self):
            shutil.rmtree(folder / "away", ignore_errors=True)

        def process_batch(self, batch):
            pass

    (home := folder / "away").mkdir()
    names = "Everything", "Merging", ("Trace", {"folder": str(folder), "strike_at": [45]})
    job = write_job(home, *names, input="../in*.root")
    (folder / "struck-45").touch()
    alone = everything_in(bf.run(job, output=folder / "alone.root").output)
    (folder / "struck-45").unlink()
    steering = {"processors": [{"include": str(job)}, Removes()], "format": "events"}
    bf.run(steering, folder / "in*.root", folder / "dask.root", batch_size=7, scheduler=cluster)
    shared = everything_in(folder / "dask.root")
    assert shared | {"provenance": ""} == alone | {"provenance": ""}
    assert (folder / "struck-45").exists()


def test_dask_by_address(folder, cluster):
    job = write_job(folder, "Everything", "Calibrated", **with_conditions(folder))
    alone, shared = both(job, scheduler=cluster.scheduler.address)
    assert shared == alone


def test_a_cluster_refuses_state_that_it_cannot_share(folder, cluster):
    with pytest.raises(bf.BillfishError, match=r"Keeper changes self.count.*bf.Counter"):
        bf.run(write_job(folder, ("Keeper", {"way": "attribute"})), scheduler=cluster)
    with pytest.raises(ZeroDivisionError, match="reads self.counter .* may be why"):
        bf.run(write_job(folder, ("Keeper", {"way": "read"})), scheduler=cluster)


def test_a_cluster_sees_the_variables_of_a_notebook_change(folder, cluster):
    cell = "class Lister(bf.Processor):\n def process(self, event):\n  SEEN.append(event.event)"
    exec(cell, notebook := {"__name__": "__main__", "bf": bf, "SEEN": []})
    with pytest.raises(bf.BillfishError, match="Lister changes a variable of its class or module"):
        bf.run([notebook["Lister"]()], folder / "in1.root", scheduler=cluster)


def test_an_unreachable_scheduler_fails_at_the_start(folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("billfish.loop.parallel.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(bf.BillfishError, match="cannot reach"):
            bf.run(write_job(folder, "Merging"), output=folder / "out.root", scheduler=address)
    assert leftovers(folder) == []
