"""TrueJetFlavour."""

import numpy as np

import billfish as bf
from billfish.store.jagged import counts_from_offsets, pick_lists
from billfish_processors.flavour.quark_content import hadron_charge, heavy_quark, quark_sign
from billfish_processors.maths.ranking import first_of_each


class TrueJetFlavour(bf.Processor):
    """Label each jet by the heavy hadrons that point at it. Events without truth get no label.

    Each b or c hadron that no other one produced goes to its nearest jet. Bottom beats charm, and
    within a flavour the smaller angle wins.
    """

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to label.",
        sets={
            "TrueJetFlavour": "5 for b, 4 for c, 1 for light.",
            "TruePDGCode": "The hadron that gave the label, often an excited one; 0 for light.",
            "TrueHadronCharge": "Its electric charge; 0 for light.",
            "TruePartonCharge": "+1 for a heavy quark, -1 for an antiquark; 0 for onia and light.",
        },
    )
    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    max_angle: float = bf.parameter(np.pi, "Largest angle from hadron to jet, rad.", gt=0, le=np.pi)

    def begin(self) -> None:
        from billfish_processors.flavour.heavy_hadrons import first_heavy_hadrons

        # Loads the kernel, which a rehearsal without truth would not reach.
        first_heavy_hadrons(bf.Collection.absent(bf.MCParticle, 0))

    def process_batch(self, batch: bf.Batch) -> None:
        from billfish_processors.flavour.heavy_hadrons import first_heavy_hadrons

        if self.mc_particles not in batch or not len(batch[self.mc_particles]):
            return
        jets, truth = batch[self.jets], batch[self.mc_particles]
        hadrons = first_heavy_hadrons(truth)
        hadrons, jet, cosine = nearest_jets(truth, hadrons, jets)
        close = cosine >= np.cos(self.max_angle)
        hadrons, jet, cosine = hadrons[close], jet[close], cosine[close]
        best = first_of_each(jet, -heavy_quark(truth["pdg"][hadrons]), -cosine)
        pdg = np.zeros(len(jets), np.int64)
        pdg[jet[best]] = truth["pdg"][hadrons[best]]
        labelled = truth.counts[jets.event_index].nonzero()[0]
        for key, values in (
            ("TrueJetFlavour", np.maximum(heavy_quark(pdg), 1)),
            ("TruePDGCode", pdg),
            ("TrueHadronCharge", hadron_charge(pdg)),
            ("TruePartonCharge", quark_sign(pdg)),
        ):
            jets.extra_info.set(key, values[labelled], labelled)


def nearest_jets(
    truth: bf.Collection, hadrons: np.ndarray, jets: bf.Collection
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hadrons whose event has a jet, the nearest for each, and the cosine of their angle."""
    # Not `event_index`, which would be made for the whole record.
    offsets, jet = pick_lists(jets.offsets, truth.offsets.searchsorted(hadrons, "right") - 1)
    hadron = hadrons.repeat(counts_from_offsets(offsets))
    a = np.column_stack([truth[axis][hadron] for axis in ("px", "py", "pz")])
    b = jets.stack("px", "py", "pz").take(jet, axis=0)
    with np.errstate(invalid="ignore"):
        cosine = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    best = first_of_each(hadron, -cosine)
    return hadron[best], jet[best], np.maximum(cosine[best], -1.0)
