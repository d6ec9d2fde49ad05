"""The processor that spares a training the forced decays that the detector lost."""

import numpy as np

import billfish as bf
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.event_record import STABLE
from billfish_processors.simulation.upsilon.decayer import B_MESONS
from billfish_processors.simulation.upsilon.trees import nearest_marked


class ThinIncomplete(bf.Processor):
    """Drop, at random, events of small weight in which neither B is seen whole.

    The weights of those that stay make up for them. An event of weight 1 or more always stays.
    """

    truth: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The true particles.")
    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation, "From particles to those.")
    keep: float = bf.parameter(0.2, "The lowest chance to stay.", gt=0, le=1)
    photon_energy: float = bf.parameter(0.06, "The softest photon that counts as seen, GeV.", ge=0)

    def process_batch(self, batch: bf.Batch) -> None:
        chance = np.where(self._has_whole_b(batch), 1.0, np.clip(batch.weight, self.keep, 1.0))
        stays = self.seeds(batch.experiment, batch.run, batch.event) / 2.0**64 <= chance
        # A dropped event gets no weight, so that the job's sum of weights is the sample's.
        batch.reweight(stays / chance)
        batch.skip(~stays)

    def _has_whole_b(self, batch: bf.Batch) -> np.ndarray:
        truth, links = batch[self.truth], batch[self.truth_links]
        source, true = links.link("source"), links.link("target").rows
        is_track = source.target["charge"][source.rows] != 0
        is_hard = source.target["energy"][source.rows] > self.photon_energy
        seen = np.zeros(len(truth), bool)
        seen[true[is_track | (is_hard & (truth["pdg"][true] == data.PHOTON))]] = True

        parents, is_b = truth.link("parents").nth(0).rows, np.isin(np.abs(truth["pdg"]), B_MESONS)
        ancestor = nearest_marked(np.where(parents < 0, np.arange(len(truth)), parents), is_b)
        is_whole = is_b.copy()
        is_whole[ancestor[(truth["generator_status"] == STABLE) & ~seen]] = False
        return np.bincount(truth.event_index[is_whole], minlength=len(batch)) > 0
