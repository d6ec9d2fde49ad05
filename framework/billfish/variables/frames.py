"""Particles as seen from another frame. Four-momenta are (px, py, pz, E)."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from billfish.store.collection import Collection, Subset
from billfish.store.link import Link

FOUR_MOMENTUM = ("px", "py", "pz", "energy")


def to_rest_frame(momenta: ArrayLike, frame: ArrayLike) -> np.ndarray:
    """Four-momenta [..., 4] after the boost, without a rotation, that brings `frame` to rest."""
    momenta, frame = np.asarray(momenta), np.asarray(frame)
    # By component, since numpy is slow along an axis of three.
    (x, y, z, t), (u, v, w, s) = ([each[..., i] for i in range(4)] for each in (momenta, frame))
    mass = np.sqrt(s * s - (u * u + v * v + w * w))
    energy = (t * s - (x * u + y * v + z * w)) / mass
    share = (t + energy) / (s + mass)
    return np.stack([x - share * u, y - share * v, z - share * w, energy], axis=-1)


def in_frames(particles: Collection, frames: np.ndarray) -> Collection:
    """Each particle and its descendants, boosted to where its row of `frames` is at rest."""
    rows = np.arange(len(particles))
    return _Boosted(particles, rows, particles.offsets, [*_boosts_of(particles), frames])


def in_laboratory(particles: Collection) -> Collection:
    """The particles with their stored momenta, whatever frame they are seen from."""
    if isinstance(particles, _Boosted):
        return _Boosted(particles, np.arange(len(particles)), particles.offsets, [])
    return particles


def as_seen_with(particles: Collection, momenta: np.ndarray) -> np.ndarray:
    """A laboratory four-momentum for each particle, in the frame that the particle is seen from."""
    for frames in _boosts_of(particles):
        momenta = to_rest_frame(momenta, frames)
    return momenta


def _boosts_of(particles: Collection) -> list[np.ndarray]:
    return particles.boosts if isinstance(particles, _Boosted) else []


class _Boosted(Subset):
    """The `rows` of `source`, each taken from the laboratory through its row of all `boosts`."""

    def __init__(
        self, source: Collection, rows: np.ndarray, offsets: np.ndarray, boosts: list[np.ndarray]
    ) -> None:
        owners, owner_index, owner_rows = source.ownership
        super().__init__(owners, offsets, owner_rows[rows], owner_index[rows])
        self._source = source
        self._source_rows = rows
        self.boosts = boosts

    def __getitem__(self, name: str) -> Any:
        if name in FOUR_MOMENTUM:
            return self._momenta[:, FOUR_MOMENTUM.index(name)]
        return super().__getitem__(name)

    @property
    def index_in_event(self) -> np.ndarray:
        return self._source.index_in_event[self._source_rows]

    def link(self, name: str) -> Link:
        link = super().link(name)
        if name != "daughters" or link.offsets is None:
            return link
        boosts = [frames[link.sources] for frames in self.boosts]
        daughters = _Boosted(link.target, link.rows, link.offsets[self.offsets], boosts)
        return Link(daughters, np.arange(len(daughters)), link.offsets)

    @cached_property
    def _momenta(self) -> np.ndarray:
        stored = [Subset.__getitem__(self, name) for name in FOUR_MOMENTUM]
        return as_seen_with(self, np.column_stack(stored))
