"""A table of named branches, each stored in pieces that are unpacked once while they are needed."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np

from billfish.errors import BillfishError
from billfish.io.input_path import InputPath
from billfish.io.root.container import brief
from billfish.io.stopwatch import decodes
from billfish.io.tables.values import Values, as_python, cut_out, innermost, joined, taken

#: One basket, or one branch's share of a cluster or row group, unpacked.
MAX_PIECE_BYTES = 1 << 30
#: Each has numbers in memory while its file is open.
MAX_ROWS = 200_000_000

_log = logging.getLogger(__name__)


class Damaged(BillfishError):
    """Rows from `first_row` on cannot be read."""

    def __init__(self, place: str, first_row: int = 0) -> None:
        super().__init__(place)
        self.first_row = first_row


class Table(ABC):
    #: Whether C++ wrote it, and the file names the class that each branch holds.
    holds_objects = False
    #: For a ROOT file's table, uproot's view of it.
    stored: Any

    def __init__(self, path: InputPath, name: str, n_rows: int, branches: Collection[str]) -> None:
        self.path, self.name, self.n_rows, self.branches = path, name, n_rows, branches
        if not 0 <= n_rows <= MAX_ROWS:
            raise BillfishError(f"{self} claims {n_rows:,} rows; the limit is {MAX_ROWS:,}.")
        self._pieces: dict[str, dict[int, Values]] = {}
        self._empty: dict[str, Values | None] = {}

    def __str__(self) -> str:
        return f"{self.path}: the tree {self.name!r}" if self.name else f"{self.path}: the table"

    @abstractmethod
    def bounds(self, branch: str) -> np.ndarray:
        """The first row of each of its pieces, and the row after the last."""

    @abstractmethod
    def bytes_of(self, branches: Iterable[str]) -> int:
        """About how large these are, unpacked."""

    @abstractmethod
    def _unpack(self, branch: str, piece: int) -> Values: ...

    @abstractmethod
    def _no_rows(self, branch: str) -> Values: ...

    def plain(self, branch: str, rows: range, type_name: str = "") -> list[Any]:
        """Python values, for small branches of any type.

        A container's `type_name` spares a TTree the reading of all the file's class descriptions.
        """
        return as_python(self.read(branch, rows)) if rows else []

    def first_loss(self, byte: int) -> tuple[int, str]:
        """The first row that a file lacks if it is cut there, and in what."""
        return 0, "its rows"

    def empty(self, branch: str) -> Values | None:
        """No rows of a branch, which tell its shape; None unless it holds numbers."""
        if branch not in self._empty:
            try:
                found = self._no_rows(branch)
                self._empty[branch] = found if innermost(found).dtype.kind in "biuf" else None
            except Exception:
                # The libraries have no one exception for a type that they cannot read.
                self._empty[branch] = None
        return self._empty[branch]

    @decodes
    def read(self, branch: str, rows: range | np.ndarray) -> Any:
        if not len(rows):
            return self.empty(branch)
        with self.explained(f"the branch {branch!r}"):
            bounds = self.bounds(branch)
        if isinstance(rows, range):
            first, last = bounds.searchsorted([rows[0], rows[-1]], "right").tolist()
            parts = []
            for number, piece in self._held(branch, bounds, range(first - 1, last)).items():
                start = bounds.item(number)
                stop = min(rows.stop - start, len(piece))
                parts.append(cut_out(piece, max(rows.start - start, 0), stop))
            return joined(parts)
        numbers = np.searchsorted(bounds, rows, "right") - 1
        pieces = self._held(branch, bounds, np.unique(numbers).tolist())
        parts = [taken(piece, rows[numbers == n] - bounds[n]) for n, piece in pieces.items()]
        return taken(joined(parts), np.argsort(np.argsort(numbers, kind="stable")))

    def keep_intact_rows(self, branches: Iterable[str]) -> None:
        """End the table before the first row that one of these branches has lost."""
        damage = None
        for branch in branches:
            try:
                for start in range(0, self.n_rows, 10_000):
                    self.read(branch, range(start, min(start + 10_000, self.n_rows)))
            except Damaged as found:
                damage, self.n_rows = found, found.first_row
            self._pieces.pop(branch, None)
        self.note_salvage(damage)

    def note_salvage(self, damage: Damaged | None) -> None:
        if damage:
            _log.warning(
                "%s Salvaged %d entries.", str(damage).partition(" To keep")[0], self.n_rows
            )

    def release(self) -> None:
        self._pieces.clear()

    @contextmanager
    def explained(self, what: str, first_row: int = 0) -> Iterator[None]:
        try:
            yield
        except BillfishError:
            raise
        except Exception as error:
            raise self.damaged(f"{what} ({brief(error)})", first_row) from None

    def damaged(self, what: str, first_row: int) -> Damaged:
        good = (
            f"Entry {first_row - 1} is the last good one. "
            "To keep the events up to there, set salvage: true."
            if first_row
            else "No entry before it is good."
        )
        return Damaged(f"{self} is damaged at entry {first_row}, in {what}. {good}", first_row)

    def _held(self, branch: str, bounds: np.ndarray, numbers: Iterable[int]) -> dict[int, Values]:
        """These pieces, which stay in memory in place of those of the last read."""
        before, held = self._pieces.get(branch, {}), {}
        for number in numbers:
            if number in before:
                held[number] = before[number]
                continue
            with self.explained(f"the branch {branch!r}", int(bounds[number])):
                if number + 1 == len(bounds):
                    raise ValueError("it ends early")
                held[number] = self._unpack(branch, number)
                if len(held[number]) != bounds[number + 1] - bounds[number]:
                    raise ValueError("a piece has the wrong number of entries")
        self._pieces[branch] = held
        return held


class TableFile(Protocol):
    path: InputPath
    table_names: list[str]
    #: Empty unless billfish wrote the file.
    header: dict[str, Any]

    def provenance(self) -> dict[str, Any]: ...

    def table(self, name: str) -> Table: ...


class NoEvents(BillfishError):
    """A file holds tables, and nothing says how they make events."""

    def __init__(self, file: TableFile) -> None:
        names = ", ".join(file.table_names[:12])
        remedy = "to make a file that a job can read, set `format: events`, or " * bool(file.header)
        cause = (
            f"holds {f'flat tables ({names})' if names else 'a table'}, not events; {remedy}say "
            "how branches make events with a column map, under the steering key columns"
        )
        held = cause if file.table_names else "holds no table, and no events"
        super().__init__(f"{file.path}: this file {held}.")
        self.file = file

    def __reduce__(self) -> tuple[Any, ...]:
        return BillfishError, self.args


def check_size(size: int) -> None:
    if not 0 <= size <= MAX_PIECE_BYTES:
        raise ValueError(f"{size:,} bytes in one piece; the limit is {MAX_PIECE_BYTES >> 30} GiB")


class Reopened:
    """A file for libraries that keep one, which is really open only during each read."""

    closed = False

    def __init__(self, path: InputPath) -> None:
        self._path, self._position = path, 0

    def __repr__(self) -> str:
        return str(self._path)

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = int(offset) + (0, self._position, self._path.size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = self._path.size - self._position
        if self._position < 0 or left <= 0:
            return b""
        data = self._path.read(self._position, left if size < 0 else min(size, left))
        self._position += len(data)
        return data

    def close(self) -> None:
        """Nothing is open."""
