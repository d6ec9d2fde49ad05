"""The manifest of an exported folder: every globaltag in it, as YAML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from billfish.conditions.interval import Interval
from billfish.conditions.tag import Entry, Overlap, State, Tag
from billfish.errors import BillfishError, suggestion

MANIFEST = "manifest.yaml"
FORMAT = 1
MAX_MANIFEST_BYTES = 64 * 2**20
_MAX_DEPTH = 16
_CHECKSUM = re.compile("[0-9a-f]{64}")
_COUNT = re.compile("[0-9]{1,9}")


def payload_file(entry: Entry) -> str:
    """The manifest holds no paths, so it cannot point outside its folder."""
    return f"{entry.payload}.{entry.checksum[:16]}.payload"


def dump_manifest(tags: Iterable[Tag]) -> bytes:
    document = {
        "format": FORMAT,
        "globaltags": [_as_data(tag) for tag in sorted(tags, key=lambda tag: tag.name)],
    }
    return yaml.dump(
        document,
        Dumper=yaml.CSafeDumper,
        sort_keys=False,
        default_flow_style=None,
        width=2**16,
        allow_unicode=True,
        encoding="utf-8",
    )


def _as_data(tag: Tag) -> dict[str, Any]:
    seal = {"digest": tag.digest} if tag.state is State.PUBLISHED else {}
    payloads = [
        {"name": name, "valid": str(interval), "revision": revision, "checksum": checksum}
        for name, interval, revision, checksum in tag.entries
    ]
    head = {"name": tag.name, "state": tag.state.value, "description": tag.description}
    return {**head, **seal, "payloads": payloads}


class _Fields(dict[str, Any]):
    """A YAML mapping whose scalars are all text, so that 2024.10 and no stay as written."""

    def __init__(self, where: str) -> None:
        self.where = where

    def expect(self, **kinds: type) -> None:
        for key, value in self.items():
            if key not in kinds:
                raise BillfishError(f"{self.where}: no key {key!r}. {suggestion(key, kinds)}")
            if not isinstance(value, kinds[key]) or (
                isinstance(value, list) and not all(isinstance(item, _Fields) for item in value)
            ):
                kind = "text" if kinds[key] is str else "a list of mappings"
                raise BillfishError(f"{self.where}: {key} must be {kind}.")

    def __missing__(self, key: str) -> Any:
        raise BillfishError(f"{self.where}: the key {key!r} is missing.")

    def matching(self, key: str, pattern: re.Pattern[str], kind: str) -> str:
        if not isinstance(self[key], str) or not pattern.fullmatch(self[key]):
            raise BillfishError(f"{self.where}: {key} must be {kind}, not {self[key]!r}.")
        return self[key]


def parse_manifest(data: bytes, where: str) -> dict[str, Tag]:
    document = _document(data, where)
    version = int(document.matching("format", _COUNT, "a whole number"))
    if version > FORMAT:
        raise BillfishError(
            f"{where}: has manifest format {version}, and this billfish reads up to {FORMAT}. "
            "Upgrade billfish."
        )
    document.expect(format=str, globaltags=list)
    tags: dict[str, Tag] = {}
    for fields in document["globaltags"]:
        tag = _tag(fields)
        if tags.setdefault(tag.name, tag) is not tag:
            raise BillfishError(f"{fields.where}: globaltag {tag.name!r} is defined twice.")
    return tags


def _tag(fields: _Fields) -> Tag:
    fields.expect(name=str, state=str, description=str, digest=str, payloads=list)
    name, state = fields["name"], fields["state"]
    entries = tuple(_entry(payload) for payload in fields["payloads"])
    try:
        tag = Tag(name, entries, State.named(state), fields.get("description", ""))
    except Overlap as error:
        last = max(index for index, entry in enumerate(entries) if entry in error.entries)
        raise BillfishError(f"{fields['payloads'][last].where}: {error}") from None
    except BillfishError as error:
        raise BillfishError(f"{fields.where}: {error}") from None
    tag.check_seal(fields.get("digest"), fields.where)
    return tag


def _entry(fields: _Fields) -> Entry:
    fields.expect(name=str, valid=str, revision=str, checksum=str)
    valid = fields["valid"]
    try:
        interval = Interval.parse(valid)
    except BillfishError as error:
        raise BillfishError(f"{fields.where}: {error}") from None
    revision = int(fields.matching("revision", _COUNT, "a whole number"))
    checksum = fields.matching("checksum", _CHECKSUM, "a SHA-256 in 64 lower-case hex digits")
    return Entry(fields["name"], interval, revision, checksum)


def _document(data: bytes, where: str) -> _Fields:
    # Built from parser events: PyYAML's loaders let duplicate keys pass and recurse without limit.
    try:
        events = yaml.parse(data, Loader=yaml.CBaseLoader)
        documents = [
            _value(next(events), events, where, 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.YAMLError as error:
        raise BillfishError(f"{where}: not valid YAML: {' '.join(str(error).split())}") from None
    if len(documents) != 1 or not isinstance(documents[0], _Fields):
        raise BillfishError(f"{where}: not a manifest, which has the keys format and globaltags.")
    return documents[0]


def _value(event: Any, events: Iterator[Any], file: str, depth: int) -> Any:
    if isinstance(event, yaml.ScalarEvent):
        return event.value
    where = f"{file}:{event.start_mark.line + 1}"
    if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
        raise BillfishError(f"{where}: a manifest has no aliases and at most {_MAX_DEPTH} levels.")
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_value(inner, events, file, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    fields = _Fields(where)
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or key in fields:
            raise BillfishError(f"{where}: the key {key!r} is given twice, or is not text.")
        fields[key] = value
    return fields
