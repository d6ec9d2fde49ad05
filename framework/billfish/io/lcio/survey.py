"""What is decided once for a whole LCIO file, from its first events, whichever a job reads."""

from collections import Counter
from collections.abc import Callable, Iterator, Sized
from functools import cache, lru_cache
from typing import Any, TypeVar

import numpy as np

from billfish.io.lcio import conventions, hit_counts, layouts, own_forms
from billfish.io.lcio.blocks import Fields
from billfish.io.lcio.decoder import Decoder
from billfish.io.lcio.index import FileIndex
from billfish.io.merging import FAMILIAR, main_target
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged
from billfish.store.record import Record
from billfish.store.types import MCParticle, Particle, Relation, Track

Part = TypeVar("Part", bound=Sized)

#: These are preferred where the content leaves a choice.
_FAMILIAR = tuple(name for names in FAMILIAR.values() for name in names)
#: So many objects settle a question of convention.
_ENOUGH = 100


class Survey:
    """Each question reads on until events answer it."""

    def __init__(self, index: FileIndex) -> None:
        self.index = index
        self.parameters = cache(self._parameters)
        self.hit_order = cache(self._hit_order)
        self.has_packed_weights = cache(self._has_packed_weights)
        hidden = set(index.extra_info.values())
        self.collections = {name: kind for name, kind in index.types.items() if name not in hidden}
        self._names = sorted(self.collections, key=lambda name: (*_FAMILIAR, name).index(name))
        #: The collections in which to look for what a pointer leads to, likeliest first.
        self.search_order = [name for name in self._names if name in index.owning]
        self.aliases = self._aliases()
        self.search_order.sort(key=lambda name: name not in self.aliases.values())

    def samples(self, name: str) -> Iterator[Decoder]:
        """The file in growing pieces, from the first event that has this collection."""
        pieces = self.index.pieces_from(self.index.first_entry[name])
        return (_sample(self, entries) for entries in pieces)

    def relation_ends(self, name: str) -> dict[str, type[Record]]:
        """The types that a relation says it joins; Record where it does not say."""
        stated = self.parameters(name)
        ends = {"source": stated.get("FromType"), "target": stated.get("ToType")}
        return {
            end: layouts.TYPES[names[0]][0] if names and names[0] in layouts.TYPES else Record
            for end, names in ends.items()
        }

    def jet_relations(self) -> list[str]:
        """The relations from jets to their vertices, by the name that LCFIPlus gives them."""
        return [name for name in self._of_type(Relation) if name.endswith(own_forms.JETS_SUFFIX)]

    def _parameters(self, name: str) -> dict[str, list[Any]]:
        """A collection's parameters in the first event that has it."""
        stored = next(self.samples(name)).parameters(name)
        return {key: found for key, values in stored.items() if (found := values().row(0))}

    def _hit_order(self, name: str) -> hit_counts.HitOrder:
        if own_forms.ILD_HIT_ORDER in self.parameters(name):
            return hit_counts.ILD
        parts = self._enough(name, lambda fields: fields.lists("subdetector_hits"))
        return hit_counts.hit_order(Jagged.concatenate(parts))

    def _has_packed_weights(self, name: str) -> bool:
        if set(self.relation_ends(name).values()) != {Particle, MCParticle}:
            return False
        parts = self._enough(name, lambda fields: fields.values("weight"))
        return conventions.weights_are_packed(np.concatenate(parts))

    def _enough(self, name: str, read: Callable[[Fields], Part]) -> list[Part]:
        """A field of a collection's first objects, in parts."""
        parts = []
        for decoder in self.samples(name):
            parts.append(read(decoder.fields(name)))
            if sum(map(len, parts)) >= _ENOUGH:
                break
        return parts

    def _aliases(self) -> dict[str, str]:
        particles = self._particles()
        truth_links, mc_particles = self._truth(particles)
        found = {
            "Particles": particles,
            "Tracks": self._tracks(particles),
            "MCParticles": mc_particles or self._first(MCParticle),
            "TruthLinks": truth_links,
        }
        # A collection that bears a standard name stays reachable under it.
        found |= {alias: alias for alias in found if alias in self.index.types}
        return {alias: name for alias, name in found.items() if name}

    def _of_type(self, kind: type[Record]) -> list[str]:
        """The names of a type's collections: familiar ones first, and subsets last."""
        names = [name for name in self._names if self.index.types[name] is kind]
        return sorted(names, key=lambda name: name not in self.index.owning)

    def _first(self, kind: type[Record]) -> str | None:
        return next(iter(self._of_type(kind)), None)

    def _particles(self) -> str | None:
        """The collection with the most particles that are not made of others."""
        names = self._of_type(Particle)
        for name in ("Particles", *FAMILIAR["Particles"]):
            if name in names:
                return name
        names = [name for name in names if name in self.index.owning]
        if not names:
            return None
        simple, composite = Counter[str](), Counter[str]()
        for decoder in self.samples(min(names, key=self.index.first_entry.__getitem__)):
            for name in names:
                counts = decoder.fields(name).counts("daughters")
                simple[name] += int((counts == 0).sum())
                composite[name] += int((counts > 0).sum())
            if simple.total() + composite.total() >= _ENOUGH:
                break
        best = max(names, key=lambda name: (simple[name], -composite[name]))
        return None if composite[best] > simple[best] else best

    def _tracks(self, particles: str | None) -> str | None:
        """The collection that the particles point into, or any if they point nowhere."""
        if particles is None or self._first(Track) is None:
            return self._first(Track)
        dangling = False
        for decoder in self.samples(particles):
            if name := main_target(decoder.collection(particles).link("tracks")):
                return name
            dangling |= bool(decoder.fields(particles).counts("tracks").any())
        return None if dangling else self._first(Track)

    def _truth(self, particles: str | None) -> tuple[str | None, str | None]:
        """The relation that leads from the particles to true ones, and where it leads."""
        if particles is None or self._first(MCParticle) is None:
            return None, None
        names = [
            name
            for name in self._of_type(Relation)
            if self.relation_ends(name)["source"] in (Particle, Record)
            and self.relation_ends(name)["target"] in (MCParticle, Record)
        ]
        for name in names:
            for decoder in self.samples(name):
                links = decoder.collection(name)
                if not len(links):
                    continue
                if _starts_from(links, decoder.collection(particles)):
                    target = main_target(links.link("target"))
                    if target and self.index.types[target] is MCParticle:
                        return name, target
                break
        return ("RecoMCTruthLink" if "RecoMCTruthLink" in names else None), None


@lru_cache(maxsize=3)
def _sample(survey: Survey, entries: range) -> Decoder:
    """Most questions ask of the same events. One cache serves all files, to bound its memory."""
    return Decoder(survey, entries)


def _starts_from(relation: Collection, objects: Collection) -> bool:
    source = relation.link("source")
    return bool((np.append(objects.rows_of(source.target), -1)[source.rows] >= 0).any())
