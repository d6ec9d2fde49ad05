"""ElectronIsolation and MuonVeto."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import billfish as bf
from billfish.store.jagged import frozen
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.leptons import names
from billfish_processors.leptons.types import CaloTower


class ElectronIsolation(bf.KernelProcessor):
    """Measure the activity around each electron candidate, in the calorimeter and in tracks."""

    candidates: bf.Reads = bf.reads(
        "ElectronCandidates",
        bf.Particle,
        "The candidates.",
        needs=tuple(names.POSITION),
        sets=names.ISOLATION,
    )
    towers: bf.Reads = bf.reads("CaloTowers", CaloTower, "The calorimeter's towers.")
    tracks: bf.Reads = bf.reads("Tracks", bf.Track, "The tracks to count.")
    core: float = bf.parameter(0.2, "ΔR at which the calorimeter's ring starts.", gt=0, le=1)
    ring: float = bf.parameter(0.45, "ΔR at which it ends.", gt=0, le=0.5)
    cone: float = bf.parameter(0.3, "ΔR within which tracks count.", gt=0, le=1)
    min_track_pt: float = bf.parameter(0.5, "The lowest pT of a track that counts, GeV.", gt=0)

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        if self.ring <= self.core:
            raise bf.BillfishError(f"{self.name}: ring must lie beyond core, at {self.core:g}.")

    def process_batch(self, batch: bf.Batch) -> None:
        candidates, towers = batch[self.candidates], batch[self.towers]
        deposits = [towers[name] for name in ("eta", "phi", "et")]
        core, ring = _sums(
            candidates, _clusters(candidates), towers, deposits, self.core, self.ring
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            values = (ring / core, *self._tracks_around(candidates, batch))
        for key, each in zip(names.ISOLATION, values, strict=True):
            known = np.flatnonzero(np.isfinite(each))
            candidates.extra_info.set(key, each[known], known)

    def _tracks_around(
        self, candidates: bf.Collection, batch: bf.Batch
    ) -> tuple[np.ndarray, np.ndarray]:
        from billfish_processors.leptons.nearby import tracks_in_cones

        tracks, own = batch[self.tracks], candidates.link("tracks").nth(0)
        if own.target is not tracks:
            own = own.redirected(tracks, tracks.rows_of(own.target))
        stiffness = GEV_PER_TESLA_MM * abs(batch.file.magnetic_field)
        sums = np.zeros((2, len(candidates)))
        tracks_in_cones(
            candidates.event_index,
            directions(candidates),
            own.rows,
            tracks.offsets,
            (tracks["phi"], tracks["omega"], tracks["tan_lambda"]),
            self.cone,
            stiffness / self.min_track_pt,
            sums,
        )
        return sums[0], stiffness * sums[1]


class MuonVeto(bf.KernelProcessor):
    """Set aside the candidates whose cluster or track lies close to a muon."""

    candidates: bf.Reads = bf.reads(
        "ElectronCandidates", bf.Particle, "The candidates.", needs=tuple(names.POSITION)
    )
    muons: bf.Reads = bf.reads("Muons", bf.Particle, "Identified muons.")
    electrons: bf.Writes = bf.writes(
        "Electrons", description="The candidates that are left.", subset_of="candidates"
    )
    vetoed: bf.Writes = bf.writes(
        "VetoedElectrons", description="The others.", subset_of="candidates"
    )
    delta_r: float = bf.parameter(0.1, "The ΔR within which a muon vetoes.", ge=0, le=1)

    def process_batch(self, batch: bf.Batch) -> None:
        candidates, muons = batch[self.candidates], batch[self.muons]
        seen = (*directions(muons), np.ones(len(muons)))
        # A soft muon's track bends away from its direction on the way to its cluster.
        near = sum(
            _sums(candidates, axes, muons, seen, self.delta_r, self.delta_r)[0]
            for axes in (_clusters(candidates), directions(candidates))
        )
        batch[self.electrons] = candidates.select(np.asarray(near == 0))
        batch[self.vetoed] = candidates.select(np.asarray(near > 0))


def directions(particles: bf.Collection) -> np.ndarray:
    """Rows of η and φ."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.array([np.arcsinh(particles["pz"] / particles["pt"]), particles["phi"]])


def _clusters(candidates: bf.Collection) -> np.ndarray:
    return np.array([candidates.extra_info.masked(key)[0] for key in names.POSITION])


def _sums(
    candidates: bf.Collection,
    axes: np.ndarray,
    others: bf.Collection,
    columns: Sequence[np.ndarray],
    inner: float,
    outer: float,
) -> np.ndarray:
    from billfish_processors.leptons.nearby import cone_sums

    sums = np.zeros((2, len(candidates)))
    eta, phi, values = map(frozen, columns)
    cone_sums(candidates.event_index, axes, others.offsets, (eta, phi, values), inner, outer, sums)
    return sums
