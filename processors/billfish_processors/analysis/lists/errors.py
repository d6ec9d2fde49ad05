"""The four-momentum of a track or photon under a mass hypothesis, with its covariance."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.analysis.candidates.records import Row, add_to_covariance
from billfish_processors.maths.vectors import dot, length, quadratic_form, scaled

#: The covariance of phi, omega and tan_lambda within a track's.
_DIRECTION_ELEMENTS = (2, 4, 5, 11, 12, 14)
Columns = tuple[np.ndarray, ...]


@kernel
def gather_errors(
    charge: np.ndarray, tracks: Columns, clusters: Columns, errors: np.ndarray, complete: np.ndarray
) -> None:
    """Fill each particle's row of `errors`, or leave it, and say whether all of it is finite.

    A charged particle gets its track's omega, and the covariance of phi, omega and tan_lambda. A
    neutral one gets its cluster's distance, the covariance of its position, and its relative
    energy error. The first of `tracks` and of `clusters` is each particle's row in the others.
    """
    track_of, omega, covariance = tracks
    cluster_of, x, y, z, spread, energy, energy_error = clusters
    for row in range(len(charge)):
        track, cluster = track_of[row], cluster_of[row]
        if charge[row] != 0.0 and 0 <= track < len(omega):
            errors[row, 0], errors[row, 7] = omega[track], 0.0
            for element in range(6):
                errors[row, 1 + element] = covariance[track, _DIRECTION_ELEMENTS[element]]
        elif charge[row] == 0.0 and 0 <= cluster < len(energy):
            errors[row, 0] = length((x[cluster], y[cluster], z[cluster]))
            errors[row, 7] = energy_error[cluster] / energy[cluster]
            for element in range(6):
                errors[row, 1 + element] = spread[cluster, element]
        complete[row] = True
        for element in range(8):
            complete[row] &= math.isfinite(errors[row, element])


@kernel
def fill_hypotheses(
    records: np.ndarray,
    rows: np.ndarray,
    particles: Columns,
    errors: np.ndarray,
    species: tuple[int, float, float, float],
) -> None:
    """Make records[i] from particle rows[i]. A neutral species leaves it its own PDG code."""
    px, py, pz, charge, pdg, events = particles
    code, sign, mass, decay_length = species
    for place in range(len(rows)):
        record, row = records[place], rows[place]
        record.px, record.py, record.pz = px[row], py[row], pz[row]
        record.pdg = pdg[row] if sign == 0.0 else code if charge[row] * sign > 0.0 else -code
        record.event, record.decay_length = events[row], decay_length
        record.energy = math.sqrt(record.px**2 + record.py**2 + record.pz**2 + mass * mass)
        record.mass = record.nominal_mass = mass
        record.charge, record.probability = charge[row], 1.0
        record.n_daughters = record.ndf = record.forgiven = record.channel = 0
        record.unflavoured, record.line = False, -1
        for element in range(10):
            record.covariance[element] = 0.0
        for element in range(6):
            record.vertex[element // 2] = record.vertex_covariance[element] = math.nan
        if record.charge != 0.0:
            _track_covariance(record, errors[row])
        else:
            _cluster_covariance(record, errors[row])


@kernel
def _track_covariance(record: Row, errors: np.ndarray) -> None:
    px, py, pz, energy = record.px, record.py, record.pz, record.energy
    pt, over_omega = math.hypot(px, py), -1.0 / errors[0]
    by_energy = (pt * pt + pz * pz) / energy * over_omega
    # The derivatives by phi, omega and tan_lambda.
    slopes = (
        (-py, px, 0.0, 0.0),
        (px * over_omega, py * over_omega, pz * over_omega, by_energy),
        (0.0, 0.0, pt, pt * pz / energy),
    )
    for i in range(3):
        for j in range(i + 1):
            covariance = errors[1 + i * (i + 1) // 2 + j] * (1.0 if i == j else 2.0)
            add_to_covariance(record, slopes[i], slopes[j], covariance)


@kernel
def _cluster_covariance(record: Row, errors: np.ndarray) -> None:
    momentum = (record.px, record.py, record.pz)
    size, pt = length(momentum), math.hypot(record.px, record.py)
    along = (record.px, record.py, record.pz, dot(momentum, momentum) / record.energy)
    add_to_covariance(record, along, along, errors[7] ** 2)
    spread = (errors[1], errors[2], errors[3], errors[4], errors[5], errors[6])
    x, y, z = scaled(momentum, 1.0 / size)
    for across in ((-record.py / pt, record.px / pt, 0.0), (x * z, y * z, z * z - 1.0)):
        variance = quadratic_form(spread, across) * (size / (errors[0] * dot(across, across))) ** 2
        turn = (across[0], across[1], across[2], 0.0)
        add_to_covariance(record, turn, turn, variance)
