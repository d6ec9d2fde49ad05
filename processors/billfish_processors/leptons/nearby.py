"""What lies near a direction in η and φ: a cluster's track, and the energy in a cone."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel


@inline_kernel
def _turn(phi: float, start: float) -> float:
    """The angle from `start` to `phi`, within ±π."""
    angle = phi - start
    return angle - 2 * math.pi * np.rint(angle * (0.5 / math.pi))


@inline_kernel
def _gap(phi: float, other: float) -> float:
    """The size of that angle, more quickly, for azimuths from -π to 2π."""
    angle = abs(phi - other)
    return min(angle, abs(angle - 2 * math.pi))


@inline_kernel
def _slopes_within(eta: float, delta_eta: float) -> tuple[float, float]:
    """The middle and half width of the range of pz / pT that lies this close to η."""
    rise = math.exp(eta)
    low, high = rise * math.exp(-delta_eta), rise * math.exp(delta_eta)
    return (high - 1 / high + low - 1 / low) / 4, (high - 1 / high - low + 1 / low) / 4


@inline_kernel
def _eta_of(slope: float) -> float:
    """asinh, in half the library's time."""
    return math.copysign(math.log(abs(slope) + math.sqrt(slope * slope + 1)), slope)


@inline_kernel
def _rows(offsets: np.ndarray, event: int) -> range:
    """Unsigned, which spares numba's test for negative indices."""
    return range(np.uint64(offsets[event]), np.uint64(offsets[event + 1]))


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
        middle, reach = _slopes_within(eta, max_delta_eta)
        for track in _rows(offsets, event):
            # Its arc is longer than the radius by less than 0.15 (Ω r)² of it.
            slack = 0.15 * abs(tan_lambda[track]) * (omega[track] * radius) ** 2
            miss = abs(z0[track] * (1 / radius) + tan_lambda[track] - middle)
            if not (miss < reach + slack) & (abs(omega[track]) < most):
                continue
            if _gap(phi, phi0[track]) > 2 * max_delta_phi + abs(omega[track]) * radius:
                continue
            half_turn = math.asin(omega[track] * radius / 2)
            arc = 2 * half_turn / omega[track] if half_turn else radius
            delta_eta = abs(eta - _eta_of((z0[track] + arc * tan_lambda[track]) / radius))
            delta_phi = _turn(phi, phi0[track] - half_turn + d0[track] / radius)
            distance = delta_eta**2 + delta_phi**2
            if delta_eta < max_delta_eta and abs(delta_phi) < max_delta_phi and distance < best:
                best, matches[place] = distance, np.int64(track)
                distances[0, place] = delta_eta
                distances[1, place] = delta_phi if omega[track] > 0 else -delta_phi


@kernel
def cone_sums(
    events: np.ndarray,
    axes: np.ndarray,
    offsets: np.ndarray,
    others: tuple[np.ndarray, np.ndarray, np.ndarray],
    inner: float,
    outer: float,
    sums: np.ndarray,
) -> None:
    """For each axis (η, φ), add up the values of the `others` (η, φ, value) of its event.

    `sums` gets a row for those within `inner`, and one for those from there to `outer`.
    """
    etas, phis, values = others
    for place, event in enumerate(events):
        eta, phi, core, ring = axes[0, place], axes[1, place], 0.0, 0.0
        for other in _rows(offsets, event):
            delta_eta = etas[other] - eta
            if abs(delta_eta) < outer:
                squared = delta_eta**2 + _gap(phis[other], phi) ** 2
                core += values[other] if squared < inner**2 else 0.0
                ring += values[other] if (squared >= inner**2) & (squared < outer**2) else 0.0
        sums[0, place], sums[1, place] = core, ring


@kernel
def tracks_in_cones(
    events: np.ndarray,
    axes: np.ndarray,
    own: np.ndarray,
    offsets: np.ndarray,
    helices: tuple[np.ndarray, np.ndarray, np.ndarray],
    cone: float,
    max_curvature: float,
    sums: np.ndarray,
) -> None:
    """For each axis, the number and the summed radii of its event's tracks but its `own`."""
    phis, omega, tan_lambda = helices
    for place, event in enumerate(events):
        eta, phi = axes[0, place], axes[1, place]
        # Far from the axis, a track's η is not worth its logarithm.
        middle, reach = _slopes_within(eta, cone)
        for track in _rows(offsets, event):
            delta_phi = _gap(phis[track], phi)
            is_near = (abs(tan_lambda[track] - middle) < reach) & (delta_phi < cone)
            if is_near and abs(omega[track]) < max_curvature and np.int64(track) != own[place]:
                is_inside = (_eta_of(tan_lambda[track]) - eta) ** 2 + delta_phi**2 < cone**2
                sums[0, place] += is_inside
                sums[1, place] += 1 / abs(omega[track]) if is_inside else 0.0
