"""The check of ExtraInfo keys.

A processor need not declare its keys, and a missing key is NaN in a cut. So an unknown key is
refused only if a later processor declares it, if it looks like a slip, or if it is `needed` and
nothing could have set it. Any other is watched, and reported if it never appears.
"""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from billfish.loop.blame import is_own_module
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
        self._file = source if isinstance(source, FileSource) and source.n_planned else None
        self._earlier: list[Processor] = []
        #: The first of these is the one being checked.
        self._later = [step.processor for step in job.steps]

    def passed(self) -> None:
        """Move on to the next processor."""
        self._earlier.append(self._later.pop(0))

    def use(
        self, keys: Iterable[str], of: str | None, place: Place, label: str, needed: bool = False
    ) -> None:
        """Check keys that are read on the collection `of`, or on the event if that is None."""
        declared = _declared(self._earlier, of is None)
        for key in sorted(set(keys) - set(declared)):
            self.unexplained.append(KeyUse(key, of, f"{place}: {label}"))
            if any(_spells_out(each, key) for each in self._earlier) or key in self._input_keys:
                continue
            hint = "" if self._file else " If the input has it, check with -i FILE."
            if later := _declared(self._later[1:], of is None).get(key):
                cause = f"is set by {later}, which runs later.{hint}"
            elif meant := near_miss(key, {*declared, *self._input_keys}):
                cause = f"is set by nothing. Did you mean {meant!r}?{hint}"
            elif needed and self._file and all(map(_is_built_in, self._earlier)):
                cause = f"is neither in {self._file.file.name} nor set by an earlier processor."
            else:
                continue
            raise place.error(f"{label}: the ExtraInfo {key!r} {cause}")

    @cached_property
    def _input_keys(self) -> set[str]:
        if self._file is None:
            return set()
        with self._file.peek() as batch:
            holders = [batch.extra_info, *(batch[name].extra_info for name in batch.names)]
            return {key for holder in holders for key in holder}


def _declared(processors: list[Processor], on_event: bool) -> dict[str, str]:
    """Each key with the name of a processor that sets it."""
    if on_event:
        return {key: each.name for each in processors for key in each.sets_on_event}
    return {key: each.name for each in processors for *_, port in each.ports() for key in port.sets}


def _is_built_in(processor: Processor) -> bool:
    return is_own_module(type(processor).__module__)


def _spells_out(processor: Processor, key: str) -> bool:
    """Whether a user's processor has the key in its code or parameters, and so may well set it."""
    if _is_built_in(processor):
        return False
    methods = inspect.getmembers(type(processor), inspect.isfunction)
    texts = [constant for _, method in methods for constant in method.__code__.co_consts]
    texts += processor.parameter_values().values()
    return any(isinstance(text, str) and text == key for text in texts)
