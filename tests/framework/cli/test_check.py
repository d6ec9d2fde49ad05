"""`billfish check` and `--help`, which must stay quick."""

import subprocess
import sys

import pytest
import yaml
from support.jobs import write_events, write_steering
from typer.testing import CliRunner

import billfish as bf
from billfish.cli.main import app
from billfish.steering.job import load_job
from billfish.steering.splice import shipped_names


def check(*arguments):
    return CliRunner().invoke(app, ["check", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.mark.parametrize("name", shipped_names())
def test_every_shipped_steering_is_valid_from_any_folder(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert check(name).endswith(f"{name} is valid.\n")
    output = load_job(name).settings.output
    assert output is None or output.absolute().parent == tmp_path


def test_it_needs_no_data_but_checks_what_it_is_given(tmp_path):
    steering = write_steering(tmp_path, "input: not-here.slcio\nprocessors: [mine.py:Hard]")
    assert "Jets ─► HardJets" in check(steering)
    with pytest.raises(bf.BillfishError, match="The input holds: Other"):
        check(steering, "-i", write_events(tmp_path / "in.root", name="Other"))


def test_a_misspelt_globaltag_gets_its_line_and_the_nearest(tmp_path):
    with pytest.raises(bf.BillfishError, match="job.yaml:3: .*'idl'.*Did you mean 'ild'"):
        check(write_steering(tmp_path, "globaltags:\n- ild\n- idl"))


def test_the_resolved_steering_resolves_to_itself(tmp_path):
    resolved = check("flavour-tag", "--set", "Jets.njets=6", "--resolved")
    assert yaml.safe_load(resolved)["processors"][1]["njets"] == 6
    assert check(write_steering(tmp_path, resolved), "--resolved") == resolved


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "pydantic", "rich"}),
        (["check", "flavour-tag"], {"numba", "uproot", "awkward", "onnxruntime", "scipy"}),
    ],
)
def test_quick_commands_import_nothing_heavy(arguments, unwanted):
    code = (
        "import sys; from billfish.cli.main import app; "
        f"app({arguments}, standalone_mode=False); print(*sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not unwanted & set(done.stdout.splitlines()[-1].split())
