"""The soft muons and electrons of each jet."""

from dataclasses import dataclass

import numpy as np

import billfish as bf

#: The PDG code of each tagger's lepton.
LEPTONS = {"SoftMuon": 13, "SoftElectron": 11}
NO_LEPTON = -1.0


@dataclass(frozen=True)
class Leptons:
    n_jets: int
    jet: np.ndarray
    features: dict[str, np.ndarray]

    def best(self, scores: np.ndarray) -> np.ndarray:
        """The highest score of each jet's leptons, none of which is below 0."""
        tag = np.full(self.n_jets, NO_LEPTON)
        np.maximum.at(tag, self.jet, scores)
        return tag


def soft_leptons(
    jets: bf.Collection,
    collection: bf.Collection,
    tracks: np.ndarray,
    max_delta_r: float,
    electrons: bf.Collection | None = None,
) -> dict[str, Leptons]:
    """For each tagger, the TRACK records in the cone whose particle is identified as its lepton.

    `electrons`, if given, take the place of the particles that are identified as electrons.
    """
    particles = jets.link("daughters").target
    # One entry more than there are tracks, for the particles that have none.
    code = np.zeros(len(collection) + 1, np.int64)
    code[_track_rows(particles, collection)] = abs(particles["pdg"])
    if electrons is not None:
        code[code == LEPTONS["SoftElectron"]] = 0
        code[_track_rows(electrons, collection)] = LEPTONS["SoftElectron"]
    code = code[tracks["row"]] * (tracks["delta_r"] < max_delta_r)
    return {
        tagger: _described(jets, tracks.take((code == pdg).nonzero()[0]))
        for tagger, pdg in LEPTONS.items()
    }


def _track_rows(particles: bf.Collection, tracks: bf.Collection) -> np.ndarray:
    first = particles.link("tracks").nth(0)
    return first.redirected(tracks, tracks.rows_of(first.target)).rows


def _described(jets: bf.Collection, leptons: np.ndarray) -> Leptons:
    features = {
        "PtRel": leptons["pt_rel"],
        "DeltaR": leptons["delta_r"],
        "MomentumShare": leptons["p"] / np.maximum(jets["energy"][leptons["jet"]], leptons["p"]),
        "Significance": leptons["significance"],
        "Chi2PerNdf": leptons["chi2_per_ndf"],
    }
    return Leptons(len(jets), leptons["jet"], features)
