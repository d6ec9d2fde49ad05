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
    source, target = relations.link("source"), relations.link("target")
    usable = np.flatnonzero((source.rows >= 0) & (target.rows >= 0))
    by_weight = usable[np.argsort(-relations["weight"][usable], kind="stable")]
    matched, first = np.unique(source.rows[by_weight], return_index=True)
    sources, match = source.target, np.full(len(source.target), -1)
    match[matched] = target.rows[by_weight[first]]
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
    return Link(target.target, np.append(match, -1)[rows])
