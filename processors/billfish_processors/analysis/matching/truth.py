"""A batch's true particles, prepared for matching."""

import numpy as np

import billfish as bf
from billfish.kernels import kernel_array
from billfish.variables.matching import best_matches
from billfish_processors.analysis.decays.species import NEUTRINOS, PHOTON, TRACK_SPECIES
from billfish_processors.analysis.matching import names
from billfish_processors.analysis.matching.kernels import Tree, count_contents

_KLONG, _NEUTRON = 130, 2112
_STABLE = (*TRACK_SPECIES, *NEUTRINOS, PHOTON, _KLONG, _NEUTRON)
#: π0, η and η′, whose photons are part of the decay however many daughters they have.
_RADIATIVE = (111, 221, 331)
_B_MESONS = (511, 521)
_MOST_GENERATIONS = 1000


class Truth:
    def __init__(self, particles: bf.Collection, links: bf.Collection) -> None:
        self.particles, self._links = particles, links
        parents = particles.link("parents").nth(0)
        mother = np.append(particles.rows_of(parents.target), -1)[parents.rows]
        pdg = kernel_array(particles["pdg"], np.int64)
        contents = np.zeros((len(pdg), len(names.MISSING)), np.int32)
        self._is_stable = np.isin(np.abs(pdg), _STABLE)
        self.tree = Tree(pdg, mother, np.zeros(len(pdg), np.int64), contents)
        self._is_secondary = self._descend()
        count_contents(self.tree, self._kinds())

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

    def b_ancestors(self, matches: np.ndarray) -> np.ndarray:
        """The nearest B meson that each true particle comes from, or -1."""
        found, is_b = matches.copy(), np.isin(np.abs(self.tree.pdg), _B_MESONS)
        climbing = np.flatnonzero(found >= 0)
        while len(climbing := climbing[~is_b[found[climbing]]]):
            found[climbing] = self.tree.mother[found[climbing]]
            climbing = climbing[found[climbing] >= 0]
        return found

    def _descend(self) -> np.ndarray:
        """Fill the depths, and mark what comes from a stable particle, such as its shower."""
        is_secondary = np.zeros(len(self.tree.pdg), bool)
        climbing = ancestors = np.arange(len(is_secondary))
        for _ in range(_MOST_GENERATIONS):
            ancestors = self.tree.mother[ancestors]
            climbing, ancestors = climbing[ancestors >= 0], ancestors[ancestors >= 0]
            if not len(climbing):
                return is_secondary
            self.tree.depth[climbing] += 1
            # A generator may list a particle again after it radiates.
            pdg = self.tree.pdg
            is_secondary[climbing] |= self._is_stable[ancestors] & (pdg[ancestors] != pdg[climbing])
        raise bf.BillfishError(
            f"a true particle has more than {_MOST_GENERATIONS} ancestors, or is its own."
        )

    def _kinds(self) -> np.ndarray:
        code, mother = np.abs(self.tree.pdg), self.tree.mother
        n_daughters = np.bincount(mother[mother >= 0], minlength=len(code))
        radiates = (n_daughters > 2) & ~np.isin(code, _RADIATIVE)
        has_copy = np.zeros(len(code), bool)
        has_copy[mother[(mother >= 0) & (code[mother] == code)]] = True
        cases = {
            names.MISSING_RESONANCE: has_copy | (~self._is_stable & (n_daughters > 0)),
            names.MISSING_RADIATION: (code == PHOTON) & (mother >= 0) & radiates[mother],
            names.MISSING_PHOTON: code == PHOTON,
            names.MISSING_NEUTRINO: np.isin(code, NEUTRINOS),
            names.MISSING_KLONG: code == _KLONG,
            names.MISSING_MASSIVE: np.ones(len(code), bool),
        }
        kinds = np.select(list(cases.values()), [names.MISSING.index(bit) for bit in cases])
        return np.where(self._is_secondary, -1, kinds)
