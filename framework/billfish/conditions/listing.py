"""Globaltags as lines of text."""

from collections.abc import Iterable, Iterator, Sequence

from billfish.conditions.catalogue import Catalogue
from billfish.conditions.source import Source
from billfish.conditions.tag import Entry, Tag

_ENTRY_COLUMNS = ["payload", "revision", "checksum", "interval", "valid for"]


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    lines = [header, *rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield "  ".join(map(str.ljust, line, widths)).rstrip()


def list_tags(catalogue: Catalogue) -> Iterator[str]:
    """One line for each copy of each tag."""
    rows = []
    for name, holders in sorted(catalogue.holders.items()):
        copies = [(source.tag(name), source) for source in holders]
        clash = " (copies differ)" if len({tag.digest for tag, _ in copies}) > 1 else ""
        rows += [
            [name, tag.state + clash, str(len(tag.payloads)), source.location, tag.description]
            for tag, source in copies
        ]
    return table(["globaltag", "state", "payloads", "source", "description"], rows)


def show_tag(tag: Tag, source: Source, entries: Iterable[Entry]) -> Iterator[str]:
    yield f"Globaltag {tag.name}, {tag.state}, in {source.location}"
    yield from tag.description.splitlines()
    yield ""
    yield from table(_ENTRY_COLUMNS, map(_cells, entries))


def diff_tags(old: Tag, new: Tag) -> Iterator[str]:
    """The entries that only one of the tags has: - for the first, + for the second."""
    changes = []
    for sign, own, other in (("-", old, new), ("+", new, old)):
        shared = {entry.content() for entry in other.entries}
        changes += [(sign, entry) for entry in own.entries if entry.content() not in shared]
    if not changes:
        return iter([f"{old.name} and {new.name} hold the same payloads and intervals."])
    changes.sort(key=lambda change: (change[1].payload, change[1].interval.first))
    return table([" ", *_ENTRY_COLUMNS], ([sign, *_cells(entry)] for sign, entry in changes))


def _cells(entry: Entry) -> list[str]:
    payload, interval, revision, checksum = entry
    return [payload, str(revision), checksum[:12], str(interval), interval.in_words()]
