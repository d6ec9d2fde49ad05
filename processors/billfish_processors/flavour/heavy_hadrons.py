"""The b and c hadrons that give jets their flavour."""

from typing import Any

import numpy as np

import billfish as bf
from billfish.kernels import inline_kernel, kernel
from billfish_processors.flavour.quark_content import QUARKS, SIGNS, quark_digits

_digits: Any = inline_kernel(quark_digits)


def first_heavy_hadrons(truth: bf.Collection) -> np.ndarray:
    """The rows of b and c hadrons without such a parent. The B mesons of an Υ(4S) count."""
    link, rows = truth.link("parents"), np.empty(len(truth), np.int64)
    assert link.offsets is not None
    return rows[: _list_first(truth["pdg"], link.offsets, link.rows, link.target["pdg"], rows)]


@kernel
def _list_first(
    pdg: np.ndarray,
    offsets: np.ndarray,
    parents: np.ndarray,
    parent_pdg: np.ndarray,
    rows: np.ndarray,
) -> int:
    count = 0
    for row in range(len(pdg)):
        if abs(pdg[row]) <= 400 or not QUARKS[_digits(pdg[row])]:
            continue
        is_first, is_open = True, SIGNS[_digits(pdg[row])] != 0
        for item in range(max(offsets[row], 0), min(offsets[row + 1], len(parents))):
            if 0 <= parents[item] < len(parent_pdg):
                parent = _digits(parent_pdg[parents[item]])
                is_first &= QUARKS[parent] == 0 or (is_open and SIGNS[parent] == 0)
        rows[count] = row
        count += is_first
    return count
