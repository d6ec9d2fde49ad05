"""ExtraInfo: named numbers on objects and events. All are float64, and missing is a mask bit."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import MissingName, suggestion
from billfish.store.jagged import frozen

#: The values of one key, NaN where they are missing, and the mask of those that are present.
Masked = tuple[np.ndarray, np.ndarray]


class ExtraInfo(ABC):
    """The ExtraInfo of every row of a collection, or of every event of a batch."""

    size: int

    @abstractmethod
    def __iter__(self) -> Iterator[str]: ...

    @abstractmethod
    def __contains__(self, key: str) -> bool: ...

    @abstractmethod
    def masked(self, key: str) -> Masked:
        """The values and their mask; all missing for a key that nobody has set."""

    @abstractmethod
    def set(self, key: str, values: ArrayLike, rows: np.ndarray | None = None) -> None:
        """Set `key` on the rows with these indices, or on all. Other rows stay as they were."""

    @abstractmethod
    def at(self, row: int) -> "ExtraInfoView":
        """One row's ExtraInfo, as a dictionary."""

    def __getitem__(self, key: str) -> np.ndarray:
        """The values of a key, NaN where a row has none."""
        if self.size and key not in self:
            raise MissingName(f"no ExtraInfo {key!r}. {suggestion(key, self)}")
        return self.masked(key)[0]

    def __setitem__(self, key: str, values: ArrayLike) -> None:
        self.set(key, values)

    def __repr__(self) -> str:
        return f"<ExtraInfo of {self.size} rows: {', '.join(self) or 'no keys'}>"


class OwnExtraInfo(ExtraInfo):
    """ExtraInfo that holds its arrays. A reader's `load` gives the stored keys on first use."""

    def __init__(self, size: int, load: Callable[[], dict[str, Masked]] = dict) -> None:
        self.size = size
        self._load = load

    @cached_property
    def arrays(self) -> dict[str, Masked]:
        return self._load()

    def __iter__(self) -> Iterator[str]:
        return iter(self.arrays)

    def __contains__(self, key: str) -> bool:
        return key in self.arrays

    def masked(self, key: str) -> Masked:
        values, present = self.arrays.get(key) or _all_missing(self.size)
        return frozen(values), frozen(present)

    def writable(self, key: str) -> Masked:
        if key not in self.arrays:
            if not isinstance(key, str):
                raise TypeError(f"an ExtraInfo key is text, not {key!r}")
            self.arrays[key] = _all_missing(self.size)
        return self.arrays[key]

    def set(self, key: str, values: ArrayLike, rows: np.ndarray | None = None) -> None:
        if np.asarray(values).dtype.kind not in "biuf":
            raise TypeError(f"the ExtraInfo {key!r} takes real numbers, not {values!r:.60}")
        # On copies, so that an array which was read earlier keeps its values.
        is_new = key not in self.arrays
        stored, present = self.writable(key)
        if not is_new:
            stored, present = stored.copy(), present.copy()
        where = slice(None) if rows is None else rows
        stored[where] = values
        present[where] = True
        self.arrays[key] = stored, present

    def at(self, row: int) -> "ExtraInfoView":
        return ExtraInfoView(self, row)


class SharedExtraInfo(ExtraInfo):
    """The ExtraInfo of rows that others own: row i is `rows[i]` of `owners[owner_index[i]]`."""

    def __init__(
        self, owners: Sequence[ExtraInfo], rows: np.ndarray, owner_index: np.ndarray | None = None
    ) -> None:
        self.size = len(rows)
        self._owners = owners
        self._rows = rows
        self._owner_index = np.zeros(len(rows), np.int64) if owner_index is None else owner_index

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(key for owner in self._owners for key in owner))

    def __contains__(self, key: str) -> bool:
        return any(key in owner for owner in self._owners)

    def masked(self, key: str) -> Masked:
        values, present = _all_missing(self.size)
        for index, owner in enumerate(self._owners):
            if key in owner:
                mine = self._places(self._owner_index, index)
                rows, (own_values, own_present) = self._rows[mine], owner.masked(key)
                values[mine], present[mine] = own_values[rows], own_present[rows]
        return frozen(values), frozen(present)

    def set(self, key: str, values: ArrayLike, rows: np.ndarray | None = None) -> None:
        where = slice(None) if rows is None else rows
        owner_index, owner_rows = self._owner_index[where], self._rows[where]
        spread = np.broadcast_to(values, owner_rows.shape)
        for index, owner in enumerate(self._owners):
            mine = self._places(owner_index, index)
            owner.set(key, spread[mine], owner_rows[mine])

    def at(self, row: int) -> "ExtraInfoView":
        return self._owners[self._owner_index[row]].at(self._rows.item(row))

    def _places(self, owner_index: np.ndarray, index: int) -> np.ndarray | slice:
        return owner_index == index if len(self._owners) > 1 else slice(None)


class ExtraInfoView(MutableMapping[str, float]):
    """The ExtraInfo of one object or event. A key that it lacks raises KeyError."""

    __slots__ = ("_owner", "_row")

    def __init__(self, owner: OwnExtraInfo, row: int) -> None:
        self._owner = owner
        self._row = row

    def __getitem__(self, key: str) -> float:
        found = self._owner.arrays.get(key)
        if found is None or not found[1][self._row]:
            raise MissingName(f"no ExtraInfo {key!r} here. {suggestion(key, self)}")
        return found[0].item(self._row)

    def __contains__(self, key: object) -> bool:
        found = self._owner.arrays.get(key) if isinstance(key, str) else None
        return found is not None and bool(found[1][self._row])

    def get(self, key: str, default: float | None = None) -> float | None:  # type: ignore[override]
        # Mapping.get would work out a spelling suggestion for every miss.
        return self[key] if key in self else default  # noqa: SIM401

    def __setitem__(self, key: str, value: float) -> None:
        values, present = self._owner.writable(key)
        values[self._row] = value + 0.0  # refuses text and None, which numpy would convert
        present[self._row] = True

    def __delitem__(self, key: str) -> None:
        self[key]
        values, present = self._owner.arrays[key]
        values[self._row], present[self._row] = np.nan, False

    def __iter__(self) -> Iterator[str]:
        return (key for key, (_, present) in self._owner.arrays.items() if present[self._row])

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))


def _all_missing(size: int) -> Masked:
    values = np.empty(size)
    values.fill(np.nan)
    return values, np.zeros(size, bool)
