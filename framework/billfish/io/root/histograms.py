"""Histograms as ROOT's TH1D, TH2D and TH3D."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from uproot.writing import identify

_MAKERS = {1: identify.to_TH1x, 2: identify.to_TH2x, 3: identify.to_TH3x}


def root_histogram(counts: np.ndarray, edges: Sequence[np.ndarray], sumw2: np.ndarray) -> Any:
    """`counts` and `sumw2` have an axis for each of `edges`, with under- and overflow."""
    shape = tuple(len(each) + 1 for each in edges)
    if len(edges) not in _MAKERS or not counts.shape == sumw2.shape == shape:
        raise ValueError(f"a histogram needs one to three axes, and counts of shape {shape}")
    inside = (slice(1, -1),) * len(edges)
    weights = counts[inside]
    centres = np.meshgrid(*((e[:-1] + e[1:]) / 2 for e in edges), indexing="ij", sparse=True)
    members: dict[str, Any] = {}
    for index, letter in enumerate("xyz"[: len(edges)]):
        members[f"f{letter.upper()}axis"] = _axis(letter, edges[index])
        members[f"fTsumw{letter}"] = (weights * centres[index]).sum()
        members[f"fTsumw{letter}2"] = (weights * centres[index] ** 2).sum()
        for other in range(index):
            product = weights * centres[other] * centres[index]
            members[f"fTsumw{'xyz'[other]}{letter}"] = product.sum()
    # The effective number of entries, which is the true one if every weight was 1.
    entries = counts.sum() ** 2 / sumw2.sum() if sumw2.any() else 0.0
    return _MAKERS[len(edges)](
        fName=None,
        fTitle="",
        data=counts.ravel("F"),  # ROOT's bins run fastest along x.
        fEntries=entries,
        fTsumw=weights.sum(),
        fTsumw2=sumw2[inside].sum(),
        fSumw2=sumw2.ravel("F"),
        **members,
    )


def _axis(letter: str, edges: np.ndarray) -> Any:
    even = np.array_equal(edges, np.linspace(edges[0], edges[-1], len(edges)))
    listed = None if even else edges
    return identify.to_TAxis(f"{letter}axis", "", len(edges) - 1, edges[0], edges[-1], listed)
