"""EDM4hep branches as each version names them, written by uproot from the schema's own history."""

import awkward as ak
import numpy as np
import uproot

#: Tracks in each event. Every track has a particle, and each event one photon more.
COUNTS = np.array([3, 0, 2, 4])
FIELD = 2.0
_IDS = {"EFlowTrack": 6, "Particle": 8, "ReconstructedParticles": 15}
#: From files that podio wrote.
_HASHES = {"EFlowTrack": 666235724, "Particle": 921439302, "ReconstructedParticles": 2071149774}


def d0():
    return 0.5 * np.arange(COUNTS.sum())


def covariances(width):
    return (1.0 + np.arange(COUNTS.sum() * width)).reshape(-1, width)


def branches(year):
    """2021: numbered, 15 covariances. 2023: named, 21. 2025: version 0.99, with two states."""
    found, particles = {}, COUNTS + 1
    ids = _IDS if year == 2021 else _HASHES

    def put(name, counts, **leaves):
        for leaf, values in leaves.items():
            values = np.broadcast_to(values, (counts.sum(), *np.shape(values)[1:]))
            found[f"{name}.{leaf.replace('__', '.')}"] = ak.unflatten(values.copy(), counts)

    def refer(owner, number, member, counts, target, index):
        name = f"{owner}#{number}" if year == 2021 else f"_{owner}_{member}"
        put(name, counts, index=index, collectionID=np.int64(ids[target]))

    track, particle = (np.concatenate([np.arange(n) for n in each]) for each in (COUNTS, particles))
    # The photon comes first.
    charged = particle > 0
    spans = {f"{name}_{edge}": 0 for name in ("clusters", "particles") for edge in ("begin", "end")}
    put(
        "ReconstructedParticles",
        particles,
        **{"PDG" if year == 2025 else "type": np.where(charged, 211, 22)},
        charge=1.0 * charged,
        momentum__x=1.0 + particle,
        momentum__y=0.0,
        momentum__z=0.0,
        clusters_begin=spans.pop("clusters_begin"),
        clusters_end=spans.pop("clusters_end"),
        tracks_begin=np.maximum(particle - 1, 0),
        tracks_end=particle,
        **spans,
    )
    refer("ReconstructedParticles", 1, "tracks", COUNTS, "EFlowTrack", track)
    states = 2 if year == 2025 else 1
    put(
        "EFlowTrack",
        COUNTS,
        type=0,
        subDetectorHitNumbers_begin=0,
        subDetectorHitNumbers_end=0,
        trackStates_begin=states * track,
        trackStates_end=states * (track + 1),
    )
    location = np.tile([2, 1], len(track)) if year == 2025 else 0 * track
    matrix = "covMatrix__values" if year == 2025 else "covMatrix"
    put(
        "EFlowTrack_1" if year == 2021 else "_EFlowTrack_trackStates",
        states * COUNTS,
        location=location,
        D0=np.where(location == 2, 99, np.repeat(d0(), states)),
        omega=np.repeat(2.99792458e-4 * FIELD / (2 + track), states),
        **{matrix: np.repeat(covariances(15 if year == 2021 else 21), states, axis=0)},
    )
    put("Particle", particles + 2, PDG=13, generatorStatus=1)
    put("MCRecoAssociations", particles, weight=0.0)
    ends = ("from", "to") if year == 2025 else ("rec", "sim")
    refer("MCRecoAssociations", 0, ends[0], particles, "ReconstructedParticles", particle)
    refer("MCRecoAssociations", 1, ends[1], particles, "Particle", particle + 2)
    photons = "Photon#0" if year == 2021 else "Photon_objIdx"
    put(photons, 0 * COUNTS + 1, index=0, collectionID=np.int64(ids["ReconstructedParticles"]))
    put("Gadgets", COUNTS, colour=1.0)
    found["EFlowTrack_L"] = ak.unflatten(10 * d0(), COUNTS)
    return found


def write(path, found):
    with uproot.recreate(path) as file:
        tree = file.mktree("events", {name: each[:2] for name, each in found.items()})
        tree.extend({name: each[2:] for name, each in found.items()})
    return path
