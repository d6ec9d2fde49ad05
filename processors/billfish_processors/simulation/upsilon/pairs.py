"""Υ(4S) → B B̄: where the two mesons go, and when and with what flavour they decay."""

from typing import NamedTuple

import numpy as np

from billfish.store.jagged import list_indices
from billfish.variables.frames import to_rest_frame
from billfish_processors.simulation.blocks import move
from billfish_processors.simulation.event_record import DECAYED, MM_PER_NS, Events
from billfish_processors.simulation.upsilon.decayer import NEUTRAL_B, Decayer
from billfish_processors.upsilon.beams import Beams

UPSILON = 300553
#: Δm of the B⁰, 0.5069/ps, as a phase for each mm of cτ.
_MIXING_PHASE = 506.9 / MM_PER_NS
_Y = np.array([0.0, 1.0, 0.0])


class Pairs(NamedTuple):
    """Arrays with a row for each event, and but for the first, a column for each B."""

    upsilon: np.ndarray
    momenta: np.ndarray
    #: The flight from the collision in x, y, z and ct, mm.
    flights: np.ndarray
    #: +1 for a B+ or B0 and -1 for a B- or anti-B0, at the time of its decay.
    flavours: np.ndarray


def draw_pairs(
    kinds: np.ndarray, beams: Beams, decayer: Decayer, random: np.random.Generator
) -> Pairs:
    """`kinds` has the positive code of each event's mesons."""
    count = len(kinds)
    mass = np.array([decayer.mass[kind] for kind in kinds.tolist()])
    colliding, low = np.zeros((count, 2, 4)), np.ones(count, bool)
    while low.any():
        colliding[low] = beams.momenta(random.standard_normal((low.sum(), 2)))
        low = _masses(colliding.sum(axis=1)) <= 2 * mass
    upsilon = colliding.sum(axis=1)
    energy = _masses(upsilon) / 2
    axis = to_rest_frame(colliding[:, 0], upsilon)[:, :3]
    momentum = _directions(axis, random) * np.sqrt(energy**2 - mass**2)[:, None]
    at_rest = np.stack([np.c_[momentum, energy], np.c_[-momentum, energy]], axis=1)
    momenta = to_rest_frame(at_rest, (upsilon * [-1, -1, -1, 1])[:, None])

    mean = np.array([decayer.decay_length[kind] for kind in kinds.tolist()])
    lives = random.exponential(mean[:, None], (count, 2))
    # The pair stays in opposite flavours until the first decay, and oscillates from then on.
    chance = (1 - np.cos(_MIXING_PHASE * (lives[:, 0] - lives[:, 1]))) / 2
    mixed = (kinds == NEUTRAL_B) & (random.random(count) < chance)
    first = random.choice([-1, 1], count)
    flavours = np.c_[first, np.where(mixed, first, -first)]
    return Pairs(upsilon, momenta, momenta * (lives / mass[:, None])[..., None], flavours)


def assembled(pairs: Pairs, decays: Events) -> Events:
    """Each Υ(4S) at the origin, followed by the trees of its two mesons."""
    count, flights, roots = len(pairs.upsilon), pairs.flights.reshape(-1, 4), decays.offsets[:-1]
    move(decays, flights[:, :3])
    decays.columns["time"] += flights[list_indices(decays.offsets), 3] / MM_PER_NS
    decays.columns["vertex"][roots] = decays.columns["time"][roots] = 0.0
    # Rows count from the Υ(4S), and the second tree follows the first.
    start = np.c_[np.ones(count, np.int64), 1 + np.diff(decays.offsets)[::2]].ravel()
    decays.parents[:, 0] += start[list_indices(decays.offsets)]
    decays.parents[roots, 0] = 0
    mothers = {
        **dict(zip(("px", "py", "pz", "energy"), pairs.upsilon.T, strict=True)),
        "pdg": UPSILON,
        "mass": _masses(pairs.upsilon),
        "generator_status": DECAYED,
    }
    columns = {
        name: np.insert(values, roots[::2], mothers.get(name, 0), axis=0)
        for name, values in decays.columns.items()
    }
    parents = np.insert(decays.parents, roots[::2], -1, axis=0)
    return Events(decays.offsets[::2] + np.arange(count + 1), columns, parents)


def _masses(momenta: np.ndarray) -> np.ndarray:
    return np.sqrt(momenta[:, 3] ** 2 - np.sum(momenta[:, :3] ** 2, axis=1))


def _directions(axis: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Unit vectors that follow sin²θ about each axis, which lies in the plane of x and z."""
    axis = axis / np.linalg.norm(axis, axis=1, keepdims=True)
    cos = 2 * np.sin(np.arcsin(random.uniform(-1, 1, (len(axis), 1))) / 3)
    phi = random.uniform(0, 2 * np.pi, (len(axis), 1))
    return cos * axis + np.sqrt(1 - cos**2) * (np.cos(phi) * np.cross(_Y, axis) + np.sin(phi) * _Y)
