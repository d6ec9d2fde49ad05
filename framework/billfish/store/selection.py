"""Some events of a batch, shown as a batch of their own, and the way back for the results."""

from collections.abc import Callable
from functools import partial

import numpy as np

from billfish.store.batch import Batch
from billfish.store.collection import Collection, ColumnData, Subset
from billfish.store.extra_info import ExtraInfo, SharedExtraInfo
from billfish.store.jagged import Jagged, frozen, offsets_from_counts, pick_lists
from billfish.store.lazy import Deferred
from billfish.store.link import Link

#: A collection's counterpart in the other batch, and the row that each of its rows has there.
Counterpart = tuple[Collection, np.ndarray]


class EventSelection:
    """`batch` holds only the `events` (rising positions) of `whole`, gathered on first use.

    ExtraInfo set on it lands in `whole` at once; new collections, weights and skips on `scatter`.
    """

    def __init__(self, whole: Batch, events: np.ndarray) -> None:
        self._whole = whole
        self._events = events
        self._narrowed: dict[Collection, Counterpart] = {}
        self._widened: dict[Collection, Counterpart] = {}
        self.batch = Batch(
            whole.event[events],
            {name: partial(self._narrow_input, name) for name in whole.inputs},
            experiment=whole.experiment,
            run=whole.run,
            entry=whole.entry[events],
            weight=whole.weight[events],
            file=whole.file,
            aliases=whole.aliases,
            extra_info=SharedExtraInfo([whole.extra_info], events),
        )
        self.batch.origin = whole.origin
        self.batch.parameters = Deferred(
            lambda: {name: partial(self._parameter, name) for name in whole.parameters}
        )
        for name in whole.written:
            self.batch.written[name] = partial(self._narrow_written, name)

    def scatter(self) -> None:
        """Move what a processor wrote into the whole batch, absent in the other events."""
        for name in self.batch.written:
            if name not in self._whole.written:
                wide = self._widen(self.batch.written[name])[0]
                wide.name = ""
                self._whole[name] = wide
        weight = self._whole.weight.copy()
        weight[self._events] = self.batch.weight
        self._whole.weight = frozen(weight)
        self._whole.skip(self._events[~self.batch.active])
        if self.batch.stops_job:
            self._whole.stop_job(self._events.item(self.batch.end - 1))

    def _parameter(self, name: str) -> Jagged:
        return self._whole.parameters[name].take(self._events)

    def _narrow_input(self, name: str) -> Collection:
        wide = self._whole.inputs[name]
        wide.name = wide.name or name
        return self._narrow(wide)[0]

    def _narrow_written(self, name: str) -> Collection:
        return self._narrow(self._whole.written[name])[0]

    def _narrow(self, wide: Collection) -> Counterpart:
        if wide not in self._narrowed:
            offsets, rows = pick_lists(wide.offsets, self._events)
            extra_info = SharedExtraInfo([wide.extra_info], rows)
            narrow = _rebuilt(
                wide, rows, offsets, wide.present[self._events], extra_info, self._narrow
            )
            new_rows = np.full(len(wide), -1)
            new_rows[rows] = np.arange(len(rows))
            self._narrowed[wide] = narrow, new_rows
            self._widened[narrow] = wide, rows
        return self._narrowed[wide]

    def _widen(self, narrow: Collection) -> Counterpart:
        if narrow not in self._widened:
            counts, present = np.zeros(len(self._whole), np.int64), np.zeros(len(self._whole), bool)
            counts[self._events], present[self._events] = narrow.counts, narrow.present
            rows, offsets = np.arange(len(narrow)), offsets_from_counts(counts)
            wide = _rebuilt(narrow, rows, offsets, present, narrow.extra_info, self._widen)
            self._widened[narrow] = wide, rows
        return self._widened[narrow]


def _rebuilt(
    old: Collection,
    rows: np.ndarray,
    offsets: np.ndarray,
    present: np.ndarray,
    extra_info: ExtraInfo,
    counterpart: Callable[[Collection], Counterpart],
) -> Collection:
    """The `rows` of `old` under new offsets, with links to their targets' counterparts."""

    def column(name: str) -> ColumnData:
        data = old[name]
        return data.take(rows) if isinstance(data, Jagged) else data[rows]

    def link(name: str) -> Link:
        taken = old.link(name).take(rows)
        return taken.redirected(*counterpart(taken.target))

    new: Collection
    if isinstance(old, Subset):
        owners, new_rows = zip(*map(counterpart, old.owners), strict=True)
        starts = offsets_from_counts([len(owner) for owner in old.owners])
        owner_index = old.owner_index[rows]
        owner_rows = np.concatenate(new_rows)[starts[owner_index] + old.rows[rows]]
        new = Subset(
            owners, offsets, owner_rows, owner_index, present=present, parameters=old.parameters
        )
    else:
        new = Collection(
            old.type,
            offsets,
            {name: partial(column, name) for name in old.stored_columns},
            {name: partial(link, name) for name in old.stored_links},
            present=present,
            parameters=old.parameters,
            extra_info=extra_info,
        )
    new.name = old.name
    return new
