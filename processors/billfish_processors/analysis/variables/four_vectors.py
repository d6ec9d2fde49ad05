"""The four-momenta (px, py, pz, E) that variables are made from, a row for each object."""

from functools import reduce

import numpy as np

import billfish as bf
from billfish.variables.frames import FOUR_MOMENTUM, in_laboratory, to_rest_frame
from billfish.variables.scope import Scope
from billfish_processors.analysis.columns import species_values
from billfish_processors.upsilon.beams import TOTAL_KEYS


def objects_of(scope: Scope) -> bf.Collection:
    assert scope.objects is not None
    return scope.objects


def momenta(scope: Scope) -> np.ndarray:
    """In the frame that the expression has chosen."""
    return objects_of(scope).stack(*FOUR_MOMENTUM)


def on_laboratory(scope: Scope) -> Scope:
    return scope.on(in_laboratory(objects_of(scope)))


def daughter_momenta(scope: Scope, index: int) -> np.ndarray:
    """NaN for a particle without that daughter."""
    link = objects_of(scope).link("daughters").nth(index)
    return rows_or_nan(link.target.stack(*FOUR_MOMENTUM), link.rows)


def rows_or_nan(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """NaN where a row is -1."""
    return np.append(vectors, np.full((1, vectors.shape[1]), np.nan), axis=0)[rows]


def of_events(scope: Scope, keys: tuple[str, ...]) -> np.ndarray:
    """For each row, these ExtraInfo values of its event."""
    events = scope.on(None)
    return scope.spread(np.column_stack([events.needed(key) for key in keys]))


def beams(scope: Scope) -> np.ndarray:
    """The collision's, in the laboratory."""
    return of_events(scope, TOTAL_KEYS)


def beam_energy(scope: Scope) -> np.ndarray:
    """Half of √s."""
    return mass(beams(scope)) / 2


def to_cms(scope: Scope, laboratory: np.ndarray) -> np.ndarray:
    return to_rest_frame(laboratory, beams(scope))


def cms_momenta(scope: Scope) -> np.ndarray:
    return to_cms(scope, momenta(on_laboratory(scope)))


def _size_squared(vectors: np.ndarray) -> np.ndarray:
    # numpy is slow to sum along a short axis.
    return reduce(np.add, vectors.T[:3] ** 2)


def size(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_size_squared(vectors))


def mass_squared(four: np.ndarray) -> np.ndarray:
    return four[:, 3] ** 2 - _size_squared(four)


def mass(four: np.ndarray) -> np.ndarray:
    """Negative for a space-like four-momentum."""
    square = mass_squared(four)
    return np.copysign(np.sqrt(np.abs(square)), square)


def cos_between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.clip(np.sum(a[:, :3] * b[:, :3], axis=1) / (size(a) * size(b)), -1, 1)


def beam_constrained_mass(scope: Scope, cms: np.ndarray) -> np.ndarray:
    return np.sqrt(beam_energy(scope) ** 2 - size(cms) ** 2)


def nominal_masses(particles: bf.Collection) -> np.ndarray:
    return species_values(particles["pdg"], "mass")
