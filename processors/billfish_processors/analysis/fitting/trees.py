"""Vertex fits of stored candidates, with the helices of their tracks."""

import math
from collections import Counter

import numpy as np

import billfish as bf
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.analysis.candidates.family import Family
from billfish_processors.analysis.candidates.tables import joined
from billfish_processors.analysis.fitting.vertex import add_lines, fit_vertices
from billfish_processors.tracks.helix import HELIX
from billfish_processors.tracks.packing import tracks_by_event
from billfish_processors.upsilon.beams import SPOT_KEYS


def beam_spots(batch: bf.Batch) -> np.ndarray:
    """Each event's beam spot, or the origin where it has none."""
    return np.nan_to_num(np.column_stack([batch.extra_info.masked(key)[0] for key in SPOT_KEYS]))


def track_helices(
    track: bf.Link, batch: bf.Batch, counts: Counter[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The usable helices of a link's target, and the one that each row leads to, or -1."""
    usable = tracks_by_event(track.target, batch, counts)
    packed = np.full(len(track.target) + 1, -1)
    packed[usable.rows] = np.arange(len(usable.rows))
    return usable.helices, packed[track.rows]


def bending_of(batch: bf.Batch, helices: np.ndarray) -> float:
    """The curvature of a 1 GeV track. A file without tracks needs no field."""
    return GEV_PER_TESLA_MM * batch.file.magnetic_field if len(helices) else 0.0


def fit_trees(
    family: Family, table: np.ndarray, roots: np.ndarray, batch: bf.Batch, counts: Counter[str]
) -> np.ndarray:
    """Fitted copies of the records `roots`.

    A descendant without a vertex gets one for the sake of its flight line, and keeps its momentum.
    """
    helices = _lines_of_tracks(family, table, batch, counts)
    count, bending, spots = len(helices), bending_of(batch, helices), beam_spots(batch)
    is_inner = ~family.is_final & (np.bincount(family.daughters.values, minlength=len(table)) > 0)
    helices = joined([helices, np.zeros(np.count_nonzero(is_inner), HELIX)])
    bounds = family.generations if len(table) else (0, 0)
    for start, stop in zip(bounds, bounds[1:], strict=False):
        rows = start + np.flatnonzero(is_inner[start:stop])
        records = table.take(rows)
        lacking = np.isnan(records["vertex"][:, 0])
        fitted = records.compress(lacking)
        fit_vertices(table, fitted, helices, spots, math.inf)
        records.put(np.flatnonzero(lacking), fitted)
        count = add_lines(records, helices, count, bending)
        table["line"][rows] = records["line"]
    records = table.take(roots)
    fit_vertices(table, records, helices, spots, math.inf)
    return records


def _lines_of_tracks(
    family: Family, table: np.ndarray, batch: bf.Batch, counts: Counter[str]
) -> np.ndarray:
    packed: dict[bf.Collection, np.ndarray] = {}
    helices = np.zeros(0, HELIX)
    for particles, members, rows in family.final_parts():
        if particles not in packed:
            own, lines = track_helices(particles.link("tracks").nth(0), batch, counts)
            packed[particles] = np.where(lines >= 0, lines + len(helices), -1)
            helices = joined([helices, own]) if len(helices) else own
        table["line"][members] = packed[particles][rows]
    return helices
