"""What a particle turns into inside the detector: by conversion, on a nucleus, or by decay.

Each function appends the products of `truth[row]` at `truth[count]` and returns the new count.
Momenta are about the parent's direction at its birth: transport moves and turns the products.
"""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.simulation import particle_data as data
from billfish_processors.simulation.event_record import SECONDARY
from billfish_processors.simulation.layout import ESCAPES

#: No interaction has more products than this.
MOST_PRODUCTS = 32
#: The share of K± decays to μν among those to μν and ππ⁰, which here stand for all.
_KAON_TO_MUON = 0.69
#: The share of nuclear collisions that only deflect the particle, and their typical pT, GeV.
_ELASTIC, _ELASTIC_PT = 0.25, 0.08
#: The typical pT of a produced pion in each direction, and a knocked-out nucleon's energy, GeV.
_PION_PT, _NUCLEON_ENERGY = 0.25, 0.08


@kernel
def convert(truth: np.ndarray, row: int, count: int) -> int:
    """A photon becomes an electron pair, with the Bethe-Heitler split of its energy."""
    share = np.random.random()
    while np.random.random() > 1 - 4 / 3 * share * (1 - share):
        share = np.random.random()
    kinetic = truth[row]["energy"] - 2 * data.ELECTRON_MASS
    across = data.ELECTRON_MASS * np.random.standard_normal()
    up = data.ELECTRON_MASS * np.random.standard_normal()
    for sign, part in ((1, share), (-1, 1 - share)):
        product = _new(truth, row, count, sign * data.ELECTRON, data.ELECTRON_MASS, -sign)
        _aim(product, truth[row], part * kinetic, sign * across, sign * up)
        count += 1
    return count


@kernel
def strike_nucleus(truth: np.ndarray, row: int, count: int) -> int:
    """A hadron is deflected, or shares its kinetic energy among nucleons and new pions."""
    parent = truth[row]
    left = parent["energy"] - parent["mass"]
    if np.random.random() < _ELASTIC:
        product = _new(truth, row, count, parent["pdg"], parent["mass"], parent["charge"])
        _aim_at_random(product, parent, left, _ELASTIC_PT)
        return count + 1
    for _ in range(min(1 + np.random.poisson(1.0), 6)):
        kinetic = min(np.random.exponential(_NUCLEON_ENERGY), left / 2)
        if np.random.random() < 0.5:
            product = _new(truth, row, count, data.PROTON, data.PROTON_MASS, 1.0)
        else:
            product = _new(truth, row, count, data.NEUTRON, data.NEUTRON_MASS, 0.0)
        _aim_at_random(product, parent, kinetic, 1.0)
        left -= kinetic
        count += 1
    wanted = 1 + np.random.poisson(2 * math.log(1 + left))
    pions = min(wanted, int(left / (2 * data.PION_MASS)), MOST_PRODUCTS - 6)
    left -= pions * data.PION_MASS
    for others in range(pions - 1, -1, -1):
        # This splits the energy uniformly over all the ways to share it.
        kinetic = left * (1 - np.random.random() ** (1 / others)) if others else left
        charge = np.random.randint(-1, 2)
        pdg = charge * data.PION if charge else data.NEUTRAL_PION
        mass = data.PION_MASS if charge else data.NEUTRAL_PION_MASS
        product = _new(truth, row, count, pdg, mass, charge)
        _aim_at_random(product, parent, kinetic + data.PION_MASS - mass, _PION_PT)
        left -= kinetic
        count += 1
    return count


@kernel
def decay_length(particle: np.void) -> float:
    """A random path length to the decay of a π⁰, π± or K±; infinity for all others."""
    code = abs(particle["pdg"])
    if code == data.NEUTRAL_PION:
        return 0.0
    if code != data.PION and code != data.KAON:
        return math.inf
    at_rest = data.PION_DECAY_LENGTH if code == data.PION else data.KAON_DECAY_LENGTH
    return np.random.exponential(at_rest) * momentum_of(particle) / particle["mass"]


@kernel
def decay(truth: np.ndarray, row: int, count: int) -> int:
    """A π⁰, π± or K± decays to two particles, isotropically in its rest frame."""
    parent = truth[row]
    sign = int(parent["charge"])
    if sign == 0:
        codes, masses = (data.PHOTON, data.PHOTON), (0.0, 0.0)
    elif abs(parent["pdg"]) == data.PION or np.random.random() < _KAON_TO_MUON:
        codes, masses = (-sign * data.MUON, sign * data.MUON_NEUTRINO), (data.MUON_MASS, 0.0)
    else:
        codes = (sign * data.PION, data.NEUTRAL_PION)
        masses = (data.PION_MASS, data.NEUTRAL_PION_MASS)
    mass, momentum = parent["mass"], momentum_of(parent)
    rest_energy = (mass**2 + masses[0] ** 2 - masses[1] ** 2) / (2 * mass)
    rest_momentum = math.sqrt(rest_energy**2 - masses[0] ** 2)
    cos, azimuth = 2 * np.random.random() - 1, 2 * math.pi * np.random.random()
    along = (parent["energy"] * rest_momentum * cos + momentum * rest_energy) / mass
    pt = rest_momentum * math.sqrt(1 - cos * cos)
    across, up = pt * math.cos(azimuth), pt * math.sin(azimuth)
    _set_momentum(_new(truth, row, count, codes[0], masses[0], sign), parent, along, across, up)
    second = _new(truth, row, count + 1, codes[1], masses[1], 0.0)
    _set_momentum(second, parent, momentum - along, -across, -up)
    return count + 2


@kernel
def momentum_of(particle: np.void) -> float:
    return math.sqrt(particle["px"] ** 2 + particle["py"] ** 2 + particle["pz"] ** 2)


@kernel
def _new(truth: np.ndarray, row: int, count: int, pdg: int, mass: float, charge: float) -> np.void:
    product = truth[count]
    product["pdg"], product["mass"], product["charge"] = pdg, mass, charge
    product["status"], product["source"], product["parent"] = SECONDARY, -1, row
    product["flight"], product["fate"] = math.nan, ESCAPES
    return product


@kernel
def _aim_at_random(product: np.void, parent: np.void, kinetic: float, pt: float) -> None:
    across, up = pt * np.random.standard_normal(), pt * np.random.standard_normal()
    _aim(product, parent, kinetic, across, up)


@kernel
def _aim(product: np.void, parent: np.void, kinetic: float, across: float, up: float) -> None:
    """Give a product this energy and transverse kick; one too slow for the kick goes any way."""
    momentum = math.sqrt(kinetic * (kinetic + 2 * product["mass"]))
    pt = math.sqrt(across**2 + up**2)
    if pt < momentum:
        _set_momentum(product, parent, math.sqrt(momentum**2 - pt**2), across, up)
    else:
        cos = 2 * np.random.random() - 1
        scale = momentum * math.sqrt(1 - cos * cos) / pt
        _set_momentum(product, parent, momentum * cos, scale * across, scale * up)


@kernel
def _set_momentum(
    product: np.void, parent: np.void, along: float, across: float, up: float
) -> None:
    """Set a momentum from its parts along the parent's, across it in xy, and across both."""
    pt = math.sqrt(parent["px"] ** 2 + parent["py"] ** 2)
    phi, dip = math.atan2(parent["py"], parent["px"]), math.atan2(parent["pz"], pt)
    flat = along * math.cos(dip) - up * math.sin(dip)
    product["px"] = flat * math.cos(phi) - across * math.sin(phi)
    product["py"] = flat * math.sin(phi) + across * math.cos(phi)
    product["pz"] = along * math.sin(dip) + up * math.cos(dip)
    product["energy"] = math.sqrt(along**2 + across**2 + up**2 + product["mass"] ** 2)
