"""Pairs of tracks from a K0S, a Λ or a photon conversion."""

from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths import masses
from billfish_processors.maths.vectors import (
    Vector,
    difference,
    dot,
    energy_of,
    invariant_mass,
    length,
    moved,
    scaled,
)
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import closest_point, track_chi2
from billfish_processors.vertexing.fit import NO_PRIOR, fit_vertex
from billfish_processors.vertexing.table import position_of

PHOTON, KAON_SHORT, LAMBDA = 22, 310, 3122


class V0Settings(NamedTuple):
    max_gap: float
    max_chi2: float
    min_track_chi2: float
    min_distance: float
    min_conversion_radius: float
    max_pointing_angle: float
    photon_window: float
    kaon_window: float
    lambda_window: float


@kernel
def pair_mass(first: Vector, first_mass: float, second: Vector, second_mass: float) -> float:
    energy = energy_of(first, first_mass) + energy_of(second, second_mass)
    return invariant_mass(moved(first, second, 1.0), energy)


@kernel
def mark_v0_tracks(
    helices: np.ndarray,
    offsets: np.ndarray,
    primaries: np.ndarray,
    settings: V0Settings,
    parent: np.ndarray,
) -> None:
    """Set `parent` to the PDG code, without sign, of the V0 that each track seems to come from."""
    members, weights = np.empty(2, np.int64), np.ones(len(helices))
    displaced = np.empty(len(helices), np.int64)
    for event in range(len(primaries)):
        ip, count = position_of(primaries[event]), 0
        for track in range(offsets[event], offsets[event + 1]):
            if track_chi2(helices[track], ip) >= settings.min_track_chi2:
                displaced[count] = track
                count += 1
        for place in range(count):
            for other in range(place):
                members[0], members[1] = displaced[other], displaced[place]
                if helices[members[0]].charge != helices[members[1]].charge:
                    code = _identify(helices, members, weights, ip, settings)
                    if code:
                        parent[members[0]] = parent[members[1]] = code


@kernel
def _identify(
    helices: np.ndarray, members: np.ndarray, weights: np.ndarray, ip: Vector, settings: V0Settings
) -> int:
    first, second = helices[members[0]], helices[members[1]]
    point, gap = crossing(first, second)
    flight = difference(point, ip)
    if not (gap < settings.max_gap and length(flight) > settings.min_distance):
        return 0
    fast, slow = closest_point(first, point)[1], closest_point(second, point)[1]
    if length(fast) < length(slow):
        fast, slow = slow, fast
    total = moved(fast, slow, 1.0)
    if dot(total, flight) < np.cos(settings.max_pointing_angle) * length(total) * length(flight):
        return 0
    if np.hypot(flight[0], flight[1]) > settings.min_conversion_radius:
        # A conversion's circles touch, so where they seem to cross the angle between them in xy
        # is noise. Its mass comes from the dip angles alone.
        turn = np.hypot(slow[0], slow[1]) / np.hypot(fast[0], fast[1])
        aligned = scaled(fast, turn)[:2] + (slow[2],)
        if pair_mass(fast, masses.ELECTRON, aligned, masses.ELECTRON) < settings.photon_window and (
            pair_mass(fast, masses.ELECTRON, slow, masses.ELECTRON) < 10 * settings.photon_window
        ):
            return PHOTON
    if (
        abs(pair_mass(fast, masses.PION, slow, masses.PION) - masses.KAON_SHORT)
        < settings.kaon_window
    ):
        code = KAON_SHORT
    elif (
        abs(pair_mass(fast, masses.PROTON, slow, masses.PION) - masses.LAMBDA)
        < settings.lambda_window
    ):
        code = LAMBDA
    else:
        return 0
    return (
        code
        if fit_vertex(helices, members, weights, len(members), point, NO_PRIOR).chi2
        < settings.max_chi2
        else 0
    )
