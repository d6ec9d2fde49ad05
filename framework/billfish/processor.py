"""The base class of all processors."""

import copy
import functools
import hashlib
import inspect
import logging
import typing
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pydantic
from numpy.typing import ArrayLike
from pydantic.fields import FieldInfo

from billfish.declarations import Port, parameter, port_of
from billfish.errors import BillfishError
from billfish.loop.accumulators import ACCUMULATORS
from billfish.store.batch import Batch, InputFile
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.conditions.run import Run

_CLASS_SETTINGS = {"sets_on_event", "returns", "generates", "fills_output"}
#: Keys of a processor's entry in steering, and attributes that the loop relies on.
_RESERVED = {"type", "name", "log_level", "include", "job_seed"}
#: Conveniences that give way if a subclass wants their names for something else.
_YIELDING = {"log", "counts"}


class Parameters(pydantic.BaseModel):
    """Base of a group of parameters that steering gives as a nested mapping."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Processor:
    """A step of a job. Annotated class attributes are its parameters.

    Override `process` for per-event code or `process_batch` for array code.
    """

    #: Event-level ExtraInfo keys that it sets, each with its description.
    sets_on_event: ClassVar[Mapping[str, str]] = {}
    #: The keys of the mapping that it returns, each with its description: `Name.key` in `if:`.
    returns: ClassVar[Mapping[str, str]] = {}
    #: Whether it makes events from nothing, so that a job needs no input.
    generates: ClassVar[bool] = False
    #: Whether it adds tables or histograms to `self.output`, which makes tables the default format.
    fills_output: ClassVar[bool] = False

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        self.name = name or type(self).__name__
        self.job_seed = 0
        #: The steering's variable aliases.
        self.aliases: Mapping[str, str]
        #: The job's `Writer`, or None if it has no output.
        self.output: Any
        self.offer(aliases={}, output=None)
        #: Whether it has asked for random numbers, which repeat where event numbers do.
        self.draws_random_numbers = False
        self.__generator: tuple[tuple[int, ...], np.random.Generator] | None = None
        for attribute, accumulator in inspect.getmembers(type(self), _is_accumulator):
            setattr(self, attribute, copy.deepcopy(accumulator))
        vars(self).update(self.parameter_model()(**parameters))

    @functools.cached_property
    def log(self) -> logging.Logger:
        """A logger whose level steering can set."""
        return logger_of(self.name)

    @functools.cached_property
    def counts(self) -> Counter[str]:
        """Tallies that the job's summary prints, such as counts["tracks left out"] += 3."""
        return Counter()

    @classmethod
    @functools.cache
    def parameter_model(cls) -> type[Parameters]:
        """The parameters as a pydantic model, from which validation, help and docs all come."""
        fields: dict[str, Any] = {
            name: (annotation, _declaration(cls, name))
            for name, annotation in typing.get_type_hints(cls, include_extras=True).items()
            if not name.startswith("_")
            and ClassVar not in (annotation, typing.get_origin(annotation))
            and annotation not in ACCUMULATORS
            and name not in _CLASS_SETTINGS
        }
        for name, _ in inspect.getmembers(cls, lambda member: isinstance(member, FieldInfo)):
            if name not in fields:
                raise BillfishError(
                    f"{cls.__name__}.{name} needs a type, as in `{name}: float = ...`."
                )
        for name in fields:
            if name in _RESERVED or (hasattr(Processor, name) and name not in _YIELDING):
                raise BillfishError(
                    f"{cls.__name__} cannot have a parameter {name!r}: billfish uses that name."
                )
        try:
            model = pydantic.create_model(cls.__name__, __base__=Parameters, **fields)
            model.model_rebuild()
        except pydantic.PydanticSchemaGenerationError as error:
            raise BillfishError(
                f"{cls.__name__}: {error.message.partition('. ')[0]}. Annotated attributes are "
                "parameters; begin the name of any other with an underscore."
            ) from None
        return model

    def join_job(self, seed: int, output: Any) -> None:
        """Called by the loop before `begin`. It forgets any earlier job of this instance."""
        self.job_seed, self.__generator = seed, None
        tallies_of(self).clear()
        self.offer(output=output)

    def offer(self, **services: Any) -> None:
        """Set attributes for the loop, except those whose names this class has taken."""
        taken = {*self.parameter_model().model_fields, *dir(type(self))}
        vars(self).update({name: value for name, value in services.items() if name not in taken})

    def parameter_values(self) -> dict[str, Any]:
        """Every parameter of this instance, defaults included."""
        return {name: getattr(self, name) for name in self.parameter_model().model_fields}

    def ports(self) -> list[tuple[str, str, Port]]:
        """(parameter, collection or payload name, declaration) for all that this instance uses."""
        found = []
        for key, field in self.parameter_model().model_fields.items():
            if (port := port_of(field)) and (value := getattr(self, key)) is not None:
                names = [value] if isinstance(value, str) else value
                found += [(key, name, port) for name in names]
        return found

    def expressions(self) -> list[tuple[str, str, str | None]]:
        """(parameter, text, collection or None for the event) of each cut or variable it takes."""
        return []

    def __repr__(self) -> str:
        given = {"name": self.name, **self.parameter_values()}
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in given.items())})"

    def begin(self) -> None:
        """Called once, before the first event."""

    def begin_run(self, run: "Run") -> None:
        """Called before the first event of each run."""

    def process(self, event: Event) -> bool | float | Mapping[str, float] | None:
        """Work on one event. Later processors can depend on the return value with `if:`."""
        raise NotImplementedError

    def process_batch(self, batch: Batch) -> np.ndarray | Mapping[str, np.ndarray] | None:
        """Work on a batch of events, and return nothing or one value for each."""
        raise NotImplementedError

    def end_run(self, run: "Run") -> None:
        """Called after the last event of each run."""

    def end(self) -> None:
        """Called once, after the last event."""

    def seeds(self, experiment: int, run: int, events: ArrayLike) -> np.ndarray:
        """A uint64 seed for each event number, fixed by the job seed and this processor's name."""
        self.draws_random_numbers = True
        identity = f"{self.job_seed}/{self.name}/{experiment}/{run}".encode()
        key = np.uint64(int.from_bytes(hashlib.sha256(identity).digest()[:8]))
        # SplitMix64: a Weyl sequence through a bijective mixer.
        mixed = key + np.atleast_1d(events).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
            mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
        return mixed ^ (mixed >> np.uint64(31))

    def random(self, event: Event) -> np.random.Generator:
        """The event's generator, whatever the batch size or the events skipped."""
        # A second call must go on drawing, and not start the same numbers again.
        identity = event.batch.file.index, event.entry, event.experiment, event.run, event.event
        if self.__generator is None or self.__generator[0] != identity:
            self.__generator = identity, np.random.default_rng(self.seeds(*identity[2:]))
        return self.__generator[1]


def logger_of(name: str) -> logging.Logger:
    return logging.getLogger(f"billfish.processors.{name}")


def tallies_of(processor: Processor) -> Counter[str]:
    """Its `counts`, unless it uses that name for something else."""
    return processor.counts if isinstance(processor.counts, Counter) else Counter()


def _declaration(cls: type, name: str) -> Any:
    """A subclass that only gives a new default keeps the description, limits and type of object."""
    bases = [base for base in cls.__mro__ if base is not Processor]
    given = [vars(base)[name] for base in bases if name in vars(base)] or [...]
    declared = next((each for each in given if isinstance(each, FieldInfo)), None)
    if declared is None or declared is given[0]:
        return given[0]
    renewed = parameter(given[0], declared.description or "")
    renewed.metadata += declared.metadata
    return renewed


def _is_accumulator(member: object) -> bool:
    return isinstance(member, ACCUMULATORS)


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
