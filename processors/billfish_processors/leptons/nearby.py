"""What lies near a direction in η and φ: a cluster's track, and the energy in a cone."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel


@inline_kernel
def _turn(phi: float, start: float) -> float:
    """The angle from `start` to `phi`, within ±π."""
    angle = phi - start
    return angle - 2 * math.pi * np.rint(angle / (2 * math.pi))


@kernel
def match_tracks(
    events: np.ndarray,
    clusters: np.ndarray,
    offsets: np.ndarray,
    helices: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    max_delta_eta: float,
    max_delta_phi: float,
    matches: np.ndarray,
    distances: np.ndarray,
) -> None:
    """For each cluster, set the row of the nearest track and its |Δη| and Δφ, if there is one.

    `clusters` has rows of η, φ, radius and the largest curvature that a track may have.
    """
    d0, phi0, omega, z0, tan_lambda = helices
    for place, event in enumerate(events):
        eta, phi, radius = clusters[0, place], clusters[1, place], clusters[2, place]
        most, best = min(clusters[3, place], 2 / radius), math.inf
        for track in range(offsets[event], offsets[event + 1]):
            if not abs(omega[track]) < most or abs(_turn(phi, phi0[track])) > 2 * max_delta_phi + (
                abs(omega[track]) * radius
            ):
                continue
            half_turn = math.asin(omega[track] * radius / 2)
            arc = 2 * half_turn / omega[track] if half_turn else radius
            delta_eta = abs(eta - math.asinh((z0[track] + arc * tan_lambda[track]) / radius))
            delta_phi = _turn(phi, phi0[track] - half_turn + d0[track] / radius)
            distance = delta_eta**2 + delta_phi**2
            if delta_eta < max_delta_eta and abs(delta_phi) < max_delta_phi and distance < best:
                best, matches[place] = distance, track
                distances[0, place] = delta_eta
                distances[1, place] = delta_phi if omega[track] > 0 else -delta_phi


@kernel
def cone_sums(
    events: np.ndarray,
    axes: np.ndarray,
    own: np.ndarray,
    offsets: np.ndarray,
    others: tuple[np.ndarray, np.ndarray, np.ndarray],
    inner: float,
    outer: float,
    sums: np.ndarray,
) -> None:
    """For each axis (η, φ), add up the `others` (η, φ, value) of its event, but for its `own`.

    `sums` gets rows of their values within `inner`, their number there, and their values from
    there to `outer`.
    """
    etas, phis, values = others
    for place, event in enumerate(events):
        eta, phi = axes[0, place], axes[1, place]
        for other in range(offsets[event], offsets[event + 1]):
            delta_eta = etas[other] - eta
            if abs(delta_eta) < outer and other != own[place]:
                squared = delta_eta**2 + _turn(phis[other], phi) ** 2
                if squared < inner**2:
                    sums[0, place] += values[other]
                    sums[1, place] += 1
                elif squared < outer**2:
                    sums[2, place] += values[other]
