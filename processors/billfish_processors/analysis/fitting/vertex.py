"""A candidate's decay point, from its tracks and from the flight lines of its fitted daughters."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates.records import (
    Row,
    four_momentum_of,
    plus,
    set_four_momentum,
)
from billfish_processors.analysis.candidates.trees import sum_daughters
from billfish_processors.maths.counting import ZERO
from billfish_processors.maths.vectors import dot, product, quadratic_form
from billfish_processors.tracks.crossing import crossing
from billfish_processors.tracks.helix import Helix, approach
from billfish_processors.vertexing.fit import NO_PRIOR, FitStatus, fit_vertex

#: cτ in mm. Below the first, a particle decays where it is made. Above the second, its fit starts
#: where two of its tracks cross, and not at the beam spot.
PROMPT, LONG_LIVED = 1e-3, 1.0
_MOST_LINES = 64


@kernel
def fit_vertices(
    table: np.ndarray, records: np.ndarray, helices: np.ndarray, spots: np.ndarray, max_gap: float
) -> None:
    """Fit records whose daughters are rows of `table`. `ndf` is 0 where there is no vertex.

    Two tracks of a long-lived particle that stay more than `max_gap` mm apart are not fitted.
    """
    lines, pending = np.empty(_MOST_LINES, np.int64), np.empty(_MOST_LINES, np.int64)
    weights = np.ones(len(helices))
    for row in range(len(records)):
        mother = records[row]
        count = _gather_lines(table, mother, lines, pending)
        mother.ndf = 0
        if count < 2:
            continue
        start = (spots[mother.event, 0], spots[mother.event, 1], spots[mother.event, 2])
        if mother.decay_length > LONG_LIVED:
            start, gap = crossing(helices[lines[0]], helices[lines[1]])
            if not gap <= max_gap:
                continue
        fit = fit_vertex(helices, lines, weights, count, start, NO_PRIOR)
        if fit.status != FitStatus.OK:
            continue
        mother.chi2, mother.ndf = fit.chi2, 2 * count - 3
        for element in range(6):
            mother.vertex[element // 2] = fit.position[element // 2]
            mother.vertex_covariance[element] = fit.covariance[element]
        _sum_at_vertex(table, mother, helices)


@inline_kernel
def _gather_lines(table: np.ndarray, mother: Row, lines: np.ndarray, pending: np.ndarray) -> int:
    """The helices that start at its vertex: its daughters', and those of prompt ones' daughters."""
    count, waiting, parent = ZERO, 0, mother
    while True:
        for place in range(parent.n_daughters):
            daughter = table[parent.daughters[place]]
            if daughter.line >= 0 and count < _MOST_LINES:
                lines[count] = daughter.line
                count += 1
            elif daughter.decay_length < PROMPT and waiting < _MOST_LINES:
                pending[waiting] = parent.daughters[place]
                waiting += 1
        if waiting == 0:
            return count
        waiting -= 1
        parent = table[pending[waiting]]


@inline_kernel
def _sum_at_vertex(table: np.ndarray, mother: Row, helices: np.ndarray) -> None:
    """Sum the daughters anew, with each charged one's momentum turned to the vertex."""
    sum_daughters(table, mother)
    total, v = four_momentum_of(mother), mother.covariance
    for place in range(mother.n_daughters):
        daughter = table[mother.daughters[place]]
        if daughter.line < 0 or daughter.charge == 0.0:
            continue
        helix = helices[daughter.line]
        near = approach(helix, (mother.vertex[0], mother.vertex[1], mother.vertex[2]))
        # The turn, less the identity, is (a, -b) and (b, a) in x and y.
        a = near.cos_phi * helix.cos_phi + near.sin_phi * helix.sin_phi - 1.0
        b = near.sin_phi * helix.cos_phi - near.cos_phi * helix.sin_phi
        px, py, w = daughter.px, daughter.py, daughter.covariance
        total = plus(total, (a * px - b * py, b * px + a * py, 0.0, 0.0), 1.0)
        for x in (3, 6):
            v[x] += a * w[x] - b * w[x + 1]
            v[x + 1] += b * w[x] + a * w[x + 1]
        change = b * b * (w[2] - w[0]) - 2.0 * (a + 1.0) * b * w[1]
        v[0], v[2] = v[0] + change, v[2] - change
        v[1] += (a + 1.0) * b * (w[0] - w[2]) - 2.0 * b * b * w[1]
    set_four_momentum(mother, total)


@kernel
def add_lines(records: np.ndarray, helices: np.ndarray, count: int, bending: float) -> int:
    """Give each fitted record that flies a helix after the first `count`, and return their number.

    `bending` is the curvature in 1/mm of a unit charge with a pT of 1 GeV.
    """
    for row in range(len(records)):
        record = records[row]
        if record.n_daughters and record.decay_length >= PROMPT:
            record.line = -1
            if math.isfinite(record.vertex[0] + record.covariance[0]):
                _flight_line(record, helices[count], bending)
                record.line = count
                count += 1
    return count


@inline_kernel
def _flight_line(record: Row, helix: Helix, bending: float) -> None:
    """The helix through its vertex. The errors of vertex and momentum are taken as independent."""
    pt = math.hypot(record.px, record.py)
    c, s, t = record.px / pt, record.py / pt, record.pz / pt
    helix.x, helix.y, helix.z = record.vertex[0], record.vertex[1], record.vertex[2]
    helix.cos_phi, helix.sin_phi, helix.tan_lambda, helix.d0 = c, s, t, 0.0
    helix.pt, helix.px, helix.py, helix.pz = pt, record.px, record.py, record.pz
    helix.charge, helix.omega = record.charge, record.charge * bending / pt
    helix.propagate_errors = True
    v, w, out = record.vertex_covariance, record.covariance, helix.covariance
    of_vertex = (v[0], v[1], v[2], v[3], v[4], v[5])
    of_momentum = (w[0], w[1], w[2], w[3], w[4], w[5])
    left, up = (-s, c, 0.0), (-t * c, -t * s, 1.0)
    for element in range(15):
        out[element] = 0.0
    out[0], out[9] = quadratic_form(of_vertex, left), quadratic_form(of_vertex, up)
    out[6] = dot(left, product(of_vertex, up))
    out[2] = quadratic_form(of_momentum, left) / (pt * pt)
    out[5] = quadratic_form(of_momentum, (c, s, 0.0)) * (helix.omega / pt) ** 2
    out[11] = dot(left, product(of_momentum, up)) / (pt * pt)
    out[14] = quadratic_form(of_momentum, up) / (pt * pt)
