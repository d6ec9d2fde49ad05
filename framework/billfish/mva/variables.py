"""Features as variable expressions, evaluated by the same code in training and in use."""

import functools
import re
from collections.abc import Container, Iterable

import numpy as np

from billfish.mva.columns import Column
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, offsets_from_counts
from billfish.variables.expression import Expression
from billfish.variables.named import variables_of

_EACH = re.compile(r"\s*each\(\s*(\w+)\s*(?:,(.*))?\)\s*", re.DOTALL)


def is_list(text: str) -> bool:
    """`each(link, variable)`, `each(Collection, variable)` for events, or `each(list_column)`."""
    return bool(_EACH.fullmatch(text))


def parsed(text: str) -> Expression:
    """The expression, or for a list that of its items. Raises on bad syntax."""
    each = _EACH.fullmatch(text)
    return parsed(each[2] or each[1]) if each else _expression(text, ())


def values_of(text: str, batch: Batch, objects: Collection | None) -> Column:
    """A value or list for each object, or each event. A bare ExtraInfo key stands for its value."""
    if each := _EACH.fullmatch(text):
        return _lists(each[1], each[2], batch, objects)
    keys = _bare_keys(text, batch, objects)
    return _expression(text, keys).evaluate(batch, objects).astype(np.float64)


def passing(text: str | None, batch: Batch, objects: Collection | None) -> np.ndarray:
    if text is None:
        return np.ones(len(batch if objects is None else objects), bool)
    return _expression(text, _bare_keys(text, batch, objects)).passes(batch, objects)


def is_bare_key(text: str, batch: Batch, objects: Collection | None) -> bool:
    """Whether `text` is nothing but an ExtraInfo key, whose values need no evaluating."""
    return text in dict(_bare_keys(text, batch, objects))


def _lists(name: str, item: str | None, batch: Batch, objects: Collection | None) -> Jagged:
    if objects is not None and item is None and isinstance(column := objects[name], Jagged):
        return Jagged(column.offsets, column.values.astype(np.float64))
    if objects is None:
        target, offsets = batch[name], batch[name].offsets
        rows = np.arange(len(target))
    else:
        link = objects.link(name)
        target, rows = link.target, link.rows[link.rows >= 0]
        offsets = offsets_from_counts(link.counts)
    if not len(rows):
        return Jagged(offsets, np.empty(0))
    inner = values_of(item or name, batch, target).take(rows)
    if isinstance(inner, Jagged):
        return Jagged(inner.offsets[offsets], inner.values)
    return Jagged(offsets, inner)


def _bare_keys(text: str, batch: Batch, objects: Collection | None) -> tuple[tuple[str, str], ...]:
    function = "eventExtraInfo" if objects is None else "extraInfo"
    keys = set(re.findall(r"\w+", text)).intersection(
        (batch if objects is None else objects).extra_info
    )
    taken: list[Container[str]] = [variables_of(None)]
    if objects is not None:
        taken += [objects.type.fields, variables_of(objects.type)]
    keys = {key for key in keys if not any(key in names for names in taken)}
    return tuple((key, f"{function}({key})") for key in sorted(keys))


@functools.lru_cache(maxsize=4096)
def _expression(text: str, aliases: Iterable[tuple[str, str]]) -> Expression:
    return Expression(text, dict(aliases))
