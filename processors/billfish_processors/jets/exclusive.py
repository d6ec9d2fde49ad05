"""Exclusive clustering, with or without beam jets.

Every measure has the form d_ij = min(w_i, w_j) g_ij, with g a squared distance between points. So
the closest pair is always some cluster and its nearest point (Cacciari and Salam, hep-ph/0512210),
and the time goes with the square of the number of particles. The loops over clusters have no
branches, so that they are vectorised.

| Measure | w | g | Distance to the beam |
| Durham | E² | 2 (1 - cos θ_ij) | 2 α² E² (1 - |cos θ|) |
| Valencia | E^2β | 2 (1 - cos θ_ij) / R² | E^2β sin^2γ θ |
| kT | pT² | (Δy² + Δφ²) / R² | pT² |
"""

from typing import Any, NamedTuple

import numpy as np

from billfish.kernels import inline_kernel, kernel

DURHAM, VALENCIA, KT = range(3)
#: The jet of a particle that went to the beam.
BEAM = -1

# The rows of the work array, which has a column for each cluster.
_X, _Y, _Z, _WEIGHT, _GAP, _TO_BEAM, _PX, _PY, _PZ, _E, _TRIED = range(11)
#: Stands for the rapidity of a particle along the beam.
_FAR = 1e5
#: The nearest of a cluster that has lost its own.
_UNKNOWN = -2
_LARGEST, _LOW_BITS = 2**63 - 1, 2**32 - 1


class Measure(NamedTuple):
    kind: int
    beam_jets: bool
    radius: float
    alpha: float
    beta: float
    gamma: float


class Clustered(NamedTuple):
    #: For each particle: its jet, numbered from 0 in its event and in no set order, or BEAM.
    jet: np.ndarray
    #: For each event: its number of jets, and in column n the y at which n + 2 become n + 1.
    njets: np.ndarray
    y: np.ndarray


@kernel
def cluster_events(
    momenta: np.ndarray,
    offsets: np.ndarray,
    measure: Measure,
    njets: int,
    y_cut: float,
    out: Clustered,
) -> None:
    """The jets are what is left at `njets`, or before the first step beyond `y_cut`."""
    most = 0
    for event in range(len(offsets) - 1):
        most = max(most, offsets[event + 1] - offsets[event])
    work = np.empty((_TRIED + 1, most))
    nearest = np.empty(most, np.int64)
    # The particles of a cluster are a ring, and one swap joins two rings.
    head, following = np.empty(most, np.int64), np.empty(most, np.int64)
    period = 2 * np.pi if measure.kind == KT else np.inf
    for event in range(len(offsets) - 1):
        start, count = offsets[event], offsets[event + 1] - offsets[event]
        visible = 0.0
        for i in range(count):
            for axis in range(4):
                work[_PX + axis, i] = momenta[start + i, axis]
            visible += work[_E, i]
            _describe(work, i, measure)
            head[i], following[i], out.jet[start + i] = i, i, BEAM
        for i in range(count):
            _enter(work, nearest, i, period)
        scale = abs(visible) ** (2 * measure.beta) if measure.kind == VALENCIA else visible**2
        is_open = True
        while count > 0:
            i, j, distance = _closest(work, nearest, count, measure)
            y = distance / scale if scale > 0 else 0.0
            if is_open and (count <= njets or y > y_cut):
                is_open, out.njets[event] = False, count
                for jet in range(count):
                    member = head[jet]
                    while out.jet[start + member] == BEAM:
                        out.jet[start + member], member = jet, following[member]
            if count == 1:
                break
            if count - 2 < out.y.shape[1]:
                out.y[event, count - 2] = y
            count -= 1
            _step(work, nearest, head, following, count, i, j, measure, period)


@inline_kernel
def _describe(work: np.ndarray, i: int, measure: Measure) -> None:
    """A cluster's point, weight and distance to the beam, from its four-momentum."""
    px, py, pz, energy = work[_PX, i], work[_PY, i], work[_PZ, i], work[_E, i]
    pt2 = px * px + py * py
    if measure.kind == KT:
        # An energy below the momentum counts as no mass.
        transverse2 = max(pt2, (energy + pz) * (energy - pz))
        size = np.log((energy + abs(pz)) ** 2 / transverse2) / 2
        x, y, z = np.arctan2(py, px), np.copysign(size if abs(size) < _FAR else _FAR, pz), 0.0
        weight, to_beam = pt2, pt2
    else:
        p = np.sqrt(pt2 + pz * pz)
        x, y, z = (px / p, py / p, pz / p) if p > 0 else (0.0, 0.0, 1.0)
        weight = energy * energy
        to_beam = 2 * measure.alpha**2 * weight * (1 - abs(z))
        if measure.kind == VALENCIA:
            weight = weight**measure.beta
            to_beam = weight * (x * x + y * y) ** measure.gamma
    work[_X, i], work[_Y, i], work[_Z, i], work[_WEIGHT, i] = x, y, z, weight
    work[_TO_BEAM, i] = to_beam


@inline_kernel
def _bits(value: float) -> Any:
    return np.float64(value).view(np.int64)


@inline_kernel
def _first_least(work: np.ndarray, row: int, count: int) -> int:
    """Where the least of work[row, :count] first occurs. None is negative, and there is one.

    Such floats sort as their bits do, and only a minimum of integers is vectorised. The column
    takes the place of the low bits, so that it falls short only where values nearly tie.
    """
    least = rounded = _LARGEST
    for column in range(count):
        bits = _bits(work[row, column])
        least, rounded = min(least, bits), min(rounded, bits & ~_LOW_BITS | column)
    first = rounded & _LOW_BITS
    while _bits(work[row, first]) != least:
        first += 1
    return first


@inline_kernel
def _look_around(work: np.ndarray, nearest: np.ndarray, count: int, i: int, period: float) -> None:
    """Find a cluster's nearest among the first `count`, and leave its gaps to them in _TRIED."""
    x, y, z = work[_X, i], work[_Y, i], work[_Z, i]
    for j in range(count):
        across = abs(x - work[_X, j])
        across = min(across, period - across)
        work[_TRIED, j] = across**2 + (y - work[_Y, j]) ** 2 + (z - work[_Z, j]) ** 2
    work[_TRIED, i] = np.inf
    best = _first_least(work, _TRIED, count)
    work[_GAP, i], nearest[i] = work[_TRIED, best], best


@inline_kernel
def _enter(work: np.ndarray, nearest: np.ndarray, new: int, period: float) -> None:
    """Compare a cluster with all before it."""
    _look_around(work, nearest, new + 1, new, period)
    for other in range(new):
        gap, before = work[_TRIED, other], work[_GAP, other]
        nearest[other] += (new - nearest[other]) * (gap < before)
        work[_GAP, other] = min(before, gap)


@inline_kernel
def _closest(
    work: np.ndarray, nearest: np.ndarray, count: int, measure: Measure
) -> tuple[int, int, float]:
    """The pair to join, lower first, or BEAM and a cluster; and their distance."""
    for i in range(count):
        work[_TRIED, i] = work[_WEIGHT, i] * work[_GAP, i]
    best = _first_least(work, _TRIED, count)
    least = work[_TRIED, best] / measure.radius**2
    if measure.beam_jets:
        lost = _first_least(work, _TO_BEAM, count)
        if work[_TO_BEAM, lost] < least:
            return BEAM, lost, work[_TO_BEAM, lost]
    return min(best, nearest[best]), max(best, nearest[best]), least


@inline_kernel
def _step(
    work: np.ndarray,
    nearest: np.ndarray,
    head: np.ndarray,
    following: np.ndarray,
    count: int,
    kept: int,
    gone: int,
    measure: Measure,
    period: float,
) -> None:
    """Add `gone` to `kept` or to the beam. The last cluster takes its place, and `count` remain."""
    if kept != BEAM:
        for axis in range(_PX, _E + 1):
            work[axis, kept] += work[axis, gone]
        _describe(work, kept, measure)
        one, two = head[kept], head[gone]
        following[one], following[two] = following[two], following[one]
    for row in range(_E + 1):
        work[row, gone] = work[row, count]
    nearest[gone], head[gone] = nearest[count], head[count]
    if kept == BEAM:
        for other in range(count):
            work[_TRIED, other] = np.inf
    else:
        _look_around(work, nearest, count, kept, period)
    for other in range(count):
        gap, before, near = work[_TRIED, other], work[_GAP, other], nearest[other]
        now = gone if near == count else near
        now = _UNKNOWN if (other != kept) & ((near == kept) | (near == gone)) else now
        nearest[other] = kept if gap <= before else now
        work[_GAP, other] = min(before, gap)
    for other in range(count):
        if nearest[other] == _UNKNOWN:
            _look_around(work, nearest, count, other, period)
