"""The network's layout, written once for torch to train and for ONNX to run.

Tracks talk through the state of their jet and never in pairs, so the cost is linear in their number
and no list needs padding.
"""

from typing import Protocol

from billfish_processors.networks.operations import Operations, Rows

_ROUNDS = 3
#: How many numbers describe a track, a neutral particle, a vertex and a jet.
_TRACK, _NEUTRAL, _VERTEX, _JET = 64, 32, 48, 96
_JET_HIDDEN = 128
#: Sums over a jet are scaled by this, to be about as large as their terms.
SUM_SCALE = 0.3


class JetOperations(Operations, Protocol):
    def summed(self, group: str, rows: Rows) -> Rows:
        """For each jet, SUM_SCALE times the sum of its rows."""

    def spread(self, group: str, jets: Rows) -> Rows:
        """For each member of the group, the row of its jet."""


def jet_state(do: JetOperations, inputs: dict[str, Rows]) -> Rows:
    """A row for each jet, from the standardised features of each group."""

    def dense(width: int, *blocks: Rows) -> Rows:
        return do.silu(do.linear(width, *blocks))

    neutrals = dense(_NEUTRAL, dense(_NEUTRAL, inputs["neutrals"]))
    vertices = dense(_VERTEX, dense(_VERTEX, inputs["vertices"]))
    tracks = do.linear(_TRACK, dense(_TRACK, inputs["tracks"]))
    lists = {"tracks": tracks, "neutrals": neutrals, "vertices": vertices}
    sums = [do.summed(group, rows) for group, rows in lists.items()]
    jets = do.linear(_JET, dense(_JET_HIDDEN, inputs["jets"], *sums))
    for step in range(_ROUNDS):
        track, jet = do.normalised(tracks), do.normalised(jets)
        gates = do.plus(do.linear(_TRACK, track), do.spread("tracks", do.linear(_TRACK, jet)))
        messages = do.times(do.silu(gates), do.linear(_TRACK, track))
        change = dense(_JET_HIDDEN, jet, do.summed("tracks", messages))
        jets = do.plus(jets, do.linear(_JET, change))
        if step + 1 < _ROUNDS:
            tracks = do.plus(tracks, do.linear(_TRACK, messages))
    return do.normalised(jets)
