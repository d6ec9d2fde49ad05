"""Copies between columns and CANDIDATE records, which visit each large record only once."""

import math

import numpy as np

from billfish.kernels import kernel

#: The columns that a Candidate and its record share, in the order that the kernels take them.
SHARED = (
    *("px", "py", "pz", "energy", "pdg", "charge", "covariance"),
    *("vertex", "vertex_covariance", "unflavoured", "forgiven"),
)
Columns = tuple[np.ndarray, ...]


@kernel
def fill_records(
    table: np.ndarray,
    members: np.ndarray,
    rows: np.ndarray,
    columns: Columns,
    events: np.ndarray,
    species: Columns,
    daughters: Columns,
) -> None:
    """Make table[members[i]] from row rows[i] of the columns and events.

    `species` has each i's place among masses and decay lengths, and `daughters` the table's lists.
    """
    px, py, pz, energy, pdg, charge, covariance, vertex, spread, unflavoured, forgiven = columns
    (kinds, masses, decay_lengths), (offsets, values) = species, daughters
    for index in range(len(rows)):
        member, row = members[index], rows[index]
        record = table[member]
        record.px, record.py, record.pz, record.energy = px[row], py[row], pz[row], energy[row]
        # The combiner's bounds need the mass that the four-momentum has.
        mass2 = energy[row] ** 2 - (px[row] ** 2 + py[row] ** 2 + pz[row] ** 2)
        record.mass = 0.0 if mass2 < 0.0 else math.sqrt(mass2)
        record.pdg, record.charge, record.event = pdg[row], charge[row], events[row]
        record.nominal_mass, record.decay_length = masses[kinds[index]], decay_lengths[kinds[index]]
        record.unflavoured, record.forgiven = unflavoured[row], forgiven[row]
        record.probability, record.line = 1.0, -1
        for element in range(10):
            record.covariance[element] = covariance[row, element]
        for element in range(6):
            record.vertex[element // 2] = vertex[row, element // 2]
            record.vertex_covariance[element] = spread[row, element]
        record.n_daughters = offsets[member + 1] - offsets[member]
        for place in range(record.n_daughters):
            record.daughters[place] = values[offsets[member] + place]


@kernel
def fill_columns(
    table: np.ndarray, rows: np.ndarray, columns: Columns, mass: np.ndarray, events: np.ndarray
) -> None:
    """Make row i of the columns from table[rows[i]]."""
    px, py, pz, energy, pdg, charge, covariance, vertex, spread, unflavoured, forgiven = columns
    for row in range(len(rows)):
        record = table[rows[row]]
        px[row], py[row], pz[row], energy[row] = record.px, record.py, record.pz, record.energy
        mass[row], events[row] = record.mass, record.event
        pdg[row], charge[row] = record.pdg, record.charge
        unflavoured[row], forgiven[row] = record.unflavoured, record.forgiven
        for element in range(10):
            covariance[row, element] = record.covariance[element]
        for element in range(6):
            vertex[row, element // 2] = record.vertex[element // 2]
            spread[row, element] = record.vertex_covariance[element]


@kernel
def fill_daughters(
    table: np.ndarray, rows: np.ndarray, offsets: np.ndarray, values: np.ndarray
) -> None:
    """List the daughters of these rows end to end, after an offset of 0."""
    for index in range(len(rows)):
        record, start = table[rows[index]], offsets[index]
        for place in range(record.n_daughters):
            values[start + place] = record.daughters[place]
        offsets[index + 1] = start + record.n_daughters
