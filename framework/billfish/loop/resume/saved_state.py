"""A processor's state as plain data, from which a new instance can go on."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from billfish.loop import state
from billfish.loop.accumulators import Accumulator
from billfish.loop.resume.plain_data import NotPlain, is_plain
from billfish.processor import Processor, tallies_of


class SavedState:
    """Made after `begin`. What `begin_run` sets up need not be saved, since it is called again."""

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        self._initial = state.attributes(processor)
        self._digests = self._current()
        #: Each attribute that has changed since, and whether events have changed it.
        self._changed: dict[str, bool] = {}

    def note_changes(self, by_events: bool) -> None:
        before, self._digests = self._digests, self._current()
        for name in state.changed(before, self._digests):
            self._changed[name] = by_events or self._changed.get(name, False)

    def snapshot(self) -> dict[str, Any]:
        """Raises NotPlain, with the attribute's name, for state that cannot be saved."""
        self.note_changes(by_events=True)
        processor, values = self._processor, {}
        for name, by_events in self._changed.items():
            value = vars(processor).get(name, self)
            if is_plain(value):
                values[name] = value
            elif by_events or name == state.SHARED or value is self._initial.get(name):
                raise NotPlain(
                    f"{processor.name} changes {state.described(name)}, which is not plain data"
                )
        self._refuse_sharing(values)
        accumulators = state.accumulators(processor).items()
        return {
            "attributes": values,
            "accumulators": {place: each.snapshot() for place, each in accumulators},
            "counts": tallies_of(processor),
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        processor = self._processor
        for name, value in snapshot["attributes"].items():
            # In place where it can be, since other attributes may refer to it.
            old = vars(processor).get(name)
            alike = type(old) is type(value)
            if alike and isinstance(old, dict):
                old.clear()
                old.update(value)
            elif alike and isinstance(old, list):
                old[:] = value
            else:
                vars(processor)[name] = value
            self._changed[name] = False
        accumulators = state.accumulators(processor)
        for place, content in snapshot["accumulators"].items():
            accumulators[place].restore(content)
        tallies_of(processor).clear()
        tallies_of(processor).update(snapshot["counts"])
        self._digests = self._current()

    def _refuse_sharing(self, values: dict[str, Any]) -> None:
        """An object with two names, as after `self.now = self.of_run[n]`, comes back as two."""
        others = {name: each for name, each in vars(self._processor).items() if name not in values}
        held = {name: list(_mutables(value)) for name, value in values.items()}
        uses = Counter(map(id, itertools.chain(state.accumulators_in(others), *held.values())))
        for name, objects in held.items():
            for each in objects:
                if uses[id(each)] > 1 or (type(each) is np.ndarray and id(each.base) in uses):
                    raise NotPlain(f"{self._processor.name} holds self.{name} under two names")

    def _current(self) -> dict[str, bytes]:
        processor = self._processor
        # Spares built-ins the search for accumulators, which would come twice for each file.
        tracked = () if state.is_stateless(processor) else state.accumulators(processor).values()
        return state.digests(processor, tracked)


def _mutables(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | set | np.ndarray | Accumulator):
        yield value
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _mutables(item)
