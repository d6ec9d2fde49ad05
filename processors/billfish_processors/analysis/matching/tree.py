"""The true decay trees, and what a candidate could miss of each particle."""

from typing import NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.decays.species import NEUTRINOS, PHOTON, TRACK_SPECIES
from billfish_processors.analysis.matching import names

MOST_ANCESTORS = 1000
#: Places in MISSING, which has this order.
_RADIATION, RESONANCE, _NEUTRINO, _PHOTON, _MASSIVE, _LONG_KAON = range(len(names.MISSING))
_KLONG, _NEUTRON = 130, 2112
_STABLE = (*TRACK_SPECIES, *NEUTRINOS, PHOTON, _KLONG, _NEUTRON)
#: π0, η and η′, whose photons are part of the decay however many daughters they have.
_RADIATIVE = (111, 221, 331)
_B_MESONS = (511, 521)


class Tree(NamedTuple):
    """The true particles of a batch."""

    pdg: np.ndarray
    #: -1 for none.
    mother: np.ndarray
    depth: np.ndarray
    #: The nearest B meson that it is or comes from, or -1.
    b_meson: np.ndarray
    #: For each kind in MISSING, how many there are among the particle and its descendants.
    contents: np.ndarray


@kernel
def complete_tree(tree: Tree) -> bool:
    """Fill all but `pdg` and `mother`, from zeros. False if a particle has too many ancestors."""
    pdg, mother, depths, b_mesons, contents = tree
    n_daughters = np.zeros(len(pdg), np.int64)
    is_stable, has_copy = np.zeros(len(pdg), np.bool_), np.zeros(len(pdg), np.bool_)
    for row in range(len(pdg)):
        is_stable[row] = _is_among(pdg[row], _STABLE)
        if mother[row] >= 0:
            n_daughters[mother[row]] += 1
            has_copy[mother[row]] |= abs(pdg[mother[row]]) == abs(pdg[row])
    for row in range(len(pdg)):
        ancestor, depth, b_meson, is_secondary = row, -1, -1, False
        while ancestor >= 0:
            if b_meson < 0 and _is_among(pdg[ancestor], _B_MESONS):
                b_meson = ancestor
            # Such as a shower. A generator may also list a particle again after it radiates.
            is_secondary |= is_stable[ancestor] & (pdg[ancestor] != pdg[row])
            ancestor, depth = mother[ancestor], depth + 1
            if depth >= MOST_ANCESTORS:
                return False
        depths[row], b_mesons[row] = depth, b_meson
        if is_secondary:
            continue
        if has_copy[row] or (n_daughters[row] > 0 and not is_stable[row]):
            kind = RESONANCE
        elif mother[row] < 0:
            kind = _final_kind(pdg[row], 0, 0)
        else:
            kind = _final_kind(pdg[row], pdg[mother[row]], n_daughters[mother[row]])
        ancestor = row
        while ancestor >= 0:
            contents[ancestor, kind] += 1
            ancestor = mother[ancestor]
    return True


@inline_kernel
def _is_among(pdg: int, codes: tuple[int, ...]) -> bool:
    found = False
    for code in codes:
        found |= abs(pdg) == code
    return found


@inline_kernel
def _final_kind(pdg: int, mother_pdg: int, n_products: int) -> int:
    if abs(pdg) == PHOTON:
        return _RADIATION if n_products > 2 and not _is_among(mother_pdg, _RADIATIVE) else _PHOTON
    if _is_among(pdg, NEUTRINOS):
        return _NEUTRINO
    return _LONG_KAON if abs(pdg) == _KLONG else _MASSIVE
