"""The nominal properties of particles, a column at a time."""

from typing import Literal

import numpy as np

from billfish_processors.analysis.decays.species import known_species


def species_values(pdg: np.ndarray, name: Literal["mass", "charge"]) -> np.ndarray:
    """NaN for a code that names no particle, such as a jet's."""
    codes, inverse = np.unique(pdg, return_inverse=True)
    species = map(known_species, codes.tolist())
    return np.array([getattr(each, name) if each else np.nan for each in species], float)[inverse]
