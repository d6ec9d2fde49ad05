"""The base class of all processors."""

import functools
import hashlib
import logging
import typing
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from billfish.declarations import Port
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.conditions.run import Run


class Parameters(pydantic.BaseModel):
    """Base of a group of parameters that steering gives as a nested mapping."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Processor:
    """A step of a job. Annotated class attributes are its parameters.

    Override `process` for per-event code or `process_batch` for array code.
    """

    #: Event-level ExtraInfo keys that it sets, each with its description.
    sets_on_event: ClassVar[Mapping[str, str]] = {}
    #: Whether it makes events from nothing, so that a job needs no input.
    generates: ClassVar[bool] = False

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        self.name = name or type(self).__name__
        self.log = logging.getLogger(f"billfish.processors.{self.name}")
        #: Tallies that the job's summary prints, such as counts["tracks left out"] += 3.
        self.counts: Counter[str] = Counter()
        #: Set by the loop before `begin`.
        self.job_seed = 0
        vars(self).update(self.parameter_model()(**parameters))

    @classmethod
    @functools.cache
    def parameter_model(cls) -> type[Parameters]:
        """The parameters as a pydantic model, from which validation, help and docs all come."""
        fields: dict[str, Any] = {
            name: (annotation, getattr(cls, name, ...))
            for name, annotation in typing.get_type_hints(cls, include_extras=True).items()
            if not name.startswith("_") and typing.get_origin(annotation) is not ClassVar
        }
        return pydantic.create_model(cls.__name__, __base__=Parameters, **fields)

    def ports(self) -> list[tuple[str, str, Port]]:
        """(parameter, collection or payload name, declaration) for all that this instance uses."""
        found = []
        for parameter, field in self.parameter_model().model_fields.items():
            # `Reads | None` keeps its mark inside the union.
            inner = [getattr(part, "__metadata__", ()) for part in typing.get_args(field.annotation)]
            marks = [m for group in (*inner, field.metadata) for m in group if isinstance(m, Port)]
            if marks and (name := getattr(self, parameter)) is not None:
                found.append((parameter, name, max(marks, key=lambda m: m != Port(m.role))))
        return found

    def begin(self) -> None:
        """Called once, before the first event."""

    def begin_run(self, run: "Run") -> None:
        """Called before the first event of each run."""

    def process(self, event: Event) -> bool | float | None:
        """Work on one event. Later processors can depend on the return value with `if:`."""
        raise NotImplementedError

    def process_batch(self, batch: Batch) -> np.ndarray | None:
        """Work on a batch of events, and return nothing or one value for each."""
        raise NotImplementedError

    def end_run(self, run: "Run") -> None:
        """Called after the last event of each run."""

    def end(self) -> None:
        """Called once, after the last event."""

    def seeds(self, experiment: int, run: int, events: ArrayLike) -> np.ndarray:
        """A uint64 seed for each event number, fixed by the job seed and this processor's name."""
        identity = f"{self.job_seed}/{self.name}/{experiment}/{run}".encode()
        key = np.uint64(int.from_bytes(hashlib.sha256(identity).digest()[:8]))
        # SplitMix64: a Weyl sequence through a bijective mixer.
        mixed = key + np.atleast_1d(events).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return mixed ^ (mixed >> np.uint64(31))

    def random(self, event: Event) -> np.random.Generator:
        """Random numbers for one event, whatever the batch size or the events skipped."""
        return np.random.default_rng(self.seeds(event.experiment, event.run, event.event))


class KernelProcessor(Processor):
    """A batch processor whose numba kernels are compiled or loaded before the first event."""

    def begin(self) -> None:
        """Rehearse on a batch of no events, which calls every kernel with its real signature."""
        inputs = {
            name: Collection.absent(port.type or Record, 0)
            for _, name, port in self.ports()
            if port.role == "reads"
        }
        self.process_batch(Batch([], inputs, file=InputFile(field_source=1.0)))
