"""A processor's state as plain data, from which a new instance can go on."""

from typing import Any

from billfish.loop import state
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
            elif by_events or value is self._initial.get(name):
                raise NotPlain(f"{processor.name} changes {state.described(name)}")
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

    def _current(self) -> dict[str, bytes]:
        return state.digests(self._processor, state.accumulators(self._processor).values())
