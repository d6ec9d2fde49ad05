"""BoostedTreeTag."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.flavour.charge import ChainReader
from billfish_processors.flavour.lcfiplus.names import PAYLOAD, VARIABLES

if TYPE_CHECKING:
    from billfish.conditions.run import Run
    from billfish.mva.weightfile import Weightfile
    from billfish_processors.flavour.lcfiplus.measurement import Measurement

_RESULTS = {
    "BTag": "From 0 to 1: the probability of a b jet.",
    "CTag": "The probability of a c jet.",
    "OTag": "The probability of a light jet. The three add up to 1.",
    "BCTag": "CTag / (BTag + CTag): a c jet, against b jets alone.",
    "Category": "0 if nvtx is 0; 1 if nvtx and nvtxall are 1; 2 if only nvtx is; 3 for more.",
}


class JetMeasurer(ChainReader):
    """What tagging and training share, so that both see the same variables."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets.")

    def measure(self, batch: bf.Batch) -> "Measurement":
        from billfish_processors.flavour.lcfiplus.measurement import measure_jets

        collections = batch[self.jets], batch[self.tracks], batch[self.vertices]
        return measure_jets(batch, *collections, self.primary_vertex, self.counts)


class BoostedTreeTag(JetMeasurer):
    """Tag b, c and light jets as LCFIPlus does: its variables, and a forest for each category."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets to tag.", sets=_RESULTS | VARIABLES)
    weights: str = bf.payload(PAYLOAD, "The payload that holds the four forests and the templates.")

    def begin(self) -> None:
        # The rehearsal comes before any run, so it has no forests, and blank templates.
        self._forests: Weightfile | None = None
        super().begin()

    def begin_run(self, run: "Run") -> None:
        from billfish_processors.flavour.lcfiplus.forests import load_forests

        self._forests = load_forests(run.payload(self.weights))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.lcfiplus.forests import apply_forests
        from billfish_processors.flavour.lcfiplus.templates import SHAPES, template_variables

        jets, (variables, impacts) = batch[self.jets], self.measure(batch)
        if self._forests is None:
            template_variables(impacts, 0, {name: np.zeros(n) for name, n in SHAPES.items()})
            return
        variables |= template_variables(impacts, len(jets), self._forests.tables)
        for name, values in (apply_forests(self._forests, variables) | variables).items():
            jets.extra_info[name] = values
