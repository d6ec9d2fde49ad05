"""The exported form of globaltags: a folder with a manifest beside the payload files."""

import fcntl
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from billfish.conditions.files import check_size, checksum, read_file, write_file
from billfish.conditions.interval import ALWAYS, Interval
from billfish.conditions.manifest import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    dump_manifest,
    parse_manifest,
    payload_file,
)
from billfish.conditions.source import Source
from billfish.conditions.tag import Entry, State, Tag
from billfish.errors import BillfishError


class Folder(Source):
    """An exported folder as it stood when it was opened. Without a manifest it holds no tags."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.location = str(path)
        manifest = path / MANIFEST
        self.tags: dict[str, Tag] = {}
        if os.path.lexists(manifest):
            self.tags = parse_manifest(read_file(manifest, MAX_MANIFEST_BYTES), str(manifest))

    def names(self) -> list[str]:
        return list(self.tags)

    def tag(self, name: str) -> Tag:
        return self.tags[name]

    def _stored(self, entry: Entry) -> bytes:
        return read_file(self.path / payload_file(entry))


def write_tag(
    folder: str | Path,
    name: str,
    payloads: Mapping[str, bytes | Mapping[Interval, bytes]],
    *,
    description: str = "",
    publish: bool = False,
    replace_published: bool = False,
) -> Tag:
    """Write a globaltag into an exported folder, in place of an open one of that name.

    Each payload is its bytes, valid for all runs, or its bytes for each interval.
    `replace_published` is for rebuilding a tag that has not yet been given to anyone.
    """
    contents: dict[str, bytes] = {}
    entries = []
    with _locked(Path(folder)) as old:
        revisions: dict[str, dict[str, int]] = {}
        for entry in _entries(old.tags.values()):
            revisions.setdefault(entry.payload, {})[entry.checksum] = entry.revision
        for payload, given in payloads.items():
            known = revisions.setdefault(payload, {})
            newest = max(known.values(), default=0)
            for interval, data in ({ALWAYS: given} if isinstance(given, bytes) else given).items():
                check_size(len(data), f"Payload {payload!r}")
                contents[digest := checksum(data)] = data
                newest = max(newest, known.setdefault(digest, newest + 1))
                entries.append(Entry(payload, interval, known[digest], digest))
        tag = Tag(name, tuple(entries), State.PUBLISHED if publish else State.OPEN, description)
        if name in old.tags and not replace_published:
            old.tags[name].check_successor(tag, old.location, overwrite=True)
        _store(old, [(tag, lambda entry: contents[entry.checksum])])
    return tag


def export_tags(folder: Path, tags: Sequence[tuple[Tag, Source]], overwrite: bool = False) -> None:
    """Copy tags and their payloads into an exported folder, keeping its other tags."""
    with _locked(folder) as old:
        for tag, _ in tags:
            if tag.name in old.tags:
                old.tags[tag.name].check_successor(tag, old.location, overwrite)
        _store(old, [(tag, source.read) for tag, source in tags])


def _store(old: Folder, new: Sequence[tuple[Tag, Callable[[Entry], bytes]]]) -> None:
    tags = old.tags | {tag.name: tag for tag, _ in new}
    manifest = dump_manifest(tags.values())
    check_size(len(manifest), str(old.path / MANIFEST), MAX_MANIFEST_BYTES)
    # Payloads come first, so that the manifest never names a file that is not there.
    for tag, read in new:
        for file, entry in {payload_file(entry): entry for entry in tag.entries}.items():
            write_file(old.path / file, read(entry))
    write_file(old.path / MANIFEST, manifest)
    needed = set(map(payload_file, _entries(tags.values())))
    for file in set(map(payload_file, _entries(old.tags.values()))) - needed:
        (old.path / file).unlink(missing_ok=True)


def _entries(tags: Iterable[Tag]) -> Iterator[Entry]:
    return (entry for tag in tags for entry in tag.entries)


@contextmanager
def _locked(path: Path) -> Iterator[Folder]:
    """The folder's present content, which no other writer changes until the block ends."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        raise BillfishError(f"{path}: cannot be used as a folder: {error.strerror}.") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Folder(path)
    finally:
        os.close(descriptor)
