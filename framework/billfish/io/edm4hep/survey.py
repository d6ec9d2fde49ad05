"""What is decided once for a whole file, from its first events, whichever a job reads."""

from collections import Counter
from functools import cache, cached_property
from typing import Any

import numpy as np

from billfish.io.edm4hep import metadata
from billfish.io.edm4hep.branches import Branches
from billfish.io.edm4hep.layout import EVENTS, NUMBERS, OTHER, SUBSET, TYPES, Layout, Stored
from billfish.io.lcio import conventions, hit_counts
from billfish.io.merging import FAMILIAR
from billfish.io.tables.root_tables import RootFile
from billfish.store.jagged import Jagged
from billfish.store.record import Record

_SAMPLED_EVENTS = 100
_FAMILIAR = tuple(name for alias, names in FAMILIAR.items() for name in (alias, *names))
#: The type that each relation leads to.
TARGETS = {
    **dict.fromkeys(["parents", "daughters"], "MCParticle"),
    **dict.fromkeys(["particles", "particle", "associatedParticle"], "ReconstructedParticle"),
    **dict.fromkeys(["tracks", "track"], "Track"),
    **dict.fromkeys(["particleIDs", "particleIDUsed"], "ParticleID"),
    **dict.fromkeys(["startVertex", "decayVertex"], "Vertex"),
    **dict.fromkeys(["hits", "trackerHits"], OTHER),
    "clusters": "Cluster",
}


def _rank(name: str) -> int:
    """Familiar names are preferred where the content leaves a choice."""
    return (*_FAMILIAR, name).index(name)


class Survey:
    def __init__(self, file: RootFile, layout: Layout) -> None:
        self.file, self.layout, self.table = file, layout, file.table(EVENTS)
        self.stored = layout.collections
        self.first = Branches(self.table, range(min(self.table.n_rows, _SAMPLED_EVENTS)))
        self.hit_order = cache(self._hit_order)
        self.weights = cache(self._weights)
        self.has_likelihoods = cache(self._has_likelihoods)
        #: Each collection's name, by the number that references give.
        self.names = metadata.stored_ids(file) or (
            self._inferred_ids()
            if layout.is_numbered
            else {metadata.hashed_id(name): name for name in self.stored}
        )
        #: For each collection, the lists of numbers that give each of its objects one, by key.
        self.attached = self._attached()
        self.types = self._types()
        self.aliases = self._aliases()

    @cached_property
    def parameters(self) -> dict[str, dict[str, list[Any]]]:
        return metadata.collection_parameters(self.file)

    def main_target(self, name: str, member: str) -> Stored | None:
        """The collection that most of a relation's first references lead into."""
        if member not in self.stored[name].sides:
            return None
        ids, positions = self.first.references(self.stored[name].sides[member])
        numbers, counts = np.unique(ids.values[positions.values >= 0], return_counts=True)
        names = (self.names.get(number, "") for number in numbers[np.argsort(-counts)].tolist())
        return next((self.stored[name] for name in names if name in self.stored), None)

    def _hit_order(self, name: str) -> hit_counts.HitOrder:
        return hit_counts.hit_order(self.first.lists(self.stored[name], "subdetectorHitNumbers"))

    def _weights(self, name: str) -> str:
        """Whether a link's weights are packed as in LCIO, unset as by Delphes, or plain."""
        weights = self.first.column(self.stored[name], "weight")
        if len(weights) and not weights.any():
            return "unset"
        ends = {getattr(self.main_target(name, end), "kind", None) for end in ("from", "to")}
        is_truth = ends == {"ReconstructedParticle", "MCParticle"}
        return "packed" if is_truth and conventions.weights_are_packed(weights) else "plain"

    def _has_likelihoods(self, name: str) -> bool:
        likelihoods = self.first.column(self.stored[name], "likelihood")
        return bool(likelihoods.any()) or not len(likelihoods)

    def _attached(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        for name in self.layout.named(NUMBERS):
            starts = (name[:end] for end in reversed(range(len(name))) if name[end] == "_")
            owners = (self.stored[each] for each in starts if each in self.stored)
            owner = next((each for each in owners if each.kind != NUMBERS), None)
            can_hold = owner and (owner.kind in TYPES or owner.kind == "EventHeader")
            if owner and can_hold and isinstance(self.table.empty(name), Jagged):
                counts = np.diff(self.first.jagged(name).offsets)
                if ((counts == 0) | (counts == np.diff(self.first.offsets(owner)))).all():
                    found.setdefault(owner.name, {})[name[len(owner.name) + 1 :]] = name
        return found

    def _types(self) -> dict[str, type[Record]]:
        attached = {name for keys in self.attached.values() for name in keys.values()}
        found: dict[str, type[Record]] = {}
        for name, stored in self.stored.items():
            if stored.kind == SUBSET:
                owner = self.main_target(name, "members")
                if owner is None or owner.kind in TYPES:
                    found[name] = TYPES[owner.kind] if owner else Record
            elif stored.kind == NUMBERS:
                if name not in attached and isinstance(self.table.empty(name), Jagged):
                    found[name] = TYPES[NUMBERS]
            elif stored.kind in TYPES:
                found[name] = TYPES[stored.kind]
        return found

    def _of_kind(self, kind: str) -> list[str]:
        return sorted(self.layout.named(kind), key=_rank)

    def _aliases(self) -> dict[str, str]:
        particles = self._particles()
        links = next((n for n in self._of_kind("Link") if self._is_truth(n, particles)), None)
        truth = links and self.main_target(links, "to")
        found = {
            "Particles": particles,
            "Tracks": self._tracks(particles),
            "MCParticles": truth.name if truth else next(iter(self._of_kind("MCParticle")), None),
            "TruthLinks": links,
        }
        # A collection that bears a standard name stays reachable under it.
        found |= {alias: alias for alias in found if alias in self.types}
        return {alias: name for alias, name in found.items() if name}

    def _particles(self) -> str | None:
        """A familiar collection, or the one with the most particles that are not made of others."""
        names = self._of_kind("ReconstructedParticle")
        if not names or names[0] in _FAMILIAR:
            return next(iter(names), None)
        simple = {
            name: np.sum(np.diff(self.first.spans(self.stored[name], "particles")[0]) == 0)
            for name in names
        }
        return max(names, key=simple.__getitem__)

    def _tracks(self, particles: str | None) -> str | None:
        """The collection that the particles point into, or any if they point nowhere."""
        if particles and "tracks" in (sides := self.stored[particles].sides):
            if target := self.main_target(particles, "tracks"):
                return target.name
            if len(self.first.references(sides["tracks"])[0].values):
                return None
        return next(iter(self._of_kind("Track")), None)

    def _is_truth(self, name: str, particles: str | None) -> bool:
        if (source := self.main_target(name, "from")) is None:
            return name in _FAMILIAR
        target = self.main_target(name, "to")
        return source.name == particles and target is not None and target.kind == "MCParticle"

    def _inferred_ids(self) -> dict[int, str]:
        """Each number goes to the collection of the right type that its positions fill best."""
        needed: dict[int, np.ndarray] = {}
        kinds: dict[int, str] = {}
        for stored in self.stored.values():
            for member, side in stored.sides.items():
                if "#" not in side:
                    continue
                ids, positions = self.first.references(side)
                events = np.repeat(np.arange(len(ids)), np.diff(ids.offsets))
                for number in np.unique(ids.values[positions.values >= 0]).tolist():
                    mine = ids.values == number
                    counts = needed.setdefault(number, np.zeros(len(ids), np.int64))
                    np.maximum.at(counts, events[mine], positions.values[mine] + 1)
                    if member in TARGETS:
                        kinds[number] = TARGETS[member]
        spare = Counter[tuple[int, str]]()
        for name, stored in self.stored.items():
            if stored.kind not in (SUBSET, NUMBERS):
                sizes = np.diff(self.first.offsets(stored))
                for number, counts in needed.items():
                    if kinds.get(number, stored.kind) == stored.kind and (counts <= sizes).all():
                        spare[number, name] = int((sizes - counts).sum())
        found: dict[int, str] = {}
        for number, name in sorted(spare, key=lambda pair: (spare[pair], _rank(pair[1]))):
            if number not in found and name not in found.values():
                found[number] = name
        return found
