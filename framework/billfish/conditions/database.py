"""Globaltags in an SQLite file: the one kind of source in which they are edited."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

import platformdirs

from billfish.conditions.files import check_size, checksum
from billfish.conditions.interval import ALWAYS, Interval
from billfish.conditions.schema import transaction
from billfish.conditions.source import Source
from billfish.conditions.tag import NEXT_STATES, Entry, Overlap, State, Tag
from billfish.errors import BillfishError, suggestion

_ENTRIES = "SELECT payload, first, last, revision, checksum FROM intervals WHERE globaltag = :tag"
# Intervals do not overlap, so only the last one to start before a span can reach into it.
_ENTRIES_NEAR = f"""{_ENTRIES} AND payload = :payload AND last >= :first AND first BETWEEN (
    SELECT coalesce(max(first), 0) FROM intervals
    WHERE globaltag = :tag AND payload = :payload AND first <= :first
) AND :last"""


def default_database() -> Path:
    """The user's own database, or BILLFISH_CONDITIONS_DB where that is set."""
    moved = os.environ.get("BILLFISH_CONDITIONS_DB")
    return Path(moved or platformdirs.user_data_path("billfish") / "conditions.sqlite").expanduser()


class Database(Source):
    """Each method is one transaction. The file is made by the first that writes."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).absolute()
        self.location = str(path)

    def names(self) -> list[str]:
        if not os.path.exists(self.path):
            return []
        with transaction(self.path) as db:
            return _names(db)

    def tag(self, name: str) -> Tag:
        with transaction(self.path) as db:
            return self._whole(db, name)

    def _stored(self, entry: Entry) -> bytes:
        with transaction(self.path) as db:
            query = "SELECT data FROM contents WHERE checksum = ?"
            row = db.execute(query, [entry.checksum]).fetchone()
        if row is None or not isinstance(row[0], bytes):
            raise BillfishError(f"{self.location}: payload {entry.payload!r} has lost its content.")
        return row[0]

    def create(
        self, name: str, description: str = "", bases: Sequence[tuple[Tag, Source]] = ()
    ) -> Tag:
        """Start an open globaltag that serves what a job would get from `bases`, in that order."""
        tag = Tag(name, description=description)
        with transaction(self.path, write=True) as db:
            self._check_absent(db, name)
            for base, source in bases:
                gained = base.outside(tag.entries).entries
                self._copy_contents(db, gained, source)
                tag = replace(tag, entries=tag.entries + gained)
            _write_head(db, tag)
            _write_entries(db, name, tag.entries)
        return tag

    def import_tags(self, tags: Sequence[tuple[Tag, Source]], overwrite: bool = False) -> None:
        """Copy tags in as they are, each in place of an earlier copy if that one's state allows."""
        with transaction(self.path, write=True) as db:
            for tag, source in tags:
                if tag.name in _names(db):
                    self._whole(db, tag.name).check_successor(tag, self.location, overwrite)
                    db.execute("DELETE FROM intervals WHERE globaltag = ?", [tag.name])
                self._copy_contents(db, tag.entries, source)
                _write_head(db, tag)
                _write_entries(db, tag.name, tag.entries)

    def add(
        self,
        name: str,
        payload: str,
        data: bytes | Mapping[Interval, bytes],
        *,
        overwrite: bool = False,
    ) -> list[Entry]:
        """Add a payload's bytes for all runs, or for each interval. Known bytes keep a revision.

        With `overwrite`, the intervals already there give way to the new ones.
        """
        contents = {ALWAYS: data} if isinstance(data, bytes) else data
        return self.add_all(name, {payload: contents}, overwrite=overwrite)

    def add_all(
        self,
        name: str,
        payloads: Mapping[str, Mapping[Interval, bytes]],
        *,
        overwrite: bool = False,
        new_tag: str | None = None,
    ) -> list[Entry]:
        """As `add`, for several payloads. With `new_tag`, a description, it creates the tag too."""
        with transaction(self.path, write=True) as db:
            if new_tag is not None:
                self._check_absent(db, name)
                _write_head(db, Tag(name, description=new_tag))
            self._editable(db, name, only_adds=not overwrite)
            new = [
                _revision(db, payload, *item)
                for payload, contents in payloads.items()
                for item in contents.items()
            ]
            Tag(name, tuple(new))
            for entry in new:
                if overwrite:
                    _cut(db, name, entry)
                elif clashes := _near(db, name, entry):
                    hint = "Give other runs, or --overwrite to replace the old payload in these."
                    raise BillfishError(
                        f"{self.location}: {Overlap(name, clashes[0], entry)} {hint}"
                    )
                _write_entries(db, name, [entry])
        return new

    def remove(self, name: str, payload: str, interval: Interval = ALWAYS) -> None:
        """Stop serving a payload for these runs."""
        with transaction(self.path, write=True) as db:
            self._editable(db, name)
            if not _cut(db, name, Entry(payload, interval, 0, "")):
                held = self._whole(db, name).payloads
                hint = "" if payload in held else f" {suggestion(payload, held)}"
                raise BillfishError(
                    f"{self.location}: globaltag {name!r} has no payload {payload!r} for "
                    f"{interval.in_words()}.{hint}"
                )

    def delete(self, name: str) -> None:
        """Delete an open globaltag."""
        with transaction(self.path, write=True) as db:
            self._editable(db, name)
            db.execute("DELETE FROM intervals WHERE globaltag = ?", [name])
            db.execute("DELETE FROM globaltags WHERE name = ?", [name])

    def set_description(self, name: str, description: str) -> None:
        """Change an open globaltag's description."""
        with transaction(self.path, write=True) as db:
            _write_head(db, replace(self._editable(db, name), description=description))

    def set_state(self, name: str, state: State) -> None:
        with transaction(self.path, write=True) as db:
            tag = self._whole(db, name)
            if state is not tag.state and state not in NEXT_STATES[tag.state]:
                raise BillfishError(
                    f"{self.location}: globaltag {name!r} is {tag.state} and cannot become {state}."
                    f" Make an open copy with: billfish conditions clone {name} NEW"
                )
            if state is State.PUBLISHED and not tag.entries:
                raise BillfishError(
                    f"{self.location}: globaltag {name!r} is empty, and could gain no payload "
                    "once published."
                )
            _write_head(db, replace(tag, state=state))

    def check_file(self) -> None:
        """Raise if SQLite finds the file's own structure damaged."""
        with transaction(self.path) as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise BillfishError(f"{self.location}: the database is damaged: {verdict}")

    def _check_absent(self, db: Connection, name: str) -> None:
        if name in _names(db):
            raise BillfishError(f"{self.location}: globaltag {name!r} exists already.")

    def _copy_contents(self, db: Connection, entries: Iterable[Entry], source: Source) -> None:
        # A second connection to this file would wait for our own lock.
        if isinstance(source, Database) and source.path.samefile(self.path):
            return
        for entry in {entry.checksum: entry for entry in entries}.values():
            _write_content(db, entry.checksum, source.read(entry))

    def _head(self, db: Connection, name: str) -> tuple[Tag, str | None]:
        """A tag without its entries, and its digest if it is published."""
        query = "SELECT state, description, digest FROM globaltags WHERE name = ?"
        row = db.execute(query, [Tag(name).name]).fetchone()
        if row is None:
            raise BillfishError(
                f"{self.location}: no globaltag {name!r}. {suggestion(name, _names(db))}"
            )
        return Tag(name, (), State.named(row[0]), row[1]), row[2]

    def _whole(self, db: Connection, name: str) -> Tag:
        head, digest = self._head(db, name)
        tag = replace(head, entries=_as_entries(db.execute(_ENTRIES, {"tag": name})))
        tag.check_seal(digest, self.location)
        return tag

    def _editable(self, db: Connection, name: str, only_adds: bool = False) -> Tag:
        head, _ = self._head(db, name)
        if head.state is State.OPEN or (head.state is State.RUNNING and only_adds):
            return head
        rule = "only gains new runs" if head.state is State.RUNNING else "cannot be edited"
        raise BillfishError(
            f"{self.location}: globaltag {name!r} is {head.state} and {rule}. "
            f"Make an open copy with: billfish conditions clone {name} NEW"
        )


def _names(db: Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM globaltags ORDER BY name")]


def _as_entries(rows: Iterable[tuple[str, int, int, int, str]]) -> tuple[Entry, ...]:
    return tuple(
        Entry(payload, Interval(first, last), revision, checksum)
        for payload, first, last, revision, checksum in rows
    )


def _near(db: Connection, tag: str, entry: Entry) -> tuple[Entry, ...]:
    """The tag's entries that overlap this one."""
    span = {"tag": tag, "payload": entry.payload, **entry.interval._asdict()}
    return _as_entries(db.execute(_ENTRIES_NEAR, span))


def _cut(db: Connection, tag: str, hole: Entry) -> bool:
    """Clear the runs of `hole` for its payload, and say whether any were taken."""
    touched = _near(db, tag, hole)
    db.executemany(
        "DELETE FROM intervals WHERE globaltag = ? AND payload = ? AND first = ?",
        [(tag, entry.payload, entry.interval.first) for entry in touched],
    )
    _write_entries(db, tag, Tag(tag, touched).outside([hole]).entries)
    return bool(touched)


def _revision(db: Connection, payload: str, interval: Interval, data: bytes) -> Entry:
    check_size(len(data), f"Payload {payload!r}")
    digest = checksum(data)
    _write_content(db, digest, data)
    (revision,) = db.execute(
        """SELECT coalesce(
            (SELECT min(+revision) FROM revisions WHERE payload = :payload AND checksum = :sum),
            (SELECT max(revision) + 1 FROM revisions WHERE payload = :payload),
            1)""",
        {"payload": payload, "sum": digest},
    ).fetchone()
    db.execute("INSERT OR IGNORE INTO revisions VALUES (?, ?, ?)", [payload, digest, revision])
    return Entry(payload, interval, revision, digest)


def _write_content(db: Connection, digest: str, data: bytes) -> None:
    # Storing a payload again mends a damaged copy.
    db.execute(
        """INSERT INTO contents VALUES (?, ?)
        ON CONFLICT (checksum) DO UPDATE SET data = excluded.data WHERE data != excluded.data""",
        [digest, data],
    )


def _write_head(db: Connection, tag: Tag) -> None:
    db.execute(
        """INSERT INTO globaltags VALUES (?, ?, ?, ?) ON CONFLICT (name) DO UPDATE
        SET state = excluded.state, description = excluded.description, digest = excluded.digest""",
        [
            tag.name,
            tag.state,
            tag.description,
            tag.digest if tag.state is State.PUBLISHED else None,
        ],
    )


def _write_entries(db: Connection, tag: str, entries: Sequence[Entry]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO revisions VALUES (?, ?, ?)",
        [(entry.payload, entry.checksum, entry.revision) for entry in entries],
    )
    db.executemany(
        "INSERT INTO intervals VALUES (?, ?, ?, ?, ?, ?)",
        [(tag, payload, *interval, *content) for payload, interval, *content in entries],
    )
