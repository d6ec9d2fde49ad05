"""The assignment network: small dense nets that pass messages between tracks and pairs.

`propagate` is the wiring, and serves numpy arrays in use and torch tensors in training.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

import billfish as bf
from billfish.conditions.folder import Folder
from billfish.conditions.run import Payload
from billfish.locations import shipped_folder
from billfish.mva.onnx_graph import open_session
from billfish.mva.preprocessing import input_matrix
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import list_indices
from billfish_processors.vertexing.decay_chain.names import (
    CHAINS,
    CONTRACT,
    ORIGINS,
    PAIR_FEATURES,
    PAYLOAD,
    TRACK_FEATURES,
)

Array = Any  # a numpy array or a torch tensor, with a row for each track, pair or jet

_ROUNDS = 3
#: How many numbers describe a track and a pair.
_TRACK, _PAIR = 32, 24
#: The inputs, hidden units and outputs of each net.
SHAPES = {
    "track": (len(TRACK_FEATURES), 48, _TRACK),
    "pair": (len(PAIR_FEATURES), 48, _PAIR),
    **{f"pair-{n}": (_PAIR + _TRACK, 48, _PAIR) for n in range(_ROUNDS)},
    **{f"track-{n}": (2 * _TRACK + _PAIR, 64, _TRACK) for n in range(_ROUNDS)},
    "origin": (2 * _TRACK, 32, len(ORIGINS)),
    "same-decay": (_PAIR + _TRACK, 24, 1),
    "chain": (_TRACK + _PAIR, 64, len(CHAINS)),
}


class Sums(NamedTuple):
    """Sparse matrices that add up rows, each sum divided by the root of its number of terms."""

    tracks_of_pair: Any
    pairs_of_track: Any
    tracks_of_jet: Any
    pairs_of_jet: Any
    jet_of_track: Any


class Assignment(NamedTuple):
    """Probabilities: each track's ORIGINS, a pair's of one heavy decay, each jet's CHAINS."""

    origin: Array
    same_decay: Array
    chain: Array


def graph_sums(ends: np.ndarray, track_offsets: np.ndarray, pair_offsets: np.ndarray) -> Sums:
    """`ends` holds each pair's two tracks, counted within their jet."""
    tracks, pairs = track_offsets[-1], len(ends)
    ends = ends + track_offsets[list_indices(pair_offsets), None]
    of_pair = _sum(ends.ravel(), 2 * np.arange(pairs + 1), tracks)
    of_track = of_pair.tocsc()
    return Sums(
        of_pair,
        _sum(of_track.indices, of_track.indptr, pairs),
        _sum(np.arange(tracks), track_offsets, tracks),
        _sum(np.arange(pairs), pair_offsets, pairs),
        _sum(list_indices(track_offsets), np.arange(tracks + 1), len(track_offsets) - 1),
    )


def _sum(terms: np.ndarray, offsets: np.ndarray, rows: int) -> csr_array:
    counts = np.diff(offsets)
    weights = np.repeat(counts.astype(np.float32), counts) ** -0.5
    return csr_array((weights, terms, offsets), shape=(len(counts), rows))


def propagate(net: Callable[..., Array], tracks: Array, pairs: Array, sums: Sums) -> Assignment:
    """`net(name, *blocks)` applies a net, which ends in a sigmoid, to columns side by side."""

    def state(name: str, *blocks: Array) -> Array:
        return 2.0 * net(name, *blocks) - 1.0

    def whole_jet() -> Array:
        return sums.jet_of_track @ (sums.tracks_of_jet @ tracks)

    tracks, pairs = state("track", tracks), state("pair", pairs)
    for n in range(_ROUNDS):
        pairs = pairs + state(f"pair-{n}", pairs, sums.tracks_of_pair @ tracks)
        tracks = tracks + state(f"track-{n}", tracks, sums.pairs_of_track @ pairs, whole_jet())
    return Assignment(
        net("origin", tracks, whole_jet()),
        net("same-decay", pairs, sums.tracks_of_pair @ tracks),
        net("chain", sums.tracks_of_jet @ tracks, sums.pairs_of_jet @ pairs),
    )


class AssignmentNetwork:
    """The nets of a weightfile, ready to apply."""

    def __init__(self, nets: Weightfile, where: str) -> None:
        known = {"track": tuple(TRACK_FEATURES), "pair": tuple(PAIR_FEATURES)}
        for name, (inputs, _, outputs) in SHAPES.items():
            net = nets[name]
            shaped = (len(net.features), len(net.outputs)) == (inputs, outputs)
            if not shaped or net.features != known.get(name, net.features):
                raise bf.BillfishError(
                    f"{where}: the net {name} does not have the features and outputs that "
                    "billfish train decay-chain-assignment gives it."
                )
        self._steps = {name: nets[name].preprocessing for name in known}
        # Model.evaluate would take the hidden states apart, column by column.
        self._sessions = {name: open_session(nets[name].onnx, where) for name in SHAPES}

    def assign(self, tracks: np.ndarray, pairs: np.ndarray, sums: Sums) -> Assignment:
        """The probabilities for these TRACK and PAIR records."""
        inputs = (
            input_matrix({key: table[key] for key in steps}, steps, "The assignment network")
            for table, steps in zip((tracks, pairs), self._steps.values(), strict=True)
        )
        origin, same_decay, chain = propagate(self._net, next(inputs), next(inputs), sums)
        return Assignment(_shares(origin), same_decay[:, 0].astype(np.float64), _shares(chain))

    def _net(self, name: str, *blocks: np.ndarray) -> np.ndarray:
        session = self._sessions[name]
        return session.run(None, {session.get_inputs()[0].name: np.hstack(blocks)})[0]


@functools.lru_cache(maxsize=4)
def load_network(payload: Payload) -> AssignmentNetwork:
    return AssignmentNetwork(Weightfile.load(payload, (CONTRACT,)), f"The {payload}")


@functools.cache
def shipped_network() -> AssignmentNetwork:
    """For use outside a job, where there are no runs and no globaltags."""
    folder = Folder(shipped_folder("conditions"))
    (entry,) = (entry for entry in folder.tag("ild").entries if entry.payload == PAYLOAD)
    return AssignmentNetwork(Weightfile.load(folder.read(entry), (CONTRACT,)), PAYLOAD)


def _shares(scores: np.ndarray) -> np.ndarray:
    # A float32 sigmoid tells nothing below about 1e-7.
    scores = np.maximum(scores.astype(np.float64), 1e-6)
    return scores / scores.sum(axis=1, keepdims=True)
