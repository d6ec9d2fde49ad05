import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from billfish.conditions.catalogue import open_source
from billfish.conditions.interval import Interval, point
from billfish.conditions.tag import State
from billfish.errors import BillfishError

DATA = Path(__file__).parent / "data"


def tamper(database, statement):
    with closing(sqlite3.connect(database.path)) as connection, connection:
        connection.execute(statement)


def served(database, name, runs):
    tag = database.tag(name)
    entries = {run: tag.find("nets", point(0, run)) for run in runs}
    return {run: database.read(entry) for run, entry in entries.items() if entry}


def edit_at_random(database, name, rng):
    """Returns what each run should now be served, kept run by run."""
    truth = {}
    database.create(name)
    for step in range(12):
        first, last = sorted(rng.integers(0, 20, 2).tolist())
        interval, runs = Interval.between(0, first, 0, last), range(first, last + 1)
        data, action = f"{name}{step}".encode(), rng.choice(["add", "overwrite", "remove"])
        taken = any(run in truth for run in runs)
        if action == "add" and taken:
            with pytest.raises(BillfishError, match="overlap"):
                database.add(name, "nets", {interval: data})
        elif action == "remove" and not taken:
            with pytest.raises(BillfishError, match="has no payload"):
                database.remove(name, "nets", interval)
        elif action == "remove":
            database.remove(name, "nets", interval)
            truth = {run: old for run, old in truth.items() if run not in runs}
        else:
            database.add(name, "nets", {interval: data}, overwrite=action == "overwrite")
            truth |= dict.fromkeys(runs, data)
    return truth


@pytest.mark.parametrize("seed", range(8))
def test_edits_and_merges_agree_with_a_table_kept_run_by_run(database, seed):
    rng = np.random.default_rng(seed)
    truths = {name: edit_at_random(database, name, rng) for name in ("top", "bottom")}
    database.create("merged", bases=[(database.tag(name), database) for name in truths])
    truths["merged"] = truths["bottom"] | truths["top"]
    assert {name: served(database, name, range(22)) for name in truths} == truths


def test_cutting_at_an_experiments_edge(database):
    database.create("t")
    database.add("t", "nets", b"old")
    database.add("t", "nets", {Interval.parse("3,0,3,-1"): b"new"}, overwrite=True)
    intervals = [str(entry.interval) for entry in database.tag("t").entries]
    assert intervals == ["0,0,2,-1", "3,0,3,-1", "4,0,-1,-1"]


def test_equal_bytes_keep_their_revision_and_no_number_is_reused(database):
    revisions = []
    for data in (b"a", b"b", b"a", b"c"):
        database.create("t")
        revisions += [entry.revision for entry in database.add("t", "nets", data)]
        database.delete("t")
    assert revisions == [1, 2, 1, 3]


def test_a_refused_edit_leaves_no_part_of_itself(database):
    database.create("t")
    database.add("t", "nets", {Interval.of_runs("5"): b"five"})
    with pytest.raises(BillfishError, match="overlap"):
        database.add("t", "nets", {Interval.of_runs("1"): b"one", Interval.of_runs("4-6"): b"x"})
    assert served(database, "t", range(9)) == {5: b"five"}


@pytest.mark.parametrize(
    ("state", "allowed"),
    [
        (State.OPEN, {"add", "overwrite", "remove", "delete", "reopen"}),
        (State.TESTING, {"reopen"}),
        (State.RUNNING, {"add"}),
        (State.PUBLISHED, set()),
        (State.INVALID, set()),
    ],
)
def test_what_each_state_allows(database, state, allowed):
    edits = {
        "add": lambda tag: database.add(tag, "nets", {Interval.of_runs("9"): b"y"}),
        "overwrite": lambda tag: database.add(tag, "nets", b"y", overwrite=True),
        "remove": lambda tag: database.remove(tag, "nets"),
        "delete": database.delete,
        "reopen": lambda tag: database.set_state(tag, State.OPEN),
    }
    done = set()
    for name, edit in edits.items():
        database.create(name)
        database.add(name, "nets", {Interval.of_runs("1"): b"x"})
        database.set_state(name, state)
        before = database.tag(name)
        try:
            edit(name)
            done.add(name)
        except BillfishError:
            assert database.tag(name) == before
    assert done == allowed


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE intervals SET last = 5", "does not match its digest"),
        ("UPDATE contents SET data = x'00'", "is damaged"),
        ("DELETE FROM contents", "lost its content"),
        ("PRAGMA user_version = 2", "schema version 2.*Upgrade"),
        ("PRAGMA application_id = 732379", "not a billfish conditions database"),
    ],
)
def test_changes_made_behind_our_back_are_noticed(database, statement, cause):
    database.create("t")
    database.add("t", "nets", b"x")
    database.set_state("t", State.PUBLISHED)
    tamper(database, statement)
    with pytest.raises(BillfishError, match=cause):
        served(database, "t", [1])


def test_an_empty_file_is_an_empty_database(database):
    database.path.parent.mkdir()
    database.path.touch()
    assert database.names() == []
    assert database.path.stat().st_size == 0


@pytest.mark.parametrize("fixture", ["version-1.sqlite", "version-1"])
def test_version_1_reads_whole(fixture, tmp_path):
    source = open_source(shutil.copytree(DATA, tmp_path / "data") / fixture)
    tags = [source.tag(name) for name in source.names()]
    assert [(tag.name, tag.state, tag.description) for tag in tags] == [
        ("2024.10", "published", "Première"),
        ("no", "open", ""),
    ]
    assert [
        [(e.payload, str(e.interval), e.revision, source.read(e)) for e in tag.entries]
        for tag in tags
    ] == [
        [("nets", "0,1,0,5", 1, b"early"), ("nets", "3,7,-1,-1", 2, b"late")],
        [("beam", "0,0,-1,-1", 1, b"spot")],
    ]


WRITER = """
import sys, time
from billfish.conditions import database as module
from billfish.conditions.interval import Interval

writer, database = int(sys.argv[1]), module.Database(module.default_database())
database.create(f"own{writer}")
print("ready", flush=True)
sys.stdin.readline()
for step in range(20):
    run, data = writer * 100 + step, f"{writer}/{step}".encode()
    if writer == 0 and step == 10:
        # Too large for SQLite's page cache, so that the file itself is half written.
        data, write = bytes(8_000_000), module._write_entries
        def stall(*arguments):
            write(*arguments)
            print("midway", flush=True)
            time.sleep(60)
        module._write_entries = stall
    database.add("shared", "nets", {Interval.of_runs(str(run)): data})
"""


def test_eight_writers_with_one_killed_midway_lose_nothing(database):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(n)], **pipes) for n in range(8)]
    try:
        # They have raced to make the file itself.
        assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 8
        database.create("shared")
        for writer in writers:
            writer.stdin.close()
        assert writers[0].stdout.readline() == "midway\n"
        assert database.path.stat().st_size > 4_000_000
        writers[0].kill()
        assert [writer.wait(60) for writer in writers] == [-9] + [0] * 7
    finally:
        for writer in writers:
            writer.kill()
            writer.stdout.close()
    assert served(database, "shared", range(800)) == {
        writer * 100 + step: f"{writer}/{step}".encode()
        for writer in range(8)
        for step in range(20 if writer else 10)
    }
    assert sorted(entry.revision for entry in database.tag("shared").entries) == [*range(1, 151)]
    assert len(database.names()) == 9
    assert database.path.stat().st_size < 1_000_000
    database.check_file()
