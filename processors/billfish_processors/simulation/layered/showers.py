"""What a particle leaves in the cells. Depths are in radiation lengths from the coil's inside.

The mean profile of an electromagnetic shower is the gamma distribution of Longo and Sestili.
Widths are in η and φ at the barrel's face, and are set to match ATLAS's cuts on electrons.
"""

import math
from typing import NamedTuple

import numpy as np

from billfish.kernels import kernel
from billfish_processors.leptons.types import REGIONS
from billfish_processors.maths.counting import ZERO
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.layered.cells import (
    BACK,
    COVERAGE,
    HADRONIC,
    OUTER,
    TRUE_EM,
    deposit,
    normal_share,
)

#: Where the strips, the middle and back layers and the two hadronic ones end.
_ENDS = np.array([6.0, 22.0, 26.0, 58.0, 170.0])
#: For each layer: an electromagnetic shower's core width, its halo's width, and the halo's share.
_CORE = np.array([0.0017, 0.0062, 0.012, 0.02, 0.02])
_HALO = np.array([0.0085, 0.028, 0.04, 0.04, 0.04])
_HALO_SHARE = np.array([0.36, 0.22, 0.3, 0.0, 0.0])
#: What a particle that does not shower leaves in each layer, GeV.
_IONISATION = np.array([0.05, 0.21, 0.05, 0.4, 1.6])
#: The cryostat takes most of what leaks out of an electromagnetic shower.
_SEEN = np.array([1.0, 1.0, 1.0, 0.4])
_CRITICAL_ENERGY = 0.011
#: The width of what stays in one cell.
_POINT = 1e-5
#: A layer's part of a shower has no halo below this, and is left out below that, GeV.
_LEAST_WITH_HALO, _LEAST = 0.1, 0.005
#: A hadron's mean free path, and the signal that its non-electromagnetic energy gives.
_INTERACTION_LENGTH, _HADRONIC_RESPONSE = 22.0, 0.7
#: The chance that a hadron's first collision gives nearly all its energy to π⁰s.
_CHARGE_EXCHANGE = 0.02
#: The chance that a muon radiates over 1% of its energy in the electromagnetic layers.
_MUON_RADIATES = 0.01
_BARREL_RADIUS = 1500.0
_BARREL_END, _ENDCAP_START = REGIONS["barrel"], REGIONS["transition"]


class Impact(NamedTuple):
    """Where a particle enters. `spread` multiplies widths, and `dead` is extra material."""

    eta: float
    phi: float
    spread: float
    dead: float


@kernel
def shower(cells: np.ndarray, pdg: int, energy: float, x: float, y: float, z: float) -> None:
    """Deposit a particle that reaches the calorimeter's face at (x, y, z)."""
    radius = math.sqrt(x * x + y * y)
    eta, code = math.asinh(z / radius), abs(pdg)
    if not (abs(eta) < COVERAGE and energy > 0):
        return
    dead = _dead_material(abs(eta))
    spread = (_BARREL_RADIUS / radius) ** 0.3 * (1 + 0.07 * dead)
    impact = Impact(eta, math.atan2(y, x), spread, dead)
    if code == data.ELECTRON or code == data.PHOTON:
        deposit(cells, ZERO + TRUE_EM, eta, impact.phi, _POINT, energy)
        start = np.random.exponential(9 / 7) if code == data.PHOTON else 0.0
        _electromagnetic(cells, impact, energy, start)
    elif code == data.MUON:
        _ionise(cells, impact, energy, _ENDS[OUTER])
        if np.random.random() < _MUON_RADIATES:
            radiated = energy * 0.01 ** np.random.random()
            _electromagnetic(cells, impact, radiated, _ENDS[BACK] * np.random.random())
    else:
        # A baryon keeps a nucleon's mass, and an antibaryon annihilates with one.
        available = energy - math.copysign(data.PROTON_MASS, pdg) if code > 1000 else energy
        _hadronic(cells, impact, max(available, 0.0), code != data.NEUTRON and code != 130)


@kernel
def _dead_material(eta: float) -> float:
    """Beyond what lies before the strips at η = 0. Cables and cryostats fill the transition."""
    if eta < _BARREL_END:
        return 1.5 * (eta / _BARREL_END) ** 2
    return 5.0 if eta < _ENDCAP_START else max(2.0 - 4 * (eta - _ENDCAP_START), 0.0)


@kernel
def _electromagnetic(cells: np.ndarray, impact: Impact, energy: float, start: float) -> None:
    peak = max(math.log(energy / _CRITICAL_ENERGY) - 0.5 + np.random.standard_normal(), 0.5)
    shape, start = 1 + peak / 2, start - impact.dead
    # Lateral fluctuations fall as the number of particles in the shower grows.
    lumpiness = min(0.04 + 0.35 / math.sqrt(energy), 0.5)
    jitter = 0.012 * lumpiness * impact.spread
    eta = impact.eta + jitter * np.random.standard_normal()
    phi = impact.phi + jitter * np.random.standard_normal()
    # The calibration restores the mean of what the dead material takes, but not its scatter.
    before = _gamma_share(shape, -start / 2)
    energy *= 1 + (0.007 + 0.4 * before) * np.random.standard_normal()
    energy /= 1 - before
    for layer in range(OUTER):
        until = _gamma_share(shape, (_ENDS[layer] - start) / 2)
        part, before = energy * (until - before) * _SEEN[layer], until
        if _LEAST < part <= _LEAST_WITH_HALO:
            deposit(cells, layer, eta, phi, 2 * _CORE[layer], part)
        elif part > _LEAST:
            spread = impact.spread * math.exp(lumpiness * np.random.standard_normal())
            halo = min(_HALO_SHARE[layer] * math.exp(lumpiness * np.random.standard_normal()), 1.0)
            deposit(cells, layer, eta, phi, spread * _CORE[layer], part * (1 - halo))
            if halo > 0:
                deposit(cells, layer, eta, phi, impact.spread * _HALO[layer], part * halo)


@kernel
def _hadronic(cells: np.ndarray, impact: Impact, energy: float, is_charged: bool) -> None:
    """Ionisation up to the first collision, its π⁰s' shower, and lumps of all that follows."""
    start = np.random.exponential(_INTERACTION_LENGTH)
    if is_charged:
        energy -= _ionise(cells, impact, energy, start)
    if energy < 0.05:
        return
    exchanges = np.random.random() < _CHARGE_EXCHANGE
    neutral = 1 - 0.2 * np.random.random() if exchanges else np.random.beta(1.1, 3.0)
    widened = Impact(impact.eta, impact.phi, impact.spread * (2 - neutral), impact.dead)
    _electromagnetic(cells, widened, max(neutral * energy, _CRITICAL_ENERGY), start + 1.0)
    rest = (1 - neutral) * energy
    lumps = 1 + int(2 * math.log(1 + rest))
    reach = _INTERACTION_LENGTH * (0.25 + 0.13 * math.log(1 + rest))
    for _ in range(lumps):
        depth, layer = start + np.random.gamma(1.5, reach), ZERO
        while layer < OUTER and depth > _ENDS[layer]:
            layer += 1
        offset = impact.spread * (0.08 if np.random.random() < 0.3 else 0.025)
        eta = impact.eta + offset * np.random.standard_normal()
        phi = impact.phi + offset * np.random.standard_normal()
        width = 0.05 if layer >= HADRONIC else 0.6 * _HALO[layer]
        part = _HADRONIC_RESPONSE * rest / lumps * np.random.gamma(4.0, 0.25)
        deposit(cells, layer, eta, phi, width, part)


@kernel
def _ionise(cells: np.ndarray, impact: Impact, energy: float, depth: float) -> float:
    """Cross the layers down to `depth`, and return the energy lost."""
    lost = begin = 0.0
    for layer in range(OUTER + 1):
        crossed = min((depth - begin) / (_ENDS[layer] - begin), 1.0)
        if crossed > 0:
            part = min(_IONISATION[layer] * crossed, energy - lost)
            deposit(cells, layer, impact.eta, impact.phi, _POINT, part)
            lost += part
        begin = _ENDS[layer]
    return lost


@kernel
def _gamma_share(shape: float, x: float) -> float:
    """The gamma distribution's integral up to x, in Wilson and Hilferty's approximation."""
    if x <= 0:
        return 0.0
    variance = 1 / (9 * shape)
    return normal_share(((x / shape) ** (1 / 3) - 1 + variance) / math.sqrt(variance))
