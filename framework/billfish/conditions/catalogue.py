"""Every source that a job or command draws on, as one set of globaltag names."""

import os
from collections.abc import Iterable
from pathlib import Path

from billfish.conditions.database import Database, default_database
from billfish.conditions.folder import Folder
from billfish.conditions.manifest import MANIFEST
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
        self.sources = [
            *(open_source(location, cached) for location in locations),
            self.database,
            Folder(shipped_folder("conditions")),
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
