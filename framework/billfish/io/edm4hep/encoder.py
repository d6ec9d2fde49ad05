"""A batch as plain data that any version of EDM4hep can be written from."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.errors import BillfishError
from billfish.io.base import Part
from billfish.io.edm4hep import companions, members
from billfish.io.edm4hep.decoder import Decoder
from billfish.io.edm4hep.dialect import LINKS
from billfish.io.edm4hep.layout import NUMBERS, SUBSET, TYPES
from billfish.io.edm4hep.parameters import encoded_parameters
from billfish.io.keep import KeepRules
from billfish.io.lcio.conventions import AT_IP, packed_shares
from billfish.io.lcio.own_forms import SHADOWED_PREFIX
from billfish.io.table_encoder import TableEncoder
from billfish.store import types
from billfish.store.batch import Batch
from billfish.store.collection import Collection, Subset
from billfish.store.jagged import keep_items
from billfish.store.link import Link
from billfish.store.record import Column, Record, is_kind_of

#: What a reader computes again, or finds elsewhere.
_NOT_STORED = {
    "MCParticle": {"energy"},
    "Vertex": {"mass"},
    "Track": set(types.Helix.fields),
    "Link": {"track_share", "cluster_share"},
}


@dataclass
class Edm4hepEncoder(TableEncoder):
    keep: KeepRules

    def encode(self, batch: Batch, return_values: Mapping[str, np.ndarray] | None) -> Part:
        return super().encode(batch, return_values) | _Encoding(batch, self.keep).part()


def kind_of(kind: type[Record]) -> str | None:
    if is_kind_of(kind, "IntVector"):
        return NUMBERS
    return next((name for name, base in TYPES.items() if is_kind_of(kind, base.__name__)), None)


class _Encoding:
    def __init__(self, batch: Batch, keep: KeepRules) -> None:
        self._batch = batch
        origin = batch.origin
        #: Set if the input's branches are copied, and its collections so not encoded.
        self._origin = origin if isinstance(origin, Decoder) and origin.can_be_copied else None
        self._own = {name: batch.written[name] for name in batch.written if keep.keeps(name)}
        inputs = [n for n in batch.inputs if keep.keeps(n, *self._aliases_of(n))]
        self._dropped = set(batch.inputs) - set(inputs)
        if self._origin is None:
            self._own = {self._input_name(n): batch.inputs[n] for n in inputs} | self._own
        else:
            self._dropped |= {n for n in self._origin.left_out if not keep.keeps(n)}
            self._dropped -= self._origin.owners_of(inputs)
        self._keep_owners()
        self._names = {collection: name for name, collection in self._own.items()}
        self._decays = {n: self._add_companions(n, c) for n, c in self._vertices().items()}

    def part(self) -> Part:
        batch, origin = self._batch, self._origin
        kinds = {name: kind_of(each.type) for name, each in self._own.items()}
        encoded = {n: self._collection(n, self._own[n], k) for n, k in kinds.items() if k}
        part: Part = {
            "events": len(batch),
            "input": batch.file.name,
            "source": origin and [batch.file.index, batch.file.name, origin.survey.table.n_rows],
            "entry": batch.entry,
            "dropped": sorted(self._dropped),
            "header": self._header(),
            "collections": {name: each for name, each in encoded.items() if each},
            "left_out": [n for n, c in self._own.items() if len(c) and not encoded.get(n)],
            "changed": self._changed_inputs(origin) if origin else {},
        }
        if origin is None:
            part["parameters"] = encoded_parameters(batch)
            with suppress(BillfishError):
                part["field"] = batch.file.magnetic_field
        return part

    def _aliases_of(self, name: str) -> list[str]:
        return [alias for alias, real in self._batch.aliases.items() if real == name]

    def _input_name(self, name: str) -> str:
        while name in self._batch.written:
            name = SHADOWED_PREFIX + name
        return name

    def _is_input(self, collection: Collection) -> bool:
        return self._batch.inputs.get(collection.name) is collection

    def _keep_owners(self) -> None:
        """A subset is nothing without the collections that own its objects."""
        for subset in [each for each in self._own.values() if isinstance(each, Subset)]:
            for owner in subset.owners:
                if self._batch.written.get(owner.name) is owner:
                    self._own[owner.name] = owner
                elif self._is_input(owner) and self._origin:
                    self._dropped.discard(owner.name)
                elif self._is_input(owner):
                    self._own[self._input_name(owner.name)] = owner

    def _vertices(self) -> dict[str, Collection]:
        return {
            name: each
            for name, each in self._own.items()
            if kind_of(each.type) == "Vertex" and not isinstance(each, Subset)
        }

    def _add_companions(self, name: str, vertices: Collection) -> tuple[Link, Link]:
        """Each vertex's decaying particle, and the particles that its tracks belong to."""
        has_particles = "Particles" in self._batch
        particles = self._batch["Particles"] if has_particles else None
        daughters, decaying = (
            companions.particles_at(vertices, particles),
            vertices.link("particle"),
        )
        # The next program needs them even if the job has found no vertex.
        added, is_new = {}, name in self._batch.written
        if decaying.target not in self._names and (is_new or len(vertices.link("tracks").rows)):
            made = companions.decaying_particles(vertices, daughters)
            added[companions.PARTICLES_SUFFIX], decaying = made, Link(made, np.arange(len(made)))
        if "jet" in vertices.stored_links:
            added[companions.JETS_SUFFIX] = companions.jet_links(vertices)
        for suffix, each in added.items():
            if (is_new or len(each)) and self._own.setdefault(name + suffix, each) is each:
                self._names[each] = name + suffix
        return decaying, daughters

    def _header(self) -> Part:
        batch, weights = self._batch, self._batch.weight
        keys = {key: batch.extra_info[key] for key in batch.extra_info}
        if batch.experiment:
            keys["experiment"] = np.full(len(batch), batch.experiment)
        known = self._origin.weights[batch.entry] if self._origin else np.where(weights, weights, 1)
        if (weights != known).any():
            keys["weight"] = weights
        numbers = {"eventNumber": batch.event, "runNumber": np.full(len(batch), batch.run)}
        return {"leaves": numbers | {"weight": weights}, "extra_info": keys}

    def _changed_inputs(self, origin: Decoder) -> Part:
        """ExtraInfo that processors have set on the input's objects."""
        found = {}
        for name, builder in list(origin.builders.items()):
            if name not in self._dropped and (keys := builder.changed_keys()):
                collection = self._batch.inputs[name]
                values = {key: collection.extra_info.masked(key)[0] for key in keys}
                found[name] = {"kind": builder.stored.kind, "offsets": collection.offsets}
                found[name]["extra_info"] = values
        return found

    def _collection(self, name: str, collection: Collection, kind: str) -> Part | None:
        part: Part = {"kind": kind, "offsets": collection.offsets, "ends": None}
        if kind == NUMBERS:
            lists = collection["values"]
            return part | {"offsets": lists.offsets[collection.offsets], "values": lists.values}
        if isinstance(collection, Subset):
            if kind == "Link":
                return None
            every = Link(collection, np.arange(len(collection)), collection.offsets)
            return part | {"kind": SUBSET, "of": kind, "members": self._references(every)}
        links = {
            member: collection.link(link)
            for link, member in members.LINKS.get(kind, {}).items()
            if link in collection.stored_links and "particleID" not in member
        }
        part["columns"] = _columns(collection, kind)
        if kind == "Link" and not self._orient(part, collection, links):
            return None
        links |= self._further_links(name, collection, kind)
        part["links"] = {member: self._references(link) for member, link in links.items()}
        part["lists"] = {
            member: [collection[column].offsets, collection[column].values]
            for column, member in members.LISTS.get(kind, {}).items()
            if column in collection.stored_columns
        }
        if kind == "Track":
            part["states"] = _states(collection)
        part["extra_info"] = {key: collection.extra_info[key] for key in collection.extra_info}
        part["parameters"] = {} if self._origin else dict(collection.parameters)
        return part

    def _orient(self, part: Part, relation: Collection, links: dict[str, Link]) -> bool:
        """EDM4hep has a type for each pair of ends, in one direction only."""
        ends = [kind_of(relation.link(end).target.type) for end in ("source", "target")]
        if tuple(ends) not in LINKS:
            ends.reverse()
            links["from"], links["to"] = relation.link("target"), relation.link("source")
        part["ends"] = ends
        packed = packed_shares(relation["track_share"], relation["cluster_share"])
        part["columns"]["weight"] = np.where(np.isnan(packed), relation["weight"], packed)
        return tuple(ends) in LINKS

    def _further_links(self, name: str, collection: Collection, kind: str) -> dict[str, Link]:
        if kind == "Vertex":
            return dict(zip(("associatedParticle", "particles"), self._decays[name], strict=True))
        for vertices, (decaying, _) in self._decays.items():
            if decaying.target is collection:
                rows, found = np.full(len(collection), -1), decaying.rows >= 0
                rows[decaying.rows[found]] = np.flatnonzero(found)
                return {"decayVertex": Link(self._own[vertices], rows)}
        return {}

    def _references(self, link: Link) -> Part:
        """Each item's collection, as its place in `targets` or -1, and its position there."""
        owners, owner_index, owner_rows = link.target.ownership
        targets, places = list[Any](), np.full(len(owners) + 1, -1)
        for number, owner in enumerate(owners):
            is_copied = self._origin and self._is_input(owner) and owner.name not in self._dropped
            if is_copied or (owner in self._names and kind_of(owner.type)):
                places[number] = len(targets)
                targets.append([bool(is_copied), owner.name if is_copied else self._names[owner]])
        starts = np.concatenate([[0], np.cumsum([len(owner) for owner in owners])])
        positions = np.concatenate([*(owner.index_in_event for owner in owners), [-1]])
        place = places[np.append(owner_index, -1)[link.rows]]
        position = positions[np.append(owner_rows + starts[owner_index], -1)[link.rows]]
        offsets = link.offsets
        if offsets is not None and not (found := place >= 0).all():
            offsets, place, position = keep_items(offsets, found), place[found], position[found]
        return {
            "offsets": offsets,
            "targets": targets,
            "place": place.astype(np.int16),
            "position": position.astype(np.int32),
        }


def _columns(collection: Collection, kind: str) -> dict[str, Any]:
    """Those with a member in some version, and all other single numbers."""
    found, known = {}, members.COLUMNS[kind]
    for name in collection.stored_columns:
        field = collection.type.fields[name]
        if not isinstance(field, Column) or name in _NOT_STORED.get(kind, ()):
            continue
        values = collection[name]
        if name in known and kind != "MCParticle" and values.dtype.kind == "f" and name != "ndf":
            with np.errstate(over="ignore"):
                found[name] = values.astype(np.float32)
        elif name in known or (not field.shape and values.dtype.kind in "biuf"):
            found[name] = values
    return found


def _states(tracks: Collection) -> list[Any]:
    """The offsets of each track's states, and their columns."""
    link = tracks.link("states")
    if len(link.rows):
        columns = {n: v[link.rows] for n, v in _columns(link.target, "TrackState").items()}
        return [link.offsets, columns]
    own = {name: tracks[name].astype(np.float32) for name in types.Helix.fields}
    return [np.arange(len(tracks) + 1), own | {"location": np.full(len(tracks), AT_IP)}]
