"""`billfish run`, as a user's shell sees it."""

import json
import os
import pty
import signal
import subprocess

import pytest
from support.jobs import COMMAND, billfish, table, write_events, write_steering
from typer.testing import CliRunner

from billfish.cli.main import app

FAULTY = """
import os
import sys

import billfish as bf


class Faulty(bf.Processor):
    fault: str = ""

    def process(self, event):
        if event.event < 6:
            return
        if self.fault == "divide":
            return 1 / 0
        if self.fault == "key":
            return event["Jets"][0].extra_info["BTga"]
        if self.fault == "refuse":
            raise bf.BillfishError("this sample has no truth.")
        if self.fault == "exit":
            sys.exit(0)
        if self.fault == "die":
            os._exit(3)
        print("waiting", flush=True)
        sys.stdin.read()
"""


@pytest.fixture
def folder(tmp_path):
    write_events(tmp_path / "in.root")
    write_steering(tmp_path, "processors: [mine.py:CountBJets]\ntables: {events: {}}")
    write_steering(tmp_path, "processors: [faulty.py:Faulty]", "faulty.yaml")
    (tmp_path / "faulty.py").write_text(FAULTY)
    return tmp_path


def test_every_option_takes_effect_and_the_summary_has_its_keys(folder):
    done = billfish(
        *("run", "job.yaml", "-i", "in.root", "-i", "i*.root", "-o", "out.root", "--skip", 7),
        *("-n", 5, "--batch-size", 2, "--seed", 9, "--globaltag", "ild"),
        *("--set", "CountBJets.cut=0.5", "--summary", "summary.json"),
        cwd=folder,
    )
    assert done.returncode == 0, done.stderr
    events = table(folder / "out.root", "events")
    assert (events["file"], events["nBJets"]) == ([0, 0, 0, 1, 1], [3, 0, 1, 0, 1])
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["events_read"], summary["events_written"], summary["seed"]) == (5, 5, 9)
    assert (summary["globaltags"], summary["payloads"]) == (["ild"], [])
    assert 0 < summary["processors"]["CountBJets"]["seconds"] < summary["loop_seconds"]
    assert summary["processors"]["CountBJets"]["events"] == 5
    assert done.stdout.splitlines()[2].split()[:2] == ["CountBJets", "5"]
    assert "[WARNING] 1 of the inputs repeat" in done.stderr


def test_a_pattern_that_the_shell_expanded_gives_all_its_files(folder):
    arguments = ["run", str(folder / "job.yaml"), "-i", *[str(folder / "in.root")] * 3]
    assert "Read 30 events" in CliRunner().invoke(app, arguments).stdout
    assert "unexpected argument" in str(CliRunner().invoke(app, [*arguments, "-i", "x"]).exception)


def test_a_users_mistake_is_one_line_without_a_traceback(folder):
    done = billfish("run", "job.yaml", "-i", "in.root", "--set", "CountBJets.ctu=1", cwd=folder)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == (
        "billfish: error: --set CountBJets.ctu: CountBJets: no parameter 'ctu'. "
        "Did you mean 'cut'?\n"
    )


@pytest.mark.parametrize(
    ("fault", "shown", "has_traceback"),
    [
        ("divide", "ZeroDivisionError", True),
        ("key", "Did you mean 'BTag'?", True),
        ("exit", "called sys.exit", True),
        ("refuse", "billfish: error: this sample has no truth.", False),
    ],
)
def test_an_error_in_a_processor_names_the_event_and_leaves_nothing(
    folder, fault, shown, has_traceback
):
    before = set(folder.iterdir())
    arguments = ("-i", "in.root", "-o", "out.root", "--summary", "s.json", "--batch-size", 4)
    done = billfish("run", "faulty.yaml", *arguments, f"--set=Faulty.fault={fault}", cwd=folder)
    assert done.returncode == 1
    assert shown in done.stderr
    assert "processor Faulty, run 1, event 6 (entry 6 of in.root)" in done.stderr
    assert ('faulty.py", line' in done.stderr) == has_traceback
    assert "event_loop.py" not in done.stderr
    assert set(folder.iterdir()) == before


def test_a_process_that_dies_leaves_the_old_output_as_it_was(folder):
    (folder / "out.root").write_text("old")
    arguments = ("-i", "in.root", "-o", "out.root", "--overwrite", "--batch-size", 4)
    done = billfish("run", "faulty.yaml", *arguments, "--set=Faulty.fault=die", cwd=folder)
    assert (done.returncode, (folder / "out.root").read_text()) == (3, "old")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_job_leaves_only_its_journal_and_ran_on_one_thread(folder, number):
    before = set(folder.iterdir())
    command = [*COMMAND, "run", "faulty.yaml", "-i", "in.root", "-o", "out.root", "--batch-size=4"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A test runner in the background ignores these signals, and its children would inherit that.
    previous = signal.signal(number, signal.default_int_handler)
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as job:
        signal.signal(number, previous)
        assert job.stdout.readline() == "waiting\n"
        if os.path.isdir(tasks := f"/proc/{job.pid}/task"):
            assert len(os.listdir(tasks)) == 1
        job.send_signal(number)
        assert job.wait(20) == 128 + number
        assert "Traceback" not in job.stderr.read()
    assert set(folder.iterdir()) == before | {folder / ".out.root.resume"}


def test_a_mistake_in_a_processors_file_shows_its_line_there(folder):
    (folder / "faulty.py").write_text("import billfish\nclass Faulty(:\n")
    done = billfish("check", "faulty.yaml", cwd=folder)
    assert done.returncode == 1
    assert 'faulty.py", line 2' in done.stderr
    assert "registry.py" not in done.stderr


def test_a_terminal_gets_a_progress_bar(folder):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "run", "job.yaml", "-i", "in.root"]
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(command, cwd=folder, stderr=theirs, env=environment, check=True)
    assert b"10/10" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


KERNELS = {
    "__init__.py": "",
    "helix.py": """
from billfish.kernels import kernel

@kernel
def radius(x):
    return 2.0 * x
""",
    "fitter.py": """
import billfish as bf
from billfish.kernels import kernel
from fits.helix import radius

@kernel
def fit(x):
    return radius(x) + 1.0

class Fit(bf.KernelProcessor):
    def process_batch(self, batch):
        self.counts["result"] = fit(10.0)
""",
}


def test_kernels_run_without_a_writable_cache_and_see_an_edit_to_a_callee(folder):
    (folder / "fits").mkdir()
    for name, text in KERNELS.items():
        (folder / "fits" / name).write_text(text)
    write_steering(folder, "input: in.root\nprocessors: [fits.fitter:Fit]")

    def run(cache):
        environment = {"BILLFISH_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return billfish("run", "job.yaml", cwd=folder, env=environment)

    # Not even root can make a folder inside a file.
    uncached = run(folder / "in.root" / "cache")
    assert "result: 21" in uncached.stdout
    assert uncached.stderr.count("Cannot write to") == 1
    assert "result: 21" in run(folder / "cache").stdout
    (folder / "fits" / "helix.py").write_text(KERNELS["helix.py"].replace("2.0", "3.0"))
    assert "result: 31" in run(folder / "cache").stdout
