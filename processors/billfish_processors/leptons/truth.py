"""ElectronTruth."""

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items, pick_lists
from billfish_processors.leptons.isolation import directions
from billfish_processors.leptons.types import MAX_ETA, Origin

_ORIGINS = ", ".join(f"{each.value} {each.name.lower()}" for each in Origin)
#: A true electron's candidate lies within this ΔR, and its ET is off by less than this share.
_MAX_DELTA_R, _MAX_ET_ERROR = 0.2, 0.5
_MIN_ET = 10.0


class ElectronTruth(bf.Processor):
    """Label the candidates, and mark the true electrons that have one. Data get no labels."""

    candidates: bf.Reads = bf.reads(
        "ElectronCandidates",
        bf.Particle,
        "The candidates to label.",
        sets={
            "IsTrueElectron": "1 for an electron from a W or Z boson, or else 0.",
            "TrueOrigin": f"{_ORIGINS}.",
        },
    )
    true_electrons: bf.Reads = bf.reads(
        "TrueElectrons",
        bf.MCParticle,
        "Electrons from W and Z bosons.",
        optional=True,
    )
    accepted: bf.Writes = bf.writes(
        "AcceptedElectrons",
        bf.MCParticle,
        "Copies of those above 10 GeV and within |η| < 2.5.",
        sets={"HasCandidate": "1 if a candidate matches it, or else 0."},
    )

    def process_batch(self, batch: bf.Batch) -> None:
        if self.true_electrons not in batch:
            batch[self.accepted] = bf.Collection.absent(bf.MCParticle, len(batch))
            return
        candidates, electrons = batch[self.candidates], batch[self.true_electrons]
        offsets, electron = pick_lists(electrons.offsets, candidates.event_index)
        candidate = np.repeat(np.arange(len(candidates)), np.diff(offsets))
        eta, phi = directions(candidates)[:, candidate] - directions(electrons)[:, electron]
        match = np.hypot(eta, (phi + np.pi) % (2 * np.pi) - np.pi) < _MAX_DELTA_R
        match &= abs(candidates["pt"][candidate] / electrons["pt"][electron] - 1) < _MAX_ET_ERROR
        batch[self.accepted] = _accepted(electrons, electron[match])

        origin = _linked(candidates, "tracks", "TrueOrigin")
        is_neutral = _linked(candidates, "clusters", "TrueEMEnergy") > candidates["energy"] / 2
        origin[(origin == Origin.HADRON) & is_neutral] = Origin.NEUTRAL_OVERLAP
        origin[candidate[match]] = Origin.PROMPT_ELECTRON
        known = np.flatnonzero(~np.isnan(origin))
        candidates.extra_info.set("TrueOrigin", origin[known], known)
        candidates.extra_info.set("IsTrueElectron", origin[known] == Origin.PROMPT_ELECTRON, known)


def _accepted(electrons: bf.Collection, matched: np.ndarray) -> bf.Collection:
    keep = (electrons["pt"] > _MIN_ET) & (abs(directions(electrons)[0]) < MAX_ETA)
    columns = {name: electrons[name][keep] for name in ("px", "py", "pz", "energy")}
    accepted = bf.Collection(bf.MCParticle, keep_items(electrons.offsets, keep), columns)
    accepted.extra_info["HasCandidate"] = np.bincount(matched, None, len(electrons))[keep] > 0
    return accepted


def _linked(candidates: bf.Collection, link: str, key: str) -> np.ndarray:
    first = candidates.link(link).nth(0)
    values = np.full(len(candidates), np.nan)
    values[first.rows >= 0] = first.target.extra_info.masked(key)[0][first.rows[first.rows >= 0]]
    return values
