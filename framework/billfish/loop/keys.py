"""The check of ExtraInfo keys.

A user's processor need not declare its keys, and a missing key is NaN in a cut. So an unknown key
is refused if a later processor declares it, if it looks like a slip, or if nothing can have set
it. Keys are also watched while the job runs, and reported if they never appear where they are read.
"""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from billfish.declarations import port_of
from billfish.errors import suggestion
from billfish.loop.blame import is_own_module
from billfish.loop.inputs import FileSource, Source
from billfish.loop.spelling import near_miss
from billfish.processor import Processor
from billfish.steering.job import Job
from billfish.steering.nodes import Place, Text
from billfish.steering.registry import processor_class, registered
from billfish.store.batch import Batch
from billfish.variables.expression import Holder


@dataclass(frozen=True)
class KeyUse:
    key: str
    #: The event, or a collection by its name.
    holder: Holder | str
    where: str

    def is_in(self, batch: Batch) -> bool:
        if isinstance(self.holder, Holder):
            return self.key in batch.extra_info
        return self.holder in batch and self.key in batch[self.holder].extra_info

    def never_seen(self) -> str:
        holder = "no event" if isinstance(self.holder, Holder) else f"nothing in {self.holder}"
        return f"{self.where}: {holder} ever had the ExtraInfo {self.key!r}."


class KeyCheck:
    """Subsets share their owners' ExtraInfo, so the keys of all objects count as one set."""

    def __init__(self, job: Job, sources: Sequence[Source]) -> None:
        self.watched: list[KeyUse] = []
        self._files = [each for each in sources if isinstance(each, FileSource) and each.n_planned]
        self._knows_input = bool(self._files) or any(s.processor.generates for s in job.steps)
        self._earlier: list[Processor] = []
        #: The first of these is the one being checked.
        self._later = [step.processor for step in job.steps]

    def passed(self) -> None:
        """Move on to the next processor."""
        self._earlier.append(self._later.pop(0))

    def use(
        self, key: str, holder: Holder | str, place: Place, label: str, remedy: str = ""
    ) -> None:
        if holder is not Holder.LINKED:
            self.watched.append(KeyUse(key, holder, f"{place}: {label}"))
        on_event, files = holder is Holder.EVENT, iter(self._files)
        # A processor's own keys count, for one that is to run only where its work is not done yet.
        known = set(_declared([*self._earlier, *self._later[:1]], on_event))
        if key in known or any(_spells_out(each, key) for each in self._earlier):
            return
        known |= first.keys(on_event) if (first := next(files, None)) else set()
        # One input that has it is enough: data and simulation may share a job.
        while cause := self._fault(key, on_event, known, remedy):
            if (file := next(files, None)) is None:
                hint = "" if self._knows_input else " If the input has it, check with -i FILE."
                raise place.error(f"{label}: the ExtraInfo {key!r} {cause}{hint}")
            known |= file.keys(on_event)

    def _fault(self, key: str, on_event: bool, known: set[str], remedy: str) -> str | None:
        if key in known:
            return None
        if later := _declared(self._later[1:], on_event).get(key):
            return f"is set by {later}, which runs later."
        if meant := near_miss(key, known):
            return f"is set by nothing. Did you mean {meant!r}?"
        if self._knows_input and all(map(_is_built_in, self._earlier)):
            holder = "events" if on_event else "objects"
            hint = remedy or _setters(key, on_event) or suggestion(key, known)
            return f"is set on {holder} by no input and no earlier processor. {hint}"
        return None


def _declared(processors: list[Processor], on_event: bool) -> dict[str, str]:
    """Each key with the name of a processor that sets it."""
    if on_event:
        return {key: each.name for each in processors for key in each.sets_on_event}
    return {key: each.name for each in processors for *_, port in each.ports() for key in port.sets}


def _setters(key: str, on_event: bool) -> str | None:
    """Advice that names the registered processors which declare this key."""
    names = []
    for name in registered():
        # One that cannot be loaded is no advice.
        with suppress(Exception):
            cls = processor_class(Text(name, Place("the registry")))
            ports = filter(None, map(port_of, cls.parameter_model().model_fields.values()))
            keys = cls.sets_on_event if on_event else [k for port in ports for k in port.sets]
            names += [name] if key in keys else []
    return f"Add {' or '.join(names)} before it." if names else None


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
