"""The processor that makes the proton collisions of electron identification."""

import functools
from typing import NamedTuple, get_args

import numpy as np

import billfish as bf
from billfish.store.jagged import frozen
from billfish_processors.simulation.blocks import as_particles, from_blocks, move
from billfish_processors.simulation.event_record import Events, slimmed
from billfish_processors.simulation.layered.processes import (
    Process,
    SampleName,
    Slice,
    processes_of,
)
from billfish_processors.simulation.layered.shortcuts import central, enriched, overlaid
from billfish_processors.simulation.pythia import Pythia

_SAMPLES = get_args(SampleName)
#: A block has at least this many events. Changing it changes the events of every job.
_SMALLEST_BLOCK = 100
#: The soft collisions that a job overlays again and again.
_POOL = 200
#: Multiple parton interactions take fifteen times as long as all the rest.
_HARD_SCATTER = ("PartonLevel:MPI = off", "Check:event = off")
#: Gaussian widths in x, y and z, mm.
_BEAM_SPOT = (0.015, 0.015, 56.0)


class _Source(NamedTuple):
    sample: str
    edge: int
    process: Process
    pythia: Pythia


class ProtonGenerator(bf.Processor):
    """Generate electrons, and the jets and muons that fake them, in proton collisions.

    The weights of each sample have a mean of 1. Among dijets they follow the cross-sections.
    """

    generates = True
    sets_on_event = {
        "Sample": ", ".join(f"{code} {name}" for code, name in enumerate(_SAMPLES, 1)) + ".",
        "Slice": "The lowest parton pT of a dijet event's slice in GeV, or else 0.",
        "CrossSection": "Of the event's whole sample, fb.",
    }

    particles: bf.Writes = bf.writes("GeneratorParticles", bf.MCParticle, "The generated event.")
    samples: list[SampleName] = bf.parameter(list(_SAMPLES), "The samples to mix.", min_length=1)
    slices: list[Slice] = bf.parameter(
        list(get_args(Slice)), "For dijets: the slices, by their lowest pT in GeV.", min_length=1
    )
    energy: float = bf.parameter(14000.0, "Centre-of-mass energy, GeV.", ge=5000, le=1e5)
    soft_collisions: int = bf.parameter(
        2, "Minimum-bias events overlaid at the vertex, as the underlying event.", ge=0, le=100
    )
    settings: list[str] = bf.parameter([], "Pythia settings, applied last to every sample.")

    def begin(self) -> None:
        beams = f"Beams:eCM = {self.energy}"
        self._sources = [
            _Source(
                sample,
                edge,
                process,
                Pythia([beams, *_HARD_SCATTER, *process.settings, *self.settings], self.name),
            )
            for sample in _SAMPLES
            if sample in self.samples
            for edge, process in processes_of(sample, self.slices).items()
        ]
        cycle = sum(source.process.events for source in self._sources)
        self._repeats = -(-_SMALLEST_BLOCK // cycle)
        self._size = cycle * self._repeats
        self._soft = Pythia([beams, "SoftQCD:nonDiffractive = on"], self.name)
        self._pool = functools.lru_cache(maxsize=1)(self._generate_pool)
        # A batch that ends inside a block leaves the rest of it to the next.
        self._block = functools.lru_cache(maxsize=1)(self._generate_block)

    def process_batch(self, batch: bf.Batch) -> None:
        pool_seed = self.seeds(batch.experiment, batch.run, np.array([-1])).item()
        events, labels = from_blocks(
            self, batch, lambda seed: self._block(seed, pool_seed), self._size
        )
        batch[self.particles] = as_particles(events)
        weight, *values = labels.T
        batch.weight = frozen(weight)
        for key, column in zip(self.sets_on_event, values, strict=True):
            batch.extra_info[key] = column
        batch.file.sample.update(process=" ".join(dict.fromkeys(self.samples)), energy=self.energy)
        if len(set(self.samples)) == 1:
            batch.file.sample["cross_section"] = self._totals(self.samples[0])[0]

    def _totals(self, sample: str) -> tuple[float, int]:
        """A sample's cross-section, and its events in a cycle."""
        own = [source for source in self._sources if source.sample == sample]
        return sum(s.pythia.cross_section for s in own), sum(s.process.events for s in own)

    def _generate_pool(self, seed: int) -> Events:
        return central(slimmed(self._soft.events(_POOL, seed)))

    def _generate_block(self, seed: int, pool_seed: int) -> tuple[Events, np.ndarray]:
        """Events of every process in random order, and for each its weight and ExtraInfo."""
        random = np.random.default_rng(seed)
        parts, labels = zip(*(self._draw(source, random) for source in self._sources), strict=True)
        order = random.permutation(self._size)
        events = Events.concatenate(list(parts)).take(order)
        if self.soft_collisions:
            events = overlaid(events, self._pool(pool_seed), self.soft_collisions, random)
        events.columns["charge"] = self._soft.charges(events.columns["pdg"])
        move(events, random.normal(0.0, _BEAM_SPOT, (self._size, 3)))
        return events, np.concatenate(labels)[order]

    def _draw(self, source: _Source, random: np.random.Generator) -> tuple[Events, np.ndarray]:
        process, count = source.process, source.process.events * self._repeats
        generated = source.pythia.events(count * process.tries, int(random.integers(2**63)))
        events, weights = enriched(central(slimmed(generated)), count, random)
        cross_section, cycle = self._totals(source.sample)
        weights *= source.pythia.cross_section / cross_section * cycle / process.events
        constants = (_SAMPLES.index(source.sample) + 1, source.edge, cross_section)
        return events, np.column_stack([weights, np.tile(constants, (count, 1))])
