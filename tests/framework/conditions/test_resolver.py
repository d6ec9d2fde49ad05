import hashlib
import json
import logging
import pickle

import pytest

from billfish.conditions.folder import write_tag
from billfish.conditions.interval import Interval
from billfish.conditions.resolver import Conditions
from billfish.conditions.tag import State
from billfish.errors import BillfishError
from billfish.store.batch import InputFile

pytestmark = pytest.mark.usefixtures("shipped")


def nets(conditions, run=1):
    return conditions.run(0, run, InputFile()).payload("nets")


@pytest.fixture
def mine(database):
    database.create("mine")
    database.add("mine", "nets", {Interval.of_runs("1-5"): b"old", Interval.of_runs("7-"): b"new"})


def test_a_run_in_a_gap_fails_while_its_neighbours_get_their_own_payloads(mine, database):
    database.create("other")
    conditions = Conditions(["mine", "other"])
    assert [(p.data, p.revision) for p in (nets(conditions, 5), nets(conditions, 7))] == [
        (b"old", 1),
        (b"new", 2),
    ]
    assert not conditions.run(0, 6, InputFile()).has_payload("nets")
    with pytest.raises(BillfishError, match="'nets' for experiment 0, run 6 .* mine, other"):
        nets(conditions, 6)


def test_the_first_tag_that_covers_a_run_wins_and_every_change_is_logged(mine, caplog):
    caplog.set_level(logging.INFO, "billfish")
    conditions = Conditions(["mine", "base"])
    served = [nets(conditions, run).data for run in (4, 5, 6, 6, 7, 5)]
    assert served == [b"old", b"old", b"base nets", b"base nets", b"new", b"old"]
    expected = [(4, "mine", "WARNING"), (6, "base", "INFO"), (7, "mine", "WARNING")]
    expected.append((5, "mine", "WARNING"))
    for record, (run, tag, level) in zip(caplog.records, expected, strict=True):
        assert f"run {run}: payload 'nets'" in record.message
        assert f"globaltag '{tag}'" in record.message
        assert record.levelname == level
    used = json.loads(json.dumps(conditions.used))
    assert [payload["globaltag"] for payload in used] == ["mine", "base", "mine"]
    assert used[0] == {
        "name": "nets",
        "revision": 1,
        "checksum": hashlib.sha256(b"old").hexdigest(),
        "globaltag": "mine",
        "valid": ["0,1,0,5"],
    }
    assert nets(Conditions(["base", "mine"])).data == b"base nets"


def test_edits_reach_neither_a_running_job_nor_its_workers(mine, database):
    conditions = Conditions(["mine"])
    database.add("mine", "nets", b"edited", overwrite=True)
    database.delete("mine")
    assert nets(pickle.loads(pickle.dumps(conditions))).data == b"old"
    assert nets(conditions).data == b"old"


def test_misspelt_names_get_the_nearest_one():
    with pytest.raises(BillfishError, match="No globaltag 'bsae'. Did you mean 'base'"):
        Conditions(["bsae"])
    with pytest.raises(BillfishError, match="Did you mean 'nets'"):
        Conditions(["base"]).payload("net", 0, 1)


def test_a_job_writes_nothing(database, shipped, tmp_path):
    before = sorted(tmp_path.rglob("*"))
    assert nets(Conditions(["base"])).data == b"base nets"
    assert sorted(tmp_path.rglob("*")) == before


def test_one_name_with_two_contents_is_refused(mine, shipped):
    write_tag("theirs", "mine", {"nets": b"theirs"})
    write_tag("theirs", "base", {"nets": b"base nets", "beam": b"base beam"})
    with pytest.raises(BillfishError, match="different content in theirs and in .*sqlite"):
        Conditions(["mine"], ["theirs"])
    assert nets(Conditions(["base"], ["theirs"])).data == b"base nets"


def test_a_tag_withdrawn_in_one_source_is_not_used(database):
    write_tag("copy", "mine", {"nets": b"flawed"}, publish=True)
    database.create("mine")
    database.add("mine", "nets", b"flawed")
    database.set_state("mine", State.INVALID)
    with pytest.raises(BillfishError, match="marked invalid"):
        Conditions(["mine"], ["copy"])


def test_a_damaged_payload_stops_the_job_instead_of_falling_back(tmp_path):
    write_tag("theirs", "top", {"nets": b"good"})
    (file,) = tmp_path.glob("theirs/*.payload")
    file.write_bytes(b"g00d")
    with pytest.raises(BillfishError, match="theirs: payload 'nets' revision 1 is damaged"):
        nets(Conditions(["top", "base"], ["theirs"]))


def test_replayed_tags_rank_last(mine):
    conditions = Conditions(["base"], replayed={"a.root": ["mine", "base"]})
    assert conditions.globaltags == ["base", "mine"]
    assert nets(conditions).globaltag == "base"
    assert nets(Conditions([], replayed=["mine", "base"])).globaltag == "mine"


def test_an_unknown_replayed_tag_matters_only_where_it_might_serve(mine):
    conditions = Conditions(["mine"], replayed={"a.root": ["gone", "base"]})
    assert nets(conditions, 5).data == b"old"
    with pytest.raises(BillfishError, match="may come from globaltag 'gone'"):
        nets(conditions, 6)


def test_inputs_may_disagree_except_on_a_payload_that_is_used(mine):
    replayed = {"a.root": ["mine", "base"], "b.root": ["base"], "c.slcio": []}
    conditions = Conditions([], replayed=replayed)
    assert conditions.payload("beam", 0, 1).data == b"base beam"
    assert nets(conditions, 6).data == b"base nets"
    with pytest.raises(BillfishError, match="a.root gives 'mine'; b.root gives 'base'"):
        nets(conditions, 5)
    assert nets(Conditions(["base"], replayed=replayed), 5).data == b"base nets"


@pytest.mark.parametrize("given", [["nets.zip"], {"nets": "nets.zip"}])
def test_testing_payloads_outrank_tags_with_a_warning(given, tmp_path, caplog):
    (tmp_path / "nets.zip").write_bytes(b"trial")
    conditions = Conditions(["base"], testing_payloads=given)
    assert nets(conditions).data == b"trial"
    assert conditions.used[0]["globaltag"] is None
    assert "testing payload 'nets'" in caplog.text


def test_a_swap_that_swaps_nothing_is_pointed_out(tmp_path, database, caplog):
    (tmp_path / "net.zip").write_bytes(b"trial")
    database.create("empty")
    Conditions(["empty", "base"], testing_payloads=["net.zip"])
    assert "'net' replaces none in the globaltags. Did you mean 'nets'?" in caplog.text
    assert "'empty' is empty" in caplog.text


@pytest.mark.parametrize(
    ("source", "cause"),
    [("nowhere", "no such"), (".", "has no manifest.yaml"), ("notes.txt", "not a database")],
)
def test_bad_sources_are_named(source, cause, tmp_path):
    (tmp_path / "notes.txt").write_text("Plain text, long enough to be read as a header.\n" * 9)
    with pytest.raises(BillfishError, match=f"{source}: .*{cause}"):
        Conditions(["base"], [source])
