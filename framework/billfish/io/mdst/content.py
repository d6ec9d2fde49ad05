"""What a Belle II event holds, whether it is read from an mdst file or simulated."""

import numpy as np

from billfish.store.collection import Collection
from billfish.store.jagged import offsets_from_counts
from billfish.store.link import Link
from billfish.store.types import GEV_PER_TESLA_MM, Particle, Relation

TRACK_KEYS = {
    f"{species}ID": f"The likelihood of the {species} hypothesis over the sum of all."
    for species in ("electron", "muon", "pion", "kaon", "proton")
}
CLUSTER_KEYS = {
    "clusterReg": "1 forward, 2 barrel, 3 backward; 11 and 13 in the gaps beside the barrel.",
    "clusterNHits": "The weighted number of crystals.",
    "clusterTiming": "Time after the collision and a photon's flight, ns.",
    "clusterE9E25": "The share of the energy in the central nine crystals.",
    "minC2TDist": "Distance to the nearest track at the calorimeter, mm; at most 2500.",
    "beamBackgroundSuppression": "Near 0 for a soft cluster that is out of time, else near 1.",
    "fakePhotonSuppression": "Near 0 for a cluster beside a track, else near 1.",
}
FARTHEST_TRACK = 2500.0

_PION, _PHOTON = 211, 22
_PION_MASS = 0.13957039


def timing_error(energy: np.ndarray) -> np.ndarray:
    """Of a photon's cluster, ns."""
    return np.hypot(0.45 / energy, 1.0)


def identify(tracks: Collection, log_likelihoods: np.ndarray) -> None:
    """Set TRACK_KEYS from a column for each, in that order. Further columns add to the sum."""
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True))
    shares = likelihoods / likelihoods.sum(axis=1, keepdims=True)
    for key, values in zip(TRACK_KEYS, shares.T, strict=False):
        tracks.extra_info[key] = values.astype(np.float32)


def score_photons(clusters: Collection) -> None:
    """Set the two suppression scores. basf2 gets them from trained trees, which no file holds."""
    energy, info = clusters["energy"], clusters.extra_info
    error = timing_error(energy)
    # Densities in time: Student's with three degrees of freedom, against a flat and soft one.
    in_time = 0.37 / error / (1 + (info["clusterTiming"] / error) ** 2 / 3) ** 2
    background = 0.005 * np.exp(-energy / 0.1) + 1e-9
    info["beamBackgroundSuppression"] = (in_time / (in_time + background)).astype(np.float32)
    apart = (info["minC2TDist"] / 300.0) ** 3
    info["fakePhotonSuppression"] = (apart / (1 + apart)).astype(np.float32)


def final_particles(
    tracks: Collection, usable: np.ndarray, clusters: Collection, track_of: np.ndarray, field: float
) -> Collection:
    """In each event, a pion for each of the `usable` rows of tracks and then the photons.

    `track_of` has each cluster's row of tracks, or -1 for a photon.
    """
    free = np.flatnonzero(track_of < 0)
    pt = GEV_PER_TESLA_MM * np.abs(field / tracks["omega"][usable])
    phi, charge = tracks["phi"][usable], np.sign(field * tracks["omega"][usable])
    charged = pt[:, None] * np.c_[np.cos(phi), np.sin(phi), tracks["tan_lambda"][usable]]
    place = clusters.stack("x", "y", "z")[free]
    neutral = place * (clusters["energy"][free] / np.linalg.norm(place, axis=1))[:, None]

    events = np.r_[tracks.event_index[usable], clusters.event_index[free]]
    order = np.argsort(events, kind="stable")
    momentum = np.r_[charged, neutral][order]
    charge = np.r_[charge, np.zeros(len(free))][order]
    mass = np.abs(charge) * _PION_MASS
    columns = {
        "pdg": np.where(charge, charge * _PION, _PHOTON).astype(np.int64),
        **dict(zip(("px", "py", "pz"), momentum.T, strict=True)),
        "energy": np.sqrt(np.sum(momentum**2, axis=1) + mass**2),
        "mass": mass,
        "charge": charge,
    }
    # Of several clusters on one track, the most energetic is written last.
    cluster_of, by_energy = (
        np.full(len(tracks) + 1, -1),
        np.argsort(clusters["energy"], stable=True),
    )
    cluster_of[track_of[by_energy]] = by_energy
    links = {
        "tracks": _at_most_one(tracks, np.r_[usable, np.full(len(free), -1)][order]),
        "clusters": _at_most_one(clusters, np.r_[cluster_of[usable], free][order]),
    }
    offsets = offsets_from_counts(np.bincount(events, minlength=tracks.n_events))
    return Collection(Particle, offsets, columns, links)


def truth_links(
    particles: Collection, truth: Collection, of_track: np.ndarray, of_cluster: np.ndarray
) -> Collection:
    """From each particle to the true one, if any, of its track or else of its cluster."""
    track, cluster = (particles.link(name).nth(0).rows for name in ("tracks", "clusters"))
    true = np.where(track >= 0, np.append(of_track, -1)[track], np.append(of_cluster, -1)[cluster])
    linked = np.flatnonzero(true >= 0)
    return Collection(
        Relation,
        np.searchsorted(linked, particles.offsets),
        {"weight": np.ones(len(linked))},
        {"source": Link(particles, linked), "target": Link(truth, true[linked])},
    )


def _at_most_one(target: Collection, rows: np.ndarray) -> Link:
    return Link(target, rows[rows >= 0], offsets_from_counts(rows >= 0))
