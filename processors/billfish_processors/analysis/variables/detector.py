"""What a final-state particle takes from its track and its cluster."""

from functools import partial

import numpy as np

import billfish as bf
from billfish.variables.functions import add_functions
from billfish.variables.installed import Compute, install
from billfish.variables.named import variables_of
from billfish.variables.scope import Scope, gather
from billfish_processors.analysis.decays.species import TRACK_SPECIES
from billfish_processors.analysis.variables.four_vectors import objects_of, on_laboratory
from billfish_processors.analysis.variables.stored import stored

#: Polar angles in degrees that Belle II's drift chamber and calorimeter cover.
_CDC = ((17.0, 150.0),)
_ECL = ((12.4, 31.4), (32.2, 128.7), (130.7, 155.1))
_CLUSTER_KEYS = (
    "clusterReg",
    "clusterNHits",
    "clusterTiming",
    "clusterE9E25",
    "beamBackgroundSuppression",
    "fakePhotonSuppression",
)


def own(particles: bf.Collection, link: str) -> bf.Link:
    """To each particle's first track or cluster. A composite has none of its own."""
    return particles.remembered(_first_of_final, link)


def _first_of_final(particles: bf.Collection, link: str) -> bf.Link:
    first = particles.link(link).nth(0)
    if "daughters" not in particles.stored_links:
        return first
    return bf.Link(first.target, np.where(particles.link("daughters").counts > 0, -1, first.rows))


def through_own(link: str, compute: Compute, scope: Scope) -> np.ndarray:
    found = own(objects_of(scope), link)
    return gather(compute(scope.on(found.target)), found.rows)


def _column(name: str) -> Compute:
    return lambda scope: objects_of(scope)[name]


def _of_track(name: str) -> Compute:
    compute = variables_of(bf.Track)[name].compute
    return lambda scope: np.asarray(compute(scope.objects, scope.batch))


def _hits(name: str) -> Compute:
    return lambda scope: np.where((hits := objects_of(scope)[name]) < 0, np.nan, hits)


def _cluster_theta(scope: Scope) -> np.ndarray:
    clusters = objects_of(scope)
    return np.arctan2(np.hypot(clusters["x"], clusters["y"]), clusters["z"])


def _in_acceptance(ranges: tuple[tuple[float, float], ...], scope: Scope) -> np.ndarray:
    """The number of the range that holds the polar angle in the laboratory, from 1, or 0."""
    theta = np.degrees(objects_of(on_laboratory(scope))["theta"])
    numbers = np.zeros(len(theta))
    for number, (low, high) in enumerate(ranges, 1):
        numbers += number * ((low < theta) & (theta < high))
    return numbers


def _binary_pid(scope: Scope, i: int, j: int) -> np.ndarray:
    if not {i, j} <= set(TRACK_SPECIES):
        raise bf.BillfishError(f"binaryPID takes two of the PDG codes {list(TRACK_SPECIES)}.")
    first, second = (through_own("tracks", stored(TRACK_SPECIES[pdg]), scope) for pdg in (i, j))
    return first / (first + second)


def _particle_id(scope: Scope) -> np.ndarray:
    code = abs(objects_of(scope)["pdg"])
    values = [through_own("tracks", stored(key), scope) for key in TRACK_SPECIES.values()]
    return np.select([code == pdg for pdg in TRACK_SPECIES], values, np.nan)


_OF_TRACKS = {key: stored(key) for key in TRACK_SPECIES.values()} | {
    "nVXDHits": _hits("vertex_hits"),
    "nCDCHits": _hits("tracker_hits"),
}
_HELIX = {name: _column(name) for name in ("d0", "z0", "omega")} | {
    name: _of_track(name) for name in ("phi0", "tanLambda", "d0Err", "z0Err", "omegaErr")
}
_OF_CLUSTERS = {key: stored(key) for key in _CLUSTER_KEYS} | {
    "clusterE": _column("energy"),
    "clusterTheta": _cluster_theta,
    "clusterPhi": lambda scope: np.arctan2(objects_of(scope)["y"], objects_of(scope)["x"]),
}

install(bf.Track, **_OF_TRACKS)
install(bf.Cluster, **_OF_CLUSTERS)
install(
    bf.Particle,
    **{name: partial(through_own, "tracks", each) for name, each in (_OF_TRACKS | _HELIX).items()},
    **{name: partial(through_own, "clusters", each) for name, each in _OF_CLUSTERS.items()},
    particleID=_particle_id,
)
install(
    bf.Particle,
    bf.MCParticle,
    thetaInCDCAcceptance=partial(_in_acceptance, _CDC),
    thetaInECLAcceptance=partial(_in_acceptance, _ECL),
)
add_functions("objects", binaryPID=_binary_pid)
