"""From reconstructed objects to their true counterparts."""

import numpy as np

from billfish.store.collection import Collection
from billfish.store.link import Link
from billfish.store.record import LinkToOne
from billfish.store.types import Particle, Track

#: ExtraInfo that holds the place of an object's match among its event's MCParticles.
MATCH_KEY = "mcIndex"


def at_places(objects: Collection, true: Collection, places: np.ndarray) -> Link:
    """For each object, the one of `true` at that place in its event, if there is one."""
    exists = (places >= 0) & (places < true.counts[objects.event_index])
    return Link(true, np.where(exists, true.offsets[objects.event_index] + places, -1))


def best_matches(objects: Collection, relations: Collection) -> Link:
    """For each object, the target of its heaviest relation; of the first one in a tie.

    A track takes the match of the particle that it alone makes up, and a particle with
    a link `source` that of the particle it was made from.
    """
    sources, match = relations.link("source").target, relations.remembered(_heaviest)
    if issubclass(objects.type, Track) and issubclass(sources.type, Particle):
        tracks = sources.link("tracks")
        alone = tracks.counts == 1
        sources, of_particles, match = tracks.target, match, np.full(len(tracks.target), -1)
        match[tracks.nth(0).rows[alone]] = of_particles[alone]
    rows = sources.rows_of(objects)
    if issubclass(objects.type, Particle) and isinstance(
        objects.type.fields.get("source"), LinkToOne
    ):
        origin = objects.link("source")
        rows = np.where(rows < 0, np.append(sources.rows_of(origin.target), -1)[origin.rows], rows)
    return Link(relations.link("target").target, np.append(match, -1)[rows])


def _heaviest(relations: Collection) -> np.ndarray:
    """For each object that the relations may start from, the row of its match, or -1."""
    source, target = relations.link("source"), relations.link("target")
    usable = np.flatnonzero((source.rows >= 0) & (target.rows >= 0))
    starts, weights = source.rows[usable], relations["weight"][usable]
    heaviest = np.full(len(source.target), np.nan)
    np.fmax.at(heaviest, starts, weights)
    best = (weights == heaviest[starts]) | np.isnan(heaviest[starts])
    first = np.full(len(heaviest), len(relations))
    np.minimum.at(first, starts[best], usable[best])
    return np.append(target.rows, -1)[first]
