"""Files that are named by a URL, which fsspec reaches."""

import functools
import glob
import hashlib
import io
import os
import secrets
import shutil
import tempfile
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import urlsplit

import fsspec

from billfish.errors import BillfishError
from billfish.io.output_path import CannotWrite
from billfish.locations import cache_folder

_BLOCK_BYTES = 1 << 20
_BLOCKS_KEPT = 12
#: How long a web server may stay silent, s.
_PATIENCE = 300
#: What file systems call a file's version or the time of its last change.
_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "Last-Modified", "updated")


def matching_urls(pattern: str) -> list[str]:
    with explained(pattern, "list"):
        system, path = _located(pattern)
        return [system.unstrip_protocol(each) for each in sorted(system.glob(path))]


def size_and_version(url: str) -> tuple[int, str]:
    with explained(url, "read"):
        system, path = _located(url)
        facts = system.info(path)
        if facts["type"] != "file":
            raise BillfishError(f"{url}: this is a directory, not an event file.")
        version = next((str(facts[key]) for key in _VERSION_KEYS if key in facts), "")
        size = facts.get("size")
        return os.fstat(_copy(url, version).fileno()).st_size if size is None else size, version


class RemoteInput:
    """A URL as it was first seen."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.size, self.version = size_and_version(url)

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_File(self))


class _File(io.RawIOBase):
    """Explains a failed transfer where it happens, since a reader would take it for damage."""

    def __init__(self, source: RemoteInput) -> None:
        self._source, self._position = source, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self._source.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if not 0 <= self._position < self._source.size:
            return 0
        index, start = divmod(self._position, _BLOCK_BYTES)
        data = memoryview(_block(self._source, index))[start : start + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@functools.lru_cache(maxsize=_BLOCKS_KEPT)
def _block(source: RemoteInput, index: int) -> bytes:
    """Kept, since readers open a file anew for each of many small reads."""
    url, start = source.url, index * _BLOCK_BYTES
    length = min(_BLOCK_BYTES, source.size - start)
    with explained(url, "read"):
        if _serves_parts(url, source.size):
            system, path = _located(url)
            data = system.cat_file(path, start, start + length)
            found = size_and_version(url)
        else:
            copy = _copy(url, source.version)
            data = os.pread(copy.fileno(), length, start)
            found = os.fstat(copy.fileno()).st_size, source.version
    if found != (source.size, source.version) or len(data) != length:
        raise BillfishError(f"{url}: the file changed while it was being read.")
    return bytes(data)


def _is_http(url: str) -> bool:
    return urlsplit(url).scheme in ("http", "https")


def _located(url: str) -> tuple[Any, str]:
    """fsspec's file system for the URL, and the path in it."""
    if not _is_http(url):
        return fsspec.url_to_fs(url)
    import aiohttp

    # By default a transfer may last five minutes in all, which a large file exceeds.
    timeout = aiohttp.ClientTimeout(sock_connect=_PATIENCE, sock_read=_PATIENCE)
    return fsspec.url_to_fs(url, client_kwargs={"timeout": timeout})


@functools.lru_cache(maxsize=1024)
def _serves_parts(url: str, size: int) -> bool:
    system, path = _located(url)
    try:
        with system.open(path, "rb", cache_type="none") as file:
            file.seek(1)
            return size > 1 and len(file.read(1)) == 1
    except ValueError:
        return False


@functools.lru_cache(maxsize=2)
def _copy(url: str, version: str) -> IO[bytes]:
    """For a server that cannot send parts. Without a name, it goes even after a kill."""
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    system, path = _located(url)
    with system.open(path, "rb", block_size=0) as file:
        shutil.copyfileobj(file, copy, _BLOCK_BYTES)
    copy.flush()
    return copy


@contextmanager
def explained(url: str, verb: str) -> Iterator[None]:
    """Each of fsspec's back ends has exceptions of its own."""
    try:
        yield
    except BillfishError:
        raise
    except Exception as error:
        cause = error.__cause__ or error
        # Over HTTP, fsspec calls any failure a missing file, and keeps the reason as its cause.
        if verb != "write" and (
            type(cause) is FileNotFoundError or getattr(cause, "status", 0) == 404
        ):
            raise BillfishError(f"{url}: no such file.") from None
        hint = (
            " pip install 'billfish[cluster]' adds HTTP." if isinstance(error, ImportError) else ""
        )
        kind = CannotWrite if verb == "write" else BillfishError
        told = " ".join(str(cause).split()) or type(cause).__name__
        raise kind(f"{url}: cannot {verb} it: {told}.{hint}") from None


class RemoteOutput:
    """An output that is written to `local`, and sent to its URL when it is complete."""

    def __init__(self, url: str) -> None:
        self.url = url
        self._is_http = _is_http(url)
        with explained(url, "write"):
            self._system, self._path = _located(url)
            folder = cache_folder() / "outputs" / hashlib.sha256(url.encode()).hexdigest()[:16]
            folder.mkdir(parents=True, exist_ok=True)
        self.local = folder / PurePosixPath(urlsplit(url).path).name

    def check(self, overwrite: bool) -> None:
        """Refuse now what would fail at the job's end."""
        with explained(self.url, "write"):
            if not overwrite and self._system.exists(self._path):
                raise BillfishError(
                    f"{self.url}: the output exists. Give --overwrite to replace it."
                )
            self._system.pipe_file(trial := self._scratch(), b"")
            if self._is_http:
                # fsspec cannot delete over HTTP, nor can every server.
                with suppress(OSError):
                    request = urllib.request.Request(trial, method="DELETE")
                    urllib.request.urlopen(request, timeout=_PATIENCE).close()
            else:
                self._system.rm_file(trial)

    def publish(self, overwrite: bool) -> None:
        """Some formats have further files beside the output, which is sent last."""
        others = set(self.local.parent.glob(f"{glob.escape(self.local.stem)}*")) - {self.local}
        files = {file: self._beside(file.name) for file in [*sorted(others), self.local]}
        with explained(self.url, "write"):
            for target in files.values() if not overwrite else ():
                if self._system.exists(target):
                    raise BillfishError(f"{target} exists by now. The result is {self.local}.")
            for file, target in files.items():
                self._send(file, self._path if file == self.local else target)
                file.unlink()

    def _send(self, file: Path, target: str) -> None:
        if self._is_http:
            # With the length, a server can tell a whole upload from a broken one.
            headers = {"Content-Length": str(file.stat().st_size)}
            self._system.put_file(str(file), target, method="put", headers=headers)
        else:
            self._system.put_file(str(file), scratch := self._scratch())
            self._system.mv(scratch, target)

    def _beside(self, name: str) -> str:
        return f"{self._path.rpartition('/')[0]}/{name}"

    def _scratch(self) -> str:
        return self._beside(f".{secrets.token_hex(4)}.{self.local.name}")
