"""What the classifiers see, in the order of the lists in `names`."""

import math

import numpy as np

from billfish.kernels import inline_kernel, kernel
from billfish_processors.analysis.candidates.records import (
    FourVector,
    Row,
    covariance_with,
    four_momentum_of,
    minkowski,
    momentum_of,
    plus,
)
from billfish_processors.maths.vectors import (
    Symmetric,
    Vector,
    difference,
    dot,
    length,
    plus_matrix,
    quadratic_form,
    scaled,
)
from billfish_processors.tracks.helix import approach
from billfish_processors.upsilon.fei.names import COMPOSITE_FEATURES, PAIRS

_VERTEX, _MOTION, _COUNTS, _PAIRS, _DAUGHTERS = (
    COMPOSITE_FEATURES.index(name)
    for name in ("has_vertex", "p_cms", "n_tracks", "mass_share_01", "logit_0")
)
#: GeV. The least errors of a mass, and of deltaE with the beams' spread.
_MASS_FLOOR, _ENERGY_FLOOR = 3e-4, 3e-3
#: mm. How far a B flies across the beams, and the length of the beam spot with its flight along.
_ACROSS, _ALONG = 0.03, 0.35
#: GeV⁴. A daughter whose squared mass varies less has been fitted to it.
_FIXED_MASS = 1e-15
_LARGEST = 30.0


@kernel
def impact_parameters(
    helices: np.ndarray, lines: np.ndarray, events: np.ndarray, spots: np.ndarray
) -> np.ndarray:
    """Each line's dr, |dz| and error of dr, from its event's beam spot."""
    found = np.empty((len(lines), 3))
    for row in range(len(lines)):
        event = events[row]
        near = approach(helices[lines[row]], (spots[event, 0], spots[event, 1], spots[event, 2]))
        found[row, 0], found[row, 1] = abs(near.across), abs(near.above)
        found[row, 2] = math.sqrt(near.var_across + _ACROSS**2)
    return found


@kernel
def describe_composites(
    table: np.ndarray, records: np.ndarray, beams: np.ndarray, spots: np.ndarray, is_tag: bool
) -> np.ndarray:
    """A tag gets nothing from which the size of its momentum, and so Mbc, could be learnt."""
    features = np.zeros((len(records), len(COMPOSITE_FEATURES)), np.float32)
    for row in range(len(records)):
        record, event, out = records[row], records[row].event, features[row]
        beam = (beams[event, 0], beams[event, 1], beams[event, 2], beams[event, 3])
        out[0] = math.log(record.probability)
        _describe_offset(table, record, beam, is_tag, out)
        if record.ndf:
            _describe_vertex(
                table, record, (spots[event, 0], spots[event, 1], spots[event, 2]), out
            )
        _describe_motion(table, record, beam, is_tag, out)
        _describe_daughters(table, record, out)
        for column in range(len(out)):
            value = out[column]
            out[column] = min(max(value, -_LARGEST), _LARGEST) if value == value else 0.0
    return features


@inline_kernel
def _log(x: float) -> float:
    """Single precision is ample, and twice as quick."""
    return math.log(np.float32(x)) * 1.0


@inline_kernel
def _squeezed(x: float) -> float:
    return math.copysign(_log(1.0 + abs(x)), x)


@inline_kernel
def _describe_offset(
    table: np.ndarray, record: Row, beam: FourVector, is_tag: bool, out: np.ndarray
) -> None:
    p = four_momentum_of(record)
    frame = beam if is_tag else p
    size = math.sqrt(minkowski(frame, frame))
    frame = plus((0.0, 0.0, 0.0, 0.0), frame, 1.0 / size)
    offset = corrected = minkowski(p, frame) - (0.5 * size if is_tag else record.nominal_mass)
    variance, chi2 = minkowski(covariance_with(record, frame), frame), 0.0
    for place in range(record.n_daughters):
        daughter = table[record.daughters[place]]
        if daughter.n_daughters:
            own = four_momentum_of(daughter)
            shift = covariance_with(daughter, own)
            own_variance = minkowski(shift, own)
            if own_variance > _FIXED_MASS:
                miss = (daughter.mass - daughter.nominal_mass) * daughter.mass
                shared = minkowski(shift, frame)
                corrected -= shared * miss / own_variance
                variance -= shared * shared / own_variance
                chi2 += miss * miss / own_variance
    error = math.sqrt(max(variance, 0.0) + (_ENERGY_FLOOR if is_tag else _MASS_FLOOR) ** 2)
    pull = corrected / error
    out[1], out[2], out[3] = _squeezed(offset / 0.01), _squeezed(pull), _log(1.0 + 0.25 * pull**2)
    out[4], out[5] = _log(error), _log(1.0 + chi2)


@inline_kernel
def _vertex_of(record: Row) -> tuple[Vector, Symmetric]:
    v, c = record.vertex, record.vertex_covariance
    return (v[0], v[1], v[2]), (c[0], c[1], c[2], c[3], c[4], c[5])


@inline_kernel
def _describe_vertex(table: np.ndarray, record: Row, spot: Vector, out: np.ndarray) -> None:
    (vertex, spread), momentum = _vertex_of(record), momentum_of(record)
    flight, pt = difference(vertex, spot), math.sqrt(record.px**2 + record.py**2)
    ahead, left = (record.px / pt, record.py / pt, 0.0), (-record.py / pt, record.px / pt, 0.0)
    along, distance, v = dot(flight, ahead), length(flight), record.covariance
    turn = quadratic_form((v[0], v[1], v[2], v[3], v[4], v[5]), left) * (along / pt) ** 2
    miss = dot(flight, left) ** 2 / (quadratic_form(spread, left) + turn + _ACROSS**2)
    out[_VERTEX], out[_VERTEX + 1] = 1.0, _log(1.0 + record.chi2 / record.ndf)
    out[_VERTEX + 2] = _squeezed(along / math.sqrt(quadratic_form(spread, ahead) + _ACROSS**2))
    out[_VERTEX + 3], out[_VERTEX + 4] = _log(1.0 + distance / _ALONG), _log(1.0 + miss)
    out[_VERTEX + 5] = _log(1.0 + abs(flight[2] - along * momentum[2] / pt) / _ALONG)
    first = table[record.daughters[0]]
    if first.n_daughters and first.line >= 0:
        (end, own), momentum = _vertex_of(first), momentum_of(first)
        ahead = scaled(momentum, 1.0 / length(momentum))
        error = math.sqrt(quadratic_form(plus_matrix(spread, own, 1.0), ahead))
        out[_VERTEX + 6] = _squeezed(dot(difference(end, vertex), ahead) / error)


@inline_kernel
def _cos_between(a: FourVector, b: FourVector, frame: FourVector) -> float:
    """The cosine of the angle between two momenta in the rest frame of a third."""
    mass2, in_a, in_b = minkowski(frame, frame), minkowski(a, frame), minkowski(b, frame)
    sizes = (in_a * in_a - mass2 * minkowski(a, a)) * (in_b * in_b - mass2 * minkowski(b, b))
    return (in_a * in_b - mass2 * minkowski(a, b)) / math.sqrt(sizes)


@inline_kernel
def _describe_motion(
    table: np.ndarray, record: Row, beam: FourVector, is_tag: bool, out: np.ndarray
) -> None:
    p, laboratory = four_momentum_of(record), (0.0, 0.0, 0.0, 1.0)
    if not is_tag:
        energy2 = minkowski(p, beam) ** 2 / minkowski(beam, beam)
        out[_MOTION] = math.sqrt(max(energy2 - record.mass**2, 0.0))
        out[_MOTION + 1] = _log(length(momentum_of(record)))
        out[_MOTION + 2] = -_cos_between(
            four_momentum_of(table[record.daughters[0]]), laboratory, p
        )
    out[_MOTION + 3] = -_cos_between(p, laboratory, beam)


@inline_kernel
def _describe_daughters(table: np.ndarray, record: Row, out: np.ndarray) -> None:
    p, first, over = four_momentum_of(record), table[record.daughters[0]], 1.0 / record.mass**2
    others = plus(p, four_momentum_of(first), -1.0)
    out[_COUNTS], out[_COUNTS + 1] = record.n_tracks, record.n_photons
    out[_COUNTS + 2], out[_COUNTS + 3] = first.n_tracks, first.n_photons
    out[_COUNTS + 4] = math.sqrt(max(minkowski(others, others), 0.0) * over)
    for place in range(record.n_daughters):
        daughter = table[record.daughters[place]]
        own = four_momentum_of(daughter)
        out[_DAUGHTERS + 2 * place] = _log(daughter.probability / (1.0 - daughter.probability))
        out[_DAUGHTERS + 2 * place + 1] = minkowski(own, p) * over
        if place < 2 and daughter.n_daughters:
            inner = four_momentum_of(table[daughter.daughters[0]])
            out[_COUNTS + 5 + place] = -_cos_between(inner, p, own)
    for index in range(len(PAIRS)):
        one, other = PAIRS[index]
        if other < record.n_daughters:
            pair = four_momentum_of(table[record.daughters[one]])
            pair = plus(pair, four_momentum_of(table[record.daughters[other]]), 1.0)
            out[_PAIRS + index] = math.sqrt(max(minkowski(pair, pair), 0.0) * over)
