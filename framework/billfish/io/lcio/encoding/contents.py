"""Which collections an output holds for a batch, and under what names."""

import re
from collections.abc import Iterable

from billfish.io.keep import KeepRules
from billfish.io.lcio import own_forms
from billfish.io.lcio.encoding.carried import Carried
from billfish.store.batch import Batch
from billfish.store.collection import Collection, Subset
from billfish.store.record import Record, is_kind_of

_SIGNS = str.maketrans("+-", "pm")
_COMPANIONS = ("", own_forms.PARTICLES_SUFFIX, own_forms.JETS_SUFFIX)


def is_embedded(owner: Collection) -> bool:
    """Whether LCIO stores such objects only inside others."""
    return any(is_kind_of(owner.type, n) for n in ("ParticleID", "TrackState", "HitContribution"))


class Contents:
    """`names` are those of collections to encode, and `carried_names` of the input's to copy."""

    def __init__(self, batch: Batch, rules: KeepRules, carried: Carried | None) -> None:
        self._batch = batch
        self._rules = rules
        self._carried = carried
        self.names: dict[Collection, str] = {}
        self.carried_names: dict[str, str] = {}
        #: `names` in order, which may grow while it is worked through.
        self.queue: list[Collection] = []
        #: For a collection in `names` that is an input: the name that its parameters go by.
        self.input_names: dict[Collection, str] = {}
        #: What the user should hear of.
        self.notes: list[str] = []
        self._inputs = carried.names if carried else list(batch.inputs)
        self._taken: set[str] = set()
        self._shadowed = set(batch.written)
        for name, collection in batch.written.items():
            if is_kind_of(collection.type, "Vertex") and not isinstance(collection, Subset):
                self._shadowed |= {name + suffix for suffix in _COMPANIONS}
        for name in batch.written:
            if rules.keeps(name):
                self.add(batch.written[name], name)
        for name in self._inputs:
            if self._keeps_input(name):
                self._add_input(name)
        self._add_owners_of_subsets()

    def add(self, collection: Collection, name: str) -> None:
        # Without objects, the type may be unknown here and known in the next batch.
        if is_embedded(collection) or (collection.type is Record and not len(collection)):
            return
        if collection in self.names:
            collection = collection.subset(collection.ownership[2], collection.offsets)
        self.names[collection] = self._free(name)
        self.queue.append(collection)

    def add_companion(self, collection: Collection, of: str, suffix: str) -> None:
        """It is kept with the collection that it belongs to, unless a later rule drops it."""
        collection.name = of + suffix
        if self._rules.keeps(collection.name, of) or not self._rules.keeps(of):
            self.add(collection, collection.name)

    def carried_name(self, owner: Collection) -> str | None:
        """The name that a collection has in the LCIO input, if it is from there."""
        if self._carried and owner.name in self._carried.index.types and not self._written(owner):
            return owner.name
        return None

    def reach(self, owner: Collection, route: str) -> None:
        """Add a collection that only links lead to, under its own name or else as `route`."""
        if owner in self.names or self._is_listed(owner) or not len(owner):
            return
        if not owner.name or self._rules.keeps(owner.name):
            self.add(owner, self._unshadowed(owner.name or route, self._inputs))

    def _written(self, owner: Collection) -> bool:
        return self._batch.written.get(owner.name) is owner

    def _is_listed(self, owner: Collection) -> bool:
        return self._written(owner) or self._batch.inputs.get(owner.name) is owner

    def _keeps_input(self, name: str) -> bool:
        batch = self._batch
        aliases = [
            a for a, real in batch.aliases.items() if real == name and a not in batch.written
        ]
        return self._rules.keeps(self._output_name(name), *aliases)

    def _output_name(self, name: str) -> str:
        return self._unshadowed(name, self._inputs) if name in self._shadowed else name

    def _unshadowed(self, name: str, others: Iterable[str]) -> str:
        while name in self._shadowed or name in others:
            name = own_forms.SHADOWED_PREFIX + name
        return name

    def _add_input(self, name: str) -> None:
        if (new := self._output_name(name)) != name:
            self.notes.append(f"the job writes {name}, so the input's goes under the name {new}.")
        if self._carried:
            self.carried_names[name] = new
            self._taken.add(new)
        else:
            self.input_names[self._batch.inputs[name]] = name
            self.add(self._batch.inputs[name], new)

    def _add_owners_of_subsets(self) -> None:
        """The original library refuses a subset whose objects are missing."""
        needed = []
        if self._carried and len(self.carried_names) < len(self._inputs):
            needed = [n for subset in self.carried_names for n in self._carried.owners_of(subset)]
        owners = [o for each in self.queue if isinstance(each, Subset) for o in each.owners]
        for owner in dict.fromkeys(owners):
            if name := self.carried_name(owner):
                needed.append(name)
            elif owner not in self.names and self._written(owner):
                self.add(owner, owner.name)
            elif owner not in self.names and self._is_listed(owner):
                self._add_input(owner.name)
            elif owner not in self.names and len(owner):
                self.add(owner, self._unshadowed(owner.name or "Objects", self._inputs))
        for name in needed:
            if name not in self.carried_names:
                self._add_input(name)

    def _free(self, name: str) -> str:
        """LCIO takes only C identifiers."""
        valid = re.sub(r"\W|^(?=\d)", "_", name.translate(_SIGNS), flags=re.ASCII)
        while valid in self._taken or (valid != name and valid in (*self._shadowed, *self._inputs)):
            valid += "_"
        if valid != name:
            self.notes.append(f"LCIO cannot take the name {name!r}, so it becomes {valid}.")
        self._taken.add(valid)
        return valid
