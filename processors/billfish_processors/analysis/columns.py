"""Columns that not every particle stores."""

from typing import Literal

import numpy as np

import billfish as bf
from billfish_processors.analysis.candidates.family import parts_of
from billfish_processors.analysis.candidates.model import blank_column
from billfish_processors.analysis.decays.species import known_species


def species_values(pdg: np.ndarray, name: Literal["mass", "charge"]) -> np.ndarray:
    """NaN for a code that names no particle, such as a jet's."""
    codes = np.unique(pdg)
    inverse = np.searchsorted(codes, pdg)
    species = map(known_species, codes.tolist())
    return np.array([getattr(each, name) if each else np.nan for each in species], float)[inverse]


def candidate_column(particles: bf.Collection, name: str) -> np.ndarray:
    """A column of `Candidate`, with its default for the plain particles among them."""
    values = blank_column(name, len(particles))
    for owner, members, rows in parts_of(particles):
        if name in owner.stored_columns:
            values[members] = owner[name].take(rows, axis=0)
    return values
