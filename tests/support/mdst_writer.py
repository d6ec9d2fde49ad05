"""Small files with the branches of a Belle II mdst, in basf2's units and conventions."""

import struct

import awkward as ak
import numpy as np
import uproot

FIELD = 1.453
VALID, INVALID = 0x03000000, 0x03002000
_TYPES = {
    "m_hitPatternCDCInitializer": np.int64,
    "m_trackFitIndices": np.int16,
    **dict.fromkeys(("m_pdg", "m_status", "m_mother", "m_hypotheses"), np.int32),
    "m_hitPatternVXDInitializer": np.int32,
    "m_from": np.int32,
}
_WIDTHS = {"m_trackFitIndices": 6, "m_tau": 5, "m_cov5": 15, "m_logl": 36}
#: Positive definite, with no two elements alike, in cm.
COVARIANCE = 1e-6 * (np.diag([5.0, 6, 7, 8, 9]) + np.outer([1, 2, 3, 5, 7], [1, 2, 3, 5, 7]) / 10)


def fit(pt, charge, d0=0.01, field=FIELD):
    omega = charge * 2.99792458e-3 * field / pt
    return {
        "m_tau": [d0, 0.0, omega, -0.02, 0.5],
        "m_cov5": COVARIANCE[np.triu_indices(5)].tolist(),
        "m_pValue": 0.5,
        "m_hitPatternCDCInitializer": 40 << 56 | 0xFFFF,
        # A pixel hit in the first layer, and both sides of three layers of strips.
        "m_hitPatternVXDInitializer": 0x055501,
    }


def cluster(energy, theta, hypotheses=48):
    errors = {"m_sqrtcovmat_00": 0.01, "m_sqrtcovmat_11": 0.005, "m_sqrtcovmat_22": 0.01}
    shape = {"m_numberOfCrystals": 7.5, "m_time": -2.0, "m_E9oE21": 0.97, "m_minTrkDistance": 80.0}
    place = {"m_r": 140.0, "m_theta": theta, "m_phi": 0.0}
    return {"m_hypotheses": hypotheses, "m_logEnergy": np.log(energy), **place, **errors, **shape}


def true(pdg, status, mother, pt=0.0):
    values = {"m_pdg": pdg, "m_status": status, "m_mother": mother, "m_mass": 0.0}
    values |= {"m_energy": pt, "m_productionTime": 0.0}
    for name, x in (("momentum", pt), ("productionVertex", 0.1), ("decayVertex", np.inf)):
        values |= {f"m_{name}_x": x, f"m_{name}_y": 0.0, f"m_{name}_z": 0.0}
    return values


def event(field=FIELD):
    """A K+ and a π- with their fits, a track without one, a photon, and a stray cluster."""
    kaon, pion = np.zeros((2, 6, 6))
    kaon[1, 3], kaon[2, 3], pion[0, 2] = np.log(3), np.log(5), np.log(5)
    fits = ([-1, -1, 1, 0, -1, -1], [-1] * 6, [-1, -1, -1, -1, 2, -1])
    return {
        "Tracks": [{"m_trackFitIndices": each} for each in fits],
        "TrackFitResults": [fit(9, 1), fit(1.0, 1, field=field), fit(0.5, -1, field=field)],
        "PIDLikelihoods": [{"m_logl": each.ravel().tolist()} for each in (pion, kaon)],
        "ECLClusters": [
            cluster(0.3, 1.0, hypotheses=32),
            cluster(0.2, 1.2),
            cluster(0.8, np.pi / 2),
            cluster(0.1, 0.55),
        ],
        "MCParticles": [
            true(511, 1, 0),
            true(321, 11, 1, 1.0),
            true(-211, 3, 1, 0.5),
            true(22, 11, 1, 0.85),
            true(2112, 8, 2, 1.0),
        ],
        "TracksToPIDLikelihoods": [(0, [1], [1.0]), (2, [0], [1.0])],
        "TracksToECLClusters": [(0, [1], [1.0]), (0, [0], [1.0])],
        "TracksToMCParticles": [(0, [1], [0.9]), (2, [4, 2], [0.1, -0.8])],
        "ECLClustersToMCParticles": [(2, [3, 4], [0.7, 0.05]), (3, [4], [0.01])],
    }


def write_mdst(path, events, without=(), invalid=(), raw=None):
    """`invalid` lists the entries whose relations are marked so; `raw` replaces whole branches."""
    size = len(events)
    branches = {
        "EventMetaData.m_experiment": np.full(size, 12, np.int32),
        "EventMetaData.m_run": np.full(size, 3, np.int32),
        "EventMetaData.m_event": np.arange(1, size + 1, dtype=np.int32),
        "EventMetaData.m_generatedWeight": np.full(size, 0.5),
    }
    for array, example in event().items():
        content = [each.get(array, []) for each in events]
        if isinstance(example[0], dict):
            for member in example[0]:
                values = [[item[member] for item in items] for items in content]
                branches[f"{array}.{member}"] = _lists(values, member)
            continue
        branches[f"{array}.m_from"] = _lists([[e[0] for e in each] for each in content], "m_from")
        for member, place, code in (("m_to", 1, "I"), ("m_weights", 2, "f")):
            entries = [_vectors([element[place] for element in each], code) for each in content]
            branches[f"{array}.{member}"] = as_bytes(entries)
        bits = [INVALID if entry in invalid else VALID for entry in range(size)]
        branches[f"{array}.fBits"] = np.array(bits, np.int32)
    branches = {n: v for n, v in (branches | (raw or {})).items() if not n.startswith(without)}
    with uproot.recreate(path) as file:
        types = {name: ak.Array(values).type.content for name, values in branches.items()}
        tree = file.mktree("tree", types, counter_name=lambda name: f"n_{name.replace('.', '_')}")
        tree.extend(branches)
    return path


def as_bytes(entries):
    return ak.unflatten(np.frombuffer(b"".join(entries), np.int8), [len(each) for each in entries])


def _lists(values, member):
    flat = np.array([item for each in values for item in each], _TYPES.get(member, np.float32))
    shaped = flat.reshape(-1, _WIDTHS[member]) if member in _WIDTHS else flat
    return ak.unflatten(shaped, [len(each) for each in values])


def _vectors(vectors, code):
    """As ROOT streams vectors: a byte count, a version, and each vector after its size."""
    body = b"".join(struct.pack(f">I{len(each)}{code}", len(each), *each) for each in vectors)
    return struct.pack(">IH", 0x40000000 | len(body) + 2, 9) + body
