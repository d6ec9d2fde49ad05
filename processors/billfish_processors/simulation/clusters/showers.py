"""The clusters that true particles and beam background leave in a crystal calorimeter."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.clusters.layout import Clusters
from billfish_processors.simulation.layout import ABSORBED, Calorimeters, Response
from billfish_processors.simulation.response import (
    available_energy,
    measured_energy,
    measured_position,
)

#: One particle, or the beams in one event, makes at most this many clusters.
MOST_AT_ONCE = 200
#: A hadron that interacts leaves between these shares of its energy.
_LEAST_CONTAINED, _MOST_CONTAINED = 0.1, 0.8
#: For photons and for all else: the mean share of energy outside the central crystals, and the
#: error in time over a photon's.
_PHOTON_SHAPE, _HADRON_SHAPE = (0.02, 1.0), (0.06, 2.0)


@kernel
def shower(
    truth: np.ndarray,
    truth_offsets: np.ndarray,
    track_of: np.ndarray,
    seeds: np.ndarray,
    calorimeters: Calorimeters,
    settings: Clusters,
    regions: np.ndarray,
    clusters: np.ndarray,
    ends: np.ndarray,
    responses: np.ndarray,
) -> bool:
    """Fill `clusters` and their offsets `ends`; False if there is no room.

    `track_of` has each true particle's track or -1. Each track's row of `responses` gets standard
    normal numbers for its identification.
    """
    count = 0
    for event in range(len(seeds)):
        np.random.seed(seeds[event])
        first, last = truth_offsets[event], truth_offsets[event + 1]
        for row in range(first, last):
            if count + 2 * MOST_AT_ONCE > len(clusters):
                return False
            track = track_of[row]
            for axis in range(responses.shape[1] if track >= 0 else 0):
                responses[track, axis] = np.random.standard_normal()
            if _arrives(truth[row]):
                start = count
                count = _absorb(truth[row], track, calorimeters, settings, regions, clusters, count)
                for index in range(start, count):
                    clusters[index]["truth"] = row
        if count + MOST_AT_ONCE > len(clusters):
            return False
        count = _add_background(calorimeters, settings, regions, clusters, count)
        for row in range(first, last):
            if track_of[row] >= 0 and _arrives(truth[row]):
                for index in range(ends[event], count):
                    _note_distance(truth[row], clusters[index])
        ends[event + 1] = count
    return True


@kernel
def _arrives(true: np.void) -> bool:
    """A particle that loops more than once is taken to stop in the tracker."""
    return true["fate"] == ABSORBED and abs(true["turn"]) < 2 * math.pi


@kernel
def _absorb(
    true: np.void,
    track: int,
    calorimeters: Calorimeters,
    settings: Clusters,
    regions: np.ndarray,
    clusters: np.ndarray,
    count: int,
) -> int:
    code, split_offs = abs(true["pdg"]), 0
    response, shape = calorimeters.hadrons, _HADRON_SHAPE
    if code == data.PHOTON or code == data.ELECTRON:
        response, shape = calorimeters.photons, _PHOTON_SHAPE
        deposit = _electromagnetic_deposit(true, settings)
    elif code != data.MUON and np.random.random() < settings.interaction_rate:
        deposit = available_energy(true) * np.random.uniform(_LEAST_CONTAINED, _MOST_CONTAINED)
        # Slow hadrons make fewer.
        split_offs = np.random.poisson(settings.split_offs.per_shower * min(deposit / 0.3, 1.0))
    else:
        deposit = min(abs(true["charge"]) * settings.passing_energy, true["energy"] - true["mass"])
    energy = measured_energy(deposit, response) if deposit > 0 else 0.0
    if energy <= response.threshold:
        return count
    x, y, z = measured_position(true, energy, response)
    if _place(energy, x, y, z, shape, calorimeters, settings, regions, clusters[count]):
        if np.random.random() < settings.matching_efficiency:
            clusters[count]["track"] = track
        count += 1
    far = settings.split_offs.distance
    for _ in range(min(split_offs, MOST_AT_ONCE - 1)):
        energy = _soft_energy(settings.split_offs.energy, response)
        near_x = x + far * np.random.standard_normal()
        near_y = y + far * np.random.standard_normal()
        near_z = z + far * np.random.standard_normal()
        count += _place(
            energy, near_x, near_y, near_z, shape, calorimeters, settings, regions, clusters[count]
        )
    return count


@kernel
def _electromagnetic_deposit(true: np.void, settings: Clusters) -> float:
    energy = true["energy"]
    if true["pdg"] == data.PHOTON and np.random.random() >= settings.photon_efficiency:
        return 0.0
    if np.random.random() < settings.leak_rate:
        return energy - np.random.exponential(settings.leak_size) * math.sqrt(energy)
    return energy


@kernel
def _add_background(
    calorimeters: Calorimeters,
    settings: Clusters,
    regions: np.ndarray,
    clusters: np.ndarray,
    count: int,
) -> int:
    background = settings.background
    for _ in range(min(np.random.poisson(background.per_event), MOST_AT_ONCE)):
        energy = _soft_energy(background.energy, calorimeters.photons)
        # Even in the polar angle, and so densest near the beams.
        theta = math.radians(np.random.uniform(regions[0, 0], regions[-1, 1]))
        phi = np.random.uniform(-math.pi, math.pi)
        x, y, z = math.sin(theta) * math.cos(phi), math.sin(theta) * math.sin(phi), math.cos(theta)
        cluster = clusters[count]
        if _place(energy, x, y, z, _PHOTON_SHAPE, calorimeters, settings, regions, cluster):
            cluster["delay"] = np.random.uniform(-background.time_window, background.time_window)
            count += 1
    return count


@kernel
def _soft_energy(mean: float, response: Response) -> float:
    """Exponential above the threshold."""
    return response.threshold + np.random.exponential(mean)


@kernel
def _place(
    energy: float,
    x: float,
    y: float,
    z: float,
    shape: tuple[float, float],
    calorimeters: Calorimeters,
    settings: Clusters,
    regions: np.ndarray,
    cluster: np.void,
) -> bool:
    """Fill a cluster on the calorimeter's face in this direction; False if no region is there."""
    across = math.sqrt(x * x + y * y)
    theta = math.degrees(math.atan2(across, z))
    cluster["region"] = 0
    for region in range(len(regions)):
        if regions[region, 0] <= theta <= regions[region, 1]:
            cluster["region"] = region + 1
    if cluster["region"] == 0:
        return False
    scale = min(calorimeters.radius / across, calorimeters.half_length / abs(z))
    cluster["x"], cluster["y"], cluster["z"] = scale * x, scale * y, scale * z
    cluster["energy"] = energy
    hits = settings.crystals * math.sqrt(energy) * math.exp(0.22 * np.random.standard_normal())
    cluster["hits"] = max(hits, 1.0)
    outside = np.random.exponential(shape[0]) * min(energy / 0.2, 1.0)
    cluster["core"] = max(1 - outside, 0.0)
    cluster["lateness"], cluster["delay"] = shape[1] * np.random.standard_normal(), 0.0
    cluster["truth"] = cluster["track"] = -1
    cluster["track_distance"] = math.inf
    return True


@kernel
def _note_distance(true: np.void, cluster: np.void) -> None:
    x, y, z = (
        cluster["x"] - true["end_x"],
        cluster["y"] - true["end_y"],
        cluster["z"] - true["end_z"],
    )
    cluster["track_distance"] = min(cluster["track_distance"], math.sqrt(x * x + y * y + z * z))
