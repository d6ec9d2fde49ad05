"""From HepMC's particles and vertices to true particles with parents, points and charges."""

from functools import cache

import numpy as np

from billfish.io.hepmc.lines import Lines
from billfish.store.collection import Collection
from billfish.store.jagged import Jagged, list_indices, offsets_from_counts
from billfish.store.link import Link
from billfish.store.types import MCParticle

#: Pairs of parent and daughter for each particle, on average: a vertex joins all to all.
MAX_LINKS_PER_PARTICLE = 1000
_MM_PER_NS = 299.792458
_DECAYED, _DOCUMENTATION = 2, 3


class Graph:
    """Vertices count: those listed, then one after each particle, then one for each event."""

    def __init__(self, lines: Lines) -> None:
        self._events, self._particles = lines.particles()
        stated, origins = lines.events()
        self._offsets = offsets_from_counts(np.bincount(self._events, minlength=lines.n_events))
        if (np.diff(self._offsets) != stated).any():
            raise ValueError("it has another number of particles than it states")
        size = len(self._events)
        if (self._particles["id"] != np.arange(size) - self._offsets[self._events] + 1).any():
            raise ValueError("its particles are not numbered in order")
        self._gev, self._mm = (each[self._events] for each in lines.units())
        events, numbers, incoming, points = lines.vertices()
        owners = list_indices(incoming.offsets)
        self._end = len(events) + np.arange(size)
        self._end[self._rows(events[owners], incoming.values)] = owners
        self._start = self._starts(events, numbers)
        self._points = np.concatenate([points, np.zeros((size, 4)), origins])
        self._incoming = _grouped(self._end, len(self._points))
        self._inherit_points()
        if np.diff(self._incoming.offsets)[self._start].sum() > MAX_LINKS_PER_PARTICLE * size:
            raise ValueError(f"its particles have over {MAX_LINKS_PER_PARTICLE} parents each")

    def collection(self) -> Collection:
        order, parents = _parents_first(self._incoming.take(self._start))
        given, status = self._particles, self._particles["status"]
        columns = {name: given[name] * self._gev for name in ("px", "py", "pz", "energy", "mass")}
        birth, end = (self._points[each] * self._mm[:, None] for each in (self._start, self._end))
        has_daughters = np.bincount(self._start, minlength=len(self._points))[self._end] > 0
        codes, places = np.unique(given["pdg"], return_inverse=True)
        columns |= {
            "pdg": given["pdg"],
            "charge": np.array([_charge(code) for code in codes.tolist()], float)[places],
            # Our 0 means that a detector made it.
            "generator_status": np.where(status == 0, _DOCUMENTATION, status),
            "vertex": birth[:, :3],
            "time": birth[:, 3] / _MM_PER_NS,
            "endpoint": np.where(
                (has_daughters | (status == _DECAYED))[:, None], end[:, :3], np.nan
            ),
        }
        daughters = _grouped(parents.values, len(order))
        made = Collection(MCParticle, self._offsets, {k: v[order] for k, v in columns.items()})
        made.stored_links["parents"] = Link(made, parents.values, parents.offsets)
        children = list_indices(parents.offsets)[daughters.values]
        made.stored_links["daughters"] = Link(made, children, daughters.offsets)
        return made

    def _rows(self, events: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        if ((numbers < 1) | (numbers > np.diff(self._offsets)[events])).any():
            raise ValueError("it refers to a particle that it lacks")
        return self._offsets[events] + numbers - 1

    def _starts(self, events: np.ndarray, numbers: np.ndarray) -> np.ndarray:
        """A negative parent is a vertex, and a positive one the particle that ends there."""
        parent, mine = self._particles["parent"], self._events
        found = len(events) + len(parent) + mine
        found[parent > 0] = self._end[self._rows(mine[parent > 0], parent[parent > 0])]
        keys = np.append(events << 32 | numbers, np.iinfo(np.int64).max)
        wanted = (mine << 32 | -np.maximum(parent, -(2**31)))[parent < 0]
        order = np.argsort(keys, kind="stable")
        found[parent < 0] = listed = order[np.searchsorted(keys[order], wanted)]
        if (keys[listed] != wanted).any():
            raise ValueError("it refers to a vertex that it lacks")
        return found

    def _inherit_points(self) -> None:
        """A vertex without a position is where its first incoming particle was made."""
        source, offsets = np.arange(len(self._points)), self._incoming.offsets
        unset = np.flatnonzero(~self._points.any(axis=1) & (np.diff(offsets) > 0))
        source[unset] = self._start[self._incoming.values[offsets[unset]]]
        # Each round doubles the steps taken. The limit ends the walk around a cycle.
        for _ in range(32):
            if ((further := source[source]) == source).all():
                break
            source = further
        self._points = self._points[source]


def _grouped(owners: np.ndarray, n_owners: int) -> Jagged:
    """For each owner, the positions that name it."""
    offsets = offsets_from_counts(np.bincount(owners, minlength=n_owners))
    return Jagged(offsets, np.argsort(owners, kind="stable"))


def _parents_first(parents: Jagged) -> tuple[np.ndarray, Jagged]:
    """An order in which parents come first, and the parents in it. Cycles lose a link."""
    places, turns = np.arange(len(parents)), np.zeros(len(parents), np.int64)
    children, seen = list_indices(parents.offsets), set[int]()
    for first in np.unique(children[parents.values >= children]).tolist():
        # Its later ancestors move to just before it, each after its own.
        pending, turn = [(first, False)], 0
        while pending:
            row, is_ready = pending.pop()
            if is_ready:
                places[row], turns[row], turn = first, turn, turn + 1
            elif row >= first and row not in seen:
                seen.add(row)
                pending += [(row, True), *((each, False) for each in parents.row(row))]
    order = np.lexsort((turns, places))
    moved = parents.take(order)
    rows = np.argsort(order)[moved.values]
    earlier = rows < list_indices(moved.offsets)
    return order, Jagged(offsets_from_counts(earlier)[moved.offsets], rows[earlier])


@cache
def _charge(code: int) -> float:
    from particle.pdgid import charge

    return float(charge(code) or 0)
