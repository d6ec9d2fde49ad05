"""A network over lists of particles, with the scaling and padding of weaver's preprocess.json."""

import os
from collections.abc import Mapping

import numpy as np

from billfish.errors import BillfishError
from billfish.mva.columns import Columns, checked_columns
from billfish.mva.graph import Graph
from billfish.mva.weightfile import Weightfile
from billfish.store.jagged import Jagged, list_indices

GRAPH = "particles"
#: The columns of each input's table, which has a line for each of its variables.
SCALING = ("median", "norm_factor", "replace_inf_value", "lower_bound", "upper_bound", "pad")
MAX_LENGTH = 10_000
_JETS_AT_ONCE = 8


class ParticleNet:
    """Each input has the shape (jets, variables, particles).

    The table `lengths` gives the least and most particles of each input, in the graph's order.
    `batched` is 1 if the graph gives the same scores for several jets with no more padding than
    they need, which is many times quicker.
    """

    def __init__(self, weightfile: Weightfile) -> None:
        self._graph: Graph = weightfile.graphs[GRAPH]
        tables, inputs = weightfile.tables, self._graph.inputs
        self._names = {port: weightfile.graphs[GRAPH].training[port] for port in inputs}
        self._scaling = {port: tables[f"scaling {port}"] for port in inputs}
        self._lengths = dict(zip(inputs, tables["lengths"].tolist(), strict=True))
        self._batched = bool(tables["batched"])
        self.features = features_of(self._names)
        self.outputs = self._graph.columns[self._graph.outputs[0]]

    def evaluate(self, features: Mapping[str, Jagged]) -> np.ndarray:
        """(jets, outputs), from each variable's lists of particles, in the training's order."""
        kinds = dict.fromkeys(self.features, True)
        columns: Columns = checked_columns(features, kinds, "The network")
        sizes = [np.diff(column.offsets) for column in columns.values()]
        # Jets of like size go together, so that little is padding.
        order, step = np.argsort(sum(sizes), kind="stable"), _JETS_AT_ONCE if self._batched else 1
        scores = np.empty((len(order), len(self.outputs)))
        for first in range(0, len(order), step):
            jets = order[first : first + step]
            lists = {name: column.take(jets) for name, column in columns.items()}
            inputs = padded(lists, self._names, self._scaling, self._lengths, self._batched)
            scores[jets] = self._graph.run(inputs)[self._graph.outputs[0]].reshape(len(jets), -1)
        return scores


def features_of(names: Mapping[str, list[str]]) -> tuple[str, ...]:
    """The variables that a caller gives. Masks follow from the lengths of the lists."""
    return tuple(dict.fromkeys(n for own in names.values() for n in own if not _is_mask(n)))


def padded(
    lists: Mapping[str, Jagged],
    names: Mapping[str, list[str]],
    scaling: Mapping[str, np.ndarray],
    lengths: Mapping[str, list[int]],
    trimmed: bool,
) -> dict[str, np.ndarray]:
    """The graph's inputs. `trimmed` pads only as far as the longest list."""
    inputs = {}
    for port, own in names.items():
        offsets = lists[_leader(port, names)].offsets
        for name in own:
            if name in lists and not np.array_equal(lists[name].offsets, offsets):
                raise BillfishError(f"The lists of {name!r} differ in length from {port}'s others.")
        least, most = lengths[port]
        length = int(np.clip(np.diff(offsets).max(), 2 if trimmed else least, most))
        median, factor, fallback, low, high, pad = scaling[port].T
        x = np.column_stack([np.ones(offsets[-1]) if _is_mask(n) else lists[n].values for n in own])
        jet = list_indices(offsets)
        place = np.arange(len(jet)) - offsets[jet]
        with np.errstate(all="ignore"):
            x = np.clip((np.where(np.isfinite(x), x, fallback) - median) * factor, low, high)
            inputs[port] = np.tile(pad[:, None].astype(np.float32), (len(offsets) - 1, 1, length))
            inputs[port][jet[place < length], :, place[place < length]] = x[place < length]
    return inputs


def _is_mask(name: str) -> bool:
    return name.endswith("_mask")


def _leader(port: str, names: Mapping[str, list[str]]) -> str:
    """A variable of this input; for a mask, one of the input whose name begins most alike."""
    given = {other: own for other in names if (own := features_of({other: names[other]}))}
    nearest = max(
        given, key=lambda other: (other == port, len(os.path.commonprefix([port, other])))
    )
    return given[nearest][0]
