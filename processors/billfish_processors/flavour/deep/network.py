"""The deep tagger's network as a payload serves it."""

import functools

import numpy as np

import billfish as bf
from billfish.conditions.run import Payload
from billfish.mva.preprocessing import Preprocessing, input_matrix
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.deep.features import Description
from billfish_processors.flavour.deep.names import CONTRACT, FEATURES, FLAVOURS, MODEL, OUTPUTS

#: Jets are taken this many at a time, which bounds memory and suits the cache.
_JETS_AT_ONCE = 128
#: A float32 softmax may give exactly 0.
_LEAST_PROBABILITY = 1e-30


class DeepNetwork:
    """A graph, and for each group of features a table whose rows are width, shift and scale."""

    def __init__(self, weights: Weightfile, where: str) -> None:
        self._graph, self._where = weights.graphs[MODEL], where
        self._graph.require({**FEATURES, "scores": OUTPUTS})
        self._steps = {}
        for group, names in FEATURES.items():
            table = weights.tables[group]
            shaped = table.shape == (3, len(names))
            if not (shaped and np.isfinite(table).all() and (table[::2] > 0).all()):
                raise bf.BillfishError(
                    f"{where}: the table {group!r} must hold a positive width, a shift and a "
                    f"positive scale for each of {len(names)} features."
                )
            self._steps[group] = {
                name: Preprocessing(transform="log", width=width, shift=shift, scale=scale)
                for name, (width, shift, scale) in zip(names, table.T.tolist(), strict=True)
            }

    def tags(self, jets: Description) -> dict[str, np.ndarray]:
        """The values of TAGS."""
        flavours, charges = np.hsplit(self._scores(jets), [len(FLAVOURS)])
        flavours = np.maximum(flavours, _LEAST_PROBABILITY)
        flavours /= flavours.sum(axis=1, keepdims=True)
        charges = np.clip(charges, -1.0, 1.0) * jets.sign[:, None]
        tags = dict(zip(FLAVOURS.values(), flavours.T, strict=True))
        return tags | {
            "BCTag": tags["CTag"] / (tags["BTag"] + tags["CTag"]),
            "QuarkCharge": np.sum(flavours[:, : charges.shape[1]] * charges, axis=1),
            "BQuarkCharge": charges[:, 0],
            "CQuarkCharge": charges[:, 1],
        }

    def _scores(self, jets: Description) -> np.ndarray:
        rows = {g: input_matrix(jets.features[g], s, self._where) for g, s in self._steps.items()}
        scores = np.empty((len(jets.sign), len(OUTPUTS)))
        for first in range(0, len(scores), _JETS_AT_ONCE):
            last = first + _JETS_AT_ONCE
            inputs = {"jets": rows["jets"][first:last]}
            for group, jet in jets.jet_of.items():
                theirs = slice(*np.searchsorted(jet, [first, last]))
                inputs |= {group: rows[group][theirs], f"jet_of_{group}": jet[theirs] - first}
            scores[first:last] = self._graph.run(inputs)["scores"]
        return scores


@functools.lru_cache(maxsize=4)
def load_network(payload: Payload) -> DeepNetwork:
    return DeepNetwork(Weightfile.load(payload, (CONTRACT,)), f"The {payload}")
