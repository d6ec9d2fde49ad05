"""All that the batches of an event file have held, under numbers that hold for the whole file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Part
from billfish.io.events.schema import described
from billfish.io.events.streams import Stream, narrowed
from billfish.store.record import Record

#: A collection's number in a stream's name, as in 3/column/px or owner/3/link/tracks.
_NUMBER = re.compile(r"((?:items|owner|position|weight)/)?(\d+)(?=/)")


def holds_numbers(stream: str) -> bool:
    """Whether its values are the numbers of collections."""
    return stream.startswith("owner/")


class Catalogue:
    def __init__(self) -> None:
        self.streams: dict[str, Stream] = {}
        #: For each collection: its name, whether it is `visible` under that name, and its type.
        self._collections: list[dict[str, Any]] = []
        self._targets: dict[str, list[int]] = {}
        self._fallbacks: dict[str, int] = {}
        self._numbers: dict[str, int] = {}

    def admit(self, part: Part) -> tuple[dict[str, Any], list[int]]:
        """A batch's arrays, packed or not, and its collections' numbers, as the file has them."""
        numbers = [0]
        for collection in part["collections"]:
            numbers.append(self._number(collection, numbers))
        names = {name: _renumbered(name, numbers) for name in ["", *part["streams"]]}
        arrays = {}
        for name, (parent, dtype, shape, fill) in part["streams"].items():
            values = part["packed"].get(name) or part["arrays"][name]
            if holds_numbers(name):
                values = narrowed(np.array(numbers))[values]
            arrays[names[name]] = values
            new = Stream(names[parent], dtype, shape, fill)
            stream = self.streams.setdefault(names[name], new)
            has_items = values["page"][1] if name in part["packed"] else len(values)
            if stream.dtype != dtype and has_items:
                stream.dtype = np.result_type(stream.dtype, dtype).str
        for link, found in part["targets"].items():
            known = self._targets.setdefault(_renumbered(link, numbers), [])
            known[:] = sorted({*known, *(numbers[each] for each in found)})
        for link, target in part["fallbacks"].items():
            self._fallbacks.setdefault(_renumbered(link, numbers), numbers[target])
        return arrays, numbers[1:]

    def manifest(self) -> dict[str, Any]:
        return {
            "streams": {name: asdict(stream) for name, stream in self.streams.items()},
            "collections": self._collections,
            "targets": {
                link: found or ([self._fallbacks[link]] if link in self._fallbacks else [])
                for link, found in self._targets.items()
            },
        }

    def _number(self, collection: Mapping[str, Any], earlier: Sequence[int]) -> int:
        """A collection is known from batch to batch by its name, or by the link that reaches it."""
        name, route, kind = collection["name"], collection["route"], collection["type"]
        identity = f"named {name}"
        if route is not None:
            identity = f"{name or _renumbered(route, earlier)} {kind['name']}"
        while self._numbers.get(identity) in earlier:
            identity += "+"
        if identity not in self._numbers:
            self._collections.append({"name": name, "visible": route is None, "type": kind})
            self._numbers[identity] = len(self._collections)
        entry = self._collections[self._numbers[identity] - 1]
        if entry["type"] == described(Record):
            entry["type"] = kind
        elif entry["type"] != kind and collection["has_objects"]:
            raise BillfishError(
                f"the collection {name!r} holds {entry['type']['name']} in some events and a "
                f"different type, {kind['name']}, in others; one event file cannot hold both."
            )
        return self._numbers[identity]


def _renumbered(stream: str, numbers: Sequence[int]) -> str:
    if found := _NUMBER.match(stream):
        return f"{found[1] or ''}{numbers[int(found[2])]}{stream[found.end() :]}"
    return stream
