"""From the columns and links of our types to the fields of LCIO's: the reverse of `objects`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from billfish.io.lcio import conventions, hit_counts, hits, layouts, own_forms
from billfish.io.lcio.encoding.packing import Values
from billfish.store import types
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, keep_items, offsets_from_counts
from billfish.store.link import Link
from billfish.store.record import Column, Record

#: By name, since a type that an event file describes may be a stand-in for our class.
_LCIO_NAMES = {kind.__name__: name for name, (kind, _) in layouts.TYPES.items()}
_GENERIC = "LCGenericObject"
#: The flag bits that switch on every optional field.
_FULL_FLAGS = {
    "LCRelation": (31,),
    "SimTrackerHit": (29, 30),
    "SimCalorimeterHit": (28, 29, 31),
    "CalorimeterHit": (26, 27, 29, 31),
    "RawCalorimeterHit": (27, 29),
    **dict.fromkeys(["TrackerHit", "TrackerHitPlane", "TrackerHitZCylinder"], (31,)),
}
_HAS_ENDPOINT = 1 << 31

#: Gives the pointer for each entry of a link, whose name it is told too; 0 for one to nothing.
Pointers = Callable[[Link, str], np.ndarray]


def lcio_type(kind: type[Record]) -> str:
    """LCIO's name for a type or the nearest that it extends. Others become generic objects."""
    names = (_LCIO_NAMES.get(base.__name__) for base in kind.__mro__)
    return next(filter(None, names), _GENERIC)


class ObjectFields:
    """The `values`, `flags` and further `parameters` of a collection that owns its objects."""

    def __init__(self, owner: Collection, pointers: Pointers) -> None:
        self.owner = owner
        self._pointers = pointers
        name = lcio_type(owner.type)
        self.type, self.layout = layouts.TYPES[name]
        self.flags = sum(1 << bit for bit in _FULL_FLAGS.get(name, ()))
        self.parameters: dict[str, list[Any]] = {}
        self.values: Values = {"objects": owner.offsets}
        self._add_stored(owner, self.type, "", None)
        for kind, complete in _COMPLETIONS.items():
            if issubclass(self.type, kind):
                complete(self)

    def further_columns(self) -> dict[str, np.ndarray]:
        """The numbers that a type adds to the standard one that it extends."""
        if self.type is types.GenericObject:
            return {}
        return {n: self.owner[n] for n in _scalars(self.owner.type) if n not in self.type.fields}

    def add_link(self, field: str, link: Link) -> None:
        pointers = self._pointers(link, field)
        if link.offsets is None:
            self.values[field] = pointers
        else:
            self.values[field] = Jagged(
                keep_items(link.offsets, pointers != 0), pointers[pointers != 0]
            )

    def _add_stored(
        self, objects: Collection, kind: type[Record], prefix: str, rows: np.ndarray | None
    ) -> None:
        """Every field that the layout names as our type does, for these rows or all."""
        for name in (name for name in kind.fields if prefix + name in self.layout.formats):
            if name in objects.stored_columns:
                self.values[prefix + name] = _taken(objects[name], rows)
            elif name in objects.stored_links and name not in _SPECIAL_LINKS:
                self.add_link(prefix + name, _taken(objects.link(name), rows))

    def _embed(self, name: str, kind: type[Record], prefix: str) -> Link:
        link = self.owner.link(name)
        self.values[name] = link.offsets
        self._add_stored(link.target, kind, prefix, link.rows)
        return link

    def _mass(self) -> None:
        if "mass" not in self.values:
            squared = self.owner["energy"] ** 2 - self.owner["p"] ** 2
            self.values["mass"] = np.sqrt(np.maximum(squared, 0))

    def _particle_ids(self) -> None:
        link = self._embed("particle_ids", types.ParticleID, "id_")
        for name in ("likelihood", "type_code", "pdg", "algorithm"):
            self.values.setdefault(f"id_{name}", np.zeros(len(link.rows)))
        self.values["id_parameters"] = link.target["parameters"].take(link.rows)
        self.values["id_tag"] = self._pointers(link, "particle_ids")

    def _mc_particle(self) -> None:
        ends = np.isfinite(self.owner["endpoint"]).all(axis=1)
        status = self.owner["simulator_status"] & ~_HAS_ENDPOINT
        self.values["simulator_status"] = status | ends * _HAS_ENDPOINT

    def _track(self) -> None:
        """A track with a helix but no states gets one at the interaction point."""
        tracks, states = self.owner, self.owner.link("states")
        is_bare = (states.counts == 0) & ~np.isnan(tracks["d0"])
        bare = np.flatnonzero(is_bare)
        order = np.argsort(np.append(states.sources, bare), kind="stable")
        self.values["states"] = offsets_from_counts(states.counts + is_bare)
        own = {name: tracks[name][bare] for name in types.Helix.fields}
        if "reference_point" not in tracks.stored_columns:
            own["reference_point"] = np.zeros((len(bare), 3))
        for name, column in (own | {"location": np.full(len(bare), conventions.AT_IP)}).items():
            both = np.concatenate([states.target[name][states.rows], column])
            self.values[f"state_{name}"] = both[order]
        if "subdetector_hits" not in self.values and "vertex_hits" in tracks.stored_columns:
            counts = {name: tracks[name] for name in hit_counts.COLUMNS}
            self.values["subdetector_hits"] = hit_counts.ild_numbers(counts)
            self.parameters[own_forms.ILD_HIT_ORDER] = [1]

    def _hits(self) -> None:
        link = self.owner.link("hits")
        found = self._pointers(link, "hits") != 0
        if found.any():
            self.flags |= 1 << layouts.TYPE_BIT
            self.add_link("hits", link)
            shares = np.ones(len(found)) if link.weights is None else link.weights
            self.values["hit_shares"] = Jagged(self.values["hits"].offsets, shares[found])

    def _vertex(self) -> None:
        if "algorithm" not in self.values:
            self.parameters["_lcio.VertexAlgorithmTypes"] = [own_forms.ALGORITHM]
        if "parameters" not in self.values and "ndf" in self.owner.stored_columns:
            self.values["parameters"] = Jagged(np.arange(len(self.owner) + 1), self.owner["ndf"])
            self.parameters[own_forms.VERTEX_KEYS] = ["ndf"]

    def _relation(self) -> None:
        for key, end in (("FromType", "source"), ("ToType", "target")):
            if (kind := self.owner.link(end).target.type) is not Record:
                self.parameters[key] = [lcio_type(kind)]
        packed = conventions.packed_shares(self.owner["track_share"], self.owner["cluster_share"])
        self.values["weight"] = np.where(np.isnan(packed), self.values.get("weight", 1), packed)

    def _texts(self) -> None:
        self.values |= {"texts": self.owner["values"].offsets, "text": self.owner["values"].values}

    def _generic(self) -> None:
        """A type that LCIO lacks keeps its single numbers, as doubles."""
        size = len(self.owner)
        if "doubles" not in self.owner.type.fields and (names := _scalars(self.owner.type)):
            table = self.owner.stack(*names)
            self.values["doubles"] = Jagged(len(names) * np.arange(size + 1), table.ravel())
            self.parameters["TypeName"] = [self.owner.type.__name__]
            self.parameters["DataDescription"] = [",".join(f"d:{name}" for name in names)]
        none = Jagged(np.zeros(size + 1, np.int64), np.empty(0))
        lists = [self.values.get(name, none) for name in ("ints", "floats", "doubles")]
        self.values["own_sizes"] = np.column_stack([np.diff(each.offsets) for each in lists])

    def _cell(self) -> None:
        cells = self.owner["cell_id"]
        self.values |= {"cell_low": cells & 0xFFFFFFFF, "cell_high": cells >> 32}

    def _contributions(self) -> None:
        self._embed("contributions", hits.HitContribution, "step_")


def _taken(data: Any, rows: np.ndarray | None) -> Any:
    if rows is None:
        return data
    return data[rows] if isinstance(data, np.ndarray) else data.take(rows)


def _scalars(kind: type[Record]) -> list[str]:
    return [
        name
        for name, field in kind.fields.items()
        if isinstance(field, Column) and not field.shape and field.dtype.kind in "biuf"
    ]


#: Links that are no plain pointers in LCIO.
_SPECIAL_LINKS = ("particle_ids", "states", "contributions", "hits")
_COMPLETIONS: dict[Any, Callable[[ObjectFields], None]] = {
    types.Moving: ObjectFields._mass,
    (types.Particle, types.Cluster): ObjectFields._particle_ids,
    types.MCParticle: ObjectFields._mc_particle,
    types.Track: ObjectFields._track,
    (types.Track, types.Cluster): ObjectFields._hits,
    types.Vertex: ObjectFields._vertex,
    types.Relation: ObjectFields._relation,
    types.TextVector: ObjectFields._texts,
    types.GenericObject: ObjectFields._generic,
    hits.Cell: ObjectFields._cell,
    hits.SimCalorimeterHit: ObjectFields._contributions,
}
