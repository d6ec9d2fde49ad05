"""Particles as seen from another frame."""

from functools import cached_property
from typing import Any

import numpy as np

from billfish.store.collection import Collection, Subset
from billfish.store.link import Link

_FOUR_MOMENTUM = ("px", "py", "pz", "energy")


def in_own_rest_frames(particles: Collection) -> Collection:
    """Each particle and its descendants, boosted to where that particle is at rest."""
    rows = np.arange(len(particles))
    return _Boosted(particles, rows, particles.offsets, particles.stack(*_FOUR_MOMENTUM))


class _Boosted(Subset):
    """The `rows` of `source`, each in the rest frame of its row of four-momenta in `frames`."""

    def __init__(
        self, source: Collection, rows: np.ndarray, offsets: np.ndarray, frames: np.ndarray
    ) -> None:
        owners, owner_index, owner_rows = source.ownership
        super().__init__(owners, offsets, owner_rows[rows], owner_index[rows])
        self._source = source
        self._source_rows = rows
        self._frames = frames

    def __getitem__(self, name: str) -> Any:
        if name in _FOUR_MOMENTUM:
            return self._momenta[:, _FOUR_MOMENTUM.index(name)]
        return super().__getitem__(name)

    @property
    def index_in_event(self) -> np.ndarray:
        return self._source.index_in_event[self._source_rows]

    def link(self, name: str) -> Link:
        link = super().link(name)
        if name != "daughters" or link.offsets is None:
            return link
        offsets, frames = link.offsets[self.offsets], self._frames[link.sources]
        daughters = _Boosted(link.target, link.rows, offsets, frames)
        return Link(daughters, np.arange(len(daughters)), link.offsets)

    @cached_property
    def _momenta(self) -> np.ndarray:
        four = self._source.stack(*_FOUR_MOMENTUM)[self._source_rows]
        momentum, energy = four[:, :3], four[:, 3]
        frame_momentum, frame_energy = self._frames[:, :3], self._frames[:, 3]
        mass = np.sqrt(frame_energy**2 - np.sum(frame_momentum**2, axis=1))
        new_energy = (energy * frame_energy - np.sum(momentum * frame_momentum, axis=1)) / mass
        share = (energy + new_energy) / (frame_energy + mass)
        return np.column_stack([momentum - share[:, None] * frame_momentum, new_energy])
