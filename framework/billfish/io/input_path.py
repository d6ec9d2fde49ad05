"""An input that is opened anew for each read, so that a job can have thousands."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from billfish.errors import BillfishError


def is_url(location: object) -> bool:
    return isinstance(location, str) and "://" in location


def local_path(location: Path | str) -> Path | None:
    """The file on this machine that a path or a file:// URL names; None for other URLs."""
    if isinstance(location, Path):
        return location
    return Path(location.removeprefix("file://")) if location.startswith("file://") else None


class InputPath:
    """A regular file or a URL, which must stay as first seen. It prints as the user gave it."""

    def __init__(self, path: "str | os.PathLike[str] | InputPath") -> None:
        self.size: int
        #: Changes when the file does.
        self.version: str
        if isinstance(path, InputPath):
            vars(self).update(vars(path))
            return
        self._given = os.fspath(path)
        #: The same from every folder.
        self.resolved = self._given if is_url(path) else os.path.realpath(path)
        if is_url(path):
            from billfish.io.remote import RemoteInput

            self._remote = RemoteInput(self._given)
            self.size, self.version = self._remote.size, self._remote.version
            return
        try:
            status = Path(path).stat()
        except OSError as error:
            raise self._explained(error) from None
        if stat.S_ISDIR(status.st_mode):
            raise BillfishError(f"{self}: this is a directory, not an event file.")
        if not stat.S_ISREG(status.st_mode):
            raise BillfishError(f"{self}: this is a pipe or a device; an input must be a file.")
        self.size, self.version = status.st_size, str(status.st_mtime_ns)

    def __str__(self) -> str:
        return self._given

    @contextmanager
    def open(self, buffering: int = -1) -> Iterator[IO[bytes]]:
        if is_url(self.resolved):
            with self._remote.open() as file:
                yield file
            return
        try:
            with open(self.resolved, "rb", buffering) as file:
                self._require_unchanged(file.fileno())
                yield file
        except OSError as error:
            raise self._explained(error) from None

    def read(self, position: int, size: int) -> bytes:
        """Up to 1 GiB. A small file is read in dozens of parts, so this makes no file object."""
        if is_url(self.resolved):
            with self.open() as file:
                file.seek(position)
                return file.read(size)
        try:
            descriptor = os.open(self.resolved, os.O_RDONLY)
            try:
                self._require_unchanged(descriptor)
                return os.pread(descriptor, size, position)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise self._explained(error) from None

    def _require_unchanged(self, descriptor: int) -> None:
        status = os.fstat(descriptor)
        if (status.st_size, str(status.st_mtime_ns)) != (self.size, self.version):
            raise BillfishError(f"{self}: the file changed while it was being read.")

    def _explained(self, error: OSError) -> BillfishError:
        if isinstance(error, FileNotFoundError):
            return BillfishError(f"{self}: no such file.")
        return BillfishError(f"{self}: cannot read it: {error.strerror}.")
