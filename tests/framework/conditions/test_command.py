import shlex
from pathlib import Path

import pytest
from support.models import linear_model
from typer.testing import CliRunner

from billfish.cli.conditions import app
from billfish.conditions.folder import write_tag
from billfish.conditions.resolver import Conditions
from billfish.errors import BillfishError
from billfish.mva.weightfile import Weightfile


def command(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def rows(line):
    return [row.split() for row in command(line).splitlines()]


@pytest.fixture(autouse=True)
def mine(shipped, database):
    Path("première.bin").write_bytes(b"first")
    Path("second.bin").write_bytes(b"second")
    command("create mine -d 'A [red]trial\x1b[2J'")
    command("add mine nets première.bin --runs 1-5")


def test_create_add_and_publish_need_no_further_option():
    assert "revision 2 for experiment 3 run 7 onwards" in command(
        "add mine nets second.bin --iov 3,7,-1,-1"
    )
    command("publish mine")
    conditions = Conditions(["mine", "base"])
    runs = [(0, 5), (0, 6), (4, 0)]
    assert [conditions.payload("nets", *r).data for r in runs] == [
        b"first",
        b"base nets",
        b"second",
    ]
    assert [row[:3] for row in rows("list")[1:]] == [
        ["base", "published", "2"],
        ["mine", "published", "1"],
    ]
    assert [row[3] for row in rows("show mine --experiment 4")[4:]] == ["3,7,-1,-1"]


def test_descriptions_stay_text():
    assert "A [red]trial\\x1b[2J" in command("show mine")
    command("modify mine -d Better")
    assert "Better" in command("list")


def test_a_merge_serves_what_the_list_of_tags_would():
    command("clone mine base merged")
    assert [(row[0], row[1], row[4]) for row in rows("diff mine merged")[1:]] == [
        ("+", "beam", "0,0,-1,-1"),
        ("+", "nets", "0,0,0,0"),
        ("+", "nets", "0,6,-1,-1"),
    ]
    command("remove merged nets --runs 1-5")
    command("delete mine")
    assert not Conditions(["merged"]).covers("nets", 0, 3)
    command("clone base copy")
    assert "the same payloads" in command("diff base copy")


@pytest.mark.parametrize("place", ["out", "out.sqlite"])
def test_a_tag_travels_to_a_colleague(place, monkeypatch):
    command("publish mine")
    command(f"export mine base -o {place}")
    monkeypatch.setenv("BILLFISH_CONDITIONS_DB", "colleague.sqlite")
    assert Conditions(["mine"], [place]).payload("nets", 0, 1).data == b"first"
    command(f"import {place}")
    command("extract mine nets -o got.bin")
    assert Path("got.bin").read_bytes() == b"first"
    assert rows("verify") == [["base:", "sound"], ["mine:", "sound"]]
    with pytest.raises(BillfishError, match="published and cannot be edited"):
        command("remove mine nets")


@pytest.mark.parametrize("line", ["import theirs", "export mine -o theirs"])
def test_copying_does_not_destroy_an_open_tag_unasked(line):
    write_tag("theirs", "mine", {"nets": b"theirs"})
    assert "copies differ" in command("list --source theirs")
    with pytest.raises(BillfishError, match="--overwrite"):
        command(line)
    command(f"{line} --overwrite")
    assert "copies differ" not in command("list --source theirs")


def test_the_shipped_names_cannot_be_taken_by_an_import():
    write_tag("theirs", "base", {"nets": b"theirs"})
    with pytest.raises(BillfishError, match="differs from the shipped one"):
        command("import theirs --overwrite")


def test_verify_reports_every_fault_and_looks_past_the_cache(site):
    command(f"import '{site.url}' remote")
    for file in site.folder.glob("*.payload"):
        file.write_bytes(b"rot")
    with pytest.raises(BillfishError, match="(?s)'beam' revision 1 is damaged.*'nets' revision 1"):
        command(f"verify --source '{site.url}'")


def test_a_weightfile_tells_its_origin_and_a_broken_one_is_kept_out():
    weightfile = Weightfile({"b": linear_model()}, contract=3, training={"sample": "Z, seed 4"})
    weightfile.save("nets.zip")
    command("add mine tagger nets.zip")
    text = command("describe mine tagger")
    assert text.endswith(command("describe nets.zip"))
    for fact in ("format 1", "contract version 3", "sample: Z, seed 4", "b: gives score", "length"):
        assert fact in text
    Path("cut.zip").write_bytes(weightfile.to_bytes()[:-30])
    with pytest.raises(BillfishError, match="cut.zip is a damaged weightfile"):
        command("add mine other cut.zip")
    write_tag("theirs", "cut", {"tagger": Path("cut.zip").read_bytes()})
    with pytest.raises(BillfishError, match="damaged weightfile"):
        command("verify cut --source theirs")


def test_a_payload_name_close_to_a_shipped_one_is_pointed_out():
    assert "Did you mean 'nets'?" in command("add mine netts second.bin")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("create base", "exists already"),
        ("create mine", "exists already"),
        ("create ../up", "cannot name a globaltag"),
        ("add mine ../up second.bin", "cannot name a payload"),
        ("add mien nets second.bin", "Did you mean 'mine'"),
        ("add base nets second.bin", "clone base NEW"),
        ("add mine nets second.bin --runs 5-9", "overlap: 0,1,0,5 .* and 0,5,0,9"),
        ("add mine nets second.bin --runs 9-7", "ends before it starts"),
        ("add mine nets second.bin --runs 9 --iov 0,0,-1,-1", "not both"),
        ("add mine nets absent.bin", "absent.bin: cannot be read"),
        ("add mine nets shipped", "shipped: cannot be read"),
        ("remove mine net", "Did you mean 'nets'"),
        ("state mine publish", "Did you mean 'published'"),
        ("extract mine nets -o second.bin", "exists already"),
        ("extract mine nets --run 6 -o new.bin", "0 revisions"),
        ("export mine -o second.bin", "cannot be used as a folder"),
        ("list --database typo.sqlite", "no such conditions database"),
        ("describe mine", "name a payload"),
        ("verify mien", "Did you mean 'mine'"),
    ],
)
def test_mistakes_are_explained_and_change_nothing(line, cause, tmp_path):
    def everything():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = everything()
    with pytest.raises(BillfishError, match=cause):
        command(line)
    assert everything() == before
