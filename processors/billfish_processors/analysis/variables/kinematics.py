"""Masses and angles of a particle and its daughters."""

import numpy as np

import billfish as bf
from billfish.variables.evaluation import numbers, through
from billfish.variables.functions import add_functions
from billfish.variables.installed import install
from billfish.variables.nodes import Node
from billfish.variables.scope import Scope, gather
from billfish_processors.analysis.variables.four_vectors import (
    cos_between,
    daughter_momenta,
    mass,
    nominal_masses,
    objects_of,
)


def _less_daughters(scope: Scope, nominal: bool) -> np.ndarray:
    """The mass less those of the daughters, all as stored or all nominal."""
    particles = objects_of(scope)
    link = particles.link("daughters")
    own, theirs = (nominal_masses(c) if nominal else c["mass"] for c in (particles, link.target))
    return own - np.bincount(link.sources, theirs[link.rows], len(particles))


def _of_daughter(scope: Scope, i: int, x: Node) -> np.ndarray:
    return through(scope, objects_of(scope).link("daughters").nth(i), x)


def _mass_difference(scope: Scope, i: int) -> np.ndarray:
    link = objects_of(scope).link("daughters").nth(i)
    return objects_of(scope)["mass"] - gather(link.target["mass"], link.rows)


def _daughter_angle(scope: Scope, i: int, j: int) -> np.ndarray:
    return np.arccos(cos_between(daughter_momenta(scope, i), daughter_momenta(scope, j)))


def _daughter_mass(
    scope: Scope, i: int, j: int, k: int | None = None, m: int | None = None, n: int | None = None
) -> np.ndarray:
    chosen = [daughter_momenta(scope, index) for index in (i, j, k, m, n) if index is not None]
    return mass(np.sum(chosen, axis=0))


install(
    bf.Particle,
    bf.MCParticle,
    M2=lambda scope: objects_of(scope)["mass"] ** 2,
    dM=lambda scope: objects_of(scope)["mass"] - nominal_masses(objects_of(scope)),
    Q=lambda scope: _less_daughters(scope, False),
    dQ=lambda scope: _less_daughters(scope, False) - _less_daughters(scope, True),
)
add_functions(
    "linked",
    massDifference=_mass_difference,
    daughterAngle=_daughter_angle,
    daughterInvM=_daughter_mass,
    daughterDiffOf=lambda scope, i, j, x: _of_daughter(scope, j, x) - _of_daughter(scope, i, x),
    daughterMotherDiffOf=lambda scope, i, x: numbers(scope, x) - _of_daughter(scope, i, x),
)
