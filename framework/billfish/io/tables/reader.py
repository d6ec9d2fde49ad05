"""The reader of tables, which a column map turns into events."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.io.base import Reader
from billfish.io.batches import plan_batches
from billfish.io.input_path import InputPath
from billfish.io.options import ReadOptions
from billfish.io.tables.column_map import CollectionMap, ColumnMap, resolved, shipped_maps
from billfish.io.tables.formulas import Formula, MissingBranch
from billfish.io.tables.grouping import events_of_rows
from billfish.io.tables.objects import Objects, Rows, lazy_extra_info, whole_numbers
from billfish.io.tables.plan import PlannedCollection, formula, keyed_formulas
from billfish.io.tables.table import MAX_PIECE_BYTES, NoEvents, Table, TableFile
from billfish.store.batch import Batch, InputFile
from billfish.store.jagged import list_indices
from billfish.store.record import is_kind_of


class TablesReader(Reader):
    def __init__(self, file: TableFile, index: int, options: ReadOptions) -> None:
        self._file, self._neighbours = file, dict[str, TableFile]()
        name, self._map = ("", resolved(options.columns)) if options.columns else _recognised(file)
        self.format = f"tables, by the column map {name}" if name else "tables, by a column map"
        self._plans = self._planned()
        self._tables = list(dict.fromkeys(plan.table for plan in self._plans.values()))
        if self._map.tree or not self._tables:
            self._tables = list(dict.fromkeys([_table_in(file, self._map.tree), *self._tables]))
        self._per_event = {table: self._event_formulas(table) for table in self._tables}
        self._weight = self._in_any_table("weight")
        self._extra_info = self._event_keys()
        used = {table: self._branches_of(table) for table in self._tables}
        if options.salvage:
            self._salvage(used)
        self._index_events()
        size = sum(table.bytes_of(used[table]) for table in self._tables) // max(len(self), 1)
        self.size = np.broadcast_to(2 * size, len(self))
        field = options.magnetic_field
        self.file = InputFile(
            index, str(file.path), self._map.magnetic_field if field is None else field
        )
        self.collections = {name: plan.type for name, plan in self._plans.items()}
        self.aliases, self.provenance = {}, {}
        for name in self._plans:
            if self._map.collections[name].never_empty and len(self):
                self._require_objects(name)

    def load_kernels(self) -> None:
        """This format needs none."""

    def read(self, entries: range) -> Batch:
        rows = {table: self._rows(table, entries) for table in self._tables}
        objects: dict[str, Objects] = {}
        for name, plan in self._plans.items():
            objects[name] = Objects(
                plan, rows[plan.table], objects, lambda: self.file.magnetic_field
            )
        keys = {k: partial(_of_events, each, rows, True) for k, each in self._extra_info.items()}
        return self._batch(
            entries,
            {name: partial(getattr, each, "collection") for name, each in objects.items()},
            weight=_of_events(self._weight, rows, False) if self._weight else None,
            extra_info=lazy_extra_info(len(entries), keys),
        )

    def close(self) -> None:
        for table in self._tables:
            table.release()

    def _require_objects(self, name: str) -> None:
        pieces = plan_batches(self, range(len(self)), 10_000, MAX_PIECE_BYTES)
        if not any(len(self.read(entries)[name]) for entries in pieces):
            cut = self._map.collections[name].cut
            rows = f"no row that passes {cut!r}" if cut else "no rows"
            raise BillfishError(
                f"{self._plans[name].table} has {rows} for {name}, which the column map requires."
            )

    def _planned(self) -> dict[str, PlannedCollection]:
        plans = {}
        for name, given in self._map.collections.items():
            try:
                plans[name] = PlannedCollection(name, given, self._table_of(given))
            except MissingBranch:
                if not given.optional:
                    raise
        for plan in plans.values():
            for key, (to, _) in list(plan.links.items()):
                if to not in self._map.collections:
                    hint = suggestion(to, self._map.collections)
                    raise plan.error(f"links.{key}", f"it has no collection {to!r}. {hint}")
                if to not in plans:
                    del plan.links[key]
                    continue
                wanted = getattr(plan.type.fields[key], "target", None)
                if wanted and not is_kind_of(plans[to].type, wanted):
                    raise plan.error(f"links.{key}", f"{to} must have the type {wanted}.")
        return plans

    def _table_of(self, given: CollectionMap) -> Table:
        from billfish.io.formats import open_tables

        file = self._file
        if given.file:
            folder, name = re.split(r"(?=[^/\\]*$)", str(file.path), maxsplit=1)
            for old, new in given.file.items():
                if old not in name:
                    raise BillfishError(
                        f"{file.path}: the column map finds a neighbouring file by replacing "
                        f"{old!r} in this name, which does not hold that."
                    )
                name = name.replace(old, new)
            if name not in self._neighbours:
                self._neighbours[name] = open_tables(InputPath(folder + name))
            file = self._neighbours[name]
        return _table_in(file, given.tree or self._map.tree)

    def _event_formulas(self, table: Table) -> dict[str, Formula | None]:
        """The numbers that identify an event."""
        texts = {key: getattr(self._map, key) for key in ("experiment", "run", "event")}
        texts |= {f"group_by[{n}]": text for n, text in enumerate(self._map.group_by)}
        return {key: formula(text, key, table, 0) for key, text in texts.items()}

    def _in_any_table(self, key: str) -> dict[Table, Formula]:
        found = {table: formula(getattr(self._map, key), key, table, 0) for table in self._tables}
        return {table: each for table, each in found.items() if each}

    def _event_keys(self) -> dict[str, dict[Table, Formula]]:
        keys: dict[str, dict[Table, Formula]] = {}
        for table in self._tables:
            for key, each in keyed_formulas(self._map.extra_info, "extra_info", table, 0).items():
                keys.setdefault(key, {})[table] = each
        return keys

    def _branches_of(self, table: Table) -> set[str]:
        formulas = [
            *self._per_event[table].values(),
            *(each.get(table) for each in (self._weight, *self._extra_info.values())),
            *(f for plan in self._plans.values() if plan.table is table for f in plan.formulas),
        ]
        return {term.branch for each in formulas if each for term in each.terms}

    def _salvage(self, used: Mapping[Table, set[str]]) -> None:
        for table in self._tables:
            n_rows = table.n_rows
            table.keep_intact_rows(sorted(used[table]))
            if table.n_rows < n_rows and self._groups_rows:
                raise BillfishError(
                    f"{table} is damaged, and cannot be salvaged: any event may have lost rows."
                )

    @property
    def _groups_rows(self) -> bool:
        if len(self._tables) > 1:
            return True
        flat = self._plans and not any(plan.counter for plan in self._plans.values())
        return bool(flat and self._per_event[self._tables[0]]["event"])

    def _index_events(self) -> None:
        numbers = [self._numbers(table) for table in self._tables]
        self._grouped = {}
        if self._groups_rows:
            found, rows = events_of_rows(numbers)
            self._grouped = dict(zip(self._tables, rows, strict=True))
        else:
            found = numbers[0]
        self.experiment, self.run, self.event = found[:3]

    def _numbers(self, table: Table) -> np.ndarray:
        formulas = self._per_event[table]
        if formulas["event"] is None and len(self._tables) > 1:
            raise BillfishError(f"{table} needs event: in the column map, to be joined to others.")
        rows = Rows(table, range(table.n_rows), np.empty(0))
        found = np.zeros((len(formulas), table.n_rows), np.int64)
        if formulas["event"] is None:
            found[2] = np.arange(table.n_rows)
        for position, each in enumerate(formulas.values()):
            if each:
                values = rows.evaluate(each)
                if (missing := values != values).any():
                    raise each.error(f"has no value in row {missing.argmax()}, counted from 0.")
                found[position] = whole_numbers(each, values)
        table.release()
        return found

    def _rows(self, table: Table, entries: range) -> Rows:
        if table not in self._grouped:
            return Rows(table, entries, np.arange(len(entries) + 1))
        return Rows(table, *self._grouped[table].rows(entries))


def _of_events(
    formulas: Mapping[Table, Formula], rows: Mapping[Table, Rows], must_agree: bool
) -> np.ndarray:
    """The value in each event's first row."""
    found: Any = None
    for table, each in reversed(list(formulas.items())):
        values, offsets = rows[table].evaluate(each), rows[table].offsets
        filled = np.diff(offsets) > 0
        found = np.full(len(filled), np.nan) if found is None else found
        found[filled] = values[offsets[:-1][filled]]
        first = found[list_indices(offsets)]
        if must_agree and (differs := (first != values) & (first == first)).any():
            raise each.error(
                f"differs between rows with the same event numbers, such as row "
                f"{rows[table].rows[differs.argmax()]}. If those are different events, tell them "
                "apart with group_by; if not, the value belongs to a collection."
            )
    return found


def _table_in(file: TableFile, name: str | None) -> Table:
    names = file.table_names
    # A Parquet or CSV file has one table, without a name.
    if names == [""] or (name is None and len(names) == 1):
        return file.table(names[0])
    if name is None:
        raise BillfishError(f"{file.path}: the column map needs tree:. {suggestion('', names)}")
    if name not in names:
        hint = suggestion(name, names)
        raise MissingBranch(f"{file.path}: no tree {name!r}, which the column map names. {hint}")
    return file.table(name)


def _recognised(file: TableFile) -> tuple[str, ColumnMap]:
    for name in shipped_maps():
        found = resolved(shipped_maps()[name])
        if found.recognised_by and (found.tree in file.table_names or file.table_names == [""]):
            branches = _table_in(file, found.tree).branches
            if all(each in branches for each in found.recognised_by):
                return name, found
    raise NoEvents(file)
