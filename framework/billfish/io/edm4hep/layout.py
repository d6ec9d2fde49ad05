"""The collections of an event tree, told from its branches, since many files lack metadata."""

import re
from dataclasses import dataclass, field

from billfish.io.tables.table import Table
from billfish.store import types
from billfish.store.jagged import Jagged
from billfish.store.record import Record

EVENTS = "events"
#: The collections that hold each event's numbers, and Bz in tesla.
HEADER, FIELD = "EventHeader", "magFieldBz"
SUBSET, NUMBERS, OTHER = "subset", "numbers", "other"

#: For each type, the members that it has in every schema version, and that no other has.
_SIGNATURES = {
    "MCParticle": {"generatorStatus", "PDG"},
    "ReconstructedParticle": {"tracks_begin", "particles_begin"},
    "Track": {"trackStates_begin"},
    "Cluster": {"iTheta"},
    "ParticleID": {"likelihood", "parameters_begin"},
    "Vertex": {"algorithmType", "position.x"},
    "EventHeader": {"eventNumber"},
    "RecDqdx": {"dQdx.value"},
    "GeneratorEventParameters": {"crossSections_begin"},
}
TYPES: dict[str, type[Record]] = {
    "MCParticle": types.MCParticle,
    "ReconstructedParticle": types.Particle,
    "Track": types.Track,
    "Cluster": types.Cluster,
    "ParticleID": types.ParticleID,
    "Vertex": types.Vertex,
    "Link": types.Relation,
    NUMBERS: types.FloatVector,
}
#: Before podio 0.17 side branches are numbered: X#n for relations, those to many first.
NUMBERED_TO_ONE = {
    "ReconstructedParticle": ("startVertex", "particleIDUsed"),
    "Vertex": ("associatedParticle",),
    "Link": ("from", "to"),
    "RecDqdx": ("track",),
}
#: These lists hold values, and are numbered X_n. All others hold references.
VECTORS = {
    *("parameters", "shapeParameters", "hitContributions", "subdetectorEnergies", "trackStates"),
    *("subdetectorHitNumbers", "subdetectorHoleNumbers", "dxQuantities", "hitData", "weights"),
}
#: Other versions' names for the members that the reader knows by the second.
RENAMED = {
    "subDetectorHitNumbers": "subdetectorHitNumbers",
    "rec": "from",
    "sim": "to",
    "vertex": "to",
}
_REFERENCE = {"index", "collectionID"}
_PARAMETERS = re.compile(r"GP(Int|Float|Double|String)(Keys|Values)|PARAMETERS|_[a-z]+Map")


@dataclass
class Stored:
    """One collection. Branches are `name.leaf`, and side branches hold its lists and relations."""

    name: str
    kind: str
    leaves: list[str]
    sides: dict[str, str] = field(default_factory=dict)

    def leaf(self, *names: str) -> str | None:
        """The branch of the first of these members that this version has."""
        return next((f"{self.name}.{name}" for name in names if name in self.leaves), None)


class Layout:
    def __init__(self, table: Table) -> None:
        branches = table.branches
        if not table.holds_objects:
            # In a copy that uproot made, each list has a counter beside it.
            branches = [name for name in branches if isinstance(table.empty(name), Jagged)]
        #: The leaves under each top-level branch.
        self.groups: dict[str, list[str]] = {}
        for branch in branches:
            top, dot, leaf = branch.partition(".")
            self.groups.setdefault(top, []).extend([leaf] if dot else [])
        self.is_numbered = any("#" in top for top in self.groups)
        self.collections: dict[str, Stored] = {}
        for top, leaves in self.groups.items():
            if found := self._collection(top, leaves):
                self.collections.setdefault(found.name, found)
        for top in self.groups:
            if top.startswith("_"):
                self._attach(top)

    @property
    def is_edm4hep(self) -> bool:
        podio = "GPIntKeys" in self.groups or _REFERENCE in map(set, self.groups.values())
        return podio and any(each.kind in _SIGNATURES for each in self.collections.values())

    def named(self, kind: str) -> list[str]:
        return [name for name, each in self.collections.items() if each.kind == kind]

    def _collection(self, top: str, leaves: list[str]) -> Stored | None:
        if top.startswith("_") or _PARAMETERS.fullmatch(top):
            return None
        numbered = re.fullmatch(r"(.+)[#_]\d+", top)
        if self.is_numbered and numbered and self.groups.get(numbered[1]):
            return None
        if set(leaves) == _REFERENCE:
            name = top.removesuffix("_objIdx").removesuffix("#0")
            return Stored(name, SUBSET, [], {"members": top})
        if not leaves:
            # The earliest versions made a subset of empty objects, each with one relation.
            return None if f"{top}#0" in self.groups else Stored(top, NUMBERS, [])
        kinds = (kind for kind, members in _SIGNATURES.items() if members <= set(leaves))
        stored = Stored(top, "Link" if leaves == ["weight"] else next(kinds, OTHER), leaves)
        if self.is_numbered:
            self._attach_numbered(stored)
        return stored

    def _attach_numbered(self, stored: Stored) -> None:
        lists = [leaf.removesuffix("_begin") for leaf in stored.leaves if leaf.endswith("_begin")]
        lists = [RENAMED.get(name, name) for name in lists]
        if stored.kind == OTHER:
            pattern = re.compile(rf"{re.escape(stored.name)}[#_]\d+")
            stored.sides = {top: top for top in self.groups if pattern.fullmatch(top)}
            return
        relations = [n for n in lists if n not in VECTORS] + [*NUMBERED_TO_ONE.get(stored.kind, ())]
        for mark, members in (("#", relations), ("_", [n for n in lists if n in VECTORS])):
            for number, member in enumerate(members):
                if (top := f"{stored.name}{mark}{number}") in self.groups:
                    stored.sides[member] = top

    def _attach(self, top: str) -> None:
        owner, _, member = top[1:].rpartition("_")
        if owner in self.collections:
            self.collections[owner].sides[RENAMED.get(member, member)] = top
