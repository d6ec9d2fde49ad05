"""A candidate as kernels see it, and arithmetic on four-momenta (px, py, pz, E)."""

import math
from typing import Any

import numpy as np

from billfish.kernels import inline_kernel
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.maths.vectors import Vector, dot, product

#: A table of these holds whole decay trees. What the combiner reads comes first, in one cache line.
CANDIDATE = np.dtype(
    [
        *((name, np.float64) for name in ("px", "py", "pz", "energy", "mass", "probability")),
        # A bit for each of its event's tracks and clusters that it uses.
        ("sources", np.uint64),
        # Equal for candidates that are the same decay of the same tracks and clusters.
        ("identity", np.uint64),
        *((name, np.float64) for name in ("charge", "nominal_mass", "decay_length", "chi2")),
        ("covariance", np.float64, 10),
        ("vertex", np.float64, 3),
        ("vertex_covariance", np.float64, 6),
        # Rows of the same table.
        ("daughters", np.int32, MOST_DAUGHTERS),
        # ndf is 0 without a fit. line is its row among the helices, or -1.
        *((name, np.int32) for name in ("n_daughters", "pdg", "event", "ndf", "line", "channel")),
        *((name, np.int16) for name in ("forgiven", "rank", "n_tracks", "n_photons")),
        ("unflavoured", np.bool_),
    ],
    align=True,
)
Row = Any  # an element of a CANDIDATE array
FourVector = tuple[float, float, float, float]


@inline_kernel
def momentum_of(candidate: Row) -> Vector:
    return candidate.px, candidate.py, candidate.pz


@inline_kernel
def four_momentum_of(candidate: Row) -> FourVector:
    return candidate.px, candidate.py, candidate.pz, candidate.energy


@inline_kernel
def set_four_momentum(candidate: Row, p: FourVector) -> None:
    candidate.px, candidate.py, candidate.pz, candidate.energy = p
    candidate.mass = math.sqrt(max(minkowski(p, p), 0.0))


@inline_kernel
def plus(a: FourVector, b: FourVector, factor: float) -> FourVector:
    """a + factor b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2], a[3] + factor * b[3]


@inline_kernel
def minkowski(a: FourVector, b: FourVector) -> float:
    return a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]


@inline_kernel
def covariance_with(candidate: Row, frame: FourVector) -> FourVector:
    """The covariance of its four-momentum p with the product p · frame."""
    v, g = candidate.covariance, (-frame[0], -frame[1], -frame[2])
    x, y, z = product((v[0], v[1], v[2], v[3], v[4], v[5]), g)
    energy = dot((v[6], v[7], v[8]), g) + v[9] * frame[3]
    return x + v[6] * frame[3], y + v[7] * frame[3], z + v[8] * frame[3], energy


@inline_kernel
def add_to_covariance(candidate: Row, a: FourVector, b: FourVector, factor: float) -> None:
    """Add factor (a bᵀ + b aᵀ) / 2."""
    for i in range(4):
        for j in range(i + 1):
            both = a[i] * b[j] + a[j] * b[i]
            candidate.covariance[i * (i + 1) // 2 + j] += 0.5 * factor * both


@inline_kernel
def scrambled(key: Any) -> Any:
    """SplitMix64's finaliser. Sums of scrambled keys tell sets apart."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))
