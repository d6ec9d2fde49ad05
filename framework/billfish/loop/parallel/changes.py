"""Carries what a batch did to a processor from a worker's instance to the main process's."""

import copy
import hashlib
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import cloudpickle

from billfish.loop import state
from billfish.loop.parallel.tallies import Additions, NotedTallies, add_to
from billfish.loop.resume.plain_data import as_record
from billfish.processor import Processor, tallies_of


class Unshareable(Exception):
    """State that would give a partial answer if the job were split among workers."""


@dataclass
class Changes:
    additions: dict[state.Place, list[Any]]
    counts: Additions
    #: For a processor with `merge`: the attributes that the batch changed, pickled.
    attributes: bytes | None
    #: Digests of its plain attributes, as the run's hooks left them.
    after_hooks: dict[str, bytes]
    draws_random_numbers: bool


class WorkersCopy:
    """Watches a worker's instance, and puts it back after each batch."""

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        self._tallies = NotedTallies()

    def hooks_have_run(self) -> None:
        """What hooks have added is dropped: the main process calls them too."""
        if isinstance(self._processor.counts, Counter):
            vars(self._processor)["counts"] = self._tallies
        self._tallies.take_additions()
        self._watch()
        self._after_hooks = _plain_digests(self._processor, state.attributes(self._processor))
        self._pickled: dict[str, bytes] = {}
        if state.merges(self._processor):
            for name, value in state.attributes(self._processor).items():
                # One that cannot be pickled, such as a model, matters only if it changes.
                with suppress(Exception):
                    self._pickled[name] = cloudpickle.dumps(value)

    def take_changes(self) -> Changes:
        processor = self._processor
        for place, each in self._accumulators.items():
            if each.was_read:
                raise Unshareable(f"{processor.name} reads self.{place[0]} while it is filled")
        additions = {p: a for p, each in self._accumulators.items() if (a := each.take_additions())}
        counts = self._tallies.take_additions()
        if counts is None or type(processor.counts) is Counter:
            raise Unshareable(f"{processor.name} reads or sets self.counts while it is filled")
        now = state.digests(processor, self._accumulators.values())
        changed = state.changed(self._digests, now)
        attributes = self._take_attributes(changed) if changed else None
        random = processor.draws_random_numbers
        return Changes(additions, counts, attributes, self._after_hooks, random)

    def _take_attributes(self, names: list[str]) -> bytes:
        processor, own = self._processor, vars(self._processor)
        for name in names:
            restorable = name in self._pickled or name not in self._digests
            if not (state.merges(processor) and restorable and name in own):
                raise Unshareable(f"{processor.name} changes {state.described(name)}")
        try:
            taken = cloudpickle.dumps({name: own.pop(name) for name in names})
        except Exception as error:
            raise Unshareable(
                f"{processor.name} keeps state that cannot be sent ({error})"
            ) from None
        own.update({n: cloudpickle.loads(self._pickled[n]) for n in names if n in self._pickled})
        self._watch()
        return bytes(taken)

    def _watch(self) -> None:
        self._accumulators = state.accumulators(self._processor)
        for each in self._accumulators.values():
            each.take_additions()
        self._digests = state.digests(self._processor, self._accumulators.values())


class MainCopy:
    """The instance whose `end` runs. Made after its `begin`."""

    def __init__(self, processor: Processor) -> None:
        self._processor = processor
        self._set_by_hooks: set[str] = set()
        self._expected: dict[str, bytes] = {}
        #: What `begin` set up, which the `other` of each merge starts from.
        self._fresh = {k: v for k, v in vars(processor).items() if v is not tallies_of(processor)}
        for name, value in state.attributes(processor).items() if state.merges(processor) else ():
            # What cannot be copied, such as a model, cannot have changed in a worker either.
            with suppress(Exception):
                self._fresh[name] = copy.deepcopy(value)
                # Accumulators are merged for it, and its own `merge` must not add them again.
                for each in state.accumulators_in({name: self._fresh[name]}):
                    each.clear()

    def before_hooks(self) -> None:
        self._before = self._digests()

    def after_hooks(self) -> None:
        self._set_by_hooks.update(state.changed(self._before, self._digests()))
        self._expected = _plain_digests(self._processor, self._set_by_hooks)

    def check(self, changes: Changes) -> None:
        """A worker sees only some of the runs, so its hooks may have set up something else."""
        differing = [
            n for n, digest in self._expected.items() if changes.after_hooks.get(n) != digest
        ]
        lost = [p[0] for p in changes.additions if state.accumulator_at(self._processor, p) is None]
        for name in [*differing, *lost]:
            raise Unshareable(f"{self._processor.name} carries self.{name} from run to run")

    def apply(self, changes: Changes) -> None:
        processor = self._processor
        for place, additions in changes.additions.items():
            accumulator = state.accumulator_at(processor, place)
            assert accumulator is not None
            accumulator.apply(additions)
        add_to(tallies_of(processor), changes.counts)
        processor.draws_random_numbers |= changes.draws_random_numbers

    def other(self, changes: Changes) -> Processor | None:
        """The instance to merge, which holds what the batch has changed."""
        if changes.attributes is None:
            return None
        other = object.__new__(type(self._processor))
        vars(other).update(self._fresh | cloudpickle.loads(changes.attributes))
        return other

    def _digests(self) -> dict[str, bytes]:
        return state.digests(self._processor, state.accumulators(self._processor).values())


def _plain_digests(processor: Processor, names: Iterable[str]) -> dict[str, bytes]:
    """Unlike `state.digests`, these are the same in every process."""
    holders = {place[0] for place in state.accumulators(processor)}
    return {
        name: hashlib.sha1(record).digest()
        for name in (set(names) & vars(processor).keys()) - holders
        if (record := as_record(vars(processor)[name]))
    }
