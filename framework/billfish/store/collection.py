"""Collections: the objects of a whole batch as flat columns, with offsets per event."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import MissingName, suggestion
from billfish.store.extra_info import ExtraInfo, OwnExtraInfo, SharedExtraInfo
from billfish.store.jagged import (
    Jagged,
    counts_from_offsets,
    frozen,
    list_indices,
    offsets_from_counts,
)
from billfish.store.lazy import Lazy
from billfish.store.link import Link
from billfish.store.record import Column, Derived, LinkToMany, LinkToOne, ListColumn, Record

ColumnData = np.ndarray | Jagged
Result = TypeVar("Result")


class Collection:
    """Objects of one type. Those of event i are the rows offsets[i]:offsets[i + 1].

    A column or link may be given as a function that makes it on first use; that also lets a
    collection link to itself. Fields that are left out read as NaN, 0 or empty.
    `present` marks the events that have this collection at all.
    """

    def __init__(
        self,
        type: type[Record],
        offsets: ArrayLike,
        columns: Mapping[str, ColumnData | Callable[[], ColumnData]] | None = None,
        links: Mapping[str, Link | Callable[[], Link]] | None = None,
        *,
        present: ArrayLike | None = None,
        parameters: Mapping[str, list[Any]] | None = None,
        extra_info: ExtraInfo | None = None,
    ) -> None:
        self.type = type
        #: Set when the collection enters a batch.
        self.name = ""
        self.offsets = frozen(offsets, np.int64)
        if self.offsets[:1].tolist() != [0] or (self.offsets[1:] < self.offsets[:-1]).any():
            raise ValueError("offsets start at 0, never fall, and are one more than the events")
        self.n_events = len(self.offsets) - 1
        self.present = frozen(np.ones(self.n_events, bool) if present is None else present, bool)
        self.parameters = parameters or {}
        self.extra_info = OwnExtraInfo(len(self)) if extra_info is None else extra_info
        #: The columns and links that were given, as opposed to derived or left out.
        self.stored_columns: Lazy[ColumnData] = Lazy(columns)
        self.stored_links: Lazy[Link] = Lazy(links)
        self._check_names()
        self._columns: dict[str, Any] = {}
        self._remembered: dict[tuple[Any, ...], Any] = {}
        self._python_values: dict[str, list[Any]] = {}

    @staticmethod
    def absent(type: type[Record], n_events: int) -> "Collection":
        """A collection that none of the events has."""
        return Collection(type, np.zeros(n_events + 1), present=np.zeros(n_events))

    def __len__(self) -> int:
        return self.offsets.item(-1)

    @property
    def counts(self) -> np.ndarray:
        """The number of objects in each event."""
        return counts_from_offsets(self.offsets)

    @cached_property
    def event_index(self) -> np.ndarray:
        """For each row, the position of its event in the batch."""
        return frozen(list_indices(self.offsets))

    @property
    def index_in_event(self) -> np.ndarray:
        """For each row, its position among the objects of its event."""
        return np.arange(len(self)) - self.offsets[self.event_index]

    def __getitem__(self, name: str) -> Any:
        """A column: a read-only array with a row per object, or a `Jagged` for lists."""
        if name not in self._columns:
            self._columns[name] = self._checked_column(name)
        return self._columns[name]

    def stack(self, *names: str) -> np.ndarray:
        """Columns side by side, in a new float64 array that kernels can take."""
        return np.column_stack([self[name] for name in names]).astype(np.float64, copy=False)

    def remembered(self, compute: Callable[..., Result], *arguments: Any) -> Result:
        """`compute(self, *arguments)`, worked out once for all processors that ask.

        It may read columns and links, which never change, but not ExtraInfo. The result is shared,
        so nobody may write to it.
        """
        key = (compute, *arguments)
        if key not in self._remembered:
            self._remembered[key] = compute(self, *arguments)
        return self._remembered[key]

    def link(self, name: str) -> Link:
        field = self._field(name, (LinkToOne,), "link")
        if name in self.stored_links:
            return self.stored_links[name]
        nothing = Collection.absent(Record.types.get(field.target, Record), self.n_events)
        if isinstance(field, LinkToMany):
            return Link(nothing, [], np.zeros(len(self) + 1))
        return Link(nothing, np.full(len(self), -1))

    def backlink(self, name: str, objects: "Collection") -> Link:
        """The link `name` reversed: from each of `objects` to the rows here that lead to it."""
        return self.remembered(_reversed, name, objects)

    def to_awkward(self, *names: str) -> Any:
        """Columns and ExtraInfo keys as an awkward array of events, over the same memory.

        Without names, it has every stored column and every key.
        """
        from billfish.store.awkward_view import awkward_view

        return awkward_view(self, names or [*self.stored_columns, *self.extra_info])

    def select(self, keep: np.ndarray) -> "Subset":
        """The subset of the rows where the boolean array `keep` is true."""
        if keep.dtype != bool or keep.shape != (len(self),):
            raise ValueError(f"select needs one boolean for each of the {len(self)} rows")
        rows = keep.nonzero()[0]
        return self.subset(rows, rows.searchsorted(self.offsets))

    def subset(
        self, rows: np.ndarray, offsets: np.ndarray, present: np.ndarray | None = None
    ) -> "Subset":
        """The subset that holds rows[offsets[i]:offsets[i + 1]] in event i, in that order."""
        owners, owner_index, owner_rows = self.ownership
        present = self.present if present is None else present
        return Subset(owners, offsets, owner_rows[rows], owner_index[rows], present=present)

    @property
    def ownership(self) -> tuple[Sequence["Collection"], np.ndarray, np.ndarray]:
        """The collections that own these objects; for each row, its owner and its row there."""
        return (self,), *self._own_rows

    def rows_of(self, other: "Collection") -> np.ndarray:
        """For each row of `other`, the row that the same object has here, or -1."""
        if other is self and not isinstance(self, Subset):
            return np.arange(len(self))
        my_owners, my_index, my_rows = self.ownership
        other_owners, other_index, other_rows = other.ownership
        if len(my_owners) == 1 and my_owners == other_owners:
            row_here = np.full(len(my_owners[0]), -1)
            row_here[my_rows] = np.arange(len(self))
            return row_here[other_rows]
        found = np.full(len(other), -1)
        for index, owner in enumerate(my_owners):
            if owner in other_owners:
                mine, theirs = my_index == index, other_index == other_owners.index(owner)
                row_here = np.full(len(owner), -1)
                row_here[my_rows[mine]] = np.flatnonzero(mine)
                found[theirs] = row_here[other_rows[theirs]]
        return found

    def verify(self) -> None:
        """Raise unless each column and link has a row per object, and links stay in their event.

        A column given as a function stays unmade, since its point is to cost nothing until read.
        """
        for name in self.stored_columns.made:
            if len(self[name]) != len(self):
                raise ValueError(f"column {name!r} of {self!r} has {len(self[name])} rows")
        for name, link in self.stored_links.items():
            many = isinstance(self.type.fields[name], LinkToMany)
            fits = link.offsets is None or link.offsets[-1] == len(link.rows)
            if len(link) != len(self) or many != (link.offsets is not None) or not fits:
                kind = "a list of rows" if many else "one row"
                raise ValueError(f"link {name!r} of {self!r} needs {kind} for each object")
            filled = slice(None) if many else link.rows != -1
            events = np.repeat(self.event_index, link.counts) if many else self.event_index[filled]
            self._verify_events(f"link {name!r}", link.target, link.rows[filled], events)

    def _verify_events(
        self, what: str, target: "Collection", rows: np.ndarray, events: np.ndarray
    ) -> None:
        inside = target.n_events == self.n_events and (
            (rows >= target.offsets[events]).all() and (rows < target.offsets[events + 1]).all()
        )
        if not inside:
            raise ValueError(
                f"{what} of {self!r} leads out of its event; rows count through the whole batch"
            )

    def record(self, row: int) -> Any:
        """The view of one object."""
        return self.type(self, row)

    def records(self, event_index: int) -> list[Any]:
        """The views of one event's objects."""
        bounds, record = self._python_offsets, self.record
        return [record(row) for row in range(bounds[event_index], bounds[event_index + 1])]

    def python_values(self, name: str) -> list[Any]:
        """A column as Python scalars, converted once for all views."""
        values = self._python_values.get(name)
        if values is None:
            values = self._python_values[name] = self[name].tolist()
        return values

    def __repr__(self) -> str:
        kind = f"{type(self).__name__} {self.name}".rstrip()
        return f"<{kind}: {len(self)} {self.type.__name__} in {self.n_events} events>"

    @cached_property
    def _own_rows(self) -> tuple[np.ndarray, np.ndarray]:
        return frozen(np.zeros(len(self), np.int64)), frozen(np.arange(len(self)))

    @cached_property
    def _python_offsets(self) -> list[int]:
        return self.offsets.tolist()

    def _check_names(self) -> None:
        for name in self.stored_columns:
            self._field(name, (Column, ListColumn), "column")
        for name in self.stored_links:
            self._field(name, (LinkToOne,), "link")

    def _field(self, name: str, kinds: tuple[type, ...], word: str) -> Any:
        field = self.type.fields.get(name)
        if self.type is Record and not len(self):
            # Objects would have told its type, and a batch without any must not fail for that.
            known = (each.fields.get(name) for each in Record.types.values())
            field = next((each for each in known if isinstance(each, kinds)), None)
        if not isinstance(field, kinds):
            valid = [key for key, each in self.type.fields.items() if isinstance(each, kinds)]
            raise MissingName(
                f"{self.type.__name__} has no {word} {name!r}. {suggestion(name, valid)}"
            )
        return field

    def _checked_column(self, name: str) -> ColumnData:
        field = self._field(name, (Column, ListColumn, Derived), "column")
        if isinstance(field, Derived):
            return frozen(field.compute(self))
        given: Any = self.stored_columns.get(name)
        if isinstance(field, ListColumn):
            lists = Jagged(np.zeros(len(self) + 1), np.empty(0)) if given is None else given
            return Jagged(frozen(lists.offsets, np.int64), frozen(lists.values, field.dtype))
        shape = (len(self), *field.shape)
        if given is None:
            given = np.full(shape, np.nan if field.dtype.kind == "f" else 0)
        if np.shape(given) != shape:
            raise ValueError(
                f"column {name!r} of {self!r} has shape {np.shape(given)}, not {shape}"
            )
        return frozen(given, field.dtype)


class Subset(Collection):
    """Objects that other collections own, whose columns, links and ExtraInfo it shares.

    Row i is row `rows[i]` of `owners[owner_index[i]]`. Owners are never subsets themselves.
    """

    def __init__(
        self,
        owners: Sequence[Collection],
        offsets: ArrayLike,
        rows: ArrayLike,
        owner_index: ArrayLike | None = None,
        *,
        present: ArrayLike | None = None,
        parameters: Mapping[str, list[Any]] | None = None,
    ) -> None:
        self.owners = tuple(owners)
        self.rows = frozen(rows, np.int64)
        if owner_index is None:
            owner_index = np.zeros(len(self.rows), np.int64)
        self.owner_index = frozen(owner_index, np.int64)
        # An absent collection may have no type, and must not hide the columns of the others.
        self._typed = [owner for owner in owners if owner.type is not Record or len(owner)]
        shared = _common_type([owner.type for owner in self._typed])
        columns = (name for owner in owners for name in owner.stored_columns)
        links = (name for owner in owners for name in owner.stored_links)
        super().__init__(
            shared,
            offsets,
            {n: partial(self._gather_column, n) for n in columns if n in shared.fields},
            {n: partial(self._gather_link, n) for n in links if n in shared.fields},
            present=present,
            parameters=parameters,
            extra_info=SharedExtraInfo([o.extra_info for o in owners], self.rows, self.owner_index),
        )

    @property
    def ownership(self) -> tuple[Sequence[Collection], np.ndarray, np.ndarray]:
        return self.owners, self.owner_index, self.rows

    def verify(self) -> None:
        if len(self.rows) != len(self):
            raise ValueError(f"{self!r} has {len(self.rows)} rows, which its offsets do not span")
        for index, owner in enumerate(self.owners):
            mine = self.owner_index == index if len(self.owners) > 1 else slice(None)
            self._verify_events("a member", owner, self.rows[mine], self.event_index[mine])

    def record(self, row: int) -> Any:
        return self.owners[self.owner_index.item(row)].record(self.rows.item(row))

    def _check_names(self) -> None:
        """They are its owners'."""

    @cached_property
    def _rows_end_to_end(self) -> np.ndarray:
        """Each object's row, were the owners laid end to end."""
        if len(self.owners) == 1:
            return self.rows
        return self.rows + offsets_from_counts([len(o) for o in self.owners])[self.owner_index]

    def _gather_column(self, name: str) -> ColumnData:
        parts = [owner[name] for owner in self._typed]
        if isinstance(parts[0], Jagged):
            return Jagged.concatenate(parts).take(self._rows_end_to_end)
        values = parts[0] if len(parts) == 1 else np.concatenate(parts)
        return values.take(self._rows_end_to_end, axis=0)

    def _gather_link(self, name: str) -> Link:
        first, *others = self._typed
        link = first.remembered(_end_to_end, name, *others) if others else first.link(name)
        return link.take(self._rows_end_to_end)


def union(collections: Sequence[Collection]) -> Subset:
    """Every object of the collections' owners, event by event: a target for a link into several."""
    owners = list(dict.fromkeys(o for each in collections for o in each.ownership[0]))
    order = np.argsort(np.concatenate([owner.event_index for owner in owners]), kind="stable")
    rows = np.concatenate([np.arange(len(owner)) for owner in owners])
    owner_index = np.repeat(np.arange(len(owners)), [len(owner) for owner in owners])
    offsets = np.sum([owner.offsets for owner in owners], axis=0)
    return Subset(owners, offsets, rows[order], owner_index[order])


def _reversed(sources: Collection, name: str, objects: Collection) -> Link:
    link = sources.link(name)
    ends = link.redirected(objects, objects.rows_of(link.target)).rows
    found = np.flatnonzero(ends >= 0)
    order = found[np.argsort(ends[found], kind="stable")]
    offsets = offsets_from_counts(np.bincount(ends[found], minlength=len(objects)))
    weights = None if link.weights is None else link.weights[order]
    # A subset may hold an object twice.
    return Link(sources, link.sources[order], offsets, weights).take(objects.rows_of(objects))


def _common_type(types: list[type[Record]]) -> type[Record]:
    bases = types[0].__mro__ if types else [Record]
    return next(b for b in bases if issubclass(b, Record) and all(issubclass(t, b) for t in types))


def _end_to_end(first: Collection, name: str, *others: Collection) -> Link:
    links = [owner.link(name) for owner in (first, *others)]
    target = union([link.target for link in links if len(link.target)] or [links[0].target])
    rows = np.concatenate([k.redirected(target, target.rows_of(k.target)).rows for k in links])
    counts = np.concatenate([link.counts for link in links])
    weights = None
    if any(link.weights is not None for link in links):
        each = [np.ones(len(k.rows)) if k.weights is None else k.weights for k in links]
        weights = np.concatenate(each)
    offsets = None if links[0].offsets is None else offsets_from_counts(counts)
    return Link(target, rows, offsets, weights)
