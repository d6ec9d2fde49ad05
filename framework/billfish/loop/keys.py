"""The check of ExtraInfo keys.

A processor need not declare its keys, so an unknown one is refused only if a later processor
declares it or if it looks like a slip. Any other is watched, and reported if it never appears.
"""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass

from billfish.loop.inputs import FileSource, Source
from billfish.loop.spelling import near_miss
from billfish.processor import Processor
from billfish.steering.job import Job
from billfish.steering.nodes import Place
from billfish.store.batch import Batch


@dataclass(frozen=True)
class KeyUse:
    key: str
    #: None for the event's own ExtraInfo.
    collection: str | None
    where: str

    def is_in(self, batch: Batch) -> bool:
        if self.collection is None:
            return self.key in batch.extra_info
        return self.collection in batch and self.key in batch[self.collection].extra_info


class KeyCheck:
    """Subsets share their owners' ExtraInfo, so the keys of all objects count as one set."""

    def __init__(self, job: Job, source: Source | None) -> None:
        #: The uses that no declaration accounts for.
        self.unexplained: list[KeyUse] = []
        self._source = source
        self._earlier: list[Processor] = []
        self._later = [step.processor for step in job.steps]

    def passed(self, processor: Processor) -> None:
        self._later.remove(processor)
        self._earlier.append(processor)

    def need(self, keys: Iterable[str], collection: str | None, place: Place, label: str) -> None:
        for key in sorted(keys):
            earlier = _declared(self._earlier, collection is None)
            if key in earlier:
                continue
            later = _declared(self._later[1:], collection is None).get(key)
            meant = near_miss(key, earlier)
            if (later or meant) and not self._may_be_undeclared(key):
                raise place.error(
                    f"{label}: the ExtraInfo {key!r} is set by {later}, which runs later."
                    if later
                    else f"{label}: nothing sets the ExtraInfo {key!r}. Did you mean {meant!r}?"
                )
            self.unexplained.append(KeyUse(key, collection, f"{place}: {label}"))

    def _may_be_undeclared(self, key: str) -> bool:
        """Whether an earlier processor's code spells out the key, or the input has it."""
        for processor in self._earlier:
            for _, method in inspect.getmembers(type(processor), inspect.isfunction):
                if key in method.__code__.co_consts:
                    return True
        if not (isinstance(self._source, FileSource) and self._source.n_planned):
            return False
        with self._source.peek() as batch:
            return any(KeyUse(key, name, "").is_in(batch) for name in (None, *batch.names))


def _declared(processors: list[Processor], on_event: bool) -> dict[str, str]:
    """Each key with the name of a processor that sets it."""
    if on_event:
        return {key: each.name for each in processors for key in each.sets_on_event}
    return {key: each.name for each in processors for *_, port in each.ports() for key in port.sets}
