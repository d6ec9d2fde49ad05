"""The hidden folder beside an output, which holds the job's finished batches and is its lock."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from billfish.errors import BillfishError
from billfish.io.output_path import OutputPath
from billfish.loop.resume.plain_data import read_record, write_record

VERSION = 1


class Journal:
    """Records are appended, and a checkpoint says how many of them count."""

    def __init__(self, output: OutputPath) -> None:
        self._output = output
        self.folder = output.hidden("resume")
        self._checkpoint = self.folder / "checkpoint"
        with output.explained():
            self._lock()

    @property
    def has_checkpoint(self) -> bool:
        return self._checkpoint.exists()

    def checkpoint(self) -> dict[str, Any]:
        with self._output.explained(), self._checkpoint.open("rb") as file:
            try:
                found = read_record(file, os.fstat(file.fileno()).st_size)
            except ValueError as error:
                raise self._damaged(error) from None
        if found["version"] != VERSION:
            raise self.refusal("another release of billfish has written it")
        return dict(found)

    def records(self, end: int) -> Iterator[Any]:
        """Those before byte `end`. The rest are dropped, and new ones follow these."""
        with self._output.explained():
            self._file.seek(0)
            try:
                while self._file.tell() < end:
                    yield read_record(self._file, end)
            except ValueError as error:
                raise self._damaged(error) from None
            self._file.truncate(end)

    def clear(self) -> None:
        with self._output.explained():
            self._checkpoint.unlink(missing_ok=True)
            self._file.truncate(0)

    def append(self, record: Any) -> None:
        with self._output.explained():
            write_record(self._file, record)

    def commit(self, checkpoint: dict[str, Any]) -> None:
        """Make all records so far count. No fsync: checksums tell if a power cut has lost any."""
        scratch = self.folder / "next"
        with self._output.explained():
            self._file.flush()
            end = os.fstat(self._file.fileno()).st_size
            with scratch.open("wb") as file:
                write_record(file, {"version": VERSION, "end": end} | checkpoint)
            scratch.replace(self._checkpoint)

    def close(self, keep: bool) -> None:
        if not keep:
            self._checkpoint.unlink(missing_ok=True)
            shutil.rmtree(self.folder, ignore_errors=True)
        # Closing flushes, which fails again on a full disk.
        with suppress(OSError):
            self._file.close()

    def refusal(self, cause: str) -> BillfishError:
        return BillfishError(
            f"{self._output}: cannot resume: {cause}. Without --resume the job starts again."
        )

    def _damaged(self, error: ValueError) -> BillfishError:
        return self.refusal(f"{self.folder} is damaged ({error})")

    def _lock(self) -> None:
        """The system drops the lock when its process ends, however that happens."""
        path = self.folder / "records"
        while True:
            self.folder.mkdir(exist_ok=True)
            # The job that held the lock may have removed its folder meanwhile.
            with suppress(FileNotFoundError):
                self._file = path.open("a+b")
                try:
                    fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    self._file.close()
                    raise BillfishError(
                        f"{self._output}: another job is writing this output. "
                        "Wait for it to end, or choose another name."
                    ) from None
                except OSError:
                    # Some cluster disks have no locks. Publishing still lets only one job win.
                    self._file.close()
                    self.folder = self._output.hidden(f"{os.uname().nodename}-{os.getpid()}")
                    self.folder.mkdir(exist_ok=True)
                    self._checkpoint = self.folder / "checkpoint"
                    self._file = (self.folder / "records").open("a+b")
                    return
                if os.path.samestat(os.fstat(self._file.fileno()), path.stat()):
                    return
                self._file.close()
