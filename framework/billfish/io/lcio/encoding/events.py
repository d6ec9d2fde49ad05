"""The content of the LCEvent records of a batch."""

from functools import partial

import numpy as np

from billfish.io.keep import KeepRules
from billfish.io.lcio import layouts, own_forms
from billfish.io.lcio.encoding import companions, words
from billfish.io.lcio.encoding.carried import Carried
from billfish.io.lcio.encoding.contents import Contents
from billfish.io.lcio.encoding.fields import ObjectFields, lcio_type
from billfish.io.lcio.encoding.labels import Labels
from billfish.io.lcio.encoding.packing import Packer, Values
from billfish.io.lcio.encoding.parameter_sets import in_every_event, owned_by, parameter_values
from billfish.io.lcio.encoding.results import Results, announced, own_results, with_own_ids
from billfish.store.batch import Batch
from billfish.store.collection import Collection, Subset
from billfish.store.jagged import Jagged, keep_items
from billfish.store.link import Link
from billfish.store.record import is_kind_of
from billfish.store.types import Particle, Vertex


class EventBlocks:
    """Encodes a batch. Row i of `words` is event i's record, and of `listed` its header's list."""

    def __init__(
        self, batch: Batch, rules: KeepRules, carried: Carried | None, version: int
    ) -> None:
        self._batch = batch
        self._carried = carried
        self._version = version
        self._contents = contents = Contents(batch, rules, carried)
        self.notes = contents.notes
        self._labels = Labels(len(batch), carried.blocks if carried else None)
        self._tags: dict[Collection, np.ndarray] = {}
        self._blocks: list[Jagged] = []
        self._listed: list[Jagged] = []
        #: How many collections each event has.
        self.counts = np.zeros(len(batch), np.int64)

        with_ids = self._carried_results(carried) if carried else {}
        # Encoding adds companions, and what links lead to, to the queue.
        for collection in contents.queue:
            if isinstance(collection, Subset):
                self._add_subset(collection)
            else:
                self._add_owner(collection)
        if carried:
            self._add_carried(carried, with_ids)
        nothing = Jagged(np.zeros(len(batch) + 1, np.int64), np.empty(0, np.int32))
        self.words = words.beside([nothing, *self._blocks])
        self.listed = words.beside([nothing, *self._listed])

    def _carried_results(self, carried: Carried) -> dict[str, Results]:
        """Those that become ParticleIDs. The others are queued as collections of their own."""
        with_ids = {}
        for name, new_name in self._contents.carried_names.items():
            if not (results := carried.results(name)):
                continue
            if carried.holds_ids(name):
                with_ids[name] = results
            else:
                self._add_vectors(carried.decoder.owner(name), new_name, results)
        return with_ids

    def _add_carried(self, carried: Carried, with_ids: dict[str, Results]) -> None:
        names = self._contents.carried_names
        self._blocks += carried.unchanged_blocks({n: names[n] for n in names if n not in with_ids})
        for name, results in with_ids.items():
            self._blocks.append(carried.particle_blocks(name, names[name], results, self._version))
        counts, listed = carried.listed(names)
        self.counts += counts
        self._listed.insert(0, listed)

    def _add_subset(self, subset: Subset) -> None:
        kind = lcio_type(subset.type)
        if not all(lcio_type(owner.type).startswith(kind) for owner in subset.owners if len(owner)):
            self.notes.append(f"{subset.name} is left out, as LCIO has no list of mixed types.")
            return
        pointers = self._pointers("", Link(subset, np.arange(len(subset))), "")
        members = Jagged(keep_items(subset.offsets, pointers != 0), pointers[pointers != 0])
        flags = 1 << layouts.SUBSET_BIT
        self._add_block(subset, {"members": members}, flags, self._parameters(subset))

    def _add_owner(self, owner: Collection) -> None:
        name, size = self._contents.names[owner], len(self._batch)
        fields = ObjectFields(owner, partial(self._pointers, name))
        if fields.type is Vertex:
            self._add_vertex_companions(fields, name)
        parameters = in_every_event(fields.parameters, size) | self._parameters(owner)
        lazy = {key: partial(parameters.__getitem__, key) for key in parameters}
        values = fields.values | {"tag": self._tags_of(owner)}
        results = fields.further_columns() | own_results(owner, lazy)
        if results and fields.type is Particle:
            values = with_own_ids(values, results)
            parameters |= announced(results, lazy, size)
        elif results:
            self._add_vectors(owner, name, results)
        self._add_block(owner, values, fields.flags, parameters)

    def _add_vertex_companions(self, fields: ObjectFields, name: str) -> None:
        """Vertices that once came from LCIO have theirs, or no tracks to make them of."""
        vertices, batch = fields.owner, self._batch
        only_tracks = (vertices.link("tracks").counts > 0) & (vertices.link("particle").rows < 0)
        if "particle" in vertices.stored_links and not only_tracks.any():
            return
        known = "Particles" in batch and is_kind_of(batch["Particles"].type, "Particle")
        source = batch["Particles"] if known else Collection.absent(Particle, len(batch))
        particles = companions.vertex_particles(vertices, source)
        self._contents.add_companion(particles, name, own_forms.PARTICLES_SUFFIX)
        fields.add_link("particle", Link(particles, np.arange(len(vertices))))
        if "jet" in vertices.stored_links:
            relation = companions.jet_relation(vertices)
            self._contents.add_companion(relation, name, own_forms.JETS_SUFFIX)

    def _add_vectors(self, owner: Collection, name: str, results: Results) -> None:
        vectors = companions.result_vectors(owner.offsets, owner.present, results)
        self._contents.add_companion(vectors, name, own_forms.EXTRA_INFO_SUFFIX)

    def _parameters(self, collection: Collection) -> dict[str, Jagged]:
        """Each event's own, where the input has them."""
        found = in_every_event(collection.parameters, len(self._batch))
        if name := self._contents.input_names.get(collection):
            return owned_by(name, self._batch.parameters) or found
        return found

    def _add_block(
        self, collection: Collection, values: Values, flags: int, parameters: dict[str, Jagged]
    ) -> None:
        name, kind = self._contents.names[collection], lcio_type(collection.type)
        size, present = len(self._batch), collection.present | (collection.counts > 0)
        values = values | parameter_values(parameters, size) | {"flags": np.array([flags])}
        content = Packer(values, self._version, flags).parts(layouts.TYPES[kind][1].steps, size)
        self._blocks.append(words.only(words.blocks(name, self._version, content), present))
        suffix = layouts.SUBSET_SUFFIX if isinstance(collection, Subset) else ""
        entry = words.of_texts([name, kind + suffix]).values
        self._listed.append(words.spans(entry, np.zeros(size, np.int64), len(entry) * present))
        self.counts += present

    def _pointers(self, source: str, link: Link, field: str) -> np.ndarray:
        owners, owner_index, owner_rows = link.target.ownership
        pointers, contents = np.zeros(len(link.rows), np.int64), self._contents
        leads_to = np.append(owner_index, -1)[link.rows]
        for index, owner in enumerate(owners):
            mine = np.flatnonzero(leads_to == index)
            rows = owner_rows[link.rows[mine]]
            if self._carried and (name := contents.carried_name(owner)):
                if name in contents.carried_names:
                    pointers[mine] = self._carried.pointers(name, rows, self._labels)
                continue
            contents.reach(owner, f"{source}_{field}")
            if owner in contents.names or is_kind_of(owner.type, "ParticleID"):
                pointers[mine] = self._tags_of(owner)[rows]
        return pointers

    def _tags_of(self, owner: Collection) -> np.ndarray:
        if owner not in self._tags:
            self._tags[owner] = self._labels.new(owner.event_index)
        return self._tags[owner]
