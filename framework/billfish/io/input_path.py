"""An input that is opened anew for each read, so that a job can have thousands."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from billfish.errors import BillfishError


class InputPath:
    """A regular file, which must stay as it was when first seen. It prints as the user gave it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._given = os.fspath(path)
        self.absolute = Path(path).absolute()
        with self._explained():
            status = self.absolute.stat()
        if stat.S_ISDIR(status.st_mode):
            raise BillfishError(f"{self}: this is a directory, not an event file.")
        if not stat.S_ISREG(status.st_mode):
            raise BillfishError(f"{self}: this is a pipe or a device; an input must be a file.")
        self.size = status.st_size
        self._modified = status.st_mtime_ns

    def __str__(self) -> str:
        return self._given

    @contextmanager
    def open(self, buffering: int = -1) -> Iterator[IO[bytes]]:
        with self._explained(), self.absolute.open("rb", buffering) as file:
            status = os.fstat(file.fileno())
            if (status.st_size, status.st_mtime_ns) != (self.size, self._modified):
                raise BillfishError(f"{self}: the file changed while it was being read.")
            yield file

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise BillfishError(f"{self}: no such file.") from None
        except OSError as error:
            raise BillfishError(f"{self}: cannot read it: {error.strerror}.") from None
