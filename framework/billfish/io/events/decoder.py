"""From the streams of some events back to collections, each read on first use."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.events.schema import type_from
from billfish.io.events.streams import Stream, Window
from billfish.io.links import as_subset, to_one
from billfish.io.stopwatch import decodes
from billfish.store.collection import Collection, ColumnData
from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import Jagged, list_indices
from billfish.store.link import Link
from billfish.store.record import LinkToMany, Record


class Manifest:
    """What an event file says of its streams and collections."""

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.streams = {name: Stream(**each) for name, each in stored["streams"].items()}
        self.targets: dict[str, list[int]] = stored["targets"]
        numbered = dict(enumerate(stored["collections"], 1))
        self.names: dict[int, str] = {number: each["name"] for number, each in numbered.items()}
        self.types = {number: type_from(each["type"]) for number, each in numbered.items()}
        self.visible = {each["name"]: n for n, each in numbered.items() if each["visible"]}
        #: For "3" and "column", say, the names that follow them in streams such as 3/column/px.
        self.members: dict[tuple[str, str], list[str]] = defaultdict(list)
        for name in [*self.streams, *(link for link in self.targets if link not in self.streams)]:
            if len(parts := name.split("/", 2)) == 3:
                self.members[parts[0], parts[1]].append(parts[2])
        self.parameters = [
            name.removeprefix("parameter/")
            for name in self.streams
            if name.startswith("parameter/")
        ]


class Decoder:
    def __init__(
        self,
        manifest: Manifest,
        window: Window,
        parameters: Mapping[str, Mapping[str, list[Any]]],
        damaged: Callable[[str], BillfishError],
    ) -> None:
        self._manifest = manifest
        self._window = window
        self._parameters = parameters
        self._damaged = damaged
        self._owners: dict[int, Collection] = {}

    def collection(self, number: int) -> Collection:
        name = f"{number}/members"
        if name not in self._manifest.streams:
            return self._owner(number)
        events = np.arange(self._window.n_events)
        subset = as_subset(
            self._link(name, events, True, self._manifest.types[number]),
            self._owner(number) if f"{number}/counts" in self._manifest.streams else None,
            self._window[f"{number}/present"],
            self._parameters.get(str(number), {}),
        )
        subset.name = self._manifest.names[number]
        return subset

    @decodes
    def column(self, name: str) -> ColumnData:
        return self.lists(name) if f"items/{name}" in self._manifest.streams else self._window[name]

    def lists(self, name: str) -> Jagged:
        return Jagged(self._window.offsets(name), self._window[f"items/{name}"])

    def extra_info(self, owner: str, size: int) -> OwnExtraInfo:
        @decodes
        def load() -> dict[str, Masked]:
            return {
                key: (self._window[f"{owner}/info/{key}"], self._window[f"{owner}/has/{key}"])
                for key in self._manifest.members[owner, "info"]
            }

        return OwnExtraInfo(size, load)

    @decodes
    def _owner(self, number: int) -> Collection:
        if number not in self._owners:
            key, members = str(number), self._manifest.members
            offsets = self._window.offsets(f"{key}/counts")
            self._owners[number] = Collection(
                self._manifest.types[number],
                offsets,
                {n: partial(self.column, f"{key}/column/{n}") for n in members[key, "column"]},
                {n: partial(self._field_link, number, n) for n in members[key, "link"]},
                present=self._window[f"{key}/present"],
                parameters=self._parameters.get(key),
                extra_info=self.extra_info(key, offsets.item(-1)),
            )
            self._owners[number].name = self._manifest.names[number]
        return self._owners[number]

    def _field_link(self, number: int, name: str) -> Link:
        owner = self._owners[number]
        field: Any = owner.type.fields[name]
        kind = Record.types.get(field.target, Record)
        many = isinstance(field, LinkToMany)
        return self._link(f"{number}/link/{name}", owner.event_index, many, kind)

    @decodes
    def _link(self, name: str, events: np.ndarray, many: bool, kind: type[Record]) -> Link:
        """The link whose source rows belong to these `events`."""
        offsets = self._window.offsets(name) if many else None
        if offsets is not None:
            events = events[list_indices(offsets)]
        numbers, positions = self._window[f"owner/{name}"], self._window[f"position/{name}"]
        parts = []
        for number in self._manifest.targets[name]:
            target, which = self._owner(number), np.flatnonzero(numbers == number)
            where, position = events[which], positions[which]
            if ((position < 0) | (position >= target.counts[where])).any():
                raise self._damaged(f"the link {name} leads out of its event")
            parts.append((target, target.offsets[where] + position, which))
        nothing = Collection.absent(kind, self._window.n_events), numbers[:0], numbers[:0]
        found = to_one([*parts, nothing], len(numbers))
        weighted = f"weight/{name}" in self._manifest.streams
        weights = self._window[f"weight/{name}"] if weighted else None
        return Link(found.target, found.rows, offsets, weights)
