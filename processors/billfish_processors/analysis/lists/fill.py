"""FillParticleList."""

from typing import Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.variables.expression import Expression
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.species import PHOTON, TRACK_SPECIES
from billfish_processors.analysis.decays.strings import parse_list_name

#: K_L0 and the neutron, which some reconstructions identify.
_NEUTRAL_HADRONS = (130, 2112)


class FillParticleList(bf.KernelProcessor):
    """Make a list of tracks or photons under a hypothesis, and return how many each event has."""

    decayString: str = bf.parameter(..., "The list, such as K+:good. It holds both charges.")
    cut: str | None = bf.parameter(None, "A cut on each candidate, such as kaonID > 0.5.")
    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The event's tracks and photons.")

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        self._list = parse_list_name(self.decayString)
        if abs(self._list.species.pdg) not in (*TRACK_SPECIES, PHOTON, *_NEUTRAL_HADRONS):
            raise bf.BillfishError(
                f"{self._list.species.name} is not a final-state particle. Fill lists of e+, mu+, "
                "pi+, K+, p+, gamma, K_L0 or n0, and combine them with ReconstructDecay."
            )

    def ports(self) -> list[tuple[str, str, Port]]:
        return [*super().ports(), ("decayString", self._list.stored, Port("writes", Candidate))]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("cut", self.cut, self._list.stored)] if self.cut else []

    def begin(self) -> None:
        self._cut = Expression(self.cut or "1", self.aliases)
        super().begin()

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.analysis.candidates.tables import collection_of, source_links
        from billfish_processors.analysis.lists.hypotheses import Hypotheses

        particles, species = batch[self.particles], self._list.species
        hypotheses = particles.remembered(Hypotheses)
        rows = hypotheses.rows_for(species)
        records = hypotheses.records(species, rows)

        def listed(kept: np.ndarray) -> bf.Collection:
            return collection_of(records, kept, len(batch), source_links(particles, rows[kept]))

        made = listed(np.arange(len(rows)))
        if self.cut and len(batch):
            made = listed(np.flatnonzero(self._cut.passes(batch, made)))
        self.counts["candidates"] += len(made)
        batch[self._list.stored] = made
        return made.counts
