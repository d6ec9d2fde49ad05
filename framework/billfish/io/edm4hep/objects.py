"""Each EDM4hep type's members, across schema versions, as the columns and links of ours."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from billfish.io.edm4hep import members
from billfish.io.edm4hep.layout import TYPES, Stored
from billfish.io.edm4hep.tags import stored_tags
from billfish.io.lcio import conventions, hit_counts
from billfish.io.links import to_many, to_one
from billfish.io.stopwatch import decodes
from billfish.store import types
from billfish.store.collection import Collection
from billfish.store.extra_info import Masked, OwnExtraInfo
from billfish.store.jagged import list_indices
from billfish.store.lazy import Deferred
from billfish.store.link import Link
from billfish.store.record import Column, LinkToMany

if TYPE_CHECKING:
    from billfish.io.edm4hep.decoder import Decoder

Makers = dict[str, Callable[[], Any]]


class Builder:
    def __init__(self, decoder: "Decoder", stored: Stored) -> None:
        self.decoder, self.stored, self.survey = decoder, stored, decoder.survey
        self.type = TYPES[stored.kind]
        self._attached = self.survey.attached.get(stored.name, {})
        self._was_read = False

    def build(self) -> Collection:
        offsets = self.decoder.offsets(self.stored)
        given = {key: partial(self._given, key) for key in self._attached if self._is_column(key)}
        self.collection = Collection(
            self.type,
            offsets,
            {name: decodes(make) for name, make in (self.columns() | given).items()},
            {name: decodes(make) for name, make in self.links().items()},
            extra_info=OwnExtraInfo(offsets.item(-1), self._read_extra_info),
        )
        self.collection.parameters = Deferred(
            lambda: self.survey.parameters.get(self.stored.name, {})
        )
        return self.collection

    def columns(self) -> Makers:
        stored = self.stored
        lists = {
            name: partial(self.decoder.lists, stored, member)
            for name, member in members.LISTS.get(stored.kind, {}).items()
            if member in stored.sides
        }
        return self.leaves(stored, members.COLUMNS[stored.kind]) | lists

    def links(self) -> Makers:
        return {
            name: partial(
                self.decoder.many
                if isinstance(self.type.fields[name], LinkToMany)
                else self.decoder.one,
                self.stored,
                member,
            )
            for name, member in members.LINKS.get(self.stored.kind, {}).items()
            if member in self.stored.sides
        }

    def extra_info(self) -> dict[str, Masked]:
        found = {key: self._attached_values(key) for key in self._attached}
        return {key: (v, ~np.isnan(v)) for key, v in found.items() if not self._is_column(key)}

    def changed_keys(self) -> list[str]:
        """The ExtraInfo that is no longer as it was read."""
        if not self._was_read:
            return []
        stored, now = self.extra_info(), self.collection.extra_info
        return [
            key
            for key in now
            if key not in stored or not np.array_equal(stored[key][0], now[key], equal_nan=True)
        ]

    @decodes
    def _read_extra_info(self) -> dict[str, Masked]:
        self._was_read = True
        return self.extra_info()

    def leaves(self, stored: Stored, columns: Mapping[str, members.Member]) -> Makers:
        """The columns whose members this version has."""
        found: Makers = {}
        for name, member in columns.items():
            if member.parts:
                branches = [stored.leaf(f"{member.names[0]}.{part}") for part in member.parts]
                if all(branches):
                    found[name] = partial(self._stacked, branches)
            elif branch := stored.leaf(*member.names):
                found[name] = partial(self.decoder.numbers, branch, member.width)
        return found

    def pointing_here(self, kind: str, member: str) -> Iterator[tuple[Stored, Link, np.ndarray]]:
        """Each collection with such a relation into this one: that, and where it leads here."""
        for name in self.survey.layout.named(kind):
            other = self.survey.stored[name]
            if self.decoder.leads_into(other, member, self.stored.name):
                link = self.decoder.one(other, member)
                yield other, link, np.append(self.collection.rows_of(link.target), -1)[link.rows]

    def reversed_parts(self, kind: str, member: str) -> list[Any]:
        nothing = Collection.absent(TYPES[kind], self.collection.n_events)
        return [(nothing, np.empty(0, int), np.empty(0, int))] + [
            (self.decoder.collection(other.name), np.flatnonzero(rows >= 0), rows[rows >= 0])
            for other, _, rows in self.pointing_here(kind, member)
        ]

    def _stacked(self, branches: list[Any]) -> np.ndarray:
        return np.stack([self.decoder.numbers(each) for each in branches], axis=1, dtype=np.float64)

    def _is_column(self, key: str) -> bool:
        field = self.type.fields.get(key)
        return isinstance(field, Column) and not field.shape

    def _given(self, key: str) -> np.ndarray:
        values, field = self._attached_values(key), self.type.fields[key]
        assert isinstance(field, Column)
        return values if field.dtype.kind == "f" else np.nan_to_num(values, nan=-1)

    def _attached_values(self, key: str) -> np.ndarray:
        """NaN in events whose list is not as long as the collection."""
        lists, counts = self.decoder.jagged(self._attached[key]), self.collection.counts
        fits = np.diff(lists.offsets) == counts
        values = np.full(len(self.collection), np.nan)
        values[np.repeat(fits, counts)] = lists.values[np.repeat(fits, np.diff(lists.offsets))]
        return values


class ParticleBuilder(Builder):
    def links(self) -> Makers:
        return {"particle_ids": self._ids} | super().links()

    def extra_info(self) -> dict[str, Masked]:
        return stored_tags(self.collection, self.survey) | super().extra_info()

    def _ids(self) -> Link:
        """From version 0.99 on, an identification points to its particle."""
        return to_many(self.reversed_parts("ParticleID", "particle"), len(self.collection))


class MCParticleBuilder(Builder):
    def columns(self) -> Makers:
        found = super().columns()
        ends = {n: partial(_nan_if_zero, found[n]) for n in found if n.startswith("endpoint")}
        return found | ends | {"energy": self._energy}

    def _energy(self) -> np.ndarray:
        return np.sqrt(sum(self.collection[name] ** 2 for name in ("px", "py", "pz", "mass")))


def _nan_if_zero(make: Callable[[], np.ndarray]) -> np.ndarray:
    values = make()
    values[(values[:, 0] == 0) & (values[:, 1] == 0) & (values[:, 2] == 0)] = np.nan
    return values


class TrackBuilder(Builder):
    def columns(self) -> Makers:
        helix = {name: partial(self._at_ip, name) for name in types.Helix.fields}
        hits = {name: partial(self._hits, name) for name in hit_counts.COLUMNS}
        losses = {"dedx": partial(self._loss, "value"), "dedx_error": partial(self._loss, "error")}
        return losses | super().columns() | helix | hits

    def links(self) -> Makers:
        return super().links() | {"states": self._states_link}

    @cached_property
    def _spans(self) -> tuple[np.ndarray, Any]:
        return self.decoder.spans(self.stored, "trackStates")

    @cached_property
    def _state_columns(self) -> Makers:
        side = self.stored.sides.get("trackStates", "")
        states = Stored(side, "TrackState", self.survey.layout.groups.get(side, []))
        return self.leaves(states, members.COLUMNS["TrackState"])

    def _state_column(self, name: str) -> np.ndarray:
        if name not in self._state_columns:
            return Collection(types.TrackState, [0, self._spans[0][-1]])[name]
        values = self._state_columns[name]()[self._spans[1]]
        return _as_lower_triangle(values) if name == "covariance" else values

    def _states_link(self) -> Link:
        offsets = self._spans[0]
        columns: Any = {name: partial(self._state_column, name) for name in self._state_columns}
        states = Collection(types.TrackState, offsets[self.collection.offsets], columns)
        return Link(states, np.arange(len(states)), offsets)

    @cached_property
    def _ip_states(self) -> np.ndarray | None:
        """Each track's first state at the IP, or else its first. None if each has just one."""
        offsets = self._spans[0]
        if (np.diff(offsets) == 1).all():
            return None
        chosen = np.where(np.diff(offsets) > 0, offsets[:-1], -1)
        at_ip = np.flatnonzero(self._state_column("location") == conventions.AT_IP)[::-1]
        chosen[list_indices(offsets)[at_ip]] = at_ip
        return chosen

    def _at_ip(self, name: str) -> np.ndarray:
        values, chosen = self._state_column(name), self._ip_states
        if chosen is not None:
            states, values = values, np.full((len(chosen), *values.shape[1:]), np.nan)
            values[chosen >= 0] = states[chosen[chosen >= 0]]
        if name == "reference_point":
            others = (self.collection[each] for each in ("d0", "phi", "z0"))
            return conventions.reference_points(values, *others)
        return values

    def _hits(self, name: str) -> np.ndarray:
        if not (order := self.survey.hit_order(self.stored.name)).get(name):
            return np.full(len(self.collection), -1)
        return hit_counts.hit_columns(self.collection["subdetector_hits"], {name: order[name]})[
            name
        ]

    def _loss(self, member: str) -> np.ndarray:
        """From version 0.99 on, it is an object that points to its track."""
        values = np.full(len(self.collection), np.nan)
        for other, _, rows in self.pointing_here("RecDqdx", "track"):
            # Delphes counts clusters there, which is no energy loss.
            if not other.name.endswith("dNdx"):
                values[rows[rows >= 0]] = self.decoder.column(other, f"dQdx.{member}")[rows >= 0]
        return values


def _as_lower_triangle(covariances: np.ndarray) -> np.ndarray:
    """Until February 2021, Delphes samples held five variances as if in an upper triangle."""
    if covariances[:, 2].all():
        return covariances
    upper, lower = [0, 5, 9, 12, 14], [0, 2, 5, 9, 14]
    is_old = ~np.delete(covariances, upper, axis=1).any(axis=1) & (covariances[:, 12] > 0)
    moved = np.zeros_like(covariances)
    moved[:, lower] = covariances[:, upper]
    return np.where(is_old[:, None], moved, covariances)


class VertexBuilder(Builder):
    """Its mass, and its tracks if it lists no particles, are its decaying particle's."""

    def columns(self) -> Makers:
        return super().columns() | {"is_primary": self._is_primary, "mass": self._mass}

    def links(self) -> Makers:
        return {
            "particle": self._decaying,
            "tracks": self._tracks,
            "jet": self._jet,
        } | super().links()

    def _is_primary(self) -> np.ndarray:
        if "primary" in self.stored.leaves:
            return self.decoder.column(self.stored, "primary") != 0
        return self.decoder.column(self.stored, "type") & members.PRIMARY_BIT != 0

    def _decaying(self) -> Link:
        parts = self.reversed_parts("ReconstructedParticle", "decayVertex")
        return to_one(parts, len(self.collection))

    def _mass(self) -> np.ndarray:
        particle = self.collection.link("particle")
        return np.append(particle.target["mass"], np.nan)[particle.rows]

    def _tracks(self) -> Link:
        particle, size = self.collection.link("particle"), len(self.collection)
        vertices = np.flatnonzero(particle.rows >= 0)
        own = particle.target.link("tracks").take(particle.rows[vertices])
        if "particles" in self.stored.sides:
            daughters = self.decoder.many(self.stored, "particles")
            sources = daughters.sources
        else:
            daughters = particle.target.link("daughters").take(particle.rows[vertices])
            sources = vertices[daughters.sources]
        through = np.bincount(vertices[own.sources], minlength=size)[sources] == 0
        theirs = daughters.target.link("tracks").take(daughters.rows[through])
        parts = [
            (own.target, own.rows, vertices[own.sources]),
            (theirs.target, theirs.rows, sources[through][theirs.sources]),
        ]
        return to_many(parts, size)

    def _jet(self) -> Link:
        """LCFIPlus and billfish join vertices to their jets by a link named for them."""
        nothing = Collection.absent(types.Particle, self.collection.n_events)
        parts: list[Any] = [(nothing, np.empty(0, int), np.empty(0, int))]
        for end, other_end in (("from", "to"), ("to", "from")):
            for links, _, rows in self.pointing_here("Link", end):
                if links.name == f"{self.stored.name.removesuffix('_vtx')}_rel":
                    jets = self.decoder.one(links, other_end)
                    both = (rows >= 0) & (jets.rows >= 0) & (jets.target.type is types.Particle)
                    parts.append((jets.target, jets.rows[both], rows[both]))
        return to_one(parts, len(self.collection))


class LinkBuilder(Builder):
    def columns(self) -> Makers:
        kind = self.survey.weights(self.stored.name)
        if kind == "plain":
            return super().columns()
        if kind == "unset":
            return {"weight": lambda: np.where(self._stored_weights, self._stored_weights, 1.0)}
        shares = {name: partial(self._share, name) for name in ("track_share", "cluster_share")}
        return {"weight": self._own_share, **shares}

    @cached_property
    def _stored_weights(self) -> np.ndarray:
        return self.decoder.column(self.stored, "weight").astype(np.float64)

    def _share(self, name: str) -> np.ndarray:
        return conventions.unpacked_shares(self._stored_weights)[name]

    def _own_share(self) -> np.ndarray:
        charged = np.zeros(len(self.collection), bool)
        for link in map(self.collection.link, ("source", "target")):
            if link.target.type is types.Particle:
                charged |= np.append(link.target["charge"] != 0, False)[link.rows]
        return np.where(charged, self.collection["track_share"], self.collection["cluster_share"])


BUILDERS: dict[str, type[Builder]] = {
    "ReconstructedParticle": ParticleBuilder,
    "MCParticle": MCParticleBuilder,
    "Track": TrackBuilder,
    "Vertex": VertexBuilder,
    "Link": LinkBuilder,
    "Cluster": Builder,
    "ParticleID": Builder,
}
