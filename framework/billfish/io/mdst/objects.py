"""The collections of some entries of an mdst file, in billfish's units and conventions."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from billfish.io.mdst import content
from billfish.io.mdst.tree import MdstTree, Pairs
from billfish.store.batch import InputFile
from billfish.store.collection import Collection
from billfish.store.jagged import keep_items, list_indices, offsets_from_counts
from billfish.store.link import Link
from billfish.store.types import GEV_PER_TESLA_MM, Cluster, MCParticle, Track

#: The members that are read from each array.
MEMBERS = {
    "Tracks": "m_trackFitIndices",
    "TrackFitResults": "m_tau m_cov5 m_pValue m_hitPatternCDCInitializer "
    "m_hitPatternVXDInitializer",
    "PIDLikelihoods": "m_logl",
    "ECLClusters": "m_hypotheses m_logEnergy m_r m_theta m_phi m_sqrtcovmat_00 m_sqrtcovmat_11 "
    "m_sqrtcovmat_22 m_numberOfCrystals m_time m_E9oE21 m_minTrkDistance",
    "MCParticles": "m_pdg m_status m_mother m_mass m_energy m_momentum_x m_momentum_y m_momentum_z "
    "m_productionTime m_productionVertex_x m_productionVertex_y m_productionVertex_z "
    "m_decayVertex_x m_decayVertex_y m_decayVertex_z",
}

_MM_PER_CM = 10.0
_HELIX = ("d0", "phi", "omega", "z0", "tan_lambda")
#: basf2's helix is in cm, and its d0 has the other sign.
_TO_LCIO = np.array([-_MM_PER_CM, 1, 1 / _MM_PER_CM, _MM_PER_CM, 1])
#: There is a fit, and in each detector a likelihood, for each of e, μ, π, K, p and d. This is their
#: order of nearness to the pion in mass.
_NEAREST_TO_PION = [2, 1, 0, 3, 4, 5]
_PID_DETECTORS = 6
#: The bit of m_hypotheses for clusters that were made as photons. The others repeat their crystals.
_AS_PHOTONS = 1 << 4
#: The polar angles at which clusterReg changes, and its value before and after each.
_REGION_EDGES, _REGIONS = (
    np.radians([12.4, 31.4, 32.2, 128.7, 130.7, 155.1]),
    [0, 1, 11, 2, 13, 3, 0],
)
#: A true particle makes a cluster if it gave this share of the cluster's energy and of its own.
_OF_CLUSTER, _OF_PARTICLE = 0.2, 0.3
#: Above this pT in GeV, energy loss does not bias a curvature.
_STIFF = 0.3
_PRIMARY, _STABLE, _VIRTUAL, _INITIAL = (1 << bit for bit in (0, 1, 4, 5))


class Kept(NamedTuple):
    """A collection made of some of an array's objects."""

    collection: Collection
    #: Of the whole array, and for each of its objects the row in the collection or -1.
    offsets: np.ndarray
    rows: np.ndarray


class Objects:
    def __init__(self, tree: MdstTree, entries: range, file: InputFile, has_pid: bool) -> None:
        self._tree, self._entries, self._file, self._has_pid = tree, entries, file, has_pid

    @property
    def tracks(self) -> Collection:
        return self._tracks.collection

    @property
    def clusters(self) -> Collection:
        return self._clusters.collection

    @cached_property
    def particles(self) -> Collection:
        matches = self._pairs("TracksToECLClusters", self._tracks.offsets, self._clusters.offsets)
        track_of = np.full(len(self.clusters) + 1, -1)
        track_of[self._clusters.rows[matches.targets]] = self._tracks.rows[matches.sources]
        every = np.arange(len(self.tracks))
        return content.final_particles(
            self.tracks, every, self.clusters, track_of[:-1], self._file.magnetic_field
        )

    @cached_property
    def truth_links(self) -> Collection:
        of_track = self._strongest("TracksToMCParticles", self._tracks)[0]
        of_cluster, energy = self._strongest("ECLClustersToMCParticles", self._clusters)
        own = np.append(self.truth["energy"], np.inf)[of_cluster]
        matches = (energy > _OF_CLUSTER * self.clusters["energy"]) & (energy > _OF_PARTICLE * own)
        of_cluster = np.where(matches, of_cluster, -1)
        return content.truth_links(self.particles, self.truth, of_track, of_cluster)

    @cached_property
    def truth(self) -> Collection:
        offsets, (pdg, status, mother, *reals) = self._members("MCParticles")
        mass, energy, px, py, pz, time, *points = (each.astype(np.float64) for each in reals)
        entry = list_indices(offsets)
        # m_mother counts from 1, with 0 for none.
        parent = offsets[entry] + mother - 1
        in_order = (mother >= 0) & (parent < np.arange(len(pdg)))
        self._tree.require(in_order, self._entries, "MCParticles: a mother out of range", entry)
        end = _MM_PER_CM * np.column_stack(points[3:])
        kinds = [status & bit != 0 for bit in (_INITIAL, _VIRTUAL, _STABLE, _PRIMARY)]
        columns: dict[str, Any] = {
            **{"pdg": pdg, "px": px, "py": py, "pz": pz, "energy": energy, "mass": mass},
            "charge": lambda: _charges(pdg),
            "generator_status": np.select(kinds, [4, 3, 1, 2], 0),
            "time": time,
            "vertex": _MM_PER_CM * np.column_stack(points[:3]),
            "endpoint": np.where(np.isfinite(end), end, np.nan),
        }
        links = {
            "parents": lambda: Link(truth, parent[mother > 0], offsets_from_counts(mother > 0)),
            "daughters": lambda: truth.backlink("parents", truth),
        }
        truth: Collection = Collection(MCParticle, offsets, columns, links)
        return truth

    def true_fields(self) -> np.ndarray:
        """For each stiff track with a true particle, the Bz that gives it that one's pT."""
        true = self._strongest("TracksToMCParticles", self._tracks)[0]
        pt, omega = self.truth["pt"][true[true >= 0]], self.tracks["omega"][true >= 0]
        return (pt * np.abs(omega) / GEV_PER_TESLA_MM)[np.isfinite(pt) & (pt > _STIFF)]

    @cached_property
    def _tracks(self) -> Kept:
        offsets, (indices,) = self._members("Tracks")
        fit_offsets, (helix, upper, probability, cdc, vxd) = self._members("TrackFitResults")
        if (indices.shape[1:], helix.shape[1:], upper.shape[1:]) != ((6,), (5,), (15,)):
            raise self._tree.damaged("the tracks, whose members have unknown sizes", 0)
        indices = indices[:, _NEAREST_TO_PION]
        index = indices[np.arange(len(indices)), np.argmax(indices >= 0, axis=1)]
        keep = index >= 0
        entry = list_indices(offsets)[keep]
        fit = self._tree.rows(index[keep], entry, fit_offsets, self._entries, "Tracks")
        sound = np.isfinite(np.c_[helix[fit], upper[fit]]).all(axis=1) & (helix[fit, 2] != 0)
        keep[keep], fit = sound, fit[sound]

        layers = (vxd[fit, None].astype(np.int64) >> 4 * np.arange(6)) & 15
        # Each layer has two counts of two bits: of pixel hits, or of strips along u and along v.
        counts = (layers & 3) + (layers >> 2)
        tracker_hits = (cdc[fit].astype(np.uint64) >> np.uint64(56)).astype(np.int64)
        ndf = counts.sum(axis=1) + counts[:, :2].sum(axis=1) + tracker_hits - 5
        if "TrackFitResults.m_NDF" in self._tree.leaves:
            ndf = self._tree.members("TrackFitResults", "m_pValue m_NDF", self._entries)[1][1][fit]
        ndf = np.maximum(ndf, 1).astype(np.int64)
        columns = {
            **dict(zip(_HELIX, (helix[fit] * _TO_LCIO).T, strict=True)),
            "covariance": _lower_triangle(upper[fit]),
            "reference_point": np.zeros((len(fit), 3)),
            "vertex_hits": np.count_nonzero(layers, axis=1),
            "forward_hits": np.zeros(len(fit), np.int64),
            "tracker_hits": tracker_hits,
            "ndf": ndf,
            "chi2": lambda: _chi2(probability[fit], ndf),
        }
        tracks = _kept(Collection(Track, keep_items(offsets, keep), columns), offsets, keep)
        if self._has_pid:
            content.identify(tracks.collection, self._log_likelihoods(tracks))
        return tracks

    def _log_likelihoods(self, tracks: Kept) -> np.ndarray:
        """Summed over the detectors; NaN for a track that has none."""
        offsets, (each,) = self._members("PIDLikelihoods")
        if np.prod(each.shape[1:]) != _PID_DETECTORS * len(_NEAREST_TO_PION):
            raise self._tree.damaged("PIDLikelihoods, whose members have unknown sizes", 0)
        each = each.reshape(len(each), _PID_DETECTORS, len(_NEAREST_TO_PION)).astype(np.float64)
        pairs = self._pairs("TracksToPIDLikelihoods", tracks.offsets, offsets)
        found = np.full((len(tracks.collection) + 1, len(_NEAREST_TO_PION)), np.nan)
        found[tracks.rows[pairs.sources]] = each[pairs.targets].sum(axis=1)
        return found[:-1]

    @cached_property
    def _clusters(self) -> Kept:
        offsets, (hypotheses, *members) = self._members("ECLClusters")
        keep = hypotheses & _AS_PHOTONS != 0
        log_energy, radius, theta, phi, error, phi_error, theta_error, *rest = (
            member[keep].astype(np.float64) for member in members
        )
        radius, sin, cos = radius * _MM_PER_CM, np.sin(theta), np.cos(theta)
        outwards = np.c_[sin * np.cos(phi), sin * np.sin(phi), cos]
        around = np.c_[-np.sin(phi), np.cos(phi), 0 * phi]
        # The file gives no error along the radius, so that takes the one along θ.
        along, across = (radius * theta_error) ** 2, (radius * sin * phi_error) ** 2
        i, j = np.tril_indices(3)
        covariance = (
            np.outer(along, i == j) + (across - along)[:, None] * around[:, i] * around[:, j]
        )
        columns = {
            **dict(zip("xyz", radius * outwards.T, strict=True)),
            "energy": np.exp(log_energy),
            "energy_error": error,
            "position_covariance": covariance,
        }
        clusters = Collection(Cluster, keep_items(offsets, keep), columns)
        info = clusters.extra_info
        info["clusterReg"] = np.take(_REGIONS, np.searchsorted(_REGION_EDGES, theta))
        info["clusterNHits"], info["clusterTiming"], info["clusterE9E25"] = rest[:3]
        info["minC2TDist"] = rest[3] * _MM_PER_CM
        content.score_photons(clusters)
        return _kept(clusters, offsets, keep)

    def _strongest(self, relation: str, kept: Kept) -> tuple[np.ndarray, np.ndarray]:
        """Each object's most related true particle or -1, and the weight."""
        pairs = self._pairs(relation, kept.offsets, self.truth.offsets)
        # A clone of a track has a negative weight.
        order = np.argsort(np.abs(pairs.weights), stable=True)
        true, weight = np.full(len(kept.collection) + 1, -1), np.zeros(len(kept.collection) + 1)
        rows = kept.rows[pairs.sources[order]]
        true[rows], weight[rows] = pairs.targets[order], pairs.weights[order]
        return true[:-1], weight[:-1]

    def _members(self, array: str) -> tuple[np.ndarray, list[np.ndarray]]:
        return self._tree.members(array, MEMBERS[array], self._entries)

    def _pairs(self, name: str, sources: np.ndarray, targets: np.ndarray) -> Pairs:
        return self._tree.pairs(name, self._entries, sources, targets)


def _kept(collection: Collection, offsets: np.ndarray, keep: np.ndarray) -> Kept:
    return Kept(collection, offsets, np.where(keep, np.cumsum(keep) - 1, -1))


def _lower_triangle(upper: np.ndarray) -> np.ndarray:
    place = np.zeros((5, 5), np.int64)
    place[np.triu_indices(5)] = np.arange(15)
    i, j = np.tril_indices(5)
    return upper[:, place[j, i]] * _TO_LCIO[i] * _TO_LCIO[j]


def _chi2(probability: np.ndarray, ndf: np.ndarray) -> np.ndarray:
    from scipy.special import chdtri

    return chdtri(ndf, np.clip(probability, np.finfo(np.float32).tiny, 1.0))


def _charges(pdg: np.ndarray) -> np.ndarray:
    from particle.pdgid import charge

    codes, place = np.unique(pdg, return_inverse=True)
    return np.array([charge(code) or 0.0 for code in codes.tolist()], np.float64)[place]
