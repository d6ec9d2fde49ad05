"""Kinds of particle under the names that EvtGen and basf2 give them."""

import functools
from dataclasses import dataclass

from billfish.errors import BillfishError, suggestion

NEUTRINOS = (12, 14, 16)
PHOTON = 22
#: What a track can be taken for, with the ExtraInfo key of each one's identification.
TRACK_SPECIES = {11: "electronID", 13: "muonID", 211: "pionID", 321: "kaonID", 2212: "protonID"}

_GEV_PER_MEV = 1e-3


@dataclass(frozen=True)
class Species:
    name: str
    pdg: int
    #: GeV.
    mass: float
    charge: float
    self_conjugate: bool
    #: cτ in mm; 0 if unknown.
    decay_length: float

    @property
    def conjugate(self) -> "Species":
        return self if self.self_conjugate else species_of(-self.pdg)


@functools.cache
def species_named(name: str) -> Species:
    """The species with a name such as `K-`, `anti-D0` or `Upsilon(4S)`."""
    from particle import ParticleNotFound
    from particle.converters import EvtGen2PDGNameMap, EvtGenName2PDGIDBiMap
    from particle.exceptions import MatchingIDNotFound

    try:
        return species_of(int(EvtGenName2PDGIDBiMap[name]))
    except (MatchingIDNotFound, ParticleNotFound):
        others = (each for each in EvtGen2PDGNameMap if each != name)
        near = suggestion(name, others)
        hint = near if near.startswith("Did") else "Names are EvtGen's, such as K_S0 or anti-D*0."
        raise BillfishError(f"no particle is named {name!r}. {hint}") from None


@functools.cache
def species_of(pdg: int) -> Species:
    """The species with this PDG code."""
    from particle import Particle

    found = Particle.from_pdgid(pdg)
    return Species(
        found.evtgen_name,
        pdg,
        (found.mass or 0.0) * _GEV_PER_MEV,
        float(found.charge or 0),
        bool(found.is_self_conjugate),
        found.ctau or 0.0,
    )


@functools.cache
def known_species(pdg: int) -> Species | None:
    """The same for a code from a file, which may be 0 or no particle's."""
    from particle import InvalidParticle, ParticleNotFound
    from particle.exceptions import MatchingIDNotFound

    try:
        return species_of(pdg)
    except (InvalidParticle, MatchingIDNotFound, ParticleNotFound):
        return None
