"""Runs every page of docs/tutorials/ from top to bottom, in an empty folder of its own.

The words after a block's opening fence say what is done with it:

    ```yaml title="job.yaml"   any language with a title: saved as that file
    ```bash                    run by bash; every command must succeed
    ```bash fails              run by bash; it must end in a failure
    ```python                  run as a script of its own
    ```text                    what the last block that ran must have printed

The lines of a `text` block must appear in that order, in standard output or error, perhaps with
others between them. `...` stands for any text within a line, and spacing is ignored.
Any other kind of block fails the test, so that no example goes unrun.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGES = sorted((Path(__file__).parents[1] / "docs" / "tutorials").glob("*.md"))
BLOCK = re.compile(r"^```(\w*) *(.*?)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_block(command, folder):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        # Keeps the globaltags that a tutorial creates out of the user's own database.
        "BILLFISH_CONDITIONS_DB": str(folder.parent / "conditions.sqlite"),
    }
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def assert_printed(expected, output):
    printed = iter("".join(line.split()) for line in output.splitlines())
    for line in filter(str.strip, expected.splitlines()):
        pattern = ".*".join(map(re.escape, "".join(line.split()).split("...")))
        assert any(re.fullmatch(pattern, each) for each in printed), f"no {line!r} in:\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_tutorial_runs_as_written(page, tmp_path):
    folder = tmp_path / "work"
    folder.mkdir()
    output = None
    for language, words, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title := re.fullmatch(r'title="(.+)"', words):
            (folder / title[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / title[1]).write_text(body, encoding="utf-8")
        elif language == "text":
            assert_printed(body, output)
        else:
            runner = {"bash": ["bash", "-eo", "pipefail"], "python": [sys.executable]}[language]
            result = run_block([*runner, "-c", body], folder)
            output = result.stdout
            assert (result.returncode != 0) == (words == "fails"), f"{body}\n{output}"
    assert output is not None, "the page runs nothing"


def test_a_line_that_was_not_printed_fails():
    assert_printed("total ... 3\nRead 5 events.", "total   5   3\nwarning\nRead 5 events.")
    with pytest.raises(AssertionError):
        assert_printed("Read 5 events.\ntotal ... 3", "total   5   3\nRead 5 events.")
