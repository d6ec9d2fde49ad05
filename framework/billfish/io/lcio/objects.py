"""From the fields of an LCIO collection to the columns and links of our type."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.io.lcio import conventions, hit_counts, hits, own_forms
from billfish.io.lcio.layouts import LAYOUTS
from billfish.io.lcio.particle_ids import named_results, parallel_results
from billfish.io.lcio.pointers import Tagged, resolve
from billfish.io.links import grouped, to_many, to_one
from billfish.io.stopwatch import decodes
from billfish.store import types
from billfish.store.collection import Collection
from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import Jagged, keep_items, list_indices, offsets_from_counts
from billfish.store.link import Link
from billfish.store.record import Column, LinkToMany, LinkToOne, ListColumn, Record

if TYPE_CHECKING:
    from billfish.io.lcio.decoder import Decoder

Makers = dict[str, Callable[[], Any]]


def _timed(makers: Makers) -> Makers:
    return {name: decodes(make) for name, make in makers.items()}


class Builder:
    """Makes one collection, with every field that the layout names as our type does."""

    def __init__(self, decoder: "Decoder", name: str) -> None:
        self.decoder = decoder
        self.name = name
        self.type = decoder.types[name]
        self.fields = decoder.fields(name)
        self.offsets = self.fields.record_offsets("objects")

    def build(self) -> Collection:
        self.collection = Collection(
            self.type,
            self.offsets,
            _timed(self.columns()),
            _timed(self.links()),
            present=self.fields.present,
            parameters=self.decoder.survey.parameters(self.name),
            extra_info=OwnExtraInfo(self.offsets.item(-1), decodes(self.extra_info)),
        )
        return self.collection

    def columns(self) -> Makers:
        return self._stored_columns(self.type, "")

    def links(self) -> Makers:
        return {
            name: partial(self.follow, name, Record.types.get(field.target or "", Record))
            for name, field in self.type.fields.items()
            if isinstance(field, LinkToOne) and name in self.fields.formats
        }

    def extra_info(self) -> dict[str, Masked]:
        self.decoder.extra_info_used.add(self.name)
        if (name := self.decoder.survey.index.extra_info.get(self.name)) is None:
            return {}
        keys = self.decoder.parameters(name).get(own_forms.EXTRA_INFO_KEYS)
        return parallel_results(self.offsets, self.decoder.owner(name), keys()) if keys else {}

    def follow(self, name: str, kind: type[Record], only_kind: bool = True) -> Link:
        events = self.collection.event_index
        if not isinstance(self.type.fields[name], LinkToMany):
            return self.decoder.link(events, self.fields.values(name), kind, only_kind)
        pointers = self.fields.lists(name)
        events = events[list_indices(pointers.offsets)]
        return grouped(self.decoder.link(events, pointers.values, kind), pointers.offsets)

    def embedded(
        self,
        loop: str,
        kind: type[Record],
        prefix: str,
        links: Makers | None = None,
        **columns: Any,
    ) -> Link:
        """The link to objects that are stored inside ours, as a collection without a name."""
        offsets = self.fields.offsets(loop)
        columns = _timed(self._stored_columns(kind, prefix) | columns)
        inner = Collection(kind, offsets[self.offsets], columns, links, present=self.fields.present)
        return Link(inner, np.arange(offsets[-1]), offsets)

    def _stored_columns(self, kind: type[Record], prefix: str) -> Makers:
        read = {Column: self.fields.values, ListColumn: self.fields.lists}
        return {
            name: partial(read[type(field)], prefix + name)
            for name, field in kind.fields.items()
            if type(field) in read and prefix + name in self.fields.formats
        }


class IdentifiedBuilder(Builder):
    """For particles and clusters, which hold ParticleIDs."""

    def links(self) -> Makers:
        ids = partial(self.embedded, "particle_ids", types.ParticleID, "id_")
        return super().links() | {"particle_ids": ids}

    def extra_info(self) -> dict[str, Masked]:
        if not self.fields.counts("particle_ids").any():
            return super().extra_info()
        parameters = self.decoder.parameters(self.name)
        return (
            named_results(self.collection.link("particle_ids"), parameters) | super().extra_info()
        )


class ClusterBuilder(IdentifiedBuilder):
    def follow(self, name: str, kind: type[Record], only_kind: bool = True) -> Link:
        if name != "hits":
            return super().follow(name, kind, only_kind)
        pointers = self.fields.lists(name)
        events = self.collection.event_index[list_indices(pointers.offsets)]
        link = self.decoder.link(events, pointers.values, kind)
        found, shares = link.rows >= 0, self.fields.lists("hit_shares").values
        offsets = keep_items(pointers.offsets, found)
        return Link(link.target, link.rows[found], offsets, shares[found])


class ParticleBuilder(IdentifiedBuilder):
    def links(self) -> Makers:
        return super().links() | {"particle_id_used": self._id_used}

    def _id_used(self) -> Link:
        ids = self.collection.link("particle_ids").target
        pointers = self.fields.values("particle_id_used")
        tagged = Tagged(ids, self.fields.values("id_tag"))
        return resolve(self.collection.event_index, pointers, [tagged], ids)


class MCParticleBuilder(Builder):
    def columns(self) -> Makers:
        return super().columns() | {"energy": self._energy}

    def links(self) -> Makers:
        return super().links() | {"daughters": self._daughters}

    def _energy(self) -> np.ndarray:
        return np.sqrt(sum(self.collection[name] ** 2 for name in ("px", "py", "pz", "mass")))

    def _daughters(self) -> Link:
        """LCIO stores only parents, and a daughter may be in another collection."""
        parts = []
        for other in dict.fromkeys([self.collection, *self.decoder.owners(types.MCParticle)]):
            link = other.link("parents")
            parents = self.collection.rows_of(link.target)[link.rows]
            parts.append((other, link.sources[parents >= 0], parents[parents >= 0]))
        return to_many(parts, len(self.collection))


class TrackBuilder(Builder):
    def columns(self) -> Makers:
        helix = {name: partial(self._at_ip, name) for name in types.Helix.fields}
        hits = {name: partial(self._hits, name) for name in hit_counts.COLUMNS}
        reference = partial(self._reference_point, self._at_ip)
        return super().columns() | helix | hits | {"reference_point": reference}

    def links(self) -> Makers:
        reference = partial(self._reference_point, lambda n: self.fields.values(f"state_{n}"))
        states = partial(
            self.embedded, "states", types.TrackState, "state_", reference_point=reference
        )
        return super().links() | {"states": states}

    @cached_property
    def _ip_states(self) -> np.ndarray:
        """For each track, its first state at the IP, or else its first; -1 if it has none."""
        offsets = self.fields.offsets("states")
        chosen = np.where(np.diff(offsets) > 0, offsets[:-1], -1)
        at_ip = np.flatnonzero(self.fields.values("state_location") == conventions.AT_IP)
        tracks, first = np.unique(list_indices(offsets)[at_ip], return_index=True)
        chosen[tracks] = at_ip[first]
        return chosen

    def _at_ip(self, name: str) -> np.ndarray:
        has_state = self._ip_states >= 0
        found = self.fields.values(f"state_{name}", self._ip_states[has_state])
        if has_state.all():
            return found
        values = np.full((len(has_state), *found.shape[1:]), np.nan)
        values[has_state] = found
        return values

    def _reference_point(self, read: Callable[[str], np.ndarray]) -> np.ndarray:
        return conventions.reference_points(*map(read, ("reference_point", "d0", "phi", "z0")))

    def _hits(self, name: str) -> np.ndarray:
        return self._hit_columns[name]

    @cached_property
    def _hit_columns(self) -> dict[str, np.ndarray]:
        order = self.decoder.survey.hit_order(self.name)
        return hit_counts.hit_columns(self.collection["subdetector_hits"], order)


class VertexBuilder(Builder):
    """LCIO keeps a vertex's tracks and mass in its associated particle."""

    def columns(self) -> Makers:
        return super().columns() | {"mass": self._mass, "ndf": self._ndf}

    def links(self) -> Makers:
        jet = {"jet": self._jet} if self.decoder.survey.jet_relations() else {}
        return super().links() | {"tracks": self._tracks} | jet

    def _ndf(self) -> np.ndarray:
        ndf = np.full(len(self.collection), np.nan)
        if self.decoder.survey.parameters(self.name).get(own_forms.VERTEX_KEYS) == ["ndf"]:
            lists = self.collection["parameters"]
            given = np.diff(lists.offsets) > 0
            ndf[given] = lists.values[lists.offsets[:-1][given]]
        return ndf

    def _jet(self) -> Link:
        none = np.empty(0, np.int64)
        parts = [(Collection.absent(types.Particle, self.collection.n_events), none, none)]
        for name in self.decoder.survey.jet_relations():
            relation = self.decoder.collection(name)
            jets, ends = relation.link("source"), relation.link("target")
            vertices = np.append(self.collection.rows_of(ends.target), -1)[ends.rows]
            if jets.target.type is types.Particle:
                joined = (vertices >= 0) & (jets.rows >= 0)
                parts.append((jets.target, jets.rows[joined], vertices[joined]))
        return to_one(parts, len(self.collection))

    def _mass(self) -> np.ndarray:
        particle = self.collection.link("particle")
        return np.append(particle.target["mass"], np.nan)[particle.rows]

    def _tracks(self) -> Link:
        particle = self.collection.link("particle")
        vertices = np.flatnonzero(particle.rows >= 0)
        own = particle.target.link("tracks").take(particle.rows[vertices])
        daughters = particle.target.link("daughters").take(particle.rows[vertices])
        through = own.counts[daughters.sources] == 0
        theirs = daughters.target.link("tracks").take(daughters.rows[through])
        parts = [
            (own.target, own.rows, vertices[own.sources]),
            (theirs.target, theirs.rows, vertices[daughters.sources[through][theirs.sources]]),
        ]
        return to_many(parts, len(self.collection))


class RelationBuilder(Builder):
    def columns(self) -> Makers:
        shares = ("track_share", "cluster_share")
        return {"weight": self._weight} | {name: partial(self._share, name) for name in shares}

    def links(self) -> Makers:
        ends = self.decoder.survey.relation_ends(self.name)
        return {end: partial(self.follow, end, kind, False) for end, kind in ends.items()}

    def _share(self, name: str) -> np.ndarray:
        if not self.decoder.survey.has_packed_weights(self.name):
            return np.full(len(self.collection), np.nan)
        return conventions.unpacked_shares(self.fields.values("weight"))[name]

    def _weight(self) -> np.ndarray:
        if not self.decoder.survey.has_packed_weights(self.name):
            return np.where(self.fields.positions("weight"), self.fields.values("weight"), 1.0)
        charged = np.zeros(len(self.collection), bool)
        for link in map(self.collection.link, ("source", "target")):
            if link.target.type is types.Particle:
                charged |= np.append(link.target["charge"] != 0, False)[link.rows]
        return np.where(charged, self.collection["track_share"], self.collection["cluster_share"])


class TextVectorBuilder(Builder):
    def columns(self) -> Makers:
        return {"values": self._values}

    def _values(self) -> Jagged:
        return Jagged(offsets_from_counts(self.fields.counts("texts")), self.fields.texts("text"))


class HitBuilder(Builder):
    def columns(self) -> Makers:
        return super().columns() | {"cell_id": self._cell_id}

    def _cell_id(self) -> np.ndarray:
        names = [name for name in ("cell_high", "old_cell_high") if name in self.fields.formats]
        return sum(map(self.fields.values, names)) << 32 | self.fields.values("cell_low")


class SimCalorimeterHitBuilder(HitBuilder):
    def links(self) -> Makers:
        links = {"particle": self._particles}
        steps = partial(self.embedded, "contributions", hits.HitContribution, "step_", links)
        return {"contributions": steps}

    def _particles(self) -> Link:
        events = self.collection.link("contributions").target.event_index
        return self.decoder.link(events, self.fields.values("step_particle"), types.MCParticle)


BUILDERS: dict[type[Record], type[Builder]] = {
    **{kind: HitBuilder for kind in LAYOUTS if issubclass(kind, hits.Cell)},
    hits.SimCalorimeterHit: SimCalorimeterHitBuilder,
    types.Particle: ParticleBuilder,
    types.Cluster: ClusterBuilder,
    types.MCParticle: MCParticleBuilder,
    types.Track: TrackBuilder,
    types.Vertex: VertexBuilder,
    types.Relation: RelationBuilder,
    types.TextVector: TextVectorBuilder,
}
