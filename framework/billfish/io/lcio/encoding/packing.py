"""Fields to words, by the same layouts that the reader walks."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from billfish.io.lcio import walk
from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.encoding import words
from billfish.io.lcio.layouts import Step
from billfish.store.jagged import Jagged

#: For each name of a layout: an array, a `Jagged` for a list, or the offsets of a loop.
#: A field that is left out is written as zero or empty.
Values = dict[str, Any]


class Packer:
    def __init__(self, values: Values, version: int, flags: int = 0) -> None:
        self._values = values
        self._version = version
        self._flags = flags
        self._anchor_bit = np.empty(0, bool)

    def parts(self, steps: Sequence[Step], size: int) -> list[Jagged]:
        """Words to lay side by side, for `size` turns of these steps."""
        parts: list[Jagged] = []
        for is_plain, run in groupby(filter(self._is_stored, steps), _is_plain):
            if is_plain:
                tables = [self._table(step, size) for step in run]
                parts.append(words.of_table(np.hstack(tables)))
            else:
                parts += [part for step in run for part in self._varying(step, size)]
        return parts

    def _is_stored(self, step: Step) -> bool:
        return step.first_version <= self._version < step.end_version and all(
            self._flags >> bit & 1 == is_set for bit, is_set in step.flag_bits.items()
        )

    def _table(self, step: Step, size: int) -> np.ndarray:
        columns = []
        for name, code in step.formats.items():
            given = self._values.get(name, np.zeros(1, np.int64))
            shape = size, int(code[:-1] or 1)
            given = np.broadcast_to(given[:, None] if np.ndim(given) == 1 else given, shape)
            columns.append(words.numbers(given, code[-1]))
        if step.kind == walk.ANCHOR:
            self._anchor_bit = columns[0][:, 0] < 0
        return np.hstack(columns)

    def _varying(self, step: Step, size: int) -> list[Jagged]:
        name, none = next(iter(step.formats)), np.zeros(size + 1, np.int64)
        if step.kind == walk.FIXED:
            return [words.only(words.of_table(self._table(step, size)), self._anchor_bit)]
        if step.kind == walk.TEXT:
            return [words.of_texts(self._values.get(name, [""] * size))]
        if step.kind == walk.LOOP:
            offsets = self._values.get(name, none)
            items = words.beside(self.parts(step.body, offsets[-1]))
        else:
            lists = [self._values.get(each, Jagged(none, none[:0])) for each in step.formats]
            columns = map(words.numbers, (each.values for each in lists), step.formats.values())
            offsets, items = lists[0].offsets, words.of_table(np.hstack(list(columns)))
        counts = [] if step.kind == walk.SIZED else [words.of_integers(np.diff(offsets))]
        return [*counts, words.joined(items, offsets)]


def stored_values(fields: Fields, steps: Iterable[Step]) -> Values:
    """What a file holds for these steps, ready to be packed again."""
    values: Values = {}
    for step in steps:
        if step.kind == walk.LOOP:
            values |= dict.fromkeys(step.formats, fields.offsets(*step.formats))
            values |= stored_values(fields, step.body)
        else:
            read = {walk.TEXT: fields.texts, walk.LIST: fields.lists}.get(step.kind, fields.values)
            values |= {name: read(name) for name in step.formats}
    return values


def _is_plain(step: Step) -> bool:
    """Whether every turn gives the same number of words."""
    return step.kind <= walk.ANCHOR and not step.needs_anchor_bit
