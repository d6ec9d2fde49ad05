"""ElectronBuilder."""

import numpy as np

import billfish as bf
from billfish.store.extra_info import OwnExtraInfo
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.leptons import names
from billfish_processors.leptons.types import MAX_ETA, TRACK_HITS, EMCluster
from billfish_processors.maths.masses import ELECTRON as ELECTRON_MASS

_HELIX = ("d0", "phi", "omega", "z0", "tan_lambda")
_HIGH_THRESHOLD = "TRTHighThresholdHits"
_HITS = {key: text for key, text in TRACK_HITS.items() if key != _HIGH_THRESHOLD}
#: Fewer straws than this give no high-threshold fraction.
_FEWEST_STRAWS = 10
_REMEDY = "They come from simulate-electrons. For a table of electrons, see electron-id-cms."


class ElectronBuilder(bf.KernelProcessor):
    """Make a candidate of each cluster that a track points at, and compute its variables.

    A candidate has the cluster's energy and the track's direction and charge.
    """

    clusters: bf.Reads = bf.reads(
        "EMClusters", EMCluster, "Clusters with their cells.", remedy=_REMEDY
    )
    tracks: bf.Reads = bf.reads("Tracks", bf.Track, "All tracks.", needs=tuple(TRACK_HITS))
    candidates: bf.Writes = bf.writes(
        "ElectronCandidates",
        bf.Particle,
        "The candidates.",
        sets=names.POSITION | names.SHAPES | names.MATCH | names.TRACK | _HITS,
    )
    min_et: float = bf.parameter(10.0, "The lowest ET of a cluster and a candidate, GeV.", gt=0)
    max_delta_eta: float = bf.parameter(0.05, "Largest |Δη| from track to cluster.", gt=0, le=1)
    max_delta_phi: float = bf.parameter(0.1, "Largest |Δφ| from track to cluster.", gt=0, le=1)
    max_e_over_p: float = bf.parameter(10.0, "Softer tracks are not matched.", gt=0)

    def process_batch(self, batch: bf.Batch) -> None:
        clusters, tracks = batch[self.clusters], batch[self.tracks]
        rows = np.flatnonzero((clusters["et"] > self.min_et) & (clusters["energy"] > 0))
        shapes = _shapes(clusters, rows)
        # The pT of a track whose curvature is 1/mm.
        stiffness = GEV_PER_TESLA_MM * batch.file.magnetic_field
        matches, distances = self._match(clusters, rows, shapes, tracks, abs(stiffness))

        inside, matched = abs(shapes[0]) < MAX_ETA, matches >= 0
        self.counts["clusters outside the acceptance"] += int(np.sum(~inside))
        self.counts["clusters without a track"] += int(np.sum(inside & ~matched))
        kept = np.flatnonzero(inside & matched)
        slope = tracks["tan_lambda"][matches[kept]]
        et = clusters["energy"][rows[kept]] / np.hypot(1, slope)
        kept = kept[(et > self.min_et) & (abs(slope) < np.sinh(MAX_ETA))]

        candidates = _candidates(clusters, rows[kept], tracks, matches[kept], stiffness)
        variables = dict(zip(names.POSITION | names.SHAPES, shapes[:-1, kept], strict=True))
        variables |= zip(names.MATCH, distances[:, kept], strict=True)
        candidates.extra_info = _extra_info(variables | _track_variables(candidates, stiffness))
        batch[self.candidates] = candidates

    def _match(
        self,
        clusters: bf.Collection,
        rows: np.ndarray,
        shapes: np.ndarray,
        tracks: bf.Collection,
        stiffness: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        from billfish_processors.leptons.nearby import match_tracks

        radius = np.hypot(clusters["x"][rows], clusters["y"][rows])
        curvature = stiffness * self.max_e_over_p / clusters["et"][rows]
        matches, distances = np.full(len(rows), -1), np.zeros((2, len(rows)))
        match_tracks(
            clusters.event_index[rows],
            np.array([shapes[-1], shapes[1], radius, curvature]),
            tracks.offsets,
            tuple(tracks[name] for name in _HELIX),
            self.max_delta_eta,
            self.max_delta_phi,
            matches,
            distances,
        )
        return matches, distances


def _extra_info(variables: dict[str, np.ndarray]) -> OwnExtraInfo:
    """Missing where a value is not finite. Setting key after key would take longer."""
    values = np.array(list(variables.values()))
    known = np.isfinite(values)
    arrays = dict(
        zip(variables, zip(np.where(known, values, np.nan), known, strict=True), strict=True)
    )
    return OwnExtraInfo(values.shape[1], lambda: arrays)


def _shapes(clusters: bf.Collection, rows: np.ndarray) -> np.ndarray:
    from billfish_processors.leptons.shapes import N_ROWS, shower_shapes

    # The store's columns are always contiguous and read-only, so they need no copy.
    seeds = clusters["energy"], clusters["eta"], clusters["phi"]
    cells = clusters["strips"], clusters["middle"], clusters["hadronic_energy"]
    shapes = np.full((N_ROWS, len(rows)), np.nan)
    shower_shapes(rows, *seeds, *cells, shapes)
    return shapes


def _candidates(
    clusters: bf.Collection,
    rows: np.ndarray,
    tracks: bf.Collection,
    matches: np.ndarray,
    stiffness: float,
) -> bf.Collection:
    energy, slope = clusters["energy"][rows], tracks["tan_lambda"][matches]
    pt, phi = energy / np.hypot(1, slope), tracks["phi"][matches]
    charge = np.where(stiffness * tracks["omega"][matches] > 0, 1, -1)
    columns = {
        "pdg": -11 * charge,
        "px": pt * np.cos(phi),
        "py": pt * np.sin(phi),
        "pz": pt * slope,
        "energy": energy,
        "charge": charge.astype(np.float64),
        "mass": np.full(len(rows), ELECTRON_MASS),
    }
    one_each = np.arange(len(rows) + 1)
    links = {
        "tracks": bf.Link(tracks, matches, one_each),
        "clusters": bf.Link(clusters, rows, one_each),
    }
    return bf.Collection(bf.Particle, np.searchsorted(rows, clusters.offsets), columns, links)


def _track_variables(candidates: bf.Collection, stiffness: float) -> dict[str, np.ndarray]:
    link = candidates.link("tracks")
    tracks, rows = link.target, link.rows
    hits = {key: tracks.extra_info.masked(key)[0][rows] for key in TRACK_HITS}
    straws = np.where(hits["TRTHits"] >= _FEWEST_STRAWS, hits["TRTHits"], np.nan)
    return {
        "EOverP": candidates["pt"] * abs(tracks["omega"][rows] / stiffness),
        "TrackEta": abs(np.arcsinh(tracks["tan_lambda"][rows])),
        "D0": abs(tracks["d0"][rows]),
        "HighThresholdFraction": hits.pop(_HIGH_THRESHOLD) / straws,
        **hits,
    }
