"""The vertex gun: tracks from one known point, some of them worse than they claim to be."""

from dataclasses import dataclass

import numpy as np

from billfish.errors import BillfishError, suggestion
from billfish.store.types import GEV_PER_TESLA_MM

#: Errors of a good track's position in mm and direction in rad, and then those of an outlier.
SAMPLES = {"mild": ((0.2, 0.005), (0.5, 0.008)), "wild": ((0.1, 0.005), (1.0, 0.025))}
#: Mean and width of the momentum, GeV.
_MOMENTUM = (20.0, 2.0)
_CURVATURE_ERROR = 0.01
#: Along the beam a helix has no parameters.
_MAX_COS_THETA = 0.99


@dataclass(frozen=True)
class Shots:
    """Arrays by vertex and then by track, as `fit_vertices` takes them."""

    tracks: np.ndarray
    covariance: np.ndarray
    #: The truth: each vertex, each track's momentum there, and whether it is an outlier.
    position: np.ndarray
    momentum: np.ndarray
    is_outlier: np.ndarray


def vertex_gun(
    vertices: int,
    sample: str = "wild",
    *,
    good: int = 25,
    outliers: int = 5,
    spread: float = 0.1,
    magnetic_field: float = 4.0,
    seed: int = 0,
) -> Shots:
    """Shoot isotropic tracks from points that have this Gaussian spread in mm about the origin.

    Every track reports the errors of a good one.
    """
    if sample not in SAMPLES:
        raise BillfishError(f"no sample {sample!r}. {suggestion(sample, SAMPLES)}")
    if min(vertices, good, outliers, spread) < 0 or magnetic_field == 0:
        raise BillfishError("the gun needs a field, and counts and a spread of 0 or more")
    random, shape = np.random.default_rng(seed), (vertices, good + outliers)
    position = random.normal(0.0, spread, (vertices, 3))
    phi = random.uniform(-np.pi, np.pi, shape)
    t = np.tan(np.arcsin(random.uniform(-_MAX_COS_THETA, _MAX_COS_THETA, shape)))
    secant = np.hypot(1.0, t)
    pt = random.normal(*_MOMENTUM, shape) / secant
    omega = random.choice([-1.0, 1.0], shape) * GEV_PER_TESLA_MM * magnetic_field / pt
    claimed, actual = (
        np.stack(
            np.broadcast_arrays(
                across,
                angle * secant,
                _CURVATURE_ERROR * abs(omega),
                across * secant,
                angle * secant**2,
            ),
            axis=-1,
        )
        for across, angle in SAMPLES[sample]
    )
    is_outlier = random.permuted(np.broadcast_to(np.arange(shape[1]) >= good, shape), axis=1)
    noise = random.normal(size=(*shape, 5)) * np.where(is_outlier[..., None], actual, claimed)
    covariance = np.zeros((*shape, 15))
    covariance[..., [0, 2, 5, 9, 14]] = claimed**2
    momentum = pt[..., None] * np.stack([np.cos(phi), np.sin(phi), t], axis=-1)
    tracks = _perigees(position[:, None], phi, omega, t) + noise
    return Shots(tracks, covariance, position, momentum, is_outlier)


def _perigees(point: np.ndarray, phi: np.ndarray, omega: np.ndarray, t: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(point, -1, 0)
    a, b = np.sin(phi) + omega * x, np.cos(phi) - omega * y
    d0 = (2 * (y * np.cos(phi) - x * np.sin(phi)) - omega * (x * x + y * y)) / (1 + np.hypot(a, b))
    arc = np.angle((b + 1j * a) * np.exp(-1j * phi)) / omega
    return np.stack([d0, np.arctan2(a, b), omega, z - arc * t, t], axis=-1)
