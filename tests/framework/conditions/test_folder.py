import hashlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from billfish.conditions.folder import Folder, write_tag
from billfish.conditions.interval import Interval
from billfish.conditions.resolver import Conditions
from billfish.errors import BillfishError

FOLDER = Path("tags")
SUM = hashlib.sha256(b"x").hexdigest()
TYPED = f"""\
format: 1
globaltags:
- name: NAME
  state: open
  payloads:
  - {{name: nets, valid: '0,1,0,5', revision: 1, checksum: {SUM}}}
  - {{name: nets, valid: '0,7,0,9', revision: 1, checksum: {SUM}}}
"""


def typed(text, encoding="utf-8"):
    FOLDER.mkdir()
    (FOLDER / f"nets.{SUM[:16]}.payload").write_bytes(b"x")
    (FOLDER / "manifest.yaml").write_bytes(text.encode(encoding))


def files():
    return {path.name: path.read_bytes() for path in FOLDER.iterdir()}


@pytest.mark.parametrize("name", ["2024.10", "no", "712e0431", "010", "null", "2024-01-05"])
def test_tag_names_stay_text(name):
    typed(TYPED.replace("NAME", name))
    assert Folder(FOLDER).names() == [name]
    write_tag("written", name, {name: b"y"})
    assert Conditions([name], ["written"]).payload(name, 0, 0).data == b"y"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_on_windows(encoding):
    typed(TYPED.replace("\n", "\r\n"), encoding)
    assert Conditions(["NAME"], [FOLDER]).payload("nets", 0, 8).data == b"x"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0,7,0,9", "0,5,0,9", ":7: .*overlap: 0,1,0,5 .* and 0,5,0,9"),
        ("0,7,0,9", "0,9,0,7", ":7: .*ends before it starts"),
        ("state: open", "state: opne", ":3: .*Did you mean 'open'"),
        ("state: open", "stat: open", ":3: .*Did you mean 'state'"),
        ("state: open", "state: open\n  state: open", ":3: .*'state' is given twice"),
        ("  state: open\n", "", ":3: .*'state' is missing"),
        ("state: open", "state: published", ":3: .*does not match its digest"),
        ("name: nets", "name: ../nets", ":3: .*cannot name a payload"),
        (SUM, "../../x", ":6: checksum must be"),
        ("format: 1", "format: 2\nnovelty: 1", ": has manifest format 2.*Upgrade"),
        ("globaltags:", "globaltags:\n- {name: NAME, state: open, payloads: []}", ":4: .*twice"),
        ("name: NAME", "name: &a [x]\n  description: *a", ":4: .*no aliases"),
        ("NAME", "[" * 99 + "]" * 99, ":3: .*at most 16 levels"),
        ("name: NAME", "name: [NAME]", ":3: name must be text"),
        ("  state", "\tstate", ": not valid YAML.*line 4"),
        (TYPED, "", ": not a manifest"),
    ],
    ids=lambda text: text[:24],
)
def test_faults_in_a_manifest_are_placed(old, new, message):
    typed(TYPED.replace(old, new))
    with pytest.raises(BillfishError, match=f"^tags/manifest.yaml{message}"):
        Folder(FOLDER)


@pytest.mark.parametrize("name", ["../up", "a/b", "..", "", "a\n", "/etc", "a" * 101])
def test_names_cannot_leave_the_folder(name, tmp_path):
    for tag, payload in ((name, "nets"), ("tag", name)):
        with pytest.raises(BillfishError, match="cannot name a"):
            write_tag(FOLDER, tag, {payload: b"x"})
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


def test_replacing_a_tag_keeps_all_else_and_drops_its_own_leftovers():
    write_tag(FOLDER, "other", {"nets": b"shared"})
    (FOLDER / "notes.payload").write_bytes(b"the user's")
    write_tag(FOLDER, "mine", {"nets": b"shared", "beam": b"first"})
    tag = write_tag(FOLDER, "mine", {"beam": {Interval.of_runs("1-"): b"second"}})
    assert tag.entries[0].revision == 2
    assert Folder(FOLDER).tag("mine") == tag
    left = {data for name, data in files().items() if name != "manifest.yaml"}
    assert left == {b"shared", b"second", b"the user's"}


def test_a_published_tag_is_replaced_only_on_demand():
    write_tag(FOLDER, "t", {"nets": b"first"}, publish=True)
    before = files()
    write_tag(FOLDER, "t", {"nets": b"first"}, publish=True)
    with pytest.raises(BillfishError, match="published and never changes"):
        write_tag(FOLDER, "t", {"nets": b"second"}, publish=True)
    with pytest.raises(BillfishError, match="cannot become open"):
        write_tag(FOLDER, "t", {"nets": b"first"})
    assert files() == before
    write_tag(FOLDER, "t", {"nets": b"second"}, publish=True, replace_published=True)
    assert Conditions(["t"], [FOLDER]).payload("nets", 0, 0).data == b"second"


def test_writers_of_one_folder_take_turns():
    names = [f"tag{number}" for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: write_tag(FOLDER, name, {"nets": name.encode()}), names))
    assert Folder(FOLDER).names() == names
