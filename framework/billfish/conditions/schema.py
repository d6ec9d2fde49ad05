"""The SQLite file behind a conditions database, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from billfish.errors import BillfishError

APPLICATION_ID = int.from_bytes(b"bfcd")
SCHEMA_VERSION = 1
LOCK_WAIT_SECONDS = 120

_TABLES = (
    """CREATE TABLE globaltags (
        name TEXT PRIMARY KEY, state TEXT NOT NULL, description TEXT NOT NULL, digest TEXT
    )""",
    "CREATE TABLE contents (checksum TEXT PRIMARY KEY, data BLOB NOT NULL)",
    # Rows here and in contents outlive their tags, so a revision number is never given twice.
    """CREATE TABLE revisions (
        payload TEXT, checksum TEXT REFERENCES contents, revision INTEGER,
        PRIMARY KEY (payload, checksum, revision)
    ) WITHOUT ROWID""",
    "CREATE INDEX revisions_in_order ON revisions (payload, revision)",
    # Bounds are experiment * 2**32 + run.
    """CREATE TABLE intervals (
        globaltag TEXT REFERENCES globaltags, payload TEXT, first INTEGER, last INTEGER NOT NULL,
        revision INTEGER NOT NULL, checksum TEXT NOT NULL,
        PRIMARY KEY (globaltag, payload, first),
        FOREIGN KEY (payload, checksum, revision) REFERENCES revisions
    ) WITHOUT ROWID""",
)


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are stored, or none. Writers take turns.

    The journal is SQLite's default one, since write-ahead logging fails on network file systems
    and in read-only folders.
    """
    try:
        if write:
            path.parent.mkdir(parents=True, exist_ok=True)
        # Readers open for writing where they may, to roll back what a killed writer left.
        uri = f"{path.absolute().as_uri()}?mode={'rwc' if write else 'rw'}"
        with closing(
            sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
        ) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            _prepare(connection, path, write)
            yield connection
            connection.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        raise BillfishError(f"{path}: cannot be used as a conditions database: {error}.") from None


def _prepare(connection: sqlite3.Connection, path: Path, write: bool) -> None:
    (application,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if application == 0 and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        # An empty file: its first writer is us, is yet to commit, or was killed.
        for statement in _TABLES:
            if write:
                connection.execute(statement)
            elif "TABLE" in statement:
                connection.execute(statement.replace("TABLE", "TEMP TABLE"))
        if write:
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
    elif application != APPLICATION_ID:
        raise BillfishError(f"{path}: an SQLite file, but not a billfish conditions database.")
    elif version > SCHEMA_VERSION:
        raise BillfishError(
            f"{path}: has schema version {version}, and this billfish reads up to "
            f"{SCHEMA_VERSION}. Upgrade billfish."
        )
