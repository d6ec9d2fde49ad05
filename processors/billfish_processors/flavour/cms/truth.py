"""TrueConeFlavour."""

import billfish as bf


class TrueConeFlavour(bf.Processor):
    """Label each cone jet by the heaviest hadron near its axis. Events without truth get no label.

    Unlike TrueJetFlavour, it gives no jet the hadrons that are soft or close to the beam.
    """

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to label.",
        sets={"TrueJetFlavour": "5 for b, 4 for c, 1 for light."},
    )
    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    max_delta_r: float = bf.parameter(0.3, "Largest ΔR from hadron to jet.", gt=0)
    min_pt: float = bf.parameter(5.0, "Lowest transverse momentum of the hadron, GeV.", ge=0)

    def begin(self) -> None:
        from billfish_processors.flavour.cms.cones import cone_flavours

        # Loads the kernels, which a rehearsal without truth would not reach.
        truth, jets = bf.Collection.absent(bf.MCParticle, 0), bf.Collection.absent(bf.Particle, 0)
        cone_flavours(truth, jets, self.max_delta_r, self.min_pt)

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.cms.cones import cone_flavours

        if self.mc_particles not in batch or not len(batch[self.mc_particles]):
            return
        jets, truth = batch[self.jets], batch[self.mc_particles]
        flavour = cone_flavours(truth, jets, self.max_delta_r, self.min_pt)
        labelled = truth.counts[jets.event_index].nonzero()[0]
        jets.extra_info.set("TrueJetFlavour", flavour[labelled], labelled)
