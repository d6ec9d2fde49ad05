"""One processor in the loop: shows it its events, and puts what it wrote into the batch."""

import contextlib
import fcntl
import os
import stat
import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from billfish.declarations import Port
from billfish.errors import BillfishError
from billfish.loop.blame import mark_events
from billfish.processor import Processor, tallies_of
from billfish.store.assembly import assemble, presence
from billfish.store.batch import Batch
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.extra_info import ExtraInfo
from billfish.store.lazy import Lazy
from billfish.store.record import Record, is_kind_of
from billfish.store.selection import EventSelection

_NO_ROWS = np.empty(0, np.int64)


class Step:
    def __init__(self, processor: Processor) -> None:
        self.processor = processor
        self.seconds = 0.0
        self.events = 0
        self.skipped = 0
        #: Whether its `begin` has left a file open for writing, which no second process may share.
        self.holds_files_open = False
        self._per_event = type(processor).process is not Processor.process
        self._ports = [
            (name, port) for _, name, port in processor.ports() if port.role != "payload"
        ]
        self._writes = {name: port for name, port in self._ports if port.role == "writes"}
        #: What the processor is working on, for the note on an error.
        self._event: Event | None = None

    def begin(self) -> None:
        before = _files_being_written()
        self.call("begin")
        self.holds_files_open = bool(_files_being_written() - before)

    def merge(self, other: Processor) -> None:
        with self._blamed("in merge"):
            self.processor.merge(other)  # type: ignore[attr-defined]

    def call(self, hook: str, *arguments: Any) -> None:
        """Call `begin`, `begin_run`, `end_run` or `end`."""
        run = f" of run {arguments[0].number}" if arguments else ""
        with self._blamed(f"in {hook}{run}"):
            getattr(self.processor, hook)(*arguments)

    def run(self, batch: Batch, chosen: np.ndarray, return_values: Lazy[np.ndarray]) -> None:
        """Process the events marked in `chosen`. Its outputs exist afterwards, even if none is."""
        start = time.perf_counter()
        positions = np.flatnonzero(chosen)
        numbers = f"{batch.event[0]} to {batch.event[-1]}" if len(batch) else "none"
        with self._blamed(f"run {batch.run}, events {numbers} of {batch.file.name}", batch):
            held = [(i, key, i[key].copy()) for i, key in self._declared_keys(batch, exist=True)]
            if self._per_event:
                returned = self._each_event(batch, positions)
            else:
                returned = self._whole_batch(batch, positions)
            self._complete(batch)
        self._count_replaced(held)
        name = self.processor.name
        for key in (None, *self.processor.returns):
            # Converted only if an `if:` asks, so any other processor may return what it likes.
            convert = partial(self._return_value, returned, key, positions, len(batch))
            return_values[f"{name}.{key}" if key else name] = convert
        self.events += int(np.searchsorted(positions, batch.end))
        self.seconds += time.perf_counter() - start

    def _each_event(self, batch: Batch, positions: np.ndarray) -> list[Any]:
        process, returned = self.processor.process, []
        batch.pending = {name: {} for name in self._writes}
        try:
            for index in positions.tolist():
                if index >= batch.end:
                    break
                returned.append(process(Event(batch, index)))
        except BaseException:
            self._event = Event(batch, positions.item(len(returned)))
            raise
        finally:
            written, batch.pending = batch.pending, {}
        made = assemble(written, len(batch))
        for name, events in written.items():
            present = presence(events, len(batch))
            batch[name] = made[name] if name in made else self._empty(batch, name, present)
        return returned

    def _whole_batch(self, batch: Batch, positions: np.ndarray) -> Any:
        if not len(positions):
            return np.empty(0)
        selection = None if len(positions) == len(batch) else EventSelection(batch, positions)
        shown = batch if selection is None else selection.batch
        before = set(batch.written)
        returned = self.processor.process_batch(shown)
        for name in set(shown.written) - before:
            shown[name].verify()
            if name not in self._writes and (name in shown.inputs or name in shown.aliases):
                raise BillfishError(f"to shadow the input's {name!r}, declare it with bf.Writes.")
        if selection is not None:
            selection.scatter()
        return returned

    def _complete(self, batch: Batch) -> None:
        """Make every declared collection and key exist, so that outputs have one shape."""
        for name, port in self._writes.items():
            if name not in batch.written:
                batch[name] = self._empty(batch, name, np.zeros(len(batch), bool))
            written = batch[name]
            if port.type and len(written) and not is_kind_of(written.type, port.type.__name__):
                raise BillfishError(
                    f"{name!r} is declared to hold {port.type.__name__} objects, "
                    f"but got {written.type.__name__}."
                )
        if any(port.optional and name not in batch for name, port in self._ports):
            # Such as labels without truth: a column of NaN would suggest that they were tried.
            return
        for extra_info, key in self._declared_keys(batch, exist=False):
            extra_info.set(key, np.nan, _NO_ROWS)

    def _count_replaced(self, held: list[tuple[ExtraInfo, str, np.ndarray]]) -> None:
        """A second finder or tagger on the same objects must not go unnoticed."""
        for extra_info, key, before in held:
            if changed := int(np.sum(~np.isnan(before) & (before != extra_info[key]))):
                tallies_of(self.processor)[f"earlier values of {key} replaced"] += changed

    def _declared_keys(self, batch: Batch, exist: bool) -> Iterator[tuple[ExtraInfo, str]]:
        """Those that exist already, or those that do not."""
        declared = [(batch[n].extra_info, p.sets) for n, p in self._ports if p.sets and n in batch]
        for extra_info, keys in [*declared, (batch.extra_info, self.processor.sets_on_event)]:
            existing = set(extra_info) if keys else ()
            yield from ((extra_info, key) for key in keys if (key in existing) == exist)

    def _empty(self, batch: Batch, name: str, present: np.ndarray) -> Collection:
        port: Port = self._writes[name]
        offsets = np.zeros(len(batch) + 1, np.int64)
        source = getattr(self.processor, port.subset_of) if port.subset_of else None
        if source is not None and source in batch:
            return batch[source].subset(_NO_ROWS, offsets, present)
        return Collection(port.type or Record, offsets, present=present)

    def _return_value(
        self, returned: Any, key: str | None, positions: np.ndarray, size: int
    ) -> np.ndarray:
        """A number for each event of the batch: NaN where it did not run or returned None."""
        values = np.full(size, np.nan)
        if not len(positions):
            return values
        try:
            if self._per_event:
                given = [np.nan if (v := _named(each, key)) is None else v for each in returned]
                positions = positions[: len(given)]
            else:
                given = _named(returned, key)
            numbers = np.asarray(given)
        except ValueError:
            numbers = np.empty(0, object)
        if numbers.dtype.kind not in "biuf" or numbers.shape != positions.shape:
            raise BillfishError(
                f"an if: uses {self.processor.name}{f'.{key}' if key else ''}, "
                "which must return one boolean or number for each event."
            )
        values[positions] = numbers
        return values

    @contextlib.contextmanager
    def _blamed(self, where: str, batch: Batch | None = None) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            if event := self._event:
                where = (
                    f"run {event.run}, event {event.event} "
                    f"(entry {event.entry} of {event.batch.file.name})"
                )
            raised = error
            if not isinstance(raised, Exception):
                # Or sys.exit(0) would end a job that wrote nothing as a success.
                raised = RuntimeError(
                    "a processor called sys.exit; event.stop_job() ends a job cleanly"
                ).with_traceback(error.__traceback__)
            raised.add_note(f"Raised by processor {self.processor.name}, {where}.")
            if batch is not None and len(batch):
                first, last = (event.entry,) * 2 if event else batch.entry[[0, -1]].tolist()
                mark_events(raised, batch.file.index, range(first, last + 1))
            if raised is error:
                raise
            raise raised from None


def _files_being_written() -> set[int]:
    found = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        # That of the listing itself is closed by now.
        with contextlib.suppress(OSError):
            writes = fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
            if (
                writes
                and stat.S_ISREG((status := os.fstat(descriptor)).st_mode)
                and status.st_nlink
            ):
                found.add(descriptor)
    return found


def _named(returned: Any, key: str | None) -> Any:
    if key is None or returned is None:
        return returned
    if not isinstance(returned, Mapping):
        raise ValueError(key)
    return returned.get(key)
