"""DstarVeto."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pydantic

import billfish as bf
from billfish.declarations import Port
from billfish.variables import Expression
from billfish.variables.scope import gather
from billfish_processors.analysis.columns import species_values
from billfish_processors.generic.merge import merged

KEYS = {
    "Dstp_deltaMassDiff": "m(Dπ) - m(D) less its nominal value for a D*+, GeV; NaN without one.",
    "Dst0_deltaMassDiff": "The same for a D*0.",
    "Dstp_chiProb": "The χ² probability of that D*+, where it was fitted.",
    "Dst0_chiProb": "The same for a D*0.",
}
CAPPED = "events whose softest photons the veto left out"

_REMEDY = "The steerings fei and prepare-tags make the default lists; include them earlier."
#: The D* of each pair of keys, by PDG code.
_STEMS = {413: "Dstp", 423: "Dst0"}
_CUTS = {
    "track": "p > 0.05 and useCMSFrame(p) < 0.5 and dr < 20 and abs(dz) < 40",
    "photon": "[E > 0.04 or E > 0.025 and clusterReg != 3] and clusterNHits > 1.5"
    " and thetaInCDCAcceptance and beamBackgroundSuppression > 0.5 and fakePhotonSuppression > 0.1",
}


def _rising(window: tuple[float, float]) -> tuple[float, float]:
    if not window[0] < window[1]:
        raise ValueError("a window is [low, high], with low below high")
    return window


Window = Annotated[tuple[float, float], pydantic.AfterValidator(_rising)]


class DstarVeto(bf.KernelProcessor):
    """Look for a soft pion that makes a D* of each B candidate's first daughter.

    It removes nothing, and returns how many of each event's candidates have such a pion.
    """

    particleLists: list[bf.Reads] | bf.Reads = bf.reads(
        ["B+:tag", "B0:tag"], bf.Particle, "The lists of B candidates.", sets=KEYS, remedy=_REMEDY
    )
    deltaMassDiffCut: Window = bf.parameter((-0.02, 0.02), "The window on deltaMassDiff, GeV.")
    dMassCut: Window = bf.parameter((-0.03, 0.03), "The window on dM of the D and of the D*, GeV.")
    writeExtraInfo: bool = bf.parameter(True, "If false, the matches are only counted.")
    skipTreeFit: bool = bf.parameter(True, "If false, each D* is fitted, and the best fit wins.")
    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The event's tracks and photons.")

    def ports(self) -> list[tuple[str, str, Port]]:
        return [
            (parameter, name, port if self.writeExtraInfo else replace(port, sets={}))
            for parameter, name, port in super().ports()
        ]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("particles", text, self.particles) for text in _CUTS.values()]

    def begin(self) -> None:
        if not self.particleLists:
            raise bf.BillfishError(f"{self.name}: particleLists needs at least one list.")
        self._cuts = {name: Expression(text) for name, text in _CUTS.items()}
        super().begin()
        from billfish_processors.analysis.variables.closest_points import rehearse

        rehearse()

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        names = [self.particleLists] if isinstance(self.particleLists, str) else self.particleLists
        candidates = merged([batch[name] for name in names])
        link = candidates.link("daughters").nth(0)
        first = abs(gather(link.target["pdg"], link.rows))
        values = {key: np.full(len(candidates), np.nan) for key in KEYS}
        matched = self._search(batch, candidates, (first == 411) | (first == 421), values)
        rows = np.flatnonzero((first == 413) | (first == 423))
        delta, probability = _own_values(link.target, link.rows[rows])
        for pdg, stem in _STEMS.items():
            own = first[rows] == pdg
            values[f"{stem}_deltaMassDiff"][rows[own]] = delta[own]
            values[f"{stem}_chiProb"][rows[own]] = probability[own]
        for key in KEYS if self.writeExtraInfo else ():
            candidates.extra_info[key] = values[key]
        self.counts["candidates with a soft pion"] += int(matched.sum())
        return candidates.select(matched).counts

    def _search(
        self,
        batch: bf.Batch,
        candidates: bf.Collection,
        has_d: np.ndarray,
        values: dict[str, np.ndarray],
    ) -> np.ndarray:
        """Fill `values` for the candidates that `has_d` marks, and say which have a match."""
        from billfish_processors.upsilon.dstar_veto.search import Search
        from billfish_processors.upsilon.dstar_veto.soft_pions import MOST_PHOTONS, SoftPions

        searched, particles = candidates.select(has_d), batch[self.particles]
        wanted = (searched.counts > 0)[particles.event_index]
        tracks = particles.select(wanted & (abs(particles["charge"]) == 1))
        tracks = self._passing("track", batch, tracks)
        photons = self._passing(
            "photon", batch, particles.select(wanted & (particles["pdg"] == 22))
        )
        self.counts[CAPPED] += int(np.sum(photons.counts > MOST_PHOTONS))
        pions = SoftPions.charged(tracks, particles), SoftPions.neutral(photons, particles, batch)

        search = Search(searched, particles, batch, self.deltaMassDiffCut, self.dMassCut)
        matched = np.zeros(len(candidates), bool)
        for pdg, best in search.best_matches(*pions, None if self.skipTreeFit else self.counts):
            rows = np.flatnonzero(has_d)[best.candidate]
            values[f"{_STEMS[pdg]}_deltaMassDiff"][rows] = best.delta
            values[f"{_STEMS[pdg]}_chiProb"][rows] = best.probability
            matched[rows] = True
        return matched

    def _passing(self, cut: str, batch: bf.Batch, particles: bf.Collection) -> bf.Subset:
        return particles.select(self._cuts[cut].passes(batch, particles))


def _own_values(particles: bf.Collection, dstars: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The deltaMassDiff and chiProb of these rows, which were reconstructed as D* already."""
    link = particles.link("daughters").take(dstars).nth(0)
    found, off_mass = link.rows >= 0, np.full(len(dstars), np.nan)
    off_mass[found] = _off_mass(link.target, link.rows[found])
    probability = particles.extra_info.masked("chiProb")[0][dstars]
    return _off_mass(particles, dstars) - off_mass, np.where(probability >= 0, probability, np.nan)


def _off_mass(particles: bf.Collection, rows: np.ndarray) -> np.ndarray:
    return particles["mass"][rows] - species_values(particles["pdg"][rows], "mass")
