"""A candidate matches its daughters' first common ancestor, and misses its other products."""

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates.records import Row
from billfish_processors.analysis.matching.names import (
    MISSING,
    NO_MATCH,
    WRONG_PARTICLE,
)
from billfish_processors.analysis.matching.tree import RESONANCE, Tree


@inline_kernel
def _common_ancestor(tree: Tree, first: int, second: int) -> int:
    while first != second and first >= 0 and second >= 0:
        if tree.depth[first] > tree.depth[second]:
            first = tree.mother[first]
        else:
            second = tree.mother[second]
    return min(first, second)


@kernel
def match_composites(
    table: np.ndarray, start: int, tree: Tree, matches: np.ndarray, errors: np.ndarray
) -> None:
    """Set the true particle and the mcErrors of each row from `start` that has daughters."""
    for row in range(start, len(table)):
        mother = table[row]
        if mother.n_daughters == 0:
            continue
        match, bits = matches[mother.daughters[0]], 0
        if mother.n_daughters == 1 and match >= 0:
            match = tree.mother[match]
        for place in range(mother.n_daughters):
            match = _common_ancestor(tree, match, matches[mother.daughters[place]])
            bits |= errors[mother.daughters[place]]
        matches[row] = match
        if match < 0:
            errors[row] = NO_MATCH
            continue
        if abs(tree.pdg[match]) != abs(mother.pdg) or _uses_one_twice(mother, tree, matches):
            bits |= WRONG_PARTICLE
        for kind in range(len(MISSING)):
            left = tree.contents[match, kind] - (kind == RESONANCE)
            for place in range(mother.n_daughters):
                left -= tree.contents[matches[mother.daughters[place]], kind]
            if left > 0:
                bits |= MISSING[kind]
        errors[row] = bits & ~mother.forgiven


@inline_kernel
def _uses_one_twice(mother: Row, tree: Tree, matches: np.ndarray) -> bool:
    """Whether two daughters match one true particle, or one that decayed to the other's."""
    twice = False
    for place in range(mother.n_daughters):
        for other in range(place):
            first, second = matches[mother.daughters[place]], matches[mother.daughters[other]]
            common = _common_ancestor(tree, first, second)
            twice |= (common == first) | (common == second)
    return twice
