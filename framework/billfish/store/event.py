"""The per-event view on a batch."""

from typing import TYPE_CHECKING, Any

from billfish.store.extra_info import ExtraInfoView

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

    def __getitem__(self, name: str) -> list[Any]:
        return self.batch[name].records(self.index)

    def __contains__(self, name: str) -> bool:
        """Whether this event has the collection, be it empty."""
        return name in self.batch and bool(self.batch[name].present[self.index])

    def skip(self) -> None:
        """Drop this event: no later processor and no output sees it."""
        self.batch.active[self.index] = False

    def __repr__(self) -> str:
        return f"<Event {self.event} of run {self.run}>"
