"""Pythia's event record without the parton shower, as columns of true particles."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from billfish.store.jagged import keep_items, list_indices, offsets_from_counts, pick_lists

MM_PER_NS = 299.792458
#: Values of generator_status. All but the first are HepMC's.
SECONDARY, STABLE, DECAYED, HARD_PROCESS, BEAM = range(5)


@dataclass(frozen=True)
class Events:
    """The particles of some events. `parents` has two a row, counted within the event, or -1."""

    offsets: np.ndarray
    columns: dict[str, np.ndarray]
    parents: np.ndarray

    def take(self, events: np.ndarray) -> "Events":
        offsets, rows = pick_lists(self.offsets, events)
        columns = {name: values[rows] for name, values in self.columns.items()}
        return Events(offsets, columns, self.parents[rows])

    @staticmethod
    def concatenate(parts: "list[Events]") -> "Events":
        counts = np.concatenate([np.diff(part.offsets) for part in parts])
        columns = {n: np.concatenate([p.columns[n] for p in parts]) for n in parts[0].columns}
        parents = np.concatenate([part.parents for part in parts])
        return Events(offsets_from_counts(counts), columns, parents)


def slimmed(events: Any) -> Events:
    """The beams, the hard process, and every hadron, decayed tau and stable particle."""
    # Awkward's layouts give the buffers as they are; its array functions cost a third more.
    lists = events.layout.content("prt")
    offsets, record = lists.offsets.data, lists.content
    pdg, status, first, second, mass, lifetime = (
        record.content(name).data for name in ("id", "status", "mother1", "mother2", "m", "tau")
    )
    start = offsets[list_indices(offsets)]
    mothers = start[:, None] + np.column_stack([first, second])
    kind = _generator_status(pdg, status, mothers[:, 0])
    keep = kind != SECONDARY

    momentum, mass, lifetime = _four_vectors(record.content("p"))[keep], mass[keep], lifetime[keep]
    # A production point at the origin is left out, and has the index -1.
    points = record.content("vProd")
    birth = np.vstack([_four_vectors(points.content), np.zeros(4)])[points.index.data[keep]]
    flies = (kind[keep] == DECAYED) & (mass > 0)
    flight = np.divide(lifetime, mass, out=np.zeros_like(mass), where=flies)
    flight[kind[keep] == STABLE] = np.nan
    columns = {
        "pdg": pdg[keep].astype(np.int64),
        **dict(zip(("px", "py", "pz", "energy"), momentum.T, strict=True)),
        "mass": mass,
        "generator_status": kind[keep],
        "vertex": birth[:, :3],
        "time": birth[:, 3] / MM_PER_NS,
        "endpoint": birth[:, :3] + flight[:, None] * momentum[:, :3],
    }
    return Events(keep_items(offsets, keep), columns, _kept_parents(mothers, keep, start))


def _four_vectors(record: Any) -> np.ndarray:
    return np.column_stack([record.content(name).data for name in ("px", "py", "pz", "e")])


def _generator_status(pdg: np.ndarray, status: np.ndarray, mother: np.ndarray) -> np.ndarray:
    """The status of each row, from Pythia's codes; SECONDARY marks those to leave out."""
    code, step = np.abs(pdg), np.abs(status)
    is_hadron = (code > 100) & (code // 10 % 10 != 0)
    is_coloured = (code < 9) | (code == 21) | ((code > 1000) & ~is_hadron)
    has_decayed = np.zeros(len(pdg), bool)
    has_decayed[mother[step > 90]] = True
    return np.select(
        [status > 0, has_decayed & ~is_coloured, (step > 21) & (step < 30), step == 12],
        [STABLE, DECAYED, HARD_PROCESS, BEAM],
        SECONDARY,
    )


def _kept_parents(mothers: np.ndarray, keep: np.ndarray, start: np.ndarray) -> np.ndarray:
    """For each kept row, the nearest kept ancestors along its first and its last mother."""
    rows = np.arange(len(keep))
    # An event's first row stands for "no mother", and is its own.
    ancestor = np.where(keep, rows, mothers[:, 0])
    while not np.array_equal(further := ancestor[ancestor], ancestor):
        ancestor = further
    found = ancestor[mothers[keep]]
    kept_before = offsets_from_counts(keep)
    parents = np.where(keep[found], kept_before[found] - kept_before[start[keep], None], -1)
    parents[parents[:, 1] == parents[:, 0], 1] = -1
    return parents
