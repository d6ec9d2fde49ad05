"""Columns that not every particle stores."""

from typing import Literal

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.species import known_species


def species_values(pdg: np.ndarray, name: Literal["mass", "charge"]) -> np.ndarray:
    """NaN for a code that names no particle, such as a jet's."""
    codes, inverse = np.unique(pdg, return_inverse=True)
    species = map(known_species, codes.tolist())
    return np.array([getattr(each, name) if each else np.nan for each in species], float)[inverse]


def candidate_column(particles: bf.Collection, name: str) -> np.ndarray:
    """A column of `Candidate`, with its default for the plain particles among them."""
    values = bf.Collection(Candidate, particles.offsets)[name].copy()
    owners, owner_index, rows = particles.ownership
    for index, owner in enumerate(owners):
        if name in owner.stored_columns:
            values[owner_index == index] = owner[name][rows[owner_index == index]]
    return values
