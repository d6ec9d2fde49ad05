"""What generators share: events come in blocks, each of which depends on its seed alone."""

import functools
from collections.abc import Callable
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
        events, weights = from_blocks(self, batch, self._block, self.block_size)
        batch[self.particles] = as_particles(events)
        collision = events.columns["vertex"][events.offsets[:-1]]
        for key, values in zip(TRUE_IP, collision.T, strict=True):
            batch.extra_info[key] = values
        batch.reweight(weights)


def from_blocks(
    generator: bf.Processor,
    batch: bf.Batch,
    block: Callable[[int], tuple[Events, np.ndarray]],
    size: int,
) -> tuple[Events, np.ndarray]:
    """The batch's events and their rows of values, of which `block` makes `size` from a seed."""
    numbers, place = np.unique(batch.event // size, return_inverse=True)
    seeds = generator.seeds(batch.experiment, batch.run, numbers).tolist()
    generated, values = zip(*map(block, seeds), strict=True)
    wanted = place * size + batch.event % size
    return Events.concatenate(list(generated)).take(wanted), np.concatenate(values)[wanted]


def as_particles(events: Events) -> bf.Collection:
    """The events as MCParticles, linked to their parents and daughters."""
    child, slot = np.nonzero(events.parents >= 0)
    start = np.repeat(events.offsets[:-1], np.diff(events.offsets))
    parent = start[child] + events.parents[child, slot]
    return true_particles(events.offsets, events.columns, child, parent)


def move(events: Events, origins: np.ndarray) -> None:
    """Shift the points of each event by its row of `origins`."""
    shift = np.repeat(origins, np.diff(events.offsets), axis=0)
    for point in ("vertex", "endpoint"):
        events.columns[point] = events.columns[point] + shift
