"""A batch's true particles, prepared for matching."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel_array
from billfish.variables.matching import best_matches
from billfish_processors.analysis.decays.species import PHOTON
from billfish_processors.analysis.matching import names
from billfish_processors.analysis.matching.tree import MOST_ANCESTORS, Tree, complete_tree


class Truth:
    def __init__(self, particles: bf.Collection, links: bf.Collection) -> None:
        self.particles, self._links = particles, links
        parents = particles.link("parents").nth(0)
        mother = np.append(particles.rows_of(parents.target), -1)[parents.rows]
        pdg = kernel_array(particles["pdg"], np.int64)
        contents = np.zeros((len(pdg), len(names.MISSING)), np.int32)
        depth, b_meson = np.zeros((2, len(pdg)), np.int64)
        self.tree = Tree(pdg, mother, depth, b_meson, contents)
        if not complete_tree(self.tree):
            raise bf.BillfishError(
                f"a true particle has more than {MOST_ANCESTORS} ancestors, or is its own."
            )

    def match_final(
        self, particles: bf.Collection, rows: np.ndarray, pdg: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The true particle and the mcErrors of these rows under these hypotheses."""
        if not len(self._links):
            return np.full(len(rows), -1), np.full(len(rows), names.NO_MATCH)
        link = best_matches(particles, self._links)
        matches = np.append(self.particles.rows_of(link.target), -1)[link.rows[rows]]
        true_pdg, mothers = np.append(self.tree.pdg, 0), np.append(self.tree.mother, -1)[matches]
        wrong = true_pdg[matches] != pdg
        in_flight = wrong & (true_pdg[mothers] == pdg) & (pdg != PHOTON)
        errors = np.select(
            [matches < 0, in_flight, wrong],
            [names.NO_MATCH, names.DECAY_IN_FLIGHT, names.MISIDENTIFIED],
        )
        return np.where(in_flight, mothers, matches), errors
