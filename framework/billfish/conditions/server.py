"""An exported folder behind a static web server, read through a cache that also works offline."""

import http.client
import logging
import time
import urllib.error
import urllib.parse
import urllib.request

from billfish.conditions.files import (
    MAX_PAYLOAD_BYTES,
    checksum,
    read_file,
    read_limited,
    write_file,
)
from billfish.conditions.manifest import (
    MANIFEST,
    MAX_MANIFEST_BYTES,
    dump_manifest,
    parse_manifest,
    payload_file,
)
from billfish.conditions.source import Source
from billfish.conditions.tag import DRAFT_STATES, Entry, Tag
from billfish.errors import BillfishError
from billfish.locations import cache_folder

log = logging.getLogger("billfish.conditions")

TIMEOUT_SECONDS = 10
#: Seconds to wait before asking again after a server error.
RETRY_WAITS = (0.2, 1.0)


class Unreachable(BillfishError):
    """The server gave no answer, or only errors of its own."""


class Server(Source):
    """With `cached` off, nothing is taken from the cache: that shows what the server holds."""

    def __init__(self, url: str, cached: bool = True) -> None:
        self.location = url.removesuffix(MANIFEST).rstrip("/")
        self._cached = cached
        self._cache = cache_folder() / "conditions"
        self._site = f"servers/{checksum(self.location.encode())[:32]}"
        self._tags = self._read_manifest()

    def names(self) -> list[str]:
        return list(self._tags)

    def tag(self, name: str) -> Tag:
        """Also holds the server to what it once published under this name."""
        tag = self._tags[name]
        # Named by checksum, since tag names may differ in case alone.
        record = f"{self._site}/{checksum(name.encode())[:32]}.yaml"
        path = self._cache / record
        seen = self._recall(record)
        before = parse_manifest(seen, str(path))[name] if seen else None
        if before:
            before.check_successor(tag, f"{self.location}, compared with {path}")
        if tag != before and tag.state not in DRAFT_STATES:
            self._keep(record, dump_manifest([tag]))
        return tag

    def _read_manifest(self) -> dict[str, Tag]:
        copy = f"{self._site}/{MANIFEST}"
        known = self._recall(copy)
        try:
            data = self._download(MANIFEST, MAX_MANIFEST_BYTES)
        except Unreachable as error:
            if known is None or not self._cached:
                raise
            log.warning("%s Using the globaltags that it last gave.", error)
            data = known
        tags = parse_manifest(data, f"{self.location}/{MANIFEST}")
        if data != known:
            self._keep(copy, data)
        return tags

    def _stored(self, entry: Entry) -> bytes:
        copy = f"payloads/{entry.checksum}"
        data = self._recall(copy) if self._cached else None
        if data is None or checksum(data) != entry.checksum:
            data = self._verified(entry, self._download(payload_file(entry), MAX_PAYLOAD_BYTES))
            self._keep(copy, data)
        return data

    def _recall(self, name: str) -> bytes | None:
        try:
            return read_file(self._cache / name)
        except BillfishError:
            return None

    def _keep(self, name: str, data: bytes) -> None:
        try:
            write_file(self._cache / name, data)
        except BillfishError as error:
            log.warning("%s Going on without the cache.", error)

    def _download(self, name: str, limit: int) -> bytes:
        url = f"{self.location}/{name}"
        waits = list(RETRY_WAITS)
        while True:
            try:
                return _get(url, limit)
            except urllib.error.HTTPError as error:
                answer = f"{url}: the server answered {error.code} {error.reason}."
                if error.code < 500:
                    raise BillfishError(answer) from None
                if not waits:
                    raise Unreachable(answer) from None
                time.sleep(waits.pop(0))
            except (ValueError, http.client.InvalidURL) as error:
                raise BillfishError(f"{url}: not a valid URL: {error}.") from None
            except (OSError, http.client.HTTPException) as error:
                cause = getattr(error, "reason", error)
                raise Unreachable(f"{url}: cannot be reached: {cause}.") from None


def _get(url: str, limit: int) -> bytes:
    quoted = urllib.parse.quote(url, safe="%/:@[]+")
    with urllib.request.urlopen(quoted, timeout=TIMEOUT_SECONDS) as response:
        data = read_limited(response, url, limit)
        # Reading in pieces does not notice a connection that closed early.
        if response.length:
            raise http.client.IncompleteRead(data, response.length)
    return data
