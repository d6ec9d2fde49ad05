"""ElectronIsolation and MuonVeto."""

from collections.abc import Sequence

import numpy as np

import billfish as bf
from billfish.store.jagged import frozen
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.leptons import names
from billfish_processors.leptons.builder import set_known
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
    ring: float = bf.parameter(0.45, "ΔR at which it ends.", gt=0, le=1)
    cone: float = bf.parameter(0.3, "ΔR within which tracks count.", gt=0, le=1)
    min_track_pt: float = bf.parameter(0.5, "The lowest pT of a track that counts, GeV.", ge=0)

    def process_batch(self, batch: bf.Batch) -> None:
        candidates, towers, tracks = batch[self.candidates], batch[self.towers], batch[self.tracks]
        deposits = [towers[name] for name in ("eta", "phi", "et")]
        core, _, ring = _sums(
            candidates, _clusters(candidates), towers, deposits, self.core, self.ring
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            pt = GEV_PER_TESLA_MM * abs(batch.file.magnetic_field / tracks["omega"])
            calorimeter = ring / core
        eta = np.where(pt > self.min_track_pt, np.arcsinh(tracks["tan_lambda"]), np.nan)
        first = candidates.link("tracks").nth(0)
        own = first.redirected(tracks, tracks.rows_of(first.target)).rows
        charged = (eta, tracks["phi"], pt)
        total, count, _ = _sums(
            candidates, directions(candidates), tracks, charged, self.cone, self.cone, own
        )
        set_known(candidates, dict(zip(names.ISOLATION, (calorimeter, count, total), strict=True)))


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
            _sums(candidates, axes, muons, seen, self.delta_r, self.delta_r)[1]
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
    own: np.ndarray | None = None,
) -> np.ndarray:
    from billfish_processors.leptons.nearby import cone_sums

    sums = np.zeros((3, len(candidates)))
    own = frozen(np.full(len(candidates), -1) if own is None else own)
    read_only = tuple(frozen(column) for column in columns)
    cone_sums(candidates.event_index, axes, own, others.offsets, read_only, inner, outer, sums)
    return sums
