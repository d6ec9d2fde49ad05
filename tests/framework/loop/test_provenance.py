"""Conditions in a job, and what its output records."""

import hashlib

import pytest
from support.jobs import table, write_events, write_steering
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app

SCALE = """
import billfish as bf

class Scale(bf.Processor):
    factor: str = bf.payload("factor")

    def begin(self):
        print("started")

    def begin_run(self, run):
        self.value = float(run.payload(self.factor).data)

    def process(self, event):
        event.extra_info["scaled"] = self.value
        event.extra_info["noise"] = self.random(event).random()
"""


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The tag `gappy` gives runs 1 to 5 the factor 2, and those from 7 the factor 3."""
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", str(tmp_path / "tags.sqlite"))
    command("conditions", "create", "gappy")
    for value, runs in (("2", "1-5"), ("3", "7-")):
        (tmp_path / value).write_text(value)
        command("conditions", "add", "gappy", "factor", tmp_path / value, "--runs", runs)
    command("conditions", "state", "gappy", "testing")
    (tmp_path / "scale.py").write_text(SCALE)
    write_steering(tmp_path, "processors: [scale.py:Scale]\ntables: {events: {}}")
    write_events(tmp_path / "in.root", 4, runs=[5, 5, 7, 6], weight=lambda numbers: numbers + 1)
    return tmp_path


def test_payloads_change_with_the_run_and_are_recorded(folder):
    output = folder / "out.root"
    summary = bf.run(
        folder / "job.yaml", folder / "in.root", output, globaltags="gappy", max_events=3
    )
    assert table(output, "events")["scaled"] == [2, 2, 3]
    checksums = [hashlib.sha256(data).hexdigest() for data in (b"2", b"3")]
    assert [payload["checksum"] for payload in summary.payloads] == checksums


def test_a_run_that_no_tag_covers_stops_the_job_before_it_starts(folder, capsys):
    with pytest.raises(bf.BillfishError, match="job.yaml:1: Scale.factor: .*run 6.*gappy"):
        bf.run(folder / "job.yaml", folder / "in.root", globaltags="gappy")
    assert "started" not in capsys.readouterr().out


def test_an_inputs_tags_are_replayed_last_and_its_normalisation_is_carried_along(folder):
    skim, output = folder / "skim.root", folder / "out.root"
    bf.run({"pick_events": "5:*", "globaltags": ["gappy"]}, folder / "in.root", skim)
    summary = bf.run(folder / "job.yaml", skim, output, globaltags="ild")
    assert (summary.globaltags, table(output, "events")["scaled"]) == (["ild", "gappy"], [2, 2])
    (origin,) = summary.inputs[0]["made_from"]
    assert (origin["entries"], origin["sum_of_weights"], origin["sum_of_squared_weights"]) == (
        4,
        3,
        5,
    )
    with pytest.raises(bf.BillfishError, match="No payload 'factor'"):
        bf.run(folder / "job.yaml", skim, set={"conditions.replay": False})


@pytest.mark.parametrize("testing", ["{factor: '3'}", "[factor.txt]"])
def test_a_testing_payload_outranks_the_tags(folder, testing):
    (folder / "factor.txt").write_text("3")
    text = f"""
        globaltags: gappy
        conditions: {{testing_payloads: {testing}}}
        processors: [include: job]
    """
    bf.run(write_steering(folder, text, "test.yaml"), folder / "in.root", folder / "out.root")
    assert table(folder / "out.root", "events")["scaled"] == [3] * 4


def test_the_recorded_steering_gives_the_same_result_from_another_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)
    text = """
        constants: {least: 0}
        input: i*.root
        processors:
          - include: job
            if: event > ${least}
    """
    write_steering(folder, text, "main.yaml")
    options = ("--seed", 5, "-n", 3, "--globaltag", "gappy", "--set", "constants.least=-1")
    command("run", "main.yaml", "-o", "first.root", *options)
    again = write_steering(folder / "elsewhere", command("inspect", "first.root", "--steering"))
    monkeypatch.chdir(again.parent)
    summary = bf.run(again, output="second.root")
    assert table("second.root", "events") == table(folder / "first.root", "events")
    digest = hashlib.sha256(SCALE.encode()).hexdigest()
    assert summary.processor_files == {str(folder / "scale.py"): digest}
    assert summary.version == bf.__version__


def test_the_setup_is_recorded_as_it_was_before_the_job_ran(tmp_path):
    source = (
        "import billfish as bf\n"
        "class Drifting(bf.Processor):\n"
        "    cut: float = 3.0\n"
        "    def begin(self): self.cut **= 2\n"
        "    def process(self, event): ...\n"
        "    def end(self): open(__file__, 'w').close()\n"
    )
    (path := tmp_path / "drifting.py").write_text(source)
    summary = bf.run([f"{path}:Drifting"], write_events(tmp_path / "a.root"))
    assert summary.steering["processors"][0]["cut"] == 3
    assert summary.processor_files == {str(path): hashlib.sha256(source.encode()).hexdigest()}


def test_a_swap_that_swapped_nothing_is_reported(folder, caplog):
    command("conditions", "create", "slip")
    command("conditions", "add", "slip", "my-factor", folder / "3")
    bf.run(
        folder / "job.yaml",
        folder / "in.root",
        globaltags=["slip", "gappy", "ild"],
        set=[f"conditions.testing_payloads={folder / '2'}"],
        max_events=2,
    )
    assert caplog.messages[-2:] == [
        "Globaltag 'slip' served nothing, and a lower one did. "
        "It holds my-factor; the job asked for factor.",
        "No processor asked for the testing payload '2'.",
    ]
