"""A choice of fitter, and the beam spot, in the form that kernels take."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from billfish.kernels import inline_kernel
from billfish_processors.maths.vectors import Vector
from billfish_processors.vertexing.fit import Prior

if TYPE_CHECKING:
    from billfish_processors.vertexing.fitters.options import BeamSpot, FitterParameters

LEAST_SQUARES, ADAPTIVE, HUBER, TUKEY, L1, LTS, MCD, PCLMS = range(8)
#: A track belongs to a vertex if its weight is above this.
MEMBER_WEIGHT = 0.5

_METHODS = {"huber": HUBER, "tukey": TUKEY, "l1": L1, "lts": LTS, "mcd": MCD, "pclms": PCLMS}
_METHODS |= dict.fromkeys(("linear", "kalman", "simplified_kalman"), LEAST_SQUARES)
_METHODS |= dict.fromkeys(("adaptive", "annealed", "multi_vertex"), ADAPTIVE)
_START_TEMPERATURES = {"annealed": 256.0, "multi_vertex": 4.0}


class Scheme(NamedTuple):
    """How tracks are weighted."""

    method: int
    chi2_cut: float
    temperature: float = 1.0
    cooling: float = 0.25
    min_probability: float = 0.0
    trim: float = 0.0
    #: Steps with Cauchy weights come first. Those never vanish, so they mend a poor start.
    cauchy_steps: int = 0
    #: If positive, those steps weigh down the tracks above this momentum in GeV.
    soft_momentum: float = 0.0


def scheme_of(fitter: str, options: "FitterParameters") -> Scheme:
    anneals = fitter in _START_TEMPERATURES
    return Scheme(
        _METHODS[fitter],
        float(options.chi2_cut),
        float(options.start_temperature or _START_TEMPERATURES[fitter]) if anneals else 1.0,
        float(options.cooling),
        float(options.min_probability) if fitter == "kalman" else 0.0,
        float(options.trim),
        0 if anneals else 2,
    )


def refits_momenta(fitter: str) -> bool:
    return fitter != "simplified_kalman"


def prior_rows(positions: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """A `Prior` as nine numbers, for each position and 3×3 covariance."""
    return np.hstack([positions, np.linalg.inv(covariances)[:, *np.tril_indices(3)]])


def beam_priors(beam_spot: "BeamSpot | None", groups: int) -> np.ndarray:
    """The same prior for every group; without a beam spot it has no weight."""
    if beam_spot is None:
        return np.zeros((groups, 9))
    covariance = np.diag(np.square(beam_spot.size))
    return prior_rows(np.array([beam_spot.position]), covariance[None]).repeat(groups, axis=0)


def full_matrices(packed: np.ndarray) -> np.ndarray:
    """Symmetric matrices from their lower triangles."""
    index = np.arange(int((2 * packed.shape[1]) ** 0.5))
    high, low = np.maximum.outer(index, index), np.minimum.outer(index, index)
    return packed.take(high * (high + 1) // 2 + low, axis=1)


@inline_kernel
def point_at(rows: np.ndarray, row: int) -> Vector:
    return rows[row, 0], rows[row, 1], rows[row, 2]


@inline_kernel
def prior_at(rows: np.ndarray, row: int) -> Prior:
    weight = (rows[row, 3], rows[row, 4], rows[row, 5], rows[row, 6], rows[row, 7], rows[row, 8])
    return Prior(point_at(rows, row), weight)


@inline_kernel
def constrains(prior: Prior) -> bool:
    return prior.weight[0] > 0.0


@inline_kernel
def cooled(temperature: float, scheme: Scheme) -> float:
    excess = scheme.cooling * (temperature - 1.0)
    return 1.0 + excess if excess >= 0.02 else 1.0
