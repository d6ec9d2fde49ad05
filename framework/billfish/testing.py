"""Runs a processor on hand-built events, for its tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.loop.dataflow import DataFlow
from billfish.loop.event_loop import EventLoop
from billfish.loop.inputs import GeneratedSource
from billfish.loop.job_conditions import open_conditions
from billfish.processor import Processor
from billfish.steering.job import load_job
from billfish.store.assembly import assemble, presence
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.lazy import Lazy
from billfish.store.record import Record

#: Lists of new objects by collection name, and perhaps the event's own "extra_info".
HandBuilt = Mapping[str, Any]


@dataclass
class Result:
    """What became of the events. Each list has an item for every event, skipped or not."""

    batch: Batch
    _return_values: Mapping[str, np.ndarray]

    @property
    def events(self) -> list[Event]:
        return [Event(self.batch, index) for index in range(len(self.batch))]

    @property
    def skipped(self) -> list[bool]:
        return (~self.batch.active).tolist()

    def returned(self, name: str | None = None) -> list[float]:
        """The last processor's return values as `if:` sees them, or those of `Name` or `Name.key`.

        True is 1, False is 0 and None is NaN.
        """
        last = [key for key in self._return_values if "." not in key][-1]
        return self._return_values[name or last].tolist()


def make_batch(
    events: Sequence[HandBuilt],
    *,
    experiment: int = 0,
    run: int = 0,
    magnetic_field: float | None = None,
) -> Batch:
    """A batch of events numbered from 0, such as [{"Jets": [bf.Particle.new(px=1.0)]}]."""
    size = len(events)
    names = dict.fromkeys(name for event in events for name in event if name != "extra_info")
    written = {n: {i: event[n] for i, event in enumerate(events) if n in event} for n in names}
    empty = {
        name: Collection(Record, np.zeros(size + 1), present=presence(lists, size))
        for name, lists in written.items()
    }
    batch = Batch(
        np.arange(size),
        empty | assemble(written, size),
        experiment=experiment,
        run=run,
        file=InputFile(name="the hand-built events", field_source=magnetic_field),
    )
    for index, event in enumerate(events):
        batch.extra_info.at(index).update(event.get("extra_info", {}))
    return batch


def run(
    processors: Processor | type[Processor] | Iterable[Any],
    events: Sequence[HandBuilt],
    **steering: Any,
) -> Result:
    """Check and run one processor, or a list as in steering, through all its hooks.

    Further arguments are steering keys, such as `run`, `magnetic_field`, `seed` or `globaltags`.
    """
    listed = list(processors) if isinstance(processors, Iterable) else [processors]
    job = load_job({"processors": listed, **steering})
    settings = job.settings
    batch = make_batch(
        events,
        experiment=settings.experiment,
        run=settings.run,
        magnetic_field=settings.magnetic_field,
    )
    for step in job.steps:
        for _, name, port in step.processor.ports():
            # Only the declaration can tell the type of a collection that is always empty.
            if port.type and name in batch.inputs and not len(empty := batch.inputs[name]):
                batch.inputs[name] = Collection(port.type, empty.offsets, present=empty.present)
    source = GeneratedSource(settings, len(events))
    source.file = batch.file
    source.collections = {name: each.type for name, each in batch.inputs.items()}
    DataFlow(job, source)
    loop = EventLoop(job, open_conditions(job, []), output=None)
    return_values: Lazy[np.ndarray] = Lazy()
    loop.begin()
    loop.process_batch(batch, return_values)
    loop.end()
    return Result(batch, return_values)
