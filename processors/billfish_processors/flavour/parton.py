"""TrueParton."""

import numpy as np

import billfish as bf
from billfish_processors.flavour.truth import nearest_jets
from billfish_processors.maths.ranking import first_of_each

GLUON, _TOP = 21, 6
#: Generator statuses of the hard process: HEPEVT's, and Pythia 8's for what leaves it.
_HARD_STATUSES = (3, 23)
#: Codes from here up are a generator's strings and showers, and then hadrons.
_FIRST_COMPOSITE = 81


class TrueParton(bf.Processor):
    """Label each jet by the quark or gluon of the hard process that points at it.

    A gluon that splits into heavy quarks stays a gluon. Each parton goes to its nearest jet, and
    the smallest angle wins. Events whose truth has no such parton get no label.
    """

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to label.",
        sets={"TrueParton": "Its PDG code: ±1 to ±5, or 21; 0 if none points at the jet."},
    )
    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    max_angle: float = bf.parameter(0.6, "Largest angle from parton to jet, rad.", gt=0, le=np.pi)

    def process_batch(self, batch: bf.Batch) -> None:
        if self.mc_particles not in batch or not len(batch[self.mc_particles]):
            return
        jets, truth = batch[self.jets], batch[self.mc_particles]
        partons = hard_partons(truth)
        labelled = np.flatnonzero(np.isin(jets.event_index, truth.event_index[partons]))
        partons, jet, cosine = nearest_jets(truth, partons, jets)
        best = first_of_each(jet, -cosine)
        best = best[cosine[best] >= np.cos(self.max_angle)]
        pdg = np.zeros(len(jets), np.int64)
        pdg[jet[best]] = truth["pdg"][partons[best]]
        if len(labelled):
            jets.extra_info.set("TrueParton", pdg[labelled], labelled)


def hard_partons(truth: bf.Collection) -> np.ndarray:
    """The rows of the quarks and gluons that leave the hard process, top decays included.

    In an event that marks none by its status, they are those that no shower or hadron made.
    """
    rows = np.flatnonzero(_is_parton(truth["pdg"]))
    # Partons that enter the collision run along the beam.
    rows = rows[(truth["px"][rows] != 0) | (truth["py"][rows] != 0)]
    marked = np.isin(truth["generator_status"][rows], _HARD_STATUSES)
    events = truth.event_index[rows]
    unmarked = rows[~np.isin(events, events[marked])]
    parents = truth.link("parents").take(unmarked)
    parent = abs(parents.target["pdg"][parents.rows])
    radiated = (parent == _TOP) & (truth["pdg"][unmarked][parents.sources] == GLUON)
    later = _is_parton(parent) | (parent >= _FIRST_COMPOSITE) | radiated
    return np.union1d(rows[marked], np.delete(unmarked, parents.sources[later]))


def parton_charge_sign(pdg: np.ndarray) -> np.ndarray:
    """The sign of a quark's electric charge, and 0 for anything else."""
    return np.where(abs(pdg) <= _TOP, np.sign(pdg) * np.where(pdg % 2 == 0, 1, -1), 0)


def _is_parton(pdg: np.ndarray) -> np.ndarray:
    return ((pdg != 0) & (abs(pdg) < _TOP)) | (pdg == GLUON)
