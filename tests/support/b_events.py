"""Exact decays at the Υ(4S), built by hand with boost matrices."""

import numpy as np

import billfish as bf

BEAMS = np.array([0.457, 0.0, 2.999, 11.006])
SPOT = np.array([0.3, -0.2, 1.0])
BEAM_INFO = dict(
    zip(("beamPx", "beamPy", "beamPz", "beamE", "IPX", "IPY", "IPZ"), [*BEAMS, *SPOT], strict=True)
)
GOOD_PHOTON = {
    **{"clusterReg": 2, "clusterNHits": 5, "clusterTiming": 0},
    **{"beamBackgroundSuppression": 0.9, "fakePhotonSuppression": 0.9},
}


def mass_of(four):
    return np.sqrt(max(four[3] ** 2 - four[:3] @ four[:3], 0))


SQRT_S = mass_of(BEAMS)


def boost_from(frame):
    """The matrix from the rest frame of `frame` to where it has that four-momentum."""
    gamma, u = frame[3] / mass_of(frame), frame[:3] / mass_of(frame)
    matrix = np.empty((4, 4))
    matrix[:3, :3] = np.eye(3) + np.outer(u, u) / (1 + gamma)
    matrix[:3, 3] = matrix[3, :3] = u
    matrix[3, 3] = gamma
    return matrix


def to_cms(four):
    return np.linalg.solve(boost_from(BEAMS), four)


def on_shell(momentum, mass):
    return np.array([*momentum, np.hypot(np.linalg.norm(momentum), mass)])


def two_body(mother, first, second, direction):
    """The daughters of these masses, the first along `direction` in the mother's rest frame."""
    m = mass_of(mother)
    size = np.sqrt((m**2 - (first + second) ** 2) * (m**2 - (first - second) ** 2)) / (2 * m)
    p = size * np.divide(direction, np.linalg.norm(direction))
    return boost_from(mother) @ on_shell(p, first), boost_from(mother) @ on_shell(-p, second)


def four_of(particle):
    return np.array([particle.px, particle.py, particle.pz, particle.energy])


def particle(four, pdg, kind=bf.Particle, **fields):
    momentum = dict(zip(("px", "py", "pz", "energy"), four, strict=True))
    return kind.new(pdg=pdg, mass=mass_of(four), **momentum, **fields)


def composite(pdg, *daughters, **fields):
    return particle(sum(map(four_of, daughters)), pdg, daughters=list(daughters), **fields)


def charged(four, pdg, charge=None, start=SPOT, track_info=None, **fields):
    """With a track from `start` in 1.5 T."""
    charge, pt = charge or np.sign(pdg), np.hypot(*four[:2])
    omega = charge * 1.5 * 2.99792458e-4 / pt
    covariance = np.diag([0.02, 1e-3, 3e-3 * omega, 0.02, 1e-3]) ** 2
    track = bf.Track.new(
        **{"d0": 0.0, "z0": 0.0, "phi": np.arctan2(four[1], four[0]), "omega": omega},
        tan_lambda=four[2] / pt,
        reference_point=list(start),
        covariance=list(covariance[np.tril_indices(5)]),
        extra_info=track_info,
    )
    return particle(four, pdg, charge=charge, tracks=[track], **fields)


def photon(four, **cluster_info):
    position = dict(zip("xyz", 1250 * four[:3] / four[3], strict=True))
    cluster = bf.Cluster.new(
        energy=four[3],
        energy_error=0.03 * four[3],
        position_covariance=[100, 0, 100, 0, 0, 100],
        extra_info=GOOD_PHOTON | cluster_info,
        **position,
    )
    return particle(four, 22, charge=0, clusters=[cluster])


def event(final, **lists):
    """`Particles` with their tracks and clusters, the beams, and further lists."""
    return {
        "Particles": list(final),
        "Tracks": [track for each in final for track in each.tracks],
        "Clusters": [cluster for each in final for cluster in each.clusters],
        "extra_info": BEAM_INFO,
        **lists,
    }
