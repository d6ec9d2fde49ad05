"""TrueCategory."""

from pathlib import Path

import numpy as np

import billfish as bf
from billfish_processors.analysis.decays.species import PHOTON
from billfish_processors.upsilon.fei.channels import load_channels
from billfish_processors.upsilon.mode_selector import names

#: Resonances are followed through this many generations, which also ends a record that loops.
_GENERATIONS = 6


class TrueCategory(bf.Processor):
    """Label simulated events as B0, B+ or continuum, and candidates with their B's true mode."""

    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    candidates: bf.Reads = bf.reads(
        "B:tag",
        bf.Particle,
        "B candidates, matched to the truth.",
        sets={
            names.GENERATED_MODE: "The FEI's decayModeID of the decay of the generated B that "
            "mostcommonBTagIndex names; -1 if that is no listed mode, or if there is no such B."
        },
    )
    channels: Path | None = bf.parameter(None, "The FEI's channel list, if not the shipped one.")

    sets_on_event = {names.TRUE_CATEGORY: "0 for B0, 1 for B+ and 2 for continuum."}

    def begin(self) -> None:
        stages = load_channels(self.channels).particles
        #: The decayModeID of each mother's code with its daughters' sorted codes.
        self._modes: dict[tuple[int, ...], int] = {}
        for stage in (stages[name] for name in ("B+", "B0") if name in stages):
            for mode, decay in enumerate(stage.decays):
                for each in (decay, decay.conjugate):
                    codes = sorted(daughter.species.pdg for daughter in each.daughters)
                    self._modes.setdefault((each.mother.species.pdg, *codes), mode)
        self._listed = np.unique([code for key in self._modes for code in key[1:]])

    def process_batch(self, batch: bf.Batch) -> None:
        if self.mc_particles not in batch:
            return
        true, candidates = batch[self.mc_particles], batch[self.candidates]
        neutral, charged = (
            np.bincount(true.event_index[abs(true["pdg"]) == code], minlength=len(batch)) > 0
            for code in (names.B0_PDG, names.BPLUS_PDG)
        )
        category = np.select([charged, neutral], [names.BPLUS, names.B0], names.CONTINUUM)
        simulated = np.flatnonzero(true.counts)
        batch.extra_info.set(names.TRUE_CATEGORY, category[simulated], simulated)
        index, event = (
            candidates.extra_info.masked("mostcommonBTagIndex")[0],
            candidates.event_index,
        )
        matched = (index >= 0) & (index < true.counts[event])
        rows = true.offsets[event[matched]] + index[matched].astype(np.int64)
        mothers, mother_of = np.unique(rows, return_inverse=True)
        modes = np.full(len(candidates), -1)
        modes[matched] = self._generated_modes(true, mothers)[mother_of]
        candidates.extra_info[names.GENERATED_MODE] = modes

    def _generated_modes(self, true: bf.Collection, mothers: np.ndarray) -> np.ndarray:
        """Particles that no channel lists stand for their daughters. Radiation is left out."""
        link, codes = true.link("daughters"), true["pdg"]
        ends = np.isin(codes, self._listed) | (link.counts == 0)
        products: list[list[int]] = [[] for _ in mothers]
        owner, rows = np.arange(len(mothers)), mothers
        for generation in range(_GENERATIONS):
            step = link.take(rows)
            owner, rows = owner[step.sources], step.rows
            found = ends[rows] & ((codes[rows] != PHOTON) | (generation > 0))
            for own, code in zip(owner[found].tolist(), codes[rows[found]].tolist(), strict=True):
                products[own].append(code)
            owner, rows = owner[~ends[rows]], rows[~ends[rows]]
        decays = zip(codes[mothers].tolist(), products, strict=True)
        return np.array([self._modes.get((code, *sorted(own)), -1) for code, own in decays], int)
