"""The fit of a D and a soft pion to a D*: to both masses, and to one vertex if there is a track."""

from collections import Counter

import numpy as np

import billfish as bf
from billfish.store.collection import union
from billfish_processors.analysis.candidates.family import Family
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.candidates.tables import (
    collection_of,
    records_of,
    source_links,
    table_of,
)
from billfish_processors.analysis.fitting.mass import constrain_masses
from billfish_processors.analysis.fitting.results import fit_probabilities
from billfish_processors.analysis.fitting.trees import fit_trees
from billfish_processors.upsilon.dstar_veto.soft_pions import SoftPions, mass_fitted_sums


def fit_probabilities_of(
    dstar: int,
    mesons: bf.Collection,
    pions: SoftPions,
    particles: bf.Collection,
    batch: bf.Batch,
    counts: Counter[str],
) -> np.ndarray:
    """For each meson with the pion of its row: the probability of all fits together, or -1."""
    constrained = records_of(mesons)
    constrain_masses(constrained)
    whole = mass_fitted_sums(constrained, pions.records, dstar)
    succeeded, parts = whole["ndf"] > 0, [constrained, pions.records]
    if pions.records["charge"].all():
        links = source_links(particles, pions.made_of[:, 0])
        tracks = collection_of(pions.records, np.arange(len(mesons)), len(batch), links)
        vertices, has_line = _vertices(mesons, tracks, batch, counts)
        parts.append(vertices)
        # A D with fewer than two tracks has no flight line for the pion to meet.
        succeeded &= (vertices["ndf"] > 0) | ~has_line
    for part in parts:
        whole["chi2"] += np.where(part["ndf"] > 0, part["chi2"], 0)
        whole["ndf"] += part["ndf"]
    return np.where(succeeded, fit_probabilities(whole), -1.0)


def _vertices(
    mesons: bf.Collection, pions: bf.Collection, batch: bf.Batch, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The fitted pairs, and whether each meson has a flight line."""
    both = union([mesons, pions])
    rows = np.column_stack([both.rows_of(mesons), both.rows_of(pions)]).ravel()
    daughters = bf.Link(both, rows, np.arange(0, len(rows) + 1, 2))
    dstars = bf.Collection(Candidate, mesons.offsets, links={"daughters": daughters})
    family = Family([dstars])
    table = table_of(family)
    fitted = fit_trees(family, table, family.members(dstars), batch, counts)
    return fitted, table["line"][family.members(mesons)] >= 0
