"""The collections of some consecutive LCIO events, each decoded on first use."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from billfish.io.lcio import layouts
from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.index import Entries
from billfish.io.lcio.objects import BUILDERS, Builder
from billfish.io.lcio.parameters import parameters_of
from billfish.io.lcio.pointers import Tagged, resolve
from billfish.io.links import as_subset, grouped
from billfish.io.stopwatch import decodes
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, list_indices
from billfish.store.link import Link
from billfish.store.record import Record

if TYPE_CHECKING:
    from billfish.io.lcio.survey import Survey


class Decoder:
    """Unpacks the events at once, which checks their checksums, and leaves the rest for later."""

    def __init__(self, survey: "Survey", entries: Entries) -> None:
        self.survey = survey
        self.entries = entries
        self.types = survey.index.types
        self.blocks = survey.index.events(entries)
        #: The collections whose ExtraInfo somebody has read or set.
        self.extra_info_used: set[str] = set()
        self._fields: dict[str, Fields] = {}
        self._owned: dict[str, Collection] = {}
        self._tagged: dict[str, Tagged] = {}

    def fields(self, name: str) -> Fields:
        if name not in self._fields:
            self._fields[name] = self.survey.index.fields(self.blocks, name)
        return self._fields[name]

    def parameters(self, name: str) -> dict[str, Callable[[], Jagged]]:
        """A collection's parameters in each event, found without decoding its objects."""
        return parameters_of(self.blocks.parse(name, layouts.COLLECTION_PARAMETERS))

    @decodes
    def collection(self, name: str) -> Collection:
        fields = self.fields(name)
        if not fields.positions("members").any():
            return self.owner(name)
        offsets = fields.record_offsets("members")
        pointers = fields.lists("members").values
        members = grouped(self.link(list_indices(offsets), pointers, self.types[name]), offsets)
        own = self.owner(name) if fields.counts("objects").any() else None
        subset = as_subset(members, own, fields.present, self.survey.parameters(name))
        subset.name = name
        return subset

    def link(
        self, events: np.ndarray, pointers: np.ndarray, kind: type[Record], only_kind: bool = True
    ) -> Link:
        """Follow pointers to objects of a type or, failing that and `only_kind`, of any other."""
        nothing = Collection.absent(kind, self.blocks.n_records)
        return resolve(events, pointers, self._candidates(kind, only_kind), nothing)

    def owners(self, kind: type[Record]) -> list[Collection]:
        """Every collection that owns objects of a type."""
        return [self.owner(name) for name, found in self.types.items() if found is kind]

    def _candidates(self, kind: type[Record], only_kind: bool) -> Iterator[Tagged]:
        names = [name for name in self.survey.search_order if issubclass(self.types[name], kind)]
        if not only_kind:
            names += [name for name in self.survey.search_order if name not in names]
        for name in names:
            if "tag" in layouts.LAYOUTS[self.types[name]].formats:
                yield self._with_tags(name)

    def _with_tags(self, name: str) -> Tagged:
        if name not in self._tagged:
            self._tagged[name] = Tagged(self.owner(name), self.fields(name).values("tag"))
        return self._tagged[name]

    def owner(self, name: str) -> Collection:
        """The objects that are stored under this name, as opposed to pointed to."""
        if name not in self._owned:
            owner = self._owned[name] = BUILDERS.get(self.types[name], Builder)(self, name).build()
            owner.name = name
        return self._owned[name]

    def all_collections(self) -> dict[str, Callable[[], Collection]]:
        return {name: partial(self.collection, name) for name in self.survey.collections}
