"""Follow every particle of every event from its birth to its end, and record what is seen."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.crossings import JUST_BORN, cross_surfaces
from billfish_processors.simulation.event_record import DECAYED, MM_PER_NS, SECONDARY, STABLE
from billfish_processors.simulation.layout import (
    ABSORBED,
    DECAYS,
    ESCAPES,
    INTERACTS,
    UNBORN,
    Calorimeters,
    Detector,
)
from billfish_processors.simulation.response import charged_particle, find_track, neutral_particle
from billfish_processors.simulation.secondaries import (
    MOST_PRODUCTS,
    convert,
    decay,
    decay_length,
    momentum_of,
    strike_nucleus,
)
from billfish_processors.simulation.trajectory import (
    Path,
    arc_at_end,
    arc_at_radius,
    path_of,
    point_at,
)

#: Below these kinetic energies a photon does not convert and a hadron makes nothing visible, GeV.
_SOFTEST_CONVERSION, _SOFTEST_COLLISION = 0.01, 0.05
#: A shorter flight than this moves nothing that could be measured, mm.
_PROMPT = 1e-9
#: A track with a larger relative error on its momentum leaves the particle to the calorimeters.
_WORST_MOMENTUM = 0.2


@kernel
def simulate(
    generated: np.ndarray,
    offsets: np.ndarray,
    seeds: np.ndarray,
    surfaces: np.ndarray,
    detector: Detector,
    crossings: np.ndarray,
    work: np.ndarray,
    truth: np.ndarray,
    tracks: np.ndarray,
    particles: np.ndarray,
    ends: np.ndarray,
) -> bool:
    """Fill `truth`, `tracks` and `particles`, three arrays of one length; False if it is too short.

    Row i + 1 of `ends` gets how many rows of each are in use after event i.
    """
    n_truth = n_tracks = n_particles = 0
    for event in range(len(seeds)):
        np.random.seed(seeds[event])
        row, shift = n_truth, n_truth - offsets[event]
        if offsets[event + 1] + shift > len(truth):
            return False
        for source in range(offsets[event], offsets[event + 1]):
            truth[n_truth] = generated[source]
            if generated[source]["parent"] >= 0:
                truth[n_truth]["parent"] += shift
            n_truth += 1
        while row < n_truth:
            if n_truth + MOST_PRODUCTS > len(truth):
                return False
            true, particle = truth[row], particles[n_particles]
            if _is_born(true, truth):
                was_measured = true["is_measured"]
                has_track = _follow(
                    true, surfaces, detector, crossings, work, tracks[n_tracks], particle
                )
                if true["is_measured"] and not was_measured:
                    particle["truth"] = row
                    particle["track"] = n_tracks if particle["charge"] else -1
                    n_particles += 1
                if has_track:
                    tracks[n_tracks]["truth"] = row
                    n_tracks += 1
                n_truth = _add_products(truth, row, n_truth)
            row += 1
        ends[event + 1, 0], ends[event + 1, 1], ends[event + 1, 2] = n_truth, n_tracks, n_particles
    return True


@kernel
def _is_born(true: np.void, truth: np.ndarray) -> bool:
    """Start a particle where its parent ended, turned as that was. False if it does not fly."""
    true["turn"], true["is_measured"] = 0.0, 0
    if true["parent"] >= 0:
        parent = truth[true["parent"]]
        is_secondary = true["status"] == SECONDARY
        if is_secondary or parent["status"] == DECAYED:
            if not is_secondary and parent["fate"] != DECAYS:
                true["fate"] = UNBORN
                return False
            # A secondary's momentum was drawn about its parent's, which had already been turned.
            turn = parent["turn"] if is_secondary else parent["turn"] + parent["inherited_turn"]
            cos, sin, px, py = math.cos(turn), math.sin(turn), true["px"], true["py"]
            true["px"], true["py"] = px * cos - py * sin, px * sin + py * cos
            true["x"], true["y"], true["z"] = parent["end_x"], parent["end_y"], parent["end_z"]
            true["time"], true["inherited_turn"] = parent["end_time"], turn
            true["is_measured"] = parent["is_measured"]
    true["end_x"], true["end_y"], true["end_z"] = true["x"], true["y"], true["z"]
    true["end_time"], true["fate"] = true["time"], DECAYS
    if true["status"] == DECAYED:
        return true["flight"] > _PROMPT
    return true["status"] in (SECONDARY, STABLE)


@kernel
def _follow(
    true: np.void,
    surfaces: np.ndarray,
    detector: Detector,
    crossings: np.ndarray,
    work: np.ndarray,
    track: np.void,
    particle: np.void,
) -> bool:
    """Take a particle to its end, and return whether it left a track.

    If it is the first of its line to be reconstructed, fill `particle` and mark it as measured:
    its descendants' energy is then not counted again.
    """
    bend = true["charge"] * detector.field
    path = path_of(true["x"], true["y"], true["z"], true["px"], true["py"], true["pz"], bend)
    stop = _set_free_fate(true, path, detector.calorimeters)
    # Only the first half turn is tracked, and meets material.
    reach = min(stop, math.pi / abs(path.omega))
    is_invisible = abs(true["pdg"]) in data.NEUTRINOS or stop <= path.birth
    count = 0 if is_invisible else cross_surfaces(path, reach, surfaces, crossings)
    struck = _first_interaction(true, path, crossings[:count])
    if struck >= 0:
        true["fate"], count = INTERACTS, struck + 1
        stop = reach = crossings[struck]["arc"]
    _set_end(true, path, stop, detector.calorimeters)

    has_track = bend != 0 and find_track(true, path, reach, crossings, count, detector, work, track)
    if true["is_measured"]:
        return has_track
    is_stopped = true["fate"] == DECAYS or true["fate"] == INTERACTS
    if has_track and _has_momentum(track):
        if not is_stopped or stop - path.birth >= detector.tracking.min_length_if_stopped:
            charged_particle(true["pdg"], track, true["fate"] == ABSORBED, detector, particle)
            true["is_measured"] = 1
    elif true["fate"] == ABSORBED and abs(true["pdg"]) != data.MUON:
        true["is_measured"] = neutral_particle(true, detector.calorimeters, particle)
    return has_track


@kernel
def _has_momentum(track: np.void) -> bool:
    return track["covariance"][5] < (_WORST_MOMENTUM * track["parameters"][2]) ** 2


@kernel
def _set_free_fate(true: np.void, path: Path, calorimeters: Calorimeters) -> float:
    """Decide between decay and the calorimeters as if there were no material; return the arc."""
    flight = true["flight"] if true["status"] == DECAYED else decay_length(true)
    decay_arc = path.birth + flight / math.sqrt(1 + path.tan_lambda**2)
    exit_arc = min(
        arc_at_radius(path, calorimeters.radius), arc_at_end(path, calorimeters.half_length)
    )
    if decay_arc < exit_arc:
        true["fate"] = DECAYS
        return decay_arc
    true["fate"] = ESCAPES if abs(true["pdg"]) in data.NEUTRINOS else ABSORBED
    return exit_arc


@kernel
def _first_interaction(true: np.void, path: Path, crossings: np.ndarray) -> int:
    """The crossing at which a photon converts or a hadron strikes a nucleus, or -1."""
    converts = true["pdg"] == data.PHOTON and true["energy"] > _SOFTEST_CONVERSION
    collides = abs(true["pdg"]) > 100 and true["energy"] - true["mass"] > _SOFTEST_COLLISION
    if not (converts or collides) or len(crossings) == 0:
        return -1
    free_paths = np.random.exponential(1.0)
    for index in range(len(crossings)):
        crossing = crossings[index]
        if crossing["arc"] > path.birth + JUST_BORN:
            free_paths -= crossing["material"] * (7 / 9 if converts else crossing["nuclear_ratio"])
            if free_paths < 0:
                return index
    return -1


@kernel
def _set_end(true: np.void, path: Path, stop: float, calorimeters: Calorimeters) -> None:
    if math.isfinite(stop):
        x, y, z = point_at(path, stop)
        if true["fate"] == ABSORBED and x * x + y * y < calorimeters.inner_radius**2:
            true["fate"] = ESCAPES
        true["end_x"], true["end_y"], true["end_z"] = x, y, z
        arc = stop - path.birth
        true["turn"] = -path.omega * arc if true["charge"] else 0.0
        length = arc * math.sqrt(1 + path.tan_lambda**2)
        true["end_time"] += length * true["energy"] / (momentum_of(true) * MM_PER_NS)
    else:
        true["fate"] = ESCAPES
    if true["fate"] == ESCAPES:
        true["end_x"] = true["end_y"] = true["end_z"] = math.nan


@kernel
def _add_products(truth: np.ndarray, row: int, count: int) -> int:
    true = truth[row]
    if true["fate"] == INTERACTS:
        if true["pdg"] == data.PHOTON:
            return convert(truth, row, count)
        return strike_nucleus(truth, row, count)
    if true["fate"] == DECAYS and true["status"] != DECAYED:
        return decay(truth, row, count)
    return count
