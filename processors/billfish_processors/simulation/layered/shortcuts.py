"""What makes proton collisions affordable: pruning, an overlaid underlying event, and a filter."""

import numpy as np

from billfish.store.jagged import keep_items, list_indices, offsets_from_counts
from billfish_processors.simulation.event_record import HARD_PROCESS, STABLE, Events
from billfish_processors.simulation.particle_data import ELECTRON, NEUTRINOS, PHOTON

#: Beyond this |η| a particle neither reaches the cells nor belongs to a jet that counts.
_FORWARD = 3.1
#: The filter's towers, in η and φ.
_TOWER = 0.2


def with_ancestors(keep: np.ndarray, parent: np.ndarray) -> np.ndarray:
    """`keep`, and all that its rows descend from. `parent` is a row, or -1."""
    keep, rows = keep.copy(), np.flatnonzero(keep)
    while len(rows):
        rows = parent[rows]
        rows = rows[(rows >= 0) & ~keep[rows]]
        keep[rows] = True
    return keep


def central(events: Events) -> Events:
    """The hard process and the central stable particles, with their ancestors."""
    columns, start = events.columns, events.offsets[list_indices(events.offsets), None]
    status, parents = columns["generator_status"], events.parents
    is_central = abs(columns["pz"]) < np.sinh(_FORWARD) * np.hypot(columns["px"], columns["py"])
    wanted = (status >= HARD_PROCESS) | ((status == STABLE) & is_central)
    rows = np.where(parents >= 0, parents + start, -1)
    keep = with_ancestors(wanted, rows[:, 0])
    before = offsets_from_counts(keep)
    parents = np.where((rows >= 0) & keep[rows], before[rows] - before[start], -1)
    kept = {name: values[keep] for name, values in columns.items()}
    return Events(keep_items(events.offsets, keep), kept, parents[keep])


def overlaid(events: Events, pool: Events, count: int, random: np.random.Generator) -> Events:
    """Each event with `count` of the pool's, each turned about the beam and perhaps mirrored."""
    size = len(events.offsets) - 1
    soft = pool.take(random.integers(len(pool.offsets) - 1, size=size * count))
    _turn(soft, random)
    order = np.column_stack([np.arange(size), size + np.arange(size * count).reshape(size, count)])
    parts = Events.concatenate([events, soft]).take(order.ravel())
    offsets = parts.offsets[:: count + 1]
    shift = parts.offsets[list_indices(parts.offsets)] - offsets[list_indices(offsets)]
    parents = np.where(parts.parents >= 0, parts.parents + shift[:, None], -1)
    return Events(offsets, parts.columns, parents)


def _turn(events: Events, random: np.random.Generator) -> None:
    columns, event, size = events.columns, list_indices(events.offsets), len(events.offsets) - 1
    turn = np.exp(2j * np.pi * random.random(size))[event]
    mirror = random.choice([-1.0, 1.0], size)[event]
    momentum = (columns["px"] + 1j * columns["py"]) * turn
    columns.update(px=momentum.real, py=momentum.imag, pz=columns["pz"] * mirror)
    for name in ("vertex", "endpoint"):
        x, y, z = columns[name].T
        point = (x + 1j * y) * turn
        columns[name] = np.column_stack([point.real, point.imag, z * mirror])


def enriched(events: Events, count: int, random: np.random.Generator) -> tuple[Events, np.ndarray]:
    """`count` events, mostly those that are likeliest to fake an electron, and their weights.

    The rest are a random draw from all others, and stand for them: the weights add up to `count`,
    and every weighted mean is an unbiased estimate of the unfiltered one.
    """
    total = len(events.offsets) - 1
    if total == count:
        return events, np.ones(count)
    drawn = max(count // 4, 1)
    order = np.argsort(-_hottest_tower(events), kind="stable")
    hot, others = order[: count - drawn], order[count - drawn :]
    chosen = np.append(hot, random.choice(others, drawn, replace=False))
    weights = np.append(np.ones(len(hot)), np.full(drawn, len(others) / drawn))
    return events.take(chosen), weights * count / total


def _hottest_tower(events: Events) -> np.ndarray:
    """For each event, roughly the highest ET that the electromagnetic layers see in a tower."""
    columns, size = events.columns, len(events.offsets) - 1
    code = abs(columns["pdg"])
    seen = (columns["generator_status"] == STABLE) & ~np.isin(code, NEUTRINOS)
    px, py, pz = (columns[name][seen] for name in ("px", "py", "pz"))
    pt = np.hypot(px, py)
    rows, sectors = int(2 * _FORWARD / _TOWER) + 1, int(2 * np.pi / _TOWER) + 1
    row = ((np.arcsinh(pz / pt) + _FORWARD) / _TOWER).astype(np.int64)
    sector = ((np.arctan2(py, px) + np.pi) / _TOWER).astype(np.int64)
    tower = (list_indices(events.offsets)[seen] * rows + row) * sectors + sector
    visible = np.where(np.isin(code[seen], (ELECTRON, PHOTON)), pt, 0.7 * pt)
    return np.bincount(tower, visible, size * rows * sectors).reshape(size, -1).max(axis=1)
