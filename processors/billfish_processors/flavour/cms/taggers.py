"""CmsUntrainedTaggers and CmsTaggers."""

from typing import TYPE_CHECKING

import numpy as np

import billfish as bf
from billfish_processors.flavour.cms.names import TRAINED_TAGS, UNTRAINED_TAGS
from billfish_processors.flavour.cms.parameters import Cones, TrackCuts

if TYPE_CHECKING:
    from billfish.conditions.run import Run
    from billfish.mva.weightfile import Weightfile
    from billfish_processors.flavour.cms.calibration import Calibration
    from billfish_processors.flavour.cms.contents import JetContents


class CmsUntrainedTaggers(bf.KernelProcessor):
    """Apply the CMS taggers that need no payload: track counting, simple vertex and pT-rel."""

    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets to tag.", sets=UNTRAINED_TAGS)
    tracks: bf.Reads = bf.reads("VertexTracks", bf.Track, "A jet's tracks are taken from these.")
    vertices: bf.Reads = bf.reads(
        "CandidateVertices", bf.Vertex, "The jets' secondary vertices, on both sides of the IP."
    )
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    electrons: bf.Reads | None = bf.reads(
        None, bf.Particle, "Identified electrons, in place of the particles whose pdg is ±11."
    )
    track_cuts: TrackCuts = bf.parameter(TrackCuts(), "For all taggers of impact parameters.")
    cones: Cones = bf.parameter(Cones(), "The largest ΔR to the jet, for each use.")

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.cms.contents import jet_contents

        jets = batch[self.jets]
        for name, values in self.tags(jet_contents(batch, self, self.counts), jets).items():
            jets.extra_info[name] = values

    def tags(self, contents: "JetContents", jets: bf.Collection) -> dict[str, np.ndarray]:
        return contents.tags


class CmsTaggers(CmsUntrainedTaggers):
    """Apply all the b taggers of CMS, and their negative tags."""

    jets: bf.Reads = bf.reads(
        "Jets", bf.Particle, "The jets to tag.", sets=UNTRAINED_TAGS | TRAINED_TAGS
    )
    calibration: str = bf.payload("cms-jet-probability", "The payload for jet probability.")
    weights: str = bf.payload("cms-taggers", "The payload of the likelihoods and networks.")

    def begin(self) -> None:
        # The rehearsal comes before any run, so it has no payloads.
        self._payloads: tuple[Calibration, Weightfile] | None = None
        super().begin()

    def begin_run(self, run: "Run") -> None:
        from billfish.mva.weightfile import Weightfile
        from billfish_processors.flavour.cms.calibration import Calibration

        calibration = Calibration.from_weightfile(Weightfile.load(run.payload(self.calibration)))
        self._payloads = calibration, Weightfile.load(run.payload(self.weights))

    def tags(self, contents: "JetContents", jets: bf.Collection) -> dict[str, np.ndarray]:
        from billfish_processors.flavour.cms.lifetime import probability_tags
        from billfish_processors.flavour.cms.models import all_tags

        if self._payloads is None:
            return contents.tags | probability_tags(contents.core_tracks, np.empty(0))
        return all_tags(contents, *self._payloads)
