"""An output that appears under its name only when it is complete."""

import fcntl
import glob
import os
import secrets
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from billfish.errors import BillfishError

#: Characters of a name that its hidden neighbours repeat; with their endings they must fit too.
_LONGEST_NAME = 40


class CannotWrite(BillfishError):
    """The system has refused a write, as when a disk is full."""


class OutputPath:
    """Checks the name at once, and opens `file` under a hidden name beside it."""

    def __init__(self, path: Path, overwrite: bool, inputs: Sequence[Path], suffix: str) -> None:
        self._given = path
        self._overwrite = overwrite
        self._suffix = suffix
        self._inputs = [Path(each).absolute() for each in inputs]
        # Through a symbolic link, the file that it points to is the output.
        self._final = Path(os.path.realpath(path))
        self._token = secrets.token_hex(4)
        self._scratch = self.hidden(f"{self._token}.part")
        with self.explained():
            if not self._final.parent.is_dir():
                raise BillfishError(f"{self}: the folder {self._final.parent} does not exist.")
            if obstacle := self._obstacle():
                raise BillfishError(obstacle)
            self._remove_leftovers()
            self.file = self._scratch.open("x+b")
            # It outlives `file`, and tells other jobs that this is no leftover.
            self._guard = self._scratch.open("r+b")
            with suppress(OSError):
                fcntl.flock(self._guard, fcntl.LOCK_EX)

    def __str__(self) -> str:
        return str(self._given)

    def hidden(self, ending: str) -> Path:
        """A hidden name beside the output, which is this output's alone."""
        name = self._final.name
        if len(name) > _LONGEST_NAME:
            name = f"{name[:_LONGEST_NAME]}-{zlib.crc32(os.fsencode(name)):08x}"
        return self._final.with_name(f".{name}.{ending}")

    def temporary_file(self) -> IO[bytes]:
        """A file without a name, on the disk that has to hold the output anyway."""
        return tempfile.TemporaryFile(dir=self._final.parent)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what the system refuses, such as writing to a full disk, into a message."""
        try:
            yield
        except OSError as error:
            raise CannotWrite(f"{self}: cannot write it: {error.strerror or error}.") from None

    def publish(self) -> None:
        self.file.close()
        with self._guard:
            os.fsync(self._guard.fileno())
            self._rename()

    def _rename(self) -> None:
        obstacle = self._obstacle()
        if not obstacle and not self._overwrite:
            # Unlike a rename, this fails if the name was taken just now. Not all disks have it.
            with suppress(OSError):
                os.link(self._scratch, self._final)
                self._scratch.unlink()
                return
            obstacle = self._obstacle()
        if obstacle:
            rescued = self._final.with_stem(f"{self._final.stem[:40]}.{self._token}")
            self._scratch.rename(rescued)
            raise BillfishError(
                f"{obstacle} It appeared during the job, whose result is {rescued}."
            )
        self._scratch.replace(self._final)

    def discard(self) -> None:
        # Closing flushes, which fails again on a full disk.
        with suppress(OSError):
            self.file.close()
        self._scratch.unlink(missing_ok=True)
        self._guard.close()

    def _remove_leftovers(self) -> None:
        """The unfinished files of jobs that were killed, which no process has locked."""
        pattern = glob.escape(self.hidden("").name) + "[0-9a-f]" * len(self._token) + ".part"
        for path in self._final.parent.glob(pattern):
            with suppress(OSError), path.open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                path.unlink()

    def _obstacle(self) -> str | None:
        exists = self._final.exists()
        if exists and any(each.exists() and each.samefile(self._final) for each in self._inputs):
            return f"{self}: this output is also an input of the job. Choose another name."
        if self._given.suffix.lower() != self._suffix:
            return f"{self}: unknown kind of output. Its name must end in {self._suffix}."
        if not exists:
            return None
        if not self._final.is_file():
            return f"{self}: this is a directory or a device. Choose another name."
        if not self._overwrite:
            return f"{self}: the output exists. Give --overwrite to replace it."
        return None
