"""The collections that a map makes of some events' rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from billfish.io.links import grouped
from billfish.io.tables.conversions import own_columns
from billfish.io.tables.formulas import Formula, Term
from billfish.io.tables.plan import PlannedCollection, PlannedColumn
from billfish.io.tables.table import Table
from billfish.io.tables.values import as_lists, depth, taken
from billfish.store.collection import Collection
from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import Jagged, keep_items, list_indices
from billfish.store.lazy import Lazy
from billfish.store.link import Link
from billfish.store.record import LinkToMany


@dataclass
class Rows:
    """Some events' rows of one table: those of event i are rows[offsets[i]:offsets[i + 1]]."""

    table: Table
    rows: range | np.ndarray
    offsets: np.ndarray

    def read(self, term: Term) -> Any:
        return term.of(self.table.read(term.branch, self.rows))

    def evaluate(self, formula: Formula) -> np.ndarray:
        return formula.evaluate(len(self.rows), self.read)


def lazy_extra_info(size: int, makers: Mapping[str, Callable[[], np.ndarray]]) -> OwnExtraInfo:
    """Each key is read when it is first used, and is missing where it is NaN."""

    def masked(make: Callable[[], np.ndarray]) -> Masked:
        values = make().astype(np.float64)
        return values, ~np.isnan(values)

    arrays: Any = Lazy({key: partial(masked, make) for key, make in makers.items()})
    return OwnExtraInfo(size, lambda: arrays)


class Objects:
    def __init__(
        self,
        plan: PlannedCollection,
        rows: Rows,
        others: Mapping[str, "Objects"],
        field: Callable[[], float],
    ) -> None:
        self._plan, self._rows, self._others, self._field = plan, rows, others, field

    @cached_property
    def collection(self) -> Collection:
        plan = self._plan
        offsets = self._uncut_offsets
        if plan.cut:
            offsets = keep_items(offsets, self._passes)
        given: Any = {name: partial(self._column, name, c) for name, c in plan.columns.items()}
        keys = {key: partial(self._values, each) for key, each in plan.extra_info.items()}
        return Collection(
            plan.type,
            offsets,
            own_columns(plan.type, given, self._field),
            {name: partial(self._link, name) for name in plan.links},
            extra_info=lazy_extra_info(offsets.item(-1), keys),
        )

    @cached_property
    def _row_offsets(self) -> np.ndarray:
        if self._plan.counter is None:
            return np.arange(len(self._rows.rows) + 1)
        return as_lists(self._rows.read(self._plan.counter)).offsets

    @cached_property
    def _uncut_offsets(self) -> np.ndarray:
        return self._row_offsets[self._rows.offsets]

    @cached_property
    def _passes(self) -> np.ndarray:
        if self._plan.cut is None:
            return np.ones(self._row_offsets[-1], bool)
        found = self._uncut(self._plan.cut)
        return (found != 0) & (found == found)

    def _term(self, formula: Formula, term: Term, inner: int = 0) -> Any:
        """A value for each object, or with `inner` a list. A row's own goes to all its objects."""
        values, counter = self._rows.read(term), self._plan.counter
        if counter is None:
            return values
        if depth(values) == inner:
            return taken(values, list_indices(self._row_offsets))
        lists = as_lists(values)
        if len(unlike := np.flatnonzero(lists.offsets != self._row_offsets)):
            raise formula.error(
                f"uses {term.branch!r}, which in entry {self._rows.rows[unlike[0] - 1]} is not as "
                f"long as {counter.branch!r}. Those belong in different collections."
            )
        return lists.values

    def _uncut(self, formula: Formula) -> np.ndarray:
        return formula.evaluate(self._row_offsets.item(-1), partial(self._term, formula))

    def _kept(self, values: Any) -> Any:
        return taken(values, np.flatnonzero(self._passes)) if self._plan.cut else values

    def _values(self, formula: Formula) -> np.ndarray:
        return self._kept(self._uncut(formula))

    def _lists(self, formula: Formula) -> Jagged:
        return as_lists(self._kept(self._term(formula, formula.terms[0], 1)))

    def _column(self, name: str, column: PlannedColumn) -> Any:
        first, dtype = column.formulas[0], getattr(self._plan.type.fields.get(name), "dtype", float)

        def typed(values: np.ndarray) -> np.ndarray:
            if np.dtype(dtype).kind in "iu":
                return whole_numbers(first, values)
            return values.astype(dtype, copy=False)

        if not column.is_whole:
            values = typed(np.column_stack([self._values(each) for each in column.formulas]))
            return as_lists(values) if column.shape is None else values.reshape(-1, *column.shape)
        lists = self._lists(first)
        if column.shape is None:
            return Jagged(lists.offsets, typed(lists.values))
        if (np.diff(lists.offsets) != column.shape[0]).any():
            raise first.error(f"needs {column.shape[0]} numbers for each object.")
        return typed(lists.values).reshape(len(lists), *column.shape)

    def _link(self, name: str) -> Link:
        to, index = self._plan.links[name]
        other, many = self._others[to], isinstance(self._plan.type.fields[name], LinkToMany)
        events = list_indices(self._uncut_offsets)
        if index is None:
            lists = as_lists(
                self._kept(np.arange(len(events)) - self._uncut_offsets[events])[:, None]
            )
        elif max(index.depths.values(), default=0) < 2:
            lists = as_lists(self._values(index)[:, None])
        elif many and index.is_bare:
            lists = self._lists(index)
        else:
            raise index.error("takes one position for each object.")
        positions = lists.values if index is None else whole_numbers(index, lists.values, -1)
        events = self._kept(events)[list_indices(lists.offsets)]
        if (beyond := positions >= np.diff(other._uncut_offsets)[events]).any():
            row = self._rows.rows[self._rows.offsets[events[beyond.argmax()]]]
            raise self._plan.error(f"links.{name}", f"entry {row} points past the end of {to}.")
        rows = np.where(positions < 0, -1, positions + other._uncut_offsets[events])
        after_cut = np.where(other._passes, np.cumsum(other._passes) - 1, -1)
        link = Link(other.collection, np.append(after_cut, -1)[rows])
        return grouped(link, lists.offsets) if many else link


def whole_numbers(formula: Formula, values: np.ndarray, missing: int = 0) -> np.ndarray:
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), missing, values)
        if (odd := (values != np.rint(values)) | (np.abs(values) >= 2.0**63)).any():
            raise formula.error(f"takes whole numbers, but gives {values[odd][0]}.")
    return values.astype(np.int64)
