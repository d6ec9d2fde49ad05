"""TrueConeFlavour."""

import numpy as np

import billfish as bf
from billfish_processors.flavour.truth import first_heavy_hadrons, heavy_quark, with_each_jet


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
        # Loads the kernel, which a rehearsal without truth would not reach.
        _delta_r(np.empty((0, 3)), np.empty((0, 3)))

    def process_batch(self, batch: bf.Batch) -> None:
        if self.mc_particles not in batch or not len(batch[self.mc_particles]):
            return
        jets, truth = batch[self.jets], batch[self.mc_particles]
        hadrons = first_heavy_hadrons(truth)
        hadrons = hadrons[np.hypot(truth["px"][hadrons], truth["py"][hadrons]) >= self.min_pt]
        hadron, jet, momenta, axes = with_each_jet(truth, hadrons, jets)
        close = _delta_r(momenta, axes) < self.max_delta_r
        flavour = np.ones(len(jets), np.int64)
        np.maximum.at(flavour, jet[close], heavy_quark(truth["pdg"][hadron[close]]))
        labelled = truth.counts[jets.event_index].nonzero()[0]
        jets.extra_info.set("TrueJetFlavour", flavour[labelled], labelled)


def _delta_r(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    from billfish_processors.flavour.cms.geometry import fill_delta_r

    result = np.empty(len(a))
    fill_delta_r(a, b, result)
    return result
