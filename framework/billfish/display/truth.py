"""The true flights of b and c hadrons."""

from dataclasses import dataclass

import numpy as np
from particle import PDGID, InvalidParticle, Particle, ParticleNotFound

from billfish.display.geometry import is_sound
from billfish.store.types import MCParticle

#: Excited states decay where they are made, to within the rounding of a stored position, mm.
_SHORTEST_FLIGHT = 1e-4


@dataclass
class Flight:
    #: The hadron's symbol, in matplotlib's mathtext.
    name: str
    quark: str
    start: np.ndarray
    end: np.ndarray


def heavy_flights(particles: list[MCParticle]) -> list[Flight]:
    flights = []
    for particle in particles:
        if quark := _heavy_quark(particle.pdg):
            start, end = np.array(particle.vertex), _decay_point(particle, quark)
            if is_sound(end - start) and np.linalg.norm(end - start) > _SHORTEST_FLIGHT:
                flights.append(Flight(_symbol(particle.pdg), quark, start, end))
    return flights


def _heavy_quark(pdg: int) -> str | None:
    code = PDGID(pdg)
    if abs(pdg) < 400 or not code.is_hadron:
        return None
    return "b" if code.has_bottom else "c" if code.has_charm else None


def _decay_point(hadron: MCParticle, quark: str) -> np.ndarray:
    """Its end point or, in a file that gives none, where its daughters start; else NaN."""
    end, daughters = np.array(hadron.endpoint), hadron.daughters
    # Old ILD files misplace excited states, which would thus seem to fly to their daughters.
    if is_sound(end) or not daughters or any(_heavy_quark(d.pdg) == quark for d in daughters):
        return end
    return np.array(daughters[0].vertex)


def _symbol(pdg: int) -> str:
    try:
        return f"${Particle.from_pdgid(pdg).latex_name}$"
    except (InvalidParticle, ParticleNotFound):
        return str(pdg)
