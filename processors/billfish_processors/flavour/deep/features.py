"""The deep tagger's FEATURES, for all jets of a batch at once."""

from typing import NamedTuple

import numpy as np

from billfish_processors.flavour.deep.constituents import Constituents
from billfish_processors.flavour.deep.names import (
    AXIS_FEATURES,
    FEATURES,
    IDENTITIES,
    LINE_FEATURES,
    SHARED_FEATURES,
    V0_PARENTS,
)
from billfish_processors.maths import masses
from billfish_processors.vertexing.decay_chain.features import jet_graphs
from billfish_processors.vertexing.decay_chain.names import ORIGINS
from billfish_processors.vertexing.search import Jets

Columns = dict[str, np.ndarray]

#: Keeps the rest frame of a system of almost no tracks from being singular, GeV.
_LEAST_MASS = 0.3
_LEAST_CHANCE = 1e-4


class Description(NamedTuple):
    #: The columns of each group of FEATURES.
    features: dict[str, Columns]
    #: For each group of LISTS, the jet of each row, rising.
    jet_of: dict[str, np.ndarray]
    #: Each jet's charges were multiplied by this, so that a jet and its antijet look the same.
    sign: np.ndarray


class _Frame(NamedTuple):
    """For each jet: two directions, and three four-momenta."""

    axis: np.ndarray
    line: np.ndarray
    whole: np.ndarray
    heavy: np.ndarray
    charm: np.ndarray

    def take(self, jet: np.ndarray) -> "_Frame":
        return _Frame(*(part.take(jet, axis=0) for part in self))


def describe(jets: Constituents) -> Description:
    """What is undefined, such as an angle to a jet at rest, is 0."""
    tracks, count = jets.tracks, len(jets.momenta)
    chances = dict(zip(ORIGINS, tracks.origins.T, strict=True))
    charm = chances["cascade"] + chances["charm"]
    chances["heavy"] = chances["bottom"] + charm
    momenta = _four_momenta(_stack(tracks.helices, "px", "py", "pz"), masses.PION)
    vote = tracks.helices["charge"] * np.sqrt(momenta[:, 3]) * (0.5 + chances["heavy"])
    sign = np.sign(np.bincount(tracks.jet, vote, count))
    charge = tracks.helices["charge"] * sign[tracks.jet]
    with np.errstate(all="ignore"):
        systems = (
            _sums(tracks.jet, w[:, None] * momenta, count) for w in (chances["heavy"], charm)
        )
        frame = _Frame(*_directions(jets), jets.momenta, *systems)
        vertices = _vertex_features(jets, frame, momenta, charge)
        groups = {
            "jets": _jet_features(jets, frame, momenta, charge, chances),
            "tracks": _track_features(jets, frame, charge, chances, vertices)
            | _in_systems(momenta, frame.take(tracks.jet)),
            "neutrals": _neutral_features(jets, frame.take(jets.neutrals.jet)),
            "vertices": vertices,
        }
    features = {
        group: {name: _finite(groups[group][name]) for name in names}
        for group, names in FEATURES.items()
    }
    jet_of = {"tracks": tracks.jet, "neutrals": jets.neutrals.jet, "vertices": jets.vertices.jet}
    return Description(features, jet_of, sign)


def _directions(jets: Constituents) -> tuple[np.ndarray, np.ndarray]:
    axis = _unit(jets.momenta[:, :3])
    line = axis.copy()
    with_vertex, first = np.unique(jets.vertices.jet, return_index=True)
    line[with_vertex] = _unit(_flights(jets)[first])
    return axis, line


def _flights(jets: Constituents) -> np.ndarray:
    start = _stack(jets.primaries, "x", "y", "z")[jets.vertices.jet]
    return _stack(jets.vertices.table, "x", "y", "z") - start


def _jet_features(
    jets: Constituents, frame: _Frame, momenta: np.ndarray, charge: np.ndarray, chances: Columns
) -> Columns:
    def total(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(jets.tracks.jet, values, len(jets.momenta))

    energy, spread = jets.momenta[:, 3], jets.primaries["covariance"]
    columns = jets.chain | {
        "energy": energy,
        "mass": _mass(jets.momenta),
        "dip": abs(frame.axis[:, 2]) / np.hypot(frame.axis[:, 0], frame.axis[:, 1]),
        "charged_share": total(momenta[:, 3]) / energy,
        "tracks": total(None),
        "ip_error": np.sqrt(spread[:, 0] + spread[:, 2] + spread[:, 5]),
        "line_angle": _angle(frame.line, frame.axis),
        "heavy_share": frame.heavy[:, 3] / energy,
        "heavy_corrected_mass": _corrected_mass(frame.heavy, frame.line),
    }
    for name, system in (("heavy", frame.heavy), ("charm", frame.charm)):
        columns[f"{name}_mass"], columns[f"{name}_pt"] = _mass(system), _pt(system, frame.line)
    for name, chance in chances.items():
        columns[f"{name}_charge"] = total(charge * chance)
    for name, power in (("soft", 0.4), ("hard", 1.0)):
        weights = momenta[:, 3] ** power
        columns[f"{name}_charge"] = total(charge * weights) / total(weights)
    return columns


def _track_features(
    jets: Constituents, frame: _Frame, charge: np.ndarray, chances: Columns, vertices: Columns
) -> Columns:
    tracks, primaries = jets.tracks, jets.primaries.take(jets.tracks.jet)

    def measured(directions: np.ndarray) -> np.ndarray:
        # Each track passes for a jet of its own, so that no pair is fitted.
        momenta = np.column_stack([directions, jets.momenta[:, 3]])[tracks.jet]
        alone = np.arange(len(momenta) + 1)
        return jet_graphs(Jets(tracks.helices, alone, momenta, primaries)).tracks

    on_axis, on_line, heavy = measured(frame.axis), measured(frame.line), chances["heavy"]
    odds = np.log((heavy + _LEAST_CHANCE) / (1 - heavy + _LEAST_CHANCE))
    return {
        **{name: on_axis[name] for name in AXIS_FEATURES},
        **{f"line_{name}": on_line[name] for name in LINE_FEATURES},
        **{f"vertex_{n}": np.append(vertices[n], 0.0)[tracks.vertex] for n in SHARED_FEATURES},
        **{name: abs(tracks.pdg) == code for name, code in IDENTITIES.items()},
        **{name: tracks.v0_parent == code for name, code in V0_PARENTS.items()},
        **{f"{name}_charge": charge * chance for name, chance in chances.items()},
        **chances,
        "charge": charge,
        "heavy_odds": odds,
    }


def _neutral_features(jets: Constituents, frame: _Frame) -> Columns:
    momenta = _four_momenta(jets.neutrals.momenta, 0.0)
    columns = _in_systems(momenta, frame) | {
        "momentum": momenta[:, 3],
        "energy_share": momenta[:, 3] / frame.whole[:, 3],
        "photon": jets.neutrals.pdg == 22,
    }
    for name, direction in (("axis", frame.axis), ("line", frame.line)):
        columns[f"pt_to_{name}"] = _pt(momenta, direction)
        columns[f"angle_to_{name}"] = _angle(momenta, direction)
    return columns


def _vertex_features(
    jets: Constituents, frame: _Frame, momenta: np.ndarray, charge: np.ndarray
) -> Columns:
    (jet, table), flights, owner = jets.vertices, _flights(jets), jets.tracks.vertex
    place, members = np.arange(len(jet)), owner >= 0
    sums = _sums(owner[members], np.column_stack([momenta, charge, members])[members], len(jet))
    direction, rank = _unit(flights), place - np.searchsorted(jet, jet)
    row, column = np.tril_indices(3)
    terms = direction[:, row] * direction[:, column] * np.where(row == column, 1.0, 2.0)
    steps = flights - np.where(rank[:, None] > 0, flights[place - 1], 0.0)
    return {
        "flight": _length(flights),
        "size": sums[:, 5],
        "mass": table["mass"],
        "charge": sums[:, 4],
        "rank": rank,
        "later_vertices": np.searchsorted(jet, jet, side="right") - place - 1,
        "significance": _length(flights) / np.sqrt(np.sum(terms * table["covariance"], axis=1)),
        "flight_angle": _angle(flights, frame.axis[jet]),
        "radius": np.hypot(flights[:, 0], flights[:, 1]),
        "gap": _length(steps),
        "chi2": table["chi2"],
        "energy_share": sums[:, 3] / frame.whole[jet, 3],
        "missing_pt": _pt(sums, direction),
        "corrected_mass": _corrected_mass(sums, direction),
    }


def _in_systems(momenta: np.ndarray, frame: _Frame) -> Columns:
    """How particles move against the heavy and charm systems of their jets."""
    columns = {}
    for name, system in (("heavy", frame.heavy), ("charm", frame.charm)):
        product = momenta[:, 3] * system[:, 3] - _dot(momenta, system)
        columns[f"{name}_energy"] = product / np.hypot(_mass(system), _LEAST_MASS)
    across = _across(frame.heavy, frame.line)
    columns["heavy_balance"] = _dot(momenta, across) / np.hypot(_length(across), _LEAST_MASS)
    return columns


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.isfinite(values), values, 0.0)


def _stack(records: np.ndarray, *names: str) -> np.ndarray:
    return np.column_stack([records[name] for name in names])


def _sums(group: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    return np.column_stack([np.bincount(group, column, count) for column in rows.T]).astype(float)


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Of the first three columns, row by row."""
    return one[:, 0] * other[:, 0] + one[:, 1] * other[:, 1] + one[:, 2] * other[:, 2]


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(_dot(vectors, vectors))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / _length(vectors)[:, None]


def _across(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return vectors[:, :3] - _dot(vectors, direction)[:, None] * direction


def _pt(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return _length(_across(vectors, direction))


def _angle(vectors: np.ndarray, direction: np.ndarray) -> np.ndarray:
    return np.arctan2(_pt(vectors, direction), _dot(vectors, direction))


def _four_momenta(momenta: np.ndarray, mass: float) -> np.ndarray:
    return np.column_stack([momenta, np.hypot(_length(momenta), mass)])


def _mass(momenta: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(momenta[:, 3] ** 2 - _dot(momenta, momenta), 0.0))


def _corrected_mass(momenta: np.ndarray, direction: np.ndarray) -> np.ndarray:
    missing = _pt(momenta, direction)
    return np.hypot(_mass(momenta), missing) + missing
