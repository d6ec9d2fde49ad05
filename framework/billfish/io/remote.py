"""Files that are named by a URL, which fsspec reaches."""

import functools
import glob
import hashlib
import secrets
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
#: What file systems call a file's version or the time of its last change.
_VERSION_KEYS = ("ETag", "etag", "mtime", "LastModified", "Last-Modified", "updated")


def matching_urls(pattern: str) -> list[str]:
    with explained(pattern, "list"):
        system, path = fsspec.url_to_fs(pattern)
        return [system.unstrip_protocol(each) for each in sorted(system.glob(path))]


def size_and_version(url: str) -> tuple[int, str]:
    with explained(url, "read"):
        system, path = fsspec.url_to_fs(url)
        facts = system.info(path)
        if facts["type"] != "file":
            raise BillfishError(f"{url}: this is a directory, not an event file.")
        version = next((str(facts[key]) for key in _VERSION_KEYS if key in facts), "")
        size = facts.get("size")
        return Path(_copy(url, version).name).stat().st_size if size is None else size, version


def opened(url: str, size: int, version: str) -> IO[bytes]:
    """The file, to seek in. One whose server cannot send parts of it is first copied whole."""
    if not _serves_parts(url, size):
        return open(_copy(url, version).name, "rb")
    system, path = fsspec.url_to_fs(url)
    return system.open(path, "rb", block_size=_BLOCK_BYTES, cache_type="readahead")


@functools.lru_cache(maxsize=1024)
def _serves_parts(url: str, size: int) -> bool:
    system, path = fsspec.url_to_fs(url)
    try:
        with system.open(path, "rb", cache_type="none") as file:
            file.seek(1)
            return size > 1 and len(file.read(1)) == 1
    except ValueError:
        return False


@functools.lru_cache(maxsize=2)
def _copy(url: str, version: str) -> Any:
    """A temporary file, which goes when it leaves this cache."""
    copy = tempfile.NamedTemporaryFile(prefix="billfish-")  # noqa: SIM115
    system, path = fsspec.url_to_fs(url)
    system.get_file(path, copy.name)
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
        self._is_http = urlsplit(url).scheme in ("http", "https")
        with explained(url, "write"):
            self._system, self._path = fsspec.url_to_fs(url)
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
                    urllib.request.urlopen(urllib.request.Request(trial, method="DELETE")).close()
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
