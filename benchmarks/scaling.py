"""How jobs scale: with workers, with events, with files, and through kills.

python benchmarks/scaling.py EVENTS.root [workers] [files] [kills] [tasks] [-n 1000000]

EVENTS.root is from simulate-z. Its events are repeated to make inputs of the sizes needed, under
TMPDIR, at about 4 kB an event. `workers` needs an idle machine.
"""

import argparse
import contextlib
import itertools
import json
import os
import pickle
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import uproot

import billfish as bf
from billfish.io.formats import open_writer

#: Prints its own peak memory last: the one that its parent learns includes the parent's.
_PROGRAM = """
import atexit, re
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
from billfish.cli.main import main
main()
"""
BILLFISH = [sys.executable, "-c", _PROGRAM]
#: From before a local cluster puts its workers' malloc settings there, which would slow the job.
ENVIRONMENT = dict(os.environ)
KEEP = ["drop *", "keep Particles", "keep Tracks"]


def repeated(source, path, n_events, batch_size=1000):
    """A file of the source's events over and over, without truth, and numbered anew."""
    writer = open_writer(path, format="events", keep=KEEP, overwrite=True)
    batches = itertools.islice(bf.open(source).batches(batch_size), n_events // batch_size)
    parts = [writer.encoder.encode(batch, None) for batch in itertools.islice(batches, 20)]
    for part, start in zip(itertools.cycle(parts), range(0, n_events, batch_size)):
        packed = {name: each for name, each in part["packed"].items() if name != "event"}
        arrays = part["arrays"] | {"event": np.arange(start, start + batch_size)}
        writer.append(part | {"packed": packed, "arrays": arrays})
    writer.close({})
    return path


def command(inputs, output, *more):
    summary = ["--summary", f"{output}.json"]
    return [*BILLFISH, "run", "flavour-tag", "-i", str(inputs), "-o", str(output), *summary, *more]


def run(inputs, output, *more):
    """The job's summary, with its CPU seconds and its main process's peak memory in MB."""
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    job = subprocess.Popen(command(inputs, output, "--overwrite", *more), env=ENVIRONMENT, **quiet)
    peak = int(job.stdout.read().split()[-1]) / 1024
    _, status, usage = os.wait4(job.pid, 0)
    assert status == 0
    measured = {"cpu": usage.ru_utime + usage.ru_stime, "peak": peak}
    return json.loads(Path(f"{output}.json").read_text()) | measured


def same_tables(first, second):
    with uproot.open(first) as a, uproot.open(second) as b:
        return all(
            a[name][column].array(library="np").tobytes()
            == b[name][column].array(library="np").tobytes()
            for name in ("jets", "vertices", "events")
            for column in a[name].keys()  # noqa: SIM118
        )


@contextlib.contextmanager
def dask_workers(count):
    import distributed

    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(n_workers=count, **options) as cluster:
        yield cluster


def workers(source, folder, n_events):
    large = repeated(source, folder / "large.root", n_events)
    one = run(large, folder / "one.root")
    print(f"one process: {one['loop_seconds']:.1f} s for {n_events:,} events")

    def compare(name, *options):
        seconds = run(large, folder / "two.root", *options)["loop_seconds"]
        same = same_tables(folder / "one.root", folder / "two.root")
        print(f"{name}: {one['loop_seconds'] / seconds:.2f} times as fast; same tables: {same}")

    compare("-j 2", "-j", "2")
    with dask_workers(2) as cluster:
        compare("two Dask workers", "--scheduler", cluster.scheduler_address)


def files(source, folder, n_events):
    """A thousand files against one of the same events."""
    each = n_events // 1000
    small = repeated(source, folder / "small0.root", each, each)
    for number in range(1, 1000):
        (folder / f"small{number}.root").write_bytes(small.read_bytes())
    joined = repeated(small, folder / "joined.root", n_events, each)
    one, many = (run(path, folder / "out.root") for path in (joined, folder / "small*.root"))
    print(f"one file: {one['cpu']:.1f} CPU s; a thousand: {many['cpu']:.1f}, start-up included")
    tenth = run(repeated(small, folder / "tenth.root", n_events // 10, each), folder / "out.root")
    peaks = (f"{job['peak']:.0f}" for job in (one, many, tenth))
    print("peak MB for one file, a thousand, and a tenth of the events:", *peaks)


def kills(source, folder, n_events):
    """Twenty kills of one job, with and without workers, at random moments."""
    events, chance = repeated(source, folder / "kills.root", 60_000), random.Random(1)
    start = time.perf_counter()
    unbroken = run(events, folder / "unbroken.root", "--batch-size", "200")
    before_loop = time.perf_counter() - start - unbroken["loop_seconds"]
    output, killed = folder / "resumed.root", 0
    while True:
        count = chance.choice([1, 2])
        again = command(events, output, "--batch-size", "200", "--resume", "-j", str(count))
        wait = chance.uniform(0, 1.5 * before_loop + unbroken["loop_seconds"] / 16)
        try:
            timeout = wait if killed < 20 else None
            subprocess.run(again, timeout=timeout, check=True, capture_output=True)
            break
        except subprocess.TimeoutExpired:
            killed += 1
    resumed = json.loads(Path(f"{output}.json").read_text())["events_resumed"]
    same = same_tables(folder / "unbroken.root", output)
    print(f"{killed} kills, {resumed:,} events saved by then; same tables: {same}")
    print("files left behind:", [each.name for each in folder.glob(".*")])


def tasks(source, folder, n_events):
    """What the main process and the scheduler spend, which more workers do not reduce."""
    import distributed

    from billfish.loop.parallel import cluster as pool

    events, sizes, outcomes = repeated(source, folder / "tasks.root", 40_000), [], []
    start, submit, unpack = pool.Cluster.start, pool.Cluster.submit, pool.outcome_from
    marks = {}

    def started(self, setup, *more):
        found = start(self, setup, *more)
        marks.update(setup=len(setup), main=time.thread_time(), all=time.process_time())
        return found

    pool.Cluster.start = started
    pool.Cluster.submit = lambda s, task: sizes.append(len(pickle.dumps(task))) or submit(s, task)
    pool.outcome_from = lambda sent: outcomes.append(len(sent)) or unpack(sent)
    with dask_workers(2) as cluster, distributed.Client(cluster) as client:
        summary = bf.run(
            "flavour-tag", events, folder / "out.root", overwrite=True, scheduler=client
        )
        main = time.thread_time() - marks["main"]
        # The scheduler and the client's connection are this process's other threads.
        before = time.process_time()
        client.gather([client.submit(abs, number) for number in range(2000)])
        each = (time.process_time() - before) / 2000
    n = summary.events_read
    print(f"to each worker once: {marks['setup'] / 1e3:.0f} kB; a task: {np.mean(sizes):.0f} B")
    print(
        f"back: {sum(outcomes) / n:.0f} B an event; main process: {1e6 * main / n:.1f} µs an event"
    )
    print(f"scheduler and client: {1e3 * each:.2f} ms a task")
    for suffix in (".root", ".slcio", ".edm4hep.root"):
        bf.run({"format": "events"}, source, few := folder / f"few{suffix}", max_events=1000)
        copies = [shutil.copy(few, folder / f"{number}{suffix}") for number in range(50)]
        bf.run({}, few, max_events=0)
        before = time.process_time()
        bf.run({}, copies, max_events=0)
        each = (time.process_time() - before) / len(copies)
        print(f"survey of 1,000 events in {suffix}: {1e3 * each:.1f} ms a file")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (workers, files, kills, tasks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("events", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("-n", type=int, default=1_000_000)
    given = parser.parse_args()
    for name in given.parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](given.events, Path(scratch), given.n)
