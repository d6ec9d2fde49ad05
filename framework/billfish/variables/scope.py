"""What the names in an expression mean for one collection, or for events."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from billfish.errors import suggestion
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.extra_info import ExtraInfo
from billfish.store.jagged import Jagged
from billfish.store.link import Link
from billfish.store.record import Field, LinkToMany, LinkToOne, Record
from billfish.variables.installed import Compute, installed_for
from billfish.variables.named import Variable, variables_of
from billfish.variables.nodes import Element, Follow, Name, Node


def gather(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The values at `rows`, and NaN where a row is -1."""
    return np.append(values.astype(np.float64, copy=False), np.nan)[rows]


@dataclass(frozen=True)
class Scope:
    """The rows that an expression gives a value for: `objects`, or the events if that is None."""

    batch: Batch
    objects: Collection | None
    return_values: Mapping[str, np.ndarray]
    #: The ExtraInfo keys that `needed` was asked for, each with the objects that should hold it.
    needs: set[tuple[str, Collection | None]] = field(default_factory=set)

    def __len__(self) -> int:
        return len(self.batch if self.objects is None else self.objects)

    def on(self, objects: Collection | None) -> "Scope":
        return replace(self, objects=objects)

    def spread(self, per_event: np.ndarray) -> np.ndarray:
        """Give each row the value of its event."""
        return per_event if self.objects is None else per_event[self.objects.event_index]

    def needed(self, key: str) -> np.ndarray:
        """ExtraInfo that an installed variable stands on, which the job is checked to provide."""
        self.needs.add((key, self.objects))
        return self._extra_info.masked(key)[0]

    def needed_of_event(self, key: str) -> np.ndarray:
        return self.spread(self.on(None).needed(key))

    def variable(self, node: Name) -> np.ndarray:
        if self.objects is not None:
            objects = self._typed(self.objects, node.name)
            if node.name in objects.type.fields:
                return self._bare_field(objects, node)
            if found := variables_of(objects.type).get(node.name):
                return _computed(found, node, objects, self.batch)
        if found := variables_of(None).get(node.name):
            return self.spread(_computed(found, node, self.batch))
        if node.name in self.return_values:
            return self.spread(np.asarray(self.return_values[node.name], np.float64))
        if self.objects is not None and (compute := installed_for(objects.type).get(node.name)):
            return self.on(objects)._installed(node.name, compute)
        if compute := installed_for(None).get(node.name):
            return self.spread(self.on(None)._installed(node.name, compute))
        raise self._unknown(node)

    def _installed(self, name: str, compute: Compute) -> np.ndarray:
        """Where a row has ExtraInfo of the variable's name, that is its value."""
        stored, present = self._extra_info.masked(name)
        if len(self) and present.all():
            return stored
        return np.where(present, stored, compute(self))

    @property
    def _extra_info(self) -> ExtraInfo:
        return (self.batch if self.objects is None else self.objects).extra_info

    def keyed_return_value(self, node: Follow) -> np.ndarray | None:
        """The value of `Processor.key`, or None if `node` is not of that form."""
        if not isinstance(node.link, Name) or self._field(node.link.name):
            return None
        processor = node.link.name
        keys = {n.partition(".")[2] for n in self.return_values if n.startswith(f"{processor}.")}
        if not keys and processor not in self.return_values:
            return None
        key = node.text.removeprefix(processor).partition(".")[2].strip("'\"")
        if key not in keys:
            raise node.value.place.error(f"{processor} returns no {key!r}. {suggestion(key, keys)}")
        return self.variable(Name(node.place, f"{processor}.{key}"))

    def element(self, node: Element) -> np.ndarray:
        if self.objects is None or not self._field(node.name):
            raise self._unknown(node)
        if isinstance(self._field(node.name), LinkToOne):
            return _positions(self.link_to_one(node))
        column = _numeric_column(self._typed(self.objects, node.name), node)
        if isinstance(column, Jagged):
            exists = np.diff(column.offsets) > node.index
            return gather(column.values, np.where(exists, column.offsets[:-1] + node.index, -1))
        if column.ndim == 1:
            raise node.place.error(f"{node.name!r} is a single number and has no elements")
        if node.index >= column.shape[1]:
            raise node.place.error(f"{node.name!r} has the elements 0 to {column.shape[1] - 1}")
        return _widened(column[:, node.index])

    def link(self, node: Node) -> Link:
        if not isinstance(node, Name | Element):
            raise node.place.error("expected the name of a link")
        if self.objects is None or not isinstance(self._field(node.name), LinkToOne):
            fields = {} if self.objects is None else self.objects.type.fields
            valid = [name for name, each in fields.items() if isinstance(each, LinkToOne)]
            processors = {name.partition(".")[0] for name in self.return_values}
            hint = suggestion(node.name, [*valid, *processors])
            raise node.place.error(f"{self._subject} has no link {node.name!r}. {hint}")
        link = self._typed(self.objects, node.name).link(node.name)
        return link.nth(node.index) if isinstance(node, Element) else link

    def link_to_one(self, node: Node) -> Link:
        link = self.link(node)
        if isinstance(node, Name) and isinstance(self._field(node.name), LinkToMany):
            raise node.place.error(
                f"{node.name!r} leads to many objects. "
                f"Write {node.name}[0], count({node.name}) or sumOf({node.name}, x)."
            )
        return link

    @property
    def _subject(self) -> str:
        if self.objects is None:
            return "an event"
        return "an object" if self.objects.type is Record else self.objects.type.__name__

    def _field(self, name: str) -> Field | None:
        if self.objects is None:
            return None
        return self._typed(self.objects, name).type.fields.get(name)

    def _typed(self, objects: Collection, name: str) -> Collection:
        """With no objects and no known type, any type that has `name` will do."""
        if objects.type is Record and not len(objects):
            for names_of in (_own_names, installed_for):
                for candidate in list(Record.types.values()):
                    if name in names_of(candidate):
                        return Collection.absent(candidate, objects.n_events)
        return objects

    def _bare_field(self, objects: Collection, node: Name) -> np.ndarray:
        if isinstance(objects.type.fields[node.name], LinkToOne):
            return _positions(self.link_to_one(node))
        column = _numeric_column(objects, node)
        if isinstance(column, Jagged) or column.ndim > 1:
            raise node.place.error(f"{node.name!r} holds several numbers. Write {node.name}[0].")
        return _widened(column)

    def _unknown(self, node: Name | Element) -> Exception:
        name = node.name
        valid = {*variables_of(None), *installed_for(None), *self.return_values}
        if self.objects is not None:
            known = self.objects.type is not Record
            for each in [self.objects.type] if known else Record.types.values():
                valid |= {*_own_names(each), *installed_for(each)}
        function = "eventExtraInfo" if self.objects is None else "extraInfo"
        hint = f"{suggestion(name, valid - {name})} For ExtraInfo write {function}({name})."
        return node.place.error(f"{self._subject} has no variable {name!r}. {hint}")


def _own_names(of: type[Record]) -> set[str]:
    return {*of.fields, *variables_of(of)}


def _numeric_column(objects: Collection, node: Name | Element) -> Any:
    column = objects[node.name]
    if (column.values if isinstance(column, Jagged) else column).dtype.kind not in "biuf":
        raise node.place.error(f"{node.name!r} does not hold numbers")
    return column


def _widened(column: np.ndarray) -> np.ndarray:
    return column.astype(np.float64, copy=False) if column.dtype.kind == "f" else column


def _positions(link: Link) -> np.ndarray:
    return np.append(link.target.index_in_event, -1)[link.rows]


def _computed(variable: Variable, node: Name, *arguments: Any) -> np.ndarray:
    size = len(arguments[0])
    if not size:
        return np.empty(0, variable.dtype)
    values = np.asarray(variable.compute(*arguments), variable.dtype)
    if values.shape != (size,):
        raise node.place.error(f"{node.name!r} gave the shape {values.shape}, not ({size},)")
    return values
