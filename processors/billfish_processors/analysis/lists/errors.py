"""The four-momentum of a track or photon under a mass hypothesis, with its covariance."""

import math

import numpy as np

from billfish.kernels import kernel
from billfish_processors.analysis.candidates.records import Row, add_to_covariance
from billfish_processors.maths.vectors import dot, length, quadratic_form, scaled


@kernel
def fill_hypotheses(
    records: np.ndarray,
    rows: np.ndarray,
    momenta: np.ndarray,
    errors: np.ndarray,
    mass: float,
) -> None:
    """Make records[i] from particle rows[i], given its px, py, pz and charge.

    `errors` has, for a track, its omega and the covariance of phi, omega and tan_lambda. For a
    cluster it has its distance, the covariance of its position, and its relative energy error.
    """
    for place in range(len(rows)):
        record, row = records[place], rows[place]
        record.px, record.py, record.pz = momenta[row, 0], momenta[row, 1], momenta[row, 2]
        record.energy = math.sqrt(record.px**2 + record.py**2 + record.pz**2 + mass * mass)
        record.mass = record.nominal_mass = mass
        record.charge, record.probability = momenta[row, 3], 1.0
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
