"""The per-event view on a batch."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from billfish.errors import MissingName
from billfish.store.extra_info import ExtraInfoView
from billfish.store.jagged import Jagged
from billfish.store.lazy import Lazy
from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.store.batch import Batch


class Event:
    """One event. `event["Jets"]` is the list of its jets."""

    __slots__ = ("batch", "index")

    def __init__(self, batch: "Batch", index: int) -> None:
        self.batch = batch
        self.index = index

    @property
    def experiment(self) -> int:
        return self.batch.experiment

    @property
    def run(self) -> int:
        return self.batch.run

    @property
    def event(self) -> int:
        """The event number."""
        return self.batch.event.item(self.index)

    @property
    def entry(self) -> int:
        """The event's position in its file."""
        return self.batch.entry.item(self.index)

    @property
    def weight(self) -> float:
        return self.batch.weight.item(self.index)

    @property
    def extra_info(self) -> ExtraInfoView:
        return self.batch.extra_info.at(self.index)

    @property
    def parameters(self) -> Mapping[str, list[Any]]:
        """The parameters that the input gives this event, each a list of values."""
        lists = self.batch.parameters
        return Lazy({name: partial(_parameter, lists, name, self.index) for name in lists})

    @property
    def names(self) -> list[str]:
        """The collections that this event has."""
        return [n for n in dict.fromkeys([*self.batch.names, *self.batch.pending]) if n in self]

    def __getitem__(self, name: str) -> list[Any]:
        batch = self.batch
        # Until a processor has written a name, it sees the input's collection of that name.
        if name in batch.pending and (self.index in batch.pending[name] or name not in batch):
            return list(batch.pending[name].get(self.index, ()))
        return batch[name].records(self.index)

    def __setitem__(self, name: str, objects: Iterable[Record]) -> None:
        """Write a collection: objects made with `new`, or a subset of those that the event has."""
        written = self.batch.pending.get(name)
        if written is None:
            raise MissingName(
                f"{name!r} is not a collection that this processor declares it writes. "
                f'Give the class a parameter such as `result: bf.Writes = "{name}"`.'
            )
        if self.index in written:
            raise ValueError(f"collection {name!r} is written twice in one event")
        written[self.index] = records = list(objects)
        for record in records:
            if not isinstance(record, Record):
                raise TypeError(
                    f"a collection holds objects such as bf.Particle.new(...), not {record!r}"
                )

    def __contains__(self, name: str) -> bool:
        """Whether this event has the collection, be it empty."""
        if self.index in self.batch.pending.get(name, ()):
            return True
        return name in self.batch and bool(self.batch[name].present[self.index])

    def linking_to(self, target: Record, collection: str, link: str) -> list[Any]:
        """The objects of `collection` whose `link` leads to `target`: a link followed backwards."""
        return self.batch[collection].backlink(link, target.collection).follow(target.row)

    def related(self, record: Record, relations: str) -> list[tuple[Any, float]]:
        """(object, weight) for all that `relations` ties to `record`, from either end.

        The strongest comes first.
        """
        pairs = [(r.target, r.weight) for r in self.linking_to(record, relations, "source")]
        pairs += [(r.source, r.weight) for r in self.linking_to(record, relations, "target")]
        return sorted((pair for pair in pairs if pair[0] is not None), key=lambda pair: -pair[1])

    def stop_job(self) -> None:
        """Make this event the last. It still goes through the later processors and the output."""
        self.batch.stop_job(self.index)

    def skip(self) -> None:
        """Drop this event: no later processor and no output sees it."""
        self.batch.active[self.index] = False

    def __repr__(self) -> str:
        return f"<Event {self.event} of run {self.run}>"


def _parameter(lists: Mapping[str, Jagged], name: str, index: int) -> list[Any]:
    return lists[name].row(index)
