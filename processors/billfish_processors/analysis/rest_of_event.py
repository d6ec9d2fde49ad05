"""The rest of an event: the particles of a mask that a candidate is not made of."""

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items, pick_lists
from billfish.variables import Expression
from billfish_processors.analysis.candidates.family import final_state


def rest_of(candidates: bf.Collection, mask: bf.Collection) -> bf.Link:
    """From each candidate to the particles of `mask` in its event that it does not use."""
    if "source" in mask.type.fields:
        raise bf.BillfishError(
            f"{mask.name!r} is a particle list, but a mask selects from the event's Particles. "
            "Make one with RestOfEvent."
        )
    events = candidates.event_index
    offsets, rows = pick_lists(mask.offsets, events)
    unused = np.ones(len(rows), bool)
    if len(rows):
        used = final_state(candidates, mask)
        owner, row = used.candidates[used.rows >= 0], used.rows[used.rows >= 0]
        unused[offsets[owner] + row - mask.offsets[events[owner]]] = False
    return bf.Link(mask, rows[unused], keep_items(offsets, unused))


class RestOfEvent(bf.Processor):
    """Write a mask: the tracks and clusters that may count as the rest of an event.

    Variables such as roeEextra(mask) then work for any list of candidates.
    """

    mask: bf.Writes = bf.writes(..., None, "The name of the mask.", subset_of="particles")
    tracks: str = bf.parameter("", "A cut on the particles that have a track.")
    clusters: str = bf.parameter("", "A cut on those that have none.")
    particles: bf.Reads = bf.reads("Particles", bf.Particle, "Each final-state particle, once.")

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [(name, getattr(self, name), self.particles) for name in ("tracks", "clusters")]

    def begin(self) -> None:
        self._cuts = [Expression(text, self.aliases) for text in (self.tracks, self.clusters)]

    def process_batch(self, batch: bf.Batch) -> None:
        particles = batch[self.particles]
        has_track = particles.link("tracks").counts > 0
        passing = np.empty(len(particles), bool)
        for cut, kind in zip(self._cuts, (has_track, ~has_track), strict=True):
            passing[kind] = cut.passes(batch, particles.select(kind))
        batch[self.mask] = particles.select(passing)
