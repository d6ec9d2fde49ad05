"""Track momenta at their vertices, refitted as in Billoir's fit, and masses with errors.

A track passes its vertex if its two residuals u are 0. Its q = (phi, omega, tan_lambda) there is
correlated with them, so that condition moves q by -K u, with the gain K = cov(q, u) cov(u)⁻¹.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from billfish.kernels import kernel
from billfish.store.jagged import Jagged
from billfish_processors.maths.masses import PION
from billfish_processors.tracks.helix import approach
from billfish_processors.vertexing.fitters.scheme import MEMBER_WEIGHT, full_matrices
from billfish_processors.vertexing.table import position_of, tracks_by_owner


@dataclass(frozen=True)
class Momenta:
    """In GeV and mm. All is NaN for a track without a vertex or without curvature."""

    #: Each track's px, py and pz at its vertex, and their 3×3 covariance.
    momentum: np.ndarray
    covariance: np.ndarray
    #: [track, i, j] is the covariance of its momentum i with coordinate j of its vertex.
    covariance_with_position: np.ndarray
    #: For each vertex, of the tracks whose weight is above 1/2.
    mass: np.ndarray
    mass_error: np.ndarray


def momenta_at_vertices(
    helices: np.ndarray,
    owner: np.ndarray,
    weights: np.ndarray,
    vertices: np.ndarray,
    refit: np.ndarray,
    masses: np.ndarray | float = PION,
) -> Momenta:
    """Helix i is in vertices[owner[i]]. It is refitted if it belongs there and refit[owner[i]]."""
    used = np.flatnonzero(owner >= 0)
    rows, belongs = owner[used], weights[used] > MEMBER_WEIGHT
    spread = full_matrices(vertices["covariance"])
    with np.errstate(all="ignore"):
        momentum, own, follows = _refitted(helices[used], vertices[rows], belongs & refit[rows])
        with_position = follows @ spread[rows]
        own_masses = np.broadcast_to(masses, len(owner))[used]
        mass, error = _masses(
            spread, *(a[belongs] for a in (rows, momentum, own_masses, own, follows))
        )
        per_track = []
        for values in (momentum, own + with_position @ follows.mT, with_position):
            per_track.append(np.full((len(owner), *values.shape[1:]), np.nan))
            per_track[-1][used] = values
    return Momenta(per_track[0], per_track[1], per_track[2], mass, error)


def momentum_columns(
    helices: np.ndarray,
    owner: np.ndarray,
    weights: np.ndarray,
    vertices: np.ndarray,
    refit: np.ndarray,
) -> dict[str, Callable[[], np.ndarray | Jagged]]:
    """The Vertex columns that need momenta. They cost nothing until one of them is read."""
    momenta = functools.cache(lambda: momenta_at_vertices(helices, owner, weights, vertices, refit))

    def listed(values: np.ndarray) -> Jagged:
        order, offsets = tracks_by_owner(owner, len(vertices))
        return Jagged(offsets * values.shape[1], values[order].ravel())

    return {
        "mass": lambda: momenta().mass,
        "mass_error": lambda: momenta().mass_error,
        "track_momenta": lambda: listed(momenta().momentum),
        "track_covariances": lambda: listed(momenta().covariance[:, *np.tril_indices(3)]),
    }


def _refitted(
    helices: np.ndarray, vertices: np.ndarray, refit: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each momentum, its covariance for a known vertex, and its derivatives by the vertex."""
    state, by_track = np.empty((len(helices), 3)), np.zeros((len(helices), 5, 5))
    by_vertex = np.zeros((len(helices), 5, 3))
    _transport(helices, vertices, state, by_track, by_vertex)
    joint = by_track @ full_matrices(helices["covariance"]) @ by_track.mT
    (a, b), (_, c) = joint[:, :2, :2].transpose(1, 2, 0)
    inverse = (np.array([[c, -b], [-b, a]]) * refit / (a * c - b * b)).transpose(2, 0, 1)
    gain = joint[:, 2:, :2] @ inverse
    change = -(gain @ state[:, :2, None])[..., 0].T
    phi, omega = state[:, 2] + change[0], helices["omega"] + change[1]
    pt, t = helices["pt"] * np.abs(helices["omega"] / omega), helices["tan_lambda"] + change[2]
    px, py, pz, zero = pt * np.cos(phi), pt * np.sin(phi), pt * t, np.zeros(len(pt))
    by_q = np.array([[-py, -px / omega, zero], [px, -py / omega, zero], [zero, -pz / omega, pt]])
    by_q = np.ascontiguousarray(by_q.transpose(2, 0, 1))
    own = by_q @ (joint[:, 2:, 2:] - gain @ joint[:, :2, 2:]) @ by_q.mT
    return np.column_stack([px, py, pz]), own, by_q @ (by_vertex[:, 2:] - gain @ by_vertex[:, :2])


@kernel
def _transport(
    helices: np.ndarray,
    vertices: np.ndarray,
    state: np.ndarray,
    by_track: np.ndarray,
    by_vertex: np.ndarray,
) -> None:
    """The residuals and phi at each vertex, and the derivatives of (u, q) by helix and vertex."""
    for i in range(len(helices)):
        helix = helices[i]
        near, omega, t = approach(helix, position_of(vertices[i])), helix.omega, helix.tan_lambda
        state[i, 0], state[i, 1] = -near.across, -near.above
        state[i, 2] = np.arctan2(near.sin_phi, near.cos_phi)
        sin_turn, cos_turn = np.sin(omega * near.arc), np.cos(omega * near.arc)
        chord, sag = sin_turn / omega, 2.0 * (np.sin(0.5 * omega * near.arc) / omega) ** 2
        by_track[i, 0, 0], by_track[i, 0, 2] = cos_turn, -sag
        by_track[i, 0, 1] = chord - sin_turn * helix.d0
        # How the arc length to the vertex changes with d0, phi and omega.
        slide = (sin_turn, helix.d0 * cos_turn + omega * sag, (chord - near.arc) / omega)
        for j in range(3):
            by_track[i, 1, j], by_track[i, 2, j] = t * slide[j], -omega * slide[j]
        by_track[i, 1, 3], by_track[i, 1, 4] = 1.0, near.arc
        by_track[i, 2, 1] += 1.0
        by_track[i, 2, 2] -= near.arc
        by_track[i, 3, 2] = by_track[i, 4, 4] = 1.0
        by_vertex[i, 0, 0], by_vertex[i, 0, 1] = near.sin_phi, -near.cos_phi
        by_vertex[i, 1, 0], by_vertex[i, 1, 1] = t * near.cos_phi, t * near.sin_phi
        by_vertex[i, 1, 2] = -1.0
        by_vertex[i, 2, 0], by_vertex[i, 2, 1] = -omega * near.cos_phi, -omega * near.sin_phi


def _masses(
    spread: np.ndarray,
    rows: np.ndarray,
    momentum: np.ndarray,
    masses: np.ndarray,
    own: np.ndarray,
    follows: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    def summed(values: np.ndarray) -> np.ndarray:
        return np.column_stack([np.bincount(rows, column, len(spread)) for column in values.T])

    energy = np.sqrt(np.sum(momentum**2, axis=1) + masses**2)[:, None]
    total, total_energy = summed(momentum), summed(energy)
    mass = np.sqrt(np.maximum(total_energy[:, 0] ** 2 - np.sum(total**2, axis=1), 0.0))
    slope = (total_energy[rows] * momentum / energy - total[rows]) / mass[rows, None]
    # The tracks' errors are independent but for what comes through their common vertex.
    through_vertex = summed(np.einsum("ni,nij->nj", slope, follows))
    variance = np.einsum("ni,nij,nj->n", through_vertex, spread, through_vertex)
    variance = variance + np.bincount(rows, np.einsum("ni,nij,nj->n", slope, own, slope), len(mass))
    return np.where(np.isnan(spread[:, 0, 0]), np.nan, mass), np.sqrt(np.maximum(variance, 0.0))
