"""Which soft pions make a D* of which D."""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates.records import four_momentum_of, minkowski, plus

#: GeV.
_HIGHEST_CMS_MOMENTUM = 3.0
#: What a track or photon is to a B, unless it is in one of its direct pions.
UNUSED, TAKEN = -1, -2


class Mesons(NamedTuple):
    """The D of each B, and what the whole B is made of."""

    momenta: np.ndarray
    #: The total four-momentum of its event.
    beams: np.ndarray
    #: The sign that a charged pion needs.
    flavour: np.ndarray
    #: B i uses the particles used[offsets[i]:offsets[i + 1]]: each TAKEN, or in a numbered pion.
    offsets: np.ndarray
    used: np.ndarray
    roles: np.ndarray


@kernel
def pair_masses(
    mesons: Mesons, pions: np.ndarray, made_of: np.ndarray, rows: np.ndarray, partners: np.ndarray
) -> np.ndarray:
    """The mass of each meson rows[i] with the pion partners[i], or NaN if they are no pair."""
    masses = np.full(len(rows), np.nan)
    momenta, beams, flavour, offsets, used, roles = mesons
    for index in range(len(rows)):
        row, partner = rows[index], partners[index]
        own = (momenta[row, 0], momenta[row, 1], momenta[row, 2], momenta[row, 3])
        beam = (beams[row, 0], beams[row, 1], beams[row, 2], beams[row, 3])
        total = plus(own, four_momentum_of(pions[partner]), 1.0)
        mass2 = total[3] ** 2 - (total[0] ** 2 + total[1] ** 2 + total[2] ** 2)
        in_cms2 = minkowski(total, beam) ** 2 / minkowski(beam, beam) - mass2
        if pions[partner].charge * flavour[row] >= 0 and in_cms2 < _HIGHEST_CMS_MOMENTUM**2:
            first = _role(used, roles, offsets[row], offsets[row + 1], made_of[partner, 0])
            second = _role(used, roles, offsets[row], offsets[row + 1], made_of[partner, 1])
            # It is wholly in the rest of the event, or is one of the B's own daughters.
            if first == second and first != TAKEN:
                masses[index] = math.sqrt(mass2)
    return masses


@inline_kernel
def _role(used: np.ndarray, roles: np.ndarray, start: int, stop: int, particle: int) -> int:
    for item in range(start, stop):
        if used[item] == particle:
            return roles[item]
    return UNUSED
