"""Every source that a job or command draws on, as one set of globaltag names."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from billfish.conditions.database import Database, default_database
from billfish.conditions.folder import Folder
from billfish.conditions.interval import Interval
from billfish.conditions.manifest import MANIFEST
from billfish.conditions.run import Payload
from billfish.conditions.source import Source
from billfish.conditions.tag import State, Tag
from billfish.errors import BillfishError, suggestion
from billfish.locations import shipped_folder


def is_url(location: str | Path) -> bool:
    return str(location).lower().startswith(("http://", "https://"))


def open_source(location: str | Path, cached: bool = True) -> Source:
    """A server's URL, an exported folder or its manifest, or a database file."""
    if is_url(location):
        from billfish.conditions.server import Server

        return Server(str(location), cached)
    path = Path(location)
    if not os.path.exists(path):
        raise BillfishError(f"{path}: no such conditions folder or database.")
    if path.name == MANIFEST:
        return Folder(path.parent)
    if not path.is_dir():
        return Database(path)
    if not os.path.exists(path / MANIFEST):
        raise BillfishError(f"{path}: not an exported conditions folder: it has no {MANIFEST}.")
    return Folder(path)


class Catalogue:
    """The given sources, the user's database and the shipped tags. None shadows another."""

    def __init__(
        self,
        locations: Iterable[str | Path] = (),
        *,
        database: Path | None = None,
        cached: bool = True,
    ) -> None:
        self.database = Database(database or default_database())
        self._shipped = Folder(shipped_folder("conditions"))
        self.sources = [
            *(open_source(location, cached) for location in locations),
            self.database,
            self._shipped,
        ]
        #: The sources that hold each globaltag.
        self.holders: dict[str, list[Source]] = {}
        for source in self.sources:
            for name in source.names():
                self.holders.setdefault(name, []).append(source)

    def find(self, name: str) -> tuple[Tag, Source]:
        """The tag of this name, on whose content all of its sources must agree."""
        if name not in self.holders:
            raise BillfishError(
                f"No globaltag {name!r}. {suggestion(name, self.holders)} "
                f"Looked in: {', '.join(source.location for source in self.sources)}."
            )
        copies = [(source.tag(name), source) for source in self.holders[name]]
        first, first_source = copies[0]
        for tag, source in copies[1:]:
            if tag.digest != first.digest:
                raise BillfishError(
                    f"Globaltag {name!r} has different content in {first_source.location} and in "
                    f"{source.location}. Bring one up to date (billfish conditions export or "
                    "import), delete one, or leave a source out."
                )
        # The most advanced state counts, so a tag withdrawn anywhere is withdrawn.
        return max(copies, key=lambda copy: list(State).index(copy[0].state))

    def payload(self, tag: str, name: str, runs: Interval) -> Payload:
        """The one revision of a payload that a tag has for these runs."""
        found, source = self.find(tag)
        if name not in found.payloads:
            hint = suggestion(name, found.payloads)
            raise BillfishError(f"Globaltag {tag!r} has no payload {name!r}. {hint}")
        entries = {entry.checksum: entry for entry in found.during(runs) if entry.payload == name}
        if len(entries) != 1:
            raise BillfishError(
                f"Globaltag {tag!r} has {len(entries)} revisions of {name!r} for "
                f"{runs.in_words()}. Choose a run with --run; "
                f"billfish conditions show {tag} lists them."
            )
        (entry,) = entries.values()
        return Payload(name, entry.revision, entry.checksum, tag, source.read(entry))

    def shipped_payloads(self) -> set[str]:
        return {name for tag in self._shipped.tags.values() for name in tag.payloads}

    def import_from(self, location: str | Path, names: Sequence[str], overwrite: bool) -> list[str]:
        """Copy a source's tags, or the named ones, into the database."""
        source = open_source(location)
        offered = source.names()
        tags = []
        for name in names or offered:
            if name not in offered:
                raise BillfishError(
                    f"{location}: no globaltag {name!r}. {suggestion(name, offered)}"
                )
            tags.append(tag := source.tag(name))
            if self._shipped.tags.get(name, tag).digest != tag.digest:
                raise BillfishError(
                    f"{location}: its globaltag {name!r} differs from the shipped one of that name."
                )
        self.database.import_tags([(tag, source) for tag in tags], overwrite)
        return [tag.name for tag in tags]

    def database_for_new(self, name: str) -> Database:
        """The database, once it is sure that no source has a tag of this name."""
        if name in self.holders:
            raise BillfishError(
                f"{self.holders[name][0].location}: globaltag {name!r} exists already. "
                "Choose another name."
            )
        return self.database

    def database_holding(self, name: str) -> Database:
        """The database, once it is sure that the tag to be edited is there."""
        if self.database not in self.holders.get(name, ()):
            _, source = self.find(name)
            raise BillfishError(
                f"Globaltag {name!r} is in {source.location}, and only tags in "
                f"{self.database.location} can be edited. "
                f"Make an open copy with: billfish conditions clone {name} NEW"
            )
        return self.database
