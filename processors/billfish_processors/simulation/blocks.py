"""What generators share: events come in blocks, each of which depends on its seed alone."""

import functools
from typing import ClassVar

import numpy as np

import billfish as bf
from billfish_processors.simulation.event_record import Events
from billfish_processors.simulation.family import true_particles

TRUE_IP = ("true_ip_x", "true_ip_y", "true_ip_z")
#: The widths, in mm, of a beam spot that is left open for a detector's card to change.
OPEN_SPOT = (0.0005, 0.00001, 0.2)


class BlockGenerator(bf.Processor):
    """Base of the generators."""

    generates = True
    sets_on_event = {key: f"True collision point along {key[-1]}, mm." for key in TRUE_IP}
    #: Events to a seed. Changing it changes the events of every job.
    block_size: ClassVar[int]

    particles: bf.Writes = bf.writes("GeneratorParticles", bf.MCParticle, "The generated event.")

    def begin(self) -> None:
        # A batch that ends inside a block leaves the rest of it to the next.
        self._block = functools.lru_cache(maxsize=1)(self.generate_block)

    def generate_block(self, seed: int) -> tuple[Events, np.ndarray]:
        """The events of one block, and their weights."""
        raise NotImplementedError

    def process_batch(self, batch: bf.Batch) -> None:
        blocks, place = np.unique(batch.event // self.block_size, return_inverse=True)
        seeds = self.seeds(batch.experiment, batch.run, blocks).tolist()
        generated, weights = zip(*map(self._block, seeds), strict=True)
        wanted = place * self.block_size + batch.event % self.block_size
        events = Events.concatenate(list(generated)).take(wanted)

        child, slot = np.nonzero(events.parents >= 0)
        start = np.repeat(events.offsets[:-1], np.diff(events.offsets))
        parent = start[child] + events.parents[child, slot]
        batch[self.particles] = true_particles(events.offsets, events.columns, child, parent)
        collision = events.columns["vertex"][events.offsets[:-1]]
        for key, values in zip(TRUE_IP, collision.T, strict=True):
            batch.extra_info[key] = values
        batch.reweight(np.concatenate(weights)[wanted])


def move(events: Events, origins: np.ndarray) -> None:
    """Shift the points of each event by its row of `origins`."""
    shift = np.repeat(origins, np.diff(events.offsets), axis=0)
    for point in ("vertex", "endpoint"):
        events.columns[point] = events.columns[point] + shift
