"""What reconstruction makes of a particle: a track, a charged particle, or a neutral one."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.crossings import TRACKER_POINTS, cross_main_tracker
from billfish_processors.simulation.layout import (
    MAIN_TRACKER,
    Calorimeters,
    Detector,
    Identification,
    Response,
)
from billfish_processors.simulation.secondaries import momentum_of
from billfish_processors.simulation.track_fit import fit_track
from billfish_processors.simulation.trajectory import Path


@kernel
def find_track(
    true: np.void,
    path: Path,
    stop: float,
    crossings: np.ndarray,
    count: int,
    detector: Detector,
    work: np.ndarray,
    track: np.void,
) -> bool:
    """Fill `track` from the first `count` crossings and the main tracker; False if it is lost."""
    tracking = detector.tracking
    pt = math.sqrt(true["px"] ** 2 + true["py"] ** 2)
    theta = math.degrees(math.atan2(pt, true["pz"]))
    if not tracking.polar_range[0] <= theta <= tracking.polar_range[1]:
        return False
    if np.random.random() >= tracking.efficiency * _turn_on(pt, tracking.half_efficiency_pt):
        return False
    count, hits = cross_main_tracker(path, stop, detector.main_tracker, crossings, count)
    if hits >= tracking.min_tracker_hits and np.random.random() < tracking.unmatched_rate:
        for crossing in crossings[:count]:
            if crossing["system"] != MAIN_TRACKER:
                crossing["efficiency"] = 0.0
    momentum = momentum_of(true)
    layer_hits = fit_track(path, momentum, true["mass"], crossings[:count], tracking, work, track)
    if layer_hits < 0 or (
        layer_hits < tracking.min_layer_hits and hits < tracking.min_tracker_hits
    ):
        return False
    track["tracker_hits"] = hits
    if hits > TRACKER_POINTS:
        # The scatter of the rows about the few points that stood for them in the fit.
        track["chi2"] += np.random.chisquare(2 * (hits - TRACKER_POINTS))
        track["ndf"] += 2 * (hits - TRACKER_POINTS)
    return track["chi2"] < tracking.max_chi2_per_hit * (layer_hits + hits)


@kernel
def charged_particle(
    true_pdg: int, track: np.void, reaches_calorimeter: bool, detector: Detector, particle: np.void
) -> None:
    """Fill `particle` from its track. What is not taken for a lepton is a pion."""
    helix = track["parameters"]
    pt = GEV_PER_TESLA_MM * abs(detector.field / helix[2])
    momentum = pt * math.sqrt(1 + helix[4] ** 2)
    charge = 1 if detector.field * helix[2] > 0 else -1
    pdg, mass = charge * data.PION, data.PION_MASS
    if reaches_calorimeter:
        if _is_identified(abs(true_pdg) == data.MUON, momentum, detector.muons):
            pdg, mass = -charge * data.MUON, data.MUON_MASS
        elif _is_identified(abs(true_pdg) == data.ELECTRON, momentum, detector.electrons):
            pdg, mass = -charge * data.ELECTRON, data.ELECTRON_MASS
    particle["pdg"], particle["mass"], particle["charge"] = pdg, mass, charge
    particle["px"], particle["py"] = pt * math.cos(helix[1]), pt * math.sin(helix[1])
    particle["pz"], particle["energy"] = pt * helix[4], math.sqrt(momentum**2 + mass**2)


@kernel
def neutral_particle(true: np.void, calorimeters: Calorimeters, particle: np.void) -> bool:
    """Fill `particle` from the shower at the end of `true`; False if it is below threshold."""
    code = abs(true["pdg"])
    is_electromagnetic = code == data.PHOTON or code == data.ELECTRON
    response = calorimeters.photons if is_electromagnetic else calorimeters.hadrons
    energy = measured_energy(available_energy(true), response)
    if energy <= response.threshold:
        return False
    x, y, z = measured_position(true, energy, response)
    scale = energy / math.sqrt(x * x + y * y + z * z)
    particle["pdg"] = data.PHOTON if is_electromagnetic else data.NEUTRON
    particle["px"], particle["py"], particle["pz"] = scale * x, scale * y, scale * z
    particle["energy"], particle["mass"], particle["charge"] = energy, 0.0, 0.0
    return True


@kernel
def available_energy(true: np.void) -> float:
    """What a particle leaves in a calorimeter that absorbs it."""
    if abs(true["pdg"]) <= 1000:
        return true["energy"]
    # A baryon keeps a nucleon's mass, and an antibaryon annihilates with one.
    return max(true["energy"] - math.copysign(data.PROTON_MASS, true["pdg"]), 0.0)


@kernel
def measured_energy(deposit: float, response: Response) -> float:
    variance = response.stochastic**2 * deposit + (response.constant * deposit) ** 2
    return deposit + math.sqrt(variance + response.noise**2) * np.random.standard_normal()


@kernel
def measured_position(
    true: np.void, energy: float, response: Response
) -> tuple[float, float, float]:
    error = math.sqrt(response.position**2 + response.position_stochastic**2 / energy)
    return (
        true["end_x"] + error * np.random.standard_normal(),
        true["end_y"] + error * np.random.standard_normal(),
        true["end_z"] + error * np.random.standard_normal(),
    )


@kernel
def _is_identified(is_true: bool, momentum: float, identification: Identification) -> bool:
    plateau = identification.efficiency if is_true else identification.fake_rate
    turn_on = _turn_on(momentum, identification.half_efficiency_momentum)
    return np.random.random() < plateau * turn_on


@kernel
def _turn_on(value: float, halfway: float) -> float:
    """Rises from 8% at two thirds of `halfway` to 98% at twice it."""
    return 1 / (1 + (halfway / value) ** 6)
