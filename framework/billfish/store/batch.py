"""A batch: consecutive events of one file and one run, with all their collections."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.errors import BillfishError, MissingName, suggestion
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.extra_info import ExtraInfo, OwnExtraInfo
from billfish.store.jagged import Jagged, frozen
from billfish.store.lazy import Lazy
from billfish.store.record import Record


@dataclass
class InputFile:
    """What holds for every event of one input. A generator fills it in for the events it makes."""

    #: Position among the job's inputs: the `file` column of tables.
    index: int = 0
    name: str = "generated events"
    #: Bz in tesla, or a function that finds it when a processor first asks.
    field_source: float | Callable[[], float] | None = None
    #: For normalisation, where known: cross_section (fb), process, energy, polarisation.
    sample: dict[str, Any] = field(default_factory=dict)
    #: An event file that was made from several inputs has a stretch of events for each.
    stretch: int = 0

    @property
    def magnetic_field(self) -> float:
        """Bz in tesla."""
        if callable(self.field_source):
            self.field_source = self.field_source()
        if self.field_source is None:
            raise BillfishError(
                f"{self.name}: the magnetic field is unknown. "
                "Give it in tesla with the steering key magnetic_field."
            )
        return self.field_source


class Batch:
    """Events that move through the processors together.

    `collections` are the input's, each given as a function if it is to be decoded on first use.
    `aliases` maps standard names such as "Particles" to the names that this input uses.
    `parameters` are the input's event parameters: a list of values for each event.
    """

    def __init__(
        self,
        event: ArrayLike,
        collections: Mapping[str, Collection | Callable[[], Collection]] | None = None,
        *,
        experiment: int = 0,
        run: int = 0,
        entry: ArrayLike | None = None,
        weight: ArrayLike | None = None,
        file: InputFile | None = None,
        aliases: Mapping[str, str] | None = None,
        parameters: Mapping[str, Jagged | Callable[[], Jagged]] | None = None,
        extra_info: ExtraInfo | None = None,
    ) -> None:
        self.experiment = experiment
        self.run = run
        self.event = frozen(event, np.int64)
        size = len(self.event)
        self.entry = frozen(np.arange(size) if entry is None else entry, np.int64)
        self.weight = frozen(np.ones(size) if weight is None else weight, np.float64)
        self.file = file or InputFile()
        self.aliases = dict(aliases or {})
        self.parameters: Lazy[Jagged] = Lazy(parameters)
        self.extra_info = OwnExtraInfo(size) if extra_info is None else extra_info
        #: False for the events that a processor has skipped.
        self.active = np.ones(size, bool)
        self.inputs: Lazy[Collection] = Lazy(collections)
        #: What processors added. A name here shadows the same name in `inputs`.
        self.written: Lazy[Collection] = Lazy()
        #: The position after the job's last event: the batch's size, unless a processor stopped it.
        self.end = size
        self.stops_job = False
        #: What the reader decoded this from, for a writer of the same format to carry through.
        self.origin: Any = None
        #: What the running per-event processor has written so far: name, event position, objects.
        self.pending: dict[str, dict[int, list[Record]]] = {}
        self._found: dict[str, Collection] = {}

    def __len__(self) -> int:
        return len(self.event)

    @property
    def names(self) -> list[str]:
        """The names of the collections, without aliases."""
        return list(dict.fromkeys([*self.inputs, *self.written]))

    def __contains__(self, name: str) -> bool:
        return name in self.written or self.aliases.get(name, name) in self.inputs

    def __getitem__(self, name: str) -> Collection:
        collection = self._found.get(name)
        if collection is None:
            collection = self._found[name] = self._find(name)
        return collection

    def _find(self, name: str) -> Collection:
        if name in self.written:
            return self.written[name]
        if name not in self:
            known = [*self.names, *self.aliases]
            raise MissingName(
                f"{self.file.name}: no collection {name!r}. {suggestion(name, known)}"
            )
        name = self.aliases.get(name, name)
        collection = self.inputs[name]
        collection.name = collection.name or name
        return collection

    def __setitem__(self, name: str, collection: Collection) -> None:
        if name in self.written:
            raise BillfishError(f"collection {name!r} is written twice; give one another name")
        if not isinstance(collection, Collection):
            raise TypeError(f"{name!r} must be a Collection, not a {type(collection).__name__}")
        if collection.n_events != len(self):
            raise ValueError(f"{name!r} spans {collection.n_events} events, the batch {len(self)}")
        if collection.name:
            # A second name for the same objects is a subset of them.
            collection = collection.select(np.ones(len(collection), bool))
        collection.name = name
        self.written[name] = self._found[name] = collection

    def skip(self, events: np.ndarray) -> None:
        """Drop events, given as a boolean mask or as positions in this batch."""
        if len(events):
            self.active[events] = False

    def reweight(self, factors: ArrayLike) -> None:
        """Multiply each event's weight."""
        self.weight = frozen(self.weight * factors, np.float64)

    def stop_job(self, position: int) -> None:
        """Make the event at this position the job's last. The job then ends as usual."""
        self.end = min(self.end, range(len(self))[position] + 1)
        self.active[self.end :] = False
        self.stops_job = True

    def events(self) -> Iterator[Event]:
        """The view of each active event."""
        return (Event(self, i) for i in np.flatnonzero(self.active).tolist() if i < self.end)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} events of run {self.run}: {', '.join(self.names)}>"
